"""YAML 1.2. libyaml reads what the two versions agree on; ruamel.yaml reads the rest."""

import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from validator.syntax.errors import MAX_DEPTH, ONE_RECORD, LimitError, Limits, ReadError
from validator.syntax.nodes import Node
from validator.syntax.pasting import paste_fault
from validator.syntax.yaml_builder import Builder

_EVENT_SOURCE = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# Both parsers take these for line breaks, as YAML 1.1 did, so they parse stand-ins instead.
_OLD_BREAKS, _STAND_INS = "\x85\u2028\u2029", "\U0010fff0\U0010fff1\U0010fff2"
_HIDE_BREAKS, _SHOW_BREAKS = str.maketrans(_OLD_BREAKS, _STAND_INS), str.maketrans(_STAND_INS, _OLD_BREAKS)
# What libyaml, a 1.1 parser, may read otherwise. The second pattern only matters if it has a hit.
_VERSION_SENSITIVE = {
    "\ufeff": re.compile("\ufeff"),
    "%": re.compile(r"(?:^|[\r\n])%"),
    "!": re.compile(r"(?<![^\s\[{,:?])!"),
    "?": re.compile(r"(?<![^\s\[{,])\?"),
    "&": re.compile(r"(?<![^\s\[{,:])&[\w-]++[^\s,\]}]"),
    "*": re.compile(r"(?<![^\s\[{,:])\*[\w-]++[:?%@`]"),
}
_DEEP_RUN = re.compile(rf"(?<![\[{{])[\[{{]{{{MAX_DEPTH + 2}}}")


def _suits_fast_path(text: str) -> bool:
    return not any(char in text and pattern.search(text) for char, pattern in _VERSION_SENSITIVE.items())


def _fast_events(text: str) -> Iterator[Any]:
    return iter(_EVENT_SOURCE(text).get_event, None)


def _authority_events(text: str) -> Iterator[Any]:
    from ruamel.yaml import YAML

    for event in YAML(typ="safe", pure=True).parse(text):
        if type(event).__name__ == "ScalarEvent" and not event.style and event.value:
            # ruamel.yaml misreads these two flow forms, so they are refused rather than guessed.
            start, end = event.start_mark.index, event.end_mark.index
            if text[start - 1 : start] == "?":
                raise ReadError("unquoted text starts with `?`", start - 1, help="put it in quotes")
            if event.value.endswith(":") and text[end : end + 1] in (",", "]", "}"):
                raise ReadError("a key has no value after its `:`", end - 1, help="write null, or add quotes")
        yield event


def _show_breaks(events: Iterator[Any]) -> Iterator[Any]:
    for event in events:
        if type(event).__name__ == "ScalarEvent":
            event.value = event.value.translate(_SHOW_BREAKS)
        yield event


def _build(
    text: str, limits: Limits, parse: Callable[[str], Iterator[Any]], with_nodes: bool
) -> tuple[Any, Node | None]:
    if text.endswith(" ") and text.rstrip(" ").endswith(("\n", "\r")):
        text += "\n"  # or a block scalar would lose its last, blank line
    if text.isascii() or not any(char in text for char in _OLD_BREAKS):
        return Builder(parse(text), limits, with_nodes=with_nodes).document()
    if any(char in text for char in _STAND_INS) or "\\U0010" in text:
        raise ReadError("the file mixes Unicode line separators with private-use characters")
    return Builder(
        _show_breaks(parse(text.translate(_HIDE_BREAKS))), limits, with_nodes=with_nodes
    ).document()


def read_with_authority(
    text: str, limits: Limits = ONE_RECORD, *, with_nodes: bool = False
) -> tuple[Any, Node | None]:
    """Returns what `read` does, but always from ruamel.yaml, the slower parser that knows YAML 1.2."""
    from ruamel.yaml.error import YAMLError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _build(text, limits, _authority_events, with_nodes)
    except YAMLError as error:
        raise _explain(text, error) from None
    except (AssertionError, ValueError, OverflowError) as error:
        # ruamel.yaml lets these escape for an unknown %YAML version or an impossible escape.
        raise ReadError(f"invalid YAML: {error}") from None


def _refuse_deep_run(text: str, limits: Limits) -> None:
    """Raises `LimitError` early for a long run of opening brackets, by parsing only as far as that run.

    ruamel.yaml looks 1,024 characters ahead, which takes a second if all are brackets.
    """
    if run := _DEEP_RUN.search(text):
        try:
            read_with_authority(text[: run.end()], limits)
        except LimitError:
            raise
        except ReadError:
            pass  # the brackets were text


def read(text: str, limits: Limits = ONE_RECORD, *, with_nodes: bool = False) -> tuple[Any, Node | None]:
    """Returns the value of a text, and its top node if `with_nodes`. Raises `ReadError` if it is malformed."""
    if _suits_fast_path(text):
        try:
            return _build(text, limits, _fast_events, with_nodes)
        except yaml.YAMLError:
            pass
    _refuse_deep_run(text, limits)
    return read_with_authority(text, limits, with_nodes=with_nodes)


def _explain(text: str, error: Exception) -> ReadError:
    mark = getattr(error, "problem_mark", None) or getattr(error, "context_mark", None)
    if mark is None:
        at = min(getattr(error, "position", 0), len(text) - 1)
        return ReadError(f"YAML does not allow the character U+{ord(text[at]):04X}", at, help="delete it")
    at = min(mark.index, max(len(text.rstrip()) - 1, 0))
    if pasted := paste_fault(text, at):
        return pasted
    line_start = max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1
    if tab := re.compile(r" *\t").match(text, line_start):
        return ReadError("YAML does not allow a tab as an indent", tab.end() - 1, help="indent with spaces")
    if text[at] == "\t":
        return ReadError("a tab stands where YAML parsers expect a space", at, help="replace it with a space")
    context = getattr(error, "context", None) or ""
    problem = getattr(error, "problem", None) or context
    if "mapping values are not allowed" in problem:
        return ReadError(
            "`: ` is not allowed here",
            at,
            help="quote text that holds `: `, or check the indent of this line",
        )
    opened = getattr(error, "context_mark", None)
    if opened and "quoted scalar" in context and "end of stream" in problem:
        return ReadError("this quote is never closed", opened.index)
    return ReadError(f"invalid YAML: {problem}" + (f" ({context})" if context not in problem else ""), at)
