"""Starts shapeclip and the Python baseline for the benchmarks, and measures them."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
SHAPECLIP = RELEASE / "shapeclip"
BASELINE = [sys.executable, str(ROOT / "bench/baseline.py")]
CORES = len(os.sched_getaffinity(0))


@dataclass
class Run:
    output: str
    seconds: float
    peak_mb: float


def wait(process: subprocess.Popen[str]) -> float:
    """The process's peak memory in MB, once it has ended well."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_maxrss * 1024 / 1e6


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        peak_mb = wait(process)
    return Run(output, time.perf_counter() - start, peak_mb)


def evaluate(*arguments: object) -> tuple[Any, list[dict[str, str]]]:
    """The summary of `shapeclip eval`, and its row for each shape."""
    with tempfile.TemporaryDirectory() as report:
        summary = run(SHAPECLIP, "eval", *arguments, "--json", "--report", report).output
        with Path(report, "shapes.csv").open(newline="", encoding="utf-8") as rows:
            return json.loads(summary), list(csv.DictReader(rows))


class Dialogue:
    """A program that answers each file on its standard input with a line of JSON."""

    def __init__(self, *command: object) -> None:
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def read(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())

    def ask(self, file: str) -> Any:
        print(file, file=self.process.stdin, flush=True)
        return self.read()

    def close(self) -> float:
        """Its peak memory in MB."""
        assert self.process.stdin
        self.process.stdin.close()
        return wait(self.process)


def start_baseline(labels: Sequence[str], up: str, views: int, threads: int) -> Dialogue:
    """Returns once it has loaded the model and encoded the labels."""
    flags = ["--labels", ",".join(labels), "--up", up, "--views", views, "--threads", threads]
    baseline = Dialogue(*BASELINE, *flags)
    baseline.read()
    return baseline


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print()
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
