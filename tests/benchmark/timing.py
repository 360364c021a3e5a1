"""Times whole processes."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
KBCHECK = [str(BIN / "kbcheck")]
# An installed package has its bytecode, so a checkout must be allowed to write its own.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def run(command, root, statuses=(0,)):
    """Seconds, and the peak memory in MB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=root, env=_ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, code, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(code)
    if process.returncode not in statuses:
        sys.exit(f"{command[:4]} exited with {process.returncode} in {root}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def chill(root):
    shutil.rmtree(root / ".kbcheck_cache", ignore_errors=True)


def git(root, *arguments):
    subprocess.run(
        ["git", "-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0", *arguments],
        cwd=root,
        check=True,
    )


def commit(root):
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "base")):
        git(root, *arguments)


def adopt(root):
    """Sets a knowledge base up as a user does, and commits it."""
    git(root, "init", "-q")
    run([*KBCHECK, "init", "--baseline"], root)
    commit(root)


def restore(root):
    git(root, "checkout", "-q", ".")
    git(root, "clean", "-qfd")
