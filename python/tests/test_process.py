"""The module as a guest in its process: threads, signals, forks and other libraries."""

import inspect
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import shapeclip
from conftest import COMMAND, EXAMPLES, LABELS, MESHES, ROOT, python


def test_threads_share_a_classifier(classifier):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda m: classifier.classify(m, LABELS).label, MESHES)) == LABELS


def test_other_threads_run_while_it_works(classifier):
    ticks, is_done = [], threading.Event()

    def tick():
        while not is_done.wait(0.001):
            ticks.append(None)

    # With no switch between threads, only a call that gives up the GIL lets the other one run.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    threading.Thread(target=tick).start()
    try:
        before = len(ticks)
        classifier._native.embed_shape(shapeclip._native.Shape.path(MESHES[0]), {"views": 4})
        assert len(ticks) > before
    finally:
        is_done.set()
        sys.setswitchinterval(usual)


@pytest.mark.parametrize(
    "call",
    [
        "classifier.classify('chair.obj', views=360)",
        "list(classifier.classify_many(itertools.repeat('chair.obj')))",
        "classifier.classify('chair.obj', [f'thing {os.getpid()} {n}' for n in range(5000)])",
    ],
)
def test_ctrl_c_ends_a_call_and_the_classifier_goes_on(call):
    script = f"""
import itertools, os, signal, threading, shapeclip
classifier = shapeclip.Classifier()
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    print({call} and "it ran to its end")
except KeyboardInterrupt:
    print(classifier.classify("mug.obj", ["mug", "lamp"]).label)
"""
    run = python(script)
    assert (run.returncode, run.stdout) == (0, "mug\n"), run.stderr


def test_the_interpreter_ends_well_with_work_under_way():
    script = """
import itertools, shapeclip
answers = shapeclip.Classifier().classify_many(itertools.repeat("mug.obj"), "mug,lamp")
print(next(answers).label)
"""
    run = python(script)
    assert (run.returncode, run.stdout, run.stderr) == (0, "mug\n", "")


def test_ctrl_c_ends_the_command():
    arguments = [COMMAND, "classify", "-", "--labels", "mug,lamp"]
    with subprocess.Popen(arguments, stdin=-1, stdout=-1, text=True) as process:
        print(EXAMPLES / "mug.obj", file=process.stdin, flush=True)
        assert "mug" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_the_command_keeps_its_exit_status_and_starts_without_numpy():
    script = "import sys, shapeclip.__main__ as m; print(m.main(), 'numpy' in sys.modules)"
    assert python(script, "classify", "gone.stl").stdout.endswith("1 False\n")
    assert python(script, "classify", "--views", "many").returncode == 2


WORKERS = """
import multiprocessing, os, sys, shapeclip

def new(path):
    return shapeclip.Classifier(preset="fast").classify(path, "mug,lamp").label

def inherited(path):
    return classifier.classify(path).label

def attempt(method, work, *arguments):
    with multiprocessing.get_context(method).Pool(1) as pool:
        try:
            answer = pool.apply(work, arguments)
            print(getattr(answer, "label", answer))
        except shapeclip.Error as error:
            print(error.code, "spawn" in str(error))

if __name__ == "__main__":
    attempt("fork", new, "mug.obj")
    classifier = shapeclip.Classifier(preset="fast")
    attempt("spawn", classifier.classify, "lamp.obj", "mug,lamp")
    classifier.classify("mug.obj", "mug,lamp")
    attempt("fork", inherited, "mug.obj")
    attempt("fork", new, "mug.obj")
    sys.stdout.flush()
    if child := os.fork():
        print(os.waitpid(child, 0)[1])
"""


def test_workers_work_or_say_why_not(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    arguments = [sys.executable, tmp_path / "workers.py"]
    lines = subprocess.check_output(arguments, cwd=EXAMPLES, text=True, timeout=300).splitlines()
    assert lines == ["mug", "lamp", "forked True", "forked True", "0"]


@pytest.mark.parametrize("steps", ["theirs(); ours(); theirs()", "ours(); theirs(); ours()"])
def test_it_works_beside_onnxruntime(steps):
    script = f"""
def theirs():
    import numpy, onnxruntime, onnxruntime.datasets
    session = onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"))
    assert session.run(None, dict(x=numpy.zeros((3, 4, 5), "f4")))[0].mean() == 0.5

def ours():
    import shapeclip
    assert shapeclip.Classifier().classify("mug.obj", "mug,lamp").label == "mug"

{steps}
"""
    run = python(script)
    assert run.returncode == 0, run.stderr


def test_the_libraries_are_the_environments_own():
    report = subprocess.check_output([COMMAND, "doctor"], text=True, env=os.environ | {"PATH": ""})
    assert len([line for line in report.splitlines() if sys.prefix in line]) == 2, report


def test_with_no_graphics_driver_the_error_says_how_to_install_one():
    script = """
import shapeclip
try:
    shapeclip.Classifier()
except shapeclip.Error as error:
    print(error.code, error)
"""
    none = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], os.devnull)
    said = python(script, env=os.environ | none).stdout
    assert said.startswith("no_graphics_driver") and "apt-get install mesa-vulkan-drivers" in said


def test_the_stubs_match_the_module(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "shapeclip._native"], cwd=tmp_path, check=False
    )
    assert run.returncode == 0


def test_all_that_is_public_has_a_docstring():
    public = [getattr(shapeclip, name) for name in shapeclip.__all__ if name[0] != "_"]
    for owner in filter(inspect.isclass, public.copy()):
        public += [m for name, m in vars(owner).items() if name[0] != "_" and callable(m)]
    assert [item for item in public if not item.__doc__] == []


def test_the_manuals_examples_run(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("ray"))
    pages = [(ROOT / name).read_text() for name in ("README.md", "docs/python.md")]
    script = "\n".join(re.findall(r"```python\n(.*?)```", "".join(pages), re.DOTALL))
    run = python(script, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    # The comment after each `print` is what it prints.
    assert run.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", script) != []
