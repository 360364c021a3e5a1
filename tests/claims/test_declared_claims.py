import pytest


def declare(kb, *claims, record="decode"):
    kb.flop(record, claims=list(claims))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"expr": "7 * [[fabric]].bandwidth_gbps * 2", "equals": "896 GB/s"}, "holds"),
        ({"expr": "7 * 128 GB/s", "equals": "897 GB/s"}, "fails"),
        ({"expr": "7 * 128", "equals": "896 GB/s"}, "holds"),
        ({"expr": "5.2 Gb/s * 5120", "equals": "3350 GB/s"}, "holds"),
        ({"expr": "8192 GB/s", "equals": "8000 GB/s"}, "holds"),
        ({"expr": "2 * 4", "equals": 10}, "fails"),
        ({"expr": "2 * 4.6", "equals": "~10"}, "holds"),
        ({"expr": "8.3 s", "equals": "8 s"}, "holds"),
        ({"expr": "8.3 s", "equals": "8 s", "tolerance": "1%"}, "fails"),
        ({"expr": "8.3 s", "equals": "8 s", "tolerance": "400 ms"}, "holds"),
        ({"expr": "193 GB", "at_most": "[[amd-instinct-mi300x]].vram_gb"}, "fails"),
        ({"expr": "confidence", "at_least": 0.4}, "holds"),
        ({"expr": "1 + 1", "name": "two"}, "unchecked"),
    ],
)
def test_verdicts(kb, claim, verdict):
    declare(kb, claim)
    assert [claim["verdict"] for claim in kb.claims("decode")] == [verdict]
    assert kb.rules() == ["claim-declared"] * (verdict == "fails")


@pytest.mark.parametrize(
    ("expr", "equals", "hint"),
    [
        ("400 Gb/s", "400 GB/s", "bits mixed up with bytes"),
        ("448 GB/s", "896 GB/s", "direction"),
        ("989 TFLOPS", "1978 TFLOPS", "sparse"),
        ("flops_per_token(39B)", "234 GFLOP/token", "training"),
        ("896 GB", "896 TB", "factor of 1000"),
        ("192 GiB", "192 GB", "1000 against 1024"),
        ("128 / 896", "7", "inverted"),
    ],
)
def test_a_familiar_factor_is_named(kb, expr, equals, hint):
    declare(kb, {"expr": expr, "equals": equals})
    assert hint in kb.only()["label"]


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        ("9^9^9^9", "too large"),
        ("1/0", "division by zero"),
        ("[[fabric]].bandwith_gbps", "did you mean `bandwidth_gbps`"),
        ("3 GB", "a factor in 1/s is missing"),
    ],
)
def test_what_cannot_be_evaluated(kb, expr, cause):
    declare(kb, {"expr": expr, "equals": "1 GB/s"})
    assert cause in kb.only()["message"]


def test_a_changed_input_fails_exactly_its_readers_and_is_shown(kb):
    declare(
        kb,
        {"name": "total", "expr": "7 * [[fabric]].bandwidth_gbps", "equals": "448 GB/s"},
        {"expr": "[[fabric]].link_count", "equals": 7},
    )
    declare(kb, {"expr": "2 * [[decode]].total", "equals": "896 GB/s"}, record="a-reader")
    assert kb.findings() == []
    kb.edit("data/interconnect/fabric.json", "64", "76.8")
    findings = kb.findings()
    assert [(f["record"], f["field"]) for f in findings] == [
        ("flops/a-reader", "claims[0].equals"),
        ("flops/decode", "claims[0].equals"),
    ]
    assert "note: data/interconnect/fabric.json:10: bandwidth_gbps = 76.8 GB/s" in kb.run("check").out


def test_a_dangling_read_is_one_finding(kb):
    declare(kb, {"name": "a", "expr": "2 * [[gone]].x", "equals": 1}, {"expr": "a", "equals": 1})
    finding = kb.only()
    assert (finding["rule"], kb.underlined(finding)) == ("ref-dangling", "gone")
    assert kb.report()["summary"]["claims"]["unchecked"] == 2


def test_a_cycle_is_one_finding(kb):
    declare(kb, {"name": "a", "expr": "[[other]].b", "equals": 1}, {"expr": "a", "equals": 1})
    declare(kb, {"name": "b", "expr": "[[decode]].a", "equals": 1}, record="other")
    assert kb.rules() == ["ref-cycle"]


def test_a_long_chain_needs_no_recursion(kb):
    declare(
        kb,
        *({"name": f"c{n}", "expr": f"c{n + 1} + 1", "equals": 1500 - n} for n in range(1500)),
        {"name": "c1500", "expr": 0},
    )
    assert kb.findings() == []
