import gc
import json

import pytest

from tests.support import require_git
from validator import api
from validator.rules import schema


def test_json_contract(kb):
    kb.flop("decode", affected_by_hardware=["amd-instinct-mi300x", "gfx942"], notes="So 7 x 128 = 896 GB/s.")
    report = kb.report()
    (finding,) = report["findings"]
    expected = {
        "rule": "ref-codename",
        "severity": "error",
        "path": "data/flops/decode.json",
        "record": "flops/decode",
        "line": 13,
        "column": 5,
        "end_line": 13,
        "end_column": 13,
        "field": "affected_by_hardware[1]",
        "value": "gfx942",
        "candidates": ["amd-instinct-mi300a", "amd-instinct-mi300x"],
        "fixable": True,
    }
    assert {key: finding[key] for key in expected} == expected
    assert report["version"] == 1
    assert report["summary"] == {
        "records": 6,
        "references": 2,
        "errors": 1,
        "warnings": 0,
        "baselined": 0,
        "claims": {"holds": 1, "fails": 0, "unchecked": 0},
    }


def test_warnings_fail_only_when_strict(kb):
    kb.flop("decode", notes="See [[nothing]].")
    assert (kb.run("check").status, kb.run("check", "--strict").status) == (0, 1)


def test_repeats_are_folded_and_the_next_step_is_named(kb):
    for number in range(12):
        kb.flop(f"f{number}", sources=["missing"], affected_by_hardware=["mi300x"] * (number == 0))
    out = kb.run("check").out
    assert out.count("error[ref-dangling]") == 1
    assert "12  ref-dangling      1 distinct" in out
    assert out.endswith("Next: `kbcheck fix-refs` repairs 1 of these.\n")
    assert kb.run("check", "--format", "concise").out.count("error[ref-dangling]") == 12


def test_paths_narrow_the_report_but_not_the_graph(kb, monkeypatch):
    kb.flop("good", affected_by_hardware=["amd-instinct-mi300x"])
    kb.flop("bad", sources=["missing"])
    monkeypatch.chdir(kb.root / "data/flops")
    assert kb.findings("good.json") == []
    assert kb.only(".")["path"] == "data/flops/bad.json"


def test_select_and_ignore(kb):
    kb.flop("decode", sources=["missing"], bound_by="luck", notes="So 2 x 4 = 10.")
    assert kb.rules("--select", "ref") == ["ref-dangling"]
    assert kb.rules("--select", "schema,claim", "--ignore", "claim-equation") == ["schema"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--select", "refs"], "did you mean `ref`"),
        (["--format", "jsno"], "did you mean `json`"),
        (["--format", "json", "--format", "sarif"], "two formats"),
        (["nowhere.json"], "no such file"),
        (["--select", "ref", "--ignore", "ref"], "no rule"),
        (["--nonsense"], "No such option"),
        (["--since", "HEAD"], "not a git repository"),
    ],
)
def test_bad_usage_exits_2(kb, arguments, cause):
    if "git" in cause:
        require_git()
    result = kb.run("check", *arguments)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_no_records_is_not_a_pass(empty):
    (empty.root / "data").mkdir()
    result = empty.run("check")
    assert result.status == 2
    assert "no records found" in result.err


def test_what_was_not_checked_is_said(kb):
    kb.record("engines", "engine", "vllm")
    kb.write("data/flops/broken.json", "{")
    result = kb.run("check", "--select", "schema")
    assert "no schema checks the 1 record of type `engine`" in result.err
    assert "1 file could not be read" in result.err


def test_a_broken_record_still_holds_its_id(kb):
    kb.write("data/accelerators/amd-instinct-mi300x.json", "{")
    kb.flop("decode", affected_by_hardware=["amd-instinct-mi300x"])
    assert kb.rules() == ["file-syntax"]


@pytest.mark.parametrize("field", ["id", "type"])
def test_a_mismatch_is_one_finding(kb, field):
    kb.flop("decode", **{field: "Other"})
    assert kb.rules() == ["id-mismatch"]


def test_one_id_in_json_and_yaml(kb):
    kb.flop("decode")
    kb.flop_yaml("")
    assert kb.rules() == kb.rules("data/flops/decode.json") == ["id-duplicate"]


def test_a_crash_names_the_record_and_cannot_pass(kb, monkeypatch):
    kb.flop("fatal")
    kb.flop("other", sources=["missing"])
    original = schema.violations
    monkeypatch.setattr(
        schema, "violations", lambda *given: 1 / 0 if given[2]["id"] == "fatal" else original(*given)
    )
    for _ in range(2):
        result = kb.run("check")
        assert result.status == 2
        assert "data/flops/fatal.json: internal error" in result.err
        assert "ref-dangling" in result.out


def test_api(kb):
    kb.flop("decode", affected_by_hardware=["mi300x", "a100"], notes="So 2 x 4 = 8.")
    report = api.check(kb.root)
    assert [finding.rule for finding in report.findings] == ["ref-bare-name", "ref-ambiguous"]
    assert (report.errors, report.exit_status) == (2, 1)
    before = kb.snapshot()
    plan = api.plan_fixes(kb.root, mapping={"a100": ["nvidia-a100-80gb-sxm4"]})
    assert (len(plan.repairs), kb.snapshot()) == (2, before)
    plan.apply()
    assert api.check(kb.root).exit_status == 0
    assert [claim.text for claim in api.claims(kb.root, ["decode"]) if claim.field == "notes"] == [
        "2 x 4 = 8"
    ]
    with pytest.raises(api.KbcheckError, match="not a folder"):
        api.check(kb.root / "nowhere")


def test_several_formats_in_one_run(kb):
    kb.flop("decode", sources=["missing"])
    result = kb.run("check", "--format", "json:out/report.json", "--format", "gitlab:quality.json")
    assert "error[ref-dangling]" in result.out
    assert kb.load("out/report.json")["summary"]["errors"] == len(json.loads(kb.read("quality.json"))) == 1


def test_a_report_never_replaces_a_record(kb):
    before = kb.snapshot()
    assert kb.run("check", "--format", "json:data/interconnect/fabric.json").status == 2
    assert kb.snapshot() == before


def test_the_api_leaves_the_garbage_collector_on_even_after_an_error(kb):
    api.check(kb.root)
    with pytest.raises(api.KbcheckError):
        api.check(kb.root, select=["no-such-rule"])
    assert gc.isenabled()
