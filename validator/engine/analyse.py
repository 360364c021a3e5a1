"""From one file's bytes to its facts. It depends on no other file, so results can be cached."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from validator.kb.config import LOOKS_AROUND, Config
from validator.kb.facts import WORKING, FileFacts, Record, claim_entries, strings
from validator.kb.globs import fixed_folder
from validator.kb.schema_set import SchemaSet
from validator.kb.source import Source
from validator.model import Claim, Fault
from validator.rules import RULES
from validator.rules.base import LINKS, NAMES, REFERENCES, Tally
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
    from validator.working.lines import parse_lines, references

    reads = [[None, *link] for link in references(parse_lines(source.text))]
    return {"claim_reads": reads, "reads_anything": bool(LOOKS_AROUND.search(source.text))}


def _references(source: Source) -> dict[str, Any]:
    named = {
        field: [item for item in found if type(item[1]) in (str, int)]
        for field, found in source.reference_values.items()
    }
    return {
        "refs": {field: [str(value) for _, value in found] for field, found in named.items()},
        "ref_places": {field: [at for at, _ in found] for field, found in named.items()},
    }


def _links(source: Source) -> dict[str, Any]:
    from validator.text.links import file_links, paths_in_code, wikilinks

    config, found = source.config, dict[str, Any]()
    for name, read in (("links", wikilinks), ("file_links", file_links), ("code_links", paths_in_code)):
        found[name] = [[at, *link] for at, page in source.pages for link in read(page)]
    if found["code_links"]:
        folders = {
            folder
            for kind in config.types.values()
            for folder in (kind.label, *map(fixed_folder, kind.files))
        }
        found["code_links"] = [link for link in found["code_links"] if link[3].rpartition("/")[0] in folders]
    if config.reads_mentions and source.record:
        texts = (text for _, text in strings(source.record.value) if " " in text)
        found["id_like"] = sorted({word for text in texts for word in _ID_LIKE.findall(text)})
    return found


class Numbers(NamedTuple):
    """What the rules found in a file's numbers."""

    collected: dict[str, Any]
    verdicts: Sequence[int]
    faults: Sequence[Fault]


def with_numbers(facts: FileFacts, numbers: Numbers | None) -> FileFacts:
    if numbers is None:
        return facts
    collected, faults = {**facts.collected, **numbers.collected}, [*facts.faults, *numbers.faults]
    return FileFacts._make((*facts[:-3], collected, numbers.verdicts, faults))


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

    def source(self, path: str, type_name: str, content: bytes | ReadError) -> Source:
        return Source(self.config, self.schemas, path, type_name, content)

    def numbers(self, source: Source, claims: list[Claim] | None = None) -> Numbers:
        """`claims`, if given, receives every claim that the file alone settles."""
        tally, readers = Tally(keep_claims=claims is not None), () if source.error else self.readers
        collected = {
            rule.name: found for rule in readers if rule.read and (found := rule.read(source, tally))
        }
        if claims is not None:
            claims += tally.claims
        return Numbers(collected, tally.counts, tally.faults)

    def facts(self, source: Source) -> FileFacts:
        """All but its numbers."""
        tally, collectors = (
            Tally(),
            (rule for rule in self.collectors if rule.is_about_reading or not source.error),
        )
        collected = {
            rule.name: found for rule in collectors if rule.collect and (found := rule.collect(source, tally))
        }
        facts: dict[str, Any] = {"collected": collected, "faults": tally.faults}
        if source.declared_id and source.declared_id != source.id:
            facts["other_id"] = source.declared_id
        if not source.error:
            facts |= self._links_and_names(source)
        return FileFacts(source.path, source.type_name, source.id, source.key, not source.error, "", **facts)

    def _links_and_names(self, source: Source) -> dict[str, Any]:
        facts = _links(source) if LINKS in self.needs else {}
        if NAMES in self.needs:
            facts |= (
                _names(source.record)
                if source.record
                else _working(source)
                if source.path.endswith(WORKING)
                else {}
            )
        return facts | (_references(source) if source.record and REFERENCES in self.needs else {})

    def analyse(self, path: str, type_name: str, content: bytes | ReadError) -> FileFacts:
        source = self.source(path, type_name, content)
        return with_numbers(self.facts(source), self.numbers(source))
