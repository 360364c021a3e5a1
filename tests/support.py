"""Builds knowledge bases on disk, and runs the command on them."""

import contextlib
import functools
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from validator.cli import run
from validator.query.claims import located_claims
from validator.rules import expand
from validator.workspace.discovery import open_workspace
from validator.workspace.loading import load
from validator.workspace.store import RunSettings
from validator.workspace.tree import WorkTree

PROJECT = Path(__file__).parents[1]
KBCHECK = [sys.executable, "-m", "validator"]
COMMON = {"status": "draft", "confidence": 0.5, "updated": "2026-01-02", "sources": []}
FLOP_YAML = (
    "id: decode\ntype: flop\nname: Decode\nclass: decode_gemm\nbound_by: memory\n"
    "status: draft\nconfidence: 0.5\nupdated: 2026-01-02\nsources: []\n"
)
IS_WINDOWS = sys.platform == "win32"


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows {reason}")


def require_git():
    if not shutil.which("git"):
        pytest.skip("git is not installed")


def make_link(path, target):
    """Makes a symbolic link, or skips the test where that takes a privilege, as it may on Windows."""
    with contextlib.suppress(OSError) if IS_WINDOWS else contextlib.nullcontext():
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here")


def make_fifo(path):
    if IS_WINDOWS:
        pytest.skip("Windows has no named pipes among its files")
    os.mkfifo(path)


def terminals():
    """Returns pexpect, or skips the test."""
    if IS_WINDOWS:
        pytest.skip("Windows has no pseudo-terminal that pexpect can drive")
    import pexpect

    return pexpect


@functools.cache
def _empty_snapshot():
    """No files, under the preset, with every rule about claims."""
    with tempfile.TemporaryDirectory() as root:
        return load(open_workspace(WorkTree(root)), expand(["claim"]), RunSettings(cache=False)).kb


def read_text(text, *, in_record=False):
    """The claims that the engine finds in a Markdown document, or in a record's notes."""
    path, content = ("data/flops/a.json", json.dumps({"notes": text})) if in_record else ("docs/a.md", text)
    kb = _empty_snapshot().with_files({path: content.encode(errors="replace")})
    return located_claims(kb, kb.items)


def verdicts(text, *, in_record=True):
    return [claim.verdict for claim in read_text(text, in_record=in_record)]


def variants(template):
    """`{right|wrong}` as two texts."""
    before, _, rest = template.partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split("|")]


def labelled(name):
    lines = (PROJECT / "tests/labelled" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class KnowledgeBase:
    def __init__(self, root):
        self.root = root

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def load(self, path):
        return json.loads(self.read(path))

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def snapshot(self):
        files = (
            path
            for path in self.root.rglob("*")
            if path.is_file() and not {".git", ".kbcheck_cache"} & set(path.parts)
        )
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def record(self, folder, type_name, record_id, /, **fields):
        record = {"id": record_id, "type": type_name, "name": f"The {record_id}", **COMMON, **fields}
        return self.write(f"data/{folder}/{record_id}.json", record)

    def accelerator(self, record_id, **fields):
        return self.record("accelerators", "accelerator", record_id, **fields)

    def flop(self, record_id, **fields):
        return self.record(
            "flops", "flop", record_id, **{"class": "decode_gemm", "bound_by": "memory", **fields}
        )

    def model(self, record_id, **fields):
        return self.record(
            "models", "model", record_id, **{"architecture": "dense", "params_b": 100, **fields}
        )

    def link(self, record_id, **fields):
        return self.record("interconnect", "interconnect", record_id, kind="other", **fields)

    def source(self, record_id, **fields):
        usual = {"url": f"https://example.com/{record_id}", "kind": "paper", "accessed": "2026-01-02"}
        return self.record("sources", "source", record_id, **usual | fields)

    def flop_yaml(self, fields):
        return self.write("data/flops/decode.yaml", FLOP_YAML + fields)

    def with_hardware(self):
        cdna3 = {"vendor": "amd", "architecture": "CDNA3 (gfx942)"}
        self.accelerator("amd-instinct-mi300x", name="AMD Instinct MI300X", vram_gb=192, tdp_w=750, **cdna3)
        self.accelerator("amd-instinct-mi300a", vram_gb=128, **cdna3)
        self.accelerator("nvidia-a100-40gb-sxm4", vendor="nvidia", architecture="ampere", vram_gb=40)
        self.accelerator("nvidia-a100-80gb-sxm4", vendor="nvidia", architecture="ampere", vram_gb=80)
        self.link("fabric", bandwidth_gbps=64, link_count=7)
        return self

    def run(self, *arguments):
        """In this process, which is quick; `spawn` is for what needs a real one."""
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="") for _ in range(2))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = run([str(argument) for argument in arguments])
        out.flush()
        err.flush()
        return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def spawn(self, *arguments, command=KBCHECK, **options):
        if command[0] in ("git", "pre-commit"):
            require_git()
        done = subprocess.run(
            [*command, *arguments], capture_output=True, timeout=120, **{"cwd": self.root, **options}
        )
        out, err = (
            each.decode(errors="replace").replace(os.linesep, "\n") for each in (done.stdout, done.stderr)
        )
        return Result(done.returncode, out, err)

    def report(self, *arguments):
        result = self.run("check", "--format", "json", *arguments)
        assert result.status in (0, 1), result.err
        return result.json

    def findings(self, *arguments):
        return self.report(*arguments)["findings"]

    def rules(self, *arguments):
        return [finding["rule"] for finding in self.findings(*arguments)]

    def only(self, *arguments):
        (finding,) = self.findings(*arguments)
        return finding

    def underlined(self, finding):
        lines = (
            self.read(finding["path"])
            .removeprefix("\ufeff")
            .split("\n")[finding["line"] - 1 : finding["end_line"]]
        )
        lines[-1] = lines[-1][: finding["end_column"] - 1]
        return "\n".join(lines)[finding["column"] - 1 :]

    def claims(self, *arguments):
        return self.run("claims", "--format", "json", *arguments).json["claims"]

    def git(self, *arguments):
        result = self.spawn(*arguments, command=["git"])
        assert result.status == 0, result.err
        return result.out

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "change")


def policy(kb, assertion, more=""):
    kb.write(
        "kbcheck.toml",
        f"[types.accelerator.policy.mine]\nassert = '''{assertion} '''\nmessage = 'no good'\n{more}",
    )
