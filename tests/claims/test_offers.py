"""What `kbcheck work` offers where the check gives no verdict."""

import pytest

RUNS = """\
| Run | Tokens | Time (s) | Rate | Speed-up |
|---|---|---|---|---|
| a | 4120 | 20.0 | 206 | 1.00x |
| b | 9730 | 17.5 | 556 | 2.70x |
| c | 7410 | 9.5 | 780 | 3.79x |
| d | 5313 | 4.2 | 1265 | 6.14x |
| e | 8127 | 6.3 | 1290 | 6.26x |
| Total | 34700 | 57.5 | | |
"""


def offered(kb):
    return kb.run("work", "docs/a.md", "--diff", "--format", "json").json


def test_a_formula_that_a_column_fits_is_an_offer_and_no_verdict(kb):
    kb.write("docs/a.md", RUNS.replace("6.14x", "6.41x"))
    assert kb.findings() == []
    formulas = offered(kb)["formulas"]
    assert [(each["comment"], each["failing"]) for each in formulas] == [
        ("<!-- kbcheck: [Rate] = [Tokens] / [Time (s)] -->", 0),
        ("<!-- kbcheck: [Speed-up] = [Rate] / 206 -->", 1),
    ]
    assert formulas[1]["comment"] in kb.run("work", "docs/a.md", "--diff").err
    kb.write("docs/a.md", f"{formulas[1]['comment']}\n\n{kb.read('docs/a.md')}")
    assert (kb.only()["rule"], kb.underlined(kb.only())) == ("claim-fact", "6.41x")


def test_a_total_is_checked_in_any_table(kb):
    kb.write("docs/a.md", RUNS.replace("34700", "37400"))
    assert (kb.only()["rule"], kb.underlined(kb.only())) == ("claim-table", "37400")


@pytest.mark.parametrize(("right", "wrong"), [("780", "870"), ("6.14x", "6.41x")])
def test_a_table_about_records_explains_itself(kb, right, wrong):
    table = RUNS
    for name in "abcde":
        kb.accelerator(f"amd-{name}1")
        table = table.replace(f"| {name} |", f"| [[amd-{name}1]] |")
    kb.write("docs/a.md", table)
    assert kb.findings() == []
    kb.edit("docs/a.md", right, wrong)
    assert (kb.only()["rule"], kb.underlined(kb.only())) == ("claim-table", wrong)


def test_figures_that_differ_from_a_field_are_quoted_first(kb):
    kb.model("kestrel-8x9b", name="Kestrel 8x9B", architecture="moe", params_b=60.5, active_params_b=15)
    kb.accelerator("amd-k1", name="AMD K1", vram_gb=96)
    kb.write(
        "docs/a.md",
        "A link moves 64 GB/s. It helps the AMD K1 to serve the 18 billion active parameters of the Kestrel 8x9B model.\n"
        "That matters when the Kestrel 8x9B model leans on its 72 billion total parameters.\n",
    )
    assert kb.findings() == []
    plan = offered(kb)
    expected = [
        ("18 billion", "[[kestrel-8x9b]].active_params_b"),
        ("72 billion", "[[kestrel-8x9b]].params_b"),
    ]
    assert [(each["text"], each["working"]) for each in plan["differing"]] == expected
    assert [each["text"] for each in plan["quoted"]] == ["18 billion", "72 billion", "64 GB/s"]
    kb.run("work", "docs/a.md")
    kb.edit("docs/a.md.work", "\n# ", "\n")
    assert kb.rules() == ["claim-working", "claim-working"]
