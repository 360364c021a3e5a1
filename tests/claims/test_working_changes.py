"""Working files under change: `fix-figures`, `rename`, `quotes`, the baseline and the review."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.claims.test_working import COST, PART, SOURCE, with_cost

PAGE = "docs/a.md"


@pytest.fixture
def cost(empty):
    with_cost(empty)
    empty.write(
        PAGE,
        "For [[decode-cost]] at 22.7 tok/s, a billion tokens cost $29,400, which is $400 over $29,000.\n",
    )
    empty.write(
        PAGE + ".work",
        '"For [[decode-cost]] at 22.7 tok/s, a billion tokens cost {bill}, which is {over} over {budget}"\n"at {rate}, a"\n'
        "rate = [[decode-cost]].rate\nbill = 1000 * [[decode-cost]].cost\nover = bill - budget\nbudget assumed\n",
    )
    empty.git("init", "-q")
    empty.commit()
    assert empty.findings() == []
    return empty


def test_a_corrected_field_is_carried_to_the_end_of_the_chain(cost):
    cost.edit(PART, "5300", "5200")
    assert cost.run("fix-figures", "--format", "json").json["left"] == []
    assert "5.2 TB/s, that takes ~45 ms, or 22.3 tok/s" in cost.read(COST)
    assert "at 22.3 tok/s, a billion tokens cost $29,915, which is $915 over" in cost.read(PAGE)
    cost.edit(PART, "5200", "6000")
    left = cost.run("fix-figures", "--format", "json").json["left"]
    assert "which is $915 over" in cost.read(PAGE)
    assert [(row["new"], "pass zero" in row["reason"]) for row in left][-1] == ("-$3074", True)


@settings(max_examples=20)
@given(
    st.sampled_from(
        [
            (PART, "5300", 5300),
            (COST, "60%", 60),
            (COST, "$2.40", 2.4),
            ("data/models/llama-3-3-70b.json", ": 70,", 70),
        ]
    ),
    st.floats(0.02, 40),
)
def test_after_any_change_every_equation_holds_or_is_listed_and_a_second_run_changes_nothing(
    cost, spot, factor
):
    cost.git("checkout", "-q", ".")
    path, old, value = spot
    text = cost.read(path).replace(": 70\n", ': 70,\n"x": 1\n')
    digits = old.strip("$%:, ")
    cost.write(path, text.replace(old, old.replace(digits, f"{value * factor:.2f}")))
    cost.run("fix-figures")
    once = cost.snapshot()
    left = {(row["path"], row["old"]) for row in cost.run("fix-figures", "--format", "json").json["left"]}
    failing = {
        (each["path"], each["value"]) for each in cost.findings("--select", "claim-working,working-broken")
    }
    assert (failing - left, cost.snapshot()) == (set(), once)


def test_a_figure_that_was_wrong_or_that_a_person_spoils_is_not_touched(cost):
    cost.edit(COST, "22.7", "72.2")
    assert cost.run("fix-figures", "--format", "json").json["files"] == []
    cost.commit()
    cost.edit(PART, "5300", "5200")
    cost.run("fix-figures")
    assert "~44 ms, or 72.2 tok/s" in cost.read(COST)


def test_a_field_with_an_equation_is_rewritten_and_so_are_its_copies(cost):
    cost.accelerator("amd-node8", vram_gb=1536)
    cost.write("data/accelerators/amd-node8.json.work", "vram_gb = 8 * [[amd-instinct-mi300x]].vram_gb\n")
    cost.write("docs/b.md", "[[amd-node8]] has 1,536 GB of memory.\n")
    cost.commit()
    cost.edit(PART, '"vram_gb": 192', '"vram_gb": 256')
    cost.run("fix-figures")
    assert (
        cost.load("data/accelerators/amd-node8.json")["vram_gb"],
        "2,048 GB" in cost.read("docs/b.md"),
    ) == (2048, True)


@pytest.mark.parametrize(
    ("old", "new"), [("decode-cost", "token-cost"), ("cloud-price-list", "prices"), (PAGE, "b")]
)
def test_rename_moves_the_working_and_keeps_it_matching(cost, old, new):
    cost.write(SOURCE + ".txt", "It is $2.40 an hour.")
    assert cost.run("rename", old, new).status == 0
    assert (cost.findings(), cost.report()["summary"]["claims"]["holds"]) == ([], 9)
    assert not any(old in path for path in cost.snapshot())
    cost.git("add", "-A")
    assert cost.report("--since", "HEAD")["review"]["loosenings"] == []


def test_quotes_follow_the_working(cost):
    rows = cost.run("quotes", "amd-instinct-mi300x", "memory_bandwidth_gbps", "--format", "json").json[
        "quotes"
    ]
    assert [(row["text"], row["is_computed"]) for row in rows][:2] == [("5.3 TB/s", False), ("~44 ms", True)]
    assert rows[-1]["text"] == "$400"


def test_a_failing_figure_can_be_waived(cost):
    cost.edit(PAGE, "$400", "$4,000")
    assert cost.run("waive", f"{PAGE}:1", "--reason", "As printed.").status == 0
    assert cost.findings() == []


@pytest.mark.parametrize(
    ("old", "new", "loosens"),
    [
        ("over = bill - budget", "over assumed", True),
        ("bill - budget", "bill / 73.5", True),
        ("budget", "limit", False),
        ("bill - budget", "bill-budget  # as planned", False),
    ],
)
def test_dropping_an_equation_is_a_loosening(cost, old, new, loosens):
    cost.edit(PAGE + ".work", old, new)
    review = cost.report("--since", "HEAD")["review"]
    assert [each["kind"] for each in review["loosenings"]] == ["working"] * loosens
    assert [each["text"] for each in review["assumed"]] == ["$400"] * ("assumed" in new)


@pytest.mark.parametrize("is_saved", [True, False])
def test_assuming_what_a_saved_source_printed_is_a_loosening(cost, is_saved):
    if is_saved:
        cost.write(SOURCE + ".txt", "On demand, a device is $2.40/hr.")
        cost.commit()
    cost.write(COST + ".work", re.sub(r"from \[\[.*", "assumed", cost.read(COST + ".work")))
    review = cost.report("--since", "HEAD")["review"]
    assert ["weaker evidence for `$2.40" in each["message"] for each in review["loosenings"]] == [True]
    assert "$2.40" in review["assumed"][0]["text"]


def test_dropping_a_declared_claim_is_a_loosening_but_correcting_it_is_not(cost):
    cost.flop("sum", claims=[{"expr": "2 * 4", "equals": 8}])
    cost.commit()
    for claims, count in (([], 1), ([{"expr": "8", "equals": 8}], 1), ([{"expr": "2 * 5", "equals": 10}], 0)):
        cost.flop("sum", claims=claims)
        assert len(cost.report("--since", "HEAD")["review"]["loosenings"]) == count
