"""Turns in.step into out.glb. Arguments: the kernel's folder, seconds, and bytes of memory."""

import importlib
import os
import sys

NO_KERNEL, REFUSED, OUT_OF_MEMORY = 10, 11, 12
# A facet may be off by this share of its edge, and turn by this many radians from its neighbour.
DEFLECTION, ANGLE = 0.02, 0.3


def confine(seconds: int, memory_bytes: int) -> None:
    """The parent watches time and memory. These hold if it cannot, or is gone."""
    if sys.platform == "win32":
        return
    import resource

    for limit, most in [
        (resource.RLIMIT_CPU, seconds + 1),
        (resource.RLIMIT_AS, 2 * memory_bytes + (1 << 30)),
        (resource.RLIMIT_FSIZE, memory_bytes),
        (resource.RLIMIT_CORE, 0),
    ]:
        try:
            resource.setrlimit(limit, (most, most))
        except (ValueError, OverflowError, OSError):
            continue  # It is lower already, or this system has no such limit.


def main(folder: str, seconds: str, memory_bytes: str) -> int:
    try:
        if sys.platform == "win32":
            os.add_dll_directory(os.path.join(folder, "cascadio.libs"))
        # The package itself would import NumPy.
        sys.path.insert(0, os.path.join(folder, "cascadio"))
        kernel = importlib.import_module("_core")
    except (ImportError, OSError) as error:
        print(error)
        return NO_KERNEL
    confine(int(seconds), int(memory_bytes))
    try:
        failed = kernel.step_to_glb(
            "in.step",
            "out.glb",
            tol_linear=DEFLECTION,
            tol_angular=ANGLE,
            tol_relative=True,
            use_parallel=False,
        )
    except MemoryError:
        return OUT_OF_MEMORY
    return REFUSED if failed else 0


sys.exit(main(*sys.argv[1:]))
