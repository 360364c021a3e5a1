"""Policies, duplicates, links, and the checks of the two presets."""

import pytest

STRICT = 'preset = "inference-strict"\n'
MI300X = "amd-instinct-mi300x"


def source(kb, name, **fields):
    return kb.record(
        "sources",
        "source",
        name,
        **{"url": f"https://example.com/{name}", "kind": "paper", "accessed": "2026-01-02", **fields},
    )


def policy(kb, assertion, more=""):
    kb.write(
        "kbcheck.toml",
        f"[types.accelerator.policy.mine]\nassert = '''{assertion} '''\nmessage = 'no good'\n{more}",
    )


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
        (
            "tdp_w * 2 > 1 W",
            "",
            "could not be evaluated for data/accelerators/amd-instinct-mi300a.json and 2 other",
        ),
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
    assert "backtracks past the limit" in kb.report()["notices"][0]


def test_a_check_or_a_reference_field_has_a_severity_of_its_own(kb):
    kb.write(
        "kbcheck.toml",
        '[types.flop]\nrefs.sources.severity = "warning"\nderived.confidence.severity = "error"\n',
    )
    kb.flop("a", sources=["gone"], confidence=2)
    assert {f["rule"]: f["severity"] for f in kb.findings()} == {
        "ref-dangling": "warning",
        "claim-derived": "error",
    }


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("https://www.example.com/a/", "http://example.com/a?utm_source=x", True),
        ("https://arxiv.org/abs/2309.06180", "arxiv.org/pdf/2309.06180v3.pdf", True),
        ("TensorRT-LLM", "tensorrt llm", True),
        ("https://example.com/a?id=1", "https://example.com/a?id=2", False),
        ("Mamba-2 8B", "Mamba 2.8B", False),
    ],
)
def test_duplicates(kb, first, second, is_one):
    kb.write("kbcheck.toml", '[types.source]\nunique = ["url"]\n')
    source(kb, "a", url=first)
    source(kb, "b", url=second)
    assert [finding["command"] for finding in kb.findings()] == [
        "kbcheck rename b a --merge --inherit"
    ] * is_one


def test_inheriting_fills_joins_and_shows_conflicts(kb):
    kb.flop_yaml(f"affected_by_hardware:\n  - {MI300X}  # ours\nnotes:\n")
    kb.flop(
        "copy",
        affected_by_hardware=["amd-instinct-mi300a", MI300X],
        notes="See [[copy]]: it's odd.",
        arithmetic_intensity=0.50,
        bound_by="compute",
    )
    answer = kb.run("rename", "copy", "decode", "--merge", "--inherit", "--format", "json").json
    assert {"field": "bound_by", "kept": '"memory"', "dropped": '"compute"'} in answer["conflicts"]
    assert kb.read("data/flops/decode.yaml").endswith(
        f'  - {MI300X}  # ours\n  - amd-instinct-mi300a\nnotes: "See [[decode]]: it\'s odd."\narithmetic_intensity: 0.5\n'
    )
    assert kb.findings() == []


def test_a_sequence_is_not_joined(empty):
    empty.model("a", attention_layer_indices=[1, 3], aliases=[])
    empty.model("b", attention_layer_indices=[2], aliases=["bee"], num_layers=4)
    assert "attention_layer_indices: kept [1, 3]" in empty.run("rename", "b", "a", "--merge", "--inherit").out
    assert {"attention_layer_indices": [1, 3], "aliases": ["bee"], "num_layers": 4}.items() <= empty.load(
        "data/models/a.json"
    ).items()


@pytest.mark.parametrize(
    ("link", "is_broken"),
    [
        (
            "[a](guide.md#the-2nd-step) ![b](<my plot.png>) ![[my plot.png]] [[GUIDE#The 2nd step]] [c](../data)",
            False,
        ),
        (
            "[a](https://example.com/gone.md) `models/setup.py` `accelerators/amd-instinct-mi300x` [d](#top)",
            False,
        ),
        ("[a](gone.md)", True),
        ("![a][plot]\n\n[plot]: gone.png", True),
        ("[a](guide.md#third-step)", True),
        ("[[guide#Third step]]", True),
        ("[a](../README.md#gone)", True),
        ("`accelerators/amd-instinct-mi999`", True),
    ],
)
def test_links(repo, link, is_broken):
    repo.write("docs/guide.md", "# The *2nd* step\n")
    repo.write("docs/my plot.png", "")
    repo.write("README.md", "# Here\n")
    repo.write("docs/a.md", link + "\n")
    repo.git("add", "-A")
    assert repo.rules() == repo.rules("--staged") == ["ref-link"] * is_broken


def test_renaming_a_record_rewrites_every_kind_of_link(kb):
    text = "[it](../data/interconnect/{0}.json#L1) `interconnect/{0}`\n\n1. ```\n   [[fabric]]\n   ```\n\n    [[fabric]]\n"
    kb.write("docs/a.md", text.format("fabric").replace("\n\n    [[fabric]]", ""))
    kb.write("README.md", "See [it](data/interconnect/fabric.json).\n")
    assert "README.md:1:28" in kb.run("rename", "fabric", "mesh").out
    assert kb.read("docs/a.md") == text.format("mesh").replace("\n\n    [[fabric]]", "")


def test_renaming_a_document(kb):
    kb.write("docs/old.md", "# Top\n\n[b](b.md) [self](#top) [[gone]]\n")
    kb.write("docs/b.md", "[a](./old.md#top) [[old|the page]] [[docs/old.md]]\n")
    kb.run("baseline")
    before = kb.snapshot()
    assert kb.run("rename", "docs/old.md", "docs/deep/new page.md").status == 0
    assert kb.read("docs/deep/new page.md") == "# Top\n\n[b](../b.md) [self](#top) [[gone]]\n"
    assert (
        kb.read("docs/b.md")
        == "[a](./deep/new%20page.md#top) [[new page|the page]] [[docs/deep/new page.md]]\n"
    )
    assert kb.findings() == []
    kb.run("rename", "new page", "docs/old.md")
    assert kb.snapshot() == before


def test_another_model_number_is_no_near_miss(kb):
    source(kb, "amd-mi300x-product-page")
    kb.flop("a", sources=["amd-mi300a-product-page", "amd-mi300x-prodct-page"])
    assert [finding["candidates"] for finding in kb.findings()] == [[], ["amd-mi300x-product-page"]]


@pytest.mark.parametrize(
    ("basis", "verdict"),
    [
        ("8x H100 instance at $55.04 an hour, on demand.", "fails"),
        ("$55.04 per 8-GPU node-hour ($6.88 per GPU).", "fails"),
        ("$6.88 per GPU-hour; the 8-GPU node is $55.04.", "holds"),
        ("Per GPU-hour; $55.04 an instance / 8 = $6.88.", "unchecked"),
    ],
)
def test_a_price_for_one_device_under_a_nodes_basis(empty, basis, verdict):
    empty.record("supply", "supply", "cloud", price_usd=6.88, price_basis=basis)
    assert [claim["verdict"] for claim in empty.claims() if claim["rule"] == "claim-derived"] == [verdict]


@pytest.mark.parametrize(
    ("value", "model", "methodology", "verdict"),
    [
        (40, "acme/Big-70B-FP8", "1x K100, batch 1.", "holds"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 1.", "fails"),
        (140, "Big 70B", "Single-GPU, batch size 1, BF16.", "fails"),
        (140, "acme/Big-70B-FP8", "4x K100 (TP=4), batch 1.", "holds"),
        (140, "Big 70B", "1x K100, batch 1.", "unchecked"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 8.", "unchecked"),
        (140, "acme/Big-70B-FP8", "Batch 1.", "unchecked"),
        (140, "Other-70B-FP8", "1x K100, batch 1.", "unchecked"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 1, speculative decoding.", "unchecked"),
    ],
)
def test_a_stream_is_no_faster_than_its_weights_can_be_read(empty, value, model, methodology, verdict):
    empty.accelerator("k100", memory_bandwidth_gbps=3350)
    empty.model("big-70b", params_b=70)
    empty.record(
        "benchmarks",
        "benchmark",
        "run",
        metric="decode_tok_s",
        value=value,
        model=model,
        methodology=methodology,
        accelerator_ids=["k100"],
    )
    assert [claim["verdict"] for claim in empty.claims("run") if claim["rule"] == "claim-derived"] == [
        verdict
    ]
    assert all(
        finding["severity"] == "warning" and "(" not in finding["message"] for finding in empty.findings()
    )


def row(tflops, **fields):
    return {"precision": "fp8", "tflops": tflops, "basis": "derived", **fields}


@pytest.mark.parametrize(
    ("wrong", "mended", "name"),
    [
        (
            {"status": "verified", "sources": []},
            {"status": "verified", "sources": ["good"]},
            "verified-has-source",
        ),
        (
            {"status": "verified", "sources": ["post"]},
            {"status": "verified", "sources": ["post", "good"]},
            "primary-source",
        ),
        ({"status": "verified", "sources": ["old"]}, {"sources": ["old"]}, "nothing-deprecated"),
        (
            {"flops": [row(1, source_id="good")]},
            {"flops": [row(1, source_id="good")], "sources": ["good"]},
            "row-source",
        ),
        (
            {"notes": "From a-datasheet."},
            {"notes": "From a-datasheet.", "sources": ["a-datasheet"]},
            "named-sources",
        ),
        (
            {"flops": [row(100), row(200)]},
            {"flops": [row(100, unit="vector"), row(200, unit="matrix")]},
            "one-rate",
        ),
        ({"notes": "Checked on %s."}, {"notes": "It logs `%s`."}, "no-placeholder"),
    ],
)
def test_an_opinion_is_strict_alone_and_quiet_once_mended(empty, wrong, mended, name):
    for each, fields in {
        "good": {},
        "a-datasheet": {},
        "post": {"kind": "blog"},
        "old": {"status": "deprecated"},
    }.items():
        source(empty, each, **fields)
    empty.flop("citer", sources=["good", "a-datasheet", "post", "old"])
    empty.accelerator("part", **wrong)
    assert empty.findings() == []
    empty.write("kbcheck.toml", STRICT)
    assert (empty.only()["value"], empty.only()["record"]) == (name, "accelerators/part")
    empty.accelerator("part", **mended)
    assert empty.findings() == []


@pytest.mark.parametrize(
    ("metric", "unit", "count"),
    [
        ("ttft_ms", "ms, median", 0),
        ("ttft_ms", "seconds", 1),
        ("decode_tok_s", "output tokens/s", 0),
        ("decode_tok_s", "J/token", 1),
    ],
)
def test_a_metric_agrees_with_its_unit(empty, metric, unit, count):
    empty.write("kbcheck.toml", STRICT)
    empty.record("benchmarks", "benchmark", "run", metric=metric, unit=unit)
    assert len(empty.findings()) == count


def test_strict_severities_and_uncited_sources(empty):
    empty.write("kbcheck.toml", STRICT)
    source(empty, "unused")
    empty.flop("a", confidence=5, notes="See [[gone]].")
    assert {f["rule"]: f["severity"] for f in empty.findings()} == {
        "claim-derived": "error",
        "ref-link": "error",
        "record-uncited": "warning",
    }
    empty.write("kbcheck.toml", STRICT + '[severity]\nref = "warning"\n')
    assert empty.only("--select", "ref")["severity"] == "warning"


def test_a_policy_dropped_from_every_type_takes_each_types_version_along(empty):
    source(empty, "post", kind="blog")
    empty.record("benchmarks", "benchmark", "run", metric="quality", status="verified", sources=["post"])
    empty.write("kbcheck.toml", STRICT)
    assert empty.only("--select", "policy")["value"] == "primary-source"
    empty.write("kbcheck.toml", STRICT + "[every-type.policy]\nprimary-source = false\n")
    assert empty.findings("--select", "policy") == []
    empty.edit("kbcheck.toml", "primary-source", "primary-sorce")
    assert "did you mean `primary-source`" in empty.run("check").err


@pytest.mark.parametrize(
    "assertion", ["vram_gb != 80", "vram_gb == 80", "vram_gb not in [80]", "vram_gb > 80"]
)
def test_a_quantity_is_never_compared_with_a_bare_number_in_silence(empty, assertion):
    empty.accelerator("part", vram_gb=80)
    policy(empty, assertion)
    report = empty.report()
    assert report["findings"] == [] and "cannot compare" in report["notices"][0]


@pytest.mark.parametrize(
    ("notes", "count"), [("The log says 'core %s is lost' then.", 0), ("It has %s cores.", 1)]
)
def test_a_quoted_format_string_is_no_placeholder(empty, notes, count):
    empty.write("kbcheck.toml", STRICT)
    empty.flop("a", notes=notes)
    assert len(empty.findings()) == count


def test_cues_for_a_field_that_no_record_has_get_a_note(empty):
    empty.accelerator("part", tdp_w=700)
    empty.write("kbcheck.toml", '[types.accelerator.facts]\ntpd_w = ["draw"]\n')
    assert "no record has the field `tpd_w`" in empty.report()["notices"][0]


@pytest.mark.parametrize("text", ["batch 1 FP8", "1 FP8 run", "bs=1 H100"])
def test_a_batch_or_a_format_is_no_count_of_devices(empty, text):
    empty.accelerator("part", notes=text)
    policy(empty, "not has(device_counts(notes))")
    assert empty.findings() == []


def test_a_link_is_offered_a_document_of_a_like_name_only(kb):
    kb.write("docs/page.md", "See [a](gone.md) and [b](pgae.md).\n")
    assert [finding["candidates"] for finding in kb.findings()] == [[], ["page.md"]]
