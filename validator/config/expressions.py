"""Checks the expressions, units and patterns of a configuration before any record meets them."""

from collections.abc import Iterable

from validator.calc.evaluate import compiled
from validator.calc.exact import CalcError
from validator.calc.functions import text_pattern
from validator.calc.parser import parse
from validator.calc.tree import Call, Expression, Name, Number, Record, Select, Text, walk
from validator.calc.units import UNITS, find_unit
from validator.config.definitions import Derived, RecordType
from validator.config.tables import ConfigError
from validator.model import did_you_mean, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language


def check_expressions(types: dict[str, RecordType], codename_shapes: Iterable[str]) -> None:
    """Raises `ConfigError` at the first expression, unit or codename shape that is not valid."""
    for shape in codename_shapes:
        if not shape or shape.count("#") > 3 or shape.count("?") > 3:
            raise ConfigError(("names", "codename-shapes"), f"{quote(shape)} needs text, and few wildcards")
    for name, record_type in types.items():
        for field, symbol in record_type.units.items():
            if not find_unit(symbol):
                key: tuple[str, ...] = ("types", name, "units", field)
                raise ConfigError(key, f"{quote(symbol)} is not a unit", did_you_mean(symbol, UNITS))
        for field, fact in record_type.facts.items():
            require_expression(("types", name, "facts", field, "value"), fact.value)
        for field, text in record_type.own_units.items():
            require_expression(("types", name, "own-units", field), text)
        for policy in record_type.policies:
            for key_name, text in (("when", policy.when), ("assert", policy.assertion)):
                require_expression(("types", name, "policy", policy.name, key_name), text)
        for check in record_type.derived:
            texts = {relation.replace(" ", "-"): text for relation, text in check.expectations}
            texts |= {"value": check.value, "when": check.when}
            for key_name, text in (*texts.items(), *check.unchecked_when, ("tolerance", check.tolerance)):
                key = ("types", name, "derived", check.name, key_name)
                require_expression(key, text, is_tolerance=key_name == "tolerance")


def require_expression(key: tuple[str, ...], text: str, *, is_tolerance: bool = False) -> None:
    """Raises `ConfigError` if the setting at a key is no valid expression."""
    try:
        _check(text, is_tolerance=is_tolerance)
    except CalcError as error:
        raise ConfigError(key, error.message) from None


def _nodes(texts: Iterable[str]) -> list[Expression]:
    try:
        return [node for text in texts if text for node in walk(parse(text))]
    except CalcError:
        return []  # `check_expressions` says why


def fields_read(texts: Iterable[str]) -> list[str]:
    """Returns the record's own fields in these expressions; none if some name may be a row's instead."""
    nodes = _nodes(texts)
    if any(
        isinstance(node, Select) or (isinstance(node, Call) and node.function == "each") for node in nodes
    ):
        return []
    return [
        node.name for node in nodes if isinstance(node, Name) and node.name not in ("true", "false", "record")
    ]


def records_read(check: Derived) -> list[str]:
    """Returns the references to records that a check's expressions write as `[[...]]`."""
    texts = (text for text in check.expressions if "[[" in text)
    return [node.reference for node in _nodes(texts) if isinstance(node, Record)]


def _check(text: str, *, is_tolerance: bool) -> None:
    if not text:
        return
    compiled(text)
    for node in walk(parse(text)):
        if (
            isinstance(node, Call)
            and node.function == "matches"
            and isinstance(pattern := node.arguments[-1], Text)
        ):
            text_pattern(pattern.text)
    if is_tolerance and not isinstance(parse(text), Number):
        raise CalcError("must be a figure such as `2%`")
