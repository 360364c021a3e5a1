"""Which texts a change reaches, where many records share the first word of their ids."""

import pytest


@pytest.fixture
def family(empty):
    empty.accelerator("acme-p7x", name="acme-p7x", vram_gb=48)
    empty.accelerator("acme-q9x", name="acme-q9x", vram_gb=64)
    empty.write("docs/p.md", "The Acme P7X has 48 GB of memory.\n")
    empty.write("docs/q.md", "The Acme Q9X has 64 GB of memory.\n")
    empty.git("init", "-q")
    return empty


def test_the_rest_of_a_family_is_not_read(family):
    family.commit()
    family.edit("data/accelerators/acme-p7x.json", "48", "96")
    report = family.report("--since", "HEAD")
    assert [finding["path"] for finding in report["findings"]] == ["docs/p.md"]
    assert report["summary"]["claims"]["holds"] == 0


def test_a_name_without_digits_is_reached_by_what_made_it_ambiguous(family):
    (family.root / "data/accelerators/acme-q9x.json").unlink()
    family.accelerator("amd-acme", name="amd-acme", vram_gb=16)
    family.write("docs/a.md", "The Acme has 32 GB of memory.\n")
    family.commit()
    assert family.findings() == []
    (family.root / "data/accelerators/acme-p7x.json").unlink()
    assert [finding["path"] for finding in family.findings("--since", "HEAD")] == ["docs/a.md"]
