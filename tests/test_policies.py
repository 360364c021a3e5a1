"""Assertions of the configuration."""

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
        repo.record("sources", "source", name, url=f"https://example.com/{name}")
    repo.flop("decode", status="verified", sources=["a"])
    repo.commit()
    for sources, rules in ((["b", "a"], []), (["b"], ["policy"])):
        repo.flop("decode", status="verified", sources=sources)
        assert repo.rules("--since", "HEAD") == rules
    repo.flop("decode", status="verified", sources=["a"])
    repo.flop("fresh", status="verified")
    assert repo.rules("--since", "HEAD") == []
