"""Reads a whole knowledge base into a session, through the cache and the workers."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

from validator.engine.analyse import Analyser, Numbers, with_numbers
from validator.engine.session import Session
from validator.items import File
from validator.kb.inheritance import Lineage, lineages
from validator.kb.snapshot import Snapshot
from validator.model import ERROR, OFF, KbcheckError, Progress, no_progress, path_of
from validator.refs.link_targets import Surroundings
from validator.rules import RULES
from validator.rules.base import SCHEMAS
from validator.syntax.errors import ReadError
from validator.workspace.cache import Cache, Entries
from validator.workspace.discovery import Workspace
from validator.workspace.tree import Tree, digest_of
from validator.workspace.workers import Job, analyse_files, spread

# What the commands about copied figures need to know of each file.
QUOTE_RULES = frozenset({"claim-stale"})


class RunSettings(NamedTuple):
    """How to do the work, which never changes its result. `jobs` 0 lets the work decide."""

    cache: bool = True
    jobs: int = 1
    progress: Progress = no_progress


class Loaded(NamedTuple):
    workspace: Workspace
    session: Session
    digests: dict[str, str | None]
    crashes: list[str]
    read: Collection[str] | None = None  # the files whose numbers were read, if not all

    @property
    def kb(self) -> Snapshot:
        return self.session.kb

    def has_read(self, path: str) -> bool:
        return self.read is None or path in self.read

    @property
    def unread_notices(self) -> list[str]:
        return [
            f"{'a record of ' * facts.is_one_of_many}{facts.path} cannot be read, so it is left out"
            for facts in self.kb.items
            if not facts.readable
        ]


def with_opted_in(workspace: Workspace, rules: frozenset[str]) -> Workspace:
    """Those of the rules that are off until they are asked for become errors."""
    config = workspace.config
    asked = {name: ERROR for name in rules if RULES[name].is_opt_in and config.severity.get(name, OFF) == OFF}
    return (
        workspace._replace(config=config._replace(severity=config.severity | asked)) if asked else workspace
    )


def surroundings(tree: Tree) -> Surroundings:
    return Surroundings(tree.holds, lambda folder: (entry.path for entry in tree.walk(folder)))


def digest_at(tree: Tree, path: str) -> str | None:
    try:
        return tree.known_digest(path) or digest_of(tree.read(path))
    except ReadError:
        return None


def _digest(tree: Tree, path: str, known: Entries) -> str | None:
    stamp = tree.stamp(path)
    digest: str | None = known.get(path, stamp) if stamp else None
    if digest is None and (digest := digest_at(tree, path)) and stamp:
        known.put(path, stamp, digest, keep=1)
    return digest


class _Reader:
    """Takes each file's facts and numbers from the cache, or else has them worked out."""

    def __init__(
        self,
        workspace: Workspace,
        analyser: Analyser,
        settings: RunSettings,
        cache: Cache,
        read: Collection[str] | None,
    ) -> None:
        self._workspace, self._analyser, self._settings, self._read = workspace, analyser, settings, read
        self.known_facts, self.known_numbers = cache.facts(analyser), cache.numbers(analyser)
        self.files: dict[str, File] = {}
        self.crashes: list[str] = []

    def take(self, digests: dict[str, str | None], heirs: Mapping[str, Mapping[str, Lineage]] = {}) -> None:
        """It fills in the digests that are not known. With `heirs`, they stand for the ancestors too."""
        types, jobs, slot = self._workspace.files, list[Job](), "\nheirs" * bool(heirs)
        found: dict[str, tuple[File | None, list[Numbers] | None]] = {}
        for path, digest in digests.items():
            is_read = bool(self._analyser.readers) and (self._read is None or path in self._read)
            facts = self.known_facts.get(path + slot, digest or "")
            numbers = self.known_numbers.get(path + slot, digest or "") if is_read else None
            found[path] = facts, numbers
            if facts is None or (is_read and numbers is None):
                jobs.append(
                    Job(path, types[path], facts is None, is_read and numbers is None, heirs.get(path, {}))
                )
        results = analyse_files(self._workspace.tree, self._analyser, jobs, self._settings.jobs)
        for done, (job, (facts, numbers, digest, crash)) in enumerate(zip(jobs, results, strict=True)):
            digests[job.path] = digest = digest and (digests[job.path] if heirs else digest)
            facts = facts._replace(digest=digest or "") if facts and heirs else facts
            found[job.path] = facts or found[job.path][0], numbers or found[job.path][1]
            self.crashes += filter(None, [crash])
            for entries, row in ((self.known_facts, facts), (self.known_numbers, numbers)):
                if row is not None and digest:
                    entries.put(job.path + slot, digest, row)
            self._settings.progress("Checking", len(digests) - len(jobs) + done + 1, len(digests))
        self.files |= {
            path: with_numbers(facts, numbers) for path, (facts, numbers) in found.items() if facts
        }


def _with_ancestors(path: str, found: Mapping[str, Lineage], digests: dict[str, str | None]) -> str | None:
    parts = [
        digests[path],
        *(digests[path_of(address)] for each in found.values() for address in each.ancestors),
    ]
    return digest_of(ascii((parts, found)).encode()) if all(parts) else None


def load(
    workspace: Workspace,
    rules: frozenset[str],
    settings: RunSettings,
    cache: Cache | None = None,
    *,
    read: Collection[str] | None = None,
    digests: dict[str, str | None] | None = None,
) -> Loaded:
    """A `cache` that is passed in is the caller's to save. Numbers are read in all files, or else in those of `read`.

    `digests` are those of an earlier load of this workspace.
    """
    tree, config, analyser = (
        workspace.tree,
        workspace.config,
        Analyser(workspace.config, workspace.schemas, rules),
    )
    own_cache = cache or Cache(tree.root, persistent=settings.cache and workspace.is_a_base)
    own_cache.live |= workspace.files.keys()
    reader, by_stamp = _Reader(workspace, analyser, settings, own_cache, read), own_cache.digests()
    is_warm = bool(reader.known_facts or reader.known_numbers)
    digests = digests or {
        path: _digest(tree, path, by_stamp) if is_warm else None for path in workspace.files
    }
    for type_name in config.types if not reader.known_facts and SCHEMAS in analyser.needs else ():
        workspace.schemas.validator(type_name)  # a broken schema stops the run, even one that no record uses
    reader.take(digests)
    if heirs := lineages([item for file in reader.files.values() for item in file.items], config):
        reader.take({path: _with_ancestors(path, found, digests) for path, found in heirs.items()}, heirs)
    if cache is None:
        own_cache.save()
    session = Session(analyser, reader.files.values(), tree.read, surroundings(tree))
    session.memory, session.spread = own_cache.memory(analyser), partial(spread, wanted=settings.jobs)
    return Loaded(workspace, session, digests, reader.crashes, read)


def load_whole(workspace: Workspace, rules: frozenset[str], settings: RunSettings) -> Loaded:
    """For a command that must not go on with a file left out."""
    loaded = load(workspace, rules, settings)
    if loaded.crashes:
        raise KbcheckError(loaded.crashes[0])
    return loaded
