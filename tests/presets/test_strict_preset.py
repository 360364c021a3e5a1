"""The policies, duplicates and uncited records of `inference-strict`."""

import pytest

STRICT = 'preset = "inference-strict"\n'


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
    kb.source("a", url=first)
    kb.source("b", url=second)
    assert [finding["command"] for finding in kb.findings()] == [
        "kbcheck rename b a --merge --inherit"
    ] * is_one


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
        empty.source(each, **fields)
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
    empty.source("unused")
    empty.flop("a", confidence=5, notes="See [[gone]].")
    assert {f["rule"]: f["severity"] for f in empty.findings()} == {
        "claim-derived": "error",
        "ref-link": "error",
        "record-uncited": "warning",
    }
    empty.write("kbcheck.toml", STRICT + '[severity]\nref = "warning"\n')
    assert empty.only("--select", "ref")["severity"] == "warning"


@pytest.mark.parametrize(
    ("notes", "count"), [("The log says 'core %s is lost' then.", 0), ("It has %s cores.", 1)]
)
def test_a_quoted_format_string_is_no_placeholder(empty, notes, count):
    empty.write("kbcheck.toml", STRICT)
    empty.flop("a", notes=notes)
    assert len(empty.findings()) == count
