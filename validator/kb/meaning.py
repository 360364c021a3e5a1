"""Which item a reference means, however it is spelled."""

import re

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.refs.names import FORCED, ID, WRONG_TYPE, Resolution
from validator.refs.uses import DOCUMENT, MISPLACED

# The target of `[[target]]`, without its heading and its label.
LINK = re.compile(r"(?<=\[\[)[^\[\]|#]+(?=[^\[\]]*\]\])")


def meant_by(resolution: Resolution) -> Item | None:
    """Returns the one item that a reference means, even if it is a loose name or stands in the wrong field."""
    is_certain = resolution.kind in (ID, DOCUMENT, FORCED, MISPLACED, WRONG_TYPE)
    return resolution.records[0] if is_certain and len(resolution.records) == 1 else None


def linked_item(kb: Snapshot, target: str, path: str = "") -> Item | None:
    """Returns the item that `[[target]]` means in the file at a path, or None."""
    return meant_by(kb.links.wikilink(target.strip().removesuffix("\\"), path))


def by_name(kb: Snapshot) -> dict[str, Item]:
    """Returns each record by its key, and each other item by its path."""
    return {item.key or item.path: item for item in kb.items}
