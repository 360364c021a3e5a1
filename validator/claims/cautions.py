"""The one test of whether a corrected figure may be written, whichever front end found it."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.calc.units import PERCENT
from validator.claims.claim import WORKING, Result
from validator.claims.compare import compare_figure
from validator.claims.places import Places, place_set
from validator.claims.prose.reader import read_claims
from validator.claims.sentences import Setting, sentence_before
from validator.claims.working.history import WAS_WRONG, edited_inputs
from validator.claims.working.results import working_of
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place, path_of, quote
from validator.syntax.edits import spliced
from validator.text.figures import figures_in
from validator.text.page import HEADING, plain_page
from validator.text.sentences import QUOTATION


class Caution(NamedTuple):
    """Why a figure is left for a person. If it `is_final`, even `--unsafe` does not write it.

    One that `stays_true` as it is does not make the rest of its sentence false.
    """

    reason: str
    is_final: bool = False
    stays_true: bool = False


class Correction(NamedTuple):
    """A figure that is out of date. Its `result` has its new numbers, and `new` is "" if they cannot be written like it.

    `causes` are the places of the corrections that it follows from, and `fields` those of the changed fields.
    """

    result: Result
    figure: Figure
    old: str
    new: str
    setting: Setting | None
    causes: frozenset[Place]
    fields: Sequence[Place]
    caution: Caution | None = None

    @property
    def place(self) -> Place:
        """Where its figure stands."""
        return self.result.claim.place

    def is_written(self, *, unsafe: bool) -> bool:
        """Says whether `fix-figures` writes it."""
        return self.caution is None or (unsafe and not self.caution.is_final)

    def with_caution(self, caution: Caution | None) -> "Correction":
        """Adds a caution, unless it has one that is as strong."""
        if caution and (not self.caution or caution.is_final > self.caution.is_final):
            return self._replace(caution=caution)
        return self


_ATTRIBUTES = re.compile(
    r"""\b(?:data\s?sheets?|spec(?:ification)?[\s-]?sheets?|specifications?|white\s?papers?|model\s+cards?|brochures?
    |documentation|overview|manual|product\s+(?:page|brief)s?
    |press\s+releases?|according\s+to|per\s+the|vendor(?:'s|’s|s)?|manufacturer(?:'s|’s)?
    |print(?:s|ed)|publish(?:es|ed)|advertis\w+|quot(?:es|ed)|stated|(?<!hidden\s)(?<!optimizer\s)states|says|said|wrote
    |lists|listed|claims|claimed|reports|reported|announc\w+|cites|cited|documented|markets|marketed|measured|measures)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COMPARES = re.compile(
    r"\b(?:than|more|fewer|less|most|least|only|but|same|as\s+many|equal\w*|exceed\w*|outnumber\w*|ahead|behind)\b",
    re.IGNORECASE,
)
_OPERATOR = re.compile(r"\s*[×÷*+]\s*|\s+x\s+")  # a slash may only part two figures
_JOINED = re.compile(r"[^\W\d]\w*-\Z")
_LONGEST_WORD = 20
_NEW_CLAUSE = re.compile(
    r";|\b(?:so|therefore|hence|thus|which\s+(?:gives|makes|means|comes))\b|[→—]", re.IGNORECASE
)


def _is_quoted(setting: Setting, at: int) -> bool:
    page, block = setting.page, setting.block
    quoted = (found.span() for found in QUOTATION.finditer(page.prose, block.start, block.end))
    return any(start <= at < end for start, end in (*page.quotations, *quoted))


def _is_attributed(setting: Setting, at: int) -> bool:
    """Says whether the figure's own clause, or its column's header, gives it as what some source says."""
    start, end = setting.span
    for found in _NEW_CLAUSE.finditer(setting.page.prose, start, end):
        if found.start() < at:
            start = found.end()
        else:
            end = min(end, found.start())
    return bool(_ATTRIBUTES.search(setting.page.prose, start, end) or _ATTRIBUTES.search(setting.header))


def _is_in_a_name(setting: Setting, figure: Figure) -> bool:
    """Says whether a hyphen joins a figure to a word before it, as in `A100-40GB`."""
    return bool(_JOINED.search(setting.page.prose, max(figure.start - _LONGEST_WORD, 0), figure.start))


def _side(number: Fraction, line: Fraction | int) -> int:
    return (number > line) - (number < line)


def _passes_a_line(correction: Correction) -> str:
    """Words such as "to spare" and "faster" hold on only one side of zero, or of one."""
    figure, result = correction.figure, correction.result
    if figure.is_count:
        return ""
    pairs = list(zip((end.number for end in figure.ends), result.numbers, strict=False))
    if any(_side(old, 0) != _side(new, 0) for old, new in pairs):
        return "zero"
    is_ratio = figure.is_factor or figure.unit is PERCENT or (figure.is_bare and not result.claim.is_copy)
    one = 1 / figure.scale
    if correction.setting and is_ratio and any(_side(old, one) != _side(new, one) for old, new in pairs):
        return "100%" if figure.unit is PERCENT else "one"
    return ""


def _own_cautions(correction: Correction) -> Iterator[Caution]:
    figure, setting, result = correction.figure, correction.setting, correction.result
    if result.printings:
        yield Caution("it is read from a source, so compare it with that", True)
    if figure.is_bound:
        is_true = compare_figure(Quantity(result.numbers[0] * figure.suffix), figure, None) == HOLDS
        yield Caution(
            f"it is a bound, which is {'still' if is_true else 'no longer'} true", True, stays_true=is_true
        )
    # In "this index lists 40 kilns", no source is meant.
    is_a_report = setting is not None and (
        _is_quoted(setting, figure.digits[0])
        or (_is_attributed(setting, figure.digits[0]) and not result.rests_on_all)
    )
    if not correction.new:
        yield Caution("its new value cannot be written in the same form", True, is_a_report)
    if line := _passes_a_line(correction):
        yield Caution(f"it would pass {line}, so the words around it may no longer fit", True, is_a_report)
    if setting and result.claim.rule != WORKING and _is_in_a_name(setting, figure):
        yield Caution("it is part of a name", True, stays_true=True)
    if setting and setting.block.kind == HEADING:
        yield Caution("it is in a heading, which links may name", True)
    if setting and _is_quoted(setting, figure.digits[0]):
        yield Caution("it is in quotation marks or a block quote", stays_true=True)
    if is_a_report:
        yield Caution("it is said to be what a source gives", stays_true=True)
    if result.caution:
        yield Caution(result.caution, stays_true=result.caution != WAS_WRONG)


def _kind(figure: Figure) -> object:
    return figure.kind, figure.unit is PERCENT, figure.is_factor, figure.foreign


def _by_sentence(corrections: Iterable[Correction]) -> Iterator[tuple[Setting, list[Correction]]]:
    groups: dict[Place, tuple[Setting, list[Correction]]] = {}
    for each in corrections:
        if each.setting:
            groups.setdefault(each.setting.place, (each.setting, []))[1].append(each)
    return iter(groups.values())


def _out_of_order(change: Change, setting: Setting, own: list[Correction]) -> Iterator[tuple[Place, Caution]]:
    """Yields the corrections that, with all others made, would stand in another order to some figure than at the base."""
    now = list(figures_in(setting.page.prose, *setting.span))
    if len(now) < 2:
        return
    if all(each.result.rests_on_all for each in own) and not _COMPARES.search(
        setting.page.prose, *setting.span
    ):
        return  # counts are mostly just listed
    before = list(figures_in(sentence_before(change, setting)))
    if len(before) != len(now):
        before = now
    by_digits = {each.figure.digits: each for each in own}
    values = [
        by_digits[figure.digits].result.numbers[0] * figure.scale
        if figure.digits in by_digits
        else figure.value
        for figure in now
    ]
    for one, other in itertools.permutations(range(len(now)), 2):
        if now[one].digits in by_digits and _kind(now[one]) == _kind(now[other]):
            was = _side(before[one].value, before[other].value)
            # Two roundings of one value stay equal.
            is_still_equal = (
                not was
                and now[other].digits in by_digits
                and abs(values[one] - values[other]) * 100 <= abs(values[one])
            )
            if _side(values[one], values[other]) != was and not is_still_equal:
                reason = f"its order against {quote(now[other].text)} would change, so the words around it may no longer fit"
                yield by_digits[now[one].digits].place, Caution(reason, True)


def _failing(kb: Snapshot, address: str) -> Places[Result]:
    results = working_of(kb, path_of(address)).results.get(address, ())
    return Places((each.claim.place, each) for each in results if each.verdict == FAILS and each.claim.stated)


def _beside_old_faults(change: Change, corrections: Sequence[Correction]) -> Iterator[tuple[Place, Caution]]:
    """Yields the corrections in whose sentence a figure follows from the change, but fails and so is not recomputed."""
    corrected = place_set(each.place for each in corrections)
    edited = (hole.place for path in change.files for *_, hole in edited_inputs(change, path))
    moved = place_set((*edited, *(each.place for each in corrections))) if corrections else corrected
    for setting, own in _by_sentence(corrections):
        for result in change.after.remembered(_failing, setting.text.address).at(setting.place):
            if result.claim.place not in corrected and any(each.place in moved for each in result.inputs()):
                assert result.claim.stated
                caution = Caution(
                    f"{quote(result.claim.stated.text)} in its sentence did not hold at the base"
                )
                yield from ((each.place, caution) for each in own)


def _in_unread_arithmetic(setting: Setting, own: list[Correction]) -> Iterator[tuple[Place, Caution]]:
    """Yields the copies that are operands of a written calculation, if nothing would check or correct its result."""
    if not all(each.result.claim.is_copy for each in own):
        return
    prose = setting.page.prose
    figures = list(figures_in(prose, *setting.span))
    operands = set()
    for left, right in itertools.pairwise(figures):
        if _OPERATOR.fullmatch(prose, left.end, right.start):
            operands |= {left.digits, right.digits}
    has_a_result = any(figure.digits not in operands for figure in figures)
    if not (operands and has_a_result) or any(_verdicts(setting.prose)):
        return
    for each in own:
        if each.figure.digits in operands and each.result.claim.rule != WORKING:
            yield each.place, Caution("it is part of a calculation that kbcheck cannot redo", True)


def with_cautions(change: Change, corrections: Sequence[Correction]) -> list[Correction]:
    """Gives each correction the caution that it and its sentence call for. `settled` then passes those on."""
    found = {}
    for each in corrections:
        for caution in _own_cautions(each):
            each = each.with_caution(caution)
        found[each.place] = each
    for setting, own in _by_sentence(corrections):
        for place, caution in (*_out_of_order(change, setting, own), *_in_unread_arithmetic(setting, own)):
            found[place] = found[place].with_caution(caution)
    for place, caution in _beside_old_faults(change, corrections):
        found[place] = found[place].with_caution(caution)
    return list(found.values())


def _verdicts(sentence: str) -> tuple[int, int]:
    """Counts the claims of a sentence that hold, and those that fail."""
    verdicts = [result.verdict for result in read_claims(Place(""), plain_page(sentence))]
    return verdicts.count(HOLDS), verdicts.count(FAILS)


def _breaks_arithmetic(change: Change, setting: Setting, written: list[Correction]) -> bool:
    """Says whether a sentence would state a calculation that fails, or lose one that held at the base."""
    start, edits = setting.span[0], []
    for each in written:
        first, last = each.place.span or (0, 0)
        edits.append(((max(first - start, 0), last - start), each.new))
    holding, failing = _verdicts(spliced(setting.prose, edits))
    held, failed = _verdicts(sentence_before(change, setting))
    return holding < held or failing > failed


def _passed_on(found: dict[Place, Correction], *, unsafe: bool) -> None:
    """Leaves what follows from a figure that is left, and the rest of a sentence that such a figure makes false."""
    followers: dict[Place, list[Place]] = {}
    for each in found.values():
        for cause in each.causes:
            followers.setdefault(cause, []).append(each.place)
    neighbours = {each.place: own for _, own in _by_sentence(found.values()) for each in own}
    waiting = [place for place, each in found.items() if not each.is_written(unsafe=unsafe)]
    while waiting:
        left = found[waiting.pop()]
        assert left.caution
        is_final = left.caution.is_final
        affected = [
            (place, Caution("it follows from a figure that is left", is_final))
            for place in followers.get(left.place, ())
        ]
        if not left.caution.stays_true:
            caution = Caution(f"{quote(' '.join(left.old.split()))} in its sentence is left", is_final)
            affected += ((each.place, caution) for each in neighbours.get(left.place, ()))
        for place, caution in affected:
            if (changed := found[place].with_caution(caution)) is not found[place]:
                found[place] = changed
                waiting.append(place)


def settled(change: Change, corrections: Iterable[Correction], *, unsafe: bool = False) -> list[Correction]:
    """Passes each caution on, until all that is still to be written leaves its sentences true."""
    found = {each.place: each for each in corrections}
    while True:
        _passed_on(found, unsafe=unsafe)
        written = (each for each in found.values() if each.is_written(unsafe=unsafe))
        broken = [own for setting, own in _by_sentence(written) if _breaks_arithmetic(change, setting, own)]
        if not broken:
            return list(found.values())
        for each in itertools.chain(*broken):
            found[each.place] = each.with_caution(
                Caution("the arithmetic around it would become false", True)
            )
