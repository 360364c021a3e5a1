"""The rule about figures whose working vouches for nothing."""

from typing import TYPE_CHECKING, Any

from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.model import ASSUMED, CITED, OFF, UNCHECKED, Fault, quote
from validator.rules.base import NAMES, TEXT, Rule, Tally, example
from validator.rules.working_missing import READ_IT, has_broken_working, may_have_figures

if TYPE_CHECKING:
    from validator.claims.figures import Account

_FILES = {
    "kbcheck.toml": '[severity]\nworking-unsupported = "error"\n',
    **example("sources", "kiln-sheet"),
    "data/sources/kiln-sheet.yaml.txt": "The kiln draws up to 450 W under load.\n",
    "docs/kiln.md": "A kiln draws 450 W.\n",
}


def _reason_and_help(item: Item, account: "Account") -> tuple[str, str]:
    name, working = account.name or "NAME", item.path + WORKING
    evidence = f"`{name} = {READ_IT}`"
    if account.state == CITED:
        help = f"save the source's text beside its record, with .txt added to that name, and in {working} write {evidence}"
        return "it is cited, but with no place in the source", help
    if account.state == UNCHECKED:
        help = f"give its check what it lacks, or in {working} write {evidence}; `kbcheck claims {item.path}` shows more"
        return f"it is unchecked: {account.calculation}", help
    said = "assumed" if account.state == ASSUMED else "quoted with no name"
    naming = "" if account.name else "name its hole, and "
    help = (
        f"in {working}, {naming}write {evidence} or the equation that gives it; "
        "if it is an input of your own, write the equation that uses it; or else take it out"
    )
    return f"it is {said}, and no equation that holds rests on it", help


def _has_work(kb: Snapshot, item: Item, found: dict[str, bool]) -> bool:
    """A record with no text may still have working for its fields."""
    return found["has_figures"] or item.path + WORKING in kb.files


def _check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    from validator.claims.support import unsupported

    if has_broken_working(kb, item):
        return
    for account in unsupported(kb, item):
        if tally.has_room(account.place, item.key):
            reason, help = _reason_and_help(item, account)
            message = f"nothing vouches for {quote(' '.join(account.text.split()))}: {reason}"
            fault = Fault(RULE.name, account.place, item.key, account.text, message, help=help)
            tally.faults.append(fault._replace(figure=account.digits.span))


RULE = Rule(
    "working-unsupported",
    OFF,
    "A figure has working, but that vouches for nothing.",
    "A figure that is only cited, or is unchecked, has no evidence. Neither has one that is assumed, or quoted with "
    "no name, unless a calculation that holds rests on it, or a condition sets it against a computed or printed "
    "figure. Only its own name turns this rule on. With `--since`, `--staged` or `--tracked`, it asks only about "
    "figures that are new or changed. Turn `working-missing` on too, which asks about figures with no working.",
    failing=_FILES | {"docs/kiln.md.work": '"draws {power}"\npower assumed\n'},
    passing=_FILES
    | {"docs/kiln.md.work": '"draws {power}"\npower = printed([[kiln-sheet]], "draws up to {} under")\n'},
    needs=(NAMES,),
    read=lambda source, tally: {"has_figures": may_have_figures(source, tally)},
    check=_check,
    has_work=_has_work,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
    is_about_new_figures=True,
)
