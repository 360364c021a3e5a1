from validator.kb.corpus import Corpus
from validator.model import WARNING, Fault
from validator.rules.base import LINKS, NAMES, RECORD_ID, REFERENCES, Rule, Tallies, example

_SOURCE = {"kbcheck.toml": "[types.source]\nmust-be-cited = true\n"} | example("sources", "vllm-docs")


def _check(corpus: Corpus, tallies: Tallies) -> None:
    types = corpus.config.types
    if not (
        wanted := [facts for facts in corpus.records if types[facts.type].must_be_cited and facts.readable]
    ):
        return
    from validator.kb.neighbours import referrers

    cited = corpus.shared(referrers)
    # A file that cannot be read may cite it.
    unread = "\n".join(corpus.source(facts).text for facts in corpus.items if not facts.readable)
    for facts in wanted:
        if facts.address not in cited and facts.id not in unread:
            place, help = facts.home, "cite it from the records that rest on it, or delete it"
            tallies[facts.address].faults.append(
                Fault(RULE.name, place, facts.key, facts.id, f"nothing cites this {facts.type}", help=help)
            )


RULE = Rule(
    "record-uncited",
    WARNING,
    "Nothing points at a record whose type has `must-be-cited`.",
    "A reference field, a link or a declared claim of any other record or document counts. An id in plain prose does not.",
    failing=_SOURCE | example("engines", "vllm", "sources: []"),
    passing=_SOURCE | example("engines", "vllm", "sources: [vllm-docs]"),
    needs=(NAMES, REFERENCES, LINKS),
    check_corpus=_check,
    reads_others=True,
    value_is=RECORD_ID,
    rank=lambda _: None,
)
