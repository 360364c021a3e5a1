"""The rule about records that must be cited, and are not."""

from collections.abc import Sequence

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.model import WARNING, Fault
from validator.rules.base import LINKS, NAMES, RECORD_ID, REFERENCES, Rule, Tallies, example

_SOURCE = {"kbcheck.toml": "[types.source]\nmust-be-cited = true\n"} | example("sources", "vllm-docs")


def _check(kb: Snapshot, items: Sequence[Item], tallies: Tallies) -> None:
    names = {name for name, kind in kb.config.types.items() if kind.must_be_cited}
    if not (wanted := [item for item in items if item.type in names and item.readable]):
        return
    from validator.kb.neighbours import referrers, referrers_by_field

    by_field = kb.shared(referrers_by_field)
    wanted = [
        item
        for item in wanted
        if all(other.address == item.address for other in by_field.get(item.address, ()))
    ]
    if not wanted:
        return
    cited = kb.shared(referrers)
    # A file that cannot be read may cite it.
    unread = "\n".join(kb.source(item).text for item in kb.items if not item.readable)
    for item in wanted:
        if item.address not in cited and item.id not in unread:
            help = "cite it from the records that rest on it, or delete it"
            tallies[item.address].faults.append(
                Fault(RULE.name, item.home, item.key, item.id, f"nothing cites this {item.type}", help=help)
            )


RULE = Rule(
    "record-uncited",
    WARNING,
    "Nothing points at a record whose type has `must-be-cited`.",
    "A reference field, a link or a declared claim of any other record or document counts. An id in plain prose does not.",
    failing=_SOURCE | example("engines", "vllm", "sources: []"),
    passing=_SOURCE | example("engines", "vllm", "sources: [vllm-docs]"),
    needs=(NAMES, REFERENCES, LINKS),
    check_items=_check,
    reads_others=True,
    value_is=RECORD_ID,
    rank=lambda _: None,
)
