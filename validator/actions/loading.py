"""Reads a whole knowledge base into a session, through the cache and the workers."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from validator.engine.analyse import Analyser, Numbers, with_numbers
from validator.engine.session import Session
from validator.kb.corpus import Corpus, Surroundings
from validator.kb.facts import FileFacts
from validator.model import ERROR, OFF, KbcheckError, Progress, no_progress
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
    def corpus(self) -> Corpus:
        return self.session.corpus

    def has_read(self, path: str) -> bool:
        return self.read is None or path in self.read

    @property
    def unread_notices(self) -> list[str]:
        return [
            f"{facts.path} cannot be read, so it is left out"
            for facts in self.corpus.files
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
    tree, total, analyser = (
        workspace.tree,
        len(workspace.files),
        Analyser(workspace.config, workspace.schemas, rules),
    )
    own_cache = cache or Cache(tree.root, persistent=settings.cache)
    own_cache.live |= workspace.files.keys()
    known_facts, known_numbers, by_stamp = (
        own_cache.facts(analyser),
        own_cache.numbers(analyser),
        own_cache.digests(),
    )
    is_warm = bool(known_facts or known_numbers)
    digests = digests or {
        path: _digest(tree, path, by_stamp) if is_warm else None for path in workspace.files
    }
    found: dict[str, tuple[FileFacts | None, Numbers | None]] = {}
    jobs, crashes = list[Job](), list[str]()
    for path, type_name in workspace.files.items():
        is_read, digest = bool(analyser.readers) and (read is None or path in read), digests[path] or ""
        found[path] = facts, numbers = (
            known_facts.get(path, digest),
            known_numbers.get(path, digest) if is_read else None,
        )
        if facts is None or (is_read and numbers is None):
            jobs.append(Job(path, type_name, facts is None, is_read and numbers is None))
    for type_name in workspace.config.types if not known_facts and SCHEMAS in analyser.needs else ():
        workspace.schemas.validator(type_name)  # a broken schema stops the run, even one that no record uses
    for done, (job, result) in enumerate(
        zip(jobs, analyse_files(tree, analyser, jobs, settings.jobs), strict=True)
    ):
        found[job.path] = result.facts or found[job.path][0], result.numbers or found[job.path][1]
        digests[job.path] = result.digest
        crashes += filter(None, [result.crash])
        for entries, row in ((known_facts, result.facts), (known_numbers, result.numbers)):
            if row and result.digest:
                entries.put(job.path, result.digest, row)
        settings.progress("Checking", total - len(jobs) + done + 1, total)
    if cache is None:
        own_cache.save()
    files = [with_numbers(facts, numbers) for facts, numbers in found.values() if facts]
    session = Session(analyser, files, tree.read, surroundings(tree))
    session.memory, session.spread = own_cache.memory(analyser), partial(spread, wanted=settings.jobs)
    return Loaded(workspace, session, digests, crashes, read)


def load_whole(workspace: Workspace, rules: frozenset[str], settings: RunSettings) -> Loaded:
    """For a command that must not go on with a file left out."""
    loaded = load(workspace, rules, settings)
    if loaded.crashes:
        raise KbcheckError(loaded.crashes[0])
    return loaded
