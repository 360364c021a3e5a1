"""Assertions of the configuration."""

import pytest

from tests.support import policy

PART = "data/accelerators/amd-instinct-mi300x.json"


def test_a_changed_figure_needs_a_new_date(repo):
    policy = '[types.accelerator.policy.dated]\nwhen = "changed(tdp_w)"\nassert = "changed(updated)"\n'
    repo.write("kbcheck.toml", policy)
    repo.commit()
    repo.edit(PART, "750", "700")
    assert [repo.rules(*base) for base in ((), ("--tracked",), ("--since", "HEAD"))] == [
        [],
        ["policy"],
        ["policy"],
    ]
    repo.edit(PART, "2026-01-02", "2026-02-03")
    assert repo.rules("--tracked") == []


def test_a_verified_record_keeps_its_sources(repo):
    repo.write(
        "kbcheck.toml",
        '[every-type.policy.kept]\nwhen = \'before.status == "verified"\'\nassert = "before.sources in sources"\n',
    )
    for name in ("a", "b"):
        repo.source(name)
    repo.flop("decode", status="verified", sources=["a"])
    repo.commit()
    for sources, rules in ((["b", "a"], []), (["b"], ["policy"])):
        repo.flop("decode", status="verified", sources=sources)
        assert repo.rules("--since", "HEAD") == rules
    repo.flop("decode", status="verified", sources=["a"])
    repo.flop("fresh", status="verified")
    assert repo.rules("--since", "HEAD") == []


@pytest.mark.parametrize(
    ("assertion", "failing"),
    [
        ('vendor in ["nvidia", "intel"]', 2),
        ("vram_gb not in [40 GB, 80 GB]", 2),
        ('matches(id, "^amd-[a-z]+-mi\\d{3}x$")', 3),
        ('updated >= "2026-01-02" and date("2026-02") - date(updated) == 30 day', 0),
        ("today() < date(updated)", 4),
        ('has(referrers()[type == "flop"])', 3),
        ('not matches(texts(), "gfx")', 2),
    ],
)
def test_what_a_policy_can_say(repo, assertion, failing):
    policy(repo, assertion, 'severity = "warning"')
    assert [(f["rule"], f["severity"], f["message"]) for f in repo.findings()] == [
        ("policy", "warning", "no good")
    ] * failing


@pytest.mark.parametrize(
    ("assertion", "more", "notice"),
    [
        ("has(name)", "when = 'vendor == \"none\"'", "applies to no record"),
        ("has(name)", "when = 'has(referrers())'", "applies to no record"),
    ],
)
def test_a_policy_that_checks_nothing_says_so(kb, assertion, more, notice):
    policy(kb, assertion, more)
    report = kb.report()
    assert (report["findings"], notice in report["notices"][0]) == ([], True)


def test_a_broken_policy_and_a_pattern_that_would_never_end(kb):
    policy(kb, 'matches(name, "(")')
    assert "kbcheck.toml:2:1" in kb.run("check").err
    policy(kb, r'not matches(name, "^(a|a|\1)*(?=b)$")')
    kb.accelerator("long", name="a" * 60)
    assert "backtracks past the limit" in kb.only()["message"]


@pytest.mark.parametrize(
    "assertion", ["vram_gb != 80", "vram_gb == 80", "vram_gb not in [80]", "vram_gb > 80"]
)
def test_a_quantity_is_never_compared_with_a_bare_number_in_silence(empty, assertion):
    empty.accelerator("part", vram_gb=80)
    policy(empty, assertion)
    assert "cannot compare" in empty.only()["message"]


def test_a_waiver_covers_its_own_change_and_outlasts_a_prune(repo):
    repo.write(
        "kbcheck.toml",
        '[types.accelerator.policy.dated]\nwhen = "changed(tdp_w)"\nassert = "changed(updated)"\n',
    )
    repo.commit()
    repo.edit(PART, "750", "760")
    repo.run("waive", f"{PART}:1", "--reason", "The date is right.")
    repo.run("baseline", "--prune")
    assert repo.rules("--since", "HEAD") == []
    repo.commit()
    repo.edit(PART, "760", "999")
    assert repo.rules("--since", "HEAD") == ["policy"]
