"""Tags a folder of meshes with Ray Data, and writes Parquet with one row a mesh.

    python examples/ray/tag.py MESHES OUTPUT --actors 8 -- --label-set my-labels.txt

Each actor keeps one `shapeclip classify -` process. Ray does the scheduling and the retries.
MESHES, OUTPUT and the program must lie at the same paths on every node. Ray connects to the
cluster in RAY_ADDRESS, or starts a local one.
"""

import argparse
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

SUFFIXES = {".obj", ".off", ".stl", ".ply", ".gltf", ".glb", ".3mf", ".fbx", ".zip"}
# A zip gives several rows, so a batch ends with a path whose refusal marks the end of its rows.
END_OF_BATCH = "/shapeclip/end-of-batch"
# Small enough for a pipe to hold the paths, and for a retry to repeat little.
BATCH_FILES = 8
SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("label", pa.string()),
        ("score", pa.float32()),
        ("unknown", pa.bool_()),
        ("up", pa.string()),
        ("error_code", pa.string()),
        ("error", pa.string()),
    ]
)


def find_meshes(folder: Path) -> Iterator[bytes]:
    """Paths are bytes, since a name need not be UTF-8."""
    for path in sorted(folder.resolve().rglob("*")):
        parts = path.relative_to(folder.resolve()).parts
        if any(part.startswith(".") or part == "__MACOSX" for part in parts):
            continue
        name = path.name.lower().removesuffix(".gz")
        if Path(name).suffix in SUFFIXES and path.is_file():
            yield os.fsencode(path)


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    if "error" in record:
        code, message = record["error"]["code"], record["error"]["message"]
        return {"file": record["file"], "error_code": code, "error": message}
    return {**record, "score": record["scores"][0]["score"]}


class Tagger:
    """One shapeclip process, which loads the model once."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process = self.start()

    def start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, batch: Any) -> Any:
        if self.process.poll() is not None:
            self.process = self.start()
        assert self.process.stdin and self.process.stdout
        paths = [*batch["path"].to_pylist(), END_OF_BATCH.encode()]
        self.process.stdin.write(b"".join(path + b"\0" for path in paths))
        self.process.stdin.flush()
        rows: list[dict[str, Any]] = []
        for line in self.process.stdout:
            if not line.endswith(b"\n"):
                break
            record = json.loads(line)
            if record["file"] == END_OF_BATCH:
                return pa.Table.from_pylist(rows, schema=SCHEMA)
            rows.append(flatten(record))
        raise ChildProcessError(f"shapeclip ended with status {self.process.wait()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("output", type=Path, help="a new or empty folder")
    parser.add_argument("--actors", type=int, default=1, help="one core each")
    parser.add_argument("--program", default="shapeclip")
    parser.add_argument("flags", nargs="*", help="after --, flags for `shapeclip classify`")
    args = parser.parse_intermixed_args()
    if args.output.exists() and any(args.output.iterdir()):
        parser.error(f"{args.output} is not empty")
    paths = [{"path": path} for path in find_meshes(args.meshes)]
    if not paths:
        parser.error(f"{args.meshes} holds no meshes")

    command = [args.program, "classify", "-", "--null", "--json", "--top=1", "--threads=1"]
    files = ray.data.from_items(paths, override_num_blocks=-(-len(paths) // BATCH_FILES))
    tagged = files.map_batches(
        Tagger,
        fn_constructor_args=([*command, *args.flags],),
        batch_size=BATCH_FILES,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=args.actors),
        num_cpus=1,
        max_restarts=-1,
        max_task_retries=3,
    )
    tagged.write_parquet(str(args.output.resolve()), ray_remote_args={"num_cpus": 0.01})


if __name__ == "__main__":
    main()
