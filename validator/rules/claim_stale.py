"""The rule about copies that a corrected field has left behind."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from validator.items import Item
from validator.kb.change import Change
from validator.model import WARNING, Fault, Place, format_field, join_words, plural, quote
from validator.rules.base import AT_BASE, NAMES, TEXT, Rule, Tallies, example
from validator.rules.claims import passage

if TYPE_CHECKING:
    from validator.claims.cautions import Correction


def _changed_fields(copy: "Correction", change: Change) -> Iterator[tuple[str, Place, str]]:
    """Yields each changed field behind a copy: what it is now, where it is, and what it was."""
    from validator.claims.copies.slots import follow, slots_of

    kb = change.after
    for address in dict.fromkeys(place.address for place in copy.fields if place.address in change.earlier):
        record = kb.record(kb.by_address[address])
        for old in slots_of(change.earlier[address], with_computed=False):
            new = follow(old, record) if Place(address, old.fields[0]) in copy.fields else None
            if new and new.value != old.value:
                now = f"{new.label} of {record.key.partition('/')[2]} to {new.shown}"
                yield now, Place(address, new.fields[0]), f"{format_field(new.fields[0])} was {old.shown}"


def _help(copy: "Correction", others: int) -> str:
    if copy.caution:
        help = f"read it and correct it, since {copy.caution.reason}"
        return f"{help}; it would be {quote(copy.new)}" if copy.new else help
    help = f"`kbcheck fix-figures` writes {copy.new} here"
    return f"{help}, and in {plural(others, 'other place')}" if others else help


def fault(copy: "Correction", change: Change, others: int = 0) -> Fault:
    """Returns the fault of a stale copy. `others` counts the other places that `fix-figures` would write."""
    from validator.claims.correct import source_of

    kb, changed = change.after, list(_changed_fields(copy, change))
    message = f"this change corrected a figure of {source_of(change, copy)}"
    if changed:
        message = f"this change set {join_words(now for now, _, _ in changed)}"
    return Fault(
        RULE.name,
        copy.place,
        kb.by_address[copy.place.address].key,
        copy.old,
        message,
        "this copy has the old value" if copy.result.claim.is_copy else "this is computed from the old value",
        _help(copy, others),
        (copy.new,) if copy.new else (),
        related=tuple((place, was) for _, place, was in changed),
        figure=copy.place.span,
        command="" if copy.caution else "kbcheck fix-figures",
        passage=passage(kb.text_at(copy.place), copy.place.span or (0, 0)),
    )


def _check(change: Change, _: Sequence[Item], tallies: Tallies) -> None:
    if not change.earlier:
        return
    from validator.claims.copies.slots import changed_figures

    if not change.shared(changed_figures):
        return
    from validator.claims.correct import stale_copies

    copies = stale_copies(change)
    certain = sum(not copy.caution for copy in copies)
    for copy in copies:
        tallies[copy.place.address].faults.append(fault(copy, change, certain - 1))


_TEXT = {"docs/power.md": "The MI350X has a 1,000W TDP.\n"}
_OLD = example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000") | _TEXT
_BEFORE = {AT_BASE + path: text for path, text in _OLD.items()}
RULE = Rule(
    "claim-stale",
    WARNING,
    "Text still gives a value that this change replaced.",
    "With `--since`, `--staged` or `--tracked`, the old value of a corrected field is known. Each figure that still "
    "gives it, or was computed from it, is reported, however small the change. `kbcheck fix-figures` rewrites the "
    "certain ones.",
    failing=_BEFORE | example("accelerators", "amd-instinct-mi350x", "tdp_w: 1020") | _TEXT,
    passing=_BEFORE
    | example("accelerators", "amd-instinct-mi350x", "tdp_w: 1020")
    | {"docs/power.md": "The MI350X has a 1,020W TDP.\n"},
    needs=(NAMES,),
    check_change=_check,
    lasts=lambda kb, item, text: any(str(text) in page.source for _, page in kb.source(item).pages),
    value_is=TEXT,
    reads="copy",
    known_as="claim-fact",
    rank=lambda _: 3,
)
