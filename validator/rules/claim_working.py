"""The rule about figures that have working. Its check also finds the faults of `working-broken`."""

from typing import Any

from validator.items import WORKING, Item
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, Fault, Place
from validator.rules.base import NAMES, TEXT, Rule, Tally, example
from validator.rules.claims import tally_results

BROKEN = "working-broken"
PART = example("accelerators", "amd-instinct-mi300x", "vram_gb: 192")
NODE = {"docs/node.md": "A node of 8 devices holds 1,536 GB.\n"}
_WORKING = '"node of {count} devices holds {total}"\ncount assumed\ntotal = count * [[amd-instinct-mi300x]].vram_gb\n'
NODE_WORKING = {"docs/node.md.work": _WORKING}


def read(source: Source, _: Tally) -> bool:
    """Says whether a source is a working file."""
    return source.path.endswith(WORKING) and not source.type_name


def _orphan(kb: Snapshot, item: Item) -> Fault:
    reads.note(*reads.EVERYTHING)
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
    """Tallies the figures of one working file, and its broken lines."""
    from validator.claims.working.results import working_of
    from validator.claims.working.sheet import sheet_of

    if not kb.file(item.subject):
        tally.faults.append(_orphan(kb, item))
    elif sheet := sheet_of(kb, item.subject):
        working = working_of(kb, item.subject)
        for address, results in working.results.items():
            own = (result for result in results if not result.rests_on_all)  # the others are `view-stale`'s
            tally_results(own, sheet.owner.by_address.get(address) or kb.source(item), tally)
        for line in working.broken:
            place, text = sheet.place(line.span), sheet.line(line.span)
            tally.faults.append(
                Fault(BROKEN, place, None, text, line.message, "", line.help, line.candidates)
            )


RULE = Rule(
    "claim-working",
    ERROR,
    "A figure does not follow from its working, its source does not print it, or a condition is false.",
    "The working of a file is in a file of the same name with `.work` added. It says where each figure stands and "
    "what it follows from. `kbcheck work --help` teaches the format, and `kbcheck fix-figures` carries a corrected "
    "input through it.",
    failing=PART | {"docs/node.md": "A node of 8 devices holds 1,356 GB.\n"} | NODE_WORKING,
    passing=PART | NODE | NODE_WORKING,
    needs=(NAMES,),
    read=read,
    check=check,
    has_work=lambda *_: True,
    reads_others=True,
    value_is=TEXT,
    reads="working",
    rank=lambda _: None,
)
