"""The rule about records that violate their JSON Schema."""

from collections import Counter
from collections.abc import Iterator, Sequence

from validator.items import Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, WARNING, Fault, Place, join_words, nearest, plain_value, plural, quote
from validator.rules.base import SCHEMAS, Rule, Tallies, Tally, example
from validator.schema.string_formats import KNOWN_FORMATS
from validator.schema.violations import violations

_SCHEMA = {"schemas/engine.schema.json": '{"properties": {"status": {"enum": ["draft", "verified"]}}}\n'}


def _collect(source: Source, tally: Tally) -> None:
    if not source.record:
        return
    for item in violations(
        source.schemas, source.type_name, source.id if source.is_term else source.record.value
    ):
        if source.lacks_ancestor and item.keyword == "required" and int not in map(type, item.at):
            continue  # the missing ancestor, which has a finding, may hold the field; it fills in no row of a list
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


def _check_formats(kb: Snapshot, tallies: Tallies) -> None:
    """Reports each format that looks like a misspelling. Any other unknown one is an annotation, and gets a notice."""
    for path, name, at in kb.schemas.unknown_formats:
        if meant := nearest(name, KNOWN_FORMATS):
            message = f"the format {quote(name)} is unknown, so no value is checked against it"
            help = f"did you mean {quote(meant)}? If not, check it with a `pattern`, and remove the `format`"
            tallies[path].faults.append(Fault(RULE.name, Place(path, at), None, name, message, help=help))


def _notices(kb: Snapshot, _: Sequence[Item]) -> Iterator[str]:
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
    check_all=_check_formats,
    check_change=_check,
    notices=_notices,
    needs=(SCHEMAS,),
    rank=lambda _: 0,
)
