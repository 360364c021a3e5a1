"""Says which other records the policies and derived checks of a type may read."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc import tree
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.config.definitions import FILLED_IN, RecordType

_LOOKUPS = frozenset(("all", "records", "referrers", "referents", "mentioned", "named"))


class Lookups(NamedTuple):
    """What a record's checks read, besides the records that its own fields and its text name."""

    ids: set[str]  # as in `[[id]]`
    types: set[str]  # any record of these, or with "" any at all


def _expressions(kind: RecordType) -> Iterator[tuple[str, tree.Expression]]:
    """Yields each expression that may look around, after the list whose rows it runs on."""
    texts = [(check.each, text) for check in kind.checks_by_reach[1] for text in check.expressions]
    for policy in kind.policies:
        if policy.reads_other_records:
            texts += (
                (policy.each, text) for text in (*policy.expressions, *FILLED_IN.findall(policy.message))
            )
    for each, text in texts:
        try:
            yield each, parse(text)
        except CalcError:
            continue  # it is empty, or it is a message's own words


def _is_a_reference_field(node: tree.Expression, each: str, kind: RecordType) -> bool:
    if isinstance(node, tree.Name):
        field = kind.refs.get(f"{each}.{node.name}".lstrip("."))
    elif isinstance(node, tree.Member) and isinstance(node.owner, tree.Name) and node.owner.name == "record":
        field = kind.refs.get(node.name)
    else:
        return False
    return field is not None and not (field.when or field.pattern or field.keys)


def _type_read(call: tree.Call, each: str, kind: RecordType, *, is_in_a_selection: bool) -> str | None:
    """Returns the type of which a call may read any record, "" for every type, or None if it follows a reference."""
    if call.function in ("all", "named"):
        last = call.arguments[-1] if call.arguments else None
        return last.text if isinstance(last, tree.Text) else ""
    if is_in_a_selection or call.function == "referrers":
        return ""
    if call.function == "records" and not _is_a_reference_field(call.arguments[0], each, kind):
        return ""
    return None


def lookups_of(kind: RecordType) -> Lookups:
    """Returns what the checks of a type may read."""
    found = Lookups(set(), set())
    for each, expression in _expressions(kind):
        in_selections = tree.nodes_in_rows(expression)
        for node in tree.walk(expression):
            if isinstance(node, tree.Record):
                found.ids.add(node.reference)
            elif isinstance(node, tree.Call) and node.function in _LOOKUPS:
                name = _type_read(node, each, kind, is_in_a_selection=id(node) in in_selections)
                if name is not None:
                    found.types.add(name)
    return found
