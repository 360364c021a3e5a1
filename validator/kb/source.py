"""One record or document while it is being checked: its fields, its text, and its prose."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from validator.config.definitions import Config
from validator.items import Record, claim_entries, strings
from validator.kb.reference_values import reference_values
from validator.model import FieldPath, Place, path_of
from validator.schema.schema_set import SchemaSet
from validator.syntax.document import value_at
from validator.syntax.errors import ReadError

if TYPE_CHECKING:
    from validator.text.page import Page

T = TypeVar("T")
# Text that could hold a claim has a digit, and a space or an equals sign.
_DIGIT = re.compile(r"[0-9]").search
_GAP = re.compile(r"[\s=]").search


class Source:
    """One record or document, parsed. It has a `record`, a `text`, or both.

    One that cannot be read has an `error`, and then its file's text.
    """

    record: Record | None = None
    own: dict[str, Any] = {}  # noqa: RUF012 - the fields that it does not inherit
    text = ""
    error: ReadError | None = None
    error_at: FieldPath = ()  # where, in one of many records
    id = ""
    key: str | None = None
    id_at: FieldPath | None = None  # () if the id is its key in a mapping
    declared_id: str | None = None  # what the id field holds, which may differ from `id`
    parents: Sequence[Sequence[str]] = ()
    ancestors: Sequence[str] | None = None  # None until they are known
    inherited: Sequence[tuple[FieldPath, str]] = ()
    lacks_ancestor = False
    may_have_links = True
    is_term = False  # it is one plain text of a vocabulary, which is its id

    def __init__(self, config: Config, schemas: SchemaSet, address: str, type_name: str) -> None:
        self.config, self.schemas, self.address, self.type_name = config, schemas, address, type_name
        self.path = self.subject = path_of(address)
        self._shared: dict[Callable[..., Any], Any] = {}

    def text_at(self, place: Place) -> str:
        """Returns the text whose characters a place's span counts."""
        if not (self.record and place.at):
            return self.text
        return str(place.at[-1] if place.on_key else value_at(self.record.value, place.at))

    def shared(self, work: Callable[..., T], *arguments: object) -> T:
        """Returns the result of some work on this source that several rules need, which is done only once."""
        if work not in self._shared:
            self._shared[work] = work(self, *arguments)
        result: T = self._shared[work]
        return result

    def holds(self, at: FieldPath) -> bool:
        """Says whether a field is the record's own, and not inherited."""
        return not any(at[: len(start)] == start for start, _ in self.inherited)

    @cached_property
    def own_strings(self) -> list[tuple[FieldPath, str]]:
        """Each string of its own fields, with its path."""
        return strings(self.own)

    @property
    def texts(self) -> list[tuple[FieldPath | None, str]]:
        """Each string of its own fields with its path, and then its body, if it has one, with None."""
        texts: list[tuple[FieldPath | None, str]] = [*self.own_strings]
        if self.text or not self.record:
            texts.append((None, self.text))
        return texts

    @property
    def must_agree(self) -> bool:
        """Whether the id field has to say what its place does."""
        return bool(self.record and self.record.type.id_matches_file)

    @cached_property
    def reference_values(self) -> dict[str, list[tuple[FieldPath, Any]]]:
        """The values of each reference field that it has, with their paths, by the field's name."""
        if not (record := self.record):
            return {}
        fields = record.type.refs.items()
        return {name: found for name, field in fields if (found := reference_values(record, field))}

    @property
    def whole_references(self) -> set[FieldPath]:
        """The paths of the values that are references and nothing else, and so are no prose."""
        fields = self.record.type.refs if self.record else {}
        return {
            at
            for name, found in self.reference_values.items()
            if not (fields[name].pattern or fields[name].keys)
            for at, value in found
            if value is not None
        }

    @cached_property
    def pages(self) -> "list[tuple[FieldPath | None, Page]]":
        """Each text that may hold a link or a figure, with its field."""
        from validator.text.markdown import document_page, field_page

        if self.error or self.subject != self.path:
            return []
        body = [(None, document_page(self.path, self.text))] if self.text or not self.record else []
        if (record := self.record) is None:
            return [*body]
        declared = {(record.type.claims_field, index) for index, _ in claim_entries(record)}
        references = self.whole_references
        fields = (
            (at, field_page(text))
            for at, text in self.own_strings
            if not text.isalnum()
            and ((_GAP(text) and _DIGIT(text)) or "[" in text or "`" in text)
            and not (at[:2] in declared and at[-1] != "note")
            and at not in references
        )
        return [*fields, *body]
