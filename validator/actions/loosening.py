"""Names each way in which a change weakens the gate itself."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from validator.actions.loading import Loaded
from validator.actions.report import Loosening
from validator.actions.revision import Base, Revision
from validator.calc.evaluate import evaluate
from validator.calc.values import Scope, as_quantity
from validator.engine.baseline import Entry
from validator.engine.gate import severity_of
from validator.kb.config import Config, Derived, Policy, RecordType
from validator.kb.facts import CLAIM_PARTS, Record, claim_entries
from validator.kb.schema_set import SchemaSet
from validator.model import ERROR, OFF, WARNING, FieldPath, format_field, join_words, plural, quote
from validator.rules import RULES
from validator.workspace.discovery import Workspace
from validator.workspace.root import repository_prefix

_WEIGHT = {OFF: 0, WARNING: 1, ERROR: 2}
_CI_FILES = (":/.github/workflows", ":/.gitlab-ci.yml")
_ANNOTATIONS = frozenset(
    "title description $comment examples default deprecated $id id $schema $defs definitions".split()
)
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")


def is_adoption(base: Base) -> bool:
    """Whether the change adds the first CI file that runs kbcheck on this root."""
    words = ["kbcheck", *filter(None, [repository_prefix(base.repository.root).rstrip("/")])]
    search = ["grep", "--quiet", "--all-match", "--fixed-strings", *(f"-e{word}" for word in words)]
    had_gate = base.commit and base.repository.attempt(*search, base.commit, "--", *_CI_FILES) is not None
    return not had_gate and base.repository.attempt(*search, "--untracked", "--", *_CI_FILES) is not None


def _severities(old: Config, new: Config, paths: list[str]) -> Iterator[str]:
    for rule in RULES:
        general = (severity_of(rule, "", old), severity_of(rule, "", new))
        if _WEIGHT[general[1]] < _WEIGHT[general[0]]:
            yield f"{quote(rule)} goes from {general[0]} to {general[1]}"
        fresh = [o for o in new.overrides if rule in o.severity and o not in old.overrides]
        is_touched = fresh or any(rule in o.severity and o not in new.overrides for o in old.overrides)
        steps = Counter(
            (severity_of(rule, path, old), severity_of(rule, path, new))
            for path in (paths if is_touched else ())
        )
        lowered = {
            step: count
            for step, count in steps.items()
            if _WEIGHT[step[1]] < _WEIGHT[step[0]] and step != general
        }
        yield from (
            f"{quote(rule)} goes from {a} to {b} in {plural(count, 'file')}"
            for (a, b), count in lowered.items()
        )
        # An override that no file matches yet is a door left open.
        for override in () if lowered else fresh:
            if _WEIGHT[override.severity[rule]] < _WEIGHT[general[1]] and not any(
                o.files == override.files for o in old.overrides
            ):
                yield f"{quote(rule)} goes to {override.severity[rule]} for {join_words(map(quote, override.files))}"


def _is_no_looser(before: Derived | Policy, after: Derived | Policy) -> bool:
    """An edited expression cannot be told to be as strict, but a smaller tolerance can."""
    wording: dict[str, Any] = {
        n: "" for n in ("help", "message", "what", "severity", "is_users", "tolerance") if n in before._fields
    }
    if " ".join(repr(before._replace(**wording)).replace("\\n", " ").split()) != " ".join(
        repr(after._replace(**wording)).replace("\\n", " ").split()
    ):
        return False
    if (
        not (isinstance(before, Derived) and isinstance(after, Derived))
        or before.tolerance == after.tolerance
    ):
        return True
    old, new = (as_quantity(evaluate(check.tolerance or "0%", Scope())) for check in (before, after))
    return new.unit is old.unit and new.value < old.value


def _checks(old: RecordType, new: RecordType, configs: tuple[Config, Config]) -> Iterator[tuple[str, str]]:
    def is_lowered(rule: str, before: str, after: str) -> bool:
        levels = [
            _WEIGHT[severity_of(rule, "", config, own)]
            for config, own in zip(configs, (before, after), strict=True)
        ]
        return before != after and levels[1] < levels[0]

    for rule, noun, attribute in (("claim-derived", "check", "derived"), ("policy", "policy", "policies")):
        now = {check.name: check for check in getattr(new, attribute)}
        for check in getattr(old, attribute):
            if check.name not in now:
                yield "check", f"the {noun} {quote(check.name)} is dropped"
            elif is_lowered(rule, check.severity, now[check.name].severity):
                yield "severity", f"the {noun} {quote(check.name)} gets a lower severity"
            elif not _is_no_looser(check, now[check.name]):
                yield "check", f"the {noun} {quote(check.name)} is changed, and may let more through"
    for name, field in old.refs.items():
        if not (kept := new.refs.get(name)):
            yield "check", f"the references in {quote(name)} are no longer checked"
        elif is_lowered("ref-dangling", field.severity, kept.severity):
            yield "severity", f"the references in {quote(name)} get a lower severity"
        elif (
            field.acyclic > kept.acyclic or (set(kept.targets) - set(field.targets)) & configs[0].types.keys()
        ):
            yield "check", f"{quote(name)} may refer to more than before"
    for key in ("unique", "facts", "units"):
        for name in (name for name in getattr(old, key) if name not in getattr(new, key)):
            yield "check", f"{quote(name)} is dropped from `{key}`"
    for key in ("must_be_cited", "id_matches_file", "id_field", "type_field"):
        if getattr(old, key) and not getattr(new, key):
            yield "check", f"`{key.replace('_', '-')}` is dropped"
    if old.claims_field != new.claims_field:
        yield "check", f"the claims in {quote(old.claims_field)} are no longer read"


def _relaxed(old: Any, new: Any, at: FieldPath = ()) -> Iterator[FieldPath]:
    """Where a schema asks less than it did, or may. A new property, and any new demand, is no loosening."""
    if old == new or old in (True, {}) or new is False:
        return
    if not (isinstance(old, dict) and isinstance(new, dict)):
        is_alike = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
        yield from (
            (p for n, pair in enumerate(zip(old, new, strict=True)) for p in _relaxed(*pair, (*at, n)))
            if is_alike
            else [at]
        )
        return
    for keyword, value in old.items():
        here, now = (*at, keyword), new.get(keyword)
        if keyword in _SCHEMA_MAPS and isinstance(value, dict):
            kept = now if isinstance(now, dict) else {}
            is_closed = keyword[0] in "$d" or new.get("additionalProperties") is False
            pairs = ((name, item, kept.get(name, item if is_closed else {})) for name, item in value.items())
            yield from (
                place for name, before, after in pairs for place in _relaxed(before, after, (*here, name))
            )
        elif (
            keyword in _ANNOTATIONS
            or keyword.startswith("x-")
            or value == now
            or (value is False and keyword == "uniqueItems")
        ):
            continue
        elif keyword in ("required", "enum", "type") and now is not None:
            before, after = (set(map(repr, v if isinstance(v, list) else [v])) for v in (value, now))
            yield from [here] * bool(before - after if keyword == "required" else after - before)
        elif (
            type(value) in (int, Decimal)
            and isinstance(now, int | Decimal)
            and ("min" in keyword.lower() or "max" in keyword.lower())
        ):
            yield from [here] * ((now < value) == ("min" in keyword.lower()))
        else:
            yield from (
                [here]
                if keyword in ("not", "if", "const")
                else _relaxed(value, {} if now is None else now, here)
            )


def _schemas(old: SchemaSet, new: SchemaSet, types: list[str]) -> Iterator[str]:
    pairs: dict[tuple[str, str], None] = {}
    for name in (name for name in types if name in old.by_type):
        if name not in new.by_type:
            yield f"the type {quote(name)} loses its schema, {old.by_type[name]}"
        elif old.files != new.files or old.by_type[name] != new.by_type[name]:
            own, *shared = old.reached_from(old.by_type[name])
            pairs |= dict.fromkeys(
                [(own, new.by_type[name]), *((path, path) for path in shared if path in new.files)]
            )
    for before, after in pairs:
        if places := list(_relaxed(old.schema(before), new.schema(after))):
            where = join_words((quote(format_field(at) or "the top") for at in places), limit=4)
            yield f"{after} may let through what {'it' if before == after else before} refused, at {where}"


def _unchecked_files(old: Workspace, new: Workspace) -> Iterator[Loosening]:
    if wider := [glob for glob in new.config.exclude if glob not in old.config.exclude]:
        yield Loosening("exclude", f"`exclude` gains {join_words(map(quote, wider))}")
    if dropped := [path for path in old.files if path not in new.files and new.tree.exists(path)]:
        yield Loosening(
            "exclude",
            f"{plural(len(dropped), 'file')} will no longer be checked: {join_words(dropped, limit=4)}",
        )
    for folder in (folder for folder in old.config.data_folders if folder not in new.config.data_folders):
        yield Loosening("exclude", f"stray files in {quote(folder)} will no longer be reported")


def _declared_claims(old: Record, new: Record, ids: dict[str, str]) -> Iterator[Loosening]:
    """A claim whose stated figure is corrected is another claim."""

    def parts(record: Record, renamed: dict[str, str]) -> Iterator[tuple[str, str]]:
        for _, claim in claim_entries(record):
            entry = Entry("", "", "", "".join(f"{claim.get('expr')} {claim.get('tolerance', '')}".split()))
            for before, after in renamed.items():
                entry = entry.with_id(before, after)
            yield from (
                (f"{key.replace('_', ' ')} {claim[key]}", entry.value)
                for key in CLAIM_PARTS[1:]
                if key in claim
            )

    before, after = Counter(parts(old, ids)), Counter(parts(new, {}))
    edited, corrected = {stated for stated, _ in after - before}, Counter(text for _, text in after - before)
    spare = sum(
        count for (stated, _), count in (after - before).items() if stated not in dict(list(before - after))
    )
    for stated, text in before - after:
        is_replaced = stated not in edited and (corrected[text] or spare > 0)
        spare -= is_replaced
        if not is_replaced:
            yield Loosening("working", f"{new.key} drops or edits its claim that {quote(text)} {stated}")


def loosenings(
    base: Base, revision: Revision, loaded: Loaded, added_entries: list[Entry]
) -> Iterator[Loosening]:
    """A waiver with a reason is none."""
    if debts := [entry for entry in added_entries if not entry.reason.strip()]:
        yield Loosening(
            "baseline", f"the baseline gains {plural(len(debts), 'entry', 'entries')} with no reason"
        )
    old, new = base.workspace, loaded.workspace
    if old is None or not old.has_records:
        return
    configs = (old.config, new.config)
    ids = {before.partition("/")[2]: after.partition("/")[2] for before, after in revision.renamed.items()}
    for path, record in revision.earlier.items():
        yield from _declared_claims(record, loaded.corpus.record(loaded.corpus.by_path[path]), ids)
    yield from (Loosening("severity", text) for text in _severities(*configs, list(new.files)))
    in_use = {*old.files.values(), *new.files.values()}
    by_message: dict[tuple[str, str], list[str]] = {}
    for name, kind in old.config.types.items():
        if name not in new.config.types and (
            kind.is_users
            or name not in in_use
            or any(new.tree.exists(p) for p, t in old.files.items() if t == name)
        ):
            yield Loosening("type", f"the type {quote(name)} is dropped")
        for found in (
            _checks(kind, new.config.types[name], configs)
            if name in new.config.types and old.config != new.config
            else ()
        ):
            by_message.setdefault(found, []).append(name)
    yield from (
        Loosening(kind, f"{text}, for {join_words(names, limit=4)}")
        for (kind, text), names in by_message.items()
    )
    if old.config.ids_unique_across_types > new.config.ids_unique_across_types:
        yield Loosening("check", "ids need no longer be unique across types")
    types = [name for name in old.config.types if name in new.config.types]
    yield from (Loosening("schema", text) for text in _schemas(old.schemas, new.schemas, types))
    yield from _unchecked_files(old, new)
