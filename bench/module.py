"""Compares the Python module's throughput with the command's, and times its Ctrl-C.

    target/python-tools/bin/python bench/module.py FOLDER    # after scripts/test-python

Both start a process, and answer with no flags. It fails below 0.95 of the command's throughput,
or if Ctrl-C takes a second.
"""

import os
import signal
import statistics
import sys
import threading
import time
from collections.abc import Callable

import shapeclip
from programs import SHAPECLIP, print_table, run

ROUNDS = 9
BATCH = """
import sys, shapeclip
for answer in shapeclip.Classifier().classify_many(sys.argv[1]):
    print(answer.to_dict())
"""


def seconds_to_stop(call: Callable[[], object], after_secs: float) -> float:
    start = time.perf_counter()
    threading.Timer(after_secs, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after_secs
    raise SystemExit("a call ended before Ctrl-C; give a larger folder")


def main(folder: str) -> None:
    programs: dict[str, list[object]] = {
        "the command": [SHAPECLIP, "classify", folder, "--json"],
        "Python": [sys.executable, "-c", BATCH, folder],
    }
    run(*programs["the command"])
    rates: dict[str, list[float]] = {name: [] for name in programs}
    # In turns, so that a slow minute of the machine meets both.
    for _ in range(ROUNDS):
        for name, command in programs.items():
            batch = run(*command)
            rates[name].append(len(batch.output.splitlines()) / batch.seconds)
    theirs, ours = (statistics.median(each) for each in rates.values())
    ratio = statistics.median(python / own for own, python in zip(*rates.values(), strict=True))

    classifier = shapeclip.Classifier()
    words = [f"thing {time.time_ns()} {number}" for number in range(2000)]
    calls: list[Callable[[], object]] = [
        lambda: list(classifier.classify_many(folder)),
        lambda: list(classifier.classify_many(folder, views=360)),
        lambda: list(classifier.classify_many(folder, words)),
    ]
    slowest = max(seconds_to_stop(call, after) for call in calls for after in (0.1, 1.0))
    row = [f"{theirs:.2f}", f"{ours:.2f}", f"{ratio:.3f}", f"{slowest:.3f}"]
    print_table(["command, files a second", "Python", "ratio", "slowest Ctrl-C, s"], [row])
    sys.exit(ratio < 0.95 or slowest >= 1)


if __name__ == "__main__":
    main(sys.argv[1])
