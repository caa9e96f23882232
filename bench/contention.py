"""Checks that a server's reads wait for no writer, and that corrections do not slow uploads.

    python3 bench/contention.py

The catalog has 40,000 synthetic shapes, half of which `prune` removes. It needs about 3 GB of disk.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from programs import ROOT, SHAPECLIP, print_table, run
from synthetic import ask, fill, serving

PRUNED = 20_000
CORRECTIONS = 1_000
MOST_WAIT = 5.0
MOST_GROWTH = 1.25


def milliseconds(task: Callable[[], object], goes_on: Callable[[int], bool]) -> list[float]:
    """Repeats a task for as long as `goes_on` says, which is told how often it has run."""
    spent: list[float] = []
    while goes_on(len(spent)):
        start = time.perf_counter()
        task()
        spent.append(1000 * (time.perf_counter() - start))
        time.sleep(0.02)
    return spent


def beside_prune(catalog: Path, address: str) -> list[tuple[str, float, float, float]]:
    tasks: dict[str, Callable[[], object]] = {
        "`GET /v1/shapes`": lambda: ask(f"{address}/v1/shapes"),
        "`shapeclip list`": lambda: subprocess.run(
            [SHAPECLIP, "list", "--catalog", catalog], capture_output=True, check=True
        ),
    }
    rows = []
    for name, task in tasks.items():
        run(SHAPECLIP, "merge", catalog.with_name("full.db"), "--catalog", catalog)
        task()
        idle = milliseconds(task, lambda count: count < 100)
        with subprocess.Popen([SHAPECLIP, "prune", "--catalog", catalog]) as prune:
            busy = milliseconds(task, lambda _: prune.poll() is None)
        assert prune.returncode == 0
        cuts = [statistics.quantiles(times, n=100, method="inclusive") for times in (idle, busy)]
        for rank in (50, 99):
            what = f"{name} beside `prune`, {rank}th percentile of {len(busy)}"
            rows.append((what, cuts[0][rank - 1], cuts[1][rank - 1], MOST_WAIT))
    return rows


def with_corrections(address: str) -> tuple[str, float, float, float]:
    mesh = (ROOT / "examples/mug.obj").read_bytes()

    def upload() -> float:
        times = milliseconds(
            lambda: ask(f"{address}/v1/classify?up=y", mesh), lambda count: count < 31
        )
        return statistics.median(times)

    before = upload()
    for offset in range(0, CORRECTIONS, 500):
        shapes = ask(f"{address}/v1/shapes?limit=500&offset={offset}")["shapes"]
        labels = [{"id": shape["id"], "label": f"mine {shape['id'][0]}"} for shape in shapes]
        ask(f"{address}/v1/labels", {"labels": labels})
    return (f"an upload with {CORRECTIONS} corrections, median", before, upload(), MOST_GROWTH)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        full, catalog = Path(scratch, "full.db"), Path(scratch, "shapes.db")
        fill(full, Path(scratch), 2 * PRUNED)
        with closing(sqlite3.connect(full)) as database, database:
            last = "SELECT rowid FROM files ORDER BY rowid DESC LIMIT ?"
            database.execute(f"DELETE FROM files WHERE rowid IN ({last})", [PRUNED])
        with serving(catalog) as address:
            rows = [*beside_prune(catalog, address), with_corrections(address)]
    print_table(
        ["", "ms without", "ms with", "ratio", "bound"],
        [[name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}", bound] for name, a, b, bound in rows],
    )
    sys.exit(any(b / a > bound for _, a, b, bound in rows))


if __name__ == "__main__":
    main()
