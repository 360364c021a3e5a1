"""The rule about broken lines of working. The check of `claim-working` finds its faults."""

from validator.model import ERROR
from validator.rules import claim_working
from validator.rules.base import NAMES, TEXT, Rule
from validator.rules.claim_working import NODE, NODE_WORKING, PART

RULE = Rule(
    claim_working.BROKEN,
    ERROR,
    "A line of a working file cannot be read, matched or evaluated.",
    "A quotation must match exactly one place, so rewording a sentence means rewording its quotation. An equation "
    "must depend on a hole or a field other than its own figure, and on no cycle. "
    "The figures that depend on a broken line are unchecked.",
    failing=PART | {"docs/node.md": "A node of 8 cards holds 1,536 GB.\n"} | NODE_WORKING,
    passing=PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=claim_working.read,
    check=claim_working.check,
    has_work=claim_working.RULE.has_work,
    reads_others=True,
    value_is=TEXT,
)
