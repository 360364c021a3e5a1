"""The whole knowledge base, and every use of one record by another."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import unquote

from validator.kb.config import Config, RefField
from validator.kb.facts import FileFacts, Link, Record, stem
from validator.kb.globs import fixed_folder
from validator.kb.names import CODENAME, FORCED, ID, MISSING, WRONG_TYPE, NameIndex, Resolution
from validator.kb.schema_set import SchemaSet
from validator.kb.source import Source, load_record
from validator.model import KbcheckError, Place
from validator.syntax.errors import ReadError

T = TypeVar("T")
FIELD, WIKILINK, CLAIM, FILE_LINK, CODE_SPAN = "field", "wikilink", "claim", "link", "code span"
MISPLACED, DOCUMENT, KNOWN_CODENAME = "misplaced id", "document", "known codename"
# A file that is no record or document, and a link that cannot be followed from inside the root.
OTHER_FILE, OUT_OF_REACH = "file", "out of reach"
SOUND = (ID, DOCUMENT, KNOWN_CODENAME, OTHER_FILE, OUT_OF_REACH)
# What a site generator makes of `page.md`.
_PAGE_ENDINGS = (".md", ".markdown", ".rst", "/index.md", "/README.md")


class Memory(Protocol):
    """Plain data that outlasts the run, for a path and by a key."""

    def get(self, path: str, key: str) -> Any: ...
    def put(self, path: str, key: str, row: Any) -> None: ...


class Surroundings(NamedTuple):
    """The files around the knowledge base, which links may name. `under` lists those in a folder."""

    exists: Callable[[str], bool] = lambda _: False
    under: Callable[[str], Iterable[str]] = lambda _: ()


def link_path(target: str) -> str:
    """The file that a Markdown link names, as it is on disk."""
    return unquote(re.sub(r"\\(?=\W)", "", re.split("[#?]", target)[0]), errors="surrogateescape")


class Use(NamedTuple):
    """One reference: a value of a reference field, a link in text, or a read in a declared claim."""

    source: FileFacts
    via: str
    place: Place
    value: str
    resolution: Resolution
    field: RefField | None = None

    @property
    def is_link(self) -> bool:
        return self.via not in (FIELD, CLAIM)

    @property
    def list_index(self) -> int | None:
        last = self.place.at[-1] if self.place.at and self.via == FIELD else None
        return last if isinstance(last, int) else None

    @property
    def target(self) -> FileFacts | None:
        return self.resolution.records[0] if self.resolution.kind in (ID, DOCUMENT) else None


class Corpus:
    """`read` gives a file's bytes by path; only checks that need more than its facts call it.

    `earlier` holds the records that a change has edited, as they were before it, by their present paths.
    """

    def __init__(
        self,
        config: Config,
        schemas: SchemaSet,
        files: Sequence[FileFacts],
        read: Callable[[str], bytes],
        around: Surroundings,
        names: NameIndex | None = None,
    ) -> None:
        self.config = config
        self.schemas = schemas
        self.files = files
        self.records = [facts for facts in files if facts.type]
        self.names = names or NameIndex(self.records, config)
        self.around = around
        self.memory: Memory | None = None
        self.read = read
        self.earlier: dict[str, Record] = {}
        self.added: Collection[str] | None = (
            None  # the paths of a change's new records; None if there is no base
        )
        self.seen: set[str] = set()  # the files that checks have read
        self.earlier_schemas: dict[str, str] = {}
        self.load = lru_cache(maxsize=2048)(self._load)
        self._last_source: Source | None = None
        self._shared: dict[Callable[..., Any], Any] = {}

    def _load(self, path: str) -> dict[str, Any]:
        if (last := self._last_source) and last.path == path and last.record:
            return last.record.value
        try:
            return load_record(path, self.read(path))
        except ReadError as error:
            raise KbcheckError(
                f"{path} changed while it was being checked: {error.message}", "run again"
            ) from None

    def source(self, facts: FileFacts) -> Source:
        self.seen.add(facts.path)
        if self._last_source is None or self._last_source.path != facts.path:
            try:
                content: bytes | ReadError = self.read(facts.path)
            except ReadError as error:
                content = error
            self._last_source = Source(self.config, self.schemas, facts.path, facts.type, content)
        return self._last_source

    def text_at(self, place: Place) -> str:
        return self.source(self.by_path[place.path]).text_at(place)

    def shared(self, work: "Callable[[Corpus], T]") -> T:
        """The result of work that several rules or files need, done once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @cached_property
    def by_path(self) -> dict[str, FileFacts]:
        return {facts.path: facts for facts in self.files}

    def node_of(self, facts: FileFacts) -> str:
        """What a file is called in the graph, where its working is part of it."""
        subject = self.by_path.get(facts.subject, facts)
        return subject.key or subject.path

    def before(self, record: Record) -> Record | None:
        """The record as it was at the base."""
        if self.added is None or record.path in self.added:
            return None
        return self.earlier.get(record.path) or self.record(self.by_path[record.path])

    def record(self, facts: FileFacts) -> Record:
        self.seen.add(facts.path)
        return Record(facts.path, self.config.types[facts.type], facts.key or "", self.load(facts.path))

    @cached_property
    def _documents(self) -> dict[str, FileFacts]:
        """Each document by its stem and by each ending of its path, with or without the extension."""
        names: dict[str, FileFacts] = {}
        for facts in (facts for facts in self.files if facts.is_document):
            parts = facts.path.split("/")
            for start in range(len(parts)):
                folder = "".join(f"{part}/" for part in parts[start:-1])
                names.setdefault(folder + parts[-1], facts)
                names.setdefault(folder + stem(facts.path), facts)
        return {name.casefold(): facts for name, facts in reversed(names.items())} | names

    @cached_property
    def _attachments(self) -> set[str]:
        """The names of the files among the documents, by which a wikilink may embed one."""
        folders = {fixed_folder(glob) for glob in self.config.documents}
        return {path.rpartition("/")[2] for folder in folders for path in self.around.under(folder)}

    def resolve_field(self, value: str, field: RefField) -> Resolution:
        resolution = self.names.resolve(value, field.targets)
        if not field.ids_in:
            return resolution
        if resolution.kind == CODENAME:
            return resolution._replace(kind=KNOWN_CODENAME)
        if resolution.kind in (ID, FORCED):
            return resolution._replace(kind=MISPLACED)
        return resolution if resolution.kind == WRONG_TYPE else Resolution(MISSING)

    def resolve_anywhere(self, value: str) -> Resolution:
        """For a declared claim or a command, where any type will do and a path is as good as an id."""
        record = self.names.by_path(value)
        return Resolution(ID, (record,)) if record else self.names.resolve(value, self.names.all_types)

    def resolve_link(self, target: str, source: str = "") -> Resolution:
        """A target that starts with `./` or `../` is relative to the file at `source`."""
        if target.startswith(("./", "../")):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        if found := self.names.with_id(target, self.names.all_types):
            return Resolution(ID, tuple(found))
        if document := self._documents.get(target):
            return Resolution(DOCUMENT, (document,))
        resolution = self.resolve_anywhere(target)
        if resolution.kind != ID and (document := self._documents.get(target.casefold())):
            return Resolution(DOCUMENT, (document,))
        if resolution.kind == MISSING and "." in target:
            places = (target, posixpath.normpath(posixpath.join(posixpath.dirname(source), target)))
            if target in self._attachments or any(map(self.around.exists, places)):
                return Resolution(OTHER_FILE)
        return resolution

    def linked_path(self, target: str, source: FileFacts) -> str:
        """Where a Markdown link leads. A record is shown in no one place, so its links may start from the root."""
        path = link_path(target)
        if path.startswith("/") or (path and source.type and self.around.exists(posixpath.normpath(path))):
            return posixpath.normpath(path.lstrip("/"))
        return (
            posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path)) if path else source.path
        )

    def resolve_file_link(self, target: str, source: FileFacts) -> Resolution:
        path = self.linked_path(target, source)
        bare = path.removesuffix(".html")
        for place in (path, *(bare + ending for ending in _PAGE_ENDINGS)):
            if found := self.by_path.get(place):
                return Resolution(ID if found.type else DOCUMENT, (found,))
            if place == "." or self.around.exists(place):
                return Resolution(OTHER_FILE)
        # A link from `/` may be a route of some site.
        is_route = target.startswith("/") and not self.around.exists(path.partition("/")[0])
        return Resolution(OUT_OF_REACH if is_route or path.partition("/")[0] == ".." else MISSING)

    def _resolve_in_code(self, target: str, _: FileFacts) -> Resolution:
        record = self.names.by_path(target)
        return (
            Resolution(ID, (record,))
            if record
            else Resolution(OTHER_FILE if self.around.exists(target) else MISSING)
        )

    def field_uses(self, facts: FileFacts, *, broken_only: bool = False) -> Iterator[Use]:
        fields = self.config.types[facts.type].refs if facts.type else {}
        for name, values in facts.refs.items():
            field = fields[name]
            # Nearly every value is an id of the field's one type, and needs no more than this.
            known = (
                self.names.ids[field.targets[0]]
                if broken_only and len(field.targets) == 1 and not field.ids_in
                else ()
            )
            for index, value in enumerate(values):
                if value not in known:
                    resolution = self.resolve_field(value, field)
                    if not (broken_only and resolution.kind in SOUND):
                        yield Use(
                            facts,
                            FIELD,
                            Place(facts.path, tuple(facts.ref_places[name][index])),
                            value,
                            resolution,
                            field,
                        )

    def text_uses(self, facts: FileFacts) -> Iterator[Use]:
        if not (facts.claim_reads or facts.links or facts.file_links or facts.code_links):
            return
        kinds: tuple[tuple[str, Sequence[Link], Callable[[str, FileFacts], Resolution]], ...] = (
            (CLAIM, facts.claim_reads, lambda target, _: self.resolve_anywhere(target)),
            (WIKILINK, facts.links, lambda target, source: self.resolve_link(target, source.path)),
            (FILE_LINK, facts.file_links, self.resolve_file_link),
            (CODE_SPAN, facts.code_links, self._resolve_in_code),
        )
        for via, links, resolve in kinds:
            yield from (
                Use(facts, via, place_in_text(facts.path, link), link[3], resolve(link[3], facts))
                for link in links
            )

    def resolutions(self, facts: FileFacts, *, with_text: bool = True) -> Iterator[Resolution]:
        """What a file's references come to, for those who need not know where they stand."""
        for name, values in facts.refs.items():
            field = self.config.types[facts.type].refs[name]
            yield from (self.resolve_field(value, field) for value in values)
        yield from (use.resolution for use in self.text_uses(facts)) if with_text else ()

    def uses(self, files: Sequence[FileFacts] | None = None, *, broken_only: bool = False) -> Iterator[Use]:
        for facts in self.files if files is None else files:
            yield from self.field_uses(facts, broken_only=broken_only)
            yield from (u for u in self.text_uses(facts) if not (broken_only and u.resolution.kind in SOUND))

    def reference_count(self) -> int:
        types = self.config.types
        return sum(
            len(values)
            for facts in self.records
            for name, values in facts.refs.items()
            if not types[facts.type].refs[name].ids_in
        )


def place_in_text(path: str, link: Link) -> Place:
    return Place(path, None if link[0] is None else tuple(link[0]), (link[1], link[2]))
