"""The one way in which a correction is carried from a field or an input into all that follows from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.claims.cautions import Caution, Correction, settled, with_cautions
from validator.claims.claim import WORKING, Follower, Result
from validator.claims.compare import rounds_to
from validator.claims.copies.options import BY_VALUE
from validator.claims.copies.slots import changed_figures
from validator.claims.copies.stale import held_copies
from validator.claims.dependents import worked_files
from validator.claims.places import Places, place_set
from validator.claims.respell import rewritten
from validator.claims.sentences import setting_of
from validator.claims.solve import Solver
from validator.claims.working.history import held_at_base, worked_followers
from validator.items import Record
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, Place

Digits = Sequence[Fraction]
_MOST_FIELDS = 20


def _is_fair(figure: Figure, numbers: Digits) -> bool:
    """Says whether a figure is a fair rounding of its numbers. One number must lie within a range."""
    ends = figure.ends if len(numbers) > 1 else [figure]
    return all(rounds_to(number, end) for end, number in zip(ends, numbers, strict=False))


def _is_off(figure: Figure, numbers: Digits, *, is_cut_off: bool) -> bool:
    """Says whether other digits would be nearer."""
    for end, number in zip(figure.ends, numbers, strict=False):
        steps = (number - end.number) * end.suffix / end.written.step
        if not (0 <= steps < 1 if is_cut_off else abs(steps) * 2 <= 1):
            return True
    return False


def is_outdated(figure: Figure, before: Digits, now: Digits, *, is_cut_off: bool = False) -> bool:
    """Says whether a change of value leaves a figure out of date.

    One that gave the old value exactly is so after any change, and a rounded one once the change shows in its digits.
    One that was rounded loosely stays while it is fair.
    """
    if list(now) == list(before):
        return False
    if figure.is_spelled or len(now) != len(figure.ends):
        return not _is_fair(figure, now)
    if not figure.hedge and list(before) == [end.number for end in figure.ends]:
        return True
    is_loose = _is_off(figure, before, is_cut_off=is_cut_off) and _is_fair(figure, now)
    return _is_off(figure, now, is_cut_off=is_cut_off) and not is_loose


class _Reached(NamedTuple):
    """A follower with its new numbers. The other fields are those of a `Correction`."""

    result: Result
    is_outdated: bool = False
    causes: frozenset[Place] = frozenset()
    fields: Sequence[Place] = ()
    caution: Caution | None = None


class _Carrier:
    """Recomputes some figures of a snapshot, each after all that it reads."""

    def __init__(self, kb: Snapshot, followers: Sequence[Follower]) -> None:
        self._kb, self._followers = kb, followers
        self._indices = Places((each.result.claim.place, index) for index, each in enumerate(followers))
        self._solver: Solver[int, _Reached | None] = Solver(self._needs, self._reach, lambda *_: None)
        self._solver.solve(range(len(followers)))

    def all(self) -> Iterator[_Reached]:
        return filter(None, map(self._solver.value, range(len(self._followers))))

    def record(self, address: str) -> Record:
        return self._kb.record(self._kb.by_address[address])

    def _index(self, place: Place) -> int | None:
        """A figure that has working follows that, whatever else it may be a copy of."""
        return min(self._indices.at(place), default=None)

    def _at(self, place: Place) -> _Reached | None:
        """A bound is never rewritten, and stands for its number."""
        index = self._index(place)
        reached = None if index is None else self._solver.value(index)
        is_bound = reached and reached.result.claim.stated and reached.result.claim.stated.is_bound
        return None if is_bound else reached

    def corrected(self, place: Place) -> Result | None:
        reached = self._at(place)
        return reached.result if reached and reached.is_outdated else None

    def recomputed(self, place: Place) -> Result | None:
        reached = self._at(place)
        return (
            reached.result
            if reached and (reached.is_outdated or reached.result.claim.rule == WORKING)
            else None
        )

    def _needs(self, index: int) -> Iterator[int]:
        own = self._followers[index].result
        for result in (own, *own.twins):
            found = (self._index(each.place) for each in result.inputs())
            yield from (other for other in found if other is not None and other != index)

    def _numbers(self, result: Result) -> Digits:
        return result.recompute(self) if result.recompute else ()

    def _reach(self, index: int) -> _Reached | None:
        follower = self._followers[index]
        result, figure = follower.result, follower.result.claim.stated
        if not figure or not (now := self._numbers(result)):
            return None
        causes: set[Place] = set()
        fields: dict[Place, None] = {}
        for each in result.inputs():
            upstream = self._at(each.place) if self._index(each.place) != index else None
            if upstream:
                causes |= {upstream.result.claim.place} if upstream.is_outdated else upstream.causes
                fields |= dict.fromkeys(upstream.fields)
            elif each.place.span is None:
                fields[each.place] = None
        if follower.before is None:
            outdated = not _is_fair(figure, now) and (result.verdict == FAILS or bool(causes))
        else:
            outdated = is_outdated(figure, follower.before, now, is_cut_off=result.is_cut_off)
        reached = _Reached(
            replace(result, numbers=now), outdated, frozenset(causes), list(fields)[:_MOST_FIELDS]
        )
        if result.claim.rule == WORKING:
            return self._with_other_equations(reached, figure)
        return self._with_other_fields(reached, figure, follower) if outdated else reached

    def _with_other_equations(self, reached: _Reached, figure: Figure) -> _Reached:
        """A figure that has several equations can be written only if they still agree."""
        result = reached.result
        is_single = len(result.numbers) == len(figure.ends) == 1
        written = figure.with_number(result.numbers[0]) if reached.is_outdated and is_single else figure
        for twin in result.twins:
            other = self._numbers(twin)
            if other and not _is_fair(written, other) and (reached.is_outdated or twin.verdict == FAILS):
                numbers = result.numbers if reached.is_outdated else other
                caution = Caution("its equations no longer agree", is_final=True)
                return reached._replace(
                    result=replace(result, numbers=numbers), is_outdated=True, caution=caution
                )
        return reached

    def _with_other_fields(self, reached: _Reached, figure: Figure, follower: Follower) -> _Reached:
        """A figure that also fits another field need not be a copy of the one that changed."""
        assert follower.before
        now, present = reached.result.numbers, follower.present
        others = [self._numbers(twin) for twin in reached.result.twins]
        if any(not other or (other != now and _is_fair(figure, other)) for other in others):
            return reached._replace(is_outdated=False)
        # A copy that is corrected already may fit the old record by chance, in another unit or as another field.
        read = [each.place for each in present.inputs()] if present else []
        if (
            present
            and present.numbers
            and list(present.numbers) != list(now)
            and not any(each.span for each in read)
        ):
            gap, old_gap = (abs(numbers[0] - figure.number) for numbers in (present.numbers, follower.before))
            if gap < old_gap:
                return reached._replace(is_outdated=False)
            if gap == old_gap and read != [each.place for each in reached.result.inputs()]:
                return reached._replace(
                    caution=Caution("it also fits another field as that is now", stays_true=True)
                )
        if any(other != now for other in others):
            return reached._replace(caution=Caution(BY_VALUE, stays_true=True))
        return reached


def _worked(change: Change, paths: Sequence[str], *, with_old_faults: bool) -> list[Follower]:
    """Each figure is set against what the inputs alone gave at the base, so that rounding on the way shows no change."""
    if not (change.before and paths):
        return []
    at_base = _Carrier(
        change.before, [Follower(result, result.numbers) for result in held_at_base(change, paths)]
    )
    before = {each.result.claim.place: each.result.numbers for each in at_base.all()}
    return [
        each
        for path in paths
        for each in worked_followers(change, path, before.get, with_old_faults=with_old_faults)
        if not each.result.rests_on_all  # `refresh` corrects those, on the main branch
    ]


def _corrections(kb: Snapshot, reached: Iterable[_Reached]) -> Iterator[Correction]:
    for result, is_outdated, causes, fields, caution in reached:
        place, figure = result.claim.place, result.claim.stated
        if is_outdated and figure:
            text = kb.text_at(place)
            new = rewritten(text, place, figure, result.numbers, cuts_off=result.is_cut_off)
            old = text[slice(*place.span)] if place.span else text
            yield Correction(result, figure, old, new, setting_of(kb, place), causes, fields, caution)


class Corrections(NamedTuple):
    """`figures` has one for each figure. `copies` are all those of copies, even where the figure's working decides."""

    figures: list[Correction]
    copies: list[Correction]


def corrections(change: Change, *, with_old_faults: bool = False) -> Corrections:
    """Returns the figures that a change leaves out of date, each with its own caution.

    With `with_old_faults`, it also takes every worked figure that fails, whether or not the change reaches it.
    """
    kb = change.after
    paths = (
        [item.subject for item in kb.working_files] if with_old_faults else worked_files(kb, change.reached)
    )
    worked = _worked(change, paths, with_old_faults=with_old_faults)
    found = list(_corrections(kb, _Carrier(kb, [*worked, *change.shared(held_copies).followers]).all()))
    by_working = [each for each in found if each.result.claim.rule == WORKING]
    has_working = place_set(each.result.claim.place for each in worked)
    is_corrected = place_set(each.place for each in by_working)
    figures, copies = list(by_working), []
    for each in found:
        if each.result.claim.rule == WORKING:
            continue
        if each.place in has_working and each.result.caution == BY_VALUE:
            continue  # its working says what it is, and only chance said otherwise
        if each.place in is_corrected:
            copies.append(each)
        elif each.place in has_working:
            figures.append(each.with_caution(Caution("its working still gives the old value", is_final=True)))
        else:
            figures.append(each)
    figures = with_cautions(change, figures)
    return Corrections(figures, [*copies, *(each for each in figures if each.result.claim.rule != WORKING)])


def recounts(kb: Snapshot) -> list[Correction]:
    """Returns the worked figures that rest on `all` and are out of date, each with its own caution. It needs no base."""
    followers = [
        Follower(replace(each.result, caution=""), None)
        for path in worked_files(kb, ())
        for each in worked_followers(Change(kb), path, lambda _: None, with_old_faults=True)
        if each.result.rests_on_all
    ]
    return with_cautions(Change(kb, kb), list(_corrections(kb, _Carrier(kb, followers).all())))


def source_of(change: Change, correction: Correction) -> str:
    """Returns the key of the changed record behind a copy; for a worked figure, that of the record or document it stands in."""
    kb = change.after
    changed = (place.address for place in correction.fields if place.address in change.earlier)
    is_worked = correction.result.claim.rule == WORKING
    return kb.node_of(
        kb.by_address[correction.place.address if is_worked else next(changed, correction.place.address)]
    )


def settled_corrections(change: Change) -> Corrections:
    """Returns a change's corrections, with each caution of its `figures` passed on. Ask for it by `change.shared`."""
    figures, copies = corrections(change)
    return Corrections(settled(change, figures), copies)


def _stale_copies(change: Change) -> list[Correction]:
    if not change.shared(changed_figures):
        return []
    figures, copies = change.shared(settled_corrections)
    final = Places((each.place, each.caution) for each in figures)
    return [each._replace(caution=final.at(each.place)[0]) for each in copies]


def stale_copies(change: Change) -> list[Correction]:
    """Returns the copies that still give a value which a change has replaced, with the cautions of `fix-figures`."""
    return change.shared(_stale_copies)
