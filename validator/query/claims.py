"""Lists claims whatever their verdict, and evaluates an expression against the records."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.tree import Number, walk
from validator.calc.tree import Record as RecordRead
from validator.calc.values import Value
from validator.claims.declared.entries import DeclaredClaims
from validator.engine.gate import active_rules, within
from validator.engine.locate import LocatedClaim, Locator
from validator.items import WORKING, Item
from validator.kb.scopes import CommandScope, Reads
from validator.kb.snapshot import Snapshot
from validator.model import KbcheckError, Place, plural
from validator.query.lookup import find_record
from validator.rules import RULES, expand
from validator.workspace.loading import Loaded, RunSettings, load, load_whole
from validator.workspace.opening import Root, opened
from validator.workspace.root import find_root, relative_path


@contextmanager
def loaded_for(
    root: Root, subjects: Sequence[str], rules: frozenset[str], settings: RunSettings
) -> Iterator[tuple[Loaded, list[Item]]]:
    """With the files that the given ids and paths stand for, or all."""
    folder = find_root(root, subjects)
    paths = {
        name: None for name in subjects if os.path.lexists(os.path.join(folder, relative_path(folder, name)))
    }
    with opened(folder, list(paths)) as (workspace, scopes):
        loaded = load_whole(workspace, active_rules(rules, workspace.config) or rules, settings)
        records = [find_record(loaded.kb, name) for name in subjects if name not in paths]
        yield (
            loaded,
            [
                item
                for item in loaded.kb.items
                if not subjects
                or (paths and within(item.path, scopes))
                or any(
                    record.address == item.address or record.path + WORKING == item.path for record in records
                )
            ],
        )


def list_claims(
    root: Root, subjects: Sequence[str], settings: RunSettings
) -> tuple[list[LocatedClaim], list[str]]:
    """The claims of the given ids and paths (or of everything), and notices."""
    with loaded_for(root, subjects, expand(["claim"]), settings) as (loaded, files):
        unread = [
            item.path for item in files if any(RULES[fault.rule].is_about_reading for fault in item.faults)
        ]
        notices = (
            [f"{plural(len(unread), 'file')} could not be read in full: {', '.join(unread[:5])}"]
            if unread
            else []
        )
        claims = loaded.session.claims({item.path for item in files}, settings.progress)
        chosen = {(item.path, item.key) for item in files}
        many = {item.path for item in files if item.is_one_of_many}
        return [
            each for each in claims if each.path not in many or (each.path, each.record) in chosen
        ], notices


def _evaluated(text: str, reads: Reads) -> Value:
    """An expression that gives a field its unit by hand, as in `value * 1 tok/s`, does not get it a second time."""
    by_hand = any(
        isinstance(node, Number) and node.unit and node.written.value == 1 for node in walk(parse(text))
    )
    reads.has_own_units = not by_hand
    try:
        return evaluate(text, CommandScope(reads))
    except CalcError:
        reads.has_own_units = by_hand
        return evaluate(text, CommandScope(reads))


def _located(kb: Snapshot, inputs: Iterable[tuple[Place, str]]) -> list[str]:
    held = ((kb.held(place), note) for place, note in inputs)
    return [f"{each.path}:{each.line}: {each.message}" for each in Locator(kb.read).related(held)]


def _among_working(root: Root, text: str, subject: str, settings: RunSettings) -> tuple[Value, list[str]]:
    from validator.claims.working.solver import Solver

    with loaded_for(root, [subject], frozenset({"claim-working"}), settings) as (loaded, files):
        owners = [each for each in files if each.subject == each.path]
        item = owners[0] if len(owners) == 1 else None
        if not (item and item.readable):
            raise KbcheckError(f"{subject} is not one record or document that can be read")
        value, run = loaded.kb.shared(Solver).run(item.address, text)
        return value, _located(loaded.kb, run.all_inputs().items())


def calculate(
    root: Root, text: str, settings: RunSettings, subject: str | None = None
) -> tuple[Value, list[str]]:
    """An expression's value and its inputs. Records are loaded only if it names one, or has a `subject`."""
    expression = parse(text)
    if subject is not None:
        return _among_working(root, text, subject, settings)
    if not any(isinstance(node, RecordRead) for node in walk(expression)) and "records(" not in text:
        return evaluate(text, CommandScope(Reads())), []
    with opened(root) as (workspace, _):
        kb = load(workspace, frozenset({"claim-declared"}), settings).kb
        declared = DeclaredClaims(kb)
        declared.judge_all()
        reads = Reads(kb, declared.named_value)
        value = _evaluated(text, reads)
        return value, _located(kb, reads.described())
