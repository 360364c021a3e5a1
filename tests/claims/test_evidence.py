"""Figures that are read from a source, the gate that asks for them, and conditions."""

import pytest

from validator import api

SHEET = """| Part | Memory | Power (W) | FP8 sparse | Score |
|---|---|---|---|---|
| Q7 | 96 GB | 450 | 4,000 | 88.5 |
| Q9 | 144 GB | 600 | 6,000 | 91.0 |
"""
CONFIG = """preset = "none"
severity = { working-missing = "error", working-unsupported = "error" }
[types.source]
files = "sources/*.yaml"
[types.part]
files = "parts/*.yaml"
refs.sources = "source"
units = { power = "W", "flops.rate" = "TFLOPS" }
needs-evidence = ["power", "flops.rate"]
"""
PART, PAGE = "parts/q7.yaml", "docs/a.md"
POWER = 'power = printed([[sheet]], "Q7", "Power (W)")\n'


@pytest.fixture
def sheet(empty):
    empty.write("kbcheck.toml", CONFIG)
    empty.write("sources/sheet.yaml", "url: https://example.com/sheet\n")
    empty.write("sources/sheet.yaml.txt", SHEET)
    empty.write(PART, "power: 450\nsources: [sheet]\n")
    empty.write(PART + ".work", POWER)
    empty.git("init", "-q", "-b", "main")
    empty.commit()
    return empty


def page(kb, text, working):
    kb.write(PAGE, text + "\n")
    kb.write(PAGE + ".work", working + "\n")


def states(kb, path):
    return [figure.state for figure in api.figures(kb.root, [path])]


def test_a_field_must_be_what_its_own_row_prints(sheet):
    assert (sheet.findings(), states(sheet, PART)) == ([], ["printed"])
    sheet.edit(PART, "450", "600")
    finding = sheet.only()
    assert (finding["rule"], sheet.underlined(finding), "Q9" in str(finding)) == (
        "claim-working",
        "600",
        False,
    )


@pytest.mark.parametrize(
    ("figure", "holds"), [("88.5", True), ("89", True), ("88.6", False), ("88.53", False)]
)
def test_a_printed_value_is_exact(sheet, figure, holds):
    page(sheet, f"It scores {figure} here.", '"scores {s} here"\ns = printed([[sheet]], "Q7", "Score")')
    assert sheet.rules() == ([] if holds else ["claim-working"])


def test_a_field_of_a_list_is_chosen_by_a_condition(sheet):
    sheet.write(PART, "flops: [{kind: fp8, rate: 2000}, {kind: fp8, rate: 4000, sparse: true}]\n")
    sparse = 'flops[sparse].rate = printed([[sheet]], "Q7", "FP8 sparse") * 1 TFLOPS\n'
    sheet.write(PART + ".work", sparse)
    assert sheet.only()["field"] == "flops[0].rate"
    sheet.write(PART + ".work", sparse + "flops[not sparse].rate = flops[sparse].rate / 2\n")
    assert sheet.findings() == []
    sheet.write(PART + ".work", sparse.replace("[sparse]", '[kind == "fp8"]'))
    assert any("2 rows" in finding["message"] for finding in sheet.findings())


def test_a_derived_check_accounts_for_its_field_in_every_record(sheet):
    (sheet.root / (PART + ".work")).unlink()
    assert sheet.rules() == ["working-missing"]
    either = 'printed(records(sources), "Q7", "TDP") or printed(records(sources), "Q7", "Power (W)")'
    sheet.write("kbcheck.toml", CONFIG + f"derived.power = {{ field = 'power', equals = '{either}' }}\n")
    assert (sheet.findings(), states(sheet, PART)) == ([], ["printed"])
    sheet.edit("sources/sheet.yaml.txt", "450", "460")
    assert sheet.rules() == ["claim-derived"]


@pytest.mark.parametrize(
    "stamp", ["n assumed", "n from [[sheet]]", 'n = printed([[other]], "Q7", "Memory")', '"holds {} of"']
)
def test_a_stamp_does_not_pass(sheet, stamp):
    sheet.write("sources/other.yaml", "url: https://example.com/other\n")
    page(sheet, "It holds 96 GB of weights.", stamp if "{}" in stamp else '"holds {n} of"\n' + stamp)
    assert sheet.rules() == ["working-unsupported"]


def test_an_input_of_an_equation_or_a_condition_may_be_assumed(sheet):
    working = (
        '"For {hours} it uses {energy}, within {cap}"\nhours, cap assumed\nenergy = [[q7]].power * hours\n'
    )
    page(sheet, "For 10 h it uses 4.5 kWh, within 5 kWh.", working)
    assert sheet.underlined(sheet.only()) == "5 kWh"
    sheet.write(PAGE + ".work", working + "energy <= cap\n")
    assert sheet.findings() == []
    sheet.commit()
    sheet.edit(PAGE, "10 h it uses 4.5 kWh, within", "12 h it uses 4.5 kWh. That is within")
    sheet.edit(PAGE + ".work", "{energy}, within", "{energy}. That is within")
    assert "energy <= cap" in sheet.run("fix-figures").out


def test_a_condition_allows_no_rounding(sheet):
    page(sheet, "It needs 450.1 W and fits.", '"needs {need} and"\nneed assumed\nneed <= [[q7]].power')
    assert "claim-working" in sheet.rules()


def test_with_a_base_only_new_figures_are_asked_about(sheet):
    sheet.write(PAGE, "It weighs 12 kg.\n")
    sheet.commit()
    sheet.write(PAGE, "Unpacked, it weighs 12 kg. It costs $900.\n")
    sheet.git("add", "-A")
    for base in (["--since", "main"], ["--staged"], ["--tracked"]):
        assert [sheet.underlined(each) for each in sheet.findings(*base)] == ["$900"]


def test_the_cache_sees_an_edited_text_and_so_does_the_gate(sheet):
    assert sheet.findings() == []
    sheet.edit("sources/sheet.yaml.txt", "450", "500")
    assert sheet.rules() == sheet.rules("--since", "main") == ["claim-working"]
    sheet.edit(PART, "450", "500")
    (loosening,) = sheet.report("--since", "main")["review"]["loosenings"]
    assert (loosening["kind"], "sheet.yaml.txt" in loosening["message"]) == ("working", True)


def test_the_summary_lists_each_new_use_and_marks_a_new_text(sheet):
    sheet.write("sources/brief.yaml", "url: https://example.com/brief\n")
    sheet.write("sources/brief.yaml.txt", "The Q9 draws up to 600 W under load.\n")
    sheet.write("parts/q9.yaml", "power: 600\n")
    sheet.write("parts/q9.yaml.work", 'power = printed([[brief]], "draws up to {} under")\n')
    (use,) = sheet.report("--since", "main")["review"]["printed"]
    assert (use["url"], use["is_new_text"]) == ("https://example.com/brief", True)
    summary = sheet.run("check", "--since", "main", "--format", "markdown").out
    assert "draws up to 600 W under load" in summary


def test_a_renamed_source_keeps_its_text_and_loosens_nothing(sheet):
    assert sheet.run("rename", "sheet", "specs").status == 0
    assert sheet.read("sources/specs.yaml.txt") == SHEET
    assert sheet.run("check", "--since", "main", "--fail-on-loosening").status == 0
    assert "parts/q7.yaml" in sheet.run("quotes", "specs").out


def test_fix_figures_leaves_a_printed_figure(sheet):
    page(sheet, "It has 96 GB on board.", '"has {n} on"\nn = printed([[sheet]], "Q7", "Memory")')
    sheet.commit()
    sheet.edit("sources/sheet.yaml.txt", "96 GB", "80 GB")
    sheet.run("fix-figures", "--unsafe")
    assert "96 GB" in sheet.read(PAGE)


def test_a_wrong_printed_figure_can_be_known_debt(sheet):
    sheet.edit(PART, "450", "600")
    sheet.run("baseline")
    assert sheet.findings() == []
    sheet.edit(PART, "600", "700")
    assert sheet.rules() == ["claim-working"]


def test_a_field_read_from_a_text_that_is_not_saved_is_unsupported(empty):
    empty.write("kbcheck.toml", '[severity]\nworking-unsupported = "error"\n')
    empty.source("sheet")
    empty.accelerator("part", tdp_w=450)
    empty.write("data/accelerators/part.json.work", 'tdp_w = printed([[sheet]], "up to {}")\n')
    assert "is not saved as data/sources/sheet.json.txt" in empty.only()["message"]
