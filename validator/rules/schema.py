from collections.abc import Iterator

from validator.kb.facts import Record
from validator.kb.schema_set import SchemaSet
from validator.kb.violations import violations
from validator.model import ERROR, Fault, Place, plain_value
from validator.rules.base import Rule, example

_SCHEMA = {"schemas/engine.schema.json": '{"properties": {"status": {"enum": ["draft", "verified"]}}}\n'}

RULE = Rule(
    "schema",
    ERROR,
    "A record violates its JSON Schema.",
    "Each type is checked against `schemas/<type>.schema.json`, or else against the packaged schema. "
    "Formats are checked, and `$ref` resolves among local files only. A typo gets the nearest field "
    "or value, and a `oneOf` is reported by the branch that was meant.",
    failing=_SCHEMA | example("engines", "vllm", "status: verifed"),
    passing=_SCHEMA | example("engines", "vllm", "status: verified"),
)


def faults(record: Record, schemas: SchemaSet) -> Iterator[Fault]:
    for item in violations(schemas, record.type.name, record.value):
        place = Place(record.path, item.at, None, item.on_key)
        # A list or a mapping can break several keywords, and the baseline must tell them apart.
        value = item.keyword if isinstance(item.value, list | dict) else plain_value(item.value)
        yield Fault(
            RULE.name,
            place,
            record.key,
            value,
            item.message,
            "",
            item.help,
            item.candidates,
        )
