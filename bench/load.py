"""Loads a server of its own on loopback, and compares it with `shapeclip classify`.

    python3 bench/load.py MESHES [--clients 32] [--seconds 300] [--files 60]

Clients go round one list of files: real meshes from the folder MESHES, one bad file in ten, two
huge meshes and a heavily overlapping one. Both sides do whole rounds, so they do the same work.
Needs Linux. The exit status is 1 if a target is missed.
"""

import argparse
import gzip
import http.client
import json
import math
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).parent.parent / "target/release/shapeclip"
LABEL_SET = "modelnet10"
BAD_FILES = [b"", b"OFF\n8 6 0\n0 0", b"<!DOCTYPE html><html></html>", b"v 0 0 0\nf 1 2 3\n"]
HUGE_RINGS, HUGE_SIDES = 1200, 500
OVERLAPPING_FACES = 2000
# Of the command line, before and again after the server, since a machine's speed drifts.
ROUNDS = 2


def huge_torus() -> bytes:
    """A binary PLY of 1.2 million triangles."""
    rings, sides = HUGE_RINGS, HUGE_SIDES
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {rings * sides}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {rings * sides}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    vertices, faces = bytearray(), bytearray()
    for ring in range(rings):
        for side in range(sides):
            around, across = math.tau * ring / rings, math.tau * side / sides
            reach = 3 + math.cos(across)
            place = reach * math.cos(around), math.sin(across), reach * math.sin(around)
            vertices += struct.pack("<3f", *place)
            steps = [(0, 0), (1, 0), (1, 1), (0, 1)]
            corners = [(ring + i) % rings * sides + (side + j) % sides for i, j in steps]
            faces += struct.pack("<B4i", 4, *corners)
    return header.encode() + vertices + faces


def overlapping() -> bytes:
    """An OBJ of triangles that each reach across the whole picture."""
    chance = random.Random(0)
    lines = []
    for _ in range(OVERLAPPING_FACES):
        lines += [f"v {chance.random()} {chance.random()} {chance.random()}" for _ in range(3)]
        lines.append("f -1 -2 -3")
    return "\n".join([*lines, ""]).encode()


def one_round(meshes: Path, count: int) -> list[bytes]:
    paths = sorted(path for path in meshes.rglob("*") if path.suffix in (".off", ".obj", ".stl"))
    if not paths:
        sys.exit(f"{meshes} holds no OFF, OBJ or STL file")
    huge = huge_torus()
    files = [huge, gzip.compress(huge, 1), overlapping()]
    files += [BAD_FILES[index % len(BAD_FILES)] for index in range(count // 10)]
    chance = random.Random(0)
    files += [path.read_bytes() for path in chance.choices(paths, k=count - len(files))]
    chance.shuffle(files)
    return files


def command_line_rate(files: list[bytes]) -> float:
    """Files a second over some rounds, without the time that the program takes to start."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index:04}.obj") for index in range(len(files))]
        for path, data in zip(paths, files):
            path.write_bytes(data)

        def seconds(chosen: list[Path]) -> float:
            start = time.perf_counter()
            command = [str(PROGRAM), "classify", "--json", "--label-set", LABEL_SET]
            rows = subprocess.run([*command, *chosen], capture_output=True, check=False).stdout
            assert len(rows.splitlines()) == len(chosen)
            return time.perf_counter() - start

        start_secs = seconds([paths[files.index(b"")]])
        return len(files) / statistics.mean(seconds(paths) - start_secs for _ in range(ROUNDS))


class Run:
    """One server, and what its clients have seen."""

    def __init__(self, files: list[bytes], seconds: float) -> None:
        command = [str(PROGRAM), "serve", "--host", "127.0.0.1", "--port", "0"]
        self.server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        log = self.server.stderr
        assert log is not None
        self.port = int(next(line for line in log if "listening on" in line).rsplit(":", 1)[1])
        threading.Thread(target=log.read, daemon=True).start()
        self.files, self.sent, self.lock = files, 0, threading.Lock()
        self.end = time.perf_counter() + seconds
        self.statuses: list[str] = []
        self.health_secs: list[float] = []
        self.resident_mb: list[float] = []

    def ask(self, method: str, path: str, body: bytes | None = None) -> str:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        try:
            connection.request(method, path, body)
            reply = connection.getresponse()
            reply.read()
            return str(reply.status)
        except (OSError, http.client.HTTPException) as error:
            return type(error).__name__
        finally:
            connection.close()

    def next_file(self) -> bytes | None:
        with self.lock:
            index = self.sent % len(self.files)
            if index == 0 and time.perf_counter() > self.end:
                return None
            self.sent += 1
            return self.files[index]

    def client(self) -> None:
        while (file := self.next_file()) is not None:
            while True:
                status = self.ask("POST", f"/v1/classify?label_set={LABEL_SET}", file)
                self.statuses.append(status)
                if status != "429":
                    break
                time.sleep(1)

    def memory_mb(self, field: str) -> float:
        lines = Path(f"/proc/{self.server.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6

    def watch(self) -> None:
        start = time.perf_counter()
        if (status := self.ask("GET", "/health")) != "200":
            self.statuses.append(f"health {status}")
        self.health_secs.append(time.perf_counter() - start)
        self.resident_mb.append(self.memory_mb("VmRSS"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--files", type=int, default=60, help="in one round; at least 10")
    args = parser.parse_args()
    files = one_round(args.meshes, max(args.files, 10))
    before = command_line_rate(files)

    run = Run(files, args.seconds)
    try:
        start = time.perf_counter()
        with ThreadPoolExecutor(args.clients) as pool:
            clients = [pool.submit(run.client) for _ in range(args.clients)]
            while not all(client.done() for client in clients):
                run.watch()
                time.sleep(0.2)
        seconds, peak_mb = time.perf_counter() - start, run.memory_mb("VmHWM")
        for client in clients:
            client.result()
    finally:
        run.server.terminate()

    alone = statistics.harmonic_mean([before, command_line_rate(files)])
    fifth = max(len(run.resident_mb) // 5, 1)
    fifths = [round(max(run.resident_mb[at * fifth :][:fifth], default=0)) for at in range(5)]
    health_ms = 1e3 * sorted(run.health_secs)[len(run.health_secs) * 99 // 100]
    ratio = run.sent / seconds / alone
    figures = {
        "seconds": round(seconds),
        "statuses": Counter(run.statuses),
        "files_a_second": round(run.sent / seconds, 3),
        "command_line_files_a_second": round(alone, 3),
        "ratio": round(ratio, 3),
        "health_p99_ms": round(health_ms, 1),
        "peak_mb": round(peak_mb),
        "most_mb_in_each_fifth": fifths,
    }
    print(json.dumps(figures, indent=2))
    statuses_hold = all(status == "200" or status.startswith("4") for status in run.statuses)
    is_level = fifths[4] <= 1.15 * max(fifths[:3])
    if not (statuses_hold and is_level and peak_mb < 2500 and health_ms < 100 and ratio >= 0.9):
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
