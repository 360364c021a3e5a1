"""Each key of the configuration either changes what a broken record gets, or is known to ask for no check."""

import tomllib

import pytest

from validator.config import reader, refs

TYPE = '[types.t]\nfiles = "r/*.yaml"\n'
POLICY = TYPE + "[types.t.policy.p]\n"
CHECK = TYPE + '[types.t.derived.d]\nfield = "x"\n'
OTHER = '[types.u]\nfiles = "u/*.yaml"\n'
REFS = TYPE + 'refs.to-a = "t"\n'
POWER = TYPE + 'units.power = "W"\n'
PROSE = {"r/zeta-9.yaml": "power: 700", "docs/a.md": "The zeta-9 has a draw of 350 W."}
SCHEMA = '{"required": ["name"]}'


def record(text):
    return {"r/a.yaml": text}


# The key, a configuration that has it, files that break it, and the finding that they get.
CASES = [
    ("data", 'data = "d"\n' + TYPE, {"d/a.yaml": "x: 1"}, "file-stray"),
    ("documents", 'documents = "p/*.md"\n' + TYPE, {"p/a.md": "[[gone]]"}, "ref-link"),
    ("documents", 'documents = "p/*.{md,adoc}"\n' + TYPE, {"p/a.adoc": "[[gone]]"}, "file-stray"),
    ("schemas", 'schemas = "s"\n' + TYPE, {"s/t.schema.json": SCHEMA}, "schema"),
    ("packaged-schemas", 'packaged-schemas = true\n[types.source]\nfiles = "r/*.yaml"', {}, "schema"),
    ("unique-ids", 'unique-ids = "global"\n' + TYPE + OTHER, {"u/b.yaml": "x: 1"}, "id-duplicate"),
    ("every-type", TYPE + '[every-type]\nrefs.to-a = "t"', record("to-a: gone"), "ref-dangling"),
    ("names", 'names.brands = ["acme"]\n' + REFS, {"r/acme-z9.yaml": "to-a: z9"}, "ref-bare-name"),
    ("files", TYPE, record("x: ["), "file-syntax"),
    ("schema", TYPE + 'schema = "s.json"', {"s.json": SCHEMA}, "schema"),
    (
        "id-field",
        TYPE + 'id-field = "m.id"',
        {"r/b.yaml": "m: {id: x}"} | record("m: {id: x}"),
        "id-duplicate",
    ),
    ("id-matches-file", TYPE + 'id-field = "id"\nid-matches-file = true', record("id: z"), "id-mismatch"),
    ("id-matches-file", TYPE + 'id-field = "id"\nid-matches-file = true', record("id: 1.5"), "id-mismatch"),
    ("type-field", TYPE + 'type-field = "is"', record("is: u"), "id-mismatch"),
    ("type-field", TYPE + 'type-field = "is"', record("is: [t]"), "id-mismatch"),
    ("type-field", TYPE + 'type-field = "m.is"', record("m: {is: u}"), "id-mismatch"),
    (
        "id-from",
        '[types.t]\nfiles = "r/**/*.yaml"\nid-from = "path"\nrefs.to-a = "t"',
        {"r/x/c.yaml": "to-a: y/c"},
        "ref-dangling",
    ),
    ("records", REFS + 'records = "*"', {"r/b.yaml": "b: {to-a: gone}"}, "ref-dangling"),
    ("name-fields", REFS + 'name-fields = "m.name"', record("m: {name: Zed}\nto-a: Zed"), "ref-bare-name"),
    ("alias-fields", REFS + 'alias-fields = "aka"', record("aka: [Zed]\nto-a: Zed"), "ref-bare-name"),
    ("brand-field", REFS + 'brand-field = "by"', {"r/acme-z9.yaml": "by: acme\nto-a: z9"}, "ref-bare-name"),
    ("codename-fields", REFS + 'codename-fields = "code"', record("code: zed\nto-a: zed"), "ref-codename"),
    ("claims-field", TYPE + 'claims-field = "c"', record("c: [{expr: 1 + 1, equals: 3}]"), "claim-declared"),
    ("claims-field", TYPE + 'claims-field = "c"', record("c: {expr: 1 + 1, equals: 3}"), "claim-declared"),
    ("units", POWER + 'policy.p.assert = "power < 1 kW"', record("power: 1001"), "policy"),
    (
        "own-units",
        POWER + 'own-units.power = "u"',
        record("power: 1\nu: kW\nclaims: [{expr: power, equals: 1 W}]"),
        "claim-declared",
    ),
    ("defaults", TYPE + 'defaults.x = 5\npolicy.p.assert = "x != 5"', {}, "policy"),
    ("facts", POWER + 'facts.power = ["draw"]', PROSE, "claim-fact"),
    ("cues", POWER + 'facts.power.cues = ["draw"]', PROSE, "claim-fact"),
    (
        "by-unit",
        POWER + "facts.power.by-unit = true",
        PROSE | {"docs/a.md": "The zeta-9 has 350 W."},
        "claim-fact",
    ),
    ("unique", TYPE + 'unique = "m.n"', record("m: {n: A}") | {"r/b.yaml": "m: {n: a}"}, "record-duplicate"),
    (
        "unique",
        TYPE + 'unique = "m"',
        record("m: {n: 1, o: 2}") | {"r/b.yaml": "m: {o: 2, n: 1}"},
        "record-duplicate",
    ),
    ("unique-exact", TYPE + 'unique-exact = "n"', record("n: A") | {"r/b.yaml": "n: A"}, "record-duplicate"),
    ("must-be-cited", TYPE + "must-be-cited = true", {}, "record-uncited"),
    ("refs", REFS, record("to-a: {id: b}"), "ref-dangling"),
    ("to", TYPE + 'refs.x.to = "u"\n' + OTHER, record("x: b"), "ref-wrong-type"),
    ("acyclic", TYPE + 'refs.x = { to = "t", acyclic = true }', record("x: a"), "ref-cycle"),
    ("codenames-in", TYPE + 'refs.x = { to = "t", codenames-in = "y" }', record("y: [gone]"), "ref-dangling"),
    ("pattern", TYPE + "refs.x = { to = 't', pattern = '\\w+' }", record("x: b, gone"), "ref-dangling"),
    ("pattern", TYPE + "refs.x = { to = 't', pattern = '\\w+' }", record("x: {id: gone}"), "ref-dangling"),
    ("keys", TYPE + "refs.x = { to = 't', keys = true }", record("x: {gone: 1}"), "ref-dangling"),
    ("file", TYPE + 'refs.x.file = "i/{}.png"', record("x: gone"), "ref-dangling"),
    (
        "inherit",
        TYPE + 'refs.x = { to = "t", inherit = true }\npolicy.p.assert = "not (x and y)"',
        record("x: b") | {"r/b.yaml": "y: true"},
        "policy",
    ),
    ("assert", POLICY + 'assert = "not has(x)"', record("x: 1"), "policy"),
    ("when", POLICY + 'assert = "false"\nwhen = "x == 1"', record("x: 1"), "policy"),
    ("when", POLICY + 'assert = "false"\nwhen = "x == 1"', record("x: '1'"), "policy"),
    ("each", POLICY + 'assert = "x > 0"\neach = "m.rows"', record("m: {rows: [{x: 1}, {x: 0}]}"), "policy"),
    ("each", POLICY + 'assert = "x > 0"\neach = "rows"', record("rows: [{x: 1}, 0]"), "policy"),
    ("each", POLICY + 'assert = "x > 0"\neach = "rows"', record("rows: [[{x: 0}]]"), "policy"),
    ("equals", CHECK + 'equals = "y * 2"', record("x: 9\ny: 1"), "claim-derived"),
    ("equals", CHECK + 'equals = "y * 2"', record("x: 2\ny: one"), "claim-derived"),
    ("equals", CHECK + 'equals = "2 W"', record("x: 2"), "claim-derived"),
    ("equals", CHECK + 'equals = "[[gone]].x"', record("x: 2"), "claim-derived"),
    ("at-most", CHECK + 'at-most = "1"', record("x: 9"), "claim-derived"),
    ("at-least", CHECK + 'at-least = "1"', record("x: '-9'"), "claim-derived"),
    (
        "field",
        TYPE + 'derived.d = { field = "m.x", at-most = "y" }',
        record("m: {x: 9}\ny: 1"),
        "claim-derived",
    ),
    ("value", CHECK + 'value = "x * 9"\nat-most = "5"', record("x: 1"), "claim-derived"),
    ("each", CHECK + 'each = "m.rows"\nat-most = "1"', record("m: {rows: [{x: 9}]}"), "claim-derived"),
    ("each", CHECK + 'each = "rows"\nat-most = "1"', record("rows: [9]"), "claim-derived"),
    ("tolerance", CHECK + 'equals = "1.04"\ntolerance = "0%"', record("x: 1.0"), "claim-derived"),
    (
        "unchecked-when",
        CHECK + 'at-most = "1"\nunchecked-when.big = "y > 1"',
        record("x: 9\ny: a"),
        "claim-derived",
    ),
    (
        "after",
        CHECK + 'at-least = "1"\n[types.t.derived.e]\nfield = "x"\nat-most = "2"\nafter = "d"',
        record("x: 9"),
        "claim-derived",
    ),
    (
        "severity",
        'severity.working-missing = "error"\n' + TYPE,
        {"docs/a.md": "It draws 350 W."},
        "working-missing",
    ),
    (
        "needs-evidence",
        'severity.working-missing = "error"\n' + TYPE + 'needs-evidence = ["x"]',
        record("x: 1"),
        "working-missing",
    ),
    (
        "overrides",
        'severity.ref = "off"\n' + REFS + '[[overrides]]\nfiles = "r"\nseverity.ref = "error"',
        record("to-a: gone"),
        "ref-dangling",
    ),
]
# These only hold other keys, word a finding, serve another command, or take something out of a check.
NO_CHECKS = "preset types policy derived label also-called message help what new exclude unless row-words"


def test_no_key_is_left_out():
    tables = (
        reader.TOP_KEYS,
        reader._TYPE_KEYS,
        reader._FACT_KEYS,
        reader._POLICY_KEYS,
        reader._DERIVED_KEYS,
    )
    assert set(" ".join((*tables, refs._KEYS)).split()) == {key for key, *_ in CASES} | set(NO_CHECKS.split())


def _has_key(value, key):
    if isinstance(value, list):
        return any(_has_key(item, key) for item in value)
    return isinstance(value, dict) and (key in value or _has_key(list(value.values()), key))


@pytest.mark.parametrize(("key", "settings", "files", "rule"), CASES, ids=[key for key, *_ in CASES])
def test_a_record_that_breaks_a_key_is_found(empty, key, settings, files, rule):
    assert _has_key(tomllib.loads(settings), key)
    empty.write("kbcheck.toml", 'preset = "none"\n' + settings)
    for path, text in ({"r/b.yaml": "{}"} | files).items():
        empty.write(path, text)
    found = empty.rules()
    assert rule in found
    assert empty.rules() == found, "the cache changes the result"


@pytest.mark.parametrize(
    "settings",
    [
        "id-matches-file = true",
        'id-matches-file = true\nid-field = "id"\nrecords = "."',
        'claims-field = "m.claims"',
    ],
)
def test_a_check_that_could_never_run_is_refused(empty, settings):
    empty.write("kbcheck.toml", 'preset = "none"\n' + TYPE + settings)
    empty.write("r/a.yaml", "{}")
    result = empty.run("check")
    assert (result.status, "kbcheck.toml:4:1" in result.err) == (2, True)
