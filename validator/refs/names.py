"""Resolves a value to a record. A name is forced only when no choice is left to make."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from validator.config.definitions import Config
from validator.items import Item
from validator.refs.near_misses import NearMisses, best_first
from validator.refs.spelling import codenames_in, moves_decimal_point, name_key, shape_pattern, squash, words
from validator.syntax.formats import RECORD_SUFFIXES

ID = "id"
FORCED = "forced"
CODENAME = "codename"
AMBIGUOUS = "ambiguous"
WRONG_TYPE = "wrong type"
MISSING = "missing"
# Alone, these tell variants apart but name nothing: `80gb`, `8b`, `4`, `v3`.
_VARIANT = re.compile(r"v?[0-9]{1,3}|[0-9]+[gmt]?b")
_ENDING = 5


class Resolution(NamedTuple):
    """What a value means. `records` is the target, or every record that fits.

    `is_also_name` says that a codename is a part's name as well.
    """

    kind: str
    records: tuple[Item, ...] = ()
    is_also_name: bool = False


class _Name(NamedTuple):
    record: Item
    brands: frozenset[str]
    core: tuple[str, ...]


class _Spelling(NamedTuple):
    """One of a record's names: its key, all its brand words, and the words after the leading ones, with their key."""

    key: str
    brands: frozenset[str]
    core: tuple[str, ...]
    core_key: str


def brands_of(config: Config, records: Iterable[Item]) -> frozenset[str]:
    """Returns the brand words: those of the configuration, and those in these records' brand fields."""
    return config.names.brands | {
        word for brand in {record.brand for record in records} for word in words(brand)
    }


class _TypeNames:
    """The looser names of one type's records; built only when some value is not an id."""

    def __init__(self, records: Iterable[Item], config: Config) -> None:
        self.records = list(records)
        self._config = config
        self.by_spelling: dict[str, list[Item]] = defaultdict(list)
        self.by_title: dict[str, list[Item]] = defaultdict(list)
        self.by_core: dict[str, list[_Name]] = defaultdict(list)
        self.by_title_core: dict[str, list[_Name]] = defaultdict(list)
        self.by_word: dict[str, list[_Name]] = defaultdict(list)
        self.brands = brands_of(config, self.records)
        for record in self.records:
            own, *titles = (self._spelling(name) for name in (record.id, *record.names))
            for key in {own.key, *map(name_key, record.aliases)}:
                self.by_spelling[key].append(record)
            for key in {title.key for title in titles}:
                self.by_title[key].append(record)
            brands = own.brands.union(words(record.brand), *(title.brands for title in titles))
            name = _Name(record, brands, own.core)
            self.by_core[own.core_key].append(name)
            for key in {title.core_key for title in titles} - {own.core_key}:
                self.by_title_core[key].append(name)
            for word in {*name.core, *(part.rstrip("0123456789") for part in name.core)}:
                self.by_word[word].append(name)
        # Whatever fits a record ends as one of its keys does, which rules out most of the names in prose.
        keys = {*self.by_spelling, *self.by_title, *self.by_core, *self.by_title_core, *self.by_word}
        longest = {key[-_ENDING:] for key in keys}
        self.endings = {key[-size:] for key in longest for size in range(1, _ENDING + 1)}

    def _spelling(self, name: str) -> _Spelling:
        parts = words(name)
        key = squash(parts)
        if self.brands.isdisjoint(parts):
            return _Spelling(key, frozenset(), parts, key)
        core = self.split(parts)[1]
        return _Spelling(key, self.brands.intersection(parts), core, squash(core))

    def split(self, parts: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
        """Returns a name's leading brand words, and the rest."""
        count = next((index for index, word in enumerate(parts) if word not in self.brands), len(parts))
        return frozenset(parts[:count]), parts[count:]

    def fitting(self, parts: tuple[str, ...]) -> tuple[list[Item], list[Item]]:
        """Returns the records that have this name but for brand words, and those that are narrower things."""
        brands, core = self.split(parts)
        titled = self.by_title.get(squash(parts), [])
        if not core or all(map(_VARIANT.fullmatch, core)):
            return titled, []
        same = [name.record for name in self.by_core.get(squash(core), ()) if brands <= name.brands]
        # A record called `NVIDIA H100` whose id is `nvidia-h100-sxm` is still a narrower thing than `h100`.
        titled = titled + [
            name.record
            for name in self.by_title_core.get(squash(core), ())
            if brands <= name.brands
            and name.core
            and not _narrows(name.core, core)
            and not squash(name.core).startswith(squash(core))
        ]
        found = {record.address: record for record in (*same, *titled)}
        rarest = min((self.by_word.get(word, ()) for word in core), key=len)
        narrower = [name.record for name in rarest if brands <= name.brands and _narrows(name.core, core)]
        return list(found.values()), [record for record in narrower if record.address not in found]

    @cached_property
    def codenames(self) -> dict[str, list[Item]]:
        spans: dict[str, list[Item]] = defaultdict(list)
        for record in self.records:
            own = squash(self.split(words(record.id))[1]) if record.codenames else ""
            found = (
                item
                for text in record.codenames
                for item in codenames_in(text, self._config.names.generic_words)
            )
            # In `m-series (M4 Max)` the brackets only repeat the part's own name.
            for key in {name_key(name) for name, leads in found if leads or name_key(name) != own}:
                spans[key].append(record)
        return spans

    @cached_property
    def near_misses(self) -> NearMisses:
        return NearMisses((record.id for record in self.records), lambda parts: self.split(parts)[1])


def _narrows(core: tuple[str, ...], value: tuple[str, ...]) -> bool:
    """Says whether `core` is a case of `value`, as `a100 40gb sxm4` is of `a100 sxm`."""
    rest = iter(core[1:])
    return core[0] == value[0] and all(
        any(wanted in (word, word.rstrip("0123456789")) for word in rest) for wanted in value[1:]
    )


class NameIndex:
    """Finds records by their ids and names.

    Of a record that it returns, only the address, type and names are sure to be current.
    """

    def __init__(self, records: Iterable[Item], config: Config) -> None:
        self._config = config
        self.ids: dict[str, dict[str, Item]] = {name: {} for name in config.types}
        records = [record for record in records if record.id]
        for record in records:
            self.ids[record.type].setdefault(record.id, record)
        self._primary = {name: list(by_id.values()) for name, by_id in self.ids.items()}
        for record in records:
            if record.other_id:
                self.ids[record.type].setdefault(record.other_id, record)
        self._prefixes = {
            prefix: name for name, kind in config.types.items() for prefix in (name, kind.label)
        }
        self._shapes = shape_pattern(config.names.codename_shapes)
        self._names: dict[str, _TypeNames] = {}
        self._tables_by_types: dict[tuple[str, ...], list[_TypeNames]] = {}
        self._lenders: dict[str, NameIndex] = {}
        self._resolved: dict[tuple[str, tuple[str, ...]], Resolution] = {}
        self._sharing: dict[tuple[str, tuple[str, ...]], bool] = {}
        self.all_types = tuple(config.types)

    def keep_from(self, earlier: "NameIndex", changed_types: set[str]) -> None:
        """Takes over the tables that took long to build, for the types in which no name has changed."""
        self._names = {name: table for name, table in earlier._names.items() if name not in changed_types}

    def borrow_from(self, other: "NameIndex", changed_types: set[str]) -> None:
        """Asks another index for those same tables, so that whichever needs one first builds it for both."""
        self._lenders = dict.fromkeys(self._primary.keys() - changed_types, other)

    def _of(self, type_name: str) -> _TypeNames:
        if type_name not in self._names:
            lender = self._lenders.get(type_name)
            self._names[type_name] = (
                lender._of(type_name) if lender else _TypeNames(self._primary[type_name], self._config)
            )
        return self._names[type_name]

    def _tables(self, types: tuple[str, ...]) -> list[_TypeNames]:
        if types not in self._tables_by_types:
            self._tables_by_types[types] = [self._of(name) for name in types if self._primary[name]]
        return self._tables_by_types[types]

    def with_id(self, value: str, types: Iterable[str]) -> list[Item]:
        """Returns the record with exactly this id in each of these types that has one."""
        if value not in self.all_ids:
            return []
        return [self.ids[name][value] for name in types if value in self.ids[name]]

    @cached_property
    def all_ids(self) -> frozenset[str]:
        """The ids of all types."""
        return frozenset().union(*self.ids.values())

    @cached_property
    def _by_path(self) -> dict[str, Item]:
        return {
            record.path.rpartition(".")[0]: record
            for records in self._primary.values()
            for record in records
            if not record.is_one_of_many
        }

    def by_path(self, value: str) -> Item | None:
        """Returns the record that `type/id`, `directory/id` or a file's path names, or None."""
        if "/" not in value:
            return None
        bare = value.rpartition(".")[0] if value.lower().endswith(RECORD_SUFFIXES) else value
        prefix, _, record_id = value.partition("/")
        ids = self.ids[self._prefixes[prefix]] if prefix in self._prefixes else {}
        found = ids.get(record_id) or ids.get(bare.partition("/")[2])
        return found or self._by_path.get(bare.removeprefix("./"))

    @cached_property
    def _has_slashes(self) -> bool:
        return any("/" in record_id for ids in self.ids.values() for record_id in ids)

    def without_prefix(self, value: str) -> str:
        """Returns a name without the type or the folder that it may start with, to be read as an id."""
        prefix, _, rest = value.partition("/")
        if not self._has_slashes:
            return value.rpartition("/")[2]
        return rest if rest and prefix in self._prefixes else value

    def reference_to(self, record: Item, types: Iterable[str]) -> str:
        """Returns how a field of these target types must name a record: by its id, or else as `type/id`."""
        return (
            record.id
            if len(self.with_id(record.id, types)) < 2 or self._config.ids_unique_across_types
            else f"{record.type}/{record.id}"
        )

    def _is_compiler_target(self, value: str) -> bool:
        return bool(self._shapes and self._shapes.fullmatch(name_key(value)))

    def codename_span(self, value: str, types: Iterable[str]) -> list[Item] | None:
        """Returns the records that a codename spans, or None if the value is no codename."""
        key = name_key(value)
        carriers = [name for name in types if self._config.types[name].codename_fields]
        span = [record for name in carriers for record in self._of(name).codenames.get(key, ())]
        return span if span or (carriers and self._is_compiler_target(value)) else None

    def resolve(self, value: str, types: tuple[str, ...]) -> Resolution:
        """Returns what a value means among the records of these types."""
        if (value, types) not in self._resolved:
            kind, records, is_also_name = self._resolve(value, types)
            self._resolved[value, types] = Resolution(kind, tuple(sorted(records, key=_order)), is_also_name)
        return self._resolved[value, types]

    def _resolve(self, value: str, types: tuple[str, ...]) -> tuple[str, list[Item], bool]:
        if exact := self.with_id(value, types):
            # Where ids must be unique, `id-duplicate` reports the clash once, for all its uses.
            is_one = len(exact) == 1 or self._config.ids_unique_across_types
            return (ID, exact[:1], False) if is_one else (AMBIGUOUS, exact, False)
        if record := self.by_path(value.strip()):
            if record.type not in types:
                return WRONG_TYPE, [record], False
            return ID if value == self.reference_to(record, types) else FORCED, [record], False
        kind, records = self.by_name(value, types)
        if kind == FORCED and moves_decimal_point(value, records[0].names):
            kind = MISSING
        if (span := self.codename_span(value, types)) is not None:
            # `h100` stays a part's name although some `architecture` mentions it.
            is_part = bool(records) and any(map(str.isdigit, value)) and not self._is_compiler_target(value)
            if not (is_part and kind == AMBIGUOUS and set(map(_order, records)) != set(map(_order, span))):
                return CODENAME, span, is_part or kind == FORCED
        if elsewhere := [
            each for each in self.with_id(value, self.all_types) if not self._shares_ids(each.type, types)
        ]:
            return WRONG_TYPE, elsewhere, False
        return kind, records, False

    def _shares_ids(self, other: str, types: tuple[str, ...]) -> bool:
        """Says whether many ids of the `other` type are ids of these types too.

        If so, one that is missing from these is no mix-up of the types.
        """
        if (key := (other, types)) not in self._sharing:
            shared = sum(bool(self.with_id(each, types)) for each in self.ids[other])
            smaller = min(len(self.ids[other]), sum(len(self.ids[name]) for name in types))
            self._sharing[key] = shared > 1 and 10 * shared > smaller
        return self._sharing[key]

    def by_name(self, value: str, types: Iterable[str]) -> tuple[str, list[Item]]:
        """Looks a value up as a name, and returns how it fits, with the records that it does.

        That is FORCED, AMBIGUOUS, or MISSING with the one narrower record, if there is one.
        """
        parts = words(value[:300])
        if not parts:
            return MISSING, []
        ending = parts[-1][-_ENDING:]
        tables = [table for table in self._tables(tuple(types)) if ending in table.endings]
        if not tables:
            return MISSING, []
        key = squash(parts)
        if spelled := [record for table in tables for record in table.by_spelling.get(key, ())]:
            by_id = [record for record in spelled if name_key(record.id) == key]
            return FORCED if len(by_id or spelled) == 1 else AMBIGUOUS, by_id or spelled
        fits = [table.fitting(parts) for table in tables]
        # A datasheet named after a part is no variant of that part, so only its own type counts.
        fits = [fit for fit in fits if fit[0]] or fits
        same, narrower = ([record for fit in fits for record in fit[side]] for side in (0, 1))
        if len(same) + len(narrower) > 1:
            return AMBIGUOUS, same + narrower
        return (FORCED, same) if same else (MISSING, narrower)

    def suggestions(self, value: str, types: tuple[str, ...]) -> tuple[str, ...]:
        """Returns up to three ids that a value may have been meant for, best first."""
        resolution = self.resolve(value, types)
        first = [record.id for record in resolution.records] if resolution.kind in (MISSING, FORCED) else []
        scored = [
            item
            for name in types
            if self._primary[name]
            for item in self._of(name).near_misses.suggest(value)
        ]
        scored.sort(key=best_first)
        return tuple(dict.fromkeys([*first, *(name for _, name in scored)]))[:3]

    def known_codenames(self, types: Iterable[str]) -> list[str]:
        """Returns the key of each codename that the records of these types carry."""
        return [key for name in types for key in self._of(name).codenames]


def _order(record: Item) -> tuple[str, str]:
    return record.id, record.type
