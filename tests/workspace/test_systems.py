"""Linux, macOS and Windows give one verdict. None of this needs git."""

import os
import subprocess
import sys

import pytest

from validator.syntax.errors import ReadError
from validator.workspace.tree import Overlay, WorkTree

PAUSED_WRITER = """
import os, sys
from validator.cli import main
replace = os.replace
def paused(*arguments):
    os.replace = replace
    print("paused", flush=True)
    sys.stdin.readline()
    replace(*arguments)
os.replace = paused
main()
"""


@pytest.mark.parametrize(
    "target",
    [
        *(
            "Sub/b.md",
            "sub/B.md",
            "sub/Image.png",
            "SUB",
            "sub%5Cb.md",
            "sub/b.md.",
            "sub/b.md%20",
            "sub./b.md",
        ),
        *(
            "what%3F.md",
            "a%22b.md",
            "a%7Cb/c.md",
            "%2A.md",
            "NUL",
            "sub/b.md%3A%3A%24DATA",
            "..%5C..%5C..%5Cx",
        ),
    ],
)
def test_a_link_must_be_spelled_as_its_file_is(kb, target):
    kb.write("docs/sub/b.md", "B")
    kb.write("docs/sub/image.png", "")
    kb.write("docs/a.md", f"[x]({target}) [b](sub/b.md) [image](sub/image.png) [folder](sub)")
    assert kb.only()["value"] == target


def test_a_folder_in_the_configuration_must_be_spelled_as_it_is_on_disk(kb):
    kb.write("kbcheck.toml", '[types.thing]\nfiles = "Things/*.yaml"\n')
    kb.write("things/a.yaml", "name: A\n")
    assert "matches no file" in kb.report()["notices"][0]


def test_a_git_in_the_checkout_is_not_taken_for_git(kb, monkeypatch):
    for name in ("git", "git.exe"):
        kb.write(name, "").chmod(0o755)
    monkeypatch.setenv("PATH", os.curdir)
    assert "git is not installed" in kb.run("check", "--staged").err


def test_a_second_writer_is_refused(kb):
    kb.flop("a", affected_by_hardware=["amd-instinct-mi300x"])
    command = [sys.executable, "-c", PAUSED_WRITER, "rename", "amd-instinct-mi300x", "renamed", "--no-cache"]
    with subprocess.Popen(command, cwd=kb.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        assert first.stdout.readline().strip() == b"paused"
        second = kb.run("rename", "fabric", "mesh")
        first.communicate(b"\n", timeout=120)
    assert (first.returncode, second.status, "another kbcheck" in second.err) == (0, 2, True)
    assert (kb.findings(), [path for path in kb.snapshot() if ".kbcheck-" in path]) == ([], [])


@pytest.mark.parametrize(
    ("arguments", "variables"),
    [
        *((["check", "--format", name], {}) for name in ("github", "markdown")),
        (["graph", "--format", "dot"], {}),
        (["check"], {"GITHUB_ACTIONS": "true"}),
    ],
)
def test_programs_are_given_utf8_whatever_the_code_page(kb, arguments, variables):
    kb.write("docs/東京.md", "So 3 x 4 = 13 for [[fabric]].")
    assert "東京" in kb.spawn(*arguments, env=os.environ | variables | {"PYTHONIOENCODING": "cp1252"}).out


@pytest.mark.parametrize("command", [["refs"], ["quotes"], ["graph"], ["claims"], ["rename", "--diff"]])
def test_any_path_to_a_record_names_it(kb, monkeypatch, command):
    more = ["mesh"] if "rename" in command else []
    expected = kb.run(*command, "fabric", *more)
    monkeypatch.chdir(kb.root / "data")
    for path in (kb.root / "data/interconnect/fabric.json", os.path.join("interconnect", "fabric.json")):
        assert kb.run(*command, path, *more) == expected
    assert expected.status == 0


def test_any_path_names_a_document_and_its_new_place(kb):
    kb.write("docs/a.md", "A")
    assert kb.run("rename", kb.root / "docs/a.md", kb.root / "docs/sub/b.md").status == 0
    assert kb.run("rename", os.path.join("docs", "sub", "b.md"), os.path.join("docs", "c.md")).status == 0
    assert kb.read("docs/c.md") == "A"


def test_a_file_that_an_overlay_deletes_cannot_be_read(empty):
    empty.write("a.md", "A")
    with pytest.raises(ReadError):
        Overlay(WorkTree(str(empty.root)), {"a.md": None}).read("a.md")
