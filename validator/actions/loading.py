"""Reads a whole knowledge base into a session, through the cache and the workers."""

from functools import partial
from typing import NamedTuple

from validator.engine.analyse import Analyser
from validator.engine.session import Session
from validator.kb.corpus import Corpus, Surroundings
from validator.kb.facts import FileFacts
from validator.model import ERROR, OFF, KbcheckError, Progress, no_progress
from validator.rules import RULES
from validator.syntax.errors import ReadError
from validator.workspace.cache import Cache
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

    @property
    def corpus(self) -> Corpus:
        return self.session.corpus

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


def load(
    workspace: Workspace, rules: frozenset[str], settings: RunSettings, cache: Cache | None = None
) -> Loaded:
    """A `cache` that is passed in is the caller's to save."""
    tree, total = workspace.tree, len(workspace.files)
    analyser = Analyser(workspace.config, workspace.schemas, rules)
    own_cache = cache or Cache(tree.root, persistent=settings.cache)
    entries = own_cache.entries(analyser)
    found: dict[str, FileFacts] = {}
    digests: dict[str, str | None] = {}
    jobs: list[Job] = []
    is_warm = bool(entries)
    for path, type_name in workspace.files.items():
        digest = digests[path] = digest_at(tree, path) if is_warm else None
        if digest and (facts := entries.get(path, digest)):
            found[path] = facts
            if len(found) % 500 == 0:
                settings.progress("Checking", len(found), total)
        else:
            jobs.append((path, type_name))
    if not is_warm and analyser.needs_schemas:
        for type_name in workspace.config.types:
            workspace.schemas.validator(
                type_name
            )  # a broken schema stops the run, even one that no record uses
    crashes = []
    for facts, digest, crash in analyse_files(tree, analyser, jobs, settings.jobs):
        found[facts.path], digests[facts.path] = facts, digest
        crashes += [crash] if crash else []
        if digest:
            entries.put(digest, facts)
        settings.progress("Checking", len(found), total)
    if cache is None:
        own_cache.save()
    session = Session(analyser, [found[path] for path in workspace.files], tree.read, surroundings(tree))
    session.memory, session.spread = entries.memory, partial(spread, wanted=settings.jobs)
    return Loaded(workspace, session, digests, crashes)


def load_whole(workspace: Workspace, rules: frozenset[str], settings: RunSettings) -> Loaded:
    """For a command that must not go on with a file left out."""
    loaded = load(workspace, rules, settings)
    if loaded.crashes:
        raise KbcheckError(loaded.crashes[0])
    return loaded
