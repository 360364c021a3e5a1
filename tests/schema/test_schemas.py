import jsonschema
import pytest

DRAFT_7 = "http://json-schema.org/draft-07/schema#"

DRAFTS = [f"http://json-schema.org/draft-0{n}/schema#" for n in (3, 4, 6, 7)]
DRAFTS += [f"https://json-schema.org/draft/{date}/schema" for date in ("2019-09", "2020-12")]


def engine(kb, schema, fields):
    kb.write("schemas/engine.schema.json", schema)
    kb.write("data/engines/e.yaml" if isinstance(fields, str) else "data/engines/e.json", fields)
    return kb.findings()


@pytest.mark.parametrize("draft", DRAFTS)
def test_every_draft(empty, draft):
    (finding,) = engine(empty, {"$schema": draft, "properties": {"n": {"type": "integer"}}}, "n: many\n")
    assert (finding["field"], empty.underlined(finding)) == ("n", "many")


@pytest.mark.parametrize(
    "record",
    [
        {},
        {"a": 4},
        {"a": 3},
        {"a": "x"},
        {"a": 4, "b": None},
        {"a": 4, "b": 1},
        {"a": 4, "b": 1, "c": []},
        {"a": 400},
    ],
)
def test_draft_3_agrees_with_jsonschema(empty, record):
    schema = {
        "$schema": DRAFTS[0],
        "properties": {
            "a": {"required": True, "type": [{"type": "integer", "divisibleBy": 2}, "string"]},
            "b": {"disallow": "null"},
        },
        "dependencies": {"b": "c"},
        "extends": {"properties": {"a": {"maximum": 100}, "c": {"type": "any"}}},
    }
    assert (engine(empty, schema, record) == []) == jsonschema.Draft3Validator(schema).is_valid(record)


@pytest.mark.parametrize(
    ("field_schema", "written"),
    [
        ({"type": "string"}, "2024-01-02"),
        ({"type": "number"}, "1e12"),
        ({"const": "no"}, "no"),
        ({"const": 10}, "010"),
        ({"multipleOf": 0.01}, "1.11"),
        ({"required": ["12"]}, "{12: x}"),
    ],
)
def test_yaml_is_1_2_and_numbers_are_exact(empty, field_schema, written):
    assert engine(empty, {"properties": {"f": field_schema}}, f"f: {written}\n") == []


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"bound_by": "memroy"}, "did you mean `memory`?"),
        ({"scales_wit": []}, "did you mean `scales_with`?"),
        ({"confidence": "0,5"}, "use a decimal point"),
        ({"confidence": "0.5"}, "remove the quotes"),
        ({"confidence": "192 GB"}, "the unit `GB`"),
        ({"updated": "3 Oct 2026"}, "write 2026-10-03"),
        ({"updated": "25/12/2026"}, "write 2026-12-25"),
        ({"updated": "01/02/2026"}, "either way round"),
        ({"updated": "2026-02-30"}, "no such day"),
        ({"scales_with": "batch"}, "a list of one item"),
    ],
)
def test_near_misses_name_their_cause(kb, fields, advice):
    kb.flop("decode", **fields)
    assert advice in kb.only()["help"]


def test_a_misspelt_required_field_is_one_fault(kb):
    kb.flop("decode")
    kb.edit("data/flops/decode.json", '"bound_by"', '"bound_bye"')
    assert kb.underlined(kb.only()) == '"bound_bye"'


BRANCHES = [
    {
        "properties": {"kind": {"const": "gpu"}, "watts": {"type": "number"}},
        "required": ["kind", "watts"],
        "type": "object",
    },
    {
        "properties": {"kind": {"const": "link"}, "lanes": {"type": "integer"}},
        "required": ["kind", "lanes"],
        "type": "object",
    },
    {"type": "null"},
]


@pytest.mark.parametrize(
    ("part", "field", "words"),
    [
        ({"kind": "link", "lanes": "x16"}, "part.lanes", "a whole number"),
        ({"kind": "gpu"}, "part.watts", "missing"),
        ({"kind": "lnk", "lanes": 4}, "part.kind", "not an allowed value"),
        (3, "part", "a mapping or null"),
    ],
)
def test_one_of_reports_the_branch_that_was_meant(empty, part, field, words):
    (finding,) = engine(empty, {"properties": {"part": {"oneOf": BRANCHES}}}, {"part": part})
    assert finding["field"] == field
    assert words in finding["message"]


@pytest.mark.parametrize(
    "reference", ["common.json", "https://example.com/s/common.json", "https://example.com/named"]
)
def test_references_resolve_locally(empty, reference):
    empty.write("schemas/common.json", {"$id": "https://example.com/named", "type": "integer"})
    schema = {"$id": "https://example.com/s/engine.json", "properties": {"n": {"$ref": reference}}}
    assert [finding["field"] for finding in engine(empty, schema, "n: x\n")] == ["n"]


@pytest.mark.parametrize(
    ("schema", "position"),
    [
        ('{\n "type": "object",\n}', "2:18"),
        ('{\n "properties": {\n  "a": {"type": "strin"}}}', "3:17"),
        ('{\n "$ref": "https://example.invalid/x.json"}', "2:10"),
        ('{\n "$ref": "../../outside.json"}', "2:10"),
        ('{\n "$ref": "#/nowhere"}', "2:10"),
        ('{\n "pattern": "("}', "2:13"),
    ],
)
def test_a_broken_schema_exits_2_with_its_position(kb, schema, position):
    kb.write("../outside.json", "{}")
    kb.write("schemas/engine.schema.json", schema)
    result = kb.run("check")
    assert result.status == 2
    assert f"schemas/engine.schema.json:{position}: broken schema" in result.err


@pytest.mark.parametrize("pattern", ["^(a+)+$", r"^(?=(a+)+$)(a+)+\1$"])
def test_a_backtracking_pattern_ends(empty, pattern):
    schema = {"properties": {"f": {"pattern": pattern}}, "patternProperties": {pattern: {}}}
    assert len(engine(empty, schema, {"f": "a" * 60 + "b", "a" * 60 + "b": 1})) == 1


def test_the_roots_schema_wins_and_makes_a_type(kb):
    kb.write("schemas/accelerator.schema.json", {"required": ["tdp_w"]})
    kb.write("schemas/power_supply.schema.json", {"required": ["watts"]})
    kb.write("data/power-supplies/psu.json", {"id": "psu"})
    assert [finding["field"] for finding in kb.findings()] == ["tdp_w"] * 3 + ["watts"]


def test_an_unknown_format_is_said(empty):
    assert engine(empty, {"properties": {"f": {"format": "semver"}}}, "f: x\n") == []
    assert "`semver` is unknown" in empty.run("check").err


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
