"""The configuration, as the rest of kbcheck sees it. docs/configuration.md describes each key."""

import re
from functools import cache
from typing import Any, NamedTuple

from validator.config.globs import matches
from validator.model import OFF

ANY_TYPE = "*"


class RefField(NamedTuple):
    """A field of ids. A field of codenames is one too, with `ids_in` naming its sibling."""

    name: str
    targets: tuple[str, ...]
    acyclic: bool = False
    codenames_in: str = ""
    ids_in: str = ""
    is_users: bool = False
    severity: str = ""
    pattern: str = ""
    file: str = ""  # with `{}` for the reference
    inherits: bool = False
    keys: bool = False  # the references are the keys of a mapping
    when: str = ""


# What an expression writes to reach beyond its own record, or to what changes by itself.
LOOKS_AROUND = re.compile(r"\b(?:all|records|referrers|referents|mentioned|named|today)\s*\(")
FILLED_IN = re.compile(r"\{([^{}]+)\}")
_PRINTED = re.compile(r"\bprinted\s*\(")
REACHES_OUT = re.compile(rf"\[\[|{_PRINTED.pattern}|{LOOKS_AROUND.pattern}")
_SEES_CHANGE = re.compile(r"""(?:"[^"]*"|'[^']*'|[^"'])*?(?<![\w.])(?:before\b|changed\s*\()""")


@cache
def _reaches_out(*texts: str) -> bool:
    return any(map(REACHES_OUT.search, texts))


@cache
def _sees_change(*texts: str) -> bool:
    return any(map(_SEES_CHANGE.match, texts))


class Derived(NamedTuple):
    """A check of one field against an expression over others."""

    name: str
    field: str
    expectations: tuple[tuple[str, str], ...]  # each a relation and an expression
    value: str = ""
    each: str = ""
    when: str = ""
    unchecked_when: tuple[tuple[str, str], ...] = ()
    tolerance: str = ""
    after: str = ""
    help: str = ""
    what: str = ""  # the name of what `value` gives
    severity: str = ""
    is_users: bool = False

    @property
    def expressions(self) -> tuple[str, ...]:
        """Returns the text of each of its expressions, with "" for one that is not set."""
        return (self.when, self.value, *(text for _, text in self.expectations + self.unchecked_when))

    @property
    def reads_other_records(self) -> bool:
        """Says whether any of its expressions reads another record, or today's date."""
        return _reaches_out(*self.expressions)

    @property
    def reads_sources(self) -> bool:
        """Says whether any of its expressions reads a saved text."""
        return any(map(_PRINTED.search, self.expressions))

    @property
    def has_own_condition(self) -> bool:
        """Says whether the record alone settles the check's `when`."""
        return not _reaches_out(self.when)


class Policy(NamedTuple):
    """An assertion about each record of a type, or about each row of one of its lists."""

    name: str
    assertion: str
    message: str
    field: str = ""
    each: str = ""
    when: str = ""
    help: str = ""
    severity: str = ""
    is_users: bool = False

    @property
    def expressions(self) -> tuple[str, ...]:
        """Returns the texts of its condition and of its assertion."""
        return self.when, self.assertion

    @property
    def reads_other_records(self) -> bool:
        """Says whether it reads another record, today's date, or the record as it was before a change."""
        return self.sees_change or _reaches_out(self.when, self.assertion, self.message)

    @property
    def sees_change(self) -> bool:
        """Says whether it uses `before` or `changed`, and so needs the record as it was before a change."""
        return _sees_change(self.when, self.assertion) or "{before." in self.message

    @property
    def has_own_condition(self) -> bool:
        """Says whether the record alone settles if the policy applies to it."""
        return not (_reaches_out(self.when) or _sees_change(self.when))


class Fact(NamedTuple):
    """How text quotes a field, or a figure that `value` computes from fields."""

    cues: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    by_unit: bool = False
    value: str = ""
    each: str = ""


class UniqueFields(NamedTuple):
    """Fields that no two records may all share."""

    fields: tuple[str, ...]
    is_exact: bool


class RecordType(NamedTuple):
    """One type of record: where its files are, what its fields mean, and how it is checked."""

    name: str
    label: str
    also_called: tuple[str, ...]
    files: tuple[str, ...]
    schema: str
    id_field: str
    type_field: str
    id_matches_file: bool
    id_from_path: bool
    records: str  # where a file keeps many: `.`, a dotted key, or either with `*` for a mapping
    name_fields: tuple[str, ...]
    alias_fields: tuple[str, ...]
    brand_field: str
    codename_fields: tuple[str, ...]
    claims_field: str
    refs: dict[str, RefField]
    units: dict[str, str]
    own_units: dict[str, str]  # expressions that give a field's unit from the rest of its record
    defaults: dict[str, Any]
    derived: tuple[Derived, ...]
    checks_by_reach: tuple[list[Derived], list[Derived]]  # those that one record settles, and the others
    policies: tuple[Policy, ...]
    unique: tuple[str, ...]
    unique_exact: tuple[str, ...]
    unique_together: tuple[UniqueFields, ...]
    must_be_cited: bool
    needs_evidence: tuple[str, ...]  # the numeric fields that count as figures
    facts: dict[str, Fact]
    row_words: dict[str, dict[str, tuple[str, ...]]]
    new_fields: dict[str, str]
    is_users: bool
    users_fields: tuple[str, ...]  # named by the user's own units and checks, so a typo is worth a note

    @property
    def is_keyed(self) -> bool:
        """Says whether its records stand in a mapping, under their ids."""
        return self.records.endswith("*")

    @property
    def holder(self) -> tuple[str, ...]:
        """Returns the path of the list or the mapping that holds its records."""
        return tuple(filter(None, self.records.removesuffix("*").split(".")))

    @property
    def id_is_field(self) -> bool:
        """Says whether the id field gives the id, and does not only repeat it."""
        is_repeat = self.is_keyed if self.records else self.id_matches_file or self.id_from_path
        return bool(self.id_field) and not is_repeat

    def key(self, record_id: str) -> str:
        """Returns the name of a record in findings and in the baseline."""
        return f"{self.label}/{record_id}"


class Names(NamedTuple):
    """The `names` table: brands, generic words, and the shapes that codenames have."""

    brands: frozenset[str]
    generic_words: frozenset[str]
    codename_shapes: tuple[str, ...]


class Override(NamedTuple):
    """The severities that rules have in the files that some globs match."""

    files: tuple[str, ...]
    severity: dict[str, str]


class Config(NamedTuple):
    """The whole configuration: the preset, with the user's settings over it."""

    types: dict[str, RecordType]
    data_folders: tuple[str, ...]
    documents: tuple[str, ...]
    exclude: tuple[str, ...]
    schema_folder: str
    ids_unique_across_types: bool
    uses_packaged_schemas: bool
    names: Names
    severity: dict[str, str]
    overrides: tuple[Override, ...]
    users_folders: tuple[tuple[str, str], ...]
    users_globs: tuple[tuple[str, str], ...]  # each with its key
    reads_mentions: bool  # some expression asks which ids a text names
    identity: str  # differs whenever any setting does

    def overridden(self, rule: str, path: str) -> str:
        """Returns the severity that the last fitting override gives a rule in a file, or "" if none does."""
        for override in reversed(self.overrides):
            if rule in override.severity and matches(override.files, path):
                return override.severity[rule]
        return ""

    def is_off(self, rule: str, path: str) -> bool:
        """Says whether the configuration turns a rule off in a file."""
        return (self.overridden(rule, path) or self.severity.get(rule)) == OFF

    @property
    def for_numbers(self) -> str:
        """Returns, as one text, all the settings that bear on how a file's numbers are read and judged."""
        kinds = [
            kind._replace(
                policies=(),
                unique=(),
                unique_exact=(),
                unique_together=(),
                new_fields={},
                schema="",
                must_be_cited=False,
                is_users=False,
                users_fields=(),
            )
            for kind in self.types.values()
        ]
        return repr((kinds, self.ids_unique_across_types, [sorted(words) for words in self.names]))
