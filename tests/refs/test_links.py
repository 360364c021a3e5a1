"""Links, anchors, and what a move does to them."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from tests.editor import in_editor

PAGE = "docs/x.md"


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("[a](my\\_page.md) [b](r&amp;d.md) [c][d]\n\n[d]: my\\_page.md", []),
        (
            "## Q&amp;A ![i](my_page.md) [x][p] < $n$\n\n[a](#qa--x--n) [b](#qi)\n\n[p]: https://example.com",
            ["#qi"],
        ),
        ('<img src="gone.png">\n\nSee <a href=my_page.md>it</a> <a id="here"></a>[up](#here).', ["gone.png"]),
        ("It is **$2** ([list](gone.md)), or **$4**, <!-- [c](no.md) --> or ~$3.", ["gone.md"]),
        (
            '!!! note\n\n    [a](gone.md)\n\n    === "Tab"\n\n        [b](lost.md)\n\n            [c](code.md)',
            ["gone.md", "lost.md"],
        ),
        ("[[Label]] (https://example.com), [[1, 2]], [[Amdahl's law]] and [[se\u00f1or]]", []),
        ("[[setup]] and [[a/setup]]", ["setup"]),
        (
            '<source srcset="gone.png 2x, r&amp;d.md"><a href=" my_page.md "></a><a href="../my_page/"></a>',
            ["gone.png"],
        ),
        (
            '<div class="grid" markdown>\n- [a](gone.md)\n</div>\n\n$$ [[t]] $$ [[Bob\'s notes]]',
            ["gone.md", "Bob's notes"],
        ),
        ("Write to <someone@example.com>.", []),
    ],
)
def test_a_link_is_what_the_parser_reads(kb, text, broken):
    for name in ("my_page", "r&d", "Amdahl's law", "sen\u0303or", "a/setup", "b/setup"):
        kb.write(f"docs/{name}.md", "# A\n")
    kb.write(PAGE, text + "\n")
    assert [finding["value"] for finding in kb.findings()] == broken


def test_a_pattern_in_a_field_is_no_link(kb):
    kb.flop("a", notes='It matches ["<](Types.r|Carbon.r) and x[0](y), but see [this](gone.md).')
    assert kb.only()["value"] == "gone.md"


def test_a_move_follows_every_kind_of_link(kb):
    kb.write("docs/p.png", "")
    kb.write("docs/Cost, power.md", '<img src="p.png">\n')
    kb.write(PAGE, "[[Cost, power]] [a](<Cost, power.md>) <a href='Cost,%20power.md'>b</a>\n")
    kb.run("rename", "docs/Cost, power.md", "docs/new/r&d.md")
    assert kb.read(PAGE) == "[[r&d]] [a](<new/r%26d.md>) <a href='new/r%26d.md'>b</a>\n"
    assert (kb.read("docs/new/r&d.md"), kb.findings()) == ('<img src="../p.png">\n', [])


def test_a_move_takes_over_no_link_of_a_namesake(kb):
    for path in ("docs/a/setup.md", "docs/b/setup.md"):
        kb.write(path, "# A\n")
    kb.write("docs/b/index.md", "[[setup]]\n")
    assert kb.run("rename", "docs/a/setup.md", "docs/c/setup.md").status == 0
    assert kb.read("docs/b/index.md") == "[[setup]]\n"
    kb.write("docs/z/x.md", "[[b/setup]]\n")
    assert "would no longer mean" in kb.run("rename", "docs/c/setup.md", "docs/c/b/setup.md").err


def test_a_rename_reaches_a_tables_formula(kb):
    formula = "<!-- kbcheck: [Share] = vram_gb / [[amd-instinct-mi300x]].vram_gb -->"
    kb.write(PAGE, formula + "\n\n| Part | Share |\n|---|---|\n| [[amd-instinct-mi300a]] | 0.67 |\n")
    kb.run("rename", "amd-instinct-mi300x", "amd-x")
    assert ("[[amd-x]].vram_gb" in kb.read(PAGE), kb.findings()) == (True, [])


def test_the_editor_follows_what_links_lead_to(kb):
    kb.write("README.md", "# One\n")

    async def steps(editor):
        editor.type(PAGE, "![p](p.png) [r](../README.md#one)\n")
        assert ["p.png" in each.message for each in await editor.diagnostics(PAGE)] == [True]
        kb.write("docs/p.png", "")
        kb.write("README.md", "# Another\n")
        editor.tell_of_disk()
        assert ["#one" in each.message for each in await editor.diagnostics(PAGE)] == [True]

    in_editor(kb.root, steps)


@pytest.mark.parametrize(
    ("before", "options", "cause"),
    [
        ("#pa", {}, "no id here"),
        ("wor", {}, "no id here"),
        ("(o", {"capabilities": lsp.ClientCapabilities()}, "move a file"),
    ],
)
def test_the_editor_moves_no_file_unasked(kb, before, options, cause):
    kb.write("docs/o.md", "# Part\n")

    async def steps(editor):
        editor.type(PAGE, "See [o](o.md#part) and words.\n")
        with pytest.raises(JsonRpcException, match=cause):
            await editor.client.text_document_rename_async(
                lsp.RenameParams(*editor.at(PAGE, before), "other")
            )

    in_editor(kb.root, steps, **options)


@pytest.mark.parametrize(
    ("link", "is_broken"),
    [
        (
            "[a](guide.md#the-2nd-step) ![b](<my plot.png>) ![[my plot.png]] [[GUIDE#The 2nd step]] [c](../data)",
            False,
        ),
        (
            "[a](https://example.com/gone.md) `models/setup.py` `accelerators/amd-instinct-mi300x` [d](#top)",
            False,
        ),
        ("[a](gone.md)", True),
        ("![a][plot]\n\n[plot]: gone.png", True),
        ("[a](guide.md#third-step)", True),
        ("[[guide#Third step]]", True),
        ("[a](../README.md#gone)", True),
        ("`accelerators/amd-instinct-mi999`", True),
    ],
)
def test_links(repo, link, is_broken):
    repo.write("docs/guide.md", "# The *2nd* step\n")
    repo.write("docs/my plot.png", "")
    repo.write("README.md", "# Here\n")
    repo.write("docs/a.md", link + "\n")
    repo.git("add", "-A")
    assert repo.rules() == repo.rules("--staged") == ["ref-link"] * is_broken


def test_renaming_a_record_rewrites_every_kind_of_link(kb):
    text = "[it](../data/interconnect/{0}.json#L1) `interconnect/{0}`\n\n1. ```\n   [[fabric]]\n   ```\n\n    [[fabric]]\n"
    kb.write("docs/a.md", text.format("fabric").replace("\n\n    [[fabric]]", ""))
    kb.write("README.md", "See [it](data/interconnect/fabric.json).\n")
    assert "README.md:1:28" in kb.run("rename", "fabric", "mesh").out
    assert kb.read("docs/a.md") == text.format("mesh").replace("\n\n    [[fabric]]", "")


def test_renaming_a_document(kb):
    kb.write("docs/old.md", "# Top\n\n[b](b.md) [self](#top) [[gone]]\n")
    kb.write("docs/b.md", "[a](./old.md#top) [[old|the page]] [[docs/old.md]]\n")
    kb.run("baseline")
    before = kb.snapshot()
    assert kb.run("rename", "docs/old.md", "docs/deep/new page.md").status == 0
    assert kb.read("docs/deep/new page.md") == "# Top\n\n[b](../b.md) [self](#top) [[gone]]\n"
    assert (
        kb.read("docs/b.md")
        == "[a](./deep/new%20page.md#top) [[new page|the page]] [[docs/deep/new page.md]]\n"
    )
    assert kb.findings() == []
    kb.run("rename", "new page", "docs/old.md")
    assert kb.snapshot() == before


def test_a_link_is_offered_a_document_of_a_like_name_only(kb):
    kb.write("docs/page.md", "See [a](gone.md) and [b](pgae.md).\n")
    assert [finding["candidates"] for finding in kb.findings()] == [[], ["page.md"]]


def test_a_link_before_a_url_counts_if_something_has_that_name(kb):
    kb.write("docs/t.md", "# T\n")
    kb.write(PAGE, "[[t]] (https://example.com), as t.md says.\n")
    assert kb.run("rename", "docs/t.md", "u", "--format", "json").json["old"] == "t"
    assert kb.read(PAGE).startswith("[[u]]")
