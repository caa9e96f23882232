"""The pipeline that one would otherwise write: trimesh, OpenGL and transformers in float32.

    python bench/baseline.py --labels chair,desk,lamp --up z thing.off ...

It draws a ring of views, embeds them in one batch and averages their logits. It prints one JSON
object a file, and takes the files from standard input, one a line, if none is given.
"""

import argparse
import json
import sys
import time
from typing import Any

import moderngl
import numpy as np
import torch
import trimesh
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoModel, AutoTokenizer

MODEL = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
TEMPLATES = ["a 3d model of a {}", "a simple sketchup model of a {}"]
SIZE_PX = 224
SUPERSAMPLING = 2
ELEVATION = np.radians(30)
EYE_DISTANCE = 3.0
FILL = 0.9

VERTEX_SHADER = """
#version 330
uniform mat3 view_from_mesh;
uniform vec3 frame;
uniform float eye_distance;
in vec3 position;
out vec3 in_view;
void main() {
    in_view = view_from_mesh * position;
    float depth = eye_distance - in_view.z;
    gl_Position = vec4((in_view.xy - frame.xy * depth) / frame.z, -0.4 * in_view.z, depth);
}
"""
FRAGMENT_SHADER = """
#version 330
in vec3 in_view;
out vec4 colour;
void main() {
    vec3 normal = normalize(cross(dFdx(in_view), dFdy(in_view)));
    float key = max(dot(normal, normalize(vec3(-0.45, 0.7, 0.55))), 0.0);
    float fill = max(dot(normal, normalize(vec3(0.7, 0.1, 0.7))), 0.0);
    colour = vec4(vec3(0.27 + 0.42 * key + 0.14 * fill + 0.16 * abs(normal.z)), 1.0);
}
"""


def view_from_mesh(up: str, azimuth: float) -> NDArray[np.float32]:
    """Rows point right, up and at the eye."""
    vertical, front = np.array({"y": [(0, 1, 0), (0, 0, 1)], "z": [(0, 0, 1), (0, -1, 0)]}[up])
    level = front * np.cos(azimuth) + np.cross(vertical, front) * np.sin(azimuth)
    eye = level * np.cos(ELEVATION) + vertical * np.sin(ELEVATION)
    right = np.cross(vertical, level)
    return np.array([right, np.cross(eye, right), eye], dtype=np.float32)


class Renderer:
    """Grey on white, lit from three sides, each view framed to fill the picture."""

    def __init__(self) -> None:
        backend: Any = {"backend": "egl"} if sys.platform == "linux" else {}
        self.gl: Any = moderngl.create_standalone_context(**backend)
        self.gl.enable(moderngl.DEPTH_TEST)
        self.program = self.gl.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self.program["eye_distance"] = EYE_DISTANCE
        self.target = self.gl.simple_framebuffer((SIZE_PX * SUPERSAMPLING,) * 2)
        self.target.use()

    def ring(self, mesh: Any, up: str, count: int) -> list[Image.Image]:
        points = mesh.vertices - mesh.bounds.mean(0)
        points = (points / np.linalg.norm(points, axis=1).max()).astype(np.float32)
        vertices, faces = self.gl.buffer(points), self.gl.buffer(mesh.faces.astype(np.uint32))
        shape = self.gl.vertex_array(self.program, [(vertices, "3f", "position")], faces)
        views = []
        for azimuth in np.radians(36 + 360 * np.arange(count) / count):
            turn = view_from_mesh(up, azimuth)
            in_view = turn @ points.T
            projected = in_view[:2] / (EYE_DISTANCE - in_view[2])
            low, high = projected.min(1), projected.max(1)
            self.program["view_from_mesh"].write(turn.T.tobytes())
            self.program["frame"] = (*((low + high) / 2), (high - low).max() / 2 / FILL)
            self.target.clear(1.0, 1.0, 1.0)
            shape.render()
            view = Image.frombytes("RGB", self.target.size, self.target.read(), "raw", "RGB", 0, -1)
            views.append(view.reduce(SUPERSAMPLING))
        for resource in (shape, vertices, faces):
            resource.release()
        return views


class Model:
    def __init__(self) -> None:
        self.towers = AutoModel.from_pretrained(MODEL, revision=REVISION).eval()

    def labels(self, names: list[str]) -> Any:
        tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
        texts = [form.format(name.replace("_", " ")) for name in names for form in TEMPLATES]
        tokens = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt")
        embeddings = unit(self.towers.text_model(tokens.input_ids).pooler_output)
        return unit(embeddings.view(len(names), len(TEMPLATES), -1).mean(1))

    def views(self, views: list[Image.Image]) -> Any:
        pixels = torch.from_numpy(np.stack(views)).permute(0, 3, 1, 2) / 127.5 - 1
        return unit(self.towers.vision_model(pixels).pooler_output)


def unit(rows: Any) -> Any:
    return torch.nn.functional.normalize(rows, dim=-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--labels", required=True)
    parser.add_argument("--up", choices=["y", "z"], default="y")
    parser.add_argument("--views", type=int, default=20)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    names = arguments.labels.split(",")
    # In this order: PyTorch's own LLVM crashes if the software driver's is loaded first.
    model, renderer = Model(), Renderer()
    labels = model.labels(names)
    if not arguments.files:
        print(json.dumps({"ready": True}), flush=True)
    for file in arguments.files or (line.rstrip("\n") for line in sys.stdin):
        marks = [time.perf_counter()]
        mesh = trimesh.load_mesh(file, process=False)
        marks.append(time.perf_counter())
        views = renderer.ring(mesh, arguments.up, arguments.views)
        marks.append(time.perf_counter())
        label = names[(model.views(views) @ labels.T).mean(0).argmax()]
        marks.append(time.perf_counter())
        timings = dict(zip(["read_secs", "render_secs", "embed_secs"], np.diff(marks), strict=True))
        print(json.dumps({"file": file, "label": label, "timings": timings}), flush=True)


if __name__ == "__main__":
    with torch.inference_mode():
        main()
