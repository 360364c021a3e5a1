"""The functions that an expression may call, and how its arguments bind to them."""

import inspect
import re
from collections.abc import Callable
from functools import cache

from validator.calc.exact import CalcError
from validator.calc.functions import FORMULAS, FUNCTIONS
from validator.calc.values import Value
from validator.model import did_you_mean, quote

# These get their arguments unevaluated, or need the scope.
LOOKUPS = {
    "texts": ("texts()", "Every text of the record, at any depth, less what is in code spans."),
    "referrers": ("referrers()", "The other records that point at this one, by a field, a link or a claim."),
    "referents": ("referents()", "The records that this one's reference fields name."),
    "mentioned": (
        "mentioned()",
        "The other records that this one's text links to, or names by an id with a hyphen.",
    ),
    "named": ("named(text, type)", "The one record of a type that a free text names, if it does."),
}
SEARCHES = {
    "all": ("all(type?)", 'The records of one type, as in all("model"), or of every type, in order of id.'),
    "printed": (
        "printed(source, place...)",
        "The figure at a place in a source's saved text. The place is the labels of a table's cell, as in "
        '"Q7", "Memory", or a quotation, as in "draws {} under load".',
    ),
}
SPECIAL_FORMS = (
    LOOKUPS
    | SEARCHES
    | {
        "changed": (
            "changed(field)",
            "Whether a field differs from what it was at the base. With no `before`, it does not.",
        ),
        "each": ("each(rows, expression)", "The expression's value in each row of a list."),
        "sort": (
            "sort(rows, key...)",
            "The rows in order. `descending` may follow a key. Texts ignore case, and missing values come last.",
        ),
        "group": (
            "group(rows, key)",
            "A row for each value of the key, in order, with the fields `key` and `members`.",
        ),
        "join": (
            "join(separator, part...)",
            "One text, without the parts that are false, empty or missing. Records become links.",
        ),
        "records": (
            "records(ids)",
            "The records that a list of ids names, leaving out any that do not exist.",
        ),
    }
)


@cache
def bind(function: str, positional: int, keywords: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the parameter that each argument of a call goes to. Raises `CalcError` for a wrong call."""
    if function in SPECIAL_FORMS:
        usage, summary = SPECIAL_FORMS[function]
        most = len(re.findall(r"\w+", usage)) - 1
        if keywords or positional < most - usage.count("?") or (positional > most and "..." not in usage):
            raise CalcError(f"write {usage}", help=summary)
        return ()
    implementation = FUNCTIONS.get(function) or FORMULAS.get(function)
    if implementation is None:
        hint = (
            did_you_mean(function, [*FUNCTIONS, *FORMULAS, *SPECIAL_FORMS])
            or "see `kbcheck calc --functions`"
        )
        raise CalcError(f"there is no function {quote(function)}; {hint}")
    signature = inspect.signature(implementation)
    try:
        if len(set(keywords)) < len(keywords):
            raise TypeError("an argument is given twice")
        if unknown := [name for name in keywords if name not in signature.parameters]:
            raise TypeError(f"there is no argument {quote(unknown[0])}")
        signature.bind(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        raise CalcError(f"{error}; write {_signature(function, implementation)}") from None
    return (*list(signature.parameters)[:positional], *keywords)


def _signature(name: str, implementation: Callable[..., Value]) -> str:
    parts = []
    for parameter in inspect.signature(implementation).parameters.values():
        default = parameter.default
        if parameter.kind is parameter.VAR_POSITIONAL:
            parts.append(f"{parameter.name}...")
        elif default is parameter.empty:
            parts.append(parameter.name)
        elif isinstance(default, str):
            parts.append(f'{parameter.name}="{default}"')
        else:
            parts.append(f"{parameter.name}={default.format()}")
    return f"{name}({', '.join(parts)})"


def describe_functions() -> dict[str, str]:
    """Returns each function's signature, mapped to what it computes and assumes."""
    implementations: dict[str, Callable[..., Value]] = {**FORMULAS, **FUNCTIONS}
    described = {_signature(name, item): inspect.getdoc(item) or "" for name, item in implementations.items()}
    return described | dict(SPECIAL_FORMS.values())
