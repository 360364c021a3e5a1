"""The rule about records that share the value of a `unique` field."""

import json
import shlex
from typing import Any

from validator.items import Item, field_values
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import WARNING, Fault, Place, format_field, plain_value, quote
from validator.rules.base import Rule, Tallies, Tally, example

_CONFIG = {"kbcheck.toml": '[types.source]\nunique = ["url"]\n'}
_PAPER = example("sources", "paged-attention", "url: https://arxiv.org/abs/2309.06180")


def _key(value: Any, *, is_exact: bool) -> str:
    """Returns a text that equal values share, or "" for a value that is passed over."""
    from validator.refs.sameness import identity

    if isinstance(value, bool | None) or value == {}:
        return ""
    if isinstance(value, dict):
        return json.dumps(value, sort_keys=True, default=str)
    return str(value) if is_exact else identity(str(value))


def _collect(source: Source, tally: Tally) -> Any:
    kind = source.record.type if source.record else None
    if not (kind and (kind.unique or kind.unique_exact)):
        return None
    return [
        [field, key, at, plain_value(value)]
        for field in dict.fromkeys((*kind.unique, *kind.unique_exact))
        for at, value in field_values(source.own, field)
        if (key := _key(value, is_exact=field in kind.unique_exact))
    ]


def _check(kb: Snapshot, tallies: Tallies) -> None:
    holders: dict[tuple[str, str, str], tuple[Item, Any]] = {}
    for item in kb.records_in_order:
        reported = {item.id or item.address}
        for field, key, at, value in kb.facts(item).collected.get(RULE.name, ()):
            first, first_at = holders.setdefault((item.type, field, key), (item, at))
            if (first.id or first.address) not in reported:
                reported.add(first.id or first.address)
                fault = Fault(
                    RULE.name,
                    Place(item.address, tuple(at)),
                    item.key,
                    value,
                    f"{first.key} has the same {quote(format_field(at, indices=False))}",
                    help="correct one of them; if they are one, delete one",
                    related=((Place(first.address, tuple(first_at)), "the other record"),),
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
    "character counts.",
    failing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: http://arxiv.org/pdf/2309.06180v2"),
    passing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: https://arxiv.org/abs/2312.07104"),
    collect=_collect,
    check_all=_check,
    is_shared=True,
    reads_others=True,
    rank=lambda _: None,
)
