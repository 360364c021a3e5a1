"""The language server, through a protocol client."""

import asyncio
import json
import random
import shutil
import sys

import pytest
from lsprotocol import types as lsp

from tests.editor import in_editor
from tests.support import COMMON, FLOP_YAML, KnowledgeBase

DECODE, PAGE, MI300X = "data/flops/decode.yaml", "docs/a.md", "data/accelerators/amd-instinct-mi300x.json"


def test_diagnostics_follow_buffers_the_disk_the_baseline_and_the_configuration(kb):
    kb.flop_yaml("affected_by_hardware: [known]\n")
    kb.run("baseline")

    async def steps(editor):
        async def codes(path):
            return [item.code for item in await editor.diagnostics(path)]

        editor.type(DECODE, FLOP_YAML + "affected_by_hardware: [known, fresh]\n")
        editor.type(PAGE, "The MI300X has a 750 W TDP.")
        assert (await codes(DECODE), await codes(PAGE)) == (["ref-dangling"], [])
        editor.type(MI300X, kb.read(MI300X).replace("750", "550"))
        assert await codes(PAGE) == ["claim-fact"]
        editor.close(MI300X)
        assert await codes(PAGE) == []

        kb.accelerator("fresh")
        while await codes(DECODE):  # with no word from the editor
            await asyncio.sleep(0.1)
        editor.type(PAGE, "So 2 x 4 = 10.")
        editor.type("kbcheck.toml", "[severity]\nclaim = ")
        assert "broken configuration" in (await editor.diagnostics("kbcheck.toml"))[0].message
        editor.type("kbcheck.toml", '[severity]\nclaim = "warning"')
        assert [item.severity for item in await editor.diagnostics(PAGE)] == [lsp.DiagnosticSeverity.Warning]
        assert await codes("kbcheck.toml") == []

    in_editor(kb.root, steps)


@pytest.mark.parametrize(
    ("path", "text", "before", "results"),
    [
        (
            DECODE,
            FLOP_YAML + "affected_by_hardware: [mi300x]  # 🚀\n",
            "[mi3",
            ["[amd-instinct-mi300x]  # 🚀"],
        ),
        (
            DECODE,
            FLOP_YAML + "affected_by_hardware: [a100]\n",
            "[a1",
            ["[nvidia-a100-40gb-sxm4]", "[nvidia-a100-80gb-sxm4]"],
        ),
        (DECODE, FLOP_YAML.replace("memory", "memroy"), "memr", ["bound_by: memory\n"]),
        (
            PAGE,
            "\ufeff🚀🚀 The MI300X has a 1,000 W TDP.\r\n",
            "1,0",
            ["🚀🚀 The MI300X has a 750 W TDP.\r\n"],
        ),
        (PAGE, "# Title\r\n\r\n🚀 [a](#titel)\r\n", "#ti", ["🚀 [a](#title)\r\n"]),
        (
            PAGE,
            '<!-- kbcheck: rows = all("interconnect"); [Link] = record -->\n\n| Link |\n|---|\n',
            "ro",
            ["|---|\n| [The fabric]("],
        ),
    ],
)
def test_quick_fixes(kb, path, text, before, results):
    async def steps(editor):
        editor.type(path, text)
        document, position = editor.at(path, before)
        context = lsp.CodeActionContext(await editor.diagnostics(path))
        actions = await editor.client.text_document_code_action_async(
            lsp.CodeActionParams(document, lsp.Range(position, position), context)
        )
        return [editor.applied(text, action.edit.changes[editor.uri(path)][0]) for action in actions]

    fixed = in_editor(kb.root, steps)
    assert [result in each for result, each in zip(results, fixed, strict=True)] == [True] * len(results)


def test_completion_in_half_typed_text(kb):
    both = ["amd-instinct-mi300a", "amd-instinct-mi300x"]
    cases = [
        (DECODE, "affected_by_hardware:\n  - nvidia-a100-40gb-sxm4\n  - mi3", both),
        (DECODE, "affected_by_hardware: [nvidia-a100-40gb-sxm4, amd", both),
        (DECODE, "affected_by_architecture: [gfx", ["gfx942"]),
        (DECODE, "affected_by_hardware: []\nname: amd", []),
        ("data/accelerators/new.json", '{"name": "🚀", "interconnect": [\r\n "', ["fabric"]),
        (PAGE, "See [[fab", ["fabric"]),
    ]

    async def steps(editor):
        for path, text, expected in cases:
            editor.type(path, text)
            found = await editor.client.text_document_completion_async(
                lsp.CompletionParams(*editor.at(path, text))
            )
            assert [item.label for item in found.items] == expected

    in_editor(kb.root, steps)


def test_working_is_shown_in_both_files_and_links_each_hole_to_its_figure(kb):
    working, text = PAGE + ".work", "Eight of 24 GB are 129 GB.\n"
    kb.write(PAGE, text)
    kb.write(working, '"{n} of {one} are {all}"\nall = n * one\n')

    async def steps(editor):
        editor.type(PAGE, text)
        editor.type(working, kb.read(working))
        assert [each.code for each in await editor.diagnostics(PAGE)] == ["claim-working"]
        for spot in (editor.at(PAGE, "are 1"), editor.at(working, "{al"), editor.at(working, "\nal")):
            shown = await editor.client.text_document_hover_async(lsp.HoverParams(*spot))
            assert "`all` comes to 192 GB" in shown.contents.value
        jumps = [
            (await editor.client.text_document_definition_async(lsp.DefinitionParams(*editor.at(*spot))))[0]
            for spot in ((PAGE, "are 1"), (working, "{al"))
        ]
        assert [(each.uri, each.range.start.character) for each in jumps] == [
            (editor.uri(working), 18),
            (editor.uri(PAGE), 19),
        ]
        editor.type(PAGE, text.replace("are", "make"))
        assert [each.code for each in await editor.diagnostics(working)] == ["working-broken"]

    in_editor(kb.root, steps)


def test_hover_definition_references_and_rename(kb):
    kb.edit(MI300X, "AMD Instinct MI300X", "AMD Instinct MI300X <b>\\u001b[2J")
    kb.flop("other", affected_by_hardware=["amd-instinct-mi300x"])

    async def steps(editor):
        client = editor.client
        editor.type(PAGE, "🚀 [[amd-instinct-mi300x]] has 7 x 128 = 896 GB/s.\n")
        document, position = editor.at(PAGE, "[[amd")
        shown = (await client.text_document_hover_async(lsp.HoverParams(document, position))).contents
        assert (shown.kind, "vram_gb: 192 GB" in shown.value, "\x1b" in shown.value) == (
            "plaintext",
            True,
            False,
        )
        working = await client.text_document_hover_async(lsp.HoverParams(*editor.at(PAGE, "7 x")))
        assert (
            working.contents.value
            == "holds: 7 × 128 is 896 GB/s; only its number was checked, since no operand has its unit"
        )

        (home,) = await client.text_document_definition_async(lsp.DefinitionParams(document, position))
        assert (home.uri, home.range.start.line) == (editor.uri(MI300X), 1)
        uses = await client.text_document_references_async(
            lsp.ReferenceParams(lsp.ReferenceContext(False), document, position)
        )
        assert [(use.uri, use.range.start.character) for use in uses] == [
            (editor.uri("data/flops/other.json"), 4),
            (editor.uri(PAGE), 5),
        ]

        *edits, move = (
            await client.text_document_rename_async(lsp.RenameParams(document, position, "mi300x-oam"))
        ).document_changes
        assert (len(edits), move.new_uri) == (3, editor.uri("data/accelerators/mi300x-oam.json"))
        assert editor.applied(editor.texts[PAGE], edits[-1].edits[0]).startswith("🚀 [[mi300x-oam]] has")
        with pytest.raises(Exception, match="is taken"):
            await client.text_document_rename_async(lsp.RenameParams(document, position, "fabric"))

    in_editor(kb.root, steps)


def some_content(rng, path):
    name, part = (
        path.rpartition("/")[2].partition(".")[0],
        rng.choice(["amd-p1", "p1", "P2", "amd-p2", "Big One", "gone"]),
    )
    prose = rng.choice(
        [
            f"🚀 The {part} has 80 GB of HBM3.",
            f"See [[{part}]] and [b](b.md#top-two).",
            "# Top two\n\nSo 2 x 4 = 10.",
        ]
    )
    record = {
        "id": name,
        "name": rng.choice([name, "Big One"]),
        **COMMON,
        "status": rng.choice(["draft", "verified", "deprecated"]),
        "notes": prose,
    }
    if "accelerators" in path:
        record |= {"type": "accelerator", "vendor": "amd", "vram_gb": rng.choice([80, 96])}
    else:
        record |= {
            "type": "flop",
            "class": "decode_gemm",
            "bound_by": "memory",
            "affected_by_hardware": [part],
        }
    text = prose if path.endswith(".md") else json.dumps(record, indent=1, ensure_ascii=False)
    return text[: rng.choice([None, None, None, rng.randrange(len(text))])].replace(
        "\n", rng.choice(["\n", "\r\n"])
    )


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_diagnostics_are_those_of_check(kb, tmp_path, seed):
    rng, copy = random.Random(seed), KnowledgeBase(tmp_path / "copy")
    paths = [
        *(f"data/accelerators/amd-p{n}.json" for n in (1, 2)),
        "data/flops/f.json",
        "data/flops/g.yaml",
        PAGE,
        "docs/b.md",
    ]

    def act(editor):
        path, roll = rng.choice(paths), rng.random()
        if roll < 0.6:
            editor.type(path, some_content(rng, path))
        elif roll < 0.7 and path in editor.texts:
            editor.close(path)
        else:
            if roll < 0.85:
                kb.write(path, some_content(rng, path))
            elif roll < 0.9:
                (kb.root / path).unlink(missing_ok=True)
            elif roll < 0.95:
                kb.write("kbcheck.toml", rng.choice(["", 'preset = "inference-strict"']))
            else:
                kb.run("baseline")
            editor.tell_of_disk()

    async def steps(editor):
        for _ in range(50):
            act(editor)
            shown = {path: await editor.diagnostics(path) for path in editor.texts}
            shutil.rmtree(copy.root, ignore_errors=True)
            for path, content in (kb.snapshot() | editor.texts).items():
                copy.write(path, content)
            findings = copy.findings("--root", copy.root, "--no-cache")
            for path, diagnostics in shown.items():
                own = [f for f in findings if f["path"] == path]
                assert [(d.code, d.range.start.line + 1) for d in diagnostics] == [
                    (f["rule"], f["line"]) for f in own
                ]
                assert all(d.message.startswith(f["message"]) for d, f in zip(diagnostics, own, strict=True))

    in_editor(kb.root, steps)


def test_without_the_extra_it_says_how_to_install_it(kb):
    hidden = "import sys; sys.modules['pygls'] = None; from validator.cli import main; main()"
    result = kb.spawn("server", command=[sys.executable, "-c", hidden])
    assert (result.status, "[editor]" in result.err) == (2, True)


def test_an_orderly_shutdown_is_silent_and_succeeds(kb):
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    result = kb.spawn(
        "server", input="".join(f"Content-Length: {len(b)}\r\n\r\n{b}" for b in bodies).encode()
    )
    assert (result.status, result.err) == (0, "")
    assert '"id": 2' in result.out
