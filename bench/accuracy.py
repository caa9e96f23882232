"""Compares the presets' accuracy with the 20-view baseline's, on all train splits together.

    python bench/accuracy.py DATA [--all] [--answers FILE]

DATA holds ModelNet10, ModelNet40-part and wild. The baseline would take hours over all their shapes.
So it gets the likeliest mistakes first, every shape that it has not seen counts as right for it, and
it stops once that upper bound is no higher than the accuracy of `balanced`. --all goes on to the end.
"""

import argparse
import json
from pathlib import Path

from programs import CORES, Dialogue, evaluate, print_table, start_baseline

# For each data set, shapeclip's flags and the baseline's up axis, which it has no way to find.
DATA_SETS = {
    "ModelNet10": (["--label-set", "modelnet10", "--up", "z"], "z"),
    "ModelNet40-part": (["--label-set", "modelnet40", "--up", "z"], "z"),
    "wild": ([], "y"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--answers", type=Path, help="keeps the baseline's answers, to resume")
    parser.add_argument("--presets", nargs="*", default=["fast"], help="beside balanced")
    parser.add_argument("--threads", type=int, default=CORES)
    arguments = parser.parse_args()

    table, labels = [], {}
    for preset in [*arguments.presets, "balanced"]:
        shapes, shares = [], []
        for name, (flags, _) in DATA_SETS.items():
            summary, rows = evaluate(
                arguments.data / name, "--split", "train", "--preset", preset, *flags
            )
            labels[name] = summary["settings"]["labels"]
            shapes += [row | {"set": name} for row in rows]
            shares.append(f"{100 * summary['top1']:.1f}")
        mistakes = sum(shape["correct"] != "true" for shape in shapes)
        table.append([preset, *shares, f"{100 - 100 * mistakes / len(shapes):.2f}"])

    def promise(shape: dict[str, str]) -> tuple[bool, float]:
        is_upright = shape["up"] == DATA_SETS[shape["set"]][1]
        return shape["correct"] == "true", float(shape["score"] or 0) - 0.5 * (not is_upright)

    kept = arguments.answers
    answers = json.loads(kept.read_text()) if kept and kept.exists() else {}
    baselines: dict[str, Dialogue] = {}
    seen = wrong = 0
    for shape in sorted(shapes, key=promise):
        if wrong >= mistakes and not arguments.all:
            break
        name, file = shape["set"], shape["file"]
        if file not in answers:
            if name not in baselines:
                up = DATA_SETS[name][1]
                baselines[name] = start_baseline(labels[name], up, 20, arguments.threads)
            answers[file] = baselines[name].ask(file)["label"]
            if kept:
                kept.write_text(json.dumps(answers))
        seen += 1
        wrong += answers[file] != shape["truth"]
    for baseline in baselines.values():
        baseline.close()

    bound = "" if seen == len(shapes) else "at most "
    share = f"{bound}{100 - 100 * wrong / len(shapes):.2f} ({wrong} wrong of {seen} run)"
    table.append(["baseline, 20 views", *[""] * len(DATA_SETS), share])
    print_table(["top-1 on train", *DATA_SETS, f"all {len(shapes)}"], table)


if __name__ == "__main__":
    main()
