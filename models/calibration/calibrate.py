"""Measures the default model's activations on the renders in views/, for the int8 graphs.

The renders show the generated meshes in examples/, and no label is used. Run with torch,
transformers and pillow installed:

    python models/calibration/calibrate.py

activations.f16 holds little-endian float16 numbers: for each block, for the inputs of its query,
attention output and first MLP layers, each channel's mean and then its largest distance from that.
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

MODEL = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
HERE = Path(__file__).parent


def main() -> None:
    tower = AutoModel.from_pretrained(MODEL, revision=REVISION).eval().vision_model
    views = [Image.open(path).convert("RGB") for path in sorted(HERE.glob("views/*.png"))]
    pixels = torch.tensor(np.stack(views)).permute(0, 3, 1, 2) / 127.5 - 1
    rows: list[Any] = []

    def record(_layer: Any, inputs: tuple[Any, ...]) -> None:
        tokens = inputs[0].flatten(0, 1)
        mean = tokens.mean(0)
        rows.extend([mean, (tokens - mean).abs().amax(0)])

    for block in tower.encoder.layers:
        for layer in (block.self_attn.q_proj, block.self_attn.out_proj, block.mlp.fc1):
            layer.register_forward_pre_hook(record)
    with torch.no_grad():
        tower(pixels)
    (HERE / "activations.f16").write_bytes(torch.stack(rows).numpy().astype("<f2").tobytes())


if __name__ == "__main__":
    main()
