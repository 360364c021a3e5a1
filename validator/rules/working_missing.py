"""The rule about figures that nothing accounts for."""

from typing import Any

from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.model import OFF, UNACCOUNTED, Fault, quote
from validator.rules.base import NAMES, TEXT, Rule, Tally
from validator.rules.claim_working import NODE, NODE_WORKING, PART

_ON = {"kbcheck.toml": '[severity]\nworking-missing = "error"\n'}


def _check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    from validator.claims.figures import accounts
    from validator.claims.working.results import working_of

    # A broken line has its own finding, and may be what accounts for any figure.
    working = kb.item(item.path + WORKING)
    if working and (not working.readable or working_of(kb, item.path).broken):
        return
    for account in accounts(kb, item):
        place, name = account.place, account.name
        if account.state == UNACCOUNTED and tally.has_room(place, item.key):
            if name:
                help = (
                    f"in {item.path}{WORKING}, write `{name} = …`, `{name} from [[id]]` or `{name} assumed`"
                )
                command = ""
            else:
                help = f"`kbcheck work {item.path}` quotes it; then write what it follows from"
                command = "kbcheck work"
            message = f"nothing accounts for {quote(' '.join(account.text.split()))}"
            tally.faults.append(
                Fault(RULE.name, place, item.key, account.text, message, help=help, command=command)
            )


RULE = Rule(
    "working-missing",
    OFF,
    "Nothing accounts for a figure that has a unit, a currency, a percent sign, a factor or a word of scale.",
    "A figure is accounted for by an equation, a source or `assumed` in its file's working, or because kbcheck "
    "confirms it unaided. Versions, dates, settings, names and code are no figures. Only its own name turns this "
    "rule on. Under `--since` it asks for the working of new figures alone.",
    failing=_ON | PART | NODE,
    passing=_ON | PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=lambda source, tally: bool(tally.pages(source)),
    check=_check,
    has_work=lambda *_: True,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
)
