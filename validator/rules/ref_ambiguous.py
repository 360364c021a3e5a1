"""The rule about references that fit several records."""

from validator.kb.snapshot import Snapshot
from validator.model import ERROR, Fault, join_words, quote
from validator.refs.names import AMBIGUOUS
from validator.refs.uses import Use
from validator.rules.base import NAMES, REFERENCES, Rule, example
from validator.rules.references import bottleneck, candidate_ids, use_fault

_A100S = example("accelerators", "nvidia-a100-40gb") | example("accelerators", "nvidia-a100-80gb")


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a reference that fits several records."""
    candidates = candidate_ids(use, kb)
    message = f"{quote(use.value)} fits {len(candidates)} records"
    help = "choose with `kbcheck fix-refs --interactive`"
    return use_fault(
        RULE,
        use,
        message,
        f"could be {join_words(candidates, 'or')}",
        help,
        candidates,
        command="kbcheck fix-refs --interactive",
    )


RULE = Rule(
    "ref-ambiguous",
    ERROR,
    "A reference fits several records.",
    "Choosing a variant would invent a fact, so kbcheck lists them all and changes nothing. "
    "`kbcheck fix-refs --interactive` shows the fields that tell them apart.",
    failing=_A100S | bottleneck("affected_by_hardware: [a100]"),
    passing=_A100S | bottleneck("affected_by_hardware: [nvidia-a100-80gb]"),
    needs=(NAMES, REFERENCES),
    covers=lambda use: not use.is_link and use.resolution.kind == AMBIGUOUS,
    explain=fault,
    # A value that names no one record is the same fault, however many records come near it.
    known_as="ref-dangling",
)
