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
