"""Times the image tower alone beside PyTorch and plain ONNX Runtime, and says where its time goes.

    python bench/towers.py VIEW.png ...

`speed.py` runs it on views of its sample.
"""

import json
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from baseline import Model
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from programs import CORES, RELEASE, print_table, run

# Multiplications in the twelve blocks' linear layers, for all 196 patches.
UNMERGED_PRODUCTS = 12 * 196 * 12 * 768 * 768
PRODUCT_SHAPE = (192, 768, 3072)
PRODUCT_RUNS = 200
# The best counts, as for the towers in clip/examples/towers.rs.
PRODUCT_ROUNDS = 30

Work = Callable[[], Any]


def pytorch_work(paths: list[str], threads: int) -> Work:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    model, views = Model(), [Image.open(path).convert("RGB") for path in paths]
    model.views(views[:1])
    return lambda: model.views(views).numpy()


def product_work() -> Work:
    """One large int8 product over and over: as fast as ONNX Runtime multiplies on this CPU."""
    rows, inputs, outputs = PRODUCT_SHAPE
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["y"])],
        "product",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, [rows, inputs])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [rows, outputs])],
        [numpy_helper.from_array(np.ones((inputs, outputs), np.int8), "b")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 18)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    feed = {"a": np.ones((rows, inputs), np.uint8)}
    return lambda: sum(len(session.run(None, feed)) for _ in range(PRODUCT_RUNS))


def timed(prepare: Callable[[], Work], rounds: int, start_line: Any) -> tuple[list[float], Any]:
    work, seconds = prepare(), []
    for _ in range(rounds):
        start_line.wait()
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return seconds, result


def side_by_side(jobs: list[Callable[[], Work]], rounds: int = 2) -> tuple[float, list[Any]]:
    """Prepares each job in a process of its own, and gives their best round from a common start."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(len(jobs)) as pool:
        start_line = manager.Barrier(len(jobs))
        runs = pool.starmap(timed, [(job, rounds, start_line) for job in jobs], chunksize=1)
        pool.close()
        pool.join()
    by_round = zip(*(seconds for seconds, _ in runs), strict=True)
    return min(map(max, by_round)), [result for _, result in runs]


def runs_of_nodes(folder: str, tower: str) -> list[Any]:
    [profile] = Path(folder).glob(f"{tower}_*")
    events = json.loads(profile.read_text())
    return [event for event in events if event["cat"] == "Node" and "op_name" in event["args"]]


def print_profile(runs: list[Any]) -> None:
    micros: Counter[str] = Counter()
    for event in runs:
        micros[event["args"]["op_name"]] += event["dur"]
    shares = [[name, f"{part / micros.total():.1%}"] for name, part in micros.most_common(8)]
    print_table(["operator of the int8 tower", "share of its time"], shares)


def print_floor(plain_runs: list[Any], views: int, best_secs: float) -> None:
    products = 0
    for event in plain_runs:
        if event["args"]["op_name"] in ("DynamicQuantizeMatMul", "MatMulIntegerToFloat"):
            [source], [result] = (
                event["args"][f"{side}_type_shape"][0].values() for side in ("input", "output")
            )
            products += source[-1] * int(np.prod(result))
    seconds, _ = side_by_side([product_work] * CORES, PRODUCT_ROUNDS)
    rate = CORES * PRODUCT_RUNS * float(np.prod(PRODUCT_SHAPE)) / seconds
    floor_secs = products / views / rate
    print(
        f"\nFloor: all cores do {rate / 1e9:.0f} billion int8 multiplications a second. "
        f"A view takes {UNMERGED_PRODUCTS / 1e9:.1f} billion, and {products / views / 1e9:.1f} with "
        f"merged tokens: {1e3 * floor_secs:.1f} ms, against {1e3 * best_secs:.1f} measured, "
        f"which is {best_secs / floor_secs:.2f} times as long."
    )


def main() -> None:
    paths = sys.argv[1:]
    together, [exact] = side_by_side([partial(pytorch_work, paths, CORES)])
    shares = [paths[core::CORES] for core in range(min(CORES, len(paths)))]
    apart, _ = side_by_side([partial(pytorch_work, share, 1) for share in shares])
    towers = {"PyTorch float32": (together / len(paths), apart / len(paths), exact)}
    with tempfile.TemporaryDirectory() as folder:
        ours = json.loads(run(RELEASE / "examples/towers", folder, *paths).output)
        runs, plain_runs = (runs_of_nodes(folder, name) for name in ("int8", "int8, plain blocks"))
    for name, tower in ours.items():
        layouts = tower["together_secs"], tower["apart_secs"]
        towers[f"ONNX Runtime {name}"] = (*layouts, np.array(tower["embeddings"]))

    best = {name: min(tower[:2]) for name, tower in towers.items()}
    table = [
        [
            name,
            f"{1e3 * together:.0f}, {1e3 * apart:.0f}",
            f"{best['PyTorch float32'] / best[name]:.2f}",
            f"{best['ONNX Runtime float32'] / best[name]:.2f}",
            f"{(embeddings * exact).sum(1).mean():.3f}",
        ]
        for name, (together, apart, embeddings) in towers.items()
    ]
    times = "ms a view: one run on all cores, one run a core"
    print_table(["image tower", times, "× PyTorch", "× ONNX float32", "cosine to float32"], table)
    print_profile(runs)
    print_floor(plain_runs, len(paths), best["ONNX Runtime int8"])


if __name__ == "__main__":
    main()
