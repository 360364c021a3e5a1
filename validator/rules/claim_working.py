from typing import TYPE_CHECKING, Any

from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, FAILS, Claim, Fault, Place
from validator.rules.base import NAMES, TEXT, Inputs, Rule, Tally, example
from validator.rules.prose import passage

if TYPE_CHECKING:
    from validator.claims.working.results import Result

BROKEN = "working-broken"
PART = example("accelerators", "amd-instinct-mi300x", "vram_gb: 192")
NODE = {"docs/node.md": "A node of 8 devices holds 1,536 GB.\n"}
_WORKING = '"node of {count} devices holds {total}"\ncount assumed\ntotal = count * [[amd-instinct-mi300x]].vram_gb\n'
NODE_WORKING = {"docs/node.md.work": _WORKING}


def read(source: Source, _: Tally) -> bool:
    return source.path.endswith(WORKING) and not source.type_name


def depends(kb: Snapshot, item: Item, _: Any = None) -> Inputs:
    from validator.claims.working.reach import reach

    return Inputs(reach(kb, item))


def _tally(result: "Result", owner: Source, tally: Tally) -> None:
    from validator.claims.working.results import rewritten

    place = result.hole.place
    tally.worked += [place] * bool(result.equation)
    if result.verdict != FAILS and not tally.keeps_claims:
        tally.count([result.verdict])
        return
    whole = owner.text_at(place)
    text = whole[slice(*place.span or (None,))]
    corrected = rewritten(whole, result.hole, result.numbers) if result.values else ""
    fault = Fault(
        RULE.name,
        place,
        owner.key,
        text,
        result.working,
        result.hint,
        result.help,
        (corrected,) * bool(corrected),
    )
    tally.record(
        Claim(RULE.name, place, owner.key, text, result.verdict, result.working, result.hint, result.inputs),
        fault._replace(related=result.inputs, passage=passage(whole, place.span) if place.span else None),
    )


def _orphan(kb: Snapshot, item: Item) -> Fault:
    meant = (path for path in kb.files if path.rpartition(".")[0] == item.subject and path != item.path)
    help = next(
        (f"name it {path}{WORKING}" for path in meant), "move it with its record or document, or delete it"
    )
    return Fault(
        BROKEN,
        Place(item.address),
        None,
        None,
        f"there is no {item.subject} beside this working file",
        help=help,
    )


def check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    from validator.claims.working.solver import Solver, sheet_of

    if item.subject not in kb.files:
        tally.faults.append(_orphan(kb, item))
    elif sheet := sheet_of(kb, item.subject):
        results, broken = kb.shared(Solver).outcome(item.subject)
        for result in results:
            _tally(result, sheet.owner.by_address[result.hole.place.address], tally)
        for span, message, help, _, candidates in broken:
            tally.faults.append(
                Fault(BROKEN, sheet.place(span), None, sheet.line(span), message, "", help, candidates)
            )


RULE = Rule(
    "claim-working",
    ERROR,
    "A figure does not follow from its working, or its source does not print it.",
    "The working of a file is in a file of the same name with `.work` added. It says where each figure stands and "
    "what it follows from. `kbcheck work --help` teaches the format, and `kbcheck fix-figures` carries a corrected "
    "input through it.",
    failing=PART | {"docs/node.md": "A node of 8 devices holds 1,356 GB.\n"} | NODE_WORKING,
    passing=PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=read,
    check=check,
    depends=depends,
    is_declared=True,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: None,
)
