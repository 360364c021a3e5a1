"""One file while it is being checked, and the records or the document that it holds."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from validator.config.definitions import Config, RecordType
from validator.config.globs import matches
from validator.items import SAVED_TEXT, Record, subject_of
from validator.kb import ids
from validator.kb.inheritance import Ancestry, merged, parents_in
from validator.kb.layout import Layout
from validator.kb.misplaced import misspelt_keys
from validator.kb.source import Source
from validator.model import FieldPath, Place, Span, address_of, format_field, position_of, quote
from validator.schema.schema_set import SchemaSet
from validator.schema.wording import show
from validator.syntax import document
from validator.syntax.encoding import decode, decode_lossy
from validator.syntax.errors import MANY_RECORDS, ONE_RECORD, SAVED, Limits, ReadError, Unreadable
from validator.syntax.formats import MARKDOWN_SUFFIXES, YAML_SUFFIXES, format_of

_BRACKETS = re.compile(r"\][\](:]")
_ESCAPED_MARK = re.compile(r"\\(?:u00|x|U000000)[2356]")
_OPENS_A_DOCUMENT = re.compile(r"(?:\s++|[#%][^\r\n]*+)*+---")


def _has_a_mark_of_a_link(text: str) -> bool:
    """Some programs escape `<` and the like. One character is far quicker to look for than a pattern."""
    if "`" in text or "<" in text or _BRACKETS.search(text):
        return True
    return "\\" in text and bool(_ESCAPED_MARK.search(text))


def is_vocabulary(items: list[Any]) -> bool:
    """Says whether a list of records is one of plain texts."""
    return any(isinstance(each, str) for each in items) and not any(isinstance(each, dict) for each in items)


def limits_of(kind: RecordType | None) -> Limits:
    """Returns the limits for a file of this type, which are wider if it holds many records."""
    return MANY_RECORDS if kind and kind.records else ONE_RECORD


def _require_text(content: bytes) -> None:
    """Raises `ReadError` for a download that was saved in place of its text."""
    start = decode_lossy(content[:1024])
    if start.lstrip().startswith("%PDF-"):
        help = "save its text here instead, as `pdftotext -layout FILE.pdf` writes it"
        raise ReadError("this is a PDF, and not its text", help=help)
    if "\0" in start:
        help = "save the page as HTML, Markdown, CSV, JSON or plain text, and unpack it if it is compressed"
        raise ReadError("this is a binary file, and no text", help=help)


def _no_mapping(value: Any, help: str) -> ReadError:
    return ReadError(f"a record must be a mapping of fields, not {show(value)}", help=help)


def _unreadable_values(value: Any, at: FieldPath) -> Iterator[tuple[FieldPath, Unreadable]]:
    children: Iterable[tuple[str | int, Any]]
    if type(value) is dict:
        children = value.items()
    elif type(value) is list:
        children = enumerate(value)
    else:
        if type(value) is Unreadable:
            yield at, value
        return
    for step, item in children:
        if type(item) in (dict, list, Unreadable):
            yield from _unreadable_values(item, (*at, step))


def _positions(kind: RecordType, value: Any) -> Iterator[FieldPath]:
    """Returns the path of each record in a file of many. Raises `ReadError` if the file has another shape."""
    for step in kind.holder:
        if not isinstance(value, dict) or step not in value:
            raise ReadError(f"the file has no {quote(step)}", help=f"`types.{kind.name}.records` names it")
        value = value[step]
    if isinstance(value, Unreadable):
        raise ReadError(value.message, help=value.help)
    if not isinstance(value, dict if kind.is_keyed else list):
        where = quote(".".join(map(str, kind.holder))) if kind.holder else "the file"
        raise ReadError(
            f"{where} must be a {'mapping' if kind.is_keyed else 'list'} of records, not {show(value)}",
            help=f"correct the file, or `types.{kind.name}.records`",
        )
    if kind.is_keyed:
        return ((*kind.holder, key) for key in value)
    return ((*kind.holder, index) for index in range(len(value)))


class SourceFile:
    """One parsed file, with a `Source` for each of its items. Without `ancestry`, an heir has only its own fields."""

    def __init__(
        self,
        config: Config,
        schemas: SchemaSet,
        path: str,
        type_name: str,
        content: bytes | ReadError,
        ancestry: Ancestry | None = None,
    ) -> None:
        self.config, self.schemas, self.path, self.type_name = config, schemas, path, type_name
        is_saved_text = not type_name and path.endswith(SAVED_TEXT) and Layout(config).is_companion(path)
        self.limits = SAVED if is_saved_text else limits_of(config.types.get(type_name))
        self._ancestry = ancestry
        self.text = ""
        self.value: Any = None
        self.error: ReadError | None = None
        try:
            if isinstance(content, ReadError):
                raise content
            if is_saved_text:
                _require_text(content)
            self.text = decode(content, self.limits)
            self.sources = self._records(config.types[type_name]) if type_name else [self._document()]
        except ReadError as error:
            self.error = error
            self.text = decode_lossy(content, self.limits) if isinstance(content, bytes) else ""
            self.sources = [self._unreadable()]

    def _source(self, kind: RecordType | None, position: FieldPath = ()) -> Source:
        """Returns a new source with the id that its place gives it. In a list it has none, and has its file's key."""
        source = Source(self.config, self.schemas, address_of(self.path, position), kind.name if kind else "")
        if kind:
            is_keyed = kind.is_keyed and bool(position)
            name = str(position[-1]) if is_keyed else ids.id_of_path(kind, self.path)
            source.id = "" if kind.records and not is_keyed else name
            source.key = kind.key(name)
            source.id_at = () if is_keyed else None
        return source

    def _document(self) -> Source:
        source = self._source(None)
        source.text = self.text
        if subject_of(self.path) != self.path:
            source.subject = Layout(self.config).subject_of(self.path)
        return source

    def _unreadable(self) -> Source:
        kind = self.config.types.get(self.type_name)
        source = self._source(kind) if kind else self._document()
        source.error, source.text = self.error, self.text
        if kind and kind.id_is_field and not kind.records and (found := ids.glanced_id(kind, self.text)):
            source.id, source.key = found, kind.key(found)
        return source

    def _records(self, kind: RecordType) -> list[Source]:
        self.value = document.load(self.path, self.text, self.limits)
        if kind.records:
            # One file may keep several types, each under its own key.
            kinds = {
                each.holder: each
                for each in (*reversed(self.config.types.values()), kind)
                if each.records and matches(each.files, self.path)
            }
            sources = [source for each in kinds.values() for source in self._many(each)]
            misspelt = {at: each for each in kinds.values() for at in misspelt_keys(each, self.value, kinds)}
            return [*sources, *(self._misplaced(each, at) for at, each in misspelt.items())]
        if not isinstance(self.value, dict):
            raise _no_mapping(self.value, f"keep one record a file, or set `types.{kind.name}.records`")
        source = self._record(kind, ())
        if (start := format_of(self.path, self.text).body_start(self.text)) is not None:
            source.text = re.sub(r"[^\r\n]", " ", self.text[:start]) + self.text[start:]
        return [source]

    def _many(self, kind: RecordType) -> list[Source]:
        if self._is_a_lone_document(kind):
            return [self._record(kind, ())]
        positions = list(_positions(kind, self.value))
        if not kind.is_keyed and is_vocabulary(document.value_at(self.value, kind.holder)):
            return [self._term(kind, at) for at in positions]
        return [self._record(kind, at) for at in positions]

    def _is_a_lone_document(self, kind: RecordType) -> bool:
        """Says whether a file of YAML documents has just one. Any other mapping suggests a wrong `records`."""
        if not (
            kind.records == "." and isinstance(self.value, dict) and self.path.lower().endswith(YAML_SUFFIXES)
        ):
            return False
        return (
            bool(ids.declared_id(kind, self.value))
            if kind.id_field
            else bool(_OPENS_A_DOCUMENT.match(self.text))
        )

    def _term(self, kind: RecordType, position: FieldPath) -> Source:
        source, text = self._source(kind, position), document.value_at(self.value, position)
        if not (isinstance(text, str) and text.strip()):
            source.error = ReadError(
                f"each item of this list is an id, so it must be a text, not {show(text)}",
                help="put it in quotes, or remove it",
            )
            return source
        source.is_term, source.id_at = True, ()
        source.id = source.declared_id = text
        source.key = kind.key(text)
        source.record = Record(source.address, kind, source.key, ids.fields_of_term(text))
        return source

    def _misplaced(self, kind: RecordType, position: FieldPath) -> Source:
        """Returns a source that stands for the records under a misspelt key, which cannot be read."""
        source = self._source(kind, position)
        source.id = ""
        source.error = ReadError(
            f"the records under {quote(str(position[-1]))} are not read, since no type keeps its records there",
            help=f"did you mean {quote(kind.holder[len(position) - 1])}? If they are other records, give them a type",
        )
        return source

    def _record(self, kind: RecordType, position: FieldPath) -> Source:
        source = self._source(kind, position)
        value = document.value_at(self.value, position)
        source.declared_id = ids.declared_id(kind, value) if isinstance(value, dict) else None
        if source.declared_id and kind.id_is_field:
            source.id, source.key = source.declared_id, kind.key(source.declared_id)
        if kind.records and (first_bad := next(_unreadable_values(value, ()), None)):
            source.error_at, unreadable = first_bad
            source.error = ReadError(unreadable.message, help=unreadable.help)
        elif not isinstance(value, dict):
            source.error = _no_mapping(value, "give it fields, or remove it")
        if source.error:
            return source
        source.own, source.may_have_links = value, self._may_have_links
        if kind.id_field and not kind.is_keyed:
            source.id_at = ids.id_position(kind, value)
        source.parents = parents_in(kind, value, self.path)
        if self._ancestry and (lineage := self._ancestry.lineages.get(source.address)):
            source.ancestors, source.lacks_ancestor = lineage.ancestors, not lineage.is_whole
            value, source.inherited = merged(kind, value, lineage.ancestors, self._ancestry.load)
        source.record = Record(source.address, kind, source.key or "", value)
        return source

    @cached_property
    def _may_have_links(self) -> bool:
        return self.path.lower().endswith(MARKDOWN_SUFFIXES) or _has_a_mark_of_a_link(self.text)

    @cached_property
    def by_address(self) -> dict[str, Source]:
        """Its sources, by their addresses."""
        return {source.address: source for source in self.sources}

    @cached_property
    def texts(self) -> list[tuple[FieldPath | None, str]]:
        """The texts of all its readable sources, each with its path from the top of the file."""
        texts: list[tuple[FieldPath | None, str]] = []
        for source in self.sources:
            if not source.error:
                position = position_of(source.address)
                texts += [(None if at is None else (*position, *at), text) for at, text in source.texts]
        return texts

    def place(self, at: FieldPath | None, span: Span | None = None) -> Place:
        """Returns the place for a path that starts at the top of the file."""
        if not at:
            return Place(self.path, at, span)
        for size in range(len(at) + 1):
            if (address := address_of(self.path, at[:size])) in self.by_address:
                return Place(address, at[size:], span)
        return Place(self.path, at, span)

    def names_of(self, at: FieldPath | None) -> list[str]:
        """Returns the names by which working may call a text.

        One of many records goes by its id, since its place may change.
        """
        place = self.place(at)
        source = self.by_address[place.address]
        field = format_field(place.at or ())
        if source.address == self.path:
            return [field]
        return [f"[[{name}]].{field}" for name in (source.key, source.id) if source.id]

    def text_at(self, place: Place) -> str:
        """Returns the text whose characters a place's span counts."""
        return self.by_address[place.address].text_at(place)

    def as_document(self) -> document.Document:
        """Returns the file as a `Document`, which knows where each value is written."""
        return document.Document(self.path, self.text, self.limits)
