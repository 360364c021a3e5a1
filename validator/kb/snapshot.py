"""The whole knowledge base, and every use of one record by another."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Protocol, TypeVar

from validator.config.definitions import Config, RefField
from validator.items import File, Item, Link, Record
from validator.kb.inheritance import Ancestry, lineages_in, merged
from validator.kb.reading import changed_meanwhile, own_fields
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import Place, path_of
from validator.refs.link_targets import LinkTargets, Surroundings
from validator.refs.names import CODENAME, FORCED, ID, MISSING, WRONG_TYPE, NameIndex, Resolution
from validator.refs.uses import (
    CLAIM,
    CODE_SPAN,
    DOCUMENT,
    FIELD,
    FILE_LINK,
    FORMULA,
    KNOWN_CODENAME,
    MISPLACED,
    NO_FILE,
    OTHER_FILE,
    OUT_OF_REACH,
    SOUND,
    WIKILINK,
    Use,
    named_file,
    place_in_text,
)
from validator.schema.schema_set import SchemaSet
from validator.syntax.errors import ReadError

T = TypeVar("T")


class Memory(Protocol):
    """Plain data that outlasts the run, for a path and by a key."""

    def get(self, path: str, key: str) -> Any: ...
    def put(self, path: str, key: str, row: Any) -> None: ...


_places = lru_cache(maxsize=1)(json.loads)


class Snapshot:
    """`read` gives a file's bytes by path; only checks that need more than its facts call it.

    `earlier` holds the records that a change has edited, as they were before it, by their present addresses.
    """

    def __init__(
        self,
        config: Config,
        schemas: SchemaSet,
        files: Iterable[File],
        read: Callable[[str], bytes],
        around: Surroundings,
        names: NameIndex | None = None,
    ) -> None:
        self.config = config
        self.schemas = schemas
        self.files = {file.path: file for file in files}
        self.items = [item for file in self.files.values() for item in file.items]
        self.records = [item for item in self.items if item.type]
        self.names = names or NameIndex(self.records, config)
        self.around = around
        self.memory: Memory | None = None
        self.read = read
        self.earlier: dict[str, Record] = {}
        self.added: Collection[str] | None = None  # the addresses of new records; None if there is no base
        self.seen: set[str] = set()  # the paths of the files that checks have read
        self.earlier_schemas: dict[str, str] = {}
        self.load = own_fields(read)
        # A file of many records is asked for once for each, and in any order.
        self._open = {size: lru_cache(maxsize=size)(self._opened) for size in (1, 32)}
        self._shared: dict[Callable[..., Any], Any] = {}

    def parse(self, path: str, content: bytes | ReadError, like: str = "") -> SourceFile:
        """Another version of a file, or of the one at `like`."""
        return SourceFile(self.config, self.schemas, path, self.files[like or path].type, content)

    def _opened(self, path: str) -> SourceFile:
        try:
            content: bytes | ReadError = self.read(path)
        except ReadError as error:
            content = error
        file = self.files[path]
        return SourceFile(
            self.config, self.schemas, path, file.type, content, Ancestry(lineages_in(file), self.load)
        )

    def source_file(self, path: str) -> SourceFile:
        self.seen.add(path)
        return self._open[32 if len(self.files[path].items) > 1 else 1](path)

    def source(self, item: Item) -> Source:
        if source := self.source_file(item.path).by_address.get(item.address):
            return source
        raise changed_meanwhile(item.path)

    def text_at(self, place: Place) -> str:
        return self.source(self.by_address[place.address]).text_at(place)

    def shared(self, work: "Callable[[Snapshot], T]") -> T:
        """The result of work that several rules or files need, done once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @cached_property
    def by_address(self) -> dict[str, Item]:
        return {item.address: item for item in self.items}

    @cached_property
    def naming(self) -> str:
        """A digest of all that decides what any name means."""
        size = Item._fields.index("refs")
        return hashlib.blake2b(
            json.dumps([item[:size] for item in self.items]).encode(), digest_size=12
        ).hexdigest()

    @cached_property
    def records_in_order(self) -> list[Item]:
        """In one that stays when a list is reordered."""
        return sorted(self.records, key=lambda item: (item.path, item.id))

    @cached_property
    def heirs(self) -> list[Item]:
        return [item for item in self.records if item.ancestors]

    def with_heirs(self, paths: Iterable[str]) -> set[str]:
        """These files, and those whose records inherit from them."""
        own = set(paths)
        return own | {
            each.path for each in self.heirs if not own.isdisjoint(map(path_of, each.ancestors or ()))
        }

    def held(self, place: Place) -> Place:
        """An inherited field is in the record that holds it."""
        item = self.by_address.get(place.address) if place.at and self.heirs else None
        for at, holder in sorted(item.inherited, key=lambda each: -len(each[0])) if item else ():
            if place.at and place.at[: len(at)] == tuple(at):
                return place._replace(address=holder)
        return place

    def owner_of(self, item: Item) -> Item:
        """The record or the document that a working file or a saved text stands beside, or else the item itself."""
        return item if item.type else self.by_address.get(item.subject, item)

    def node_of(self, item: Item) -> str:
        """What an item is called in the graph, where its working is part of it."""
        subject = self.owner_of(item)
        return subject.key or subject.path

    def before(self, record: Record) -> Record | None:
        """The record as it was at the base."""
        if self.added is None or record.address in self.added:
            return None
        return self.earlier.get(record.address) or self.record(self.by_address[record.address])

    def record(self, item: Item) -> Record:
        self.seen.add(item.path)
        kind, value = self.config.types[item.type], self.load(item.address)
        if ancestors := self.by_address[item.address].ancestors:
            value = merged(kind, value, ancestors, self.load).value
        return Record(item.address, kind, item.key or "", value)

    @cached_property
    def _unread(self) -> list[Item]:
        """The files of many records that do not parse."""
        return [each for each in self.records if not (each.id or each.readable or each.is_one_of_many)]

    @property
    def names_settle_fields(self) -> bool:
        """Whether what a reference field means depends on nothing but its file and the `naming`."""
        fields = (field for kind in self.config.types.values() for field in kind.refs.values())
        return not (self._unread or any(field.file or field.inherits for field in fields))

    def _unless_unread(self, found: Resolution, value: str, types: Collection[str]) -> Resolution:
        """A record that such a file may hold is not known to be missing."""
        for file in self._unread if found.kind != ID else ():
            if file.type in types and value in (self.source(file).text or value):
                return Resolution(OUT_OF_REACH)
        return found

    def resolve_field(self, value: str, field: RefField) -> Resolution:
        if field.file and not self.around.is_file(named_file(value, field)):
            return Resolution(NO_FILE)
        if not field.targets:
            return Resolution(OTHER_FILE)
        resolution = self.names.resolve(value, field.targets)
        if not field.ids_in:
            return self._unless_unread(resolution, value, field.targets)
        if resolution.kind == CODENAME:
            return resolution._replace(kind=KNOWN_CODENAME)
        if resolution.kind in (ID, FORCED):
            return resolution._replace(kind=MISPLACED)
        return resolution if resolution.kind == WRONG_TYPE else Resolution(MISSING)

    def resolve_anywhere(self, value: str) -> Resolution:
        """For a declared claim or a command, where any type will do and a path is as good as an id."""
        types = self.names.all_types
        if (record := self.names.by_path(value)) and not self.names.with_id(value, types):
            return Resolution(ID, (record,))
        return self._unless_unread(self.names.resolve(value, types), value, types)

    @cached_property
    def links(self) -> LinkTargets:
        return LinkTargets(
            self.by_address, self.names, self.resolve_anywhere, self.config.documents, self.around
        )

    def field_uses(self, item: Item, *, broken_only: bool = False) -> Iterator[Use]:
        fields = self.config.types[item.type].refs if item.type else {}
        for name, values in item.refs.items():
            field = fields[name]
            # Nearly every value is an id of the field's one type, and needs no more than this.
            known = (
                self.names.ids[field.targets[0]]
                if broken_only and len(field.targets) == 1 and not (field.ids_in or field.file)
                else ()
            )
            for index, value in enumerate(values):
                if value not in known:
                    resolution = self.resolve_field(value, field)
                    if not (broken_only and resolution.kind in SOUND):
                        yield from self._use(item, field, index, resolution)

    def _use(self, item: Item, field: RefField, index: int, resolution: Resolution) -> Iterator[Use]:
        """An inherited reference is its holder's, and is left to that if it is a reference there too."""
        at, span = _places(item.ref_places)[field.name][index]
        place = self.held(Place(item.address, tuple(at), (span[0], span[1]) if span else None))
        holder = item if place.address == item.address else self.by_address[place.address]
        if holder is item or field.name not in holder.refs:
            yield Use(holder, FIELD, place, item.refs[field.name][index], resolution, field)

    def text_uses(self, item: Item) -> Iterator[Use]:
        if not (item.claim_reads or item.links or item.file_links or item.code_links or item.formula_reads):
            return
        links = self.links
        kinds: tuple[tuple[str, Sequence[Link], Callable[[Link], Resolution]], ...] = (
            (CLAIM, item.claim_reads, lambda link: self.resolve_anywhere(link[3])),
            (FORMULA, item.formula_reads, lambda link: self.resolve_anywhere(link[3])),
            (WIKILINK, item.links, lambda link: links.wikilink(link[3], item.path)),
            (FILE_LINK, item.file_links, lambda link: links.file_link(link[3], item, is_html=link[4])),
            (CODE_SPAN, item.code_links, lambda link: links.code_span(link[3])),
        )
        for via, written, resolve in kinds:
            for link in written:
                # A formula that names no record has a finding of its own.
                is_doubtful, found = via == FORMULA or (via == WIKILINK and link[4]), resolve(link)
                if not is_doubtful or found.kind in (ID, DOCUMENT):
                    yield Use(item, via, place_in_text(item.address, link), link[3], found)

    def resolutions(self, item: Item, *, with_text: bool = True) -> Iterator[Resolution]:
        """What a file's references come to, for those who need not know where they stand."""
        for name, values in item.refs.items():
            field = self.config.types[item.type].refs[name]
            yield from (self.resolve_field(value, field) for value in values)
        yield from (use.resolution for use in self.text_uses(item)) if with_text else ()

    def uses(self, items: Sequence[Item] | None = None, *, broken_only: bool = False) -> Iterator[Use]:
        inherited: set[Place] = set()
        for item in self.items if items is None else items:
            for use in self.field_uses(item, broken_only=broken_only):
                if use.source is item or use.place not in inherited:
                    inherited.update([use.place] * (use.source is not item))
                    yield use
            yield from (u for u in self.text_uses(item) if not (broken_only and u.resolution.kind in SOUND))

    def reference_count(self) -> int:
        types = self.config.types
        return sum(not (use.field and use.field.ids_in) for use in self.uses(self.heirs) if use.field) + sum(
            len(values)
            for item in self.records
            if not item.ancestors
            for name, values in item.refs.items()
            if not types[item.type].refs[name].ids_in
        )
