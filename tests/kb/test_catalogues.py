"""Keys as references, conditions, vocabularies, JSON Lines, YAML documents, and fields that are unique together."""

import pytest

PARTS = '[types.part]\nfiles = "parts.yaml"\nrecords = "."\n'


def configure(kb, text):
    kb.write("kbcheck.toml", f'preset = "none"\n{text}')


@pytest.fixture
def recipes(empty):
    configure(
        empty,
        PARTS + '[types.recipe]\nfiles = "recipes/*"\nrefs."meta.runs_on" = { to = "part", keys = true }\n'
        'policy.kept.assert = "not changed(meta)"\n',
    )
    empty.write("parts.yaml", "- acme-q7  # the first\n- acme-q9\n")
    empty.write("recipes/a.yaml", "meta:\n  runs_on:\n    acme-q7: {uses: 2}\n    'acme-q9': tested\n")
    empty.write("recipes/b.json", '{"meta": {"runs_on": {"acme-q7": 1}}}')
    empty.write("recipes/c.toml", "[meta.runs_on.acme-q7]\nuses = 1\n")
    return empty


def test_keys_are_references(recipes):
    assert recipes.report()["summary"]["references"] == 4 and recipes.rules() == []
    recipes.edit("recipes/a.yaml", "acme-q7", "gone")
    finding = recipes.only()
    assert (finding["rule"], finding["line"], recipes.underlined(finding)) == ("ref-dangling", 3, "gone")


def test_keys_and_terms_are_renamed(recipes):
    recipes.git("init", "-q")
    recipes.commit()
    before = recipes.snapshot()
    assert recipes.run("rename", "acme-q7", "acme-r1").status == 0
    assert recipes.snapshot() == {path: text.replace(b"acme-q7", b"acme-r1") for path, text in before.items()}
    assert recipes.rules("--since", "HEAD") == []


def test_a_key_is_repaired_unless_it_would_stand_twice(recipes):
    recipes.edit("recipes/b.json", "acme-q7", "Acme Q7")
    recipes.edit("recipes/a.yaml", "'acme-q9'", "ACME-Q7")
    assert recipes.run("fix-refs").status == 1
    assert '"acme-q7": 1' in recipes.read("recipes/b.json") and "ACME-Q7" in recipes.read("recipes/a.yaml")


def test_a_list_where_keys_are_wanted_is_a_finding(recipes):
    recipes.write("recipes/a.yaml", "meta: {runs_on: [gone]}\n")
    assert "must be a mapping" in recipes.only()["message"]


def test_a_vocabulary(recipes):
    assert recipes.run("new", "part", "acme-z1").status == 0
    assert recipes.read("parts.yaml").endswith("- acme-q9\n- acme-z1\n")
    assert recipes.run("query", 'all("part")[id == "acme-z1"]', "--format", "json").json == [
        {"record": "acme-z1"}
    ]
    recipes.write("parts.yaml", "- acme-q7\n- acme-q9\n- acme-q7\n- 12\n")
    assert [(each["rule"], each["line"]) for each in recipes.findings()] == [
        ("id-duplicate", 3),
        ("file-syntax", 4),
    ]


def test_a_condition_says_which_values_are_references(empty):
    when = """{ to = "part", when = 'kind == "own" or cost * 2 > 10' }"""
    configure(empty, PARTS + f'[types.kit]\nfiles = "kits/*"\nrefs."needs.name" = {when}\n')
    empty.write("parts.yaml", "- bolt\n")
    rows = [
        "{kind: own, name: bolt}",
        "{kind: bought, cost: 1, name: bolt}",
        "{kind: own, name: nut}",
        "{name: x}",
    ]
    empty.write("kits/a.yaml", "needs:\n" + "".join(f"- {row}\n" for row in rows))
    assert [(each["line"], each["message"][:17]) for each in empty.findings()] == [
        (4, "no part has the i"),
        (5, "it cannot be told"),
    ]
    assert empty.run("rename", "bolt", "screw").status == 0
    assert empty.read("kits/a.yaml").count("screw") == 1


@pytest.mark.parametrize(
    ("path", "text", "line", "added"),
    [
        ("runs.jsonl", '{"id": "a"}\r\n\r\n {"id": "b", "after": ["a", "gone"]}', 3, '\r\n{"id": "c"}\r\n'),
        ("runs.yaml", "---\nid: a\n---\n# none\n---\nid: b\nafter: [a, gone]\n", 7, "---\nid: c\n"),
    ],
)
def test_each_line_or_document_is_a_record(empty, path, text, line, added):
    configure(empty, f'[types.run]\nfiles = "{path}"\nrecords = "."\nid-field = "id"\nrefs.after = "run"\n')
    empty.write(path, text)
    finding = empty.only()
    assert (finding["line"], empty.underlined(finding).strip('"')) == (line, "gone")
    assert empty.run("new", "run", "c").status == 0
    assert empty.read(path) == text + added
    assert empty.run("fix-refs", "--map", "gone=c").status == empty.run("rename", "b", "z").status == 0
    assert empty.rules() == [] and empty.report()["summary"]["records"] == 3


def test_one_document_is_a_record_too(empty):
    configure(empty, '[types.run]\nfiles = "runs.yaml"\nrecords = "."\nid-field = "id"\n')
    empty.write("runs.yaml", "id: a\n")
    assert empty.run("rename", "a", "b").status == empty.run("new", "run", "c").status == 0
    assert empty.read("runs.yaml") == "id: b\n---\nid: c\n"


def test_a_broken_line_is_pointed_at(empty):
    configure(empty, '[types.run]\nfiles = "runs.jsonl"\nrecords = "."\n')
    empty.write("runs.jsonl", '{"id": "a"}\n{"id": "b",}\n')
    finding = empty.only()
    assert (finding["rule"], finding["line"], finding["column"]) == ("file-syntax", 2, 11)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("58.9", "58.92", True),
        ("58.96", "59.0", True),
        ("59", "59.0", True),
        ("58.91", "58.92", False),
        ("1", "1.2", False),
    ],
)
def test_fields_that_are_unique_together(empty, one, other, is_same):
    configure(empty, '[types.run]\nfiles = "runs/*"\nunique = [["model", "batch", "rate"]]\n')
    empty.write("runs/a.yaml", f"model: Big One\nbatch: 1\nrate: {one}\n")
    empty.write("runs/b.yaml", f"model: big-one\nbatch: 1\nrate: {other}\n")
    empty.write("runs/c.yaml", f"model: big-one\nbatch: 2\nrate: {other}\n")
    empty.write("runs/d.yaml", f"model: big-one\nrate: {other}\n")
    assert [each["path"] for each in empty.findings()] == (["runs/b.yaml"] if is_same else [])


@pytest.mark.parametrize(
    "expression",
    [
        'record["max-power"] == 900',
        'keys(rates) == ["fp8", "bf 16"]',
        "sum(values(rates)) == 3",
        '"fp8" in rates and rates["bf 16"] == 1',
    ],
)
def test_expressions_reach_any_key(empty, expression):
    configure(empty, '[types.part]\nfiles = "parts/*"\n')
    empty.write("parts/a.yaml", "max-power: 900\nrates: {fp8: 2, bf 16: 1}\n")
    assert empty.run("query", f'all("part")[{expression}]', "--format", "json").json == [{"record": "a"}]


def test_a_field_with_a_hyphen_can_have_working(empty):
    configure(empty, '[types.part]\nfiles = "parts/*.yaml"\n')
    empty.write("parts/a.yaml", "max-power: 900\ncores: 4\n")
    empty.write("parts/a.yaml.work", 'record["max-power"] = cores * 200\n')
    assert empty.underlined(empty.only()) == "900"


def test_a_vault(empty):
    configure(empty, '[types.note]\nfiles = ["notes/*.md", "notes/.inbox.md"]\nrefs.up = "note"\n')
    empty.write("media/plot.png", "x")
    empty.write("notes/Power.md", "![[plot.png]]\n")
    empty.write("notes/.inbox.md", '---\nup: "[[Power|the budget]]"\n---\n')
    assert empty.rules() == []
    assert empty.run("rename", "Power", "Power budget").status == 0
    assert '"[[Power budget|the budget]]"' in empty.read("notes/.inbox.md")
