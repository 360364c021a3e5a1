"""The rule about a record whose id or type disagrees with its path."""

from collections.abc import Iterator

from validator.items import Record, field_values
from validator.kb.ids import id_position
from validator.kb.source import Source
from validator.model import ERROR, Fault, Place, plain_value, quote
from validator.refs.spelling import hidden_difference
from validator.rules.base import Rule, Tally, outranks_schema_if_text


def _faults(source: Source, record: Record) -> Iterator[Fault]:
    kind, fields, declared_id = record.type, record.value, source.declared_id

    def fault(field: str, message: str, help: str) -> Fault:
        at = id_position(kind, fields) if field == kind.id_field else (field,)
        value = next((value for _, value in field_values(fields, field) if len(at) > 1), fields.get(field))
        return Fault(RULE.name, Place(record.address, at), record.key, plain_value(value), message, help=help)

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
    declared_type = fields.get(kind.type_field)
    if kind.type_field and isinstance(declared_type, str) and declared_type != kind.name:
        message = f"the type is {quote(declared_type)}, but this folder holds {quote(kind.name)} records"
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
