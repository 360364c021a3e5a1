"""A policy or a derived check that cannot be evaluated is a finding, unless another finding explains it."""

import pytest

NUMBERS = {"properties": {"cost": {"type": "number", "maximum": 100}}}


def base(kb, assertion, fields, more="", top=""):
    kb.write(
        "kbcheck.toml",
        f"preset = 'none'\n{top}\n[types.t]\nfiles = 'r/*.yaml'\nrefs.uses = 't'\n"
        f"refs.base = {{ to = 't', inherit = true }}\n[types.t.policy.p]\nassert = '{assertion}'\n{more}",
    )
    kb.write("r/a.yaml", fields)


@pytest.mark.parametrize(
    ("assertion", "fields"),
    [
        ("cost >= 0", "cost: '-5'"),
        ("cost >= 0", "cost: '2024'"),
        ("cost >= 0", "cost: {a: 1}"),
        ("cost != -5", "cost: '-5'"),
        ("cost not in [0, 1]", "cost: '1.0'"),
        ("draft != true", "draft: yes"),
        ("cost * 2 > 0", "{}"),
        ("1 / cost > 0", "cost: 0"),
        ("len(name) < 3", "name: abcdef"),
        ('not matches(code, "^12")', "code: 1234"),
        ("[[gone]].cost > 0", "{}"),
        ("has(records(see))", "see: gone"),
    ],
)
def test_it_is_a_finding_of_the_policys_severity(empty, assertion, fields):
    base(empty, assertion, fields, "severity = 'warning'")
    found = empty.only()
    assert (found["rule"], found["severity"], "cannot be evaluated" in found["message"]) == (
        "policy",
        "warning",
        True,
    )


@pytest.mark.parametrize(
    ("assertion", "fields"),
    [
        ('limit == "none" or limit > 0', "limit: 5"),
        ('limit == "none" or limit > 0', "limit: none"),
        ('v in ["1", 1]', "v: 1"),
        ('v in [1, "1"]', "v: '1'"),
        ('mode in modes and "c" not in modes and len(modes) == 2', "mode: a\nmodes: {a: 1, b: 2}"),
        ("not has(modes) and len([name]) == 1", "modes: {}\nname: abc"),
        ("day < today()", "day: 2020-01-02"),
    ],
)
def test_what_can_be_evaluated_holds(empty, assertion, fields):
    base(empty, assertion, fields)
    assert empty.rules() == []


@pytest.mark.parametrize(
    ("assertion", "fields", "rule"),
    [
        ("cost >= 0", "cost: '-5'", "schema"),
        ("has(records(uses))", "uses: gone", "ref-dangling"),
        ("has(records(uses))", "uses: {a: 1}", "ref-dangling"),
        ("cost >= 0", "base: gone", "ref-dangling"),
        ("cost * 2 >= 0", "base: gone", "ref-dangling"),
    ],
)
def test_another_finding_explains_it_unless_that_is_off(empty, assertion, fields, rule):
    empty.write("schemas/t.schema.json", NUMBERS)
    base(empty, assertion, fields, top=f"severity.{rule} = 'off'")
    assert empty.rules() == ["policy"]
    base(empty, assertion, fields)
    assert (empty.rules(), empty.rules("--select", "policy")) == ([rule], [])
    empty.run("baseline")
    assert empty.rules() == []


def test_a_fault_in_another_record_explains_it(empty):
    empty.write("schemas/t.schema.json", NUMBERS)
    base(empty, "max(records(uses).cost) > 0", "uses: b", "when = 'has(uses)'")
    for fields, rule in (("cost: low", "schema"), ("cost: [", "file-syntax"), ("{}", "policy")):
        empty.write("r/b.yaml", fields)
        assert empty.rules() == [rule]


@pytest.mark.parametrize(
    ("assertion", "fields"),
    [
        ("cost + price >= 0", "cost: 101\nprice: '-5'"),
        ("cost >= 0 and price >= 0", "cost: low\nprice: -5"),
        ("has(records(uses)) and price >= 0", "uses: gone\nprice: -5"),
        ("cost >= 0 and price >= 0", "base: gone\nprice: -5"),
    ],
)
def test_a_finding_hides_no_fault_in_another_field(empty, assertion, fields):
    empty.write("schemas/t.schema.json", NUMBERS)
    base(empty, assertion, fields)
    assert empty.rules("--select", "policy") == ["policy"]


def test_a_reference_is_followed_as_its_field_says(empty):
    base(empty, "has(records(uses))", "uses: [7]", "when = 'has(uses)'\n[types.u]\nfiles = 'u/*.yaml'")
    empty.write("r/7.yaml", "{}")
    empty.write("u/7.yaml", "{}")
    assert empty.rules() == []


def test_a_derived_check_is_explained_alike_and_may_lack_an_input(empty):
    base(empty, "true", "x: 1\ncost: low", "[types.t.derived.d]\nfield = 'x'\nequals = 'cost'")
    empty.write("r/b.yaml", "x: 1")
    assert [(found["rule"], found["field"]) for found in empty.findings()] == [("claim-derived", "cost")]
    empty.write("schemas/t.schema.json", NUMBERS)
    assert empty.rules() == ["schema"]


@pytest.mark.parametrize(
    ("rows", "rules"),
    [
        ("- {usd: 1, day: 1}\n- {usd: 3, day: 1}", ["policy"]),
        ("- {usd: 1, day: 1}\n- {usd: 3, day: 2}", []),
        ("- {usd: 9, day: 1}\n- {usd: 2, day: 1}\n- {usd: 1, day: 1}", []),
    ],
)
def test_a_change_to_a_record_with_no_id(empty, rows, rules):
    empty.write(
        "kbcheck.toml",
        "preset = 'none'\n[types.t]\nfiles = 'p.yaml'\nrecords = '.'\n"
        "policy.p = { when = 'changed(usd)', assert = 'changed(day)' }",
    )
    empty.write("p.yaml", "- {usd: 1, day: 1}\n- {usd: 2, day: 1}")
    empty.git("init", "-q")
    empty.commit()
    empty.write("p.yaml", rows)
    assert empty.rules("--since", "HEAD") == rules
