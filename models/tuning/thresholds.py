"""What a model's logits mean, measured by the program itself on labelled train shapes."""

import json
import math
import sqlite3
import statistics
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

MESHES = {".fbx", ".glb", ".gltf", ".obj", ".off", ".ply", ".stl"}
TEMPERATURES = [step / 20 for step in range(12, 41)]
# Keeps one wrongly labelled shape from outweighing all others.
LEAST_PROBABILITY = 1e-3


def answers(program: Path, model: str, data: Path, catalog: Path) -> list[tuple[str, Any]]:
    """The class and the answer of one train shape a class."""
    classes = sorted(folder for folder in data.iterdir() if folder.is_dir())
    shapes = {}
    for folder in classes:
        files = sorted(path for path in folder.glob("train/**/*") if path.suffix in MESHES)
        shapes.update({str(file): folder.name for file in files[:1]})
    labels = ",".join(folder.name for folder in classes)
    flags = ["--model", model, "--labels", labels, "--json", "--no-second-look"]
    flags += ["--catalog", str(catalog)]
    lines = subprocess.check_output([program, "classify", *shapes, *flags], text=True)
    return [(shapes[row["file"]], row) for row in map(json.loads, lines.splitlines())]


def surprise(truth: str, answer: Any, temperature: float) -> float:
    weights = {row["label"]: row["score"] ** (1 / temperature) for row in answer["scores"]}
    return -math.log(weights[truth] / sum(weights.values()) + LEAST_PROBABILITY)


def likenesses(catalog: Path) -> list[float]:
    """Those of all pairs of a catalog's shapes, as `Teacher` works them out."""
    with closing(sqlite3.connect(catalog)) as connection:
        stored = connection.execute("SELECT views, length(embedding) / 4 FROM results").fetchall()
    shapes = [np.frombuffer(views, "<f4").reshape(-1, size) for views, size in stored]
    return [float((a @ b.T).max(axis=1).mean()) for a in shapes for b in shapes if a is not b]


def measured(program: Path, model: str, data_sets: list[Path]) -> dict[str, float]:
    """`program` must have been built with no thresholds for the model."""
    rows, between_classes = [], []
    for data in data_sets:
        with tempfile.TemporaryDirectory() as folder:
            rows += answers(program, model, data, Path(folder, "shapes.db"))
            between_classes += likenesses(Path(folder, "shapes.db"))
    return {
        "temperature": min(TEMPERATURES, key=lambda t: sum(surprise(*row, t) for row in rows)),
        "usual_fit": round(statistics.median(answer["fit"] for _, answer in rows), 1),
        "chance_likeness": round(statistics.quantiles(between_classes, n=100)[-1], 3),
    }
