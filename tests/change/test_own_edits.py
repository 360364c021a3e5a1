"""Whatever `rename` or `fix-refs` does to a green base, the gate that `init` writes stays green."""

import shlex

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

CONFIG = """\
preset = "none"
documents = "docs/**/*.md"
[severity]
ref-link = "error"
[names]
brands = ["acme"]
codename-shapes = ["gfx#"]
[every-type]
id-field = "id"
[types.source]
files = "sources/*.yaml"
unique = ["url"]
[types.maker]
files = "makers.yaml"
records = "*"
[types.part]
files = "parts/*.yaml"
codename-fields = ["core"]
refs.sources = "source"
refs.maker = "maker"
refs.base = { to = "part", inherit = true }
refs.fits = { to = "part", codenames-in = "fits_codenames" }
refs.manual = { file = "docs/{}.md" }
units.watts = "W"
[types.part.derived.share]
field = "watts"
at-most = "[[acme-rack]].watts"
[types.part.policy.cap]
assert = "watts <= [[acme-rack]].watts"
message = "more than {[[acme-rack]].watts}"
[types.part.policy.sources-kept]
when = 'before.status == "verified"'
assert = "before.sources in sources"
[types.part.policy.frozen]
when = 'before.status == "verified"'
assert = '''not (changed(maker) or changed(notes) or changed(fits) or changed(fits_codenames) or changed(manual)
    or changed(claims))'''
"""
TABLE = "<!-- kbcheck: [Watts] = [Racks] * [[acme-rack]].watts / 1 W -->\n\n| Racks | Watts |\n|---|---|\n| 2 | 10000 |\n"
FILES = {
    "kbcheck.toml": CONFIG,
    "schemas/part.schema.json": {
        "properties": {
            name: {"description": name, "not": {"const": 0}}
            for name in (
                "id",
                "status",
                "watts",
                "sources",
                "maker",
                "base",
                "fits",
                "manual",
                "notes",
                "claims",
                "core",
            )
        },
        "additionalProperties": False,
    },
    "makers.yaml": "north: {}\nsouth: {city: Rome}\n",
    "sources/spec.yaml": "id: spec\n",
    "sources/blog.yaml": "id: blog\nurl: https://example.com/blog\n",
    "sources/blog-copy.yaml": "id: blog-copy\nurl: https://www.example.com/blog/\n",
    "sources/talk.yaml": "title: A talk\n",
    "parts/acme-rack.yaml": "id: acme-rack\nwatts: 5000\n",
    "parts/acme-shelf.yaml": "id: acme-shelf\ncore: gfx942\nwatts: 5000\n",
    "parts/alpha.yaml": (
        "id: alpha\nstatus: verified\nwatts: 500\nmaker: north\nmanual: guide\n"
        "sources: [spec, blog, blog-copy, lost]\nfits: [rack, gfx942, acme-shelf]\n"
        "notes: In [[acme-rack]], as [[guide]] and [this](../docs/short.md) say; see `sources/spec`.\n"
        "claims:\n- {expr: '[[acme-rack]].watts / watts', equals: 10}\n"
        "- {expr: '[[shelf]].watts / 2', equals: 2500 W}\n"
    ),
    "parts/beta.yaml": "base: alpha\n",
    "parts/gamma.yaml": "status: verified\nwatts: 1\nsources: [talk, Spec]\nfits: [gone]\n",
    "docs/guide.md": f"# Guide\n\nSee [[alpha]], [[nobody]] and [none](nope.md). So 2 x 4 = 9.\n\n{TABLE}",
    "docs/short.md": "[Up](guide.md#guide) and [[nobody]]\n",
    "docs/node.md": "Two of [[acme-rack]] draw 10,000 W.\n",
    "docs/node.md.work": '"draw {total}"\ntotal = 2 * [[acme-rack]].watts\n',
}
COMMANDS = [
    "rename spec datasheet",
    "rename talk 2015",
    "rename north east",
    "rename acme-rack acme-frame",
    "rename acme-shelf acme-ledge",
    "rename alpha alpha-1.5",
    "rename beta delta",
    "rename gamma epsilon",
    "rename docs/guide.md docs/manual.md",
    "rename docs/short.md docs/deep/brief.md",
    "rename docs/node.md docs/deep/node.md",
    "rename docs/node.md docs/pair.md",
    "rename blog-copy blog --merge",
    "rename blog blog-copy --merge --inherit",
    "rename talk blog --merge --inherit",
    "rename acme-rack acme-shelf --merge",
    "fix-refs",
    "fix-refs --extend-schema",
    "fix-refs --map lost=talk",
    "fix-refs --remove lost --map gone=beta",
    "fix-refs --map nobody=beta",
]


@pytest.fixture
def green(empty):
    for path, content in FILES.items():
        empty.write(path, content)
    empty.git("init", "-q", "-b", "main")
    assert empty.run("init", "--baseline").status == 0
    assert empty.run("waive", "docs/short.md:1", "--reason", "To come.").status == 0
    assert empty.run("check").status == 0
    empty.commit()
    return empty


def gate(kb):
    """Runs the check with the options that the workflow gives a pull request."""
    steps = yaml.safe_load(kb.read(".github/workflows/kbcheck.yml"))["jobs"]["kbcheck"]["steps"]
    options = [word for word in steps[-1]["run"].split() if word.startswith("--fail-on-")]
    assert len(options) == 2
    return kb.run("check", "--since", "main", *options)


def stays_green(kb, commands):
    kb.git("reset", "-q", "--hard")
    kb.git("clean", "-qfd")
    for command in commands:
        kb.run(*shlex.split(command))  # one that is refused writes nothing
        result = gate(kb)
        assert result.status == 0, result.out + result.err


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command(green, command):
    stays_green(green, [command])
    assert green.git("status", "--porcelain")


@settings(max_examples=25)
@example(COMMANDS[:11])
@given(st.lists(st.sampled_from(COMMANDS), min_size=2, max_size=4, unique=True))
def test_any_run_of_commands(green, commands):
    stays_green(green, commands)


@pytest.mark.parametrize(
    ("command", "path", "old", "new", "said"),
    [
        ("rename spec datasheet", "parts/alpha.yaml", "datasheet, ", "", "sources-kept"),
        ("rename spec datasheet", "parts/alpha.yaml", "datasheet", "talk", "sources-kept"),
        ("fix-refs", "parts/gamma.yaml", ", spec", "", "sources-kept"),
        (
            "rename acme-rack acme-frame",
            "kbcheck.toml",
            "<= [[acme-frame]]",
            "<= [[acme-shelf]]",
            "`cap` is changed",
        ),
        (
            "rename docs/guide.md docs/manual.md",
            "docs/manual.md",
            "<!-- kbcheck",
            "<!-- once",
            "drops or edits",
        ),
        (
            "rename docs/node.md docs/pair.md",
            "docs/pair.md.work",
            "= 2 * [[acme-rack]].watts",
            "assumed",
            "weaker evidence",
        ),
    ],
)
def test_a_rename_hides_nothing_else(green, command, path, old, new, said):
    green.run(*shlex.split(command))
    green.edit(path, old, new)
    result = gate(green)
    assert (result.status, said in result.out + result.err) == (1, True)


def test_a_deleted_source_is_not_taken_for_a_merged_one(green):
    green.edit("parts/gamma.yaml", "talk, ", "")
    (green.root / "sources/talk.yaml").unlink()
    assert "sources-kept" in gate(green).out


def test_debts_that_a_rename_words_anew_are_no_new_debts(empty):
    empty.write(
        "kbcheck.toml",
        'preset = "none"\n[types.part]\nfiles = "parts/*.yaml"\nunique = ["url"]\nid-field = "id"\n'
        'refs.next = { to = "part", acyclic = true }\npolicy.gain.assert = "has(next) and after < before"\n',
    )
    empty.write(
        "schemas/part.schema.json", {"properties": {"id": {"maxLength": 1}, "next": {"maxLength": 1}}}
    )
    for own, other in (("left", "right"), ("right", "left")):
        empty.write(f"parts/{own}.yaml", f"id: {own}\nnext: {other}\nurl: same\nbefore: 1\nafter: 2\n")
    empty.git("init", "-q", "-b", "main")
    empty.run("init", "--baseline")
    empty.commit()
    assert empty.run("rename", "left", "z-last").status == 0
    empty.run("baseline")
    result = gate(empty)
    assert result.status == 0, result.out


def test_records_that_say_the_same_are_told_apart_by_their_referrers(empty):
    settings = 'files = "parts/*.yaml"\nrefs.uses = "part"\npolicy.same.assert = "not changed(uses)"\n'
    empty.write("kbcheck.toml", f'preset = "none"\n[types.part]\n{settings}')
    for name, text in (("a", "uses: [b, c]"), ("b", "size: 1"), ("c", "size: 1"), ("d", "size: 1")):
        empty.write(f"parts/{name}.yaml", text + "\n")
    empty.git("init", "-q", "-b", "main")
    empty.run("init")
    empty.commit()
    stays_green(empty, ["rename b z", "rename c y", "rename d x", "rename a w"])
