"""The files on which a working's verdicts depend."""

from validator.kb.corpus import Corpus
from validator.kb.facts import SAVED_TEXT, WORKING, Item
from validator.kb.names import ID

_MOST_FILES = 300


def reach(corpus: Corpus, working: Item) -> set[str] | None:
    """The paths that it may read, whether or not they exist. None stands for any."""
    found, waiting = {working.path, working.subject}, [working]
    while waiting:
        facts = waiting.pop()
        if facts.reads_anything or len(found) > _MOST_FILES:
            return None
        for link in facts.claim_reads:
            kind, records, _ = corpus.resolve_anywhere(link[3])
            if kind != ID:  # any record may come to have that id, or be offered as the nearest
                return None
            for record in records:
                other = corpus.by_address.get(record.path + WORKING)
                waiting += [other] if other and other.path not in found else []
                found |= {record.path, record.path + WORKING, record.path + SAVED_TEXT}
    return found
