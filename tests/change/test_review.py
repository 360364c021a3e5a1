"""What a reviewer is told of a change, and what counts as loosening the gate."""

import pytest
import yaml

from tests.support import PROJECT

MI300X, BASELINE = "data/accelerators/amd-instinct-mi300x.json", "kbcheck-baseline.json"
GATE = ("check", "--since", "HEAD", "--fail-on-loosening")


def test_records_and_figures(repo):
    repo.edit(MI300X, "192", "129")
    repo.edit(MI300X, "750", "75")
    repo.edit("data/interconnect/fabric.json", "64", "65")
    (repo.root / "data/accelerators/nvidia-a100-40gb-sxm4.json").unlink()
    repo.model("fresh")
    repo.run("rename", "decode", "decoding")
    review = repo.report("--since", "HEAD")["review"]
    assert (review["added"], review["removed"]) == (["models/fresh"], ["accelerators/nvidia-a100-40gb-sxm4"])
    assert review["renamed"] == [{"old": "flops/decode", "new": "flops/decoding"}]
    assert [(f["old"], f["new"], f["unit"], f["slip"]) for f in review["figures"]] == [
        (750, 75, "W", "ten times smaller"),
        (192, 129, "GB", "swapped digits"),
        (64, 65, "GB/s", ""),
    ]
    summary = repo.run("check", "--since", "HEAD", "--format", "markdown").out
    assert (
        "| `accelerators/amd-instinct-mi300x` | `tdp_w` | 750 → 75 W | **a slip?** ten times smaller |"
        in summary
    )
    assert "&#" not in summary


@pytest.mark.parametrize(
    ("configuration", "kind"),
    [
        ('[severity]\nclaim = "off"', "severity"),
        ('[[overrides]]\nfiles = "data/flops"\nseverity.ref = "warning"', "severity"),
        ('[types.flop]\nrefs.sources.severity = "warning"', "severity"),
        ("[types.model.derived]\nkv-cache = false", "check"),
        ('[types.model.derived.flops-per-token]\ntolerance = "50%"', "check"),
        ("[types.flop.refs]\nsources = false", "check"),
        ("[types]\npaper = false", "type"),
        ("packaged-schemas = false", "schema"),
        ('exclude = ["data/models"]', "exclude"),
        ('preset = "inference-strict"', None),
        ('[types.model.derived.flops-per-token]\ntolerance = "1%"\nhelp = "Look."', None),
    ],
)
def test_a_looser_configuration(repo, configuration, kind):
    repo.write("kbcheck.toml", configuration + "\n")
    assert {item["kind"] for item in repo.report("--since", "HEAD")["review"]["loosenings"]} == {kind} - {
        None
    }
    assert (repo.run("check", "--since", "HEAD").status, repo.run(*GATE).status) == (0, int(bool(kind)))


@pytest.mark.parametrize(
    ("edit", "is_looser"),
    [
        ({"required": []}, True),
        ({"properties": {"status": {"enum": ["draft", "any"]}}}, True),
        ({"maxProperties": 30}, True),
        ({"required": ["id", "name"], "description": "A bottleneck.", "maxProperties": 15}, False),
    ],
)
def test_a_looser_schema(repo, edit, is_looser):
    schema = {"required": ["id"], "properties": {"status": {"enum": ["draft"]}}, "maxProperties": 20}
    repo.write("schemas/flop.schema.json", schema)
    repo.commit()
    repo.write("schemas/flop.schema.json", schema | edit)
    assert repo.run(*GATE).status == is_looser


def test_a_waiver_is_listed_but_debt_is_a_loosening(repo):
    repo.flop_yaml("notes: So 2 x 4 = 10.\naffected_by_hardware: [gone, lost]\n")
    (repo.root / "data/flops/decode.json").unlink()
    assert "add the column" in repo.run("waive", "data/flops/decode.yaml:11", "--reason", "x").err
    assert "on line 10 and 11" in repo.run("waive", "data/flops/decode.yaml:1", "--reason", "x").err
    assert repo.run("waive", "data/flops/decode.yaml:10", "--reason", "As printed.", "--format", "json").json[
        "written"
    ]
    assert repo.rules() == ["ref-dangling"] * 2
    review = repo.report("--since", "HEAD")["review"]
    assert (review["loosenings"], review["waivers"][0]["reason"]) == ([], "As printed.")
    repo.run("baseline")
    result = repo.run(*GATE, "--format", "markdown")
    assert (result.status, "2 entries with no reason" in result.out, "As printed." in result.out) == (
        1,
        True,
        True,
    )
    repo.run("waive", "data/flops/decode.yaml:11:24", "--reason", "To come.")
    assert [entry.get("reason") for entry in repo.load(BASELINE)["entries"]] == [
        "As printed.",
        "To come.",
        None,
    ]


def test_a_repair_prunes_what_it_settles_and_nothing_else(kb):
    kb.flop("a", affected_by_hardware=["mi300x", "gone", "lost"])
    kb.run("baseline")
    kb.edit("data/flops/a.json", '"lost"', '"amd-instinct-mi300a"')
    kb.run("fix-refs")
    assert [entry["value"] for entry in kb.load(BASELINE)["entries"]] == ["gone", "lost"]


def test_only_the_change_that_adopts_the_gate_may_loosen_it(repo):
    repo.flop("old", sources=["missing"])
    repo.commit()
    repo.run("init", "--baseline")
    step = yaml.safe_load(repo.read(".github/workflows/kbcheck.yml"))["jobs"]["kbcheck"]["steps"][-1]
    assert "--fail-on-waiver --fail-on-loosening" in step["run"]
    assert yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"][0]["hooks"][0]["verbose"]
    assert repo.run(*GATE).status == 0
    repo.commit()
    repo.edit("kbcheck.toml", 'preset = "inference-strict"', 'preset = "inference"')
    assert repo.run(*GATE).status == 1
    assert "fail-on-loosening" in yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]


def test_a_broken_configuration_is_annotated_and_summarised(kb):
    kb.write("kbcheck.toml", "\npreset = 'infrence'\n")
    result = kb.run("check", "--format", "github", "--format", "markdown:summary.md")
    assert (result.status, result.out.startswith("::error file=kbcheck.toml,line=2,")) == (2, True)
    assert "did you mean `inference`" in kb.read("summary.md")


@pytest.mark.parametrize(
    ("before", "after", "is_looser"),
    [
        ("", '[types.flop.policy.named]\nassert = "has(name)"', False),
        ("", '[types.flop]\nunique = ["name"]', False),
        ("", '[types.flop]\nclaims-field = "nothing"', True),
        ("", '[types.flop]\nalias-fields = ["notes"]', True),
        ("", "[types.model.defaults]\nparams_b = 1", True),
        ("", '[names]\nbrands = ["acme"]', True),
        ("", 'unique-ids = "type"', True),
        ('[severity]\nclaim = "warning"', '[severity]\nclaim = "error"', False),
    ],
)
def test_a_change_of_an_unknown_kind_is_a_loosening(repo, before, after, is_looser):
    repo.write("kbcheck.toml", before + "\n")
    repo.commit()
    repo.write("kbcheck.toml", after + "\n")
    assert bool(repo.report("--since", "HEAD")["review"]["loosenings"]) == is_looser


def test_the_debt_of_a_new_check_is_no_growth(repo):
    gate = (*GATE, "--fail-on-baseline-growth")
    repo.write("kbcheck.toml", '[types.flop.policy.noted]\nassert = "has(notes)"\n')
    repo.run("baseline")
    assert repo.run(*gate).status == 0
    repo.flop("another", sources=["gone"])
    repo.run("baseline")
    assert repo.run(*gate).status == 1


def test_a_new_waiver_can_fail_the_gate(repo):
    repo.flop_yaml("affected_by_hardware: [made-up]\n")
    (repo.root / "data/flops/decode.json").unlink()
    repo.run("waive", "data/flops/decode.yaml:10", "--reason", "ok")
    assert (repo.run(*GATE).status, repo.run(*GATE, "--fail-on-waiver").status) == (0, 1)
    repo.commit()
    assert repo.run(*GATE, "--fail-on-waiver").status == 0


_OFF = '[[overrides]]\nfiles = "notes/**"\nseverity.claim = "off"\n'
_ON = '[[overrides]]\nfiles = "notes/public/**"\nseverity.claim = "error"\n'
_OWN = '[severity]\npolicy = "warning"\n[types.flop.policy.p]\nassert = "has(name)"\nseverity = "error"\n'
_TABLE = "| A | B |\n|---|---|\n| 2 | 6 |\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "is_looser"),
    [
        ("kbcheck.toml", _OFF + _ON, _ON + _OFF, True),
        ("kbcheck.toml", _OWN, _OWN + '[[overrides]]\nfiles = "data"\nseverity.policy = "warning"\n', True),
        ("kbcheck.toml", "", 'documents = "**/*.{md,markdown,txt}"', False),
        ("kbcheck.toml", "", 'documents = "docs/*.{md,markdown,txt}"', True),
        (
            "schemas/model.schema.json",
            {"$ref": "#/x-a", "x-a": {"maxItems": 1}},
            {"$ref": "#/x-a", "x-a": {}},
            True,
        ),
        ("schemas/model.schema.json", {"type": "number"}, {"type": "integer"}, False),
        ("docs/a.md", f"<!-- kbcheck: [B] = 3 * [A] -->\n\n{_TABLE}", _TABLE, True),
        ("docs/a.md", f"<!-- kbcheck: [B] = 3 * [A] -->\n\n{_TABLE}", "Gone.\n", False),
        ("data/flops/decode.json.txt", "It is 5 GB.", None, True),
    ],
)
def test_less_obvious_changes(repo, path, before, after, is_looser):
    repo.write(path, before)
    repo.commit()
    (repo.root / path).unlink() if after is None else repo.write(path, after)
    assert bool(repo.report("--since", "HEAD")["review"]["loosenings"]) == is_looser


def test_a_higher_severity_excuses_only_the_old_findings(repo):
    repo.write("docs/a.md", "[[gone]]\n")
    repo.commit()
    repo.write("kbcheck.toml", '[severity]\nref-link = "error"\n')
    for text, status in (("[[gone]]\n", 0), ("[[gone]] [[lost]]\n", 1)):
        repo.write("docs/a.md", text)
        repo.run("baseline")
        assert repo.run(*GATE).status == status
