"""Points the native part at the libraries of this environment, so that it needs no pip."""

import atexit
import functools
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from . import _native

_RUNTIME_NAMES = ("libonnxruntime.so*", "libonnxruntime.*dylib", "onnxruntime.dll")


def _folder_of(package: str) -> Path | None:
    """Without importing it, which would load a second copy of its library."""
    spec = find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


@functools.cache
def use_installed() -> None:
    runtime, kernel = _folder_of("onnxruntime"), _folder_of("cascadio")
    libraries = [
        path for name in _RUNTIME_NAMES if runtime for path in runtime.glob(f"capi/{name}")
    ]
    _native.use_installed(
        max(libraries, default=None), sys.executable or None, kernel and kernel.parent
    )
    # Set here, where no other Python thread can read the environment meanwhile.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    if "XDG_RUNTIME_DIR" not in os.environ:
        # Without a desktop, Mesa's device-selection layer prints an error that means nothing here.
        os.environ.setdefault("NODEVICE_SELECT", "1")
    atexit.register(_native.finish_jobs)
