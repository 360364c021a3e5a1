"""The rule about a record whose id or type disagrees with its path."""

from collections.abc import Iterator
from typing import Any

from validator.items import Record, field_values
from validator.kb.ids import position_of_field
from validator.kb.source import Source
from validator.model import ERROR, Fault, Place, plain_value, quote
from validator.refs.spelling import hidden_difference
from validator.rules.base import Rule, Tally, outranks_schema_if_text
from validator.schema.wording import show


def _value(fields: dict[str, Any], field: str) -> Any:
    """Returns the value of a field, which a dotted path may name, or None."""
    if field in fields or "." not in field:
        return fields.get(field)
    return next((value for _, value in field_values(fields, field)), None)


def _faults(source: Source, record: Record) -> Iterator[Fault]:
    kind, fields, declared_id = record.type, record.value, source.declared_id

    def fault(field: str, message: str, help: str) -> Fault:
        place = Place(record.address, position_of_field(field, fields))
        return Fault(RULE.name, place, record.key, plain_value(_value(fields, field)), message, help=help)

    if kind.id_is_field and not declared_id and (kind.records or declared_id is None):
        result = "nothing can refer to this record" if kind.records else "the file's name stands in"
        message = f"{quote(kind.id_field)} holds no id, so {result}"
        yield fault(kind.id_field, message, f"give the record a text {quote(kind.id_field)}")
    elif declared_id is not None and declared_id != source.id and (source.must_agree or kind.id_is_field):
        hidden = hidden_difference(declared_id)
        thing = "key" if kind.is_keyed else "file"
        help = f"the id has {hidden}" if hidden else f"correct the id, or rename the {thing}"
        place = "the path gives" if kind.id_from_path and not kind.is_keyed else f"the {thing} is named"
        yield fault(kind.id_field, f"the id is {quote(declared_id)}, but {place} {quote(source.id)}", help)
    elif declared_id is None and source.must_agree and (written := _value(fields, kind.id_field)) is not None:
        message = f"the id must be the text {quote(source.id)}, not {show(written)}"
        yield fault(kind.id_field, message, "write the id as text, in quotes")
    declared_type = _value(fields, kind.type_field) if kind.type_field else None
    if declared_type is not None and str(declared_type) != kind.name:
        shown = quote(declared_type) if isinstance(declared_type, str) else show(declared_type)
        message = f"the type is {shown}, but this folder holds {quote(kind.name)} records"
        yield fault(kind.type_field, message, "correct the type, or move the file")


def _collect(source: Source, tally: Tally) -> None:
    if source.record:
        tally.faults += _faults(source, source.record)


RULE = Rule(
    "id-mismatch",
    ERROR,
    "A record's id or type disagrees with its path.",
    "People find a record by its file name and programs by its id, so the two must agree, as must its "
    "`type` and its folder. Until they do, references by either name resolve.",
    failing={"data/engines/vllm.yaml": "id: sglang\n"},
    passing={"data/engines/vllm.yaml": "id: vllm\n"},
    collect=_collect,
    rank=outranks_schema_if_text,
)
