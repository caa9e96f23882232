"""Adds the method's steps one by one, and counts the answers that each mends and breaks.

    python3 bench/ablation.py ModelNet10 --label-set modelnet10 --up z

The arguments go to `shapeclip eval`. All three runs share 20 views a shape, which are embedded once.
"""

import sys

from programs import evaluate, print_table

STEPS = {
    "all views averaged": ["--no-select", "--no-refine"],
    "selection added": ["--no-refine"],
    "second layer added": [],
}


def main() -> None:
    table = []
    before: dict[str, bool] = {}
    for step, flags in STEPS.items():
        summary, rows = evaluate(*sys.argv[1:], "--views", 20, *flags)
        now = {row["file"]: row["correct"] == "true" for row in rows}
        changed = [now[file] for file in before if now[file] != before[file]]
        counts = [changed.count(True), changed.count(False)] if before else ["", ""]
        table.append([step, len(now), f"{100 * summary['top1']:.1f}", *counts])
        before = now
    print_table(["step", "shapes", "top-1", "mended", "broke"], table)


if __name__ == "__main__":
    main()
