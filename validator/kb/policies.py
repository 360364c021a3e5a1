"""Evaluates the configuration's assertions about a record."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.tree import Member, Name, Text, walk
from validator.calc.values import Value, as_list
from validator.config.definitions import Policy
from validator.items import strings
from validator.kb.scopes import RecordScope
from validator.model import FAILS, HOLDS, UNCHECKED, FieldPath, join_words, shorten

FILLED_IN = re.compile(r"\{([^{}]+)\}")


class PolicyVerdict(NamedTuple):
    """What a policy comes to. `message` is the policy's own if it fails, and the reason if it is unchecked."""

    verdict: str
    at: FieldPath = ()
    message: str = ""


@lru_cache(maxsize=256)
def fields_read(policy: Policy) -> frozenset[str] | None:
    """Returns the names of the fields that a policy may read of any record, or None if it may read every text."""
    names = {policy.field.partition(".")[0], policy.each}
    for text in (*policy.expressions, *FILLED_IN.findall(policy.message)):
        with suppress(CalcError):
            names |= {node.name for node in walk(parse(text)) if isinstance(node, Name | Member)}
            names |= {
                node.text.partition(".")[0]
                for node in walk(parse(text))
                if isinstance(node, Text) and policy.sees_change
            }
    return None if any("texts" in text for text in policy.expressions) else frozenset(names)


def _shown(value: Value) -> str:
    items = (item.own.key if isinstance(item, RecordScope) else item for item in as_list(value))
    return join_words(
        item.format(digits=12) if isinstance(item, Quantity) else shorten(str(item)) for item in items
    )


def _message(policy: Policy, scope: RecordScope) -> str:
    """Returns a policy's message, filled in. Braces that hold no expression with a value stay as they are."""

    def filled(found: re.Match[str]) -> str:
        with suppress(CalcError):
            return (not found[1].isdigit() and _shown(evaluate(found[1], scope))) or found[0]
        return found[0]

    return FILLED_IN.sub(filled, policy.message)


def may_apply(policy: Policy, root: RecordScope) -> bool:
    """Says whether a policy may apply to a record, as far as the record alone can tell."""
    try:
        is_open = not (policy.when and policy.has_own_condition)
        return any(is_open or evaluate(policy.when, scope) for scope in root.rows(policy.each))
    except CalcError:
        return True


def _texts_at_fault(policy: Policy, scope: RecordScope) -> Iterator[FieldPath]:
    """Yields the path of each text that fails an assertion about every text when it is tried alone."""
    evaluation = scope.evaluation
    try:
        evaluation.only_text = ()
        if not evaluate(policy.assertion, scope):
            return  # it fails with no text at all, so none is at fault
        for at, _ in strings(scope.own.value):
            evaluation.only_text = at
            if not evaluate(policy.assertion, scope):
                yield at
    finally:
        scope.evaluation.only_text = None


def _judge(policy: Policy, scope: RecordScope) -> Iterator[PolicyVerdict]:
    scope.evaluation.is_incomplete = False
    applies = not policy.when or evaluate(policy.when, scope)
    holds = not applies or evaluate(policy.assertion, scope)
    if scope.evaluation.is_incomplete and not (applies and holds):
        yield PolicyVerdict(UNCHECKED, message="a record that it reads is missing or unreadable")
    elif applies and holds:
        yield PolicyVerdict(HOLDS)
    elif applies:
        places: list[FieldPath] = []
        if not policy.field and "texts" in policy.assertion:
            places = list(_texts_at_fault(policy, scope))
        own = (*scope.at, *filter(None, policy.field.split(".")))
        for at in places or [own]:
            yield PolicyVerdict(FAILS, at, _message(policy, scope))


def verdicts(policy: Policy, root: RecordScope) -> Iterator[PolicyVerdict]:
    """Yields a policy's verdicts on a record, or on each of its rows, wherever the policy applies."""
    for scope in root.rows(policy.each):
        try:
            yield from _judge(policy, scope)
        except CalcError as error:
            yield PolicyVerdict(UNCHECKED, message=error.message)
