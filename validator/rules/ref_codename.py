"""The rule about architecture codenames in fields of ids."""

from validator.kb.snapshot import Snapshot
from validator.model import ERROR, Fault, join_words, quote
from validator.refs.names import CODENAME
from validator.refs.uses import Use
from validator.rules.base import NAMES, REFERENCES, Rule
from validator.rules.references import MI300X, an_id, bottleneck, candidate_ids, use_fault
from validator.schema.violations import allows_list


def sibling_of(use: Use) -> str:
    """Returns the field to which a misplaced list item may move, or ""."""
    return (use.field.codenames_in or use.field.ids_in) if use.field and use.list_index is not None else ""


def schema_allows_move(use: Use, kb: Snapshot) -> bool:
    """Says whether the schema lets the record have a list in the field to which this item would move."""
    above = (step if isinstance(step, str) else 0 for step in (use.place.at or ())[:-2])
    return allows_list(kb.schemas, use.source.type, (*above, sibling_of(use)))


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a codename in a field of ids."""
    candidates = candidate_ids(use, kb)
    sibling = sibling_of(use)
    fixable = False
    if use.resolution.is_also_name:
        help = "it is a part's name as well; say which is meant with `kbcheck fix-refs --interactive`"
    elif not sibling:
        help = (
            "this field has no sibling for codenames; name the records with `kbcheck fix-refs --interactive`"
        )
    elif fixable := schema_allows_move(use, kb):
        help = f"`kbcheck fix-refs` moves it to {quote(sibling)}"
    else:
        help = f"`kbcheck fix-refs --extend-schema` adds {quote(sibling)} to the schema and moves it there"
    command = "kbcheck fix-refs --" + ("extend-schema" if "--extend-schema" in help else "interactive")
    label = f"spans {join_words(candidates)}" if candidates else "no record carries it"
    message = f"{quote(use.value)} is an architecture codename, not {an_id(use)}"
    return use_fault(RULE, use, message, label, help, candidates, fixable=fixable, command=command)


RULE = Rule(
    "ref-codename",
    ERROR,
    "An architecture codename stands in a field of ids.",
    "A codename spans every part of an architecture, including those with no record yet, so it is "
    "never expanded to ids, even when it spans one. `kbcheck fix-refs` moves it to the field's "
    "sibling for codenames, if there is one and the schema allows it.",
    failing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300x, gfx942]"),
    passing=MI300X
    | bottleneck("affected_by_hardware: [amd-instinct-mi300x]\naffected_by_architecture: [gfx942]"),
    needs=(NAMES, REFERENCES),
    covers=lambda use: not use.is_link and use.resolution.kind == CODENAME,
    explain=fault,
)
