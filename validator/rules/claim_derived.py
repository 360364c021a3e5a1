from validator.model import WARNING, Claim, Fault
from validator.rules.base import WAIVE, Rule, example

RULE = Rule(
    "claim-derived",
    WARNING,
    "A field disagrees with the formula over other fields.",
    "The checks, with their conditions and exceptions, are declared in the configuration, where you "
    "can add your own. A check whose inputs are missing is unchecked. kbcheck never rewrites a number: "
    "any of the fields may be the wrong one.",
    failing=example("models", "small", "active_params_b: 8\nflops_per_token_active: 48e9"),
    passing=example("models", "small", "active_params_b: 8\nflops_per_token_active: 16e9"),
)


def fault(claim: Claim, value: object, help: str) -> Fault:
    return Fault(
        RULE.name,
        claim.place,
        claim.record,
        value,
        claim.working,
        claim.hint,
        help or WAIVE,
        related=claim.inputs,
    )
