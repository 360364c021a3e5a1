from validator.kb.corpus import WIKILINK, Corpus, Use
from validator.kb.names import AMBIGUOUS, CODENAME
from validator.model import WARNING, Fault, join_words, quote
from validator.rules.base import LINKS, NAMES, Rule, example
from validator.rules.references import candidate_ids, use_fault


def fault(use: Use, corpus: Corpus) -> Fault:
    if use.resolution.kind in (AMBIGUOUS, CODENAME):
        candidates = candidate_ids(use, corpus)
    else:
        candidates = corpus.names.suggestions(use.value.rpartition("/")[2], corpus.names.all_types)
    label = f"did you mean {join_words(candidates, 'or')}?" if candidates else ""
    message = f"the link {quote(use.value)} names no record or document"
    return use_fault(
        RULE, use, message, label, "add it, or put the text in a code span if it is no link", candidates
    )


RULE = Rule(
    "ref-link",
    WARNING,
    "A [[wikilink]] in a record's prose or in a document does not resolve.",
    "A link is `[[id]]`, `[[directory/id]]`, the record's path or a document's stem, with an optional "
    "`|label`. Code and comments hold no links. A link may be meant for a page not yet written, so "
    "`kbcheck fix-refs` rewrites one only when told to.",
    failing=example("engines", "vllm", "notes: Compare [[sglang]]."),
    passing=example("engines", "vllm", "notes: Compare [[sglang]].") | example("engines", "sglang"),
    needs=(NAMES, LINKS),
    covers=lambda use: use.via == WIKILINK,
    explain=fault,
)
