"""Changes that weaken the gate in a roundabout way, and changes that only seem to."""

import pytest

GATE = ("check", "--since", "HEAD", "--fail-on-loosening", "--fail-on-waiver")
PARTS = 'preset = "none"\n[types.part]\nfiles = "parts/*.yaml"\nrefs.uses = "part"\n'


def based_on(kb, files):
    for path, content in files.items():
        kb.write(path, content)
    kb.git("init", "-q", "-b", "main")
    kb.commit()


@pytest.mark.parametrize(
    ("old", "new", "is_looser"),
    [
        ("parts/*.yaml", "parts/*.{yaml,yml}", False),
        ("parts/*.yaml", "parts/**/*.yaml", False),
        ("parts/*.yaml", "parts/*.y*ml", False),
        ("parts/[a-m]*.yaml", "parts/[a-z]*.yaml", False),
        ("parts/**/*.yaml", "parts/**", False),
        ("parts/*.{yaml,yml}", "parts/*.yaml", True),
        ("parts/**/*.yaml", "parts/*.yaml", True),
        ("parts/*.yaml", "parts/?.yaml", True),
        ("parts/*.yaml", "parts/[!z]*.yaml", True),
    ],
)
def test_another_glob_for_a_type(empty, old, new, is_looser):
    based_on(empty, {"kbcheck.toml": PARTS.replace("parts/*.yaml", old), "parts/a.yaml": "name: A\n"})
    empty.edit("kbcheck.toml", old, new)
    assert empty.run(*GATE).status == is_looser


@pytest.mark.parametrize(
    ("old", "new", "is_looser"),
    [
        ('exclude = ["drafts"]', 'exclude = ["drafts/old/*.md"]', False),
        ('exclude = ["drafts/**"]', 'exclude = ["drafts/"]', False),
        ('exclude = ["drafts/old"]', 'exclude = ["drafts"]', True),
        ('documents = "docs/*.md"', 'documents = "docs/**"', False),
        ('documents = "docs/*.md"', 'documents = "docs/?.md"', True),
        ('documents = "docs/**"', 'documents = "docs/*.md"', True),
        ("", 'severity.claim = "off"', True),
        (None, 'severity.claim = "off"', True),
        (None, 'severity.ref-link = "error"', False),
    ],
)
def test_a_base_of_documents_alone(empty, old, new, is_looser):
    files = {"docs/a.md": "# A\n"}
    if old is not None:
        files["kbcheck.toml"] = f'preset = "none"\n{old}\n'
    based_on(empty, files)
    empty.write("kbcheck.toml", f'preset = "none"\n{new}\n')
    result = empty.run(*GATE)
    assert (result.status, "counts as new" in result.err) == (is_looser, False)


def test_a_new_way_to_inherit(empty):
    based_on(empty, {"kbcheck.toml": PARTS, "parts/a.yaml": "name: A\n"})
    for reference, status in (('"part"', 0), ('{ to = "part", inherit = true }', 1)):
        empty.write("kbcheck.toml", f"{PARTS}refs.base = {reference}\n")
        assert empty.run(*GATE).status == status


@pytest.mark.parametrize(("status", "is_looser"), [({"enum": ["draft"]}, False), ({}, True)])
@pytest.mark.parametrize("moves_the_type_too", [False, True])
def test_a_shared_schema_that_moves(empty, status, is_looser, moves_the_type_too):
    own = {"properties": {"status": {"$ref": "common.json#/$defs/status"}}}
    files = {"kbcheck.toml": PARTS, "parts/a.yaml": "status: draft\n", "schemas/part.schema.json": own}
    based_on(empty, files | {"schemas/common.json": {"$defs": {"status": {"enum": ["draft"]}}}})
    empty.write("schemas/more/common.json", {"$defs": {"status": status}})
    if moves_the_type_too:
        empty.write("schemas/more/part.json", own)
        empty.write("kbcheck.toml", PARTS + 'schema = "schemas/more/part.json"\n')
    else:
        empty.edit("schemas/part.schema.json", "common", "more/common")
    assert empty.run(*GATE).status == is_looser


@pytest.fixture
def repaid(empty):
    empty.write("kbcheck.toml", PARTS)
    empty.write("parts/a.yaml", "uses: [nope]\nname: A\nsize: 1\nkind: k\n")
    empty.run("baseline")
    empty.edit("parts/a.yaml", "[nope]", "[]")
    based_on(empty, {})
    return empty


@pytest.mark.parametrize("base", [("--since", "HEAD"), ("--staged",)])
@pytest.mark.parametrize("name", ["a", "b"])
def test_a_repaid_debt_comes_back_neither_by_a_rename_nor_by_a_waiver(repaid, name, base):
    repaid.run("rename", "a", name)
    repaid.edit(f"parts/{name}.yaml", "[]", "[nope]")
    repaid.git("add", "-A")
    assert repaid.rules(*base) == ["ref-dangling"]
    repaid.run("waive", f"parts/{name}.yaml:1", "--reason", "Fine.")
    repaid.git("add", "-A")
    assert (repaid.run("check", *base).status, repaid.run("check", *base, "--fail-on-waiver").status) == (
        0,
        1,
    )


def test_pruning_one_of_two_like_entries_leaves_the_other_in_force(empty):
    empty.write("kbcheck.toml", PARTS)
    empty.write("parts/a.yaml", "uses: [nope, nope]\n")
    empty.run("baseline")
    based_on(empty, {"parts/a.yaml": "uses: [nope]\n"})
    empty.run("baseline", "--prune")
    assert empty.run(*GATE).status == 0


def entry_by_name(policy):
    return {"version": 1, "entries": [{"record": "part/a", "rule": "policy", "field": "", "value": policy}]}


def test_a_policy_on_a_field_named_before_is_covered_by_its_name(empty):
    files = {
        "kbcheck.toml": PARTS + 'policy.gain.assert = "after < before"\n',
        "parts/a.yaml": "before: 1\nafter: 2\n",
    }
    based_on(empty, files | {"kbcheck-baseline.json": entry_by_name("gain")})
    empty.edit("parts/a.yaml", "2", "3")
    assert (empty.run("check").status, empty.run(*GATE).status) == (0, 0)


def test_a_name_alone_covers_no_fault_of_a_change(empty):
    files = {
        "kbcheck.toml": PARTS + 'policy.kept.assert = "not changed(size)"\n',
        "parts/a.yaml": "size: 1\n",
    }
    based_on(empty, files | {"kbcheck-baseline.json": entry_by_name("kept")})
    empty.edit("parts/a.yaml", "1", "2")
    assert empty.rules("--since", "HEAD") == ["policy"]
