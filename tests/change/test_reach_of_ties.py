"""In a large knowledge base, `--since` checks only the files that a change can reach, and finds the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from validator.change import reach
from validator.engine.assess import EVERYWHERE

CONFIG = """preset = "inference-strict"
[types.model.refs]
tuned_from = { to = "model", inherit = true }
logo.file = "images/{}.png"
[types.model.policy.has-a-rival]
when = 'id == "big"'
assert = 'len(all("model")[params_b > 50]) > 1'
[types.interconnect.policy.is-used]
assert = "has(referrers()) and [[nvidia-a100-80gb-sxm4]].vram_gb > 1 GB"
"""
PART, SHEET = "data/accelerators/amd-instinct-mi300x.json", "data/sources/the-sheet.json"
CHANGES = [
    (PART, '"draft"', '"deprecated"'),
    (PART, "CDNA3 (gfx942)", "CDNA4 (Antares)"),
    (PART, '"tdp_w": 750', '"tdp_w": "750"'),
    (PART, "{", "["),
    (PART, "", None),
    (SHEET, '"paper"', '"blog"'),
    (SHEET, "", None),
    ("data/sources/lonely-page.json", 'lonely-page",\n  "kind', 'the-sheet",\n  "kind'),
    ("data/accelerators/amd-instinct-mi300a.json", "", None),
    ("data/accelerators/nvidia-a100-80gb-sxm4.json", '"vram_gb": 80', '"vram_gb": 1'),
    ("data/accelerators/nvidia-a100-40gb-sxm4.json", "", None),
    ("data/accelerators/gone.json", None, '{"id": "gone", "type": "accelerator", "name": "The fabric"}'),
    (
        "data/accelerators/amd-instinct-mi300a-v2.json",
        None,
        '{"id": "amd-instinct-mi300a-v2", "type": "accelerator"}',
    ),
    ("data/sources/memory-bound.json", None, '{"id": "memory-bound", "type": "source"}'),
    ("data/flops/sure.json", '"the-sheet"', '"lonely-page"'),
    ("data/flops/linked.json", "[[fabric]]", "nothing"),
    ("data/models/big.json", '"params_b": 100', '"params_b": 10'),
    ("data/models/big.json", '"dense"', '"densse"'),
    ("docs/a guide.md", "# Setup", "# Start"),
    ("docs/a guide.md", "", None),
    ("docs/cites.md", "", None),
    ("docs/later.md", None, "Here.\n"),
    ("README.md", "# Usage", "# Use"),
    ("images/plot.png", "", None),
    ("images/missing.png", None, "x"),
    ("tools/run.sh", "", None),
    ("kbcheck-baseline.json", "", None),
]


@pytest.fixture
def tied(repo):
    repo.write("kbcheck.toml", CONFIG)
    repo.source("the-sheet")
    repo.source("lonely-page")
    repo.flop("sure", status="verified", sources=["the-sheet"], affected_by_hardware=["amd-instinct-mi300x"])
    repo.flop(
        "loose", affected_by_hardware=["mi300a", "a100", "gone", "Antares"], notes="It is memory-bound now."
    )
    repo.flop("by-path", status="verified", sources=["sources/the-sheet"])
    repo.flop("linked", notes="Over [[fabric]], as `accelerators/amd-instinct-mi300a` does.")
    repo.model("big", logo="plot")
    repo.write(
        "data/models/tuned.json", {"id": "tuned", "type": "model", "name": "Tuned", "tuned_from": "big"}
    )
    repo.write("docs/a guide.md", "# Setup\n")
    repo.write("docs/cites.md", "See [[lonely-page]].\n")
    targets = [
        "a%20guide.md#setup",
        "../README.md#usage",
        "../images/plot.png",
        "../images/missing.png",
        "../tools",
        "later",
    ]
    for number, target in enumerate(targets):
        repo.write(f"docs/link{number}.md", f"[This]({target})\n")
    for path, content in (("README.md", "# Usage\n"), ("images/plot.png", "x"), ("tools/run.sh", "x")):
        repo.write(path, content)
    repo.run("baseline", "data/flops")
    repo.commit()
    return repo


def outcome(kb):
    formats = ("--format", "json", "--format", "markdown:../summary.md")
    result = kb.run("check", "--since", "HEAD", "--no-cache", "--strict", *formats)
    return result.status, result.json["findings"], result.json["review"], result.json["since"]["fixed"]


def assert_the_same(kb, changes):
    kb.git("checkout", "-q", ".")
    kb.git("clean", "-qfd")
    for path, old, new in changes:
        if new is None:
            (kb.root / path).unlink()
        else:
            kb.write(path, new) if old is None else kb.edit(path, old, new)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reach, "WORTH_NARROWING", 0)
        narrow = outcome(kb)
        patch.setattr(reach, "reach_of", lambda *_: EVERYWHERE)
        assert outcome(kb) == narrow, changes


def test_each_change_alone(tied):
    for change in CHANGES:
        assert_the_same(tied, [change])


@settings(max_examples=20)
@given(st.lists(st.sampled_from(CHANGES), min_size=2, max_size=4, unique_by=lambda change: change[0]))
def test_several_changes(tied, changes):
    assert_the_same(tied, changes)


def test_the_output_says_what_was_checked(tied, monkeypatch):
    monkeypatch.setattr(reach, "WORTH_NARROWING", 0)
    tied.edit("docs/link0.md", "This", "That")
    assert tied.report("--since", "HEAD")["since"]["checked"] < 8
    assert "old findings are counted only there" in tied.run("check", "--since", "HEAD").out
