"""The entry point of `kbcheck` and of `python -m validator`."""

import os
import sys

from validator.isolation import ForeignImportsBarred


def _run() -> None:
    import signal

    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # File names are ids, and must not change with the locale. Output keeps the terminal's encoding.
        encoding = {"PYTHONIOENCODING": getattr(sys.stdout, "encoding", "utf-8")}
        os.execve(sys.executable, sys.orig_argv, encoding | dict(os.environ) | {"PYTHONUTF8": "1"})
    # Until the error boundary is loaded, Ctrl-C simply ends the process.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from validator import cli

    signal.signal(signal.SIGINT, handler)
    cli.main()


def main() -> None:
    """Runs the command line, with the working folder off the import path."""
    with ForeignImportsBarred():
        _run()


if __name__ == "__main__":
    main()
