"""Evaluates an expression against the records."""

import itertools
from collections.abc import Iterable

from validator.calc.evaluate import evaluate
from validator.calc.parser import parse
from validator.calc.tree import Call, Expression, walk
from validator.calc.tree import Record as RecordRead
from validator.calc.values import Value
from validator.claims.claim import flattened
from validator.claims.declared.entries import DeclaredClaims
from validator.claims.working.equations import Workings
from validator.claims.working.operands import names_read
from validator.engine.locate import Locator
from validator.items import UP_TO_TIES
from validator.kb.known_fields import require_known_fields
from validator.kb.scopes import CommandScope, Evaluation, described
from validator.kb.snapshot import Snapshot
from validator.model import KbcheckError, Place
from validator.query.subjects import loaded_for
from validator.workspace.loading import load
from validator.workspace.opening import Root, opened
from validator.workspace.store import RunSettings

_MOST_INPUTS = 20


def _located(kb: Snapshot, inputs: Iterable[tuple[Place, str]]) -> list[str]:
    held = ((kb.held(place), note) for place, note in itertools.islice(inputs, _MOST_INPUTS))
    return [f"{each.path}:{each.line}: {each.message}" for each in Locator(kb.read).related(held)]


def _among_working(root: Root, text: str, subject: str, settings: RunSettings) -> tuple[Value, list[str]]:
    with loaded_for(root, [subject], frozenset({"claim-working"}), settings) as (loaded, items):
        owners = [each for each in items if each.subject == each.path]
        if len(owners) != 1 or not owners[0].readable:
            raise KbcheckError(f"{subject} is not one record or document that can be read")
        value, run = loaded.kb.shared(Workings).evaluate(owners[0].address, text)
        return value, _located(loaded.kb, ((each.place, each.note) for each in flattened(run.all_inputs())))


def _reads_records(node: Expression) -> bool:
    return isinstance(node, RecordRead) or (isinstance(node, Call) and node.function in ("all", "records"))


def calculate(
    root: Root, text: str, settings: RunSettings, subject: str | None = None
) -> tuple[Value, list[str]]:
    """Returns an expression's value and its inputs. Records are loaded only if it names one, or has a `subject`."""
    expression = parse(text)
    if subject is not None:
        return _among_working(root, text, subject, settings)
    if not any(map(_reads_records, walk(expression))):
        return evaluate(text, CommandScope(Evaluation())), []
    with opened(root) as (workspace, _):
        kb = load(workspace, frozenset({"claim-declared"}), settings, ahead=UP_TO_TIES).kb
        evaluation = Evaluation(kb, named=DeclaredClaims(kb).named_value, has_own_units=True)
        value = evaluate(text, CommandScope(evaluation))
        if evaluation.rests_on_all:
            require_known_fields(kb, expression, [name for _, name in names_read(text)])
        return value, _located(kb, described(evaluation.inputs))
