"""Evaluates the entries of records' `claims` lists, each after the named claims that feed it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError, ExpressionLimit
from validator.calc.figure import BINARY_K
from validator.calc.judging import OtherKind, in_kind, span_of
from validator.calc.parser import parse
from validator.calc.quantity import Quantity
from validator.calc.rounding import HEDGE_SLACK
from validator.calc.tree import Chain, Member, Name, Number, Prefix, walk
from validator.calc.tree import Record as RecordRead
from validator.calc.values import Scope, Value, as_quantity
from validator.calc.verdict import (
    AT_LEAST,
    AT_MOST,
    EQUALS,
    familiar_slip,
    require_same_dimension,
    satisfies,
    with_tolerance,
)
from validator.items import Record, claim_entries
from validator.kb.declarations import expressions
from validator.kb.graph import cycles, dependency_order
from validator.kb.scopes import Reads, RecordScope, Unresolved
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, UNCHECKED, Place, did_you_mean, quote, shorten
from validator.refs.names import ID
from validator.text.whole_figures import whole_figure

_RELATIONS = {"equals": EQUALS, "at_most": AT_MOST, "at_least": AT_LEAST}
_KEYS = ("name", "expr", *_RELATIONS, "tolerance", "note")
_OTHER_READINGS = ((False, 0), (True, BINARY_K), (False, BINARY_K))
_Key = tuple[str, int]


class Entry(NamedTuple):
    address: str
    record: str
    at: tuple[str, int]
    fields: dict[str, Any]

    def place(self, key: str) -> Place:
        return Place(self.address, (*self.at, key) if key in self.fields else self.at)

    @property
    def text(self) -> str:
        stated = (
            f" {relation} {self.fields[key]}" for key, relation in _RELATIONS.items() if key in self.fields
        )
        return f"{self.fields.get('expr', '')}{''.join(stated)}".strip()


class Result(NamedTuple):
    entry: Entry
    place: Place
    verdict: str
    working: str
    hint: str
    reads: Reads
    is_too_long: bool


def _stated(text: str, scope: Scope) -> Quantity:
    expression, figure = parse(text), whole_figure(text.strip())
    if figure and (figure.upper or figure.suffix_flag == BINARY_K) and not isinstance(expression, Chain):
        stated = span_of(figure, BINARY_K * scope.is_read_as(BINARY_K))
        return Quantity(stated.value, stated.dimension, stated.low, stated.high, figure.unit)
    number = (
        expression.operand if isinstance(expression, Prefix) and expression.operator == "-" else expression
    )
    if not isinstance(number, Number):
        return as_quantity(evaluate(text, scope))
    written = number.written
    margin = max(written.result_margin, written.value * HEDGE_SLACK if number.hedged else written.step / 2)
    return Quantity.of(written.value if number is expression else -written.value, number.unit, margin)


class DeclaredClaims:
    def __init__(self, kb: Snapshot) -> None:
        self._kb = kb
        self._entries: dict[_Key, Entry] = {}
        self._named: dict[tuple[str, str], _Key] = {}
        self._values: dict[_Key, tuple[Quantity, Reads]] = {}
        for item in kb.records:
            if item.declares_claims:
                record = kb.record(item)
                for index, fields in claim_entries(record):
                    self._entries[item.address, index] = Entry(
                        item.address, record.key, (record.type.claims_field, index), fields
                    )
                    if isinstance(name := fields.get("name"), str) and name not in record.value:
                        self._named.setdefault((item.address, name), (item.address, index))
        self._edges = (
            [(key, source) for key in self._entries for source in self._sources(key)] if self._named else []
        )
        self._cycles, self._tangled = cycles(self._edges)

    def _sources(self, key: _Key) -> Iterator[_Key]:
        """The named claims that a claim reads."""
        for part, expression in expressions(self._entries[key].fields):
            for node in walk(expression):
                found = None
                if isinstance(node, Name):
                    found = self._named.get((key[0], node.name))
                elif isinstance(node, Member) and isinstance(node.owner, RecordRead):
                    resolution = self._kb.resolve_anywhere(node.owner.reference)
                    found = (
                        self._named.get((resolution.records[0].address, node.name))
                        if resolution.kind == ID
                        else None
                    )
                if found and (found != key or part == "expr"):
                    yield found

    def loops(self) -> list[list[Entry]]:
        return [[self._entries[key] for key in loop] for loop in self._cycles]

    def named_value(self, record: Record, name: str, reads: Reads) -> Value | None:
        key = self._named.get((record.address, name))
        if key is None:
            return None
        if key not in self._values:
            raise Unresolved(f"the claim {quote(name)} of {record.key} has no value")
        value, inputs = self._values[key]
        reads.inputs |= {self._entries[key].place("expr"): (name, value)}
        reads.inputs |= dict(list(inputs.inputs.items())[:20])
        return value

    def judge_all(self) -> list[Result]:
        """Each claim is judged after the claims that it reads."""
        edges = [edge for edge in self._edges if self._tangled.isdisjoint(edge)]
        return [self._result(key) for key in dict.fromkeys([*dependency_order(edges), *self._entries])]

    def _result(self, key: _Key) -> Result:
        """Claims were first written with no units from the record itself, and such a reading still counts."""
        first = self._read(key, has_own_units=True)
        for has_own_units, reading in _OTHER_READINGS if first.verdict == FAILS else ():
            value = self._values.get(key)
            if (other := self._read(key, has_own_units=has_own_units, reading=reading)).verdict != FAILS:
                return other
            self._values |= {key: value} if value else {}
        return first

    def _read(self, key: _Key, *, has_own_units: bool, reading: int = 0) -> Result:
        entry, reads = self._entries[key], Reads(self._kb, self.named_value)
        reads.has_own_units, reads.reading = has_own_units, reading
        part, hint, is_too_long = ["expr"], "", False
        try:
            verdict, working, hint = self._judge(key, reads, part)
        except (Unresolved, ExpressionLimit) as error:
            verdict, working, is_too_long = UNCHECKED, error.message, isinstance(error, ExpressionLimit)
        except CalcError as error:
            verdict, working = FAILS, f"the claim cannot be evaluated: {error.message}"
        return Result(entry, entry.place(part[0]), verdict, working, hint, reads, is_too_long)

    def _judge(self, key: _Key, reads: Reads, part: list[str]) -> tuple[str, str, str]:
        """`part` holds the key of the entry that is being worked on, for the finding to point at."""
        fields = self._entries[key].fields
        record = self._kb.record(self._kb.by_address[key[0]])
        self._check_shape(key, record, part)
        if key in self._tangled:
            raise Unresolved("it is part of a cycle")
        scope = RecordScope(record, reads)
        computed = as_quantity(evaluate(str(fields["expr"]), scope))
        self._values[key] = (computed, reads)
        shown = f"{quote(' '.join(str(fields['expr']).split()))} is"
        working = f"{shown} {computed.format(digits=6)}; no value is stated for it"
        for name in (name for name in _RELATIONS if name in fields):
            part[0], relation = name, _RELATIONS[name]
            stated, result = _stated(str(fields[name]), scope), computed
            if (
                stated.unit
                and stated.dimension
                and not result.dimension
                and not _has_units(str(fields["expr"]), reads)
            ):
                result = result.scaled(stated.unit.scale, stated.dimension)  # `7 * 128` equals `896 GB/s`
            with suppress(OtherKind):
                result = (
                    in_kind(result, figure) if (figure := whole_figure(str(fields[name]).strip())) else result
                )
            require_same_dimension(result, stated)
            if "tolerance" in fields:
                stated = with_tolerance(stated, as_quantity(evaluate(str(fields["tolerance"]), Scope())))
                result = Quantity(result.value, result.dimension)
            elif relation != EQUALS:
                stated = Quantity(stated.value, stated.dimension, unit=stated.unit)
            working = f"{shown} {result.format(stated.unit, 6)}"
            bound = "" if relation == EQUALS else f"{relation} "
            written = shorten(str(fields[name])) + (
                "" if stated.unit or not stated.dimension else f" ({stated.format()})"
            )
            if not satisfies(result, relation, stated):
                return (
                    FAILS,
                    f"{working}, not {bound}{written}",
                    "" if bound else familiar_slip(result, stated),
                )
            working += f", which is {bound}{written}" if bound else ""
        verdict = HOLDS if any(name in fields for name in _RELATIONS) else UNCHECKED
        part[0] = "expr"
        return verdict, working, ""

    def _check_shape(self, key: _Key, record: Record, part: list[str]) -> None:
        fields = self._entries[key].fields
        for name, value in fields.items():
            part[0] = name
            if name not in _KEYS:
                raise CalcError(
                    f"{quote(name)} is not a key of a claim; {did_you_mean(name, _KEYS) or 'use `note` for remarks'}"
                )
            if value is None or isinstance(value, list | dict | bool):
                raise CalcError(f"{quote(name)} must be text or a number")
        part[0] = "name"
        if "name" in fields and self._named.get((key[0], fields["name"])) != key:
            raise CalcError(f"the name {quote(fields['name'])} is taken by a field or by another claim")
        part[0] = "expr"
        if "expr" not in fields or not any(name in fields for name in ("name", *_RELATIONS)):
            raise CalcError("it needs `expr`, and `equals`, `at_most` or `at_least`")


def _has_units(expression: str, reads: Reads) -> bool:
    written = (
        node.unit.dimension for node in walk(parse(expression)) if isinstance(node, Number) and node.unit
    )
    return any(written) or any(quantity.unit or quantity.dimension for _, quantity in reads.inputs.values())
