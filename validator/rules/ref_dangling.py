"""The rule about references that name nothing."""

import re
from collections.abc import Iterator, Sequence

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, Fault, Place, join_words, nearest, plain_value, quote
from validator.refs.names import MISSING
from validator.refs.spelling import name_key
from validator.refs.uses import NO_FILE, Use, named_file
from validator.refs.values import Unusable, is_no_reference
from validator.rules.base import NAMES, REFERENCES, Rule, Tally, outranks_schema_if_text
from validator.rules.references import MI300X, bottleneck, target_types, use_fault, wanted
from validator.schema.wording import show

_ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a reference that names no record, codename or file."""
    types = target_types(use, kb)
    if not use.value.strip():
        help = "write null" if use.list_index is None else "remove it"
        return use_fault(
            RULE,
            use,
            "an empty string names no record",
            help=help,
        )
    if use.field and use.resolution.kind == NO_FILE:
        message = f"there is no file {quote(named_file(use.value, use.field))}"
        return use_fault(RULE, use, message, help="add the file, or correct its name")
    if use.field and use.field.ids_in:
        near = nearest(name_key(use.value), kb.names.known_codenames(types))
        message = f"no {wanted(use)} has the codename {quote(use.value)}"
        help = "correct it, or add it to the `codenames` of the records that it spans"
        return use_fault(
            RULE, use, message, f"did you mean {near}?" if near else "", help, [near] if near else []
        )
    candidates = kb.names.suggestions(use.value, types)
    label = f"did you mean {join_words(candidates, 'or')}?" if candidates else ""
    if use.resolution.records:
        label = f"{candidates[0]} is a narrower thing; is it the one meant?"
    can_be_made = len(types) == 1 and not candidates and _ID.fullmatch(use.value)
    command = f"kbcheck new {types[0]} {use.value}" if can_be_made else "kbcheck fix-refs --interactive"
    help = "add the record, or choose another with `kbcheck fix-refs --interactive`"
    return use_fault(
        RULE, use, f"no {wanted(use)} has the id {quote(use.value)}", label, help, candidates, command=command
    )


def _collect(source: Source, tally: Tally) -> None:
    if not source.record:
        return
    fields = source.record.type.refs
    for name, values in source.reference_values.items():
        for at, value in values:
            if is_no_reference(fields[name], value):
                if not isinstance(value, Unusable):
                    value = Unusable(
                        value, f"a reference must be an id, not {show(value)}", "write the id as text"
                    )
                fault = Fault(
                    RULE.name, Place(source.address, at), source.key, plain_value(value.value), value.message
                )
                tally.faults.append(fault._replace(help=value.help, severity=fields[name].severity))


def _notices(kb: Snapshot, _: Sequence[Item]) -> Iterator[str]:
    for name, kind in kb.config.types.items():
        fields = [field.name for field in kind.refs.values() if field.is_users]
        if not fields:
            continue
        records = [item for item in kb.records if item.type == name]
        if not any(item.readable for item in records):
            continue
        for field in fields:
            if not any(field in kb.ties(item).refs for item in records):
                yield f"`types.{name}.refs`: no record has the field {quote(field)}"


RULE = Rule(
    "ref-dangling",
    ERROR,
    "A reference names nothing.",
    "No record has this id, and the data forces none. The candidates are near misses, best first; "
    "choosing one is a decision for a person. An empty string dangles; null is no reference.",
    failing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300]"),
    passing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300x]"),
    needs=(NAMES, REFERENCES),
    covers=lambda use: not use.is_link and use.resolution.kind in (MISSING, NO_FILE),
    explain=fault,
    collect=_collect,
    notices=_notices,
    rank=outranks_schema_if_text,
)
