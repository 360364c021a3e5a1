"""Plans `kbcheck refresh`: it brings views up to date, and the worked figures that rest on `all`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.check.baselining import current_entries, pruned_after
from validator.claims.cautions import Caution, Correction
from validator.claims.correct import recounts
from validator.claims.views.judging import JudgedView, all_views
from validator.claims.views.results import row_text, what_refresh_does
from validator.claims.views.rewriting import new_text, refreshed
from validator.engine import baseline
from validator.engine.gate import within
from validator.engine.locate import Locator
from validator.fix.figure_edits import Trial, file_changes, merge_into
from validator.fix.figures import LocatedCorrection, located_corrections
from validator.items import UP_TO_TIES
from validator.kb.change import Change
from validator.model import Fault, FileChange, KbcheckError, Place, format_field
from validator.rules import expand, view_stale
from validator.syntax.formats import EditError
from validator.workspace import transaction
from validator.workspace.loading import Loaded, load_whole
from validator.workspace.opening import Root, opened
from validator.workspace.store import RunSettings

_MOST_ROUNDS = 6  # what is rewritten in a record may show in another view
_WAIVED = Caution("it is waived", is_final=True, stays_true=True)


class RewrittenCell(NamedTuple):
    """A computed cell that did not hold. `row` is what names its row, and `column` is its header."""

    row: str
    column: str
    old: str
    new: str


class RefreshedView(NamedTuple):
    """A view that is rewritten, at its line before the change. Each `removed` row is given whole, with the writer's cells."""

    path: str
    line: int
    record: str | None
    field: str | None
    summary: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    moved: int
    cells: tuple[RewrittenCell, ...]


class LeftAlone(NamedTuple):
    """A view or a figure that could not be brought up to date."""

    path: str
    line: int
    column: int
    reason: str
    help: str


class RefreshPlan(NamedTuple):
    """What `kbcheck refresh` would do. `total` counts the views that it looked at."""

    root: str
    changes: tuple[FileChange, ...]
    views: tuple[RefreshedView, ...]
    figures: tuple[LocatedCorrection, ...]
    left: tuple[LeftAlone, ...]
    total: int
    notices: tuple[str, ...]

    @property
    def exit_status(self) -> int:
        """The command's exit status: 1 if something is left, and otherwise 0."""
        return int(bool(self.left))

    def apply(self) -> None:
        """Writes every change, or none."""
        transaction.commit(self.root, self.changes, "refresh")


def _described(judged: JudgedView, locator: Locator) -> RefreshedView:
    reader, headers = judged.reader, judged.view.headers
    cells = (
        RewrittenCell(
            row.label,
            headers[cell.column],
            reader.written(cell.span or (0, 0)),
            new_text(reader.source, cell),
        )
        for row, cell in judged.wrong_cells
    )
    return RefreshedView(
        path=reader.item.path,
        line=locator.region(judged.place).line,
        record=reader.item.key,
        field=format_field(judged.text.at or ()) or None,
        summary=what_refresh_does(judged),
        added=tuple(row.label for row in judged.added),
        removed=tuple(row_text(judged, line) for line in judged.removed),
        moved=judged.moved,
        cells=tuple(cells),
    )


def view_edit(judged: JudgedView) -> tuple[Place, str]:
    """Returns the place of a stale view's rows, and their new text."""
    (start, end), text = refreshed(judged)
    # A stretch of a field can be found in its file only from a visible character.
    first = len(judged.reader.source[:start].rstrip()) - 1
    return judged.text._replace(span=(first, end)), judged.reader.source[first:start] + text


class _Refresher:
    """Rewrites in memory, round after round, until nothing is out of date. Each round is the proof of the one before."""

    def __init__(self, loaded: Loaded, scopes: frozenset[str]) -> None:
        self._kb, self._tree, self._scopes = loaded.kb, loaded.workspace.tree, scopes
        self._waivers = [entry for entry in current_entries(loaded) if entry.reason]
        self.changes: dict[str, FileChange] = {}
        self.views: list[RefreshedView] = []
        self.figures: list[LocatedCorrection] = []
        self.left: list[LeftAlone] = []
        self.total = 0

    def _is_waived(self, fault: Fault) -> bool:
        return bool(baseline.match([fault], self._waivers).covered)

    def _leave(self, place: Place, reason: str, help: str = "") -> None:
        line, column, *_ = Locator(self._kb.read).region(place)
        self.left.append(LeftAlone(place.path, line, column, reason, help))

    def _recounts(self) -> Iterator[Correction]:
        for each in recounts(self._kb):
            if not within(each.place.path, self._scopes):
                yield each.with_caution(Caution("it is not among the files that were named", is_final=True))
            elif self._waivers and self._is_waived(view_stale.figure_fault(self._kb, each.result)):
                yield each._replace(caution=_WAIVED)
            else:
                yield each

    def _figure_changes(self) -> list[FileChange]:
        change, trial = Change(self._kb, self._kb), Trial(self._kb, self._tree)
        written = []
        for each in trial.settled(change, list(self._recounts())):
            if not each.caution:
                written.append(each)
            elif each.caution is not _WAIVED and within(each.place.path, self._scopes):
                help = f"it would be `{each.new}`; correct it by hand" if each.new else "correct it by hand"
                self._leave(each.place, f"`{each.old}` is out of date, but {each.caution.reason}", help)
        self.figures += located_corrections(change, Locator(self._kb.read), written, with_reasons=False)
        return trial.changes(written)

    def _stale_views(self) -> dict[str, list[JudgedView]]:
        views = [each for each in all_views(self._kb) if within(each.text.path, self._scopes)]
        self.total = len(views)
        stale: dict[str, list[JudgedView]] = {}
        for judged in views:
            if error := judged.error:
                place = judged.place._replace(span=error.span or judged.place.span)
                self._leave(place, f"this view cannot be worked out: {error.message}", error.help)
            elif judged.waits:
                self._leave(
                    judged.place, f"this view waits, since {judged.waits}", "`kbcheck check` says why"
                )
            elif judged.is_stale and not (self._waivers and self._is_waived(view_stale.view_fault(judged))):
                stale.setdefault(judged.text.path, []).append(judged)
        return stale

    def _view_changes(self) -> list[FileChange]:
        changes: list[FileChange] = []
        locator = Locator(self._kb.read)
        for path, views in self._stale_views().items():
            try:
                changes += file_changes(self._kb, self._tree, path, list(map(view_edit, views)))
                self.views += (_described(judged, locator) for judged in views)
            except EditError as error:
                for judged in views:
                    self._leave(judged.place, f"this view cannot be rewritten: {error}", "edit it by hand")
        return changes

    def run(self) -> None:
        """Figures come first, since a view may show a field that is one."""
        for _ in range(_MOST_ROUNDS):
            self.left = []
            if not (changes := self._figure_changes() or self._view_changes()):
                return
            merge_into(self.changes, changes)
            self._kb = self._kb.with_changes(changes)
        raise KbcheckError(
            f"a view or a figure of {changes[0].path} changes again each time it is refreshed; nothing was changed",
            "make sure that it does not show itself",
        )


def plan_refresh(
    root: Root, paths: Sequence[str], settings: RunSettings, *, tracked: bool = False
) -> RefreshPlan:
    """Plans the refresh of the files under some paths, or of all."""
    with opened(root, paths, tracked=tracked) as (workspace, scopes):
        loaded = load_whole(
            workspace, expand(["claim", "view", "working-broken"]), settings, ahead=UP_TO_TIES
        )
        refresher = _Refresher(loaded, scopes)
        refresher.run()
        changes = [each for each in refresher.changes.values() if each.before != each.after]
        return RefreshPlan(
            root=workspace.tree.root,
            changes=(*changes, *pruned_after(loaded, changes)),
            views=tuple(refresher.views),
            figures=tuple(refresher.figures),
            left=tuple(sorted(refresher.left)),
            total=refresher.total,
            notices=(*workspace.notices, *loaded.unread_notices),
        )
