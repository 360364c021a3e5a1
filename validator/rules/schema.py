"""The rule about records that violate their JSON Schema."""

from collections import Counter
from collections.abc import Iterator, Sequence

from validator.items import Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, WARNING, Fault, Place, join_words, plain_value, plural, quote
from validator.rules.base import SCHEMAS, Rule, Tallies, Tally, example
from validator.schema.violations import violations

_SCHEMA = {"schemas/engine.schema.json": '{"properties": {"status": {"enum": ["draft", "verified"]}}}\n'}


def _collect(source: Source, tally: Tally) -> None:
    if not source.record:
        return
    for item in violations(source.schemas, source.type_name, source.record.value):
        if source.lacks_ancestor and item.keyword == "required":
            continue  # its broken reference has a finding
        place = Place(source.address, item.at, None, item.on_key)
        # A list or a mapping can break several keywords, and the baseline must tell them apart.
        value = item.keyword if isinstance(item.value, list | dict) else plain_value(item.value)
        tally.faults.append(
            Fault(RULE.name, place, source.key, value, item.message, "", item.help, item.candidates)
        )


def _check(change: Change, _: Sequence[Item], tallies: Tallies) -> None:
    """Reports a type that a change leaves with no schema. One that never had a schema only gets a notice."""
    if change.before is None:
        return
    kb = change.after
    lost = {
        name: path for name, path in change.before.schemas.by_type.items() if name not in kb.schemas.by_type
    }
    if not lost:
        return
    for item in kb.records:
        if path := lost.pop(item.type, ""):
            message = f"this change leaves the {quote(item.type)} records with no schema"
            help = f"put {path} back, or name its new place as `types.{item.type}.schema`"
            tallies[item.address].faults.append(
                Fault(RULE.name, Place(item.address), item.key, path, message, help=help, severity=WARNING)
            )


def _notices(kb: Snapshot) -> Iterator[str]:
    bare = Counter(item.type for item in kb.records if item.readable and item.type not in kb.schemas.by_type)
    if bare:
        yield f"no schema checks the {plural(bare.total(), 'record')} of type {join_words(map(quote, sorted(bare)), limit=20)}"


RULE = Rule(
    "schema",
    ERROR,
    "A record violates its JSON Schema.",
    "Each type is checked against `schemas/<type>.schema.json`, or else against the packaged schema. "
    "Formats are checked, and `$ref` resolves among local files only. A typo gets the nearest field "
    "or value, and a `oneOf` is reported by the branch that was meant.",
    failing=_SCHEMA | example("engines", "vllm", "status: verifed"),
    passing=_SCHEMA | example("engines", "vllm", "status: verified"),
    collect=_collect,
    check_change=_check,
    notices=_notices,
    needs=(SCHEMAS,),
    rank=lambda _: 0,
)
