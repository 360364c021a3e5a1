from typing import Any

from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.model import OFF, UNACCOUNTED, Fault, quote
from validator.rules import claim_fact, claim_working
from validator.rules.base import NAMES, TEXT, Inputs, Rule, Tally
from validator.rules.claim_working import NODE, NODE_WORKING, PART

_ON = {"kbcheck.toml": '[severity]\nworking-missing = "error"\n'}


def _depends(kb: Snapshot, item: Item, collected: Any) -> Inputs:
    working = kb.by_address.get(item.path + WORKING)
    named, looked_up = claim_fact.depends(kb, item, collected) or Inputs(())
    read = claim_working.depends(kb, working).paths if working else ()
    return Inputs(None if named is None or read is None else {*named, *read}, looked_up)


def _check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    from validator.claims.working.accounts import accounts
    from validator.claims.working.solver import Solver

    # A broken line has its own finding, and may be what accounts for any figure.
    working = kb.by_address.get(item.path + WORKING)
    if working and (not working.readable or kb.shared(Solver).outcome(item.path)[1]):
        return
    for place, text, state, name, _, reason, _ in accounts(kb, item):
        if state == UNACCOUNTED and not reason and tally.has_room(place, item.key):
            help = f"`kbcheck work {item.path}` quotes it; then write what it follows from"
            if name:
                help = (
                    f"in {item.path}{WORKING}, write `{name} = …`, `{name} from [[id]]` or `{name} assumed`"
                )
            message = f"nothing accounts for {quote(' '.join(text.split()))}"
            command = "" if name else "kbcheck work"
            tally.faults.append(Fault(RULE.name, place, item.key, text, message, help=help, command=command))


RULE = Rule(
    "working-missing",
    OFF,
    "Nothing accounts for a figure that has a unit, a currency, a percent sign or a factor.",
    "A figure is accounted for by an equation, a source or `assumed` in its file's working, or because kbcheck "
    "confirms it unaided. Versions, dates, settings, names and code are no figures. Only its own name turns this "
    "rule on. Under `--since` it asks for the working of new figures alone.",
    failing=_ON | PART | NODE,
    passing=_ON | PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=claim_fact.read,
    check=_check,
    depends=_depends,
    is_opt_in=True,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
)
