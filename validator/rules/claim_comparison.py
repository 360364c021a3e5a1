from validator.model import WARNING
from validator.rules.base import Rule, example

RULE = Rule(
    "claim-comparison",
    WARNING,
    "A ratio, percentage, total or conversion in words does not follow from its figures.",
    "The figures must be in the same sentence, and its words must tie them to the result. Where they "
    "do not, the claim is unchecked, which `kbcheck claims` shows.",
    failing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 1.7x the host link (128 GB/s)."),
    passing=example("flops", "fabric", "notes: The 896 GB/s aggregate is 7x the host link (128 GB/s)."),
)
