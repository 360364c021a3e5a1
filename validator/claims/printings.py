"""Finds the claims that read saved texts."""

import itertools
from collections.abc import Iterable, Iterator

from validator.claims.claim import Result
from validator.claims.results import results
from validator.items import Item, with_working
from validator.kb.scopes import Printing
from validator.kb.snapshot import Snapshot
from validator.syntax.encoding import decode_lossy


def _may_read_sources(kb: Snapshot, item: Item) -> bool:
    kinds = (kb.config.types[each.type] for each in kb.files[item.path].items if each.type)
    if any(check.reads_sources for kind in kinds for check in kind.derived):
        return True
    paths = (path for path in with_working([item.path]) if path in kb.files and kb.files[path].readable)
    return any("printed" in decode_lossy(kb.read(path)) for path in paths)


def printed_results(kb: Snapshot, items: Iterable[Item]) -> Iterator[tuple[Result, Printing]]:
    """Yields each figure that the claims of some items read from a saved text, with the claim's result."""
    for _, of_one_file in itertools.groupby(items, lambda item: item.path):
        own = [item for item in of_one_file if item.is_working or item.subject == item.path]
        if own and _may_read_sources(kb, own[0]):
            found = (result for item in own for result in results(kb, item))
            yield from ((result, each) for result in found for each in result.printings)
