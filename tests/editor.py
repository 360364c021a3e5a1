"""Drives `kbcheck server` through a real protocol client."""

import asyncio
import contextlib

import pytest_lsp
from lsprotocol import types as lsp
from pygls import uris

from tests.support import KBCHECK

MOVES_FILES = lsp.ClientCapabilities(
    lsp.WorkspaceClientCapabilities(
        workspace_edit=lsp.WorkspaceEditClientCapabilities(True, [lsp.ResourceOperationKind.Rename])
    )
)


class Editor:
    def __init__(self, client, root):
        self.client, self.root, self.texts = client, root, {}

    def uri(self, path):
        # A drive's letter is in lower case, as editors and pygls write it.
        return uris.from_fs_path(str(self.root / path))

    def type(self, path, text):
        """Opens the file with this text, or replaces what it has."""
        if path in self.texts:
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            document = lsp.VersionedTextDocumentIdentifier(1, self.uri(path))
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            self.client.text_document_did_open(
                lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri(path), "text", 0, text))
            )
        self.texts[path] = text

    def close(self, path):
        del self.texts[path]
        self.client.text_document_did_close(
            lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(self.uri(path)))
        )

    def tell_of_disk(self):
        self.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([]))

    async def settle(self):
        """The server answers in order, so any answer comes after all earlier diagnostics."""
        await self.client.text_document_hover_async(
            lsp.HoverParams(lsp.TextDocumentIdentifier("untitled:none"), lsp.Position(0, 0))
        )

    async def diagnostics(self, path):
        await self.settle()
        return list(self.client.diagnostics.get(self.uri(path), ()))

    def at(self, path, before):
        """The document and the position just after some text."""
        lines = self.texts[path][: self.texts[path].index(before) + len(before)].split("\n")
        return lsp.TextDocumentIdentifier(self.uri(path)), lsp.Position(
            len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2
        )

    @staticmethod
    def applied(text, edit):
        lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
        start, end = (
            sum(map(len, lines[: p.line])) + 2 * p.character for p in (edit.range.start, edit.range.end)
        )
        return (b"".join(lines)[:start] + edit.new_text.encode("utf-16-le") + b"".join(lines)[end:]).decode(
            "utf-16-le"
        )


@contextlib.asynccontextmanager
async def editing(root, capabilities):
    client = pytest_lsp.make_test_lsp_client()
    await client.start_io(*KBCHECK, "server")
    try:
        await client.initialize_session(lsp.InitializeParams(capabilities, root_uri=root.as_uri()))
        yield Editor(client, root)
    finally:
        await asyncio.wait_for(client.shutdown_session(), 30)
        await client.stop()


def in_editor(root, steps, capabilities=MOVES_FILES):
    async def run():
        async with editing(root, capabilities) as editor:
            return await asyncio.wait_for(steps(editor), 600)

    return asyncio.run(run())
