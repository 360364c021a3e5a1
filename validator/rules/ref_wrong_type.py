"""The rule about references to a record of a type that their field does not take."""

from validator.kb.snapshot import Snapshot
from validator.model import ERROR, Fault, quote, with_article
from validator.refs.names import WRONG_TYPE
from validator.refs.uses import MISPLACED, Use
from validator.rules.base import NAMES, RECORD_ID, REFERENCES, Rule, example
from validator.rules.ref_codename import schema_allows_move, sibling_of
from validator.rules.references import MI300X, bottleneck, candidate_ids, target_types, use_fault, wanted


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a reference to a record of the wrong type, or of an id in a field of codenames."""
    record = use.resolution.records[0]
    found = f"{quote(use.value)} is {with_article(record.type)}"
    if use.resolution.kind == MISPLACED:
        sibling = sibling_of(use)
        fixable = bool(sibling) and schema_allows_move(use, kb)
        help = (
            f"`kbcheck fix-refs` moves it to {quote(sibling)}" if fixable else "move it to the field of ids"
        )
        return use_fault(
            RULE,
            use,
            f"{found}, not a codename",
            record.path,
            help,
            candidate_ids(use, kb),
            fixable=fixable,
        )
    takes = "a codename" if use.field and use.field.ids_in else with_article(wanted(use))
    help = "move it to a field that takes its type, or choose another with `kbcheck fix-refs --interactive`"
    candidates = kb.names.suggestions(use.value, target_types(use, kb))
    return use_fault(RULE, use, f"{found}, but this field takes {takes}", record.path, help, candidates)


RULE = Rule(
    "ref-wrong-type",
    ERROR,
    "A reference names a record of a type that its field does not take.",
    "Programs that follow the field expect one kind of record. An id in a field of codenames is "
    "misplaced in the same way, and `kbcheck fix-refs` moves it back to the field of ids.",
    failing=example("engines", "vllm") | bottleneck("affected_by_hardware: [vllm]"),
    passing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300x]"),
    needs=(NAMES, REFERENCES),
    covers=lambda use: not use.is_link and use.resolution.kind in (WRONG_TYPE, MISPLACED),
    explain=fault,
    value_is=RECORD_ID,
    known_as="ref-dangling",
)
