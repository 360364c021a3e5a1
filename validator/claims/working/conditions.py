"""Judges a line of working such as `need <= card`, which stands for words such as "fits"."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.calc import tree
from validator.calc.evaluate import evaluate, evaluate_part
from validator.calc.exact import CalcError, MissingInput
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.values import Absent, Scope
from validator.claims.claim import WORKING, Claim, Evidence, Explanation, Result, unchecked
from validator.claims.working.equations import Workings
from validator.claims.working.judging import Refused
from validator.claims.working.lines import Broken, Condition
from validator.claims.working.operands import Run, Way, WorkingScope
from validator.claims.working.sheet import Sheet
from validator.kb.scopes import Unresolved
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place, join_words, quote

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")
_HELP = "correct a figure, or else the words that the condition stands for, and then the condition"


class JudgedCondition(NamedTuple):
    """A condition's result. `pairs` are the places of two figures that it sets against each other, each alone on its side."""

    result: Result
    pairs: list[tuple[Place, Place]]


def _comparisons(node: tree.Expression) -> Iterator[tuple[tree.Expression, tree.Expression]]:
    """Yields the two sides of each comparison. Raises `Refused` for a part that compares nothing."""
    symbol = node.rest[0][0] if isinstance(node, tree.Chain) else ""
    if isinstance(node, tree.Prefix) and node.operator == "not":
        yield from _comparisons(node.operand)
    elif isinstance(node, tree.Chain) and symbol in ("and", "or"):
        for part in (node.first, *(operand for _, operand in node.rest)):
            yield from _comparisons(part)
    elif isinstance(node, tree.Chain) and symbol in _COMPARISONS and len(node.rest) == 1:
        yield node.first, node.rest[0][1]
    elif symbol in _COMPARISONS:
        raise Refused("a comparison has two sides", "join several with `and`, as in `a < b and b < c`")
    else:
        raise Refused("this condition compares nothing", "write two sides, as in `need <= card`")


def _is_alone(node: tree.Expression) -> bool:
    return isinstance(node, tree.Name) or (
        isinstance(node, tree.Member) and isinstance(node.owner, tree.Record)
    )


class _Judge:
    def __init__(self, kb: Snapshot, sheet: Sheet) -> None:
        self._kb, self._sheet = kb, sheet

    def _scope(self) -> tuple[Scope, Run]:
        run = Run(self._kb, self._kb.shared(Workings), Way())
        return WorkingScope(run, self._sheet.home_of(""), self._sheet.owner.path), run

    def _side(self, node: tree.Expression) -> tuple[str, Place | None]:
        """Returns a side's value in words, and its place if it is one figure. A missing side is no false one."""
        scope, run = self._scope()
        value = evaluate_part(node, scope)
        if isinstance(value, Absent):
            raise MissingInput(value.explain())
        inputs = run.all_inputs()
        place = inputs[0].place if _is_alone(node) and len(inputs) == 1 else None
        return value.format(digits=12 if value.unit else 6) if isinstance(value, Quantity) else "", place

    def judged(self, condition: Condition, claim: Claim) -> JudgedCondition:
        """Raises `CalcError` if the condition has no value."""
        sides = [tuple(map(self._side, pair)) for pair in _comparisons(parse(condition.expression))]
        scope, run = self._scope()
        is_true = bool(evaluate(condition.expression, scope))
        if not run.input_count:
            raise Refused(
                "this condition rests on no hole and no field", "write it over the names of figures"
            )
        compared = join_words(f"{left} against {right}" for (left, _), (right, _) in sides if left and right)
        calculation = f"{quote(condition.expression)} is {'true' if is_true else 'false'}"
        explanation = Explanation(f"{calculation}: {compared}" if compared else calculation, help=_HELP)
        result = Result(claim, HOLDS if is_true else FAILS, lambda: explanation, run.all_inputs)
        result.printings = list(run.printings.values())
        return JudgedCondition(result, [(left, right) for (_, left), (_, right) in sides if left and right])


def judge_conditions(kb: Snapshot, sheet: Sheet) -> tuple[list[JudgedCondition], list[Broken]]:
    """Returns the results of a working file's conditions, and those that cannot be evaluated."""
    judged, broken = [], []
    for condition in sheet.conditions:
        text = condition.expression
        claim = Claim(WORKING, sheet.place(condition.span), None, Evidence.DECLARED, text=text, equation=text)
        try:
            judged.append(_Judge(kb, sheet).judged(condition, claim))
        except CalcError as error:
            judged.append(JudgedCondition(unchecked(claim, error.message), []))
            if isinstance(error, Refused):
                broken.append(Broken(condition.span, error.message, error.help))
            elif not isinstance(error, Unresolved):
                help = error.help or "`kbcheck calc --record PATH EXPRESSION` tries one out among these names"
                broken.append(
                    Broken(condition.span, f"this condition cannot be evaluated: {error.message}", help)
                )
    return judged, broken
