"""The commands that edit lose no value, and leave nothing broken."""

import json
import tomllib

import pytest

from validator.syntax import document

BASELINE = "kbcheck-baseline.json"
MODELS = 'preset = "none"\n[types.model]\nfiles = "m/*.{json,yaml,toml,md}"\n'
HEIRS = (
    MODELS + 'refs.base = { to = "model", inherit = true }\nrefs.more = { to = "model", inherit = true }\n'
)
MERGE = ("rename", "copy", "keep", "--merge", "--inherit")


def refusal(kb, *arguments):
    before, result = kb.snapshot(), kb.run(*arguments)
    assert (result.status, kb.snapshot()) == (2, before)
    return result.err


@pytest.fixture
def models(empty):
    empty.write("kbcheck.toml", MODELS)
    empty.write("m/gpt-4.yaml", "context: 8\n")
    empty.write("m/gpt-4.1.yaml", "context: 9\n")
    return empty


@pytest.mark.parametrize(("path", "top"), [("kbcheck.toml", ""), ("pyproject.toml", "tool.kbcheck.")])
def test_only_what_means_the_record_changes_in_the_configuration(models, path, top):
    template = (
        f'{top}preset = "none"\r\n[{top}types.model]\r\nfiles = "m/*"  # [[gpt-4]].context\r\n'
        f"[{top}types.model.policy.cap]\r\n"
        'assert = """context <= [[gpt-4.1]].context\r\n  and \\"a\\" != \\"[[gpt-4]].x\\" and has([[ ID ]])"""\r\n'
        "message = 'over {[[model/ID]].context}'\r\n"
    )
    (models.root / "kbcheck.toml").unlink()
    models.write(path, template.replace("ID", "gpt-4"))
    assert models.run("rename", "gpt-4", "old").status == 0
    assert models.read(path) == template.replace("ID", "old")


def test_a_name_that_would_make_a_configured_read_ambiguous_is_refused(models):
    policy = '[types.model.policy.a]\nassert = "context <= [[top]].n"\n'
    models.write("kbcheck.toml", MODELS + policy + '[types.cap]\nfiles = "c/*"\n')
    models.write("c/top.yaml", "n: 10\n")
    assert "cap/top" in refusal(models, "rename", "gpt-4", "top")


def test_a_quoted_id_is_not_left_to_switch_a_check_off(models):
    policy = "[types.model.policy.a]\nwhen = 'base in [\"gpt-4\"]'\nassert = 'context > 1'\n"
    models.write("kbcheck.toml", HEIRS + policy)
    assert "in quotes" in refusal(models, "rename", "gpt-4", "old")
    models.edit("kbcheck.toml", '"gpt-4"', '"gpt-4", "old"')
    assert models.run("rename", "gpt-4", "old").status == 0


def test_an_override_of_the_old_path_is_not_lost(models):
    models.write("kbcheck.toml", MODELS + '[[overrides]]\nfiles = "m/gpt-4.yaml"\nseverity.ref = "error"\n')
    assert "overrides.files" in refusal(models, "rename", "gpt-4", "old")


@pytest.mark.parametrize("severity", ["error", "off"])
def test_waivers_follow_their_findings(models, severity):
    claims = "claims:\n- {expr: '[[gpt-4.1]].context + [[gpt-4]].context', equals: 1}\n"
    models.write("m/other.yaml", claims)
    models.write("docs/a.md", "[a](../m/gpt-4.yaml) [[gpt-4.2]]\n")
    models.run("baseline")
    before = models.read(BASELINE)
    models.write("kbcheck.toml", f'{MODELS}[severity]\nclaim-declared = "{severity}"\n')
    assert models.run("rename", "gpt-4", "old").status == 0
    assert models.read(BASELINE) == before.replace("[[gpt-4]]", "[[old]]") != before
    assert models.findings() == []


@pytest.mark.parametrize(("old", "new"), [("m1", "z"), ("m2", "a")])
def test_a_known_cycle_or_duplicate_stays_known(empty, old, new):
    empty.write("kbcheck.toml", MODELS + 'unique = ["url"]\nrefs.base = { to = "model", acyclic = true }\n')
    empty.write("m/m1.yaml", "base: m2\nurl: same\n")
    empty.write("m/m2.yaml", "base: m1\nurl: same\n")
    empty.run("baseline")
    assert empty.run("rename", old, new).status == 0
    assert empty.findings() == []


def test_an_unreadable_survivor_is_named_with_its_fault(models):
    models.write("m/gpt-4.1.yaml", "a: 1\na: 2\n")
    assert "duplicate key" in refusal(models, "rename", "gpt-4", "gpt-4.1", "--merge")


def test_a_rename_that_would_bring_a_finding_is_refused(models):
    models.write("m/a.yaml", "claims:\n- {expr: '[[gpt-4]].context', equals: 8}\n")
    assert "m/a.yaml:2" in refusal(models, "rename", "gpt-4", "gpt-4.1", "--merge")


def test_a_finding_that_was_there_stops_nothing(models):
    models.write("docs/a.md", "# A\n[x](gone.md) [y](b.md#none)\n")
    models.write("docs/b.md", "# B\n")
    assert models.run("rename", "docs/a.md", "docs/sub/a.md").status == 0


def test_a_merge_settles_a_name_that_fitted_both(empty):
    empty.accelerator("amd-a1-x", name="Big Chip")
    empty.accelerator("amd-a1-y", name="Big Chip")
    empty.flop("a", affected_by_hardware=["Big Chip"])
    assert empty.run("rename", "amd-a1-x", "amd-a1-y", "--merge").status == 0
    assert empty.load("data/flops/a.json")["affected_by_hardware"] == ["amd-a1-y"]


def test_links_follow_a_folder_that_names_a_record(empty):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.post]\nfiles = "p/*/index.md"\nid-from = "path"\n')
    empty.write("p/one/index.md", "[a](../two/) [b](../two) [c](/p/two/#top)\n")
    empty.write("p/two/index.md", "[me](./) [me](index.md)\n")
    assert empty.run("rename", "two", "three").status == 0
    assert empty.read("p/one/index.md") == "[a](../three/) [b](../three) [c](/p/three/#top)\n"
    assert empty.read("p/three/index.md") == "[me](./) [me](index.md)\n"
    assert not (empty.root / "p/two").exists()


@pytest.mark.parametrize("severity", ["warning", "off"])
def test_a_link_to_a_folder_that_would_go_stops_a_move(models, severity):
    models.write("kbcheck.toml", f'{MODELS}[severity]\nref-link = "{severity}"\n')
    models.write("docs/a.md", "[all](old/)\n")
    models.write("docs/old/b.md", "B\n")
    assert "docs/a.md:1" in refusal(models, "rename", "docs/old/b.md", "docs/b.md")


def test_embedded_files_follow_a_document(models):
    models.write("docs/img/p.png", "x")
    models.write("docs/a.md", "![[img/p.png]] ![[./img/p.png|9]] ![[p.png]] ![[docs/img/p.png]]\n")
    models.run("rename", "docs/a.md", "docs/sub/a.md")
    assert models.read("docs/sub/a.md") == (
        "![[../img/p.png]] ![[../img/p.png|9]] ![[p.png]] ![[docs/img/p.png]]\n"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "kept",
    [
        "",
        "# only a comment",
        "[cost]\n",
        "cost = {}\n",
        "cost.input = 1  # ours\n",
        "cost = { input = 1, tier.low = 1 }\n",
        "# top\n\n# the tiers\n[cost.tier]\nlow = 1\n",
        "[cost.tier]\n[cost]\ninput = 1",
        "[cost]\ntier.low = 1\n[[rows]]\nname = 'a'\n[rows.more]\nx = 1\n[other]\n",
    ],
)
def test_toml_takes_fields_however_its_tables_are_written(empty, kept, newline):
    copy = (
        "at = 07:32:00\ncost.input = 1\ncost.output = 2.50\ncost.tier = { low = 1, high = 2 }\n"
        "[[rows]]\nname = 'a'\nmore.x = 1\n[[rows]]\nname = 'b'\n[[rows]]\nname = 'c'\n[other]\nday = 2024-01-02\n"
    )
    empty.write("kbcheck.toml", MODELS)
    empty.write("m/copy.toml", copy)
    empty.write("m/keep.toml", kept.replace("\n", newline))
    result = empty.run(*MERGE)
    assert result.status == 0, result.err
    merged = empty.read("m/keep.toml")
    assert tomllib.loads(merged) == tomllib.loads(copy)
    assert "\n" not in kept or "\n" not in merged.replace(newline, "")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"m/keep.md": "# Keep\n", "m/copy.md": "---\nowner: ada\n---\n"}, "`owner`"),
        ({"m/keep.toml": "a = 1\n", "m/copy.yaml": "b: 1\nc: [x, null]\n"}, "`c` cannot"),
        ({"m/keep.yaml": "a: 1\n", "m/copy.md": "---\na: 1\n---\nText.\n"}, "only Markdown"),
        ({"m/keep.yaml": "a: &x [p]\nb: *x\n", "m/copy.yaml": "a: [q]\n"}, "anchor"),
        (
            {
                "m/keep.yaml": "more: x\n",
                "m/copy.yaml": "base: y\n",
                "m/x.yaml": "n: 1\n",
                "m/y.yaml": "n: 2\n",
            },
            "no longer inherit `n`",
        ),
    ],
)
def test_a_merge_that_would_lose_something_writes_nothing(empty, files, cause):
    empty.write("kbcheck.toml", HEIRS)
    for path, content in files.items():
        empty.write(path, content)
    assert cause in refusal(empty, *MERGE)


def test_a_merge_overrides_nothing_that_is_inherited(empty):
    empty.write("kbcheck.toml", HEIRS)
    empty.write("m/root.yaml", "size: 1\nsame: 1\ncost: {input: 1}\ntags: [a]\n")
    empty.write("m/keep.json", {"base": ["copy", "root"]})
    empty.write("m/copy.yaml", "own: 5\n")
    empty.run(*MERGE)
    empty.write("m/copy.yaml", "size: 2\nsame: 1\ncost: {input: 2, output: 3}\ntags: [b]\n")
    conflicts = empty.run(*MERGE, "--format", "json").json["conflicts"]
    assert [each["field"] for each in conflicts] == ["size", "cost.input", "tags"]
    assert empty.load("m/keep.json") == {"base": ["root"], "own": 5, "cost": {"output": 3}}


def test_a_merge_carries_text_and_a_namesake_of_another_type(empty):
    empty.write("kbcheck.toml", MODELS + 'refs.maker = "maker"\n[types.maker]\nfiles = "k/*"\n')
    empty.write("k/keep.json", {})
    empty.write("m/keep.md", "---\r\na: 1\r\n---\r\n")
    empty.write("m/copy.md", "---\nmaker: keep\n---\nText.\n")
    empty.run(*MERGE)
    assert empty.read("m/keep.md") == "---\r\na: 1\r\nmaker: keep\r\n---\r\nText.\r\n"


def parts(empty, suffix, count):
    rows = [{"id": f"p{number}", "tags": ["gone", "a", "gone"], "main": "gone"} for number in range(count)]
    texts = {
        "json": json.dumps({"all": rows}),
        "yaml": "all:\n"
        + "".join(f"- id: {r['id']}\n  main: gone\n  tags:\n  - gone\n  - a\n  - gone\n" for r in rows),
        "toml": "".join(f"[[all]]\nid = '{r['id']}'\nmain = 'gone'\ntags = {r['tags']}\n" for r in rows),
    }
    empty.write(
        "kbcheck.toml",
        f'preset = "none"\n[types.tag]\nfiles = "t/*"\n[types.part]\nfiles = "parts.{suffix}"\nrecords = "all"\n'
        'id-field = "id"\nrefs = { tags = "tag", main = "tag" }\n',
    )
    for tag in "abc":
        empty.write(f"t/{tag}.json", {})
    empty.write(f"parts.{suffix}", texts[suffix])


@pytest.mark.parametrize("suffix", ["json", "yaml", "toml"])
@pytest.mark.parametrize(("option", "tags"), [("--remove=gone", ["a"]), ("--map=gone=b,c", ["b", "c", "a"])])
def test_more_records_in_a_file_take_no_more_parses(empty, monkeypatch, suffix, option, tags):
    parsed, counts, load = [], [], document.load
    monkeypatch.setattr(document, "load", lambda path, *rest: parsed.append(path) or load(path, *rest))
    for count in (4, 40):
        parts(empty, suffix, count)
        parsed.clear()
        empty.run("fix-refs", option, "--no-cache")
        counts.append(parsed.count(f"parts.{suffix}"))
        records = load(f"parts.{suffix}", empty.read(f"parts.{suffix}"))["all"]
        assert [record["tags"] for record in records] == [tags] * count
    assert counts[0] == counts[1]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_long_list_takes_few_parses(empty, monkeypatch, indent):
    parts(empty, "json", 0)
    tags = ["gone"] * 200 + ["a", "gone", "b"] + ["gone"] * 200
    empty.write("parts.json", json.dumps({"all": [{"id": "p", "tags": tags}]}, indent=indent))
    parsed, load = [], document.load
    monkeypatch.setattr(document, "load", lambda path, *rest: parsed.append(path) or load(path, *rest))
    empty.run("fix-refs", "--remove=gone")
    assert empty.read("parts.json") == json.dumps({"all": [{"id": "p", "tags": ["a", "b"]}]}, indent=indent)
    assert parsed.count("parts.json") < 30


def test_an_escaped_pair_leaves_one_bad_record_alone_at_fault(empty):
    parts(empty, "json", 0)
    empty.write(
        "parts.json",
        r'{"all": [{"id": "a", "n": NaN}, {"id": "b", "n": 1, "n": 2}, {"id": "\ud83d\ude00", "main": "gone"}]}',
    )
    assert empty.rules() == ["file-syntax", "file-syntax", "ref-dangling"]


@pytest.mark.parametrize(
    "ending", ["exclude: |\r\n          a\r\n", "exclude: >-\r\n          a\r\n\r\n# end\r\n"]
)
def test_init_keeps_the_line_ends_of_the_hook_file(kb, ending):
    kb.write(
        ".pre-commit-config.yaml",
        "repos:\r\n  - repo: local\r\n    hooks:\r\n      - id: a\r\n        " + ending,
    )
    kb.run("init")
    text = kb.read(".pre-commit-config.yaml")
    assert "id: kbcheck" in text
    assert not set("\r\n") & set(text.replace("\r\n", ""))
