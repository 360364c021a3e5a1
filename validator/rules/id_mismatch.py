from collections.abc import Iterator

from validator.kb.facts import Record
from validator.kb.source import Source
from validator.kb.spelling import hidden_difference
from validator.model import ERROR, Fault, Place, plain_value, quote
from validator.rules.base import Rule, Tally, outranks_schema_if_text


def _faults(record: Record, record_id: str, declared_id: str | None) -> Iterator[Fault]:
    kind, fields = record.type, record.value

    def fault(field: str, message: str, help: str) -> Fault:
        place = Place(record.path, (field,))
        return Fault(RULE.name, place, record.key, plain_value(fields.get(field)), message, help=help)

    if kind.id_field and declared_id is None and not kind.id_matches_file:
        message = f"{quote(kind.id_field)} holds no id, so the file's name stands in"
        yield fault(kind.id_field, message, f"give the record a text {quote(kind.id_field)}")
    elif declared_id is not None and declared_id != record_id:
        hidden = hidden_difference(declared_id)
        help = f"the id has {hidden}" if hidden else "correct the id, or rename the file"
        yield fault(
            kind.id_field, f"the id is {quote(declared_id)}, but the file is named {quote(record_id)}", help
        )
    declared_type = fields.get(kind.type_field)
    if kind.type_field and isinstance(declared_type, str) and declared_type != kind.name:
        message = f"the type is {quote(declared_type)}, but this folder holds {quote(kind.name)} records"
        yield fault(kind.type_field, message, "correct the type, or move the file")


def _collect(source: Source, tally: Tally) -> None:
    if source.record:
        tally.faults += _faults(source.record, source.id, source.declared_id)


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
