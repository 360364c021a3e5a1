"""Analyses one file, in stages. The result depends on no other file but its ancestors, so it can be cached."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from validator.claims.places import place_set
from validator.config.definitions import LOOKS_AROUND, Config
from validator.config.globs import fixed_folder
from validator.items import (
    WORKING,
    Facts,
    File,
    Item,
    Link,
    Numbers,
    Record,
    Ties,
    claim_entries,
    field_values,
)
from validator.kb.inheritance import Ancestry
from validator.kb.letters import letters_of_file
from validator.kb.neighbours import id_like_words
from validator.kb.origin import Analysis
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.kb.unique_values import unique_values
from validator.model import FieldPath, Span
from validator.refs.uses import place_in_text
from validator.refs.values import references_in
from validator.rules import RULES
from validator.rules.base import LINKS, NAMES, REFERENCES, Tally
from validator.schema.schema_set import SchemaSet
from validator.syntax.errors import ReadError


def _texts(record: Record, fields: tuple[str, ...]) -> list[str]:
    """Returns the strings that these fields hold, alone or in a list."""
    texts = []
    for field in fields:
        value = record.value.get(field)
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list):
            texts += [item for item in value if isinstance(item, str)]
        elif "." in field:
            texts += [item for _, item in field_values(record.value, field) if isinstance(item, str)]
    return texts


def _names(source: Source) -> dict[str, Any]:
    """Returns the fields of an `Item` that name it. A record inherits none of them."""
    if not source.record:
        return {}
    record = source.record._replace(value=source.own) if source.inherited else source.record
    kind = record.type
    return {
        "names": _texts(record, kind.name_fields),
        "aliases": _texts(record, kind.alias_fields),
        "codenames": _texts(record, kind.codename_fields),
        "brand": "".join(_texts(record, (kind.brand_field,))[:1]),
    }


def _expression_reads(source: Source) -> dict[str, Any]:
    """Returns the fields of `Facts` that say which records its declared claims or its working read."""
    if source.record:
        own = source.record._replace(value=source.own) if source.inherited else source.record
        if not claim_entries(own):
            return {}
        from validator.kb.declarations import record_reads

        return {"claim_reads": record_reads(own)}
    if not source.path.endswith(WORKING):
        return {}
    from validator.claims.working.lines import parse_lines, references

    reads = [[None, *link] for link in references(parse_lines(source.text))]
    return {"claim_reads": reads, "reads_anything": bool(LOOKS_AROUND.search(source.text))}


def _references(source: Source) -> dict[str, list[tuple[str, FieldPath, Span | None]]]:
    """Returns the references in a record's fields, by field."""
    fields = source.config.types[source.type_name].refs
    return {
        name: list(references_in(fields[name], values, source.path))
        for name, values in source.reference_values.items()
    }


def _among(cells: list[list[Any]], links: Iterable[Link]) -> list[Link]:
    """Returns the field and the offset of each link that stands in one of some cells."""
    places = place_set(place_in_text("", cell) for cell in cells)
    return [link[:2] for link in links if place_in_text("", link) in places]


def _links(source: Source) -> dict[str, Any]:
    """Returns the fields of `Facts` that hold the links in a source's text."""
    from validator.text.links import file_links, paths_in_code, wikilinks

    config = source.config
    found: dict[str, Any] = {}
    for name, read in (("links", wikilinks), ("code_links", paths_in_code)):
        found[name] = [[at, *link] for at, page in source.pages for link in read(page)]
    found["file_links"] = [
        [at, *link]
        for at, page in source.pages
        if page.links
        for link in file_links(page, is_field=at is not None)
    ]
    if any(page.comments for _, page in source.pages):
        from validator.claims.tables.comments import records_in_formulas

        found["formula_reads"] = [
            [at, *link] for at, page in source.pages for link in records_in_formulas(page)
        ]
    if cells := [[at, *span] for at, page in source.pages for span in page.computed]:
        found["computed_links"] = _among(cells, (*found["links"], *found["file_links"], *found["code_links"]))
    if found["code_links"]:
        folders = {
            folder
            for kind in config.types.values()
            for folder in (kind.label, *map(fixed_folder, kind.files))
        }
        found["code_links"] = [link for link in found["code_links"] if link[3].rpartition("/")[0] in folders]
    return found


def _waits(source: Source) -> bool:
    """Says whether a source is an heir whose ancestors are not known yet. It is checked only with what it inherits."""
    return source.ancestors is None and bool(source.parents)


class Analyser:
    """Does the work that the given rules need, and no other."""

    def __init__(self, config: Config, schemas: SchemaSet, rules: frozenset[str]) -> None:
        self.config = config
        self.schemas = schemas
        self.rules = rules
        self.readers = [rule for rule in RULES.values() if rule.read and rule.name in rules]
        self.needs = {need for name in rules for need in RULES[name].needs}
        if NAMES in self.needs:
            self.needs |= {REFERENCES, LINKS}  # any expression may ask for `referrers()`
        self.collectors = [
            rule for rule in RULES.values() if rule.collect and (rule.name in rules or rule.is_about_reading)
        ]

    def open(
        self, path: str, type_name: str, content: bytes | ReadError, ancestry: Ancestry | None = None
    ) -> SourceFile:
        """Parses a file, ready for any stage."""
        return SourceFile(self.config, self.schemas, path, type_name, content, ancestry)

    def names(self, file: SourceFile, digest: str) -> File:
        """Returns the first stage: the file's items, with their ids and names."""
        return File(
            file.path, file.type_name, digest, digest, [self._item(source) for source in file.sources]
        )

    def ties(self, file: SourceFile) -> dict[str, Ties]:
        """Returns the second stage, by address: references, and signs of other ties."""
        has_comments = "kbcheck" in file.text
        return {source.address: self._ties(source, has_comments=has_comments) for source in file.sources}

    def facts(self, file: SourceFile) -> dict[str, Facts]:
        """Returns the third stage, by address: links, and the faults that need no other file."""
        return {source.address: self._facts(source) for source in file.sources}

    def numbers(self, file: SourceFile) -> dict[str, Numbers]:
        """Returns the fourth stage, by address: the claims that need no other file."""
        return {source.address: self._numbers(source) for source in file.sources}

    def analyse(
        self, path: str, type_name: str, content: bytes | ReadError, ancestry: Ancestry | None = None
    ) -> Analysis:
        """Returns every stage of a file that exists only in memory."""
        file = self.open(path, type_name, content, ancestry)
        digest = (
            "" if isinstance(content, ReadError) else hashlib.blake2b(content, digest_size=12).hexdigest()
        )
        letters = letters_of_file(path, file.text)
        return Analysis(
            self.names(file, digest), self.ties(file), self.facts(file), self.numbers(file), letters
        )

    def _item(self, source: Source) -> Item:
        more = _names(source) if NAMES in self.needs else {}
        if source.declared_id and source.id and source.declared_id != source.id and source.must_agree:
            more["other_id"] = source.declared_id
        if source.parents:
            more |= {
                name: getattr(source, name)
                for name in ("parents", "ancestors", "lacks_ancestor", "inherited")
            }
        identity = (source.address, source.path, source.type_name, source.id, source.key)
        return Item(*identity, not source.error, source.subject, source.id_at, **more)

    def _ties(self, source: Source, *, has_comments: bool) -> Ties:
        if NAMES not in self.needs or source.error or _waits(source):
            return Ties()
        if not (record := source.record):
            return Ties(may_have_links=True, may_have_comments=has_comments and source.subject == source.path)
        declares_claims = bool(
            claim_entries(record._replace(value=source.own) if source.inherited else record)
        )
        return Ties(
            {name: [each[0] for each in own] for name, own in source.shared(_references).items()},
            unique_values(record, source.own),
            declares_claims,
            source.may_have_links or declares_claims,
            has_comments,
        )

    def _facts(self, source: Source) -> Facts:
        if _waits(source):
            return Facts()
        tally, collected = Tally(), {}
        for rule in self.collectors:
            if (
                rule.collect
                and (rule.is_about_reading or not source.error)
                and (found := rule.collect(source, tally))
            ):
                collected[rule.name] = found
        more: dict[str, Any] = {}
        if LINKS in self.needs and not source.error and source.may_have_links:
            more |= _links(source)
        if LINKS in self.needs and source.record and self.config.reads_mentions:
            more["id_like"] = id_like_words(source.own_strings)
        if NAMES in self.needs and not source.error:
            more |= _expression_reads(source)
        if REFERENCES in self.needs and source.record:
            references = source.shared(_references).items()
            more["ref_places"] = json.dumps({name: [each[1:] for each in own] for name, own in references})
        return Facts(collected=collected, faults=tally.faults, **more)

    def _numbers(self, source: Source) -> Numbers:
        if source.error or _waits(source):
            return Numbers()
        tally, collected = Tally(), {}
        for rule in self.readers:
            if rule.read and (found := rule.read(source, tally)):
                collected[rule.name] = found
        return Numbers(collected, tally.counts, tally.faults)
