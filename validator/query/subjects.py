"""Opens a knowledge base for a command that is given ids and paths."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from validator.engine.gate import active_rules, within
from validator.items import UP_TO_TIES, WORKING, Item
from validator.query.lookup import find_record
from validator.workspace.loading import Loaded, load_whole
from validator.workspace.opening import Root, opened
from validator.workspace.root import find_root, relative_path
from validator.workspace.store import RunSettings


@contextmanager
def loaded_for(
    root: Root, subjects: Sequence[str], rules: frozenset[str], settings: RunSettings
) -> Iterator[tuple[Loaded, list[Item]]]:
    """Loads a knowledge base, and gives it with the items that some ids and paths stand for, or with all."""
    folder = find_root(root, subjects)
    paths = [
        name
        for name in dict.fromkeys(subjects)
        if os.path.lexists(os.path.join(folder, relative_path(folder, name)))
    ]
    with opened(folder, paths) as (workspace, scopes):
        loaded = load_whole(
            workspace, active_rules(rules, workspace.config) or rules, settings, ahead=UP_TO_TIES
        )
        records = [find_record(loaded.kb, name) for name in subjects if name not in paths]
        addresses = {address for record in records for address in (record.address, record.path + WORKING)}
        items = list(loaded.kb.items)
        if subjects:
            items = [
                item for item in items if item.address in addresses or (paths and within(item.path, scopes))
            ]
        yield loaded, items
        loaded.store.cache.save()
