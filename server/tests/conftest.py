"""Starts the real server for the tests that need Python's tools."""

import os
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release/shapeclip")


@pytest.fixture
def serve():
    """Gives a function from flags to the address of a running server."""
    servers = []

    def start(*flags):
        command = [PROGRAM, "serve", "--port", "0", *flags]
        servers.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        for line in servers[-1].stderr:
            if "listening on " in line:
                # A full pipe would stop the server.
                threading.Thread(target=servers[-1].stderr.read, daemon=True).start()
                return line.split("listening on ")[1].strip()
        pytest.fail("the server ended")

    yield start
    for server in servers:
        server.kill()
        server.wait()
