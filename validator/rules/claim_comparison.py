from validator.kb.source import Source
from validator.model import WARNING
from validator.rules.base import TEXT, Rule, Tally, example
from validator.rules.prose import tally_prose


def _collect(source: Source, tally: Tally) -> None:
    from validator.claims.statement import COMPARISON

    tally_prose(RULE.name, COMPARISON, source, tally)


RULE = Rule(
    "claim-comparison",
    WARNING,
    "A ratio, percentage, total or conversion in words does not follow from its figures.",
    "The figures must be in the sentence or the one before, and the words must tie them to the result. Where they "
    "do not, the claim is unchecked, which `kbcheck claims` shows.",
    failing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 1.7x the host link (128 GB/s)."),
    passing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 7x the host link (128 GB/s)."),
    collect=_collect,
    is_slow=True,
    value_is=TEXT,
)
