"""Ways in which a fault could pass the gate in silence, or sound input be refused."""

import os
import subprocess
import sys
import unicodedata

import pytest

from tests.support import KBCHECK, KnowledgeBase
from tests.test_transactions import killed_at

BASELINE, DRAFT_7 = "kbcheck-baseline.json", "http://json-schema.org/draft-07/schema#"
SCRIPT = "from validator import api; print(api.check('.', jobs=2, cache=False).records)"


@pytest.mark.parametrize(
    "command",
    [
        [*KBCHECK, "check", "-j2"],
        ["kbcheck", "check", "-j2"],
        [
            sys.executable,
            "-c",
            SCRIPT,
        ],
    ],
)
def test_no_file_of_the_checkout_is_run(kb, command):
    for name in ("selectors", "click", "decimal", "signal", "jsonschema_rs"):
        kb.write(f"{name}.py", "open('RAN', 'w')")
    assert (kb.spawn(command=command).status, (kb.root / "RAN").exists()) == (0, False)


def test_a_script_needs_no_main_guard(kb):
    script = kb.write("../script.py", "import multiprocessing as m; m.set_start_method('spawn'); " + SCRIPT)
    assert kb.spawn(command=[sys.executable, script]) == (0, "5\n", "")


def test_workers_end_with_their_parent(kb):
    stall = "import time; from validator.workspace import workers; from validator.cli import main; "
    stall += "workers.analyse_file = lambda *_: (print('busy', flush=True), time.sleep(600)); main()"
    with subprocess.Popen(
        [sys.executable, "-c", stall, "check", "-j2"], cwd=kb.root, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline()
        process.kill()
        process.communicate(timeout=60)  # the pipe stays open for as long as a worker lives


def test_a_finding_hides_none_that_is_more_severe_or_new(kb):
    kb.flop("a", affected_by_hardware=["Not An Id"])
    kb.run("baseline")
    kb.write(
        "schemas/flop.schema.json",
        {"properties": {"affected_by_hardware": {"items": {"pattern": "^[a-z-]+$"}}}},
    )
    assert (kb.rules(), kb.rules("--no-baseline")) == (["schema"], ["ref-dangling"])
    kb.run("baseline")
    assert kb.rules() == []
    kb.write("kbcheck.toml", '[severity]\nref = "warning"\n')
    assert kb.rules("--no-baseline") == ["schema"]


@pytest.mark.parametrize("option", ["--since=HEAD", "--tracked"])
def test_repaid_debt_does_not_come_back(repo, option):
    repo.flop("a", sources=["gone"])
    repo.run("baseline")
    repo.flop("a")
    repo.commit()
    repo.flop("a", sources=["gone"])
    assert repo.rules(option) == ["ref-dangling"]


@pytest.mark.parametrize(
    "configuration", ['[severity]\nclaim = "off"', '[[overrides]]\nfiles = "data"\nseverity.claim = "off"']
)
def test_a_waiver_outlasts_its_rule_being_off(kb, configuration):
    kb.flop("a", notes="So 2 x 4 = 10.")
    kb.run("baseline")
    kb.write("kbcheck.toml", configuration)
    kb.run("baseline", "--prune")
    assert len(kb.load(BASELINE)["entries"]) == 1


def test_branches_that_prune_different_entries_merge(repo):
    for name in "abc":
        repo.flop(name, sources=["gone"])
    repo.run("baseline")
    repo.commit()
    for branch, name in (("one", "a"), ("two", "c")):
        repo.git("checkout", "-qb", branch, "main")
        repo.flop(name)
        repo.run("baseline", "--prune")
        repo.commit()
    repo.git("merge", "one", "-m", "merge")
    assert len(repo.load(BASELINE)["entries"]) == 1


def test_a_baseline_version_in_quotes(kb):
    kb.write(BASELINE, {"version": "1", "entries": []})
    assert "`version` must be a whole number" in kb.run("check").err


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("a", 1),
        ("a.ymal", 1),
        ("a.yaml.txt", 1),
        ("a.json ", 1),
        ("a.toml", 1),
        ("README", 0),
        ("a.png", 0),
        ("a.json.bak", 0),
    ],
)
def test_a_misnamed_record(kb, name, count):
    kb.write(f"data/accelerators/{name}", "id: a")
    assert kb.rules() == ["file-stray"] * count


def test_a_format_that_is_not_read_is_named(kb):
    kb.write("kbcheck.toml", '[types.thing]\nfiles = "things/*.csv"\n')
    kb.write("things/a.csv", 'name = "a"')
    assert "does not read CSV" in kb.only()["message"]


def test_ids_that_clash_only_in_case_or_only_seem_to(empty):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.t]\nfiles = "r/**/*.yaml"\nid-field = "id"\n')
    for path, text in {"a": "id: a", "A": "id: b", "p/list": "- 1", "q/list": "- 1"}.items():
        empty.write(f"r/{path}.yaml", text)
    assert empty.rules() == ["id-duplicate", "file-syntax", "file-syntax"]


def submodule(repo, folder, path, content):
    inner = KnowledgeBase(repo.root.parent / "inner")
    inner.write(path, content)
    inner.git("init", "-q")
    inner.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), folder)
    repo.commit()


def test_schemas_in_a_submodule_or_behind_a_link(repo):
    submodule(repo, "vendor", "flop.schema.json", {"required": ["zzz"]})
    (repo.root / "schemas").symlink_to("vendor")
    repo.commit()
    assert repo.rules() == repo.rules("--tracked") == repo.rules("--staged") == ["schema"]


def test_an_empty_submodule_is_never_passed_in_silence(repo):
    submodule(repo, "data/gotchas", "a.json", {"sources": ["gone"]})
    assert repo.rules() == repo.rules("--tracked") == repo.rules("--staged") == ["ref-dangling"]
    repo.git("submodule", "deinit", "-q", "data/gotchas")
    assert repo.rules() == ["file-stray"]
    assert "empty submodule" in repo.report("--since", "HEAD")["notices"][0]


def test_a_sparse_checkout_is_checked_whole(repo):
    repo.git("sparse-checkout", "set", "data/flops")
    report = repo.report("--since", "HEAD")
    assert (report["findings"], report["summary"]["records"], report["review"]["removed"]) == ([], 6, [])
    assert "sparse" in report["notices"][0]


def test_an_accent_that_the_disk_spells_differently(repo):
    file = repo.write("data/engines/café.yaml", "sources: [gone]")
    repo.commit()
    file.rename(unicodedata.normalize("NFD", str(file)))
    assert repo.rules("--tracked") == ["ref-dangling"]


def test_a_type_that_loses_its_schema(repo):
    repo.write("schemas/engine.schema.json", {})
    repo.write("data/engines/a.json", {})
    repo.commit()
    repo.git("mv", "schemas/engine.schema.json", "schemas/engines.schema.json")
    assert "no schema" in repo.only("--since", "HEAD")["message"]


def test_no_limit_or_condition_turns_a_check_off(kb):
    kb.accelerator("rows", flops=[{"precision": "fp8", "tflops": 1, "basis": "derived"}] * 201)
    kb.write(
        "kbcheck.toml",
        '[types.flop.derived.x]\nfield = "confidence"\nwhen = "has(records(affected_by_hardware))"\nat-most = "0.1"\n',
    )
    kb.flop("a", affected_by_hardware=["rows"])
    assert kb.rules() == ["file-limit", "claim-derived"]
    assert "at most 1" in kb.run("calc", "devices_needed(140 GB, 80 GB, usable=90)").err


@pytest.mark.parametrize("name", ["json", "github", "markdown", "sarif", "gitlab", "junit"])
def test_every_format_says_what_was_not_checked(kb, name):
    kb.write("schemas/flop.schema.json", {"$schema": DRAFT_7, "properties": {"name": {"format": "uuid"}}})
    kb.flop("a", sources=["gone"])
    assert "is unknown in its draft" in kb.run("check", "--format", name).out


def test_a_chain_of_references_across_files(empty):
    empty.write(
        "schemas/engine.schema.json",
        {
            "$schema": DRAFT_7,
            "properties": {"a": {"$ref": "d.json#/$defs/x"}, "b": {"$ref": "d.json#/$defs/y"}},
        },
    )
    empty.write(
        "schemas/d.json", {"$schema": DRAFT_7, "$defs": {"x": {"type": "string"}, "y": {"$ref": "o.json"}}}
    )
    empty.write("schemas/o.json", {"$schema": DRAFT_7, "type": "string"})
    empty.write("data/engines/a.json", {"b": 1})
    assert [empty.only("--no-cache")["field"] for _ in range(12)] == ["b"] * 12


@pytest.mark.parametrize("pattern", ["^[^]{3}$", r"^[\w-.]{3}$"])
def test_patterns_as_javascript_reads_them(empty, pattern):
    empty.write(
        "schemas/engine.schema.json",
        {"properties": {"a": {"pattern": pattern}}, "additionalProperties": False},
    )
    empty.write("data/engines/a.json", {"a": "x-."})
    assert empty.findings() == []
    empty.write("data/engines/a.json", {"a": "long", "b": 1})
    assert [finding["field"] for finding in empty.findings()] == ["a", "b"]
    assert "{{3}}" in empty.run("check", "--format", "sarif").out


def test_a_metaschema_of_ones_own(empty):
    empty.write(
        "schemas/meta.json",
        {"$id": "https://example.com/meta", "$schema": "https://json-schema.org/draft/2020-12/schema"},
    )
    empty.write("schemas/engine.schema.json", {"$schema": "https://example.com/meta", "required": ["a", "b"]})
    empty.write("data/engines/a.json", {})
    names = [line for line in empty.run("check", "--format", "junit").out.splitlines() if "<testcase" in line]
    assert len(set(names)) == 2


def test_a_graph_too_large_for_mermaid(kb):
    for number in range(130):
        kb.flop(f"f{number}", affected_by_hardware=[f"gone-{each}" for each in "abcd"])
    assert "at most 500 edges" in kb.run("graph").err


@pytest.mark.parametrize("arguments", [["amd-instinct-mi300a", "--merge"], ["amd-z9"]])
def test_rename_strands_no_name(kb, arguments):
    kb.accelerator("amd-a1", name="Big Chip")
    kb.flop("a", affected_by_hardware=["a1"])
    kb.run("baseline")
    kb.run("rename", "amd-a1", *arguments)
    assert (kb.load("data/flops/a.json")["affected_by_hardware"], kb.load(BASELINE)["entries"]) == (
        arguments[:1],
        [],
    )


def test_an_undo_that_cannot_be_whole_says_what_it_left(kb):
    for name in "ab":
        kb.flop(name, affected_by_hardware=["amd-instinct-mi300x"])
    before = kb.snapshot()
    for call in range(40):
        for path in kb.snapshot():
            os.unlink(kb.root / path)
        for path, content in before.items():
            kb.write(path, content)
        if call > 7 and killed_at(kb, call) and "renamed" in kb.read("data/flops/a.json"):
            break
    for name in "ab":
        kb.edit(f"data/flops/{name}.json", "0.5", "0.6")
    result = kb.run("baseline")
    assert (result.status, "data/flops/a.json had been changed first" in result.err) == (2, True)


@pytest.mark.parametrize("option", ["--tracked", "--staged"])
def test_an_untracked_baseline_covers_nothing_and_the_run_says_why(empty, option):
    empty.flop("a", sources=["gone"])
    empty.git("init", "-q")
    empty.commit()
    empty.run("baseline")
    report = empty.report(option)
    assert len(report["findings"]) == 1 and "git does not track kbcheck-baseline.json" in report["notices"][0]


def test_any_depth_of_leading_brackets_is_checked_or_reported(empty):
    for depth, rule in ((18, "claim-equation"), (60, "file-limit")):
        empty.flop("a", notes=f"So {'(' * depth}2 + 3{')' * depth} x 4 = 25.")
        assert empty.rules() == [rule]
