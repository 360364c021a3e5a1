"""Chooses what to do about each broken reference: what the data forces, or what a person decided."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from validator.fix.rewrite import Rewrite
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, KbcheckError, Place, join_words, quote, with_article
from validator.refs.names import CODENAME, FORCED, ID, WRONG_TYPE
from validator.refs.uses import FIELD, MISPLACED, Use
from validator.rules.ref_codename import schema_allows_move, sibling_of
from validator.rules.references import candidate_ids, target_types, wanted
from validator.schema.schema_set import PACKAGED, SchemaSet
from validator.syntax.edits import AddField, apply_edits
from validator.syntax.encoding import encode_like
from validator.syntax.formats import EditError

_SIBLING_SCHEMA = {"type": "array", "items": {"type": "string"}}


def wants_move(use: Use) -> bool:
    """Says whether a value belongs in the sibling field: a codename among ids, or an id among codenames."""
    is_misplaced = use.resolution.kind == MISPLACED or (
        use.resolution.kind == CODENAME and not use.resolution.is_also_name
    )
    return use.via == FIELD and is_misplaced and bool(sibling_of(use))


def forced_rewrite(use: Use, kb: Snapshot) -> Rewrite | None:
    """Returns the one repair that the data forces for a broken reference, or None if there is none."""
    if use.resolution.kind == FORCED and not use.is_link:
        return Rewrite(use, candidate_ids(use, kb))
    if wants_move(use) and schema_allows_move(use, kb):
        values = candidate_ids(use, kb) if use.resolution.kind == MISPLACED else (use.value.strip(),)
        return Rewrite(use, values, sibling_of(use))
    return None


def chosen_rewrite(use: Use, targets: Sequence[str], kb: Snapshot) -> Rewrite:
    """Returns the rewrite that points a reference at the targets that a person chose.

    Raises `KbcheckError` for a target that is missing or that the field does not take.
    """
    types, values = target_types(use, kb), []
    for target in targets:
        if use.field and use.field.ids_in and kb.names.codename_span(target, types) is not None:
            values.append(target)
            continue
        resolution = kb.names.resolve(target, types)
        record = resolution.records[0] if resolution.records else None
        is_exact = resolution.kind == ID or (resolution.kind == FORCED and kb.names.by_path(target) is record)
        if record and is_exact and not (use.field and use.field.ids_in):
            values.append(kb.names.reference_to(record, types))
        elif record and (resolution.kind == WRONG_TYPE or is_exact):
            takes = "a codename" if use.field and use.field.ids_in else with_article(wanted(use))
            raise KbcheckError(
                f"{quote(target)} is {with_article(record.type)}, but {quote(use.value)} in {use.source.path} must become {takes}"
            )
        else:
            near = [item.id for item in resolution.records] or kb.names.suggestions(target, types)
            raise KbcheckError(
                f"no {wanted(use)} has the id {quote(target)}",
                f"did you mean {join_words(near, 'or')}?" if near else "",
            )
    return Rewrite(use, tuple(values))


def choose(use: Use, decisions: Mapping[str | Place, Sequence[str]], kb: Snapshot) -> Rewrite | None:
    """Returns the rewrite that a person decided on, or else the one that the data forces, or None.

    A decision is keyed by value, or by the place of one use.
    """
    for key in (use.place, use.value):
        if key in decisions:
            return chosen_rewrite(use, decisions[key], kb)
    return forced_rewrite(use, kb)


def _declarations(schema: Any, field: str, at: FieldPath = ()) -> Iterator[FieldPath]:
    members = schema.items() if isinstance(schema, dict) else enumerate(schema)
    for step, value in members:
        if step == "properties" and isinstance(value, dict) and field in value:
            yield (*at, step, field)
        if isinstance(value, dict | list):
            yield from _declarations(value, field, (*at, step))


def extend_schemas(uses: Iterable[Use], kb: Snapshot) -> SchemaSet:
    """Returns the schemas, with each missing sibling field declared next to the field that needs it."""
    schemas = kb.schemas
    needs = {
        (use.source.type, use.field.name.rpartition(".")[2], sibling_of(use))
        for use in uses
        if use.field and wants_move(use) and not schema_allows_move(use, kb)
    }
    for type_name, field, sibling in sorted(needs):
        own = schemas.by_type[type_name]
        for path in dict.fromkeys([own, *schemas.used_by(type_name)]):
            document = schemas.document(path)
            at = (
                min(_declarations(document.value, field), key=len, default=None)
                if document.value not in (True, False)
                else None
            )
            if at is None or path.startswith(PACKAGED) or document.root.find((*at[:-1], sibling))[2]:
                continue
            try:
                text = apply_edits(document, [AddField(at, sibling, _SIBLING_SCHEMA)])
            except EditError as error:
                raise KbcheckError(
                    f"{path}: cannot add {quote(sibling)}: {error}", "add the property by hand"
                ) from None
            schemas = SchemaSet(
                schemas.files | {path: encode_like(schemas.files[path], text)}, schemas.by_type
            )
            break
    return schemas
