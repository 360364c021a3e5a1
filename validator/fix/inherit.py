"""Gives the record that stays what only its duplicate says. Where both speak and differ, neither is chosen."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from validator.fix.rewrite import Rewrite, rewrite_file
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, KbcheckError, Place, format_field, join_words, quote, shorten
from validator.refs.names import FORCED, ID
from validator.syntax.edits import AddField, Edit, Insert, RefusedEditsError, Set, same_value
from validator.syntax.encoding import LINE_END, encode_like
from validator.syntax.formats import Bare, EditError, format_of
from validator.syntax.layout import as_json, newline_near

BODY = "the text after its front matter"
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.Z+-]+)?")


class Conflict(NamedTuple):
    """A field in which the two records differ, with the value that is kept and the one that is dropped."""

    field: str
    kept: str
    dropped: str


class Inherited(NamedTuple):
    """The surviving record's new `content`, the `fields` that it took over, and those in which it differs."""

    content: bytes
    fields: list[str]
    conflicts: list[Conflict]


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def _is_a_set(items: list[Any]) -> bool:
    """Says whether a list can be joined with another.

    Repeats or numbers make a list a sequence, such as a model's layers, which joining would falsify.
    """
    return len(set(map(as_json, items))) == len(items) and not any(
        isinstance(item, int | Decimal) for item in items
    )


def _shown(value: Any) -> str:
    return shorten(as_json(value, ensure_ascii=False), 200)


def _is_same(left: Any, right: Any) -> bool:
    """Says whether two values say the same. 1 and 1.0 do, but 1 and true do not."""
    return same_value(left, right) or (left == right and bool not in (type(left), type(right)))


def _leaves(value: dict[str, Any], at: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yields each value at any depth of mappings that is no mapping itself, with its path."""
    for name, each in value.items():
        if isinstance(each, dict):
            yield from _leaves(each, (*at, name))
        else:
            yield (*at, name), each


class _Comparison:
    """Sets a duplicate's fields against the survivor's. It gathers the `edits` by field, and the `conflicts`."""

    def __init__(self, inherited: dict[FieldPath, Any]) -> None:
        self.edits: dict[FieldPath, list[Edit]] = {}
        self.conflicts: list[Conflict] = []
        self._inherited = inherited
        self._inherited_mappings = {at[:size] for at in inherited for size in range(1, len(at))}

    def _conflict(self, at: FieldPath, kept: Any, dropped: Any) -> None:
        self.conflicts.append(Conflict(format_field(at), _shown(kept), _shown(dropped)))

    def _not_inherited(self, at: FieldPath, value: Any) -> Any:
        """Returns as much of a value as would override nothing that the survivor inherits, or None."""
        if at in self._inherited:
            if not _is_same(self._inherited[at], value):
                self._conflict(at, self._inherited[at], value)
            return None
        if at not in self._inherited_mappings:
            return value
        if not isinstance(value, dict):
            below = {
                format_field(path[len(at) :]): each
                for path, each in self._inherited.items()
                if path[: len(at)] == at
            }
            self._conflict(at, below, value)
            return None
        parts = {
            name: self._not_inherited((*at, name), each)
            for name, each in value.items()
            if not _is_empty(each)
        }
        return {name: part for name, part in parts.items() if part is not None} or None

    def compare(self, kept: dict[str, Any], other: dict[str, Any], at: FieldPath = ()) -> None:
        """Compares two mappings that stand at `at`."""
        last = next(reversed(kept), "")
        for name, value in other.items():
            here, own = (*at, name), kept.get(name)
            if _is_empty(value) or _is_same(own, value):
                continue
            if name not in kept:
                if (value := self._not_inherited(here, value)) is not None:
                    self.edits[here] = [AddField((*at, last), name, value)]
                    last = name
            elif isinstance(own, dict) and isinstance(value, dict):
                self.compare(own, value, here)
            elif _is_empty(own):
                self.edits[here] = [Set(here, value)]
            elif isinstance(own, list) and isinstance(value, list) and _is_a_set(own) and _is_a_set(value):
                more = [item for item in value if item not in own]
                for index, item in enumerate(more, len(own) - 1):
                    self.edits.setdefault(here, []).append(Insert((*here, index), item))
            else:
                self._conflict(here, own, value)


def _offered(duplicate: SourceFile, survivor: Item, kb: Snapshot) -> dict[str, Any]:
    """Returns a duplicate's fields, but for its id and its references to either record. A date stays unquoted."""
    source, document = duplicate.sources[0], duplicate.as_document()
    left_out = {source.id_at}
    for name, found in source.reference_values.items():
        for at, value in found:
            kind, records, _ = kb.names.resolve(str(value), kb.config.types[survivor.type].refs[name].targets)
            if kind in (ID, FORCED) and records[0].address in (survivor.address, source.address):
                left_out.add(at)
    # In TOML, a time of day goes without quotes too.
    is_all_toml = document.format.name == kb.source_file(survivor.path).as_document().format.name == "TOML"

    def copied(value: Any, at: FieldPath) -> Any:
        if isinstance(value, dict):
            return {
                key: copied(each, (*at, key)) for key, each in value.items() if (*at, key) not in left_out
            }
        if isinstance(value, list):
            return [copied(each, (*at, n)) for n, each in enumerate(value) if (*at, n) not in left_out]
        may_be_date = isinstance(value, str) and (is_all_toml or _DATE.fullmatch(value))
        return Bare(value) if may_be_date and not document.root.find(at)[0].style else value

    fields: dict[str, Any] = copied(source.own, ())
    return fields


def _inherited_values(kb: Snapshot, heir: Item) -> Iterator[tuple[Place, Any]]:
    """Yields each value that a record inherits and that is not empty, with the place where it is written."""
    for at, value in _leaves(kb.record(heir).value):
        place = kb.held(Place(heir.address, at))
        if place.address != heir.address and not _is_empty(value):
            yield place, value


def _not_carried(what: str, duplicate: SourceFile, survivor: Item, reason: str) -> KbcheckError:
    return KbcheckError(
        f"{what} cannot be carried from {duplicate.path} to {survivor.path}: {reason}; nothing was changed",
        f"copy it by hand or delete it from {duplicate.path}, and run this again",
    )


def _with_body(kept: SourceFile, content: bytes, duplicate: SourceFile, survivor: Item) -> bytes:
    """Returns the content of a survivor that has no text, with the duplicate's after its front matter."""
    if format_of(kept.path, kept.text).body_start(kept.text) is None:
        raise _not_carried(BODY, duplicate, survivor, "only Markdown has such text")
    body = duplicate.text[duplicate.as_document().format.body_start(duplicate.text) :]
    head, newline = kept.text.rstrip(), newline_near(kept.text, 0)
    if head and not LINE_END.match(body):
        head += newline
    return encode_like(content, head + LINE_END.sub(newline, body))


def inherit(survivor: Item, content: bytes, duplicate: SourceFile, kb: Snapshot) -> Inherited:
    """Returns the survivor's content with what it lacks filled, and its lists joined, from the duplicate.

    Raises `KbcheckError` if any of that cannot be written.
    """
    # What it inherits from the duplicate would go with the duplicate, so that is written down.
    inherited = {
        place.at or (): value
        for place, value in _inherited_values(kb, survivor)
        if place.address != duplicate.path
    }
    comparison = _Comparison(inherited)
    comparison.compare(kb.parse(survivor.path, content).value, _offered(duplicate, survivor, kb))
    fields = list(map(format_field, comparison.edits))
    edits = [edit for own in comparison.edits.values() for edit in own]
    try:
        content = rewrite_file(kb, survivor.path, content, [], edits)
    except EditError as error:
        refused = error.reasons if isinstance(error, RefusedEditsError) else {}
        named = [at for at, own in comparison.edits.items() if own[0].at in refused]
        what = join_words(map(quote, map(format_field, named or comparison.edits)), limit=5)
        raise _not_carried(what, duplicate, survivor, str(error)) from None
    kept = kb.parse(survivor.path, content)
    if duplicate.sources[0].text.strip() and not kept.sources[0].text.strip():
        content = _with_body(kept, content, duplicate, survivor)
        fields.append(BODY)
    return Inherited(content, fields, comparison.conflicts)


def require_inheritance_kept(
    before: Snapshot, after: Snapshot, survivor: Item, rewrites: list[Rewrite]
) -> None:
    """Raises `KbcheckError` if a value that the survivor inherits would change, as by a parent that it gains."""
    later = dict(_leaves(after.record(after.by_address[survivor.address]).value))
    rewritten = [rewrite.use.place for rewrite in rewrites]
    for place, value in _inherited_values(before, survivor):
        at = place.at or ()
        if any(each.address == place.address and (each.at or ())[: len(at)] == at for each in rewritten):
            continue
        if not _is_same(later.get(at), value):
            raise KbcheckError(
                f"{survivor.key} would no longer inherit {quote(format_field(at))} from {place.path}; nothing was changed",
                f"write the value that it should have in {survivor.path}, and run this again",
            )
