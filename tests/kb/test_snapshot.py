"""What is remembered from run to run is forgotten once anything that it read has changed."""

import pytest

WORKING = '"has {pair}"\npair = 2 * [[k1]].vram_gb\n'


@pytest.fixture
def warm(empty):
    empty.accelerator("amd-k1", vendor="amd", vram_gb=48)
    empty.write("docs/a.md", "A pair has 96 GB.\n")
    empty.write("docs/a.md.work", WORKING.replace("k1", "amd-k1"))
    empty.write(
        "docs/b.md",
        "<!-- kbcheck: [B] = [[amd-k1]].vram_gb * [A] -->\n\n| R | A | B |\n|-|-|-|\n| a | 2 | 96 GB |\n",
    )
    assert empty.findings() == empty.findings() == []
    return empty


@pytest.mark.parametrize(
    "edit",
    [
        lambda kb: kb.edit("data/accelerators/amd-k1.json", "48", "64"),
        lambda kb: kb.edit("docs/a.md.work", "2 *", "3 *"),
        lambda kb: kb.edit("docs/a.md", "96", "69"),
        lambda kb: (kb.root / "data/accelerators/amd-k1.json").rename(
            kb.root / "data/accelerators/amd-k2.json"
        ),
        lambda kb: kb.write("data/accelerators/amd-k1.json", "{"),
    ],
)
def test_a_warm_run_equals_a_cold_one(warm, edit):
    edit(warm)
    assert warm.findings() == warm.findings("--no-cache") != []


def test_a_plan_changes_nothing_that_a_later_run_reads(warm):
    warm.git("init", "-q")
    warm.commit()
    warm.edit("data/accelerators/amd-k1.json", "48", "64")
    before = warm.findings()
    assert "128 GB" in warm.run("fix-figures", "--diff").out
    assert warm.findings() == before != []
