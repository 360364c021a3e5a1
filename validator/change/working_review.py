"""What a change does to working: what it drops, what it assumes, and what it leaves unaccounted for."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from validator.change.revision import Base, Revision
from validator.change.summary import Loosening, NotedFigure
from validator.claims.working.accounts import Account, accounts
from validator.claims.working.inputs import saved_text
from validator.claims.working.lines import NAME, Equation
from validator.claims.working.quoting import squeezed
from validator.claims.working.sheet import Hole, Name, Sheet
from validator.claims.working.solver import sheet_of
from validator.engine.locate import Locator
from validator.fix.work import new_figures
from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import ASSUMED, STATES, UNACCOUNTED, join_words, quote
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.workspace.loading import Loaded

_PART = re.compile(rf"\[\[[^\[\]]*\]\]|\.{NAME}|{NAME}")
_LONGEST = 4000


def shares(loaded: Loaded, files: list[Item]) -> dict[str, int]:
    """How many figures are in each state."""
    counts = loaded.session.spread(
        lambda index: Counter(each.state for each in accounts(loaded.kb, files[index])), range(len(files))
    )
    total = sum(counts, Counter[str]())
    return {state: total[state] for state in STATES}


def _signatures(sheet: Sheet, equation: Equation, ids: dict[str, str]) -> set[str]:
    """It is the same equation if it has the same names, or the same figures under other names. Steps are written out."""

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
        return re.sub(
            r"\[\[(?:[^\[\]]*/)?([^\[\]]*)\]\]",
            lambda link: ids.get(link[1], link[1]),
            "".join(expression.split()),
        )

    return {expanded(equation.expression, by_figure) for by_figure in (False, True)}


def _figure(hole: Hole) -> str:
    return squeezed(hole.as_written.text)


def _staying(old: Sheet, owner: SourceFile, new: Sheet | None, lost: list[tuple[Name, Hole]]) -> list[str]:
    """Those whose figures are still there. A name that is only broken has its own finding."""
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


def _lost_citations(kb: Snapshot, old: Sheet, new: Sheet | None) -> list[tuple[Name, Hole]]:
    """The figures that a source's saved text vouched for, and that nothing does now."""

    def is_printed(name: Name) -> bool:
        return any(saved_text(kb, line) for line in name.inputs)

    checked = (name for name in (new.names.values() if new else ()) if name.equations or is_printed(name))
    kept = {_figure(hole) for name in checked for hole in name.holes}
    cited = filter(is_printed, old.names.values())
    return [(name, hole) for name in cited for hole in name.holes if _figure(hole) not in kept]


def _lost_equations(old: Sheet, new: Sheet | None, ids: dict[str, str]) -> list[tuple[Name, Hole]]:
    kept = {
        (_figure(hole), signature)
        for name in (new.names.values() if new else ())
        for equation in name.equations
        for signature in (_signatures(new, equation, {}) if new else ())
        for hole in name.holes
    }
    return [
        (name, hole)
        for name in old.names.values()
        for hole, equation in itertools.product(name.holes, name.equations)
        if kept.isdisjoint((_figure(hole), each) for each in _signatures(old, equation, ids))
    ]


class WorkingReview:
    """Of the records and documents that a change edits, or whose working it does."""

    def __init__(self, base: Base, revision: Revision, loaded: Loaded) -> None:
        self._loaded, kb = loaded, loaded.kb
        self._ids = revision.new_ids
        subjects = (kb.files.get(path.removesuffix(WORKING)) for path in revision.files)
        paths = [f.path for f in subjects if f and f.items and f.readable and f.items[0].subject == f.path]
        was = revision.old_paths
        self._old = {path: self._earlier(base, was.get(path, path), path) for path in paths}

    def _earlier(self, base: Base, old: str, path: str) -> Sheet | None:
        try:
            owner = self._loaded.kb.parse(old, base.tree.read(old), path) if base.tree.exists(old) else None
            working = decode_lossy(base.tree.read(old + WORKING)) if base.tree.exists(old + WORKING) else ""
        except ReadError:
            return None
        return Sheet(owner, working) if owner and not owner.error else None

    def loosenings(self) -> Iterator[Loosening]:
        kb = self._loaded.kb
        for path, old in ((path, old) for path, old in self._old.items() if old and old.names):
            new = sheet_of(kb, path)
            for what, lost in (
                ("drops or edits the equation of", _lost_equations(old, new, self._ids)),
                ("drops the saved source of", _lost_citations(kb, old, new)),
            ):
                if names := _staying(old, kb.source_file(path), new, lost):
                    figures = join_words(names, limit=4)
                    yield Loosening(
                        "working", f"{path}{WORKING} {what} {figures}, while the figure stays the same"
                    )

    def _noted(self, found: Iterable[Account]) -> tuple[NotedFigure, ...]:
        locator = Locator(self._loaded.kb.read)
        return tuple(
            NotedFigure(
                each.place.path,
                *locator.region(each.place)[:2],
                " ".join(each.text.split()),
                each.name or None,
            )
            for each in found
        )

    def figures(self) -> tuple[dict[str, int], tuple[NotedFigure, ...], tuple[NotedFigure, ...]]:
        """How many are in each state, those that are newly assumed, and those that are new and unaccounted for."""
        counts, assumed, unaccounted = Counter[str](), list[Account](), list[Account]()
        kb = self._loaded.kb
        for path, old in self._old.items():
            found = [each for item in kb.files[path].items for each in accounts(kb, item)]
            counts.update(each.state for each in found)
            names = (
                name
                for name in (old.names.values() if old else ())
                if any(not each.source for each in name.inputs)
            )
            known = {hole.figure.text for name in names for hole in name.holes}
            assumed += (each for each in found if each.state == ASSUMED and each.figure.text not in known)
            unaccounted += (
                each for each in new_figures(found, old.owner if old else None) if each.state == UNACCOUNTED
            )
        return {state: counts[state] for state in STATES}, self._noted(assumed), self._noted(unaccounted)
