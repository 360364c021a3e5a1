"""From one file's bytes to its facts. It depends on no other file, so results can be cached."""

import re
import unicodedata
from typing import TYPE_CHECKING, Any

from validator.kb.config import Config, RecordType
from validator.kb.facts import FileFacts, Record, claim_entries, field_values, stem, strings
from validator.kb.markup import wikilinks, without_fences
from validator.kb.schema_set import SchemaSet
from validator.kb.wording import show
from validator.model import Claim, FieldPath, format_field
from validator.rules import (
    claim_derived,
    claim_fact,
    file_syntax,
    id_mismatch,
    ref_dangling,
    ref_link,
    schema,
)
from validator.rules.base import Tally
from validator.syntax import document
from validator.syntax.encoding import decode, decode_lossy
from validator.syntax.errors import ReadError

if TYPE_CHECKING:
    from validator.engine.derived import DerivedChecks
    from validator.engine.prose import ProseReader

PROSE_RULES = frozenset(("claim-equation", "claim-comparison", "claim-fact"))
REFERENCE_RULES = frozenset(
    ("ref-dangling", "ref-bare-name", "ref-ambiguous", "ref-codename", "ref-wrong-type", "ref-cycle")
)
_NEED_NAMES = REFERENCE_RULES | {"ref-link", "claim-fact", "claim-declared", "claim-derived"}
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


def _texts(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


class Analyser:
    """Does the work that the given rules need, and no other."""

    def __init__(self, config: Config, schemas: SchemaSet, rules: frozenset[str]) -> None:
        self.config = config
        self.schemas = schemas
        self.rules = rules
        self._finds_refs = not rules.isdisjoint(REFERENCE_RULES)
        self._finds_names = not rules.isdisjoint(_NEED_NAMES)
        self._finds_links = ref_link.RULE.name in rules
        self._reads_prose = not rules.isdisjoint(PROSE_RULES)
        self._prose: ProseReader | None = None
        self._checks: dict[str, tuple[DerivedChecks, DerivedChecks]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyser, (self.config, self.schemas, self.rules)

    def blank(self, path: str, type_name: str) -> FileFacts:
        """What is known of a file from its path alone."""
        name = stem(path) if path.isascii() else unicodedata.normalize("NFC", stem(path))
        return FileFacts(
            path, type_name, name, self.config.types[type_name].key(name) if type_name else None, False
        )

    def analyse(
        self, path: str, type_name: str, content: bytes | ReadError, claims: list[Claim] | None = None
    ) -> FileFacts:
        """`claims`, if given, receives every claim that the file alone settles."""
        blank, tally = self.blank(path, type_name), Tally(keep_claims=claims is not None)
        try:
            if isinstance(content, ReadError):
                raise content
            source = load_record(path, content) if type_name else decode(content)
        except ReadError as error:
            return self._unreadable(blank, error, decode_lossy(content) if isinstance(content, bytes) else "")
        if isinstance(source, str):
            conflict = document.conflict_marker(without_fences(source))
            tally.faults += [file_syntax.fault(path, None, conflict, source)] if conflict else []
            found = self._read_texts([(None, source)], path, None, tally)
        else:
            found = self._record(blank, self.config.types[type_name], source, tally)
        if claims is not None:
            claims += tally.claims
        return blank._replace(readable=True, verdicts=tally.counts, faults=tally.faults, **found)

    def _unreadable(self, blank: FileFacts, error: ReadError, text: str) -> FileFacts:
        """The file still holds its id: its name, or what a glance at its id field shows."""
        kind = self.config.types.get(blank.type)
        if kind and kind.id_field and not kind.id_matches_file:
            field = re.escape(kind.id_field)
            if found := re.search(rf"""(?m)(?:^{field}|"{field}") *: *["']?([^"'#,\r\n]{{1,200}})""", text):
                blank = blank._replace(id=found[1].strip(), key=kind.key(found[1].strip()))
        return blank._replace(faults=[file_syntax.fault(blank.path, blank.key, error, text)])

    def _record(
        self, blank: FileFacts, kind: RecordType, value: dict[str, Any], tally: Tally
    ) -> dict[str, Any]:
        declared = id_mismatch.written_id(value.get(kind.id_field)) if kind.id_field else None
        record_id = blank.id if kind.id_matches_file or not declared else declared
        record = Record(blank.path, kind, kind.key(record_id), value)
        found: dict[str, Any] = {"id": record_id, "key": record.key}
        if declared and declared != record_id:
            found["other_id"] = declared
        tally.faults += id_mismatch.faults(record, record_id, declared)
        if schema.RULE.name in self.rules:
            tally.faults += schema.faults(record, self.schemas)
        if self._finds_names:
            found["names"] = [name for field in kind.name_fields for name in _texts(value.get(field))]
            found["aliases"] = [name for field in kind.alias_fields for name in _texts(value.get(field))]
            found["codenames"] = [name for field in kind.codename_fields for name in _texts(value.get(field))]
            found["brand"] = "".join(_texts(value.get(kind.brand_field))[:1])
            found |= self._numbers(record, tally)
        if self._finds_refs:
            found |= self._references(record, tally)
        if self._finds_links or self._reads_prose:
            found |= self._read_texts(self._prose_of(record), record.path, record.key, tally)
        return found

    def _references(self, record: Record, tally: Tally) -> dict[str, Any]:
        refs: dict[str, list[str]] = {}
        places: dict[str, list[FieldPath]] = {}
        for field in record.type.refs:
            for at, item in field_values(record.value, field):
                if field not in refs:
                    refs[field], places[field] = [], []
                if type(item) in (str, int):
                    refs[field].append(str(item))
                    places[field].append(at)
                elif item is not None:
                    tally.faults.append(ref_dangling.not_text_fault(record, at, item))
        return {"refs": refs, "ref_places": places}

    def _numbers(self, record: Record, tally: Tally) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if claim_entries(record):
            from validator.engine.declared import record_reads

            found |= {"needs_corpus": True, "claim_reads": record_reads(record)}
        if claim_derived.RULE.name in self.rules:
            found["users_fields"] = [
                name for name in record.type.users_fields if field_values(record.value, name)
            ]
            near, far = self._checks_of(record.type)
            near.run(record, tally)
            found |= {"needs_corpus": True} if far.applies_to(record) else {}
        if record.type.facts and claim_fact.RULE.name in self.rules:
            from validator.engine.prose import known_figures

            found["figures"] = known_figures(record)
        return found

    def _checks_of(self, kind: RecordType) -> "tuple[DerivedChecks, DerivedChecks]":
        """The checks that one record settles, and those that read others."""
        if kind.name not in self._checks:
            from validator.engine.derived import DerivedChecks

            near, far = (
                [check for check in kind.derived if check.reads_other_records == reads]
                for reads in (False, True)
            )
            self._checks[kind.name] = DerivedChecks(near), DerivedChecks(far)
        return self._checks[kind.name]

    def _prose_of(self, record: Record) -> list[tuple[FieldPath | None, str]]:
        declared = {(record.type.claims_field, index) for index, _ in claim_entries(record)}
        return [
            (at, text)
            for at, text in strings(record.value)
            if ("[[" in text or (_GAP(text) and _DIGIT(text)))
            and not (at[:2] in declared and at[-1] != "note")
            and format_field(at, indices=False) not in record.type.refs
        ]

    def _read_texts(
        self, texts: list[tuple[FieldPath | None, str]], path: str, key: str | None, tally: Tally
    ) -> dict[str, Any]:
        links: list[list[Any]] = []
        mentions: list[list[Any]] = []
        for at, raw in texts:
            text = without_fences(raw)
            if self._finds_links:
                links += ([at, *link] for link in wikilinks(text))
            if self._reads_prose:
                mentions += self._prose_reader().read(text, path, at, key, tally)
        return {"links": links, "mentions": mentions}

    def _prose_reader(self) -> "ProseReader":
        if self._prose is None:
            from validator.engine.prose import ProseReader

            self._prose = ProseReader(self.config, self.rules)
        return self._prose
