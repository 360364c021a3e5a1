"""Finds the worked figures that corrections are carried into, by setting each against its working at the base."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from validator.calc.exact import Fraction
from validator.claims.claim import Evidence, Follower, Result, unchecked
from validator.claims.working.inputs import agree
from validator.claims.working.judging import Judged, claim_of
from validator.claims.working.results import working_of
from validator.claims.working.sheet import Hole, Name, sheet_of
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place

WAS_WRONG = "it did not hold at the base"
# The results of one name by one equation, a hole each.
_ByEquation = dict[tuple[str, str], list[Judged]]


def _by_equation(kb: Snapshot | None, path: str | None, ids: Mapping[str, str]) -> _ByEquation:
    """Groups a file's results by name and expression, with its renamed records under their new `ids`."""
    found: _ByEquation = {}
    if kb is None or path is None:
        return found
    for each in working_of(kb, path).judged:
        expression = "".join(each.equation.expression.split())
        for old, new in ids.items():
            expression = expression.replace(f"[[{old}]]", f"[[{new}]]")
        found.setdefault((each.equation.name, expression), []).append(each)
    return found


def held_at_base(change: Change, paths: Iterable[str]) -> list[Result]:
    """Returns the results that held in these files at the base, each by the first equation of its name."""
    found: dict[tuple[str, Place], Result] = {}
    for path in paths:
        if change.before and (old := change.old_path(path)):
            for each in working_of(change.before, old).judged:
                found.setdefault((each.equation.name, each.hole.place), each.result)
    return [result for result in found.values() if result.verdict == HOLDS]


def _as_at_base(now: Judged, was: Judged) -> Result:
    """Returns a figure's present result, to be recomputed in the reading in which it held."""
    assert now.recompute_in
    recompute = partial(now.recompute_in, was.way)
    return replace(now.result, reading=was.result.reading, decided=was.result.decided, recompute=recompute)


def _follower(
    now: Judged,
    was: Judged | None,
    before: Callable[[Place], Sequence[Fraction] | None],
    with_old_faults: bool,
) -> Follower | None:
    if not now.recompute_in:
        return None
    if was and was.result.verdict == HOLDS:
        return Follower(_as_at_base(now, was), before(was.hole.place))
    if now.result.verdict == HOLDS:
        return Follower(now.result, None)
    is_old_fault = was is not None and was.result.numbers == now.result.numbers
    if now.result.verdict == FAILS and now.result.numbers and (with_old_faults or not is_old_fault):
        return Follower(replace(now.result, caution=WAS_WRONG), None)
    return None


def _edited_hole(old: Name, new: Name) -> Hole | None:
    """Returns the hole of an input that the change has corrected, if all that it has corrected agree."""
    if (
        new.equations
        or len(old.holes) != len(new.holes)
        or not all(agree(hole, old.holes[0]) for hole in old.holes)
    ):
        return None
    edited = [
        hole for hole, was in zip(new.holes, old.holes, strict=True) if hole.figure.text != was.figure.text
    ]
    best = max(edited, key=lambda hole: hole.figure.precision, default=None)
    return best if best and all(agree(hole, best) for hole in edited) else None


def edited_inputs(change: Change, path: str) -> Iterator[tuple[Name, Hole, Hole]]:
    """Yields each input of a file's working that the change has corrected, with a hole as it was and as it is."""
    old_path = change.old_path(path)
    old = sheet_of(change.before, old_path) if change.before and old_path else None
    new = sheet_of(change.after, path)
    if not (old and new):
        return
    for name in new.names.values():
        if name.name in old.names and (hole := _edited_hole(old.names[name.name], name)):
            yield name, old.names[name.name].holes[name.holes.index(hole)], hole


def _repeats(name: Name, edited: Hole) -> Iterator[Follower]:
    """The other holes of a corrected input follow it."""
    for hole in name.holes:
        if not agree(hole, edited):
            is_bare = hole.figure.is_bare or edited.figure.is_bare
            numbers = [end.number if is_bare else end.value / hole.figure.scale for end in edited.figure.ends]
            claim = claim_of(name.name, hole, Evidence.INPUT)
            claim.is_copy = True
            result = unchecked(claim, f"it repeats {edited.figure.text}")
            result.verdict, result.recompute = FAILS, partial(_fixed, numbers)
            yield Follower(result, None)


def _fixed(numbers: Sequence[Fraction], _: object) -> Sequence[Fraction]:
    return numbers


def worked_followers(
    change: Change, path: str, before: Callable[[Place], Sequence[Fraction] | None], *, with_old_faults: bool
) -> list[Follower]:
    """Returns the figures of one file that are recomputed, each by its first equation. Its others are its twins.

    `before` gives the numbers that the inputs alone gave for a place at the base. A figure that failed there in the
    same way is taken only `with_old_faults`.
    """
    old = _by_equation(change.before, change.old_path(path), change.new_ids)
    found: dict[tuple[str, Place], Follower | None] = {}
    for key, present in _by_equation(change.after, path, {}).items():
        earlier = old.get(key, [])
        for index, now in enumerate(present):
            was = earlier[index] if len(earlier) == len(present) else None
            follower = _follower(now, was, before, with_old_faults)
            first = found.setdefault((now.equation.name, now.hole.place), follower)
            if first and follower and first is not follower:
                twins = [*first.result.twins, follower.result]
                found[now.equation.name, now.hole.place] = first._replace(
                    result=replace(first.result, twins=twins)
                )
    followers = [follower for follower in found.values() if follower]
    for name, _, hole in edited_inputs(change, path):
        followers += _repeats(name, hole)
    return followers
