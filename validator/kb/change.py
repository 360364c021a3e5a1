"""A knowledge base before and after a change. All that asks what changed, or what was renamed, asks here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from validator.items import SAVED_TEXT, WORKING, Item, Record, stem
from validator.kb.renames import moved_documents, renamed_items
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.syntax.edits import same_value

if TYPE_CHECKING:
    from validator.kb.respelling import Respelling

T = TypeVar("T")


def _items(kb: Snapshot | None, paths: Iterable[str]) -> list[Item]:
    return kb.items_in(paths) if kb else []


def _by_key(items: Iterable[Item]) -> dict[str, Item]:
    return {item.key: item for item in items if item.key and item.id}


@dataclass(frozen=True)
class Change:
    """A snapshot, and the base that it is compared with. With no `before`, there is no base.

    Only the files that differ are ever read.
    """

    after: Snapshot
    before: Snapshot | None = None
    _shared: dict[Callable[..., Any], Any] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def shared(self, work: "Callable[[Change], T]") -> T:
        """Returns the result of some work on this change, which is done only once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The paths of the files that are new, changed or gone. With no base, all are new."""
        if self.before is self.after:
            return ()
        old = self.before.files if self.before else {}
        new = self.after.files
        differing = (path for path, file in new.items() if path not in old or old[path].digest != file.digest)
        return tuple(sorted((*differing, *(old.keys() - new.keys()))))

    @cached_property
    def reached(self) -> frozenset[str]:
        """The `files`, and those whose records inherit from them."""
        before = self.before.with_heirs(self.files) if self.before else set()
        return frozenset(before | self.after.with_heirs(self.files))

    @cached_property
    def _old_records(self) -> dict[str, Item]:
        return _by_key(_items(self.before, sorted(self.reached)))

    @cached_property
    def _new_records(self) -> dict[str, Item]:
        return _by_key(_items(self.after, sorted(self.reached))) if self.before else {}

    @cached_property
    def renamed_records(self) -> Mapping[str, str]:
        """The new key of each renamed record, by its old one."""
        if not self.before:
            return {}
        old, new = self._old_records, self._new_records
        gone = [old[key] for key in sorted(old.keys() - new.keys())]
        arrived = [new[key] for key in sorted(new.keys() - old.keys())]
        return renamed_items(self.before, gone, self.after, arrived)

    @property
    def added(self) -> tuple[str, ...]:
        """The keys of the new records."""
        return tuple(
            sorted(self._new_records.keys() - self._old_records.keys() - set(self.renamed_records.values()))
        )

    @property
    def removed(self) -> tuple[str, ...]:
        """The keys of the deleted records."""
        return tuple(
            sorted(self._old_records.keys() - self._new_records.keys() - self.renamed_records.keys())
        )

    @cached_property
    def _pairs(self) -> list[tuple[Item, Item]]:
        """Each record of a changed file that both snapshots have, as it was and as it is."""
        pairs = []
        for key, old in self._old_records.items():
            if new := self._new_records.get(self.renamed_records.get(key, key)):
                pairs.append((old, new))
        return pairs

    @cached_property
    def _moved_records(self) -> dict[str, str]:
        return {
            old.path: new.path for old, new in self._pairs if old.path != new.path and not new.is_one_of_many
        }

    @cached_property
    def _moved_documents(self) -> dict[str, str]:
        if not self.before:
            return {}
        old, new = self.before.files, self.after.files
        gone = [item for item in _items(self.before, self.files) if item.is_document and item.path not in new]
        arrived = [
            item for item in _items(self.after, self.files) if item.is_document and item.path not in old
        ]
        moved = moved_documents((item.path for item in gone), (item.path for item in arrived))
        taken = set(moved.values())
        gone = [item for item in gone if item.path not in moved]
        arrived = [item for item in arrived if item.path not in taken]
        return moved | renamed_items(self.before, gone, self.after, arrived)

    @cached_property
    def _new_paths(self) -> dict[str, str]:
        """The new path of each file that has moved, by its old one. Working and saved text go with their file."""
        moved = self._moved_records | self._moved_documents
        for old, new in list(moved.items()):
            for suffix in (WORKING, SAVED_TEXT):
                if self.before and old + suffix in self.before.files:
                    moved[old + suffix] = new + suffix
        return moved

    @cached_property
    def renamed(self) -> Mapping[str, str]:
        """The `renamed_records`, and the new path of each file that has moved, by its old one."""
        return {**self.renamed_records, **self._new_paths}

    @property
    def new_ids(self) -> dict[str, str]:
        """The new id of each renamed record and the new name of each renamed document, by the old one."""
        ids = {old.partition("/")[2]: new.partition("/")[2] for old, new in self.renamed_records.items()}
        return {stem(old): stem(new) for old, new in self._moved_documents.items()} | ids

    @cached_property
    def respelling(self) -> "Respelling":
        """Tells what the references of the base are called now."""
        from validator.kb.respelling import Respelling

        return Respelling(self)

    @cached_property
    def _old_paths(self) -> dict[str, str]:
        return {new: old for old, new in self._new_paths.items()}

    def new_path(self, path: str) -> str:
        """Returns the path that a file of the base has now, which is its old one unless it has moved."""
        return self._new_paths.get(path, path)

    def old_path(self, path: str) -> str | None:
        """Returns the path that a file had at the base, or None if it is new."""
        old = self._old_paths.get(path, path)
        return old if self.before and old in self.before.files else None

    def file_before(self, path: str) -> SourceFile | None:
        """Returns a file as it was at the base, parsed, or None if it is new."""
        old = self.old_path(path)
        return self.before.source_file(old) if self.before and old else None

    @cached_property
    def earlier(self) -> Mapping[str, Record]:
        """The records whose fields have changed, as they were, by their present addresses."""
        found = {}
        for old, new in self._pairs:
            if self.before and old.readable and new.readable:
                record, was = self.after.record(new), self.before.record(old).value
                if not same_value(was, record.value):
                    found[new.address] = record._replace(value=was)
        return found

    @cached_property
    def new_addresses(self) -> frozenset[str]:
        """The addresses of the records that have no earlier version that can be read."""
        known = {new.address for old, new in self._pairs if old.readable and new.readable}
        return frozenset(item.address for item in _items(self.after, self.files) if item.type) - known

    @cached_property
    def _old_items(self) -> dict[str, Item]:
        return {new.address: old for old, new in self._pairs}

    def item_before(self, item: Item) -> Item | None:
        """Returns a record or a document as it was at the base, or None if it is new."""
        if item.type and item.path in self.reached:
            return self._old_items.get(item.address)
        old_path = self.old_path(item.path)
        return (
            self.before.by_address.get(item.address.replace(item.path, old_path, 1))
            if self.before and old_path
            else None
        )

    def record_before(self, record: Record) -> Record | None:
        """Returns a record as it was at the base, or None if it is new or there is no base.

        Its references are spelled as they are now, so that a rename or a repair is no change to it.
        """
        if self.before is None or record.address in self.new_addresses:
            return None
        if record.address in self.earlier:
            return self.respelling.record(record.address)
        return self.after.record(self.after.by_address[record.address])

    @cached_property
    def changes_names(self) -> bool:
        """Whether some file has come or gone, or some record may go by other names."""
        old = [(item.address, item.naming) for item in _items(self.before, self.files)]
        return old != [(item.address, item.naming) for item in _items(self.after, self.files)]
