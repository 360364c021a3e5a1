"""The CI formats, and the action that uses them."""

import os
import re
from xml.etree import ElementTree

import pytest
import yaml

from tests.support import IS_WINDOWS, PROJECT, KnowledgeBase
from validator.render import FORMATS

DRAFT_7 = "http://json-schema.org/draft-07/schema#"

HOSTILE = "\x1b[2J\n::error::x\r##[group]<script>[a](http://b) @all |\u202e%0A"


@pytest.fixture
def nested(empty, monkeypatch):
    """A knowledge base in a subfolder, checked from inside its data."""
    empty.git("init", "-q")
    kb = KnowledgeBase(empty.root / "kb").with_hardware()
    if IS_WINDOWS:
        pytest.skip("Windows allows no colon in a file's name")
    kb.write("data/engines/a: b,c.json", {"sources": ["100%", "100%"], "notes": "See [[gone]]."})
    monkeypatch.chdir(kb.root / "data")
    return kb


def test_github(nested):
    first = nested.run("check", "--format", "github").out.splitlines()[0]
    assert first.startswith(
        "::error file=kb/data/engines/a%3A b%2Cc.json,line=3,endLine=3,col=5,endColumn=11,title=kbcheck (ref-dangling)::"
        "kb/data/engines/a: b,c.json:3:5: no source has the id `100%25`%0Ahelp: "
    )


def test_github_gives_columns_only_within_one_line(kb):
    kb.flop_yaml("notes: >\n  So 2 x 4\n  = 10.\n")
    assert "line=11,endLine=12,title" in kb.run("check", "--format", "github").out


def test_sarif(nested):
    log = nested.run("check", "--format", "sarif").json
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    assert all(
        rule["shortDescription"]["text"]
        and rule["help"]["text"]
        and len(rule["fullDescription"]["text"]) <= 1024
        for rule in run["tool"]["driver"]["rules"]
    )
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "kb/data/engines/a%3A%20b%2Cc.json"},
        "region": {"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 11},
    }
    assert len({result["partialFingerprints"]["kbcheck/v1"] for result in run["results"]}) == 3


def test_gitlab_fingerprints_are_unique_and_survive_a_move(nested):
    issues = nested.run("check", "--format", "gitlab").json
    assert [(i["severity"], i["location"]["lines"]["begin"]) for i in issues] == [
        ("major", 3),
        ("major", 4),
        ("minor", 6),
        ("info", 1),  # no schema checks the engine
    ]
    assert issues[0]["location"]["path"] == "kb/data/engines/a: b,c.json"
    nested.edit("data/engines/a: b,c.json", "{", "{\n\n")
    moved = nested.run("check", "--format", "gitlab").json
    assert len({issue["fingerprint"] for issue in issues + moved}) == 4


@pytest.mark.parametrize(("options", "failures"), [([], "2"), (["--strict"], "3")])
def test_junit(nested, options, failures):
    suite = ElementTree.fromstring(nested.run("check", "--format", "junit", *options).out).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", failures)


def test_the_summary_stays_under_a_mebibyte(kb):
    kb.flop("decode", sources=[f"missing-{n}-{'<' * 50}" for n in range(2500)])
    summary = kb.run("check", "--format", "markdown").out
    assert len(summary.encode()) < 2**20
    assert "more, which `kbcheck check` lists" in summary


@pytest.mark.parametrize(
    "command",
    [
        *(["check", "--format", name] for name in FORMATS),
        *(["graph", "--format", name] for name in ("mermaid", "dot", "graphml", "json")),
        *(["fix-refs"], ["claims"], ["refs", "decode"], ["refs", "--uncited"]),
    ],
    ids=" ".join,
)
def test_record_text_stays_text(kb, command):
    kb.flop("decode", sources=[HOSTILE], claims=[{"expr": HOSTILE, "equals": 1}], **{HOSTILE: 1})
    name = re.sub(r"[\x00-\x1f/:<>|]" if IS_WINDOWS else "/", "", HOSTILE)
    kb.write(f"data/engines/{name}.json", {"sources": ["x"]})
    result = kb.run(*command)
    text = result.out + result.err
    assert result.status in (0, 1)
    assert not re.search("[\x1b\r\u202e]|##\\[|^\\s*::error::", text, re.MULTILINE)
    if command[-1] in ("markdown", "mermaid", "junit", "graphml"):
        assert "<script>" not in text
    if command[-1] == "markdown":
        assert not re.search(r"\]\(|@all|http:", text)


def run_action(clone, **variables):
    if IS_WINDOWS:
        pytest.skip("a bare `bash` on Windows is not the one that GitHub runs an action with")
    summary = clone.root.parent / "summary.md"
    environment = os.environ | {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_BASE_REF": "main", **variables}
    result = clone.spawn(PROJECT / ".github/gate.sh", command=["bash"], env=environment)
    return result, summary.read_text("utf-8") if summary.exists() else ""


@pytest.fixture
def pull_request(repo, tmp_path):
    """What actions/checkout leaves: the merge commit, detached, with the base as a remote branch."""
    repo.flop(
        "reader", claims=[{"expr": "[[fabric]].link_count", "equals": 7}], sources=["old-debt", "mended"]
    )
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    repo.edit("data/interconnect/fabric.json", ": 7", ": 8")
    repo.record("sources", "source", "mended", url="u", kind="blog", accessed="2026-01-02")
    repo.commit()
    repo.git("checkout", "-q", "--detach", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    repo.git("branch", "merge")
    repo.git("clone", "-q", "--branch", "merge", f"file://{repo.root}", str(tmp_path / "runner"))
    return KnowledgeBase(tmp_path / "runner")


def test_the_action_on_a_pull_request(pull_request):
    result, summary = run_action(pull_request, INPUT_SARIF="out.sarif")
    assert result.status == 1
    assert re.findall(r"title=kbcheck \((.*?)\)", result.out) == ["claim-declared"]
    sections = dict(section.split("\n", 1) for section in summary.split("### ")[1:])
    assert "claim-declared" in sections["New findings"]
    assert "mended" in sections["Fixed"]
    assert "1 fail" in sections["Claims rerun"]
    assert "flops/reader" in sections["Records that depend on what changed"]
    assert len(pull_request.load("out.sarif")["runs"][0]["results"]) == 1


def test_the_action_leaves_a_report_of_a_change_that_fails(pull_request, tmp_path):
    outputs = tmp_path / "outputs"
    result, _ = run_action(
        pull_request, INPUT_REPORT="true", GITHUB_OUTPUT=str(outputs), RUNNER_TEMP=str(tmp_path)
    )
    folder = tmp_path / outputs.read_text("utf-8").strip().removeprefix("report=")
    assert (result.status, "claim-declared" in (folder / "index.html").read_text("utf-8")) == (1, True)


def test_the_action_runs_no_input_as_code(pull_request):
    result, _ = run_action(pull_request, INPUT_SINCE="$(touch pwned)")
    assert (result.status, (pull_request.root / "pwned").exists()) == (2, False)
    steps = yaml.safe_load((PROJECT / "action.yml").read_text("utf-8"))["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)


@pytest.mark.parametrize("name", ["json", "github", "markdown", "sarif", "gitlab", "junit"])
def test_every_format_says_what_was_not_checked(kb, name):
    kb.write("schemas/flop.schema.json", {"$schema": DRAFT_7, "properties": {"name": {"format": "semver"}}})
    kb.flop("a", sources=["gone"])
    assert "is unknown, so it is not checked" in kb.run("check", "--format", name).out
