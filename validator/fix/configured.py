"""Finds where the configuration names a record or a file, and keeps its checks working through a rename."""

from collections.abc import Iterator

from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.tree import Call, Expression, Member, Name, Record, Text, walk
from validator.config.definitions import FILLED_IN, Config
from validator.config.globs import matches
from validator.fix.moving import read
from validator.fix.outcome import Renaming
from validator.fix.rewrite import Rewrite
from validator.items import Item, strings
from validator.model import FileChange, KbcheckError, Place, format_field, quote
from validator.refs.names import ID
from validator.refs.uses import CLAIM, Use
from validator.syntax.document import Document
from validator.syntax.edits import Replace, apply_edits
from validator.syntax.encoding import decode, encode_like
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError
from validator.workspace.loading import Loaded
from validator.workspace.root import PYPROJECT
from validator.workspace.settings import read_settings
from validator.workspace.tree import Tree

_TABLES_OF_EXPRESSIONS = frozenset(("policy", "derived", "facts", "own-units"))


def _expressions(tree: Tree) -> Iterator[tuple[Place, list[Expression]]]:
    """Yields the place and the nodes of each expression in the configuration's file. A message's are in braces."""
    settings = read_settings(tree)
    for at, text in strings(settings.tables):
        if _TABLES_OF_EXPRESSIONS.isdisjoint(at):
            continue
        for start, end in ((0, len(text)), *(found.span(1) for found in FILLED_IN.finditer(text))):
            try:
                yield Place(settings.path, at, (start, end)), list(walk(parse(text[start:end])))
            except CalcError:
                continue  # it is plain text


def configured_uses(loaded: Loaded, old: Item) -> Iterator[Use]:
    """Yields each `[[record]]` that an expression of the configuration reads. `old` stands in as its source."""
    for place, nodes in _expressions(loaded.workspace.tree):
        start = place.span[0] if place.span else 0
        for node in nodes:
            if isinstance(node, Record):
                own = place._replace(span=(start + node.span[0], start + node.span[1]))
                yield Use(old, CLAIM, own, node.reference, loaded.kb.resolve_anywhere(node.reference))


def configuration_change(tree: Tree, rewrites: list[Rewrite]) -> list[FileChange]:
    """Returns the change, if any, that makes these rewrites of `configured_uses`."""
    if not rewrites:
        return []
    path = rewrites[0].use.place.address
    before = read(tree, path)
    document = Document(path, decode(before))
    try:
        is_nested = set(document.value) == {"tool"} or path == PYPROJECT
        top = ("tool", "kbcheck") if is_nested else ()
        edits = [
            Replace((*top, *(use.place.at or ())), values[0], use.place.span) for use, values, *_ in rewrites
        ]
        return [FileChange(path, before, encode_like(before, apply_edits(document, edits)))]
    except (EditError, ReadError) as error:
        raise KbcheckError(f"{path}: {error}; nothing was changed") from None


def _require_same_reads(before: Loaded, after: Loaded, renaming: Renaming) -> None:
    uses = zip(configured_uses(before, renaming.old), configured_uses(after, renaming.old), strict=False)
    for was, now in uses:
        if was.resolution.kind != ID:
            continue
        key = was.resolution.records[0].key or ""
        if now.resolution.kind != ID or now.resolution.records[0].key != renaming.moved(key):
            raise KbcheckError(
                f"[[{was.value}]] in {quote(format_field(was.place.at or ()))} of {was.place.address} "
                f"would no longer mean {key}; nothing was changed",
                f"write [[{key}]] there, or choose another name",
            )


def _require_no_quoted_id(loaded: Loaded, renaming: Renaming) -> None:
    """Raises `KbcheckError` if an expression reads ids, and has the old one in quotes but not the new one.

    Such a text may be a mere word, so it is not rewritten. Left as it is, it could switch the check off.
    """
    old, types = renaming.old, loaded.kb.config.types
    new_id = renaming.new_name.partition("/")[2]
    fields = [
        name for kind in types.values() for name, field in kind.refs.items() if old.type in field.targets
    ]
    holding_ids = {name.rpartition(".")[2] for name in (*fields, types[old.type].id_field)}
    for place, nodes in _expressions(loaded.workspace.tree):
        texts = {node.text for node in nodes if isinstance(node, Text)}
        names = {node.name for node in nodes if isinstance(node, Name | Member)}
        looks_up = any(isinstance(node, Call) and node.function == "named" for node in nodes)
        if old.id in texts and new_id not in texts and (looks_up or names & holding_ids):
            raise KbcheckError(
                f"{quote(format_field(place.at or ()))} of {place.address} has {quote(old.id)} in quotes, "
                f"which would no longer match {old.key}; nothing was changed",
                f"let that expression take {quote(new_id)} too, and run this again",
            )


def _require_same_overrides(config: Config, old: str, new: str) -> None:
    for override in config.overrides:
        if old in override.files and not matches(override.files, new):
            raise KbcheckError(
                f"`overrides.files` names {old}, whose severities would not follow it; nothing was changed",
                f"add {new} there, and run this again",
            )


def require_checks_kept(before: Loaded, after: Loaded, renaming: Renaming) -> None:
    """Raises `KbcheckError` if a setting that names a record or a file would lose hold of it."""
    if not renaming.is_merge:
        _require_same_overrides(before.kb.config, renaming.old.path, renaming.new_path)
    if renaming.old.type:
        _require_same_reads(before, after, renaming)
        _require_no_quoted_id(before, renaming)
