"""A change to many files is all or nothing, whatever goes wrong."""

import errno
import itertools
import json
import os
import sys

import pytest

from validator import api

RENAME = ("rename", "amd-instinct-mi300x", "renamed")
KILL_AT_CALL = """
import itertools, os, sys
from validator.cli import main
calls, fatal = itertools.count(), int(sys.argv.pop(1))
def doomed(function):
    return lambda *a, **k: os._exit(99) if next(calls) == fatal else function(*a, **k)
os.fsync, os.replace, os.unlink = map(doomed, (os.fsync, os.replace, os.unlink))
main()
"""


@pytest.fixture
def states(kb):
    """The files before and after a rename that touches several."""
    for name in ("a", "b"):
        kb.flop(name, affected_by_hardware=["amd-instinct-mi300x"])
    before = kb.snapshot()
    kb.run(*RENAME)
    after = kb.snapshot()
    restore(kb, before)
    return before, after


def restore(kb, files):
    for path in kb.snapshot():
        (kb.root / path).unlink()
    for path, content in files.items():
        kb.write(path, content)


def killed_at(kb, call):
    return (
        kb.spawn(str(call), *RENAME, "--no-cache", command=[sys.executable, "-c", KILL_AT_CALL]).status == 99
    )


@pytest.mark.parametrize("function", ["fsync", "replace"])
@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=["full", "ctrl-c"]
)
def test_an_error_at_any_step_leaves_one_state_or_the_other(kb, states, monkeypatch, function, error):
    original, outcomes = getattr(os, function), []
    for fatal in range(12):
        calls = itertools.count()

        def failing(*arguments, calls=calls, fatal=fatal):
            if next(calls) == fatal:
                raise error
            return original(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, function, failing)
            outcomes.append(kb.run(*RENAME, "--no-cache").status)
        assert kb.snapshot() in (states if outcomes[-1] == 130 else [states[outcomes[-1] == 0]])
        restore(kb, states[0])
    assert outcomes[0] != outcomes[-1] == 0


def test_a_kill_at_any_step_is_completed_by_the_next_run(kb, states):
    for call in itertools.count(0, 2):
        if not killed_at(kb, call):
            break
        visible = {path: content for path, content in kb.snapshot().items() if ".kbcheck-" not in path}
        assert all(content in (states[0].get(path), states[1].get(path)) for path, content in visible.items())
        assert "unfinished" in kb.run("check").err
        assert (kb.run(*RENAME).status, kb.snapshot()) == (0, states[1])
        restore(kb, states[0])
    assert call > 10


def test_an_edit_after_a_kill_is_never_overwritten(kb, states):
    for call in itertools.count():
        assert killed_at(kb, call)
        if (kb.root / "data/accelerators/renamed.json").exists():
            break
        restore(kb, states[0])
    kb.flop("b", notes="Mine.")
    kb.run("fix-refs")
    assert kb.snapshot() == states[0] | {"data/flops/b.json": kb.read("data/flops/b.json").encode()}
    assert kb.load("data/flops/b.json")["notes"] == "Mine."


def test_a_file_edited_meanwhile(kb):
    for name in ("a", "b"):
        kb.flop(name, affected_by_hardware=["mi300x"])
    plan = api.plan_fixes(kb.root)
    kb.flop("b", notes="Mine.")
    before = kb.snapshot()
    with pytest.raises(api.KbcheckError, match=r"b\.json was edited meanwhile"):
        plan.apply()
    assert kb.snapshot() == before


def test_a_read_only_file(kb, states, monkeypatch):
    (kb.root / "data/flops/b.json").chmod(0o444)
    # Root may write anything, so the answer is given as for any other user.
    monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    result = kb.run(*RENAME)
    assert (result.status, kb.snapshot()) == (2, states[0])
    assert "b.json is read-only" in result.err


def test_a_journal_from_a_stranger_is_not_obeyed(kb, states):
    kb.write(
        ".kbcheck-journal",
        json.dumps({"seal": [0, 0], "steps": [["data/flops/a.json", "x", None, 0]]}) + "\ncommitted\n",
    )
    assert "not obeyed" in kb.run("fix-refs").err
    assert (kb.root / "data/flops/a.json").exists()


def test_an_undo_that_cannot_be_whole_says_what_it_left(kb):
    for name in "ab":
        kb.flop(name, affected_by_hardware=["amd-instinct-mi300x"])
    before = kb.snapshot()
    for call in range(40):
        for path in kb.snapshot():
            os.unlink(kb.root / path)
        for path, content in before.items():
            kb.write(path, content)
        if call > 7 and killed_at(kb, call) and "renamed" in kb.read("data/flops/a.json"):
            break
    for name in "ab":
        kb.edit(f"data/flops/{name}.json", "0.5", "0.6")
    result = kb.run("baseline")
    assert (result.status, "data/flops/a.json had been changed first" in result.err) == (2, True)
