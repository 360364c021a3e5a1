"""The stored files behind a snapshot. Each stage of a file comes from the cache, or else is worked out when asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from validator.engine.analyse import Analyser
from validator.items import Facts, File, Item, Numbers, Stage, Ties
from validator.kb.inheritance import Lineage, lineages
from validator.kb.letters import Letters
from validator.kb.reading import changed_meanwhile, own_fields
from validator.model import Progress, no_progress, path_of
from validator.refs.link_targets import Surroundings
from validator.rules.base import NAMES, SCHEMAS
from validator.syntax.errors import ReadError
from validator.workspace.cache import Cache, Entries
from validator.workspace.discovery import Workspace
from validator.workspace.jobs import Done, Job, do_job, seconds_for
from validator.workspace.tree import Tree, digest_of
from validator.workspace.workers import do_nothing, spread

T = TypeVar("T")
R = TypeVar("R")
_NO_TIES, _NO_FACTS, _NO_NUMBERS = Ties(), Facts(), Numbers()


_NOTHING: Mapping[str, Ties] = {}


class RunSettings(NamedTuple):
    """How to do the work, which never changes its result. `jobs` 0 lets the work decide."""

    cache: bool = True
    jobs: int = 1
    progress: Progress = no_progress


def digest_at(tree: Tree, path: str) -> str | None:
    """Returns the digest of a file's content, or None if it cannot be read."""
    try:
        return tree.known_digest(path) or digest_of(tree.read(path))
    except ReadError:
        return None


def _stamped_digest(tree: Tree, path: str, by_stamp: Entries) -> str:
    """Returns a file's digest, without reading the file if its stamp is known."""
    stamp = tree.stamp(path)
    digest: str | None = by_stamp.get(path, stamp) if stamp else None
    if digest is None and (digest := digest_at(tree, path)) and stamp:
        by_stamp.put(path, stamp, digest, keep=1)
    return digest or ""


class Store:
    """The `Origin` of a snapshot that is on disk or in git. `crashes` are the internal errors met so far."""

    def __init__(self, workspace: Workspace, analyser: Analyser, settings: RunSettings, cache: Cache) -> None:
        self.settings = settings
        self.cache = cache
        self.read: Callable[[str], bytes] = workspace.tree.read
        self.around = Surroundings(self._exists, self._paths_under)
        self.outside: set[str] = set()  # the other paths that links have led to
        self.crashes: list[str] = []
        self._workspace = workspace
        self._analyser = analyser
        self._heirs: dict[str, dict[str, Lineage]] = {}
        self._files: dict[str, File] = {}
        self._ties: dict[str, Mapping[str, Ties]] = {}
        self._letters: dict[str, Letters] = {}
        self._facts: dict[str, Mapping[str, Facts]] = {}
        self._numbers: dict[str, Mapping[str, Numbers]] = {}
        self._rows: dict[Stage, dict[str, Any]] = {
            Stage.NAMES: self._files,
            Stage.TIES: self._ties,
            Stage.LETTERS: self._letters,
            Stage.FACTS: self._facts,
            Stage.NUMBERS: self._numbers,
        }

    def _exists(self, path: str) -> bool:
        self.outside.add(path)
        return self._workspace.tree.holds(path)

    def _paths_under(self, folder: str) -> Iterable[str]:
        return (entry.path for entry in self._workspace.tree.walk(folder))

    def files(self, ahead: Sequence[Stage], meanwhile: Callable[[], None]) -> list[File]:
        """Reads the ids and names of every file. The stages `ahead` are done too, which saves parsing twice."""
        stages = [stage for stage in ahead if self._is_wanted(stage)]
        tree, paths = self._workspace.tree, self._workspace.files
        if self.cache.stage(Stage.NAMES, self._analyser):
            by_stamp = self.cache.digests()
            self._take(stages, {path: _stamped_digest(tree, path, by_stamp) for path in paths}, meanwhile)
        else:
            self._take(stages, dict.fromkeys(paths, ""), meanwhile)
        items = [item for file in self._files.values() for item in file.items]
        self._heirs = lineages(items, self._analyser.config)
        if self._heirs:
            self._take(stages, {path: self._version_with_ancestors(path) for path in self._heirs})
        return [self._files[path] for path in paths]

    def _is_wanted(self, stage: Stage) -> bool:
        """Says whether a stage has anything in it, under the rules that are to run."""
        if stage is Stage.TIES:
            return NAMES in self._analyser.needs
        return stage is not Stage.NUMBERS or bool(self._analyser.readers)

    def _version_with_ancestors(self, path: str) -> str:
        found = self._heirs[path]
        ancestors = (path_of(address) for each in found.values() for address in each.ancestors)
        digests = [self._files[each].digest for each in (path, *ancestors)]
        return digest_of(ascii((digests, found)).encode()) if all(digests) else ""

    def _slot(self, path: str) -> str:
        """Returns a file's name in the cache. An heir is cached twice: before its ancestors are known, and after."""
        return f"{path}\nheirs" if path in self._heirs else path

    def _take(
        self, stages: Sequence[Stage], versions: Mapping[str, str], meanwhile: Callable[[], None] = do_nothing
    ) -> None:
        """Fills in these stages of some files. A version is "" if it is not known yet."""
        missing: dict[str, list[Stage]] = {}
        for stage in stages:
            known, rows = self.cache.stage(stage, self._analyser), self._rows[stage]
            if stage is Stage.FACTS and not known:
                self._require_sound_schemas()
            for path, version in versions.items():
                row = known.get(self._slot(path), version)
                if row is None:
                    missing.setdefault(path, []).append(stage)
                else:
                    rows[path] = row
        types = self._workspace.files
        jobs = [Job(path, types[path], wanted, self._heirs.get(path, {})) for path, wanted in missing.items()]
        tree = self._workspace.tree
        load = own_fields(tree.read)
        results = spread(
            lambda job: do_job(tree, self._analyser, job, load),
            jobs,
            wanted=self.settings.jobs,
            seconds=seconds_for(jobs),
            meanwhile=meanwhile,
            progress=lambda done: self.settings.progress(
                "Checking", len(versions) - len(jobs) + done, len(versions)
            ),
        )
        entries = {stage: self.cache.stage(stage, self._analyser) for stage in stages}
        for job, done in zip(jobs, results, strict=True):
            self._keep(job, done, versions[job.path], entries)

    def _require_sound_schemas(self) -> None:
        """Raises `KbcheckError` for a broken schema, even one that no record uses."""
        if SCHEMAS in self._analyser.needs:
            for type_name in self._analyser.config.types:
                self._workspace.schemas.validator(type_name)

    def _keep(self, job: Job, done: Done, version: str, entries: Mapping[Stage, Entries]) -> None:
        if done.crash:
            self.crashes.append(done.crash)
        if Stage.NAMES not in job.stages:
            named = self._files[job.path].digest
            if named and done.digest and named != done.digest:
                raise changed_meanwhile(job.path)
        if not (job.lineages and done.digest):
            version = done.digest
        for stage, row in zip(job.stages, done.rows, strict=True):
            if stage is Stage.NAMES and job.lineages:
                row = row._replace(version=version)
            self._rows[stage][job.path] = row
            if version:
                entries[stage].put(self._slot(job.path), version, row)

    def prepare(self, stage: Stage, paths: Iterable[str], *also: Stage) -> None:
        """Works out a stage of many files at once, and `also` others while each is open."""
        rows = self._rows[stage]
        if len(rows) == len(self._files) or not self._is_wanted(stage):
            return
        if versions := {path: self._files[path].version for path in paths if path not in rows}:
            self._take([stage, *also], versions)

    def ties(self, item: Item) -> Ties:
        """Returns what may tie an item to others."""
        if item.path not in self._ties:
            self.prepare(Stage.TIES, self._files)  # what asks for one nearly always asks for all
        return self._ties.get(item.path, _NOTHING).get(item.address, _NO_TIES)

    def letters(self, path: str) -> Letters:
        """Returns a file's letters."""
        if path not in self._letters:
            self.prepare(Stage.LETTERS, [path])
        return self._letters[path]

    def facts(self, item: Item) -> Facts:
        """Returns an item's facts."""
        if item.path not in self._facts:
            self.prepare(Stage.FACTS, [item.path])
        return self._facts[item.path].get(item.address, _NO_FACTS)

    def numbers(self, item: Item) -> Numbers:
        """Returns what was found in an item's numbers."""
        if not self._analyser.readers:
            return _NO_NUMBERS
        if item.path not in self._numbers:
            self.prepare(Stage.NUMBERS, [item.path])
        return self._numbers[item.path].get(item.address, _NO_NUMBERS)

    def memory(self, topic: str) -> Entries | None:
        """Returns the results of earlier runs that depend on several files, if a cache is kept."""
        return self.cache.memory(topic, self._analyser)

    def spread(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Does some work on each item, perhaps in other processes, and gives the results in order."""
        progress = self.settings.progress
        return spread(
            work,
            items,
            wanted=self.settings.jobs,
            progress=lambda done: progress("Checking", done, len(items)),
        )
