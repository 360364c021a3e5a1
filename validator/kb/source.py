"""One file while it is being checked: its value or its text, and its prose."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from validator.kb.config import Config
from validator.kb.facts import FileFacts, Record, claim_entries, field_values, stem, strings, subject_of
from validator.kb.schema_set import SchemaSet
from validator.kb.wording import show
from validator.model import FieldPath, Place, format_field
from validator.syntax import document
from validator.syntax.encoding import decode, decode_lossy
from validator.syntax.errors import ReadError

if TYPE_CHECKING:
    from validator.text.page import Page

T = TypeVar("T")
# Text that could hold a claim has a digit, and a space or an equals sign.
_DIGIT = re.compile(r"[0-9]").search
_GAP = re.compile(r"[\s=]").search


def load_record(path: str, content: bytes) -> dict[str, Any]:
    value = document.load(path, decode(content))
    if not isinstance(value, dict):
        raise ReadError(
            f"a record must be a mapping of fields, not {show(value)}", help="keep one record a file"
        )
    return value


def blank_facts(config: Config, path: str, type_name: str) -> FileFacts:
    """What is known of a file from its path alone."""
    name = stem(path) if path.isascii() else unicodedata.normalize("NFC", stem(path))
    return FileFacts(path, type_name, name, config.types[type_name].key(name) if type_name else None, False)


class Source:
    """A record has `record`, a document has `text`, and a file that cannot be read has `error` too.

    `declared_id` is what the id field holds, which may differ from `id`.
    """

    def __init__(
        self, config: Config, schemas: SchemaSet, path: str, type_name: str, content: bytes | ReadError
    ) -> None:
        self.config, self.schemas, self.path, self.type_name = config, schemas, path, type_name
        _, _, self.id, self.key, *_ = blank_facts(config, path, type_name)
        self.record: Record | None = None
        self.text = ""
        self.declared_id: str | None = None
        self.error = content if isinstance(content, ReadError) else None
        self._shared: dict[Callable[..., Any], Any] = {}
        if isinstance(content, bytes):
            try:
                self._read(content)
            except ReadError as error:
                self.error, self.text = error, decode_lossy(content)
                self._glance_at_id()

    def _read(self, content: bytes) -> None:
        if not self.type_name:
            self.text = decode(content)
            return
        kind, value = self.config.types[self.type_name], load_record(self.path, content)
        # YAML reads `id: 2015` as a number.
        if kind.id_field and type(value.get(kind.id_field)) in (str, int):
            self.declared_id = str(value[kind.id_field])
        if self.declared_id and not kind.id_matches_file:
            self.id, self.key = self.declared_id, kind.key(self.declared_id)
        self.record = Record(self.path, kind, kind.key(self.id), value)

    def _glance_at_id(self) -> None:
        kind = self.config.types.get(self.type_name)
        if kind and kind.id_field and not kind.id_matches_file:
            field = re.escape(kind.id_field)
            if found := re.search(
                rf"""(?m)(?:^{field}|"{field}") *: *["']?([^"'#,\r\n]{{1,200}})""", self.text
            ):
                self.id, self.key = found[1].strip(), kind.key(found[1].strip())

    def text_at(self, place: Place) -> str:
        """The text whose characters a place's span counts."""
        return str(document.value_at(self.record.value, place.at)) if self.record and place.at else self.text

    def shared(self, work: Callable[..., T], *arguments: object) -> T:
        """The result of work on this source that several rules need, done once."""
        if work not in self._shared:
            self._shared[work] = work(self, *arguments)
        result: T = self._shared[work]
        return result

    @cached_property
    def reference_values(self) -> dict[str, list[tuple[FieldPath, Any]]]:
        fields = self.record.type.refs if self.record else ()
        return {
            field: found
            for field in fields
            if self.record and (found := field_values(self.record.value, field))
        }

    @cached_property
    def pages(self) -> "list[tuple[FieldPath | None, Page]]":
        """Each text that may hold a link or a figure, with its field."""
        from validator.text.markdown import document_page, field_page

        if (record := self.record) is None:
            return (
                []
                if self.error or subject_of(self.path) != self.path
                else [(None, document_page(self.path, self.text))]
            )
        declared = {(record.type.claims_field, index) for index, _ in claim_entries(record)}
        return [
            (at, field_page(text))
            for at, text in strings(record.value)
            if ((_GAP(text) and _DIGIT(text)) or "[" in text or "`" in text)
            and not (at[:2] in declared and at[-1] != "note")
            and format_field(at, indices=False) not in record.type.refs
        ]
