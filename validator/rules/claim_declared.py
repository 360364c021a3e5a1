from validator.model import ERROR, Claim, Fault
from validator.rules.base import Rule, example

_CLAIM = 'claims:\n  - expr: "7 * [[fabric-link]].bandwidth_gbps * 2"\n    equals: 896 GB/s'

RULE = Rule(
    "claim-declared",
    ERROR,
    "An entry of a record's `claims` list fails, or cannot be evaluated.",
    "A declared claim reads fields of its own record and of others, so correcting one figure shows at "
    "once which others have become wrong. A failure lists each input with its file and line.",
    failing=example("interconnect", "fabric-link", "bandwidth_gbps: 76.8")
    | example("flops", "fabric", _CLAIM),
    passing=example("interconnect", "fabric-link", "bandwidth_gbps: 64") | example("flops", "fabric", _CLAIM),
)


def fault(claim: Claim) -> Fault:
    help = "correct the stated value or an input; `kbcheck calc` tries an expression out"
    return Fault(
        RULE.name,
        claim.place,
        claim.record,
        claim.text,
        claim.working,
        claim.hint,
        help,
        related=claim.inputs,
    )
