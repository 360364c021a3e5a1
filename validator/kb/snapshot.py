"""A knowledge base at one moment. It cannot be changed: an edit gives another snapshot."""

import hashlib
import json
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from validator.items import Facts, File, Item, Numbers, Record, Stage, Ties
from validator.kb import reads
from validator.kb.inheritance import Ancestry, lineages, lineages_in, merged
from validator.kb.layout import Layout
from validator.kb.letters import Letters
from validator.kb.origin import Analysis, Checker, Memory, Origin
from validator.kb.reading import changed_meanwhile, own_fields
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import FileChange, Place, path_of
from validator.refs.link_targets import LinkTargets
from validator.refs.names import ID, NameIndex, Resolution
from validator.refs.uses import OUT_OF_REACH
from validator.syntax.errors import ReadError

T = TypeVar("T")
R = TypeVar("R")
K = TypeVar("K", bound=Hashable)
# The new content of each file, by path. None deletes the file.
Contents = Mapping[str, bytes | ReadError | None]


class _Edit(NamedTuple):
    """A file whose content is not the stored one."""

    content: bytes | ReadError
    analysis: Analysis


class Snapshot:
    """A knowledge base at one moment.

    It knows the ids and names of every file, and asks its `origin` for the rest of a file when that is needed. All
    that it keeps besides is worked out from its files, so nothing that is asked of it changes another answer.
    """

    def __init__(
        self,
        checker: Checker,
        origin: Origin,
        files: Iterable[File],
        edits: Mapping[str, _Edit] | None = None,
        names: NameIndex | None = None,
    ) -> None:
        self.checker = checker
        self.config = checker.config
        self.schemas = checker.schemas
        self.rules = checker.rules
        self.around = origin.around
        self.files: Mapping[str, File] = MappingProxyType({file.path: file for file in files})
        self.items = tuple(item for file in self.files.values() for item in file.items)
        self.records = tuple(item for item in self.items if item.type)
        self.load = own_fields(self.read)
        self._origin = origin
        self._is_stored = edits is None
        self._edits = edits or {}
        self._names = names
        self._open_single = lru_cache(maxsize=1)(self._open)
        # A file of many records is asked for once for each, and in any order.
        self._open_many = lru_cache(maxsize=32)(self._open)
        self._shared: dict[Callable[..., Any], Any] = {}
        self._remembered: dict[Hashable, tuple[Any, set[reads.Read]]] = {}

    # Other snapshots

    def with_files(self, contents: Contents) -> "Snapshot":
        """Returns the snapshot in which these files are new, changed or gone. It shares all the rest with this one.

        A file that is no record or document is passed over.
        """
        files, edits = dict(self.files), dict(self._edits)
        for path, content in contents.items():
            type_name = files[path].type if path in files else Layout(self.config).type_of(path)
            if content is None or type_name is None:
                files.pop(path, None)
                edits.pop(path, None)
            else:
                edits[path] = _Edit(content, self.checker.analyse(path, type_name, content))
                files[path] = edits[path].analysis.file
        self._settle_heirs(files, edits, contents.keys())
        has_new_file = any(path in files and path not in self.files for path in contents)
        ordered = [files[path] for path in sorted(files)] if has_new_file else list(files.values())
        return Snapshot(self.checker, self._origin, ordered, edits, self._names_after(files, contents.keys()))

    def with_changes(self, changes: Iterable[FileChange]) -> "Snapshot":
        """Returns the snapshot that these planned changes would leave."""
        return self.with_files({change.path: change.after for change in changes})

    def with_checker(self, checker: Checker) -> "Snapshot":
        """Returns the same files under other rules or schemas. What is known of each already is kept."""
        return Snapshot(checker, self._origin, self.files.values(), self._edits, self._names)

    def _settle_heirs(self, files: dict[str, File], edits: dict[str, _Edit], edited: Collection[str]) -> None:
        """Analyses again each file whose records have other ancestors now, or edited ones."""

        def read(path: str) -> bytes:
            return self._read(path, edits)

        items = [item for file in files.values() for item in file.items]
        load = own_fields(read)
        for path, found in lineages(items, self.config).items():
            ancestors = {path_of(address) for each in found.values() for address in each.ancestors}
            if lineages_in(files[path]) != found or not ancestors.isdisjoint(edited):
                content = read(path)
                analysis = self.checker.analyse(path, files[path].type, content, Ancestry(found, load))
                edits[path] = _Edit(content, analysis)
                files[path] = analysis.file

    def _types_renamed(self, files: Mapping[str, File], edited: Iterable[str]) -> set[str]:
        """Returns the types in which some record goes by other names among these files."""
        found: set[str] = set()
        for path in edited:
            before = self.files[path].items if path in self.files else ()
            after = files[path].items if path in files else ()
            if [(item.address, item.naming) for item in before] != [
                (item.address, item.naming) for item in after
            ]:
                found.update(item.type for item in (*before, *after) if item.type)
        return found

    def share_names(self, other: "Snapshot", edited: Iterable[str]) -> None:
        """Uses the work on names of a snapshot that differs only in the `edited` files. It only saves time."""
        if self.config == other.config:
            if renamed_types := self._types_renamed(other.files, edited):
                self.names.borrow_from(other.names, renamed_types)
            else:
                self._names = other.names

    def _names_after(self, files: Mapping[str, File], edited: Iterable[str]) -> NameIndex:
        """Returns the index of names for these files, with all of this snapshot's that is still true."""
        renamed_types = self._types_renamed(files, edited)
        if not renamed_types:
            return self.names
        records = (item for path in sorted(files) for item in files[path].items if item.type)
        names = NameIndex(records, self.config)
        names.keep_from(self.names, renamed_types)
        return names

    # The stages of a file

    def ties(self, item: Item) -> Ties:
        """Returns an item's references, and what else may tie it to others."""
        edit = self._edits.get(item.path)
        return edit.analysis.ties[item.address] if edit else self._origin.ties(item)

    def letters(self, path: str) -> Letters:
        """Returns the letters of a file's raw text, for searching."""
        edit = self._edits.get(path)
        return edit.analysis.letters if edit else self._origin.letters(path)

    def facts(self, item: Item) -> Facts:
        """Returns an item's links, and what the rules collected from it."""
        edit = self._edits.get(item.path)
        return edit.analysis.facts[item.address] if edit else self._origin.facts(item)

    def numbers(self, item: Item) -> Numbers:
        """Returns what the rules found in the numbers of an item alone."""
        edit = self._edits.get(item.path)
        return edit.analysis.numbers[item.address] if edit else self._origin.numbers(item)

    def prepare(self, stage: Stage, items: Iterable[Item], *also: Stage) -> None:
        """Works out a stage of many items at once, and `also` others while each file is open. It only saves time."""
        self._origin.prepare(stage, (item.path for item in items if item.path not in self._edits), *also)

    def spread(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Does some work on each item, perhaps in other processes, and gives the results in order."""
        return self._origin.spread(work, items)

    def memory(self, topic: str) -> Memory | None:
        """Returns the results of earlier runs on a topic. An edited snapshot has none, nor has a run with no cache."""
        return self._origin.memory(topic) if self._is_stored else None

    # Work that is done once

    def shared(self, work: "Callable[[Snapshot], T]") -> T:
        """Returns the result of some work on the whole snapshot, which is done only once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    def remembered(self, work: "Callable[[Snapshot, K], T]", key: K) -> T:
        """Returns the result of some work on one key, which is done only once. Each caller is noted as reading what it read."""
        known = self._remembered.get((work, key))
        if known is None:
            with reads.Recording() as recorded:
                value = work(self, key)
            known = self._remembered[work, key] = (value, recorded)
        reads.note_again(known[1])
        result: T = known[0]
        return result

    # Reading

    def _read(self, path: str, edits: Mapping[str, _Edit]) -> bytes:
        if path not in edits:
            return self._origin.read(path)
        content = edits[path].content
        if isinstance(content, ReadError):
            raise content
        return content

    def read(self, path: str) -> bytes:
        """Returns a file's bytes. Raises `ReadError`."""
        return self._read(path, self._edits)

    def file(self, path: str) -> File | None:
        """Returns the file at a path, if there is one."""
        reads.note(reads.FILE, path)
        return self.files.get(path)

    def item(self, address: str) -> Item | None:
        """Returns the item at an address, if there is one."""
        reads.note(reads.FILE, path_of(address))
        return self.by_address.get(address)

    def parse(self, path: str, content: bytes | ReadError, like: str = "") -> SourceFile:
        """Parses other content for the file at `path`, which has the type of the file at `like` if that is given."""
        return SourceFile(self.config, self.schemas, path, self.files[like or path].type, content)

    def _open(self, path: str) -> SourceFile:
        try:
            content: bytes | ReadError = self.read(path)
        except ReadError as error:
            content = error
        file = self.files[path]
        ancestry = Ancestry(lineages_in(file), self.load)
        return SourceFile(self.config, self.schemas, path, file.type, content, ancestry)

    def source_file(self, path: str) -> SourceFile:
        """Returns the file at a path, parsed."""
        reads.note(reads.FILE, path)
        return self._open_many(path) if len(self.files[path].items) > 1 else self._open_single(path)

    def source(self, item: Item) -> Source:
        """Returns an item's fields and text."""
        if source := self.source_file(item.path).by_address.get(item.address):
            return source
        raise changed_meanwhile(item.path)

    def text_at(self, place: Place) -> str:
        """Returns the text whose characters a place's span counts."""
        return self.source(self.by_address[place.address]).text_at(place)

    def record(self, item: Item) -> Record:
        """Returns a record's fields, with those that it inherits."""
        reads.note(reads.FILE, item.path)
        kind = self.config.types[item.type]
        value = self.load(item.address)
        if ancestors := self.by_address[item.address].ancestors:
            value = merged(kind, value, ancestors, self.load).value
        return Record(item.address, kind, item.key or "", value)

    # Items and their relations

    @cached_property
    def by_address(self) -> Mapping[str, Item]:
        """Every item, by its address."""
        return MappingProxyType({item.address: item for item in self.items})

    @cached_property
    def records_in_order(self) -> Sequence[Item]:
        """The records, in an order that stays the same when a file's list is reordered."""
        return sorted(self.records, key=lambda item: (item.path, item.id))

    @cached_property
    def heirs(self) -> Sequence[Item]:
        """The records that inherit from others."""
        return [item for item in self.records if item.ancestors]

    @cached_property
    def working_files(self) -> Sequence[Item]:
        """The items that are working files."""
        return [item for item in self.items if not item.type and item.is_working]

    @property
    def has_working(self) -> bool:
        """Whether it has a working file, or fields that need evidence."""
        return bool(self.working_files) or any(kind.needs_evidence for kind in self.config.types.values())

    def items_in(self, paths: Iterable[str]) -> list[Item]:
        """Returns the items of those of some files that it has."""
        return [item for path in paths if path in self.files for item in self.files[path].items]

    def with_heirs(self, paths: Iterable[str]) -> set[str]:
        """Returns these paths, and those of the files whose records inherit from them."""
        own = set(paths)
        return own | {
            heir.path for heir in self.heirs if not own.isdisjoint(map(path_of, heir.ancestors or ()))
        }

    def held(self, place: Place) -> Place:
        """Returns where a field is written: an inherited one is in the record that holds it."""
        item = self.by_address.get(place.address) if self.heirs else None
        if not item or not place.at:
            return place
        for at, holder in sorted(item.inherited, key=lambda each: -len(each[0])):
            if place.at[: len(at)] == tuple(at):
                return place._replace(address=holder)
        return place

    def owner_of(self, item: Item) -> Item:
        """Returns the record or document that a working file or a saved text stands beside, or else the item itself."""
        return item if item.type else self.by_address.get(item.subject, item)

    def node_of(self, item: Item) -> str:
        """Returns what an item is called in the graph, where its working is part of it."""
        subject = self.owner_of(item)
        return subject.key or subject.path

    # Names

    @property
    def names(self) -> NameIndex:
        """The index of the records' ids and names."""
        if self._names is None:
            self._names = NameIndex(self.records, self.config)
        return self._names

    @cached_property
    def naming(self) -> str:
        """A digest of all that decides what any name means."""
        return hashlib.blake2b(json.dumps(self.items).encode(), digest_size=12).hexdigest()

    @cached_property
    def unparsed(self) -> Sequence[Item]:
        """The files of many records that do not parse."""
        return [item for item in self.records if not (item.id or item.readable or item.is_one_of_many)]

    def unless_unparsed(self, found: Resolution, value: str, types: Collection[str]) -> Resolution:
        """Returns `found`, or "out of reach" if the value may name a record in a file that does not parse."""
        if found.kind == ID:
            return found
        for file in self.unparsed:
            if file.type in types and value in (self.source(file).text or value):
                return Resolution(OUT_OF_REACH)
        return found

    def resolve_anywhere(self, value: str) -> Resolution:
        """Resolves a value from an expression or a command, where any type will do and a path is as good as an id."""
        reads.note(reads.ID, value)
        types = self.names.all_types
        if (record := self.names.by_path(value)) and not self.names.with_id(value, types):
            return Resolution(ID, (record,))
        return self.unless_unparsed(self.names.resolve(value, types), value, types)

    @cached_property
    def links(self) -> LinkTargets:
        """Resolves wikilinks, links to files and paths in code spans."""
        return LinkTargets(
            self.by_address, self.names, self.resolve_anywhere, self.config.documents, self.around
        )
