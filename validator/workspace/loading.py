"""Opens a workspace as a snapshot."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from validator.engine.analyse import Analyser
from validator.items import UP_TO_NUMBERS, Stage
from validator.kb.snapshot import Snapshot
from validator.model import ERROR, OFF, KbcheckError
from validator.rules import RULES
from validator.workspace.cache import Cache
from validator.workspace.discovery import Workspace
from validator.workspace.store import RunSettings, Store
from validator.workspace.workers import do_nothing

# What the commands about copied figures need to know of each file.
QUOTE_RULES = frozenset({"claim-stale"})


class Loaded(NamedTuple):
    """A snapshot, with the workspace and the store that it came from."""

    workspace: Workspace
    kb: Snapshot
    store: Store

    @property
    def crashes(self) -> list[str]:
        """The internal errors met so far in reading its files."""
        return self.store.crashes

    @property
    def unread_notices(self) -> list[str]:
        """A note for each file or record that cannot be read."""
        unread = (item for item in self.kb.items if not item.readable)
        names = (f"a record of {item.path}" if item.is_one_of_many else item.path for item in unread)
        return [f"{name} cannot be read, so it is left out" for name in names]


def with_opted_in(workspace: Workspace, rules: frozenset[str]) -> Workspace:
    """Returns the workspace in which those of the rules that are off until they are asked for are errors."""
    config = workspace.config
    asked = {name: ERROR for name in rules if RULES[name].is_opt_in and config.severity.get(name, OFF) == OFF}
    if not asked:
        return workspace
    return workspace._replace(config=config._replace(severity=config.severity | asked))


def load(
    workspace: Workspace,
    rules: frozenset[str],
    settings: RunSettings,
    cache: Cache | None = None,
    *,
    ahead: Sequence[Stage] = UP_TO_NUMBERS,
    meanwhile: Callable[[], None] = do_nothing,
) -> Loaded:
    """Loads a workspace for some rules. A `cache` that is passed in is the caller's to save.

    `ahead` are the stages that will be wanted of every file, and `meanwhile` may be called while workers read the
    files. Both save time, and change no result.
    """
    analyser = Analyser(workspace.config, workspace.schemas, rules)
    own_cache = cache or Cache(workspace.tree.root, persistent=settings.cache and workspace.is_a_base)
    own_cache.live |= workspace.files.keys()
    store = Store(workspace, analyser, settings, own_cache)
    kb = Snapshot(analyser, store, store.files(ahead, meanwhile))
    if cache is None:
        own_cache.save()
    return Loaded(workspace, kb, store)


def load_whole(
    workspace: Workspace,
    rules: frozenset[str],
    settings: RunSettings,
    *,
    ahead: Sequence[Stage] = UP_TO_NUMBERS,
) -> Loaded:
    """Loads a workspace for a command that must not go on with a file left out."""
    loaded = load(workspace, rules, settings, ahead=ahead)
    if loaded.crashes:
        raise KbcheckError(loaded.crashes[0])
    return loaded
