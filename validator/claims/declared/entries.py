"""Judges the entries of records' `claims` lists, each after the named claims that it reads."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, ExpressionLimit
from validator.calc.figure import ABOUT, AT_LEAST, AT_MOST, Figure
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.readings import AS_WRITTEN, BINARY, readings
from validator.calc.tree import Items, Member, Name, Number, Prefix, walk
from validator.calc.tree import Record as RecordRead
from validator.calc.values import Scope, Value, as_quantity
from validator.claims.claim import DECLARED, Claim, Evidence, Explanation, Input, Result
from validator.claims.compare import (
    EQUALS,
    TOO_ROUGH,
    OtherKind,
    allowed,
    compare,
    compare_sides,
    in_kind,
    require_same_dimension,
    with_tolerance,
)
from validator.claims.slips import familiar_slip
from validator.claims.solve import Solver
from validator.items import Item, Record, claim_entries
from validator.kb import reads
from validator.kb.declarations import expressions
from validator.kb.scopes import Evaluation, Inputs, RecordScope, Unresolved, described
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, Place, did_you_mean, quote, shorten
from validator.refs.names import ID
from validator.text.whole_figures import whole_figure

_RELATIONS = {"equals": EQUALS, "at_most": AT_MOST, "at_least": AT_LEAST}
_KEYS = ("name", "expr", *_RELATIONS, "tolerance", "note")
_HELP = "correct the stated value or an input; `kbcheck calc` tries an expression out"
_MOST_INHERITED_INPUTS = 20
_Key = tuple[str, int]  # the address of a record, and an index in its list


class Declaration(NamedTuple):
    """One entry of a record's list."""

    record: Record
    at: tuple[str, int]
    fields: dict[str, Any]

    def place(self, key: str) -> Place:
        """Returns where one of its keys stands, or where it does itself if it lacks that."""
        return Place(self.record.address, (*self.at, key) if key in self.fields else self.at)

    @property
    def text(self) -> str:
        """What it claims, on one line."""
        stated = (
            f" {relation} {self.fields[key]}" for key, relation in _RELATIONS.items() if key in self.fields
        )
        return f"{self.fields.get('expr', '')}{''.join(stated)}".strip()


class _List(NamedTuple):
    """A record's entries by index, and the index of each name."""

    declarations: dict[int, Declaration]
    named: dict[str, int]


class _Judged(NamedTuple):
    """`value` is that of its `expr`. It has a `loop` if it is the first claim of one."""

    result: Result
    value: Quantity | None
    inputs: Inputs
    loop: list[Declaration]


class _Misshapen(CalcError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _list_of(kb: Snapshot, address: str) -> _List:
    found, item = _List({}, {}), kb.by_address[address]
    reads.note(reads.FILE, item.path)
    if not kb.ties(item).declares_claims:
        return found
    record = kb.record(item)
    for index, fields in claim_entries(record):
        found.declarations[index] = Declaration(record, (record.type.claims_field, index), fields)
        name = fields.get("name")
        if isinstance(name, str) and name not in record.value:
            found.named.setdefault(name, index)
    return found


def _stated_figure(text: str) -> Figure | None:
    """Returns the figure or the range that a text is, or None if it is a calculation."""
    expression = parse(text)
    if isinstance(expression, Items):
        return whole_figure(text.strip())
    number = (
        expression.operand if isinstance(expression, Prefix) and expression.operator == "-" else expression
    )
    if not isinstance(number, Number):
        return None
    figure = Figure.of_field(number.written, number.unit)
    return figure.replace(sign="" if number is expression else "-", hedge=ABOUT if number.hedged else "")


def _has_units(expression: str, inputs: Inputs) -> bool:
    written = (
        node.unit.dimension for node in walk(parse(expression)) if isinstance(node, Number) and node.unit
    )
    return any(written) or any(quantity.unit or quantity.dimension for _, quantity in inputs.values())


def _check_shape(declaration: Declaration, named: dict[str, int]) -> None:
    fields = declaration.fields
    for name, value in fields.items():
        if name not in _KEYS:
            hint = did_you_mean(name, _KEYS) or "use `note` for remarks"
            raise _Misshapen(name, f"{quote(name)} is not a key of a claim; {hint}")
        if value is None or isinstance(value, list | dict | bool):
            raise _Misshapen(name, f"{quote(name)} must be text or a number")
    if "name" in fields and named.get(fields["name"]) != declaration.at[1]:
        raise _Misshapen("name", f"the name {quote(fields['name'])} is taken by a field or by another claim")
    if "expr" not in fields or not any(name in fields for name in ("name", *_RELATIONS)):
        raise _Misshapen("expr", "it needs `expr`, and `equals`, `at_most` or `at_least`")


def _verdict(
    fields: dict[str, Any], key: str, computed: Quantity, scope: RecordScope
) -> tuple[str, Explanation]:
    """Sets a claim's value against what one of its keys states. Raises `CalcError`."""
    text, relation = str(fields[key]), _RELATIONS[key]
    figure = _stated_figure(text)
    stated = (
        allowed(figure, scope.evaluation.reading, is_text=False)
        if figure
        else as_quantity(evaluate(text, scope))
    )
    caveat = ""
    if (
        stated.unit
        and stated.dimension
        and not computed.dimension
        and not _has_units(str(fields["expr"]), scope.evaluation.inputs)
    ):
        computed = computed.scaled(stated.unit.scale, stated.dimension)  # `7 * 128` equals `896 GB/s`
        caveat = "; only its number was checked, since no operand has its unit"
    if figure:
        with suppress(OtherKind):
            computed = in_kind(computed, figure)
    require_same_dimension(computed, stated)
    if "tolerance" in fields:
        tolerance = as_quantity(evaluate(str(fields["tolerance"]), Scope()))
        verdict = compare(Quantity(computed.value), with_tolerance(stated, tolerance), relation)
    elif relation != EQUALS:
        verdict = compare(computed, Quantity(stated.value), relation)  # a limit is not rounded
    else:
        verdict = compare(computed, stated) if figure else compare_sides(computed, stated)
    calculation = f"{_shown(fields)} is {computed.format(stated.unit, 6)}"
    said = shorten(text) if stated.unit or not stated.dimension else f"{shorten(text)} ({stated.format()})"
    if relation != EQUALS:
        said = f"{relation} {said}"
    if verdict == FAILS:
        hint = familiar_slip(computed, stated) if relation == EQUALS else ""
        return verdict, Explanation(f"{calculation}, not {said}", hint, _HELP)
    if verdict == UNCHECKED:
        return verdict, Explanation(f"{calculation}, not {said}; but {TOO_ROUGH}")
    return verdict, Explanation(
        (calculation if relation == EQUALS else f"{calculation}, which is {said}") + caveat
    )


def _shown(fields: dict[str, Any]) -> str:
    return quote(" ".join(str(fields["expr"]).split()))


class DeclaredClaims:
    """The declared claims of one snapshot. Each is judged once, when it is first asked for."""

    def __init__(self, kb: Snapshot) -> None:
        self._kb = kb
        self._solver: Solver[_Key, _Judged] = Solver(self._needs, self._judge, self._refuse)

    def _list(self, address: str) -> _List:
        return self._kb.remembered(_list_of, address)

    def _declaration(self, key: _Key) -> Declaration:
        return self._list(key[0]).declarations[key[1]]

    def _named(self, address: str, name: str) -> _Key | None:
        index = self._list(address).named.get(name)
        return None if index is None else (address, index)

    def _needs(self, key: _Key) -> Iterator[_Key]:
        for part, expression in expressions(self._declaration(key).fields):
            for node in walk(expression):
                found = None
                if isinstance(node, Name):
                    found = self._named(key[0], node.name)
                elif isinstance(node, Member) and isinstance(node.owner, RecordRead):
                    kind, records, _ = self._kb.resolve_anywhere(node.owner.reference)
                    found = self._named(records[0].address, node.name) if kind == ID else None
                if found and (found != key or part == "expr"):
                    yield found

    def named_value(self, record: Record, name: str, evaluation: Evaluation) -> Value | None:
        """Returns the value of a record's named claim, or None if it has no claim of that name."""
        if not (key := self._named(record.address, name)):
            return None
        judged = self._solver.value(key)
        if judged.value is None:
            raise Unresolved(f"the claim {quote(name)} of {record.key} has no value")
        evaluation.inputs[self._declaration(key).place("expr")] = (name, judged.value)
        evaluation.inputs.update(itertools.islice(judged.inputs.items(), _MOST_INHERITED_INPUTS))
        return judged.value

    def _result(self, key: _Key, part: str, verdict: str, explanation: Explanation, inputs: Inputs) -> Result:
        declaration = self._declaration(key)
        claim = Claim(DECLARED, declaration.place(part), None, Evidence.DECLARED, text=declaration.text)
        claim.equation = str(declaration.fields.get("expr", ""))
        return Result(
            claim, verdict, lambda: explanation, lambda: [Input(*each) for each in described(inputs)]
        )

    def _refuse(self, key: _Key, loop: list[_Key]) -> _Judged:
        result = self._result(key, "expr", UNCHECKED, Explanation("it is part of a cycle"), {})
        return _Judged(result, None, {}, list(map(self._declaration, loop)))

    def _judge(self, key: _Key) -> _Judged:
        """A source may print GiB for a figure in GB, and 128K for 131,072."""
        judged = self._judge_in(key, AS_WRITTEN)
        if judged.result.verdict == FAILS and judged.result.printings:
            others = (self._judge_in(key, reading) for reading in readings(BINARY)[1:])
            return next((each for each in others if each.result.verdict == HOLDS), judged)
        return judged

    def _judge_in(self, key: _Key, reading: int) -> _Judged:
        declaration = self._declaration(key)
        fields = declaration.fields
        value: Quantity | None = None

        def named(record: Record, name: str, evaluation: Evaluation) -> Value | None:
            # What it states may name the claim itself.
            is_own = value is not None and self._named(record.address, name) == key
            return value if is_own else self.named_value(record, name, evaluation)

        evaluation = Evaluation(self._kb, named=named, has_own_units=True, reading=reading)
        scope = RecordScope(declaration.record, evaluation)
        part, is_past_limit = "expr", False  # the key that a finding points at
        try:
            _check_shape(declaration, self._list(key[0]).named)
            value = as_quantity(evaluate(str(fields["expr"]), scope))
            verdict = UNCHECKED
            explanation = Explanation(
                f"{_shown(fields)} is {value.format(digits=6)}; no value is stated for it"
            )
            found = {}
            for part in (name for name in _RELATIONS if name in fields):
                found[part] = _verdict(fields, part, value, scope)
                if found[part][0] == FAILS:
                    break
            if found:
                part = max(reversed(found), key=lambda name: (HOLDS, UNCHECKED, FAILS).index(found[name][0]))
                verdict, explanation = found[part]
            if verdict == HOLDS:
                part = "expr"
        except (Unresolved, ExpressionLimit) as error:
            verdict, explanation = UNCHECKED, Explanation(error.message)
            is_past_limit = isinstance(error, ExpressionLimit)
        except CalcError as error:
            part = error.key if isinstance(error, _Misshapen) else part
            verdict, explanation = (
                FAILS,
                Explanation(f"the claim cannot be evaluated: {error.message}", help=error.help or _HELP),
            )
        result = self._result(key, part, verdict, explanation, evaluation.inputs)
        result.is_past_limit = is_past_limit
        result.printings = list(evaluation.printings.values())
        return _Judged(result, value, evaluation.inputs, [])

    def _judged(self, item: Item) -> list[_Judged]:
        keys = [(item.address, index) for index in self._list(item.address).declarations]
        self._solver.solve(keys)
        return list(map(self._solver.value, keys))

    def results(self, item: Item) -> list[Result]:
        """Returns the result of each entry of a record's list."""
        return [judged.result for judged in self._judged(item)]

    def loops(self, item: Item) -> list[list[Declaration]]:
        """Returns each cycle that starts at one of a record's claims, round to that claim again."""
        return [judged.loop for judged in self._judged(item) if judged.loop]
