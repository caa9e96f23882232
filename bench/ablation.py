"""Adds the method's steps one by one, and counts the answers that each mends and breaks.

    python3 bench/ablation.py ModelNet10 --label-set modelnet10 --up z

The arguments go to `shapeclip eval`. All three runs share 20 views a shape, which are embedded once.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).parent.parent / "target/release/shapeclip"
STEPS = {
    "all views averaged": ["--no-select", "--no-refine"],
    "selection added": ["--no-refine"],
    "second layer added": [],
}


def right_answers(arguments: list[str]) -> dict[str, bool]:
    with tempfile.TemporaryDirectory() as report:
        command = [str(PROGRAM), "eval", *arguments, "--views", "20", "--report", report]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        with Path(report, "shapes.csv").open(newline="", encoding="utf-8") as rows:
            return {row["file"]: row["correct"] == "true" for row in csv.DictReader(rows)}


def main() -> None:
    print("| step | shapes | top-1 | mended | broke |\n" + "| --- " * 5 + "|")
    before: dict[str, bool] = {}
    for step, flags in STEPS.items():
        now = right_answers(sys.argv[1:] + flags)
        changed = [now[file] for file in before if now[file] != before[file]]
        counts = f"{changed.count(True)} | {changed.count(False)}" if before else " | "
        print(f"| {step} | {len(now)} | {100 * sum(now.values()) / len(now):.1f} | {counts} |")
        before = now


if __name__ == "__main__":
    main()
