from validator.kb.snapshot import Snapshot
from validator.model import ERROR, FAILS, Claim, Fault
from validator.rules import file_limit
from validator.rules.base import NAMES, TEXT, Rule, Tallies, example

_CLAIM = 'claims:\n  - expr: "7 * [[fabric-link]].bandwidth_gbps * 2"\n    equals: 896 GB/s'


def _check(kb: Snapshot, tallies: Tallies) -> None:
    if not any(item.declares_claims for item in kb.records):
        return
    from validator.claims.declared.entries import DeclaredClaims

    help = "correct the stated value or an input; `kbcheck calc` tries an expression out"
    for entry, place, verdict, working, hint, reads, is_too_long in kb.shared(DeclaredClaims).judge_all():
        tally = tallies[entry.address]
        tally.faults += [file_limit.expression_fault(place, entry.record, working)] if is_too_long else []
        inputs = reads.described() if verdict == FAILS or tally.keeps_claims else ()
        claim = Claim(RULE.name, place, entry.record, entry.text, verdict, working, hint, inputs)
        tally.record(
            claim, Fault(RULE.name, place, entry.record, entry.text, working, hint, help, related=inputs)
        )


RULE = Rule(
    "claim-declared",
    ERROR,
    "An entry of a record's `claims` list fails, or cannot be evaluated.",
    "A declared claim reads fields of its own record and of others, so correcting one figure shows at "
    "once which others have become wrong. A failure lists each input with its file and line.",
    failing=example("interconnect", "fabric-link", "bandwidth_gbps: 76.8")
    | example("flops", "fabric", _CLAIM),
    passing=example("interconnect", "fabric-link", "bandwidth_gbps: 64") | example("flops", "fabric", _CLAIM),
    needs=(NAMES,),
    check_all=_check,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: -1,
    subject=lambda fault: (fault.place.at or ())[:2],
)
