"""The rule about figures that nothing accounts for."""

from typing import TYPE_CHECKING, Any

from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import OFF, UNACCOUNTED, Fault, quote
from validator.rules.base import NAMES, TEXT, Rule, Tally
from validator.rules.claim_working import NODE, NODE_WORKING, PART

if TYPE_CHECKING:
    from validator.claims.figures import Account

_ON = {"kbcheck.toml": '[severity]\nworking-missing = "error"\n'}
READ_IT = 'printed([[source]], "ROW", "COLUMN")'


def may_have_figures(source: Source, tally: Tally) -> bool:
    """Says whether an item has text, or fields that need evidence."""
    return bool(tally.pages(source) or (source.record and source.record.type.needs_evidence))


def has_broken_working(kb: Snapshot, item: Item) -> bool:
    """Says whether an item's working has a broken line, which has its own finding and may be meant for any figure."""
    from validator.claims.working.results import working_of

    working = kb.item(item.path + WORKING)
    return bool(working and (not working.readable or working_of(kb, item.path).broken))


def _fault(kb: Snapshot, item: Item, account: "Account") -> Fault:
    from validator.claims.working.fields import left_side

    place, name, command = account.place, account.name, ""
    if place.span is None:
        name = left_side(kb.record(item), place.at or ())
    if name:
        help = f"in {item.path}{WORKING}, write `{name} = {READ_IT}`, or what it follows from, or `{name} assumed`"
    else:
        help = (
            f"`kbcheck work {item.path}` quotes it; then write where it is printed, or what it follows from"
        )
        command = "kbcheck work"
    message = f"nothing accounts for {quote(' '.join(account.text.split()))}"
    return Fault(
        RULE.name,
        place,
        item.key,
        account.text,
        message,
        help=help,
        command=command,
        figure=account.digits.span,
    )


def _check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    from validator.claims.figures import accounts

    if has_broken_working(kb, item):
        return
    for account in accounts(kb, item):
        if account.state == UNACCOUNTED and tally.has_room(account.place, item.key):
            tally.faults.append(_fault(kb, item, account))


RULE = Rule(
    "working-missing",
    OFF,
    "Nothing accounts for a figure in a text, or for a field that needs evidence.",
    "A figure is a number with a unit, a currency, a percent sign, a factor or a word of scale, or a field that "
    "`needs-evidence` names. Versions, dates, settings, names and code are none. A figure is accounted for by a "
    "line in its file's working, by a derived check that holds, or because kbcheck confirms it unaided. Only its own "
    "name turns this rule on. With `--since`, `--staged` or `--tracked`, it asks only about figures that are new or "
    "changed. `working-unsupported` then asks whether the working is any evidence.",
    failing=_ON | PART | NODE,
    passing=_ON | PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=may_have_figures,
    check=_check,
    has_work=lambda *_: True,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
    is_about_new_figures=True,
)
