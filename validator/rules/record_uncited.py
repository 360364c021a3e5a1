"""The rule about records that must be cited, and are not."""

from validator.kb.snapshot import Snapshot
from validator.model import WARNING, Fault
from validator.rules.base import LINKS, NAMES, RECORD_ID, REFERENCES, Rule, Tallies, example

_SOURCE = {"kbcheck.toml": "[types.source]\nmust-be-cited = true\n"} | example("sources", "vllm-docs")


def _check(kb: Snapshot, tallies: Tallies) -> None:
    types = kb.config.types
    if not (wanted := [item for item in kb.records if types[item.type].must_be_cited and item.readable]):
        return
    from validator.kb.neighbours import referrers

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
    check_all=_check,
    reads_others=True,
    value_is=RECORD_ID,
    rank=lambda _: None,
)
