"""`init --type` gives each type a schema, and sets up the records that it offered."""

import shlex

import pytest

CHIPS = {f"chip{n}": {"vendor": "acme", "cores": n} for n in range(6)}
CHIP = {"type": "object", "properties": {"vendor": {"type": "string"}, "cores": {"maximum": 9}}}


def test_every_offer_is_set_up_as_offered(empty):
    empty.write("all.json", {"chips": CHIPS, "tags": list("abcdefg"), "legend": {"cores": "how many"}})
    for number in range(3):
        empty.write(f"kits/k{number}.json", {"runs_on": {f"chip{number}": 1, "chip5": 2}, "tags": ["a"]})
    offers = [shlex.split(line)[:2] for line in empty.run("init").out.splitlines()[1:]]
    assert [option for _, option in offers] == ["tag=all.json", "chip=all.json", "kit=kits/*.json"]
    assert empty.run("init", *(word for offer in offers for word in offer)).status == 0
    summary = empty.report()["summary"]
    assert (summary["records"], summary["references"], summary["errors"]) == (16, 9, 0)
    assert empty.run("rename", "chip5", "other").status == 0


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("cores", "coers", ["schema"]),
        ("4", '"4"', ["schema"]),
        ("watts", "wats", ["schema"]),
        ("4", "4.5", []),
    ],
)
def test_a_draft_catches_slips(empty, old, new, rules):
    empty.write("chips/a.yaml", "cores: 4\npower: {watts: 1.5}\n")
    empty.write("chips/b.yaml", "cores: 8\nnote: null\n")
    assert "is a draft" in empty.run("init", "--type", "chip=chips/*.yaml").err
    assert empty.rules() == [] and empty.run("init", "--type", "chip=chips/*.yaml").status == 0
    empty.edit("chips/a.yaml", old, new)
    assert empty.rules() == rules


@pytest.mark.parametrize(
    ("path", "schema"),
    [(".schema.json", CHIP), ("all_schema.json", {"properties": {"chips": {"additionalProperties": CHIP}}})],
)
def test_a_schema_that_is_there_is_used(empty, path, schema):
    empty.write("all.json", {"chips": CHIPS})
    empty.write(path, schema)
    assert f"records pass {path}" in empty.run("init", "--type", "chip=all.json").err
    empty.edit("all.json", '"cores": 5', '"cores": 50')
    assert empty.rules() == ["schema"]


def test_a_schema_that_the_records_fail_is_passed_over(empty):
    empty.write("all.json", {"chips": CHIPS})
    empty.write("chip.schema.json", CHIP | {"required": ["year"]})
    assert "chip.schema.json was not used" in empty.run("init", "--type", "chip=all.json").err
    assert empty.rules() == []
