"""The command `shapeclip`."""

import signal
import sys

from . import _native
from ._libraries import use_installed


def main() -> int:
    """Runs the command, and gives its exit status."""
    # Python would only note Ctrl-C, and act on it when the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    use_installed()
    return _native.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
