import shlex
from typing import Any

from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, field_values
from validator.kb.source import Source
from validator.model import WARNING, Fault, Place, format_field, plain_value, quote
from validator.rules.base import Rule, Tallies, Tally, example

_CONFIG = {"kbcheck.toml": '[types.source]\nunique = ["url"]\n'}
_PAPER = example("sources", "paged-attention", "url: https://arxiv.org/abs/2309.06180")


def _collect(source: Source, tally: Tally) -> Any:
    if not (source.record and source.record.type.unique):
        return None
    from validator.kb.sameness import identity

    return [
        [field, key, at, plain_value(value)]
        for field in source.record.type.unique
        for at, value in field_values(source.record.value, field)
        if not isinstance(value, dict | bool | None) and (key := identity(str(value)))
    ]


def _check(corpus: Corpus, tallies: Tallies) -> None:
    holders: dict[tuple[str, str, str], tuple[FileFacts, Any]] = {}
    for facts in corpus.records:
        reported = {facts.id}
        for field, key, at, value in facts.collected.get(RULE.name, ()):
            first, first_at = holders.setdefault((facts.type, field, key), (facts, at))
            if first.id not in reported:
                reported.add(first.id)
                old, new = (
                    corpus.names.reference_to(record, corpus.names.all_types) for record in (facts, first)
                )
                command = shlex.join(["kbcheck", "rename", old, new, "--merge", "--inherit"])
                fault = Fault(
                    RULE.name,
                    Place(facts.path, tuple(at)),
                    facts.key,
                    value,
                    f"{first.key} has the same {quote(format_field(at, indices=False))}",
                    help=f"if they are one, `{command}` folds this record into that",
                    candidates=(new,),
                    command=command,
                    related=((Place(first.path, tuple(first_at)), "the other record"),),
                )
                tallies[facts.path].faults.append(fault)


RULE = Rule(
    "record-duplicate",
    WARNING,
    "Two records share the value of a `unique` field.",
    "URLs compare without scheme, `www`, a trailing slash or tracking parameters. An arXiv paper is one paper as "
    "abstract, PDF or any version. Names compare without case and separators.",
    failing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: http://arxiv.org/pdf/2309.06180v2"),
    passing=_CONFIG | _PAPER | example("sources", "vllm-paper", "url: https://arxiv.org/abs/2312.07104"),
    collect=_collect,
    check_corpus=_check,
    is_shared=True,
    reads_others=True,
    rank=lambda _: None,
)
