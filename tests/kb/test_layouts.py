"""Every command, on every format and on files of many records."""

import json
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types as lsp

from tests.editor import in_editor
from validator.syntax.document import Document, value_at

NOTES = "The Beta has 80 GB of memory. So 2 x 4 = 8."
_TYPE = 'preset = "none"\n[types.t]\nrefs.uses = "t"\nname-fields = "title"\nunits.vram = "GB"\nfacts.vram = ["memory"]\n'
_YAML = f"uses: [beta]  # kept\nnotes: {NOTES}\n", "title: Beta\nvram: 80\n"
_TOML = f"uses = ['beta']  # kept\nnotes = \"{NOTES}\"\n", 'title = "Beta"\nvram = 80\n'
_VALUES = {"uses": ["beta"], "notes": NOTES}, {"title": "Beta", "vram": 80}


def _indented(text):
    return "".join(f"  {line}\n" for line in text.splitlines())


# The records `alpha` and `beta`, of which the first refers to the second and quotes it.
LAYOUTS = {
    "toml": ('files = "r/*.toml"', {"r/alpha.toml": _TOML[0], "r/beta.toml": _TOML[1]}),
    "front matter": (
        'files = "r/*.md"',
        {"r/alpha.md": f"---\nuses: [beta]\n---\n\n{NOTES}\n", "r/beta.md": f"+++\n{_TOML[1]}+++\n"},
    ),
    "folders": (
        'files = "r/*/meta.yaml"\nid-from = "path"',
        {"r/alpha/meta.yaml": _YAML[0], "r/beta/meta.yaml": _YAML[1]},
    ),
    "yaml list": (
        'files = "r/all.yaml"\nrecords = "things"\nid-field = "id"',
        {"r/all.yaml": f"things:\n- id: alpha\n{_indented(_YAML[0])}\n- id: beta\n{_indented(_YAML[1])}"},
    ),
    "yaml mapping": (
        'files = "r/all.yaml"\nrecords = "*"',
        {"r/all.yaml": f"alpha:\n{_indented(_YAML[0])}beta:\n{_indented(_YAML[1])}"},
    ),
    "json list": (
        'files = "r/all.json"\nrecords = "."\nid-field = "meta.id"',
        {
            "r/all.json": json.dumps(
                [
                    {"meta": {"id": name}} | value
                    for name, value in zip(("alpha", "beta"), _VALUES, strict=True)
                ],
                indent=2,
            )
        },
    ),
    "toml list": (
        'files = "r/all.toml"\nrecords = "things"\nid-field = "id"',
        {"r/all.toml": f'[[things]]\nid = "alpha"\n{_TOML[0]}\n[[things]]\nid = "beta"\n{_TOML[1]}'},
    ),
    "toml mapping": (
        'files = "r/all.toml"\nrecords = "*"',
        {"r/all.toml": f"[alpha]\n{_TOML[0]}\n[beta]\n{_TOML[1]}[beta.more]\nx = 1\n"},
    ),
}


@pytest.fixture(params=[(name, end) for name in LAYOUTS for end in ("\n", "\r\n")], ids=repr)
def base(request, empty):
    settings, files = LAYOUTS[request.param[0]]
    empty.write("kbcheck.toml", f"{_TYPE}{settings}\n")
    for path, text in files.items():
        empty.write(path, text.replace("\n", request.param[1]))
    empty.alpha, empty.beta = min(files), max(files)
    empty.git("init", "-q")
    empty.commit()
    return empty


def break_reference(base):
    base.write(base.alpha, base.read(base.alpha).replace("beta", "BETA", 1))


def test_findings_stand_where_they_are_written(base):
    report = base.report()
    assert (report["findings"], report["summary"]["records"], report["summary"]["references"]) == ([], 2, 1)
    break_reference(base)
    base.edit(base.alpha, "= 8.", "= 9.")
    base.edit(base.alpha, "80 GB", "40 GB")
    for options in ((), ("--since", "HEAD"), ("--tracked",)):
        found = [(f["record"], base.underlined(f).strip("'\"")) for f in base.findings(*options)]
        assert found == [("t/alpha", "BETA"), ("t/alpha", "40 GB"), ("t/alpha", "2 x 4 = 9")]
    base.run("baseline")
    assert base.findings() == []


def test_a_repair_and_a_rename_change_no_other_byte(base):
    before = base.snapshot()
    break_reference(base)
    assert (base.run("fix-refs").status, base.snapshot()) == (0, before)
    assert base.run("rename", "beta", "gamma").status == 0
    assert base.snapshot() == {
        path.replace("beta", "gamma"): content.replace(b"beta", b"gamma") for path, content in before.items()
    }
    assert base.findings() == []


def test_a_corrected_field_reaches_its_copy_and_its_working(base):
    base.edit(base.alpha, "2 x 4 = 8.", "two hold 160 GB.")
    assert base.run("work", base.alpha).status == 0
    assert "So two hold {" in base.read(base.alpha + ".work")
    base.write(base.alpha + ".work", '"two hold {both}"\nboth = 2 * [[beta]].vram\n')
    base.commit()
    base.write(base.beta, base.read(base.beta).replace("80\n", "96\n").replace("80\r", "96\r"))
    assert set(base.rules("--since", "HEAD")) == {"claim-stale", "claim-working"}
    base.run("fix-figures")
    assert ("96 GB of memory. So two hold 192 GB" in base.read(base.alpha), base.findings("--tracked")) == (
        True,
        [],
    )


def test_a_new_record(base):
    before = base.snapshot()
    assert base.run("new", "t", "delta", "--set", 'uses=["alpha"]', "--set", "title=Δ: 1").status == 0
    summary = base.report("--strict")["summary"]
    assert (summary["records"], summary["references"], summary["errors"]) == (3, 2, 0)
    assert all(base.snapshot()[path].startswith(content.rstrip(b"]\r\n")) for path, content in before.items())


def test_a_draft(base):
    from validator import api

    report = api.check_draft(base.root, base.alpha, base.read(base.alpha).replace("= 8.", "= 9."))
    assert [finding.record for finding in report.findings] == ["t/alpha"]


@pytest.mark.parametrize("name", ["front matter", "toml mapping"])
def test_the_editor(empty, name):
    settings, files = LAYOUTS[name]
    empty.write("kbcheck.toml", f"{_TYPE}{settings}\n")
    for path, text in files.items():
        empty.write(path, text)
    path, text = next(iter(files.items()))

    async def steps(editor):
        editor.type(path, text.replace("= 8.", "= 9."))
        assert [each.code for each in await editor.diagnostics(path)] == ["claim-equation"]
        spot = editor.at(path, "bet")
        (home,) = await editor.client.text_document_definition_async(lsp.DefinitionParams(*spot))
        assert (home.uri, home.range.start.line) == (editor.uri([*files][-1]), 4 * (len(files) == 1))
        (use,) = await editor.client.text_document_references_async(
            lsp.ReferenceParams(lsp.ReferenceContext(False), *spot)
        )
        assert (use.uri, use.range.start.line) == (editor.uri(path), spot[1].line)

    in_editor(empty.root, steps)


def configure(kb, *lines):
    kb.write("kbcheck.toml", "\n".join(['preset = "none"', "[types.t]", *lines, ""]))


def test_a_list_may_be_reordered_and_one_record_hides_no_other(empty):
    configure(empty, 'files = "all.json"', 'records = "."', 'id-field = "id"', 'refs.uses = "t"')
    records = [{"id": 7, "uses": "gone"}, "text", {"uses": ["7", "lost"]}, {"id": "b", "uses": 7}]
    empty.write("all.json", records)
    assert empty.rules() == ["ref-dangling", "file-syntax", "id-mismatch", "ref-dangling"]
    empty.run("baseline")
    empty.write("all.json", records[::-1])
    assert empty.findings() == []


def test_a_list_that_does_not_parse_makes_none_of_its_records_dangle(empty):
    configure(
        empty, 'files = "all.yaml"', 'records = "*"', "[types.u]", 'files = "u/*.yaml"', 'refs.uses = "t"'
    )
    empty.write("all.yaml", "alpha: {\n")
    empty.write("u/a.yaml", "uses: [alpha, gone]\n")
    assert [(f["rule"], f["value"]) for f in empty.findings()][1:] == [("ref-dangling", "gone")]


def test_two_records_of_one_list_are_not_merged(empty):
    configure(empty, 'files = "all.yaml"', 'records = "*"')
    empty.write("all.yaml", "a: {x: 1}\nb: {x: 1}\n")
    before, result = empty.snapshot(), empty.run("rename", "a", "b", "--merge")
    assert (result.status, "nothing was changed" in result.err, empty.snapshot()) == (2, True, before)


def test_one_file_may_keep_two_types_and_be_large(empty):
    configure(
        empty,
        'files = "all.json"',
        'records = "a.*"',
        "[types.u]",
        'files = "all.json"',
        'records = "b"',
        'refs.to_a = "t"',
    )
    empty.write("all.json", {"a": {"x": {"pad": "p" * 3_000_000}}, "b": [{"to_a": "x"}, {"to_a": "y"}]})
    assert (empty.only()["value"], empty.report()["summary"]["records"]) == ("y", 3)


def test_ids_with_slashes(empty):
    configure(empty, 'files = "p/*/models/**/*.toml"', 'id-from = "path"', 'refs.base = "t"')
    empty.write("p/acme/models/big/v1.5.toml", "")
    empty.write("p/other/models/x.toml", 'base = "acme/big/v1.5"\nnotes = "See [[t/acme/big/v1.5]]."\n')
    assert empty.run("rename", "acme/big/v1.5", "zeta/v2").status == 0
    assert empty.read("p/other/models/x.toml") == 'base = "zeta/v2"\nnotes = "See [[t/zeta/v2]]."\n'
    assert (empty.read("p/zeta/models/v2.toml"), empty.findings()) == ("", [])
    assert empty.run("rename", "zeta/v2", "lonely").status == 2


def test_patterns_numbers_and_the_links_of_a_body(empty):
    configure(
        empty,
        'files = "eip-*.md"',
        'id-from = "path"\nid-field = "eip"\nid-matches-file = true',
        "refs.requires = { to = 't', pattern = '\\d+' }",
    )
    empty.write("eip-7.md", "---\neip: 7\nrequires: none\n---\n# Why\n")
    empty.write("eip-8.md", "---\neip: 8\nrequires: 7\n---\nSee [it](./eip-7.md#why) and [[eip-7]].\n")
    empty.write("eip-9.md", "---\neip: 9\nrequires: 8, 7, 70\n---\n")
    assert empty.underlined(empty.only()) == "70"
    assert empty.run("rename", "7", "seven").status == 2
    empty.run("rename", "7", "17")
    assert empty.read("eip-17.md").startswith("---\neip: 17\n")
    assert (
        empty.read("eip-8.md")
        == "---\neip: 8\nrequires: 17\n---\nSee [it](./eip-17.md#why) and [[eip-17]].\n"
    )
    assert "8, 17, 70" in empty.read("eip-9.md")


def test_any_depth_files_and_exact_values(empty):
    configure(
        empty,
        'files = "r/*.json"\nunique-exact = "meta.code"',
        'refs."**.ref" = "t"\nrefs.icon.file = "images/{}.png"\nrefs.meta.file = "t"',
    )
    empty.write("images/a.png", "")
    empty.write("r/a.json", {"ref": "b", "icon": "a", "meta": {"code": "A-1", "file": "b"}})
    empty.write("r/b.json", {"x": [{"y": {"ref": ["gone"]}}], "icon": "b", "meta": {"code": "a1"}})
    empty.write("r/c.json", {"meta": {"code": "a1"}})
    assert [f["field"] for f in empty.findings()] == ["x[0].y.ref[0]", "icon", "meta.code"]


@pytest.fixture
def heirs(empty):
    configure(
        empty,
        'files = "t/*.toml"',
        "[types.u]",
        'files = "u/*.toml"',
        "refs.base = { to = '*', inherit = true }",
    )
    limit = {"required": ["input", "output"], "properties": {"input": {"maximum": 100}}}
    empty.write(
        "schemas/u.schema.json",
        {"required": ["day"], "properties": {"limit": limit, "day": {"format": "date"}}},
    )
    empty.write("t/root.toml", "day = 2026-01-02\n[limit]\ninput = 10\n")
    empty.write("u/a.toml", 'base = "root"\n[limit]\noutput = 1\n')
    empty.write("u/b.toml", 'base = "a"\n')
    empty.git("init", "-q")
    empty.commit()
    assert empty.findings() == []
    return empty


@pytest.mark.parametrize(
    "options", [(), ("--since", "HEAD"), ("--tracked",), ("u/b.toml",), ("t/root.toml",)]
)
def test_a_fault_in_an_inherited_field_is_its_holders_once(heirs, options):
    heirs.edit("t/root.toml", "10", "1000")
    finding = heirs.only(*options)
    assert (finding["record"], heirs.underlined(finding)) == ("t/root", "1000")


def test_a_missing_ancestor_is_one_fault(heirs):
    heirs.edit("u/a.toml", "root", "ROOT")
    assert len(heirs.findings()) == 1
    assert (heirs.run("fix-refs").status, heirs.findings()) == (0, [])
    heirs.edit("u/a.toml", "root", "b")
    assert "ref-cycle" in heirs.rules()


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("a.toml", "a = 1\na = 2\n", "duplicate key `a`"),
        ("a.toml", "a = nan\n", "not a finite number"),
        ("a.toml", "a = " + "[" * 50_000, "nested deeper"),
        ("a.toml", "a = " + "[}" * 50_000, "nested deeper"),
        ("a.toml", "a" + ".a" * 50_000 + " = 1", "nested deeper"),
        ("a.toml", "a = 0000-01-01\n", "invalid TOML"),
        ("a.md", "---\na: 1\n", "never closed"),
        ("a.md", "---\n- 1\n---\n", "must be a mapping"),
        ("a.csv", "a,b\n1,2\n", "does not read CSV"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_read(empty, path, text, message):
    configure(empty, f'files = "{path}"')
    empty.write(path, text)
    assert message in empty.only()["message"]


def test_documents_alone(empty):
    empty.write("README.md", "So 2 x 4 = 10.\n")
    assert (empty.rules("README.md"), [each.name for each in empty.root.iterdir()]) == (
        ["claim-equation"],
        ["README.md"],
    )
    empty.write("kbcheck.toml", 'preset = "none"\ndocuments = "*.md"\n')
    assert empty.rules() == ["claim-equation"]


_KEYS = st.sampled_from(["a", "b", '"c.d"', "'é'", "a . e", "1"])
_SCALARS = st.sampled_from(
    ["1_0", "'x]'", '"q\\"#"', '"""\n a""\\\n b"""', "'''x''''", "1979-05-27 07:32:00Z", "true", "-0.50"]
)
_TOML_VALUES = st.recursive(
    _SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: "[ # c\n" + " ,\n".join(items) + "]")
        | st.tuples(_KEYS, inner).map(lambda entry: f"{{{entry[0]}={entry[1]}}}")
    ),
)
_LINES = st.one_of(
    st.tuples(_KEYS, _TOML_VALUES).map(" = ".join), _KEYS.map("[ {} ] # [".format), _KEYS.map("[[{}]]".format)
)


@given(st.lists(_LINES, max_size=6))
def test_every_toml_value_is_found_where_it_is_written(lines):
    text = ""
    for line in lines:
        try:
            tomllib.loads(text + line)
        except tomllib.TOMLDecodeError:
            continue
        text += line + "\n"
    document, waiting = Document("a.toml", text), [()]
    for at in waiting:
        value = value_at(document.value, at)
        assert document.root.find(at)[2]
        if isinstance(value, dict | list):
            waiting += ((*at, step) for step in (value if isinstance(value, dict) else range(len(value))))
        else:
            assert Document("b.toml", "x = " + text[slice(*document.locate(at))]).value == {"x": value}


def test_working_stays_with_its_record_when_a_list_changes(empty):
    configure(empty, 'files = "g.yaml"', 'records = "."', 'id-field = "id"', 'units.size = "GB"')
    row = "- id: {}\n  size: {}\n  notes: A pair holds {} GB.\n".format
    empty.write("g.yaml", row("alpha", 80, 160) + row("beta", 40, 80))
    empty.run("work", "g.yaml")
    names = re.findall(r"{(\w+)}", empty.read("g.yaml.work"))
    empty.write("g.yaml.work", empty.read("g.yaml.work") + "".join(f"{name} = 2 * size\n" for name in names))
    empty.git("init", "-q")
    empty.commit()
    empty.write("g.yaml", row("new", 80, 160) + row("alpha", 96, 160) + row("beta", 40, 80))
    empty.run("fix-figures")
    empty.run("rename", "beta", "gamma")
    assert empty.read("g.yaml") == row("new", 80, 160) + row("alpha", 96, 192) + row("gamma", 40, 80)
    assert (empty.findings(), [claim["record"] for claim in empty.claims("gamma")]) == ([], ["t/gamma"])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("all.toml", "[a]\nx = [inf]\n[b]\nuses = ['a', 'gone']\n"),
        ("all.yaml", "a: {x: .nan}\nb: {uses: [a, gone]}\n"),
        ("all.yaml", "a: {}\na: {}\nb: {uses: [a, gone]}\n"),
        ("all.json", '{"a": {"x": 1, "x": 2}, "b": {"uses": ["a", "gone"]}}'),
    ],
)
def test_one_bad_value_hides_no_other_record(empty, path, text):
    configure(empty, f'files = "{path}"', 'records = "*"', 'refs.uses = "t"')
    empty.write(path, text)
    assert [(f["rule"], f["record"]) for f in empty.findings()] == [
        ("file-syntax", "t/a"),
        ("ref-dangling", "t/b"),
    ]


def test_a_duplicate_stays_in_the_baseline_in_any_order(empty):
    configure(empty, 'files = "all.json"', 'records = "."', 'id-field = "id"', 'unique = "u"')
    empty.write("all.json", records := [{"id": "a", "u": "x"}, {"id": "b", "u": "x"}])
    empty.run("baseline")
    empty.write("all.json", records[::-1])
    assert empty.findings() == []


def test_a_merge_takes_over_each_field_as_it_was(empty):
    configure(empty, 'files = "*/*.toml"', "refs.base = { to = 't', inherit = true }")
    empty.write("m/old.toml", fields := 'family = "old"\nyear = 2020\nday = 2024-01-02\n')
    empty.write("m/new.toml", 'base = "old"\n')
    assert "its own record" in empty.run("rename", "old", "new", "--merge").err
    empty.write("m/new.toml", "x = 1\n[more]\ny = 2\n")
    empty.run("rename", "old", "new", "--merge", "--inherit")
    assert empty.read("m/new.toml") == f"x = 1\n{fields}[more]\ny = 2\n"


def test_a_rename_by_path_reaches_the_fields_that_name_the_file(empty):
    configure(empty, 'files = "m/**/*.md"', 'id-from = "path"', 'refs.page.file = "m/{}.md"')
    empty.write("m/a.md", "See [b](b.md).\n")
    empty.write("m/b.md", "---\npage: a\n---\n")
    empty.run("rename", "m/a.md", "m/sub/z.md")
    assert (empty.read("m/sub/z.md"), empty.read("m/b.md")) == (
        "See [b](../b.md).\n",
        "---\npage: sub/z\n---\n",
    )
    empty.run("new", "t", "c", "--set", "meta.slug=k", "--set", "page=b")
    assert ('meta: {"slug": "k"}' in empty.read("m/c.md"), empty.findings()) == (True, [])


def test_a_missing_heading_is_reported_where_its_link_stands(empty):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.t]\nfiles = "all.yaml"\nrecords = "*"\n')
    empty.write("a.md", "# Top\n")
    empty.write("all.yaml", "alpha:\n  size: 1\nbeta:\n  notes: See [this](a.md#gone).\n")
    assert empty.only()["line"] == 4
