"""Evaluates the configuration's assertions about a record."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.tree import Member, Name, Text, walk
from validator.calc.values import Value, as_list
from validator.config.definitions import FILLED_IN, Policy
from validator.items import strings
from validator.kb.gaps import Gap, UnexplainedGap, non_rows, truth
from validator.kb.scopes import Evaluation, RecordScope
from validator.model import FAILS, HOLDS, UNCHECKED, FieldPath, join_words, shorten

_READS_ALL = re.compile(r"texts|\bin\s+(?:record|before)\b(?!\.)")


class PolicyVerdict(NamedTuple):
    """What a policy comes to. `message` is the policy's own if it fails, and the reason if it is unchecked.

    One that is unchecked for a reason that no finding gives `is_stuck`.
    """

    verdict: str
    at: FieldPath = ()
    message: str = ""
    is_stuck: bool = False


@lru_cache(maxsize=256)
def fields_read(policy: Policy) -> frozenset[str] | None:
    """Returns the names of the fields that a policy may read of any record, or None if it may read every text."""
    names = {policy.field.partition(".")[0], policy.each, policy.each.partition(".")[0]}
    for text in (*policy.expressions, *FILLED_IN.findall(policy.message)):
        with suppress(CalcError):
            names |= {node.name for node in walk(parse(text)) if isinstance(node, Name | Member)}
            names |= {
                node.text.partition(".")[0]
                for node in walk(parse(text))
                if isinstance(node, Text) and policy.sees_change
            }
    reads_all = policy.each.startswith("*") or any(map(_READS_ALL.search, policy.expressions))
    return None if reads_all else frozenset(names)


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
    if any(non_rows(root.own, policy.each)):
        return True
    try:
        is_open = not (policy.when and policy.has_own_condition)
        return any(is_open or evaluate(policy.when, scope) for scope in root.rows(policy.each))
    except CalcError:
        return True


class _MentioningNothing(RecordScope):
    """A record whose text is taken to name no other. Any other question about other records is an error."""

    def look_up(self, function: str, arguments: list[Value]) -> Value:
        return [] if function == "mentioned" else super().look_up(function, arguments)


def holds_if_nothing_is_mentioned(policy: Policy, root: RecordScope) -> bool:
    """Says whether a policy applies and holds, provided that the record's text names no other, as most do not."""
    if policy.each or policy.when or policy.sees_change or "today" in policy.assertion:
        return False
    with suppress(CalcError):
        scope = _MentioningNothing(root.own, Evaluation(sees_change=True))
        return (
            "mentioned" in policy.assertion
            and "records" not in policy.assertion
            and bool(evaluate(policy.assertion, scope))
        )
    return False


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


def _holds(policy: Policy, scope: RecordScope, is_explained: Callable[[Gap], bool]) -> bool | None:
    """Returns whether a policy holds, or None if it does not apply. Raises `CalcError` for a gap that is explained."""
    scope.evaluation.is_incomplete = False
    with suppress(CalcError):
        applies = not policy.when or evaluate(policy.when, scope)
        holds = bool(evaluate(policy.assertion, scope)) if applies else None
        if holds or not scope.evaluation.is_incomplete:
            return holds
    gaps = []

    def noted(gap: Gap) -> bool:
        gaps.append(gap)
        return is_explained(gap)

    is_subject = truth(parse(policy.when), scope, noted) if policy.when else True
    if is_subject is False:
        return None
    if is_subject and (holds := truth(parse(policy.assertion), scope, noted)) is not None:
        return holds
    raise CalcError(gaps[0].reason)


def _failures(policy: Policy, scope: RecordScope, own: FieldPath) -> list[PolicyVerdict]:
    places: list[FieldPath] = []
    if not policy.field and "texts" in policy.assertion:
        with suppress(CalcError):
            places = list(_texts_at_fault(policy, scope))
    return [PolicyVerdict(FAILS, at, _message(policy, scope)) for at in places or [own]]


def verdicts(
    policy: Policy, root: RecordScope, is_explained: Callable[[Gap], bool]
) -> Iterator[PolicyVerdict]:
    """Yields a policy's verdicts on a record, or on each of its rows, wherever the policy applies."""
    for gap in non_rows(root.own, policy.each):
        yield PolicyVerdict(UNCHECKED, gap.place_in(root.own) or (), gap.reason, not is_explained(gap))
    for scope in root.rows(policy.each):
        own = (*scope.at, *filter(None, policy.field.split(".")))
        try:
            holds = _holds(policy, scope, is_explained)
        except UnexplainedGap as stuck:
            yield PolicyVerdict(
                UNCHECKED, stuck.gap.place_in(root.own) or own, stuck.gap.reason, is_stuck=True
            )
        except CalcError as error:
            yield PolicyVerdict(UNCHECKED, own, error.message)
        else:
            if holds:
                yield PolicyVerdict(HOLDS)
            elif holds is False:
                yield from _failures(policy, scope, own)
