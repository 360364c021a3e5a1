"""`kbcheck calc`, which evaluates an expression."""

import re
import sys
from typing import Any

import click

from validator.calc.exact import CalcError
from validator.calc.quantity import Quantity
from validator.calc.signatures import describe_functions
from validator.calc.units import UNITS, Unit, describe, find_unit, readable_unit
from validator.calc.values import Scope, Value, as_quantity
from validator.cli import options, output
from validator.model import KbcheckError, did_you_mean, quote
from validator.query.calc import calculate
from validator.render.escape import dump_json
from validator.workspace.store import RunSettings


def _unit_for(quantity: Quantity, symbol: str | None) -> Unit:
    if symbol is None:
        return quantity.unit or readable_unit(quantity.value, quantity.dimension)
    if (unit := find_unit(symbol)) is None:
        raise KbcheckError(f"{quote(symbol)} is not a unit", did_you_mean(symbol, UNITS))
    if not quantity.is_comparable(unit.dimension):
        raise KbcheckError(
            f"the result is {describe(quantity.dimension)}, but {symbol} measures {describe(unit.dimension)}"
        )
    return unit


def _result(value: Value, symbol: str | None) -> dict[str, Any]:
    if isinstance(value, str | bool):
        return {"text": value if isinstance(value, str) else str(value).lower(), "value": value}
    if isinstance(value, Scope) and value.address():
        return {"text": value.record_id(), "value": value.record_id()}
    quantity = as_quantity(value)
    unit = _unit_for(quantity, symbol)
    ends = [Quantity(end, quantity.dimension).format(unit) for end in (quantity.low, quantity.high)]
    numbers = {
        name: float(max(min(getattr(quantity, name) / unit.scale, 10**308), -(10**308)))
        for name in ("value", "low", "high")
    }
    rounded = f"the inputs' rounding allows {ends[0]} to {ends[1]}" if ends[0] != ends[1] else ""
    return {"text": quantity.format(unit, 6), **numbers, "unit": unit.symbol, "note": rounded}


@click.command("calc", context_settings={"ignore_unknown_options": True})
@click.argument("expression", nargs=-1)
@options.root
@click.option(
    "--to",
    "--unit",
    "symbol",
    metavar="UNIT",
    help="Give the result in this unit; or end the expression with `in UNIT`.",
)
@click.option(
    "--record",
    "subject",
    metavar="ID",
    help="Evaluate among the fields and the working of this record or document.",
)
@click.option(
    "--functions", "--list", "list_functions", is_flag=True, help="List the functions and formulas."
)
@options.text_or_json
def command(
    expression: tuple[str, ...],
    root: str | None,
    symbol: str | None,
    subject: str | None,
    list_functions: bool,
    format_name: str,
) -> int:
    """Evaluate an expression with units and fields.

    \b
    kbcheck calc "[[amd-instinct-mi300x]].vram_gb / (70e9 * 2 B)"
    kbcheck calc "400 Gb/s in GB/s"
    """
    if list_functions:
        functions = describe_functions()
        if format_name == "json":
            output.write(dump_json({"version": 1, "functions": functions}))
        else:
            output.lines(
                line for signature, summary in functions.items() for line in (signature, f"    {summary}")
            )
        return 0
    text = " ".join(expression)
    if not text.strip():
        raise click.UsageError("give an expression, or --functions")
    if asked := re.search(r"\s(?:in|to|->) +([^\s\"')\]0-9][^\s\"')\]]*) *$", text[-80:]):
        text, symbol = text[: -len(asked.group())], asked[1]
    try:
        value, inputs = calculate(root, text, RunSettings(jobs=0), subject)
        values = value if isinstance(value, list) and value else [value]
        results = [_result(each, symbol) for each in values]
    except CalcError as error:
        raise KbcheckError(
            error.message + ("" if error.offset is None else f" (at character {error.offset + 1})"),
            error.help,
        ) from None
    if format_name == "json":
        output.write(dump_json({"version": 1, "results": results, "inputs": inputs}))
    else:
        output.lines(result["text"] for result in results)
        output.lines(
            (f"  {line}" for line in (*(r["note"] for r in results if r.get("note")), *inputs)), sys.stderr
        )
    return 0
