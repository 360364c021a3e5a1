import pytest

BASELINE = "kbcheck-baseline.json"


FILE = "kbcheck-baseline.json"


@pytest.fixture
def indebted(kb):
    kb.flop_yaml("affected_by_hardware: [gone, a100]\nnotes: So 2 x 4 = 10.\n")
    kb.flop("other", bound_by="luck")
    assert kb.run("baseline").status == 0
    return kb


def test_the_stored_format(indebted):
    assert indebted.read(FILE) == (
        '{\n  "version": 1,\n  "entries": [\n'
        '    {"record": "flops/decode", "rule": "claim-equation", "field": "notes", "value": "2 x 4 = 10"}\n    ,\n'
        '    {"record": "flops/decode", "rule": "ref-ambiguous", "field": "affected_by_hardware", "value": "a100"}\n    ,\n'
        '    {"record": "flops/decode", "rule": "ref-dangling", "field": "affected_by_hardware", "value": "gone"}\n    ,\n'
        '    {"record": "flops/other", "rule": "schema", "field": "bound_by", "value": "luck"}\n  ]\n}\n'
    )
    assert (indebted.run("check").status, indebted.report()["summary"]["baselined"]) == (0, 4)
    assert len(indebted.findings("--no-baseline")) == 4


def test_moving_reordering_and_rewrapping_change_nothing(indebted):
    indebted.flop_yaml(
        "# a comment\nnotes: |\n  Now 2 x 4\n  = 10.\naffected_by_hardware: [a100, gone]\n"
    ).rename(indebted.root / "data/flops/decode.yml")
    report = indebted.report()
    assert (report["findings"], report["baseline"]["stale"]) == ([], [])


@pytest.mark.parametrize(("now", "new"), [("[fresh, a100]", "fresh"), ("[gone, gone, a100]", "gone")])
def test_an_entry_hides_only_its_own_finding(indebted, now, new):
    indebted.edit("data/flops/decode.yaml", "[gone, a100]", now)
    assert indebted.only()["value"] == new


def test_stale_entries_are_reported_and_pruning_never_adds(indebted):
    indebted.edit("data/flops/decode.yaml", "gone", "fresh")
    assert "1 stale baseline entry" in indebted.run("check").out
    indebted.run("baseline", "--prune")
    assert [entry["value"] for entry in indebted.load(FILE)["entries"]] == ["2 x 4 = 10", "a100", "luck"]


def test_a_reason_survives(indebted):
    indebted.edit(FILE, '"2 x 4 = 10"', '"2 x 4 = 10", "reason": "a joke"')
    indebted.flop("third", sources=["missing"])
    indebted.run("baseline")
    assert indebted.load(FILE)["entries"][0]["reason"] == "a joke"


@pytest.mark.parametrize(
    "narrowing", [["--select", "schema"], ["data/flops/other.json"], ["--ignore", "ref,claim"]]
)
def test_a_narrowed_run_leaves_the_rest_alone(indebted, narrowing):
    indebted.flop_yaml("")
    before = indebted.read(FILE)
    assert indebted.report(*narrowing)["baseline"]["stale"] == []
    indebted.run("baseline", *narrowing)
    assert indebted.read(FILE) == before


def test_an_unreadable_record_keeps_its_entries(indebted):
    indebted.flop_yaml("oops: [")
    indebted.run("baseline", "--prune")
    assert len(indebted.load(FILE)["entries"]) == 4


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "upgrade"),
        ('"entries": [', '"entries": [\n<<<<<<< HEAD', ":4:1"),
        ('"value": "luck"', '"reasn": "x"', "`reason`"),
    ],
)
@pytest.mark.parametrize("command", ["check", "baseline"])
def test_a_broken_baseline_exits_2_and_is_kept(indebted, command, old, new, cause):
    indebted.edit(FILE, old, new)
    before, result = indebted.read(FILE), indebted.run(command)
    assert (result.status, indebted.read(FILE)) == (2, before)
    assert cause in result.err


@pytest.mark.parametrize(
    ("known", "later"),
    [
        ({"data/engines/a.yaml": "x: 1\nx: 2\n"}, {"data/engines/a.yaml": "<<<<<<< HEAD\n"}),
        ({"data/engines/a.yaml": "list: [1, 2]\n"}, {"data/engines/a.yaml": "list: [1, 1, 2]\n"}),
        (
            {"data/engines/a.yaml": "up: b\n", "data/engines/b.yaml": "up: a\n"},
            {"data/engines/b.yaml": "up: [a, c]\n", "data/engines/c.yaml": "up: b\n"},
        ),
        ({"docs/b/README.md": "[[gone]]"}, {"docs/a/README.md": "[[gone]]"}),
    ],
    ids=["syntax", "list", "cycle", "document"],
)
def test_a_known_fault_hides_no_other_of_its_kind(kb, known, later):
    kb.write("kbcheck.toml", 'types.engine.refs.up = {to = "engine", acyclic = true}')
    kb.write("schemas/engine.schema.json", {"properties": {"list": {"minItems": 3, "uniqueItems": True}}})
    for path, text in known.items():
        kb.write(path, text)
    kb.run("baseline")
    for path, text in later.items():
        kb.write(path, text)
    assert kb.only()["path"] in later


def test_a_document_may_move_or_be_checked_only_by_name(kb):
    kb.write("docs/a.md", "2 x 4 = 10")
    kb.write("article.md", "2 x 4 = 11")
    kb.run("baseline", "docs", "article.md")
    kb.write("docs/old/a.md", "2 x 4 = 10")
    (kb.root / "docs/a.md").unlink()
    kb.run("baseline", "--prune")
    assert kb.findings("docs", "article.md") == []


def test_a_known_bad_value_stays_known_as_records_come_and_go(kb):
    kb.flop("decode", affected_by_hardware=["a100"])
    kb.run("baseline")
    (kb.root / "data/accelerators/nvidia-a100-40gb-sxm4.json").unlink()
    assert (kb.rules("--no-baseline"), kb.rules()) == (["ref-dangling"], [])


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


@pytest.mark.parametrize("option", ["--tracked", "--staged"])
def test_an_untracked_baseline_covers_nothing_and_the_run_says_why(empty, option):
    empty.flop("a", sources=["gone"])
    empty.git("init", "-q")
    empty.commit()
    empty.run("baseline")
    report = empty.report(option)
    assert len(report["findings"]) == 1 and "git does not track kbcheck-baseline.json" in report["notices"][0]
