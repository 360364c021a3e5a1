"""`--since` reads only what a change can reach, and finds what a run that reads everything does."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from validator.change import reach
from validator.engine.assess import EVERYWHERE

PART, FABRIC = "data/accelerators/amd-instinct-mi300x.json", "data/interconnect/fabric.json"
HOPPER = "data/accelerators/nvidia-gh200.json"
SPELLINGS = [
    "Grace&nbsp;Hopper",
    "Grace&#32;Hopper",
    "Grace&#xA0;Hopper",
    "[Grace](https://example.com/a_(b) 'Her page') Hopper",
    "Grace [Hopper](https://example.com)",
    "[Grace][her] Hopper",
    "Grace <b>Hopper</b>",
    '<a href="https://example.com">Grace</a>&nbsp;Hopper',
    "Grace <!-- sic --> Hopper",
    "Grace ~~Hop~~ Hopper",
    "Grace[^1] Hopper",
]
NODE_WORKING = (
    '"{count} devices hold {total}"\ncount assumed\ntotal = count * [[amd-instinct-mi300x]].vram_gb\n'
)
CHANGES = [
    (PART, '"tdp_w": 750', '"tdp_w": 700'),
    (PART, '"vram_gb": 192', '"vram_gb": 256'),
    (PART, "AMD Instinct MI300X", "AMD Instinct Aqua"),
    (HOPPER, '"vram_gb": 96', '"vram_gb": 144'),
    (HOPPER, "Grace Hopper", "Grace Murray"),
    (FABRIC, '"link_count": 7', '"link_count": 8'),
    ("data/accelerators/amd-instinct-mi300a.json", "The amd-instinct-mi300a", "Antares"),
    ("data/accelerators/nvidia-a100-40gb-sxm4.json", "", None),
    ("docs/sum.md", "2 x 4 = 8", "2 x 4 = 9"),
    ("docs/old.md", "Known", "Still known"),
    ("docs/node.md.work", "count *", "2 * count *"),
    ("docs/node.md", "", None),
    ("kbcheck-baseline.json", "", None),
    ("kbcheck.toml", "# more", '[severity]\nclaim-fact = "error"'),
    ("kbcheck.toml", "# more", '[types.accelerator.units]\ntdp_w = "kW"'),
]


@pytest.fixture
def quoted(repo):
    repo.write("kbcheck.toml", "# more\n")
    repo.write("docs/old.md", "Known: 3 x 3 = 10.\n")
    repo.run("baseline")
    repo.write("docs/sum.md", "So 2 x 4 = 8, and 5 x 5 = 20.\n")
    repo.write("docs/power.md", "The MI300X has a 750 W TDP. Antares has 96 GB of memory.\n")
    repo.write("docs/short.md", "The A100 has 40 GB of memory.\n")
    repo.write("docs/node.md", "8 devices hold 1,536 GB.\n")
    repo.write("docs/node.md.work", NODE_WORKING)
    repo.write("docs/rack.md", "| Part | Memory (GB) |\n|---|---|\n| mi-300-x | 192 |\n| MI300A | 128 |\n")
    repo.accelerator("nvidia-gh200", aliases=["Grace Hopper"], vram_gb=96)
    for number, name in enumerate(SPELLINGS):
        ends = "[her]: https://example.com\n\n[^1]: A note.\n"
        repo.write(f"docs/name{number}.md", f"The {name} has 96 GB of memory.\n\n{ends}")
    repo.flop("escaped", notes="The MI300X has a 750 W TDP.")
    repo.edit("data/flops/escaped.json", "MI300X", "\\u004dI300X")
    repo.flop("declared", claims=[{"expr": "[[fabric]].link_count", "equals": 7}])
    repo.commit()
    return repo


@settings(max_examples=30)
@example([CHANGES[3]])
@example([CHANGES[4]])
@given(st.lists(st.sampled_from(CHANGES), min_size=1, max_size=3, unique_by=lambda change: change[:2]))
def test_the_findings_are_those_of_a_run_that_reads_everything(quoted, changes):
    quoted.git("checkout", "-q", ".")
    for path, old, new in changes:
        (quoted.root / path).unlink() if new is None else quoted.edit(path, old, new)

    def outcome():
        result = quoted.run("check", "--since", "HEAD", "--no-cache", "--strict", "--format", "json")
        return result.status, result.json["findings"], result.json["review"], result.json["since"]["fixed"]

    narrow = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reach, "reach_of", lambda *_: EVERYWHERE)
        assert outcome() == narrow


def test_the_output_says_how_much_was_read(quoted):
    quoted.edit("docs/sum.md", "2 x 4 = 8", "2 x 4 = 9")
    report = quoted.report("--since", "HEAD")
    assert (report["since"]["read"], len(report["findings"])) == (1, 1)
    assert "the 1 file that the change can reach" in quoted.run("check", "--since", "HEAD").out


def test_markup_inside_a_name_hides_no_stale_figure(quoted):
    quoted.edit(*CHANGES[3])
    whole = {each["path"] for each in quoted.findings("--select", "claim-fact") if "/name" in each["path"]}
    assert len(whole) > len(SPELLINGS) / 2
    assert {each["path"] for each in quoted.findings("--since", "HEAD", "--select", "claim-stale")} == whole
