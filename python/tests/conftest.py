"""The tests use the installed wheel, with the real model and renderer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import shapeclip

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
MESHES = sorted(EXAMPLES.glob("*.obj"))
LABELS = [mesh.stem for mesh in MESHES]
COMMAND = Path(sys.executable).with_name("shapeclip")


@pytest.fixture(scope="session")
def classifier():
    return shapeclip.Classifier()


def command(*arguments):
    """The lines of JSON that the wheel's command prints."""
    run = subprocess.run([COMMAND, *arguments, "--json"], capture_output=True, check=False)
    assert run.stdout, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


def python(script, *arguments, **options):
    """Runs a script in a new interpreter, among the example meshes."""
    options = {"cwd": EXAMPLES, "capture_output": True, "text": True, "timeout": 300} | options
    return subprocess.run([sys.executable, "-c", script, *arguments], check=False, **options)
