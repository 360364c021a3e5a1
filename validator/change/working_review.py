"""What a change does to working: what it drops, what it assumes, and what it leaves unaccounted for."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from validator.change.loosening.evidence import evidence_shifts
from validator.change.loosening.figures import has_broken_link
from validator.change.summary import Loosening, NotedFigure, Review
from validator.claims.dependents import worked_files
from validator.claims.figures import Account
from validator.claims.novelty import new_figures
from validator.claims.states import figures, topic_for_states
from validator.claims.working.history import edited_inputs
from validator.claims.working.lines import NAME
from validator.claims.working.operands import names_read
from validator.claims.working.sheet import Hole, Name, Sheet, sheet_of
from validator.engine.locate import Locator
from validator.engine.remembering import remembered_results
from validator.items import WORKING, Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import ASSUMED, STATES, UNACCOUNTED, join_words, quote
from validator.text.squeezing import squeezed

_PART = re.compile(rf"\[\[[^\[\]]*\]\]|\.{NAME}|{NAME}")
_LONGEST = 4000


def shares(change: Change, items: list[Item]) -> dict[str, int]:
    """Counts the figures of some items that are in each state."""
    counts = remembered_results(
        change.after,
        topic_for_states(change, "shares"),
        [item for item in items if item.subject == item.path],
        lambda item: Counter(each.state for each in figures(change, item)),
        Counter[str],
    )
    total: Counter[str] = Counter()
    for own in counts:
        total.update(own)
    return {state: total[state] for state in STATES}


def _signatures(change: Change, kb: Snapshot, sheet: Sheet, expression: str) -> set[str]:
    """Returns an equation's two signatures, with its steps written out: one by names, and one by figures.

    It is the same equation if it has the same names, or the same figures under other names.
    """

    def expanded(expression: str, by_figure: bool) -> str:
        def part(found: re.Match[str]) -> str:
            name = sheet.names.get(found[0])
            if name and not name.holes and name.equations:
                return f"({name.equations[0].expression})"
            return f"<{name.holes[0].figure.value}>" if name and name.holes and by_figure else found[0]

        for _ in range(20):
            if len(expression) > _LONGEST or (longer := _PART.sub(part, expression)) == expression:
                break
            expression = longer
        return change.respelling.comparable(kb, expression, sheet.owner.path)

    return {expanded(expression, by_figure) for by_figure in (False, True)}


def _figure(hole: Hole) -> str:
    return squeezed(hole.as_written.text)


def _staying(old: Sheet, owner: SourceFile, new: Sheet | None, lost: list[tuple[Name, Hole]]) -> list[str]:
    """Describes those of the `lost` names whose figures are still there. One that is only broken has its own finding."""
    before, after = ("\0".join(squeezed(text) for _, text in source.texts) for source in (old.owner, owner))
    found = []
    for name, hole in lost:
        if hole.place.span:
            stays = after.count(_figure(hole)) >= before.count(_figure(hole))
        else:
            now = [_figure(each) for each in Sheet(owner, f"{name.name} = 0").names[name.name].holes]
            stays = now == [_figure(hole)]
        if stays and not (new and name.name in new.names and new.names[name.name].is_broken):
            found.append(f"{quote(name.name)} ({hole.figure.text})")
    return list(dict.fromkeys(found))


def _lost_equations(change: Change, old: Sheet, new: Sheet | None) -> list[tuple[Name, Hole]]:
    """Returns the figures that had an equation which the new working lacks."""
    assert change.before
    kept: set[tuple[str, str]] = set()
    if new:
        kept = {
            (_figure(hole), signature)
            for name in new.names.values()
            for equation in name.equations
            for signature in _signatures(change, change.after, new, equation.expression)
            for hole in name.holes
        }
    return [
        (name, hole)
        for name in old.names.values()
        for hole, equation in itertools.product(name.holes, name.equations)
        if kept.isdisjoint(
            (_figure(hole), each) for each in _signatures(change, change.before, old, equation.expression)
        )
        and not has_broken_link(change.before, equation.expression, old.owner.path)
    ]


def _edited(change: Change, paths: Iterable[str]) -> list[str]:
    """Returns the records and documents that are among some paths, or whose working is."""
    files = (
        change.after.files.get(path) for path in dict.fromkeys(path.removesuffix(WORKING) for path in paths)
    )
    return [
        file.path
        for file in files
        if file and file.items and file.readable and file.items[0].subject == file.path
    ]


def _old_sheet(change: Change, path: str) -> Sheet | None:
    old = change.old_path(path)
    return sheet_of(change.before, old) if change.before and old else None


def _lost_conditions(change: Change, old: Sheet, new: Sheet | None) -> list[str]:
    """Returns the conditions that are gone, though each of their figures still has its name."""
    assert change.before
    kept: set[str] = set()
    if new:
        kept = {
            each
            for line in new.conditions
            for each in _signatures(change, change.after, new, line.expression)
        }
    lost = []
    for line in old.conditions:
        names = [name for record, name in names_read(line.expression) if not record and name in old.names]
        is_still_about = all(new and name in new.names for name in names)
        if is_still_about and kept.isdisjoint(_signatures(change, change.before, old, line.expression)):
            lost.append(line.expression)
    return [each for each in lost if not has_broken_link(change.before, each, old.owner.path)]


def _lost_lines(change: Change, path: str, told: set[str]) -> Iterator[Loosening]:
    """`told` are the names whose evidence is of another kind now. If that is a weaker one, another loosening says so."""
    if not (old := _old_sheet(change, path)):
        return
    new = sheet_of(change.after, path)
    lost = [(name, hole) for name, hole in _lost_equations(change, old, new) if name.name not in told]
    if names := _staying(old, change.after.source_file(path), new, lost):
        listed = join_words(names, limit=4)
        yield Loosening(
            "working",
            f"{path}{WORKING} drops or edits the equation of {listed}, while the figure stays the same",
        )
    if conditions := _lost_conditions(change, old, new):
        listed = join_words(map(quote, conditions), limit=4)
        yield Loosening("working", f"{path}{WORKING} drops or edits the condition {listed}")


def lost_working(change: Change) -> Iterator[Loosening]:
    """Yields a loosening for each file whose figures get weaker evidence, and each whose working drops a check."""
    edited = _edited(change, change.files)
    for path in dict.fromkeys((*edited, *_edited(change, worked_files(change.after, change.reached)))):
        shifts = list(evidence_shifts(change, path))
        if weaker := [each.description for each in shifts if each.is_weaker]:
            yield Loosening("working", f"{path} has weaker evidence for {join_words(weaker, limit=4)}")
        if path in edited:
            yield from _lost_lines(change, path, {each.old_name for each in shifts})


def changed_inputs(change: Change) -> Iterator[tuple[str, Name, Hole, Hole]]:
    """Yields each input in a text that a change edits: its file, its name, and its hole as it was and as it is."""
    for path in _edited(change, change.files):
        yield from ((path, *each) for each in edited_inputs(change, path) if each[2].place.span)


def _noted(kb: Snapshot, found: Iterable[Account]) -> tuple[NotedFigure, ...]:
    locator = Locator(kb.read)
    noted = []
    for each in found:
        region = locator.region(each.place)
        noted.append(
            NotedFigure(
                each.place.path, region.line, region.column, " ".join(each.text.split()), each.name or None
            )
        )
    return tuple(noted)


def _assumed_before(change: Change, path: str) -> set[str]:
    if not (old := _old_sheet(change, path)):
        return set()
    assumed = (name for name in old.names.values() if any(not line.source for line in name.inputs))
    return {hole.figure.text for name in assumed for hole in name.holes}


def noted_figures(change: Change) -> Review:
    """Returns the review's part about the edited files' figures: their states, and what is newly assumed or unaccounted for."""
    kb = change.after
    counts: Counter[str] = Counter()
    assumed: list[Account] = []
    unaccounted: list[Account] = []
    for path in _edited(change, change.files):
        found = [each for item in kb.files[path].items for each in figures(change, item)]
        counts.update(each.state for each in found)
        known = _assumed_before(change, path)
        assumed += (each for each in found if each.state == ASSUMED and each.figure.text not in known)
        unaccounted += new_figures(change, [each for each in found if each.state == UNACCOUNTED])
    return Review(
        shares={state: counts[state] for state in STATES},
        assumed=_noted(kb, assumed),
        unaccounted=_noted(kb, unaccounted),
    )
