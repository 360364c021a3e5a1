"""Reads a whole knowledge base into a corpus, through the cache and the workers."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from validator.engine.analyse import REFERENCE_RULES, Analyser, load_record
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts
from validator.kb.names import ID
from validator.model import KbcheckError, join_words, plural, quote
from validator.syntax.errors import ReadError
from validator.workspace.cache import Cache
from validator.workspace.discovery import Workspace
from validator.workspace.tree import Tree, digest_of
from validator.workspace.workers import Job, analyse_files

Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""


class Effort(NamedTuple):
    """How to do the work, which never changes its result. `jobs` 0 lets the work decide."""

    cache: bool = True
    jobs: int = 1
    progress: Progress = no_progress


class Survey(NamedTuple):
    workspace: Workspace
    corpus: Corpus
    digests: dict[str, str | None]
    crashes: list[str]


def _digest(tree: Tree, path: str) -> str | None:
    try:
        return tree.known_digest(path) or digest_of(tree.read(path))
    except ReadError:
        return None


def survey(workspace: Workspace, rules: frozenset[str], effort: Effort, cache: Cache | None = None) -> Survey:
    """A `cache` that is passed in is the caller's to save."""
    tree, total = workspace.tree, len(workspace.files)
    analyser = Analyser(workspace.config, workspace.schemas, rules)
    own_cache = cache or Cache(tree.root, persistent=effort.cache)
    shelf = own_cache.shelf(analyser)
    found: dict[str, FileFacts] = {}
    digests: dict[str, str | None] = {}
    jobs: list[Job] = []
    is_warm = bool(shelf)
    for path, type_name in workspace.files.items():
        digest = digests[path] = _digest(tree, path) if is_warm else None
        if digest and (facts := shelf.get(path, digest)):
            found[path] = facts
            if len(found) % 500 == 0:
                effort.progress("Checking", len(found), total)
        else:
            jobs.append((path, type_name))
    if not is_warm and "schema" in rules:
        for type_name in workspace.config.types:
            workspace.schemas.validator(
                type_name
            )  # a broken schema stops the run, even one that no record uses
    crashes = []
    for facts, digest, crash in analyse_files(tree, analyser, jobs, effort.jobs):
        found[facts.path], digests[facts.path] = facts, digest
        crashes += [crash] if crash else []
        if digest:
            shelf.put(digest, facts)
        effort.progress("Checking", len(found), total)
    if cache is None:
        own_cache.save()

    def load(path: str) -> Any:
        try:
            return load_record(path, tree.read(path))
        except ReadError as error:
            raise KbcheckError(
                f"{path} changed while it was being checked: {error.message}", "run again"
            ) from None

    corpus = Corpus(workspace.config, workspace.schemas, [found[path] for path in workspace.files], load)
    return Survey(workspace, corpus, digests, crashes)


def require_records(workspace: Workspace) -> None:
    if not workspace.has_records:
        globs = [glob for kind in workspace.config.types.values() for glob in kind.files]
        looked = (
            f"looked for {join_words(map(quote, globs), limit=3)}"
            if globs
            else "the configuration declares no type"
        )
        strays = f"; no type claims {workspace.strays[0].place.path}" if workspace.strays else ""
        raise KbcheckError(f"no records found in {workspace.tree.root}", looked + strays)


def blind_spots(surveyed: Survey, rules: frozenset[str]) -> list[str]:
    """What this run did not check, beyond what its findings say."""
    config, records = surveyed.corpus.config, surveyed.corpus.records
    notices = list(surveyed.workspace.notices)
    counts = Counter(facts.type for facts in records)
    if "schema" in rules and (
        bare := [name for name in counts if name not in surveyed.corpus.schemas.by_type]
    ):
        count = plural(sum(counts[name] for name in bare), "record")
        notices.append(
            f"no schema checks the {count} of type {join_words(map(quote, sorted(bare)), limit=20)}"
        )
    if not rules.isdisjoint(REFERENCE_RULES):
        for name, kind in config.types.items():
            for field in (field.name for field in kind.refs.values() if field.is_users and counts[name]):
                if not any(field in facts.refs for facts in records if facts.type == name):
                    notices.append(f"`types.{name}.refs`: no record has the field {quote(field)}")
    for name, kind in config.types.items() if "claim-derived" in rules else ():
        for field in kind.users_fields if counts[name] else ():
            if not any(field in facts.users_fields for facts in records if facts.type == name):
                notices.append(f"`types.{name}`: no record has the field {quote(field)}")
        for check in kind.derived if kind.users_fields else ():
            from validator.kb.config_checks import records_read

            notices += [
                f"`types.{name}.derived.{check.name}` cannot run: no record has the id {quote(reference)}"
                for reference in records_read(check)
                if surveyed.corpus.resolve_anywhere(reference).kind != ID
            ]
    return notices
