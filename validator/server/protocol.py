"""Speaks the Language Server Protocol for one knowledge base."""

import asyncio
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from validator import __version__
from validator.fix.rename import plan_rename
from validator.model import ERROR, FileChange, Finding, KbcheckError, Place
from validator.render.common import full_message
from validator.render.escape import plain
from validator.server.assist import Assistant, difference
from validator.server.positions import Positions
from validator.server.state import EditorState
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.workspace.root import CONFIG_FILE, find_root, search_root

T = TypeVar("T")
_POLL_SECONDS, _REQUEST_FAILED = 2.0, -32803
_WATCHED = "**/*"  # a link may name any file


def _with_help(message: str, help: str) -> str:
    return f"{plain(message)}\n{plain(help)}" if help else plain(message)


class Server(LanguageServer):
    """The language server. With no `root`, it takes the knowledge base of the first file that is opened in one."""

    def __init__(self, root: str | None) -> None:
        # pygls would also end a line at a form feed or U+2028 when it applies part of an edit, so edits come whole.
        super().__init__("kbcheck", __version__, lsp.TextDocumentSyncKind.Full)
        self.state = EditorState(find_root(root)) if root else None
        self.shown: dict[str, list[Finding]] = {}
        self.watcher: asyncio.Task[None] | None = None
        self._uris: dict[str, str] = {}
        self._problem: tuple[str, str] | None = None

    def path_of(self, uri: str) -> str | None:
        """Returns a URI's path under the root, or None if it is outside. It looks for a root if it has none yet."""
        if not (location := uris.to_fs_path(uri)):
            return None
        location = os.path.join(os.path.realpath(os.path.dirname(location)), os.path.basename(location))
        if self.state is None and (root := search_root(os.path.dirname(location))):
            self.state = EditorState(root)
        if self.state is None or not location.startswith(os.path.join(self.state.root, "")):
            return None
        self._uris[path := os.path.relpath(location, self.state.root).replace(os.sep, "/")] = uri
        return path

    def uri_of(self, path: str) -> str:
        """Returns the URI of a path under the root, as the editor spelled it if it has named that file."""
        assert self.state
        return self._uris.get(path) or uris.from_fs_path(os.path.join(self.state.root, path)) or ""

    def positions(self, path: str) -> Positions:
        """Returns the converter of positions for a file's open buffer, or else for its text on disk."""
        assert self.state
        content = buffer = self.state.buffers.get(path)
        if content is None and self.state.loaded:
            with suppress(ReadError):
                content = self.state.loaded.workspace.tree.read(path)
        lead = "\ufeff" if buffer and buffer.startswith("\ufeff".encode()) else ""
        encoding = self.workspace.position_encoding or "utf-16"
        return Positions(decode_lossy(content or b""), getattr(encoding, "value", encoding), lead)

    def locations(self, assistant: Assistant, places: list[Place]) -> list[lsp.Location]:
        """Returns some places as the protocol's locations."""
        positions = {path: self.positions(path) for path in {place.path for place in places}}
        return [
            lsp.Location(self.uri_of(p.path), positions[p.path].range(*assistant.locator.region(p)))
            for p in places
        ]

    def diagnostics(self, path: str, findings: list[Finding]) -> list[lsp.Diagnostic]:
        """Returns the findings of one file as the protocol's diagnostics."""
        positions = {
            each: self.positions(each) for each in {path, *(r.path for f in findings for r in f.related)}
        }
        return [
            lsp.Diagnostic(
                positions[path].range(finding.line, finding.column, finding.end_line, finding.end_column),
                _with_help(full_message(finding), finding.help),
                lsp.DiagnosticSeverity.Error if finding.severity == ERROR else lsp.DiagnosticSeverity.Warning,
                finding.rule,
                source="kbcheck",
                related_information=[
                    lsp.DiagnosticRelatedInformation(
                        lsp.Location(
                            self.uri_of(item.path),
                            positions[item.path].range(item.line, item.column, item.line, item.column),
                        ),
                        plain(item.message),
                    )
                    for item in finding.related
                ],
            )
            for finding in findings
        ]

    def _send(self, path: str, diagnostics: list[lsp.Diagnostic]) -> None:
        document = self.workspace.text_documents.get(uri := self.uri_of(path))
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, document.version if document else None)
        )

    def _show_problem(self, problem: KbcheckError | None, edited: str | None) -> str | None:
        """Shows a broken configuration, schema or baseline in its own file, and returns that file's path."""
        shown_path = self._problem[0] if self._problem else None
        if not problem:
            if shown_path:
                self._send(shown_path, [])
            self._problem = None
            return None
        place = re.match(r"(.+?):([0-9]+):([0-9]+): ", problem.message)
        path = place[1] if place else CONFIG_FILE
        message = plain(problem.message)
        if shown_path and shown_path != path:
            self._send(shown_path, [])
        if (path, message) != self._problem or edited == path:
            line, column = (int(place[2]), int(place[3])) if place else (1, 1)
            spot = self.positions(path).range(line, column, line, column + 1)
            text = _with_help(problem.message, problem.help)
            self._send(path, [lsp.Diagnostic(spot, text, lsp.DiagnosticSeverity.Error, source="kbcheck")])
            if not self._problem:
                self.window_show_message(
                    lsp.ShowMessageParams(lsp.MessageType.Error, f"kbcheck has stopped checking: {message}")
                )
        self._problem = (path, message)
        return path

    def publish(self, edited: str | None = None) -> None:
        """Sends the diagnostics of the file that was edited, and of each other whose findings have changed."""
        if self.state is None:
            return
        found: dict[str, list[Finding]] = {path: [] for path in self.state.buffers}
        try:
            findings, problem = self.state.findings(), self.state.problem
        except KbcheckError as error:
            findings, problem = [], error
        for finding in findings:
            found.setdefault(finding.path, []).append(finding)
        broken = self._show_problem(problem, edited)
        for path in sorted(
            (found.keys() | self.shown.keys()) - {broken}, key=lambda path: (path != edited, path)
        ):
            if path and (path == edited or found.get(path) != self.shown.get(path)):
                self._send(path, self.diagnostics(path, found.get(path, [])))
        self.shown = found

    def assistant(self, uri: str) -> Assistant | None:
        """Returns the assistant for the file at a URI, or None if the knowledge base has no item there."""
        path, loaded = self.path_of(uri), self.state and self.state.loaded
        file = loaded.kb.files.get(path) if loaded and path else None
        return (
            Assistant(loaded.workspace.tree.root, loaded.kb, file.path)
            if loaded and file and file.items
            else None
        )

    def workspace_edit(self, changes: list[FileChange]) -> lsp.WorkspaceEdit:
        """Returns changes as an edit, in a form that the client has declared.

        A file is edited under its old name, and then moved.
        """
        before = {change.path: change.before for change in changes}
        edits: dict[str, Sequence[lsp.TextEdit]] = {}
        for change in changes:
            if change.after is None:
                continue
            path = change.moved_from or change.path
            span, text = difference(decode_lossy(before[path] or b""), decode_lossy(change.after))
            if text or span[0] < span[1]:
                edits[self.uri_of(path)] = [lsp.TextEdit(self.positions(path).span(span), text)]
        moves = [
            lsp.RenameFile(self.uri_of(c.moved_from), self.uri_of(c.path)) for c in changes if c.moved_from
        ]
        declared = self.client_capabilities.workspace and self.client_capabilities.workspace.workspace_edit
        if moves and not (
            declared and lsp.ResourceOperationKind.Rename in (declared.resource_operations or ())
        ):
            raise KbcheckError(
                "this would move a file, which this editor does not do", "run `kbcheck rename`"
            )
        if not (moves or (declared and declared.document_changes)):
            return lsp.WorkspaceEdit(edits)
        steps = (
            lsp.TextDocumentEdit(lsp.OptionalVersionedTextDocumentIdentifier(uri), own)
            for uri, own in edits.items()
        )
        return lsp.WorkspaceEdit(document_changes=[*steps, *moves])


async def _poll(server: Server) -> None:
    """Looks at the disk every few seconds, since many editors report no changes there, or only some."""
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if server.state and server.state.buffers and server.state.refresh():
            server.publish()


def _start(ls: Server, _: lsp.InitializedParams) -> None:
    ls.watcher = asyncio.get_running_loop().create_task(_poll(ls))
    watching = ls.client_capabilities.workspace and ls.client_capabilities.workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        ls.client_register_capability(
            lsp.RegistrationParams(
                [lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)]
            )
        )


def _edited(ls: Server, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    if (path := ls.path_of(params.text_document.uri)) and ls.state:
        ls.state.edit(path, ls.workspace.get_text_document(params.text_document.uri).source)
        ls.publish(path)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if (path := ls.path_of(params.text_document.uri)) and ls.state:
        ls.state.close(path)
        ls.publish()


def _changed_on_disk(ls: Server, _: object) -> None:
    if ls.state:
        ls.state.refresh()
        ls.publish()


def _at_cursor(
    answer: Callable[[Server, Assistant, tuple[int, int], Any], T],
) -> Callable[[Server, Any], T | None]:
    def handler(ls: Server, params: Any) -> T | None:
        try:
            if not (assistant := ls.assistant(params.text_document.uri)):
                return None
            position = params.position if hasattr(params, "position") else params.range.start
            return answer(ls, assistant, ls.positions(assistant.path).point(position), params)
        except (KbcheckError, ReadError) as error:
            if isinstance(params, lsp.RenameParams):
                raise JsonRpcException(
                    plain("; ".join(filter(None, (error.message, error.help)))), _REQUEST_FAILED
                ) from None
            return None

    return handler


def _complete(ls: Server, assistant: Assistant, point: tuple[int, int], _: Any) -> lsp.CompletionList:
    typed, choices, has_more = assistant.completions(point)
    spot = ls.positions(assistant.path).range(point[0], point[1] - typed, *point)
    items = [
        lsp.CompletionItem(
            name,
            kind=lsp.CompletionItemKind.Reference,
            detail=plain(title),
            text_edit=lsp.TextEdit(spot, name),
        )
        for name, title in choices
        if name == plain(name)
    ]
    return lsp.CompletionList(has_more or typed > 0, items)


def _hover(ls: Server, assistant: Assistant, point: tuple[int, int], _: Any) -> lsp.Hover | None:
    lines = assistant.hover(point)
    return (
        lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n".join(map(plain, lines))))
        if lines
        else None
    )


def _definition(ls: Server, assistant: Assistant, point: tuple[int, int], _: Any) -> list[lsp.Location]:
    homes = [item.home for item in assistant.targets_at(point)[:50]]
    return ls.locations(assistant, homes or assistant.counterparts(point))


def _references(
    ls: Server, assistant: Assistant, point: tuple[int, int], params: lsp.ReferenceParams
) -> list[lsp.Location]:
    subject = assistant.subject_at(point)
    places = assistant.references_to(subject)
    if params.context.include_declaration:
        places.insert(0, subject.home)
    return ls.locations(assistant, places)


def _rename(
    ls: Server, assistant: Assistant, point: tuple[int, int], params: lsp.RenameParams
) -> lsp.WorkspaceEdit:
    subject = assistant.named_at(point)
    assert ls.state and ls.state.loaded
    ls.state.refresh()
    return ls.workspace_edit(
        plan_rename(ls.state.loaded, subject.key or subject.path, params.new_name, merge=False).changes
    )


def _quick_fixes(
    ls: Server, assistant: Assistant, start: tuple[int, int], params: lsp.CodeActionParams
) -> list[lsp.CodeAction]:
    positions, uri = ls.positions(assistant.path), params.text_document.uri
    end = positions.point(params.range.end)
    near = [
        f
        for f in ls.shown.get(assistant.path, ())
        if (f.line, f.column) <= end and start <= (f.end_line, f.end_column)
    ]
    return [
        lsp.CodeAction(
            plain(fix.title),
            lsp.CodeActionKind.QuickFix,
            [diagnostic],
            fix.is_forced,
            edit=lsp.WorkspaceEdit({uri: [lsp.TextEdit(positions.span(fix.span), fix.text)]}),
        )
        for finding, diagnostic in zip(near[:20], ls.diagnostics(assistant.path, near[:20]), strict=True)
        for fix in assistant.fixes(finding)
    ]


def serve(root: str | None) -> None:
    """Runs the language server on standard input and output until the editor ends it."""
    server = Server(root)
    features: list[tuple[str, Any, Callable[..., Any]]] = [
        (lsp.INITIALIZED, None, _start),
        (lsp.TEXT_DOCUMENT_DID_OPEN, None, _edited),
        (lsp.TEXT_DOCUMENT_DID_CHANGE, None, _edited),
        (lsp.TEXT_DOCUMENT_DID_CLOSE, None, _closed),
        (lsp.TEXT_DOCUMENT_DID_SAVE, None, _changed_on_disk),
        (lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, None, _changed_on_disk),
        (lsp.WORKSPACE_DID_CHANGE_CONFIGURATION, None, _changed_on_disk),
        (lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(["[", '"', "/"]), _at_cursor(_complete)),
        (lsp.TEXT_DOCUMENT_HOVER, None, _at_cursor(_hover)),
        (lsp.TEXT_DOCUMENT_DEFINITION, None, _at_cursor(_definition)),
        (lsp.TEXT_DOCUMENT_REFERENCES, None, _at_cursor(_references)),
        (lsp.TEXT_DOCUMENT_RENAME, None, _at_cursor(_rename)),
        (
            lsp.TEXT_DOCUMENT_CODE_ACTION,
            lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]),
            _at_cursor(_quick_fixes),
        ),
    ]
    for method, options, handler in features:
        server.feature(method, options)(handler)
    # pygls closes its stream on `exit`, and the command still has to flush its own.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        server.start_io(stdout=stream)
