"""Help for a writer before a record is saved, and for a newcomer's first run."""

import json

import pytest

from tests.support import FLOP_YAML
from validator import api


def test_a_draft_is_checked_against_the_whole_and_nothing_is_written(kb):
    kb.flop("other", sources=["gone"])
    before, draft = sorted(kb.root.rglob("*")), FLOP_YAML + "affected_by_hardware: [mi300x]\n"
    result = kb.spawn(
        "check", "--stdin-filename", "data/flops/decode.yaml", "--format", "json", input=draft.encode()
    )
    assert (result.status, [(f["rule"], f["line"]) for f in result.json["findings"]]) == (
        1,
        [("ref-bare-name", 10)],
    )
    assert sorted(kb.root.rglob("*")) == before


def test_a_draft_stands_in_for_the_saved_file(kb):
    kb.write("docs/a.md", "So 2 x 4 = 10.")
    kb.run("check")
    assert [f.rule for f in api.check_draft(kb.root, "docs/a.md", "The MI300X has a 75 W TDP.").findings] == [
        "claim-fact"
    ]
    assert [f.rule for f in api.check_draft(kb.root, "data/flop/a.json", "{}").findings] == ["file-stray"]
    with pytest.raises(api.KbcheckError, match="would be no record"):
        api.check_draft(kb.root, "a.py", "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["new", "flop", "b"],
        ["baseline"],
        ["rename", "fabric", "mesh"],
        ["waive", "data/flops/a.json:9", "--reason", "x"],
    ],
)
def test_json_for_programs(kb, arguments):
    kb.flop("a", sources=["gone"])
    before, planned = kb.snapshot(), kb.run(*arguments, "--diff", "--format", "json").json
    assert (planned["written"], kb.snapshot()) == (False, before)
    assert kb.run(*arguments, "--format", "json").json == planned | {"written": True}
    assert {path for path, _ in before.items() ^ kb.snapshot().items()} == set(planned["files"])


def test_rules_as_json(empty):
    assert [rule["name"] for rule in empty.run("rule", "record", "--format", "json").json["rules"]] == [
        "record-duplicate",
        "record-uncited",
    ]


def test_statistics_put_wrong_numbers_first_and_then_the_largest_cause(kb):
    for number in range(30):
        kb.flop(f"f{number}", sources=["old-blog"], affected_by_hardware=["mi300x"] * (number < 9))
    kb.flop("sum", notes="So 2 x 4 = 10.")
    result = kb.run("check", "--statistics")
    places = [
        result.out.index(text) for text in ("2 × 4 is 8", "kbcheck new source old-blog", "kbcheck fix-refs")
    ]
    assert (result.status, places, len(result.out.splitlines()) < 25) == (1, sorted(places), True)
    assert [cause["findings"] for cause in kb.report("--statistics")["statistics"]] == [30, 9, 1]
    assert "--statistics" in kb.run("check").out


def test_new_takes_values_and_shows_what_neighbours_fill(kb):
    result = kb.run(
        "new",
        "accelerator",
        "x1",
        "--set",
        "name=1024",
        "--set",
        "vram_gb=0.50",
        "--set",
        "interconnect=fabric",
        "--set",
        "confidence=1",
    )
    text = kb.read("data/accelerators/x1.json")
    assert {"name": "1024", "interconnect": ["fabric"], "tdp_w": None}.items() <= json.loads(text).items()
    assert ('"vram_gb": 0.50' in text, "tdp_w:" in result.out, kb.findings()) == (True, True, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bottleneck", "a"], "did you mean `flop`"),
        (["flop", "a", "--set", "nmae=x"], "did you mean `name`"),
        (["flop", "a", "--set", "confidence=high"], "must be a number"),
        (["flop", "a", "--set", "name"], "not FIELD=VALUE"),
    ],
)
def test_new_refuses(kb, arguments, message):
    before, result = kb.snapshot(), kb.run("new", *arguments)
    assert (result.status, message in result.err, kb.snapshot()) == (2, True, before)
