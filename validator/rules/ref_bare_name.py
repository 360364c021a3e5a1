"""The rule about references that are no id, but can mean only one record."""

from validator.kb.snapshot import Snapshot
from validator.model import ERROR, Fault, quote
from validator.refs.names import FORCED
from validator.refs.spelling import hidden_difference
from validator.refs.uses import Use
from validator.rules.base import NAMES, REFERENCES, Rule
from validator.rules.references import MI300X, an_id, bottleneck, candidate_ids, use_fault


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a reference that is no id, but can mean only one record."""
    candidates = candidate_ids(use, kb)
    hidden = hidden_difference(use.value)
    message = f"{quote(use.value)} has {hidden}, so it is" if hidden else f"{quote(use.value)} is a name,"
    help = "`kbcheck fix-refs` writes the id"
    return use_fault(
        RULE,
        use,
        f"{message} not {an_id(use)}",
        f"can only be {candidates[0]}",
        help,
        candidates,
        fixable=True,
    )


RULE = Rule(
    "ref-bare-name",
    ERROR,
    "A reference is not an id, but forces exactly one record.",
    "The value is the record's name, an alias, its path, or its id in another spelling or without the "
    "brand. No choice is left to make, so `kbcheck fix-refs` writes the id.",
    failing=MI300X | bottleneck("affected_by_hardware: [MI300X]"),
    passing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300x]"),
    needs=(NAMES, REFERENCES),
    covers=lambda use: not use.is_link and use.resolution.kind == FORCED,
    explain=fault,
)
