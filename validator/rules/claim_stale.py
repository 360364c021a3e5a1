from typing import TYPE_CHECKING

from validator.kb.snapshot import Snapshot
from validator.model import WARNING, Fault, Place, format_field, join_words, plural, quote
from validator.rules.base import NAMES, TEXT, Rule, Tallies, example
from validator.rules.prose import passage

if TYPE_CHECKING:
    from validator.claims.copies.slots import Slot
    from validator.claims.copies.stale import Stale


def _changed_slots(stale: "Stale", kb: Snapshot) -> "list[tuple[Slot, Slot]]":
    """Each field behind a copy, as it was and as it is."""
    from validator.claims.copies.slots import follow, slots_of

    earlier = kb.earlier.get(stale.record.address)
    before = (
        [slot for slot in slots_of(earlier, with_computed=False) if slot.fields[0] in stale.fields]
        if earlier
        else []
    )
    return [(old, new) for old in before if (new := follow(old, stale.record)) and new.value != old.value]


def fault(stale: "Stale", kb: Snapshot, others: int = 0) -> Fault:
    record, pairs = stale.record, _changed_slots(stale, kb)
    changes = join_words(f"{new.label} of {record.key.partition('/')[2]} to {new.shown}" for _, new in pairs)
    help = (
        f"`kbcheck fix-figures` writes {stale.corrected} here"
        + f", and in {plural(others, 'other place')}" * bool(others)
    )
    if stale.caution:
        help = (
            f"read it and correct it, since {stale.caution}"
            + f"; it would be {quote(stale.corrected)}" * bool(stale.new)
        )
    return Fault(
        RULE.name,
        stale.place,
        kb.by_address[stale.place.address].key,
        stale.text,
        f"this change set {changes}" if changes else f"this change corrected a figure of {record.key}",
        "this is computed from the old value" if stale.is_computed else "this copy has the old value",
        help,
        (stale.corrected,) if stale.new else (),
        related=tuple(
            (Place(record.address, new.fields[0]), f"{format_field(new.fields[0])} was {old.shown}")
            for old, new in pairs
        ),
        figure=stale.place.span,
        command="" if stale.caution else "kbcheck fix-figures",
        passage=passage(kb.text_at(stale.place), stale.place.span or (0, 0)),
    )


def _check(kb: Snapshot, tallies: Tallies) -> None:
    if not kb.earlier:
        return
    from validator.claims.copies.slots import changed_figures

    if not changed_figures(kb):
        return
    from validator.claims.copies.aftermath import aftermath

    found = kb.shared(aftermath).copies
    certain = sum(not stale.caution for stale in found)
    for stale in found:
        tallies[stale.place.address].faults.append(fault(stale, kb, certain - 1))


_TEXT = {"docs/power.md": "The MI350X has a 1,000W TDP.\n"}
RULE = Rule(
    "claim-stale",
    WARNING,
    "Text still gives a value that this change replaced.",
    "With `--since`, `--staged` or `--tracked`, the old value of a corrected field is known. Each figure that still "
    "gives it, or was computed from it, is reported, however small the change. `kbcheck fix-figures` rewrites the "
    "certain ones.",
    before=example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000") | _TEXT,
    failing=example("accelerators", "amd-instinct-mi350x", "tdp_w: 1020") | _TEXT,
    passing=example("accelerators", "amd-instinct-mi350x", "tdp_w: 1020")
    | {"docs/power.md": "The MI350X has a 1,020W TDP.\n"},
    needs=(NAMES,),
    check_all=_check,
    lasts=lambda kb, item, text: any(str(text) in page.source for _, page in kb.source(item).pages),
    value_is=TEXT,
    reads="copy",
    known_as="claim-fact",
    rank=lambda _: 3,
)
