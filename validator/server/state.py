"""A knowledge base as an editor has it: the files on disk, under the buffers that are open."""

import os
from collections.abc import Collection, Iterable

from validator.check.baselining import assess_loaded, current_entries
from validator.engine.assess import shown
from validator.engine.baseline import BASELINE_FILE, BaselineEntry
from validator.engine.gate import active_rules
from validator.engine.locate import Locator
from validator.items import with_working
from validator.model import Finding, KbcheckError
from validator.rules import RULES
from validator.syntax.errors import ReadError
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.loading import Loaded, load_whole
from validator.workspace.opening import work_tree
from validator.workspace.store import RunSettings
from validator.workspace.tree import Overlay

_Stamp = tuple[int, int, int] | None


class EditorState:
    """The knowledge base, kept up to date with the disk and with the editor's open buffers.

    It keeps the last sound setup while the configuration, a schema or the baseline has a `problem`.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.buffers: dict[str, bytes | None] = {}
        self.loaded: Loaded | None = None
        self.problem: KbcheckError | None = None
        self._entries: list[BaselineEntry] = []
        self._stamps: dict[str, _Stamp] = {}

    def _stamp(self, path: str) -> _Stamp:
        try:
            status = os.stat(f"{self.root}/{path}")
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size

    def _reread(self, loaded: Loaded, paths: Iterable[str]) -> Loaded:
        contents: dict[str, bytes | ReadError | None] = {}
        for path in paths:
            try:
                contents[path] = loaded.workspace.tree.read(path) if path in loaded.workspace.files else None
            except ReadError as error:
                contents[path] = error
        return loaded._replace(kb=loaded.kb.with_files(contents)) if contents else loaded

    def _follow(self, workspace: Workspace, edited: Collection[str]) -> bool:
        old = self.loaded
        paths = (*workspace.files, BASELINE_FILE, *(old.store.outside if old else ()))
        stamps = {path: self._stamp(path) for path in paths}
        has_other_setup = old is not None and old.workspace.setup != workspace.setup
        changed = {
            path
            for path in stamps.keys() | self._stamps.keys()
            if stamps.get(path, 0) != self._stamps.get(path, 0)
        }
        if old is None or has_other_setup:
            self.loaded = load_whole(
                workspace, active_rules(frozenset(RULES), workspace.config), RunSettings()
            )
        else:
            self.loaded = old._replace(workspace=workspace._replace(schemas=old.workspace.schemas))
            self.loaded = self._reread(self.loaded, sorted((changed | set(edited)) - {BASELINE_FILE}))
        self._stamps = stamps
        has_changed = bool(changed) or not old or has_other_setup or old.workspace.strays != workspace.strays
        if has_changed or self.problem or BASELINE_FILE in edited:
            self._entries = current_entries(self.loaded)
        return has_changed

    def refresh(self, edited: Collection[str] = ()) -> bool:
        """Looks at the disk again, and says whether anything has changed."""
        before = self.problem and self.problem.args
        tree = Overlay(work_tree(self.root)[0], self.buffers)
        try:
            has_changed = self._follow(open_workspace(tree), edited)
            self.problem = None
        except (KbcheckError, OSError) as error:
            has_changed = False
            self.problem = error if isinstance(error, KbcheckError) else KbcheckError(str(error))
            self._stamps |= dict.fromkeys(edited, (0, 0, 0))  # to be read once the setup is sound again
        finally:
            tree.close()
        return has_changed or before != (self.problem and self.problem.args)

    def edit(self, path: str, text: str) -> None:
        """Takes the editor's text for a file in place of what is on disk."""
        self.buffers[path] = content = text.encode(errors="surrogatepass")
        if self.loaded and not self.problem and path in self.loaded.workspace.files:
            self.loaded = self.loaded._replace(kb=self.loaded.kb.with_files({path: content}))
        else:
            self.refresh([path])

    def close(self, path: str) -> None:
        """Drops a file's buffer, and goes back to what is on disk."""
        self.buffers.pop(path, None)
        self.refresh([path])

    def findings(self) -> list[Finding]:
        """Returns the findings of the open files, with the baseline applied."""
        if self.loaded is None or self.problem or not self.buffers:
            return []
        kb, scopes = self.loaded.kb, frozenset(with_working(self.buffers))
        linked, _, matched = assess_loaded(self.loaded, self._entries, scopes)
        if linked.crashes:
            raise KbcheckError(linked.crashes[0])
        return Locator(kb.read).findings(shown(matched.open, scopes, kb.config), kb.config)
