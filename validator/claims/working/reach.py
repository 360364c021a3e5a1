"""The files on which a working's verdicts depend."""

from validator.items import SAVED_TEXT, WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.refs.names import ID

_MOST_FILES = 300


def reach(kb: Snapshot, working: Item) -> set[str] | None:
    """The paths that it may read, whether or not they exist. None stands for any."""
    found, waiting = {working.path, working.subject}, [working]
    while waiting:
        item = waiting.pop()
        if item.reads_anything or len(found) > _MOST_FILES:
            return None
        for link in item.claim_reads:
            kind, records, _ = kb.resolve_anywhere(link[3])
            if kind != ID:  # any record may come to have that id, or be offered as the nearest
                return None
            for record in records:
                other = kb.by_address.get(record.path + WORKING)
                waiting += [other] if other and other.path not in found else []
                found |= {record.path, record.path + WORKING, record.path + SAVED_TEXT}
    return found
