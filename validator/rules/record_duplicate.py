"""The rule about records that share the value of a `unique` field."""

import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.items import Item, Stage
from validator.kb.snapshot import Snapshot
from validator.model import WARNING, Fault, FieldPath, Place, format_field, join_words, quote
from validator.rules.base import NAMES, Rule, Tallies, example

_CONFIG = {"kbcheck.toml": '[types.source]\nunique = ["url"]\n'}
_PAPER = example("sources", "paged-attention", "url: https://arxiv.org/abs/2309.06180")


class _Repeat(NamedTuple):
    """A record that has what an earlier one has. `fields` names that, for the message."""

    item: Item
    at: FieldPath
    value: Any
    fields: str
    first: Item
    first_at: FieldPath


def _single_repeats(collected: list[tuple[Item, Any]]) -> Iterator[_Repeat]:
    holders: dict[tuple[str, str, str], tuple[Item, Any]] = {}
    for item, (alone, _) in collected:
        for field, key, at, value in alone:
            first, first_at = holders.setdefault((item.type, field, key), (item, at))
            if first is not item:
                yield _Repeat(
                    item, tuple(at), value, quote(format_field(at, indices=False)), first, tuple(first_at)
                )


def _joint_repeats(kb: Snapshot, collected: list[tuple[Item, Any]]) -> Iterator[_Repeat]:
    for kind in kb.config.types.values():
        for number, unique in enumerate(kind.unique_together):
            from validator.refs.same_rows import Row, repeats

            own = [
                (item, rows[number])
                for item, (_, rows) in collected
                if item.type == kind.name and rows[number]
            ]
            fields = join_words(map(quote, unique.fields), limit=20)
            for index, first in repeats([Row(*row[:2]) for _, row in own], is_exact=unique.is_exact):
                (item, (*_, at, value)), (first_item, (*_, first_at, _)) = own[index], own[first]
                yield _Repeat(item, tuple(at), value, fields, first_item, tuple(first_at))


def _check(kb: Snapshot, tallies: Tallies) -> None:
    kb.prepare(Stage.TIES, kb.records)
    found = ((item, kb.ties(item).unique) for item in kb.records_in_order)
    collected = [(item, own) for item, own in found if own]
    reported = set()
    for item, at, value, fields, first, first_at in (
        *_single_repeats(collected),
        *_joint_repeats(kb, collected),
    ):
        pair = (item.address, first.id or first.address)
        if pair not in reported and (item.id != first.id or not item.id):
            reported.add(pair)
            fault = Fault(
                RULE.name,
                Place(item.address, at),
                item.key,
                value,
                f"{first.key} has the same {fields}",
                help="correct one of them; if they are one, delete one",
                related=((Place(first.address, first_at), "the other record"),),
            )
            tallies[item.address].faults.append(
                fault if item.is_one_of_many else _with_merge(fault, item, first, kb)
            )


def _with_merge(fault: Fault, item: Item, first: Item, kb: Snapshot) -> Fault:
    old, new = (kb.names.reference_to(record, kb.names.all_types) for record in (item, first))
    command = shlex.join(["kbcheck", "rename", old, new, "--merge", "--inherit"])
    help = f"if they are one, `{command}` folds this record into that"
    return fault._replace(help=help, candidates=(new,), command=command)


RULE = Rule(
    "record-duplicate",
    WARNING,
    "Two records share the value of a `unique` field.",
    "URLs compare without scheme, `www`, a trailing slash or tracking parameters. An arXiv paper is one paper as "
    "abstract, PDF or any version. Names compare without case and separators. Under `unique-exact`, every "
    "character counts. An item of `unique` that is a list of fields must be shared whole. There, two decimal numbers "
    "are the same if one rounds to the other.",
    failing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: http://arxiv.org/pdf/2309.06180v2"),
    passing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: https://arxiv.org/abs/2312.07104"),
    needs=(NAMES,),
    check_all=_check,
    is_shared=True,
    reads_others=True,
    rank=lambda _: None,
)
