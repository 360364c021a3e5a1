"""The rule about ratios, percentages, totals and conversions in words."""

from validator.kb.source import Source
from validator.model import WARNING
from validator.rules.base import TEXT, Rule, Tally, example
from validator.rules.claims import tally_prose


def _read(source: Source, tally: Tally) -> None:
    tally_prose(RULE.name, source, tally)


RULE = Rule(
    "claim-comparison",
    WARNING,
    "A ratio, percentage, total or conversion in words does not follow from its figures.",
    "Only closed forms are read: a word names the relation, the clause holds no other figure, and the units "
    "agree. `kbcheck claims` shows what was read.",
    failing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 1.7x the host link (128 GB/s)."),
    passing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 7x the host link (128 GB/s)."),
    read=_read,
    value_is=TEXT,
    reads="prose",
)
