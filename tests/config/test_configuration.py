import pytest

STRICT = 'preset = "inference-strict"\n'


LAYOUT = """\
preset = "none"
[types.feature]
files = "features/**/*.yml"
[types.feature.refs]
group = "group"
"discouraged.alternatives" = ["feature"]
[types.group]
files = "groups/*.yml"
refs.parent = { to = "group", acyclic = true }
"""


@pytest.fixture
def features(empty):
    empty.write("kbcheck.toml", LAYOUT)
    empty.write("groups/css.yml", "name: CSS\n")
    empty.write("groups/grid.yml", "parent: css # the only one\n")
    empty.write("features/css.yml", "group: [css, grid]\n")
    empty.write("features/old/float.yml", "group: css\ndiscouraged:\n  alternatives:\n    - css\n")
    return empty


def test_another_layout(features):
    summary = features.report()["summary"]
    assert (summary["records"], summary["references"], summary["errors"]) == (4, 5, 0)


def test_renaming_an_id_that_two_types_share(features):
    before = features.snapshot()
    assert "say which: feature/css or group/css" in features.run("rename", "css", "styling").err
    assert features.run("rename", "group/css", "styling").status == 0
    assert (
        features.read("features/old/float.yml")
        == "group: styling\ndiscouraged:\n  alternatives:\n    - css\n"
    )
    assert features.findings() == []
    features.run("rename", "styling", "css")
    assert features.snapshot() == before


def test_a_cycle_is_one_finding(features):
    features.write("groups/css.yml", "parent: grid\n")
    assert "group/css -> group/grid -> group/css" in features.only()["message"]


def test_another_extension_is_a_stray(features):
    features.write("groups/flex.yaml", "name: Flex\n")
    assert features.rules() == ["file-stray"]
    features.write("kbcheck.toml", 'exclude = ["groups/flex.*"]\n' + LAYOUT)
    assert features.rules() == []


def test_what_matches_nothing_is_said(features):
    features.write(
        "kbcheck.toml", LAYOUT + 'refs.parnet = "group"\n[types.snapshot]\nfiles = "snapshots/*.yml"\n'
    )
    notes = features.run("check").err
    assert "no record has the field `parnet`" in notes
    assert "`snapshots/*.yml` matches no file" in notes


def test_ids_from_a_field_in_pyproject(empty):
    empty.write(
        "pyproject.toml",
        '[tool.kbcheck]\npreset = "none"\ntypes.city = {files = "c/*.json", id-field = "code", refs.twin = "city"}',
    )
    empty.write("c/001.json", {"code": "ber", "twin": "par"})
    empty.write("c/002.json", {"code": "par", "twin": "001"})
    assert empty.only()["record"] == "city/par"
    assert empty.run("rename", "par", "cdg").status == 0
    assert (empty.load("c/001.json")["twin"], empty.load("c/002.json")["code"]) == ("cdg", "cdg")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('preset = "inferense"', ["kbcheck.toml:1:1", "did you mean `inference`"]),
        (
            '\n[types.flop]\nfile = "x/*.json"',
            ["kbcheck.toml:3:1", "types.flop.file", "did you mean `files`"],
        ),
        ('[types.flop.refs]\nrival = "acelerator"', ["kbcheck.toml:2:1", "did you mean `accelerator`"]),
        ('[types.x]\nfiles = "../*.json"', ["types.x.files", "inside the root"]),
        ("[types.x]\nfiles = 3", ["must be a string"]),
        ('[types.x]\nschema = "s.json"', ["has no `files`"]),
        ('[types.flop]\nschema = "nowhere.json"', ["types.flop.schema", "no file"]),
        ('[severity]\nref-lnk = "off"', ["kbcheck.toml:2:1", "did you mean `ref-link`"]),
        ('[severity]\nref = "warn"', ["did you mean `warning`"]),
        ('[types.model.units]\nparams_b = "bilion"', ["not a unit"]),
        (
            '[types.model.derived.x]\nfield = "a"\nequals = "ridge_pont(1, 2)"',
            ["kbcheck.toml:3:1", "`ridge_point`"],
        ),
        ("a = = 1", ["kbcheck.toml:1:5"]),
    ],
)
def test_a_mistake_names_its_key(kb, text, expected):
    kb.write("kbcheck.toml", text)
    result = kb.run("check")
    assert result.status == 2
    assert [part for part in expected if part not in result.err] == []


def test_severity_by_rule_and_path(kb):
    kb.write(
        "kbcheck.toml",
        '[severity]\nref = "warning"\n[[overrides]]\nfiles = "data/flops/draft-*"\nseverity.ref-dangling = "off"\n',
    )
    kb.flop("draft-one", sources=["missing"])
    kb.flop("final", sources=["missing"])
    assert [(f["record"], f["severity"]) for f in kb.findings()] == [("flops/final", "warning")]


def test_an_unreadable_record_holds_the_id_of_its_field(empty):
    empty.write(
        "kbcheck.toml",
        'preset = "none"\ntypes.city = {files = "c/*.yml", id-field = "code", refs.twin = "city"}',
    )
    empty.write("c/1.yml", "code: ber\ntwin: [\n")
    empty.write("c/2.yml", "code: par\ntwin: ber\n")
    assert empty.rules() == ["file-syntax"]


def test_a_users_glob_or_field_that_matches_nothing_is_said(kb):
    kb.write(
        "kbcheck.toml",
        'documents = "nope/*.md"\ntypes.accelerator.derived.x = {field = "vram", equals = "1"}',
    )
    notes = kb.run("check").err
    assert "`nope/*.md` matches no file" in notes
    assert "no record has the field `vram`" in notes


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ('schemas = "schema"', 0, "there is no file in `schema`"),
        ('data = ["dat"]', 0, "there is no file in `dat`"),
        ("types.papr = false", 2, "did you mean `paper`"),
        ("types.accelerator.derived.sparse-rat = false", 2, "did you mean `sparse-rate`"),
        ("types.flop.refs.sorces = false", 2, "did you mean `sources`"),
        ('types.acelerator.refs.a = "source"', 2, "did you mean `accelerator`"),
        (
            'types.accelerator.derived.x = {field = "tdp_w", at-most = "1 W", when = "vendr"}',
            0,
            "field `vendr`",
        ),
    ],
)
def test_a_typo_never_turns_a_check_off_in_silence(kb, text, status, said):
    kb.write("kbcheck.toml", text)
    result = kb.run("check")
    assert (result.status, said in result.err) == (status, True)


def test_a_configuration_that_another_hides_is_said(kb):
    kb.write("kbcheck.toml", "")
    kb.write("pyproject.toml", "[tool.kbcheck]\nexclude = []")
    assert "pyproject.toml is ignored" in kb.run("check").err


def test_a_check_or_a_reference_field_has_a_severity_of_its_own(kb):
    kb.write(
        "kbcheck.toml",
        '[types.flop]\nrefs.sources.severity = "warning"\nderived.confidence.severity = "error"\n',
    )
    kb.flop("a", sources=["gone"], confidence=2)
    assert {f["rule"]: f["severity"] for f in kb.findings()} == {
        "ref-dangling": "warning",
        "claim-derived": "error",
    }


def test_a_policy_dropped_from_every_type_takes_each_types_version_along(empty):
    empty.source("post", kind="blog")
    empty.record("benchmarks", "benchmark", "run", metric="quality", status="verified", sources=["post"])
    empty.write("kbcheck.toml", STRICT)
    assert empty.only("--select", "policy")["value"] == "primary-source"
    empty.write("kbcheck.toml", STRICT + "[every-type.policy]\nprimary-source = false\n")
    assert empty.findings("--select", "policy") == []
    empty.edit("kbcheck.toml", "primary-source", "primary-sorce")
    assert "did you mean `primary-source`" in empty.run("check").err


def test_cues_for_a_field_that_no_record_has_get_a_note(empty):
    empty.accelerator("part", tdp_w=700)
    empty.write("kbcheck.toml", '[types.accelerator.facts]\ntpd_w = ["draw"]\n')
    assert "no record has the field `tpd_w`" in empty.report()["notices"][0]
