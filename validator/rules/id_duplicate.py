"""The rule about ids that two records have, and file names that differ only in case."""

from validator.items import Item, stem
from validator.kb.snapshot import Snapshot
from validator.model import ERROR, WARNING, Fault, quote
from validator.rules.base import Rule, Tallies, example


def _fault(item: Item, other: Item, message: str, help: str, note: str) -> Fault:
    return Fault(RULE.name, item.home, item.key, item.id, message, help=help, related=((other.home, note),))


def _check(kb: Snapshot, tallies: Tallies) -> None:
    first_uses: dict[tuple[str, str], Item] = {}
    across_types = kb.config.ids_unique_across_types
    paths: dict[str, Item] = {}
    for item in kb.records:
        kind = kb.config.types[item.type]
        twin = paths.setdefault(item.path.casefold(), item)
        if twin.id != item.id and twin.path != item.path:
            message = f"this file's name differs from {twin.path} only in case, so macOS and Windows can check out only one"
            fault = _fault(item, twin, message, "rename one", "the other file")
            tallies[item.address].faults.append(fault._replace(severity=WARNING))
        if not item.id or (not item.readable and kind.id_is_field and item.id == stem(item.path)):
            continue  # its id is not known
        first = first_uses.setdefault(("" if across_types else item.type, item.id), item)
        if first is not item:
            where = "earlier in this file" if first.path == item.path else f"by {first.path}"
            message = f"the id {quote(item.id)} is already used {where}"
            help = "delete one of the two, or give it another id"
            tallies[item.address].faults.append(_fault(item, first, message, help, "the other use"))


RULE = Rule(
    "id-duplicate",
    ERROR,
    "Two records have one id.",
    "A reference to the id could mean either. Ids are unique within a type, and under the `inference` "
    "preset across all types.",
    failing=example("engines", "triton") | example("compilers", "triton"),
    passing=example("engines", "triton-server") | example("compilers", "triton"),
    check_all=_check,
    is_shared=True,
    rank=lambda _: None,
)
