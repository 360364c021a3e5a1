"""Lists the references that a snapshot's items make, each with what it comes to."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from validator.config.definitions import RefField
from validator.items import Item, Link
from validator.kb.snapshot import Snapshot
from validator.model import Place
from validator.refs.names import CODENAME, FORCED, ID, MISSING, WRONG_TYPE, Resolution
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
    SOUND,
    WIKILINK,
    Use,
    named_file,
    place_in_text,
)

_places = lru_cache(maxsize=1)(json.loads)


def names_settle_fields(kb: Snapshot) -> bool:
    """Says whether what a reference field means depends on nothing but its own file and the records' names."""
    fields = (field for kind in kb.config.types.values() for field in kind.refs.values())
    return not (kb.unparsed or any(field.file or field.inherits for field in fields))


def resolve_field(kb: Snapshot, value: str, field: RefField) -> Resolution:
    """Returns what a value means in a reference field."""
    if field.file and not kb.around.is_file(named_file(value, field)):
        return Resolution(NO_FILE)
    if not field.targets:
        return Resolution(OTHER_FILE)
    resolution = kb.names.resolve(value, field.targets)
    if not field.ids_in:
        return kb.unless_unparsed(resolution, value, field.targets)
    if resolution.kind == CODENAME:
        return resolution._replace(kind=KNOWN_CODENAME)
    if resolution.kind in (ID, FORCED):
        return resolution._replace(kind=MISPLACED)
    return resolution if resolution.kind == WRONG_TYPE else Resolution(MISSING)


def _field_use(kb: Snapshot, item: Item, field: RefField, index: int, resolution: Resolution) -> Use | None:
    """Returns the use for one value of a reference field.

    An inherited reference is its holder's. If it is a reference there too, it is left to that record, and this
    returns None.
    """
    at, span = _places(kb.facts(item).ref_places)[field.name][index]
    place = kb.held(Place(item.address, tuple(at), (span[0], span[1]) if span else None, field.keys))
    holder = item if place.address == item.address else kb.by_address[place.address]
    if holder is not item and field.name in kb.ties(holder).refs:
        return None
    return Use(holder, FIELD, place, kb.ties(item).refs[field.name][index], resolution, field)


def field_uses(kb: Snapshot, item: Item, *, broken_only: bool = False) -> Iterator[Use]:
    """Yields the references in an item's fields."""
    for name, values in kb.ties(item).refs.items():
        field = kb.config.types[item.type].refs[name]
        # Nearly every value is an id of the field's one type, and needs no more than this.
        is_plain = broken_only and len(field.targets) == 1 and not (field.ids_in or field.file)
        sound = kb.names.ids[field.targets[0]] if is_plain else ()
        for index, value in enumerate(values):
            if value in sound:
                continue
            resolution = resolve_field(kb, value, field)
            if broken_only and resolution.kind in SOUND:
                continue
            if use := _field_use(kb, item, field, index, resolution):
                yield use


def text_uses(kb: Snapshot, item: Item) -> Iterator[Use]:
    """Yields the links in an item's text, and the records that its expressions read."""
    if not kb.ties(item).may_have_links:
        return
    facts = kb.facts(item)
    if not (facts.claim_reads or facts.links or facts.file_links or facts.code_links or facts.formula_reads):
        return
    links = kb.links
    computed = {(tuple(at or ()), start) for at, start in facts.computed_links}
    kinds: tuple[tuple[str, Sequence[Link], Callable[[Link], Resolution]], ...] = (
        (CLAIM, facts.claim_reads, lambda link: kb.resolve_anywhere(link[3])),
        (FORMULA, facts.formula_reads, lambda link: kb.resolve_anywhere(link[3])),
        (WIKILINK, facts.links, lambda link: links.wikilink(link[3], item.path)),
        (FILE_LINK, facts.file_links, lambda link: links.file_link(link[3], item, is_html=link[4])),
        (CODE_SPAN, facts.code_links, lambda link: links.code_span(link[3])),
    )
    for via, written, resolve in kinds:
        for link in written:
            found = resolve(link)
            # A formula that names no record has a finding of its own.
            is_doubtful = via == FORMULA or (via == WIKILINK and link[4])
            if not is_doubtful or found.kind in (ID, DOCUMENT):
                is_computed = (tuple(link[0] or ()), link[1]) in computed
                if found.kind in (*SOUND, FORCED) or not is_computed:
                    yield Use(item, via, place_in_text(item.address, link), link[3], found, None, is_computed)


def field_resolutions(kb: Snapshot, item: Item) -> Iterator[Resolution]:
    """Yields what the references in an item's fields come to. It is quicker than finding where they stand."""
    for name, values in kb.ties(item).refs.items():
        field = kb.config.types[item.type].refs[name]
        for value in values:
            yield resolve_field(kb, value, field)


def uses(kb: Snapshot, items: Iterable[Item] | None = None, *, broken_only: bool = False) -> Iterator[Use]:
    """Yields every reference of these items, or of all. One that several of them inherit is given once."""
    inherited: set[Place] = set()
    if items is None:
        items = kb.items
    for item in items:
        for use in field_uses(kb, item, broken_only=broken_only):
            if use.source is item:
                yield use
            elif use.place not in inherited:
                inherited.add(use.place)
                yield use
        for use in text_uses(kb, item):
            if use.is_broken or not broken_only:
                yield use


def reference_count(kb: Snapshot) -> int:
    """Counts the references in the records' fields. Codenames are none."""
    count = sum(1 for use in uses(kb, kb.heirs) if use.field and not use.field.ids_in)
    for item in kb.records:
        if item.ancestors:
            continue
        fields = kb.config.types[item.type].refs
        for name, values in kb.ties(item).refs.items():
            if not fields[name].ids_in:
                count += len(values)
    return count
