"""Text far past real use is cut short, and never in silence."""

from collections import Counter

import pytest

FLOODS = {
    "claim-equation": lambda n: f"So {n}.5 x 3 = {40 * n + 101}.",
    "claim-fact": lambda n: f"[[amd-instinct-mi300x]] has a {900 + n} W TDP.",
    "ref-link": lambda n: f"See [[gone-{n}]].",
}
SLIP = "So 2 x 3 = 7 GB.\n\n"
FIGURES = "".join(f"Line {n} {n} {n} {n} {n}\n\n" for n in range(15_001))


@pytest.mark.parametrize("rule", FLOODS)
def test_a_flood_of_findings_stops_at_the_limit_and_spares_other_files(kb, rule):
    kb.write("docs/a.md", "\n".join(map(FLOODS[rule], range(5010))))
    kb.write("docs/b.md", FLOODS[rule](1))
    findings = kb.findings()
    assert Counter((finding["path"], finding["rule"]) for finding in findings) == {
        ("docs/a.md", rule): 5000,
        ("docs/a.md", "file-limit"): 1,
        ("docs/b.md", rule): 1,
    }
    (limit,) = (finding for finding in findings if finding["rule"] == "file-limit")
    assert limit["line"] == 5001 and "5,000 findings" in limit["message"]


def test_figures_past_the_limit_are_reported_unread_but_still_listed(kb):
    kb.write("docs/a.md", SLIP + FIGURES + SLIP)
    before, limit = kb.findings()
    assert (before["rule"], limit["rule"]) == ("claim-equation", "file-limit")
    assert "75,000 figures" in limit["message"]
    assert [claim["verdict"] for claim in kb.claims("docs/a.md")] == ["fails", "fails"]


def test_a_run_without_the_limit_rule_still_says_what_it_left(kb):
    kb.write("docs/a.md", FIGURES + SLIP)
    report = kb.report("--select", "claim")
    assert report["findings"] == [] and "docs/a.md" in report["notices"][0]


def test_pruning_keeps_the_entries_of_text_that_was_not_read(kb):
    kb.write("docs/a.md", SLIP)
    kb.run("baseline")
    baseline = kb.read("kbcheck-baseline.json")
    kb.write("docs/a.md", FIGURES + SLIP)
    kb.run("baseline", "--prune")
    assert kb.read("kbcheck-baseline.json") == baseline


@pytest.mark.parametrize("gap", [", ", " and then "])
def test_a_sentence_that_runs_on_is_judged_as_its_parts_would_be(kb, gap):
    sums = [f"{n} + {n + 1} + {n + 2} = {3 * n + 3}" for n in range(10, 400)]
    kb.write("docs/a.md", gap.join([*sums, "2 x 3 = 7"]) + ".\n")
    assert kb.underlined(kb.only()) == "2 x 3 = 7"
    assert Counter(claim["verdict"] for claim in kb.claims("docs/a.md")) == {"holds": len(sums), "fails": 1}


def test_any_depth_of_leading_brackets_is_checked_or_reported(empty):
    for depth, rule in ((18, "claim-equation"), (60, "file-limit")):
        empty.flop("a", notes=f"So {'(' * depth}2 + 3{')' * depth} x 4 = 25.")
        assert empty.rules() == [rule]
