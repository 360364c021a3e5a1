from typing import Any

from validator.kb.corpus import Corpus, Use
from validator.kb.facts import Record
from validator.kb.spelling import name_key
from validator.kb.wording import show
from validator.model import ERROR, Fault, FieldPath, Place, join_words, nearest, plain_value, quote
from validator.rules.base import Rule
from validator.rules.references import MI300X, bottleneck, target_types, use_fault, wanted

RULE = Rule(
    "ref-dangling",
    ERROR,
    "A reference names nothing.",
    "No record has this id, and the data forces none. The candidates are near misses, best first; "
    "choosing one is a decision for a person. An empty string dangles; null is no reference.",
    failing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300]"),
    passing=MI300X | bottleneck("affected_by_hardware: [amd-instinct-mi300x]"),
)


def fault(use: Use, corpus: Corpus) -> Fault:
    types = target_types(use, corpus)
    if not use.value.strip():
        help = "write null" if use.list_index is None else "remove it"
        return use_fault(
            RULE,
            use,
            "an empty string names no record",
            help=help,
        )
    if use.field and use.field.ids_in:
        near = nearest(name_key(use.value), corpus.names.known_codenames(types))
        message = f"no {wanted(use)} has the codename {quote(use.value)}"
        help = "correct it, or add it to the `codenames` of the records that it spans"
        return use_fault(
            RULE, use, message, f"did you mean {near}?" if near else "", help, [near] if near else []
        )
    candidates = corpus.names.suggestions(use.value, types)
    label = f"did you mean {join_words(candidates, 'or')}?" if candidates else ""
    if use.resolution.records:
        label = f"{candidates[0]} is a narrower thing; is it the one meant?"
    help = "add the record, or choose another with `kbcheck fix-refs --interactive`"
    return use_fault(RULE, use, f"no {wanted(use)} has the id {quote(use.value)}", label, help, candidates)


def not_text_fault(record: Record, at: FieldPath, value: Any) -> Fault:
    message = f"a reference must be an id, not {show(value)}"
    return Fault(
        RULE.name,
        Place(record.path, at),
        record.key,
        plain_value(value),
        message,
        help="write the id as text",
    )
