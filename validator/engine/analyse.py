"""From one file's bytes to its facts. It depends on no other file but its ancestors, so results can be cached."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from validator.config.definitions import LOOKS_AROUND, Config
from validator.config.globs import fixed_folder
from validator.items import WORKING, File, Item, Record, claim_entries, strings
from validator.kb.inheritance import Ancestry
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import Claim, Fault
from validator.refs.values import references_in
from validator.rules import RULES
from validator.rules.base import LINKS, NAMES, REFERENCES, Tally
from validator.schema.schema_set import SchemaSet
from validator.syntax.errors import ReadError

_ID_LIKE = re.compile(r"(?<![\w./-])[a-z0-9]++(?:-[a-z0-9]++)++(?![\w/])")


def _texts(record: Record, fields: tuple[str, ...]) -> list[str]:
    values = (record.value.get(field) for field in fields)
    return [
        item
        for value in values
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str)
    ]


def _names(record: Record) -> dict[str, Any]:
    kind = record.type
    found: dict[str, Any] = {
        "names": _texts(record, kind.name_fields),
        "aliases": _texts(record, kind.alias_fields),
        "codenames": _texts(record, kind.codename_fields),
        "brand": "".join(_texts(record, (kind.brand_field,))[:1]),
    }
    if claim_entries(record):
        from validator.kb.declarations import record_reads

        found |= {"declares_claims": True, "claim_reads": record_reads(record)}
    return found


def _working(source: Source) -> dict[str, Any]:
    from validator.claims.working.lines import parse_lines, references

    reads = [[None, *link] for link in references(parse_lines(source.text))]
    return {"claim_reads": reads, "reads_anything": bool(LOOKS_AROUND.search(source.text))}


def _references(source: Source, record: Record) -> dict[str, Any]:
    fields = record.type.refs
    found = {
        name: list(references_in(fields[name], values, source.path))
        for name, values in source.reference_values.items()
    }
    return {
        "refs": {name: [each[0] for each in own] for name, own in found.items()},
        "ref_places": json.dumps({name: [each[1:] for each in own] for name, own in found.items()}),
    }


def _links(source: Source) -> dict[str, Any]:
    from validator.text.links import file_links, paths_in_code, wikilinks

    config, found = source.config, dict[str, Any]()
    for name, read in (("links", wikilinks), ("code_links", paths_in_code)):
        found[name] = [[at, *link] for at, page in source.pages for link in read(page)]
    found["file_links"] = [
        [at, *link]
        for at, page in source.pages
        if page.links
        for link in file_links(page, is_field=at is not None)
    ]
    if any(page.comments for _, page in source.pages):
        from validator.claims.copies.stated import records_in_formulas

        found["formula_reads"] = [
            [at, *link] for at, page in source.pages for link in records_in_formulas(page)
        ]
    if found["code_links"]:
        folders = {
            folder
            for kind in config.types.values()
            for folder in (kind.label, *map(fixed_folder, kind.files))
        }
        found["code_links"] = [link for link in found["code_links"] if link[3].rpartition("/")[0] in folders]
    if config.reads_mentions and source.record:
        texts = (text for _, text in strings(source.own) if " " in text)
        found["id_like"] = sorted({word for text in texts for word in _ID_LIKE.findall(text)})
    return found


class Numbers(NamedTuple):
    """What the rules found in an item's numbers."""

    collected: dict[str, Any]
    verdicts: Sequence[int]
    faults: Sequence[Fault]


def _with_own_numbers(item: Item, numbers: Numbers) -> Item:
    collected, verdicts, faults = numbers
    return Item._make((*item[:-3], item.collected | collected, verdicts, [*item.faults, *faults]))


def with_numbers(file: File, numbers: Sequence[Numbers] | None) -> File:
    return File(*file[:3], list(map(_with_own_numbers, file.items, numbers))) if numbers else file


def _waits(source: Source) -> bool:
    """An heir is checked only with what it inherits."""
    return source.ancestors is None and bool(source.parents)


class Analyser:
    """Does the work that the given rules need, and no other."""

    def __init__(self, config: Config, schemas: SchemaSet, rules: frozenset[str]) -> None:
        self.config = config
        self.schemas = schemas
        self.rules = rules
        self.readers = [rule for rule in RULES.values() if rule.read and rule.name in rules]
        self.needs = {need for name in rules for need in RULES[name].needs}
        self.collectors = [
            rule for rule in RULES.values() if rule.collect and (rule.name in rules or rule.is_about_reading)
        ]

    def open(
        self, path: str, type_name: str, content: bytes | ReadError, ancestry: Ancestry | None = None
    ) -> SourceFile:
        return SourceFile(self.config, self.schemas, path, type_name, content, ancestry)

    def numbers(self, source: Source, claims: list[Claim] | None = None) -> Numbers:
        """`claims`, if given, receives every claim that the source alone settles."""
        tally, readers = (
            Tally(keep_claims=claims is not None),
            () if source.error or _waits(source) else self.readers,
        )
        collected = {
            rule.name: found for rule in readers if rule.read and (found := rule.read(source, tally))
        }
        if claims is not None:
            claims += tally.claims
        return Numbers(collected, tally.counts, tally.faults)

    def facts(self, file: SourceFile, digest: str = "") -> File:
        """All but its numbers."""
        return File(file.path, file.type_name, digest, list(map(self._item, file.sources)))

    def _item(self, source: Source) -> Item:
        facts: dict[str, Any] = {} if _waits(source) else self._collected(source)
        if source.declared_id and source.id and source.declared_id != source.id and source.must_agree:
            facts["other_id"] = source.declared_id
        if source.parents:
            names = ("parents", "ancestors", "lacks_ancestor", "inherited")
            facts |= {name: getattr(source, name) for name in names}
        identity = (source.address, source.path, source.type_name, source.id, source.key)
        return Item(*identity, not source.error, source.subject, source.id_at, **facts)

    def _collected(self, source: Source) -> dict[str, Any]:
        tally, record = Tally(), source.record
        collectors = (rule for rule in self.collectors if rule.is_about_reading or not source.error)
        collected = {
            rule.name: found for rule in collectors if rule.collect and (found := rule.collect(source, tally))
        }
        facts: dict[str, Any] = {"collected": collected, "faults": tally.faults}
        if source.error:
            return facts
        if LINKS in self.needs:
            facts |= _links(source)
        if NAMES in self.needs and record:
            facts |= _names(record._replace(value=source.own) if source.inherited else record)
        elif NAMES in self.needs and source.path.endswith(WORKING):
            facts |= _working(source)
        return facts | _references(source, record) if record and REFERENCES in self.needs else facts

    def analyse(
        self, path: str, type_name: str, content: bytes | ReadError, ancestry: Ancestry | None = None
    ) -> File:
        file = self.open(path, type_name, content, ancestry)
        return with_numbers(self.facts(file), list(map(self.numbers, file.sources)))
