"""Times reading a mesh, and its peak memory, beside trimesh on the same file.

    cargo build --release --workspace --example describe
    python bench/reading.py write DIR [--triangles 100000 1000000 10000000]
    python bench/reading.py time DIR [--triangles ...] [--formats obj off stl ply]

Needs numpy and trimesh, and Linux or macOS. Each reading is a fresh process that times itself, so
start-up and imports do not count. trimesh runs with process=False, its fastest way, and without the
checks and the area that our time includes.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

DESCRIBE = Path(__file__).parent.parent / "target/release/examples/describe"
FORMATS = ["obj", "off", "stl", "ply"]
TRIMESH = """
import json, sys, time, trimesh
start = time.perf_counter()
mesh = trimesh.load(sys.argv[1], process=False)
print(json.dumps({"seconds": time.perf_counter() - start, "triangles": len(mesh.faces)}))
"""


def write(folder: Path, triangles: int) -> None:
    """Writes a torus of this many triangles: OBJ and OFF as text, STL and PLY as binary."""
    # Imported here, since a child's peak memory would start from that of a large parent.
    import numpy as np

    rings, sides = triangles // 1000, 500
    ring, side = np.divmod(np.arange(rings * sides), sides)
    around, across = ring * (2 * np.pi / rings), side * (2 * np.pi / sides)
    reach = 3 + np.cos(across)
    vertices = np.stack([reach * np.cos(around), reach * np.sin(around), np.sin(across)], axis=1)
    a, b, c, d = (
        (ring + i) % rings * sides + (side + j) % sides for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    faces = np.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3)

    counts = f"{len(vertices)} {len(faces)} 0\n"
    for ending, head, vertex, face, first in [
        ("obj", "", "v ", "f ", 1),
        ("off", "OFF\n" + counts, "", "3 ", 0),
    ]:
        with (folder / f"{triangles}.{ending}").open("w") as file:
            file.write(head)
            tables = [(vertex + "%.6f %.6f %.6f\n", vertices), (face + "%d %d %d\n", faces + first)]
            for line, rows in tables:
                for block in np.array_split(rows, 100):
                    file.write(line * len(block) % tuple(block.ravel().tolist()))

    facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")])
    facets["corners"] = vertices.astype("<f4")[faces]
    with (folder / f"{triangles}.stl").open("wb") as binary:
        binary.write(bytes(80) + len(faces).to_bytes(4, "little"))
        facets.tofile(binary)

    lists = np.zeros(len(faces), [("length", "u1"), ("corners", "<i4", 3)])
    lists["length"], lists["corners"] = 3, faces
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    with (folder / f"{triangles}.ply").open("wb") as binary:
        binary.write(header.encode() + vertices.astype("<f4").tobytes() + lists.tobytes())


def measure(command: list[str], triangles: int, repeats: int) -> tuple[float, float]:
    """The least seconds and the least peak memory, in MB, of some runs."""
    runs = []
    for _ in range(repeats):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        result = json.loads(output)
        if result.get("triangles") != triangles:
            sys.exit(f"{command[-1]} should have {triangles} triangles, but gave {result}")
        runs.append((float(result["seconds"]), peak / 1e6))
    return min(run[0] for run in runs), min(run[1] for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "time"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--triangles", type=int, nargs="+", default=[10**5, 10**6, 10**7])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    if any(triangles < 3000 or triangles % 1000 for triangles in args.triangles):
        parser.error("--triangles takes multiples of 1000, from 3000")
    if args.action == "write":
        args.folder.mkdir(parents=True, exist_ok=True)
        for triangles in args.triangles:
            write(args.folder, triangles)
        return

    print("| format | triangles | file MB | seconds | peak MB | trimesh seconds | its MB | ratio |")
    print("| --- " * 8 + "|")
    for ending in args.formats:
        for triangles in args.triangles:
            path = args.folder / f"{triangles}.{ending}"
            small = triangles <= 10**6
            seconds, peak = measure([str(DESCRIBE), str(path)], triangles, 2 if small else 1)
            cells = [ending, f"{triangles:,}", f"{path.stat().st_size / 1e6:.0f}"]
            cells += [f"{seconds:.3f}", f"{peak:.0f}"]
            if small and ending in ("obj", "off"):
                theirs, peak = measure([sys.executable, "-c", TRIMESH, str(path)], triangles, 2)
                cells += [f"{theirs:.3f}", f"{peak:.0f}", f"{theirs / seconds:.1f}"]
            print("| " + " | ".join(cells + [""] * (8 - len(cells))) + " |", flush=True)


if __name__ == "__main__":
    main()
