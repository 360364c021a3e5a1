"""Known debt. An entry is one finding, identified by what it is and never by where it stands."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from validator.model import (
    Fault,
    KbcheckError,
    Place,
    Span,
    did_you_mean,
    format_field,
    plain_value,
    quote,
)
from validator.rules import RULES
from validator.rules.base import TEXT
from validator.syntax.document import Document, load
from validator.syntax.encoding import Lines, decode, decode_lossy, encode_like
from validator.syntax.errors import UNBOUNDED, ReadError

BASELINE_FILE = "kbcheck-baseline.json"
VERSION = 1
_NUMERAL = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_DIGEST = re.compile(r" [0-9a-f]{12}\b")
_KEYS = ("record", "rule", "field", "value", "reason")

Identity = tuple[str, str, str, str]


class BaselineEntry(NamedTuple):
    """One known finding. `record` is a record's key, or the path of any other file."""

    record: str
    rule: str
    field: str
    value: Any
    reason: str = ""

    @property
    def value_is(self) -> str:
        """What its rule says that its value is: `TEXT`, `RECORD_ID`, or ""."""
        return RULES[self.rule].value_is if self.rule in RULES else ""

    @property
    def identity(self) -> Identity:
        """The key by which it is matched with a fault. Its reason is no part of that."""
        value = self.value
        if isinstance(value, str) and self.value_is == TEXT:
            value = " ".join(value.split())  # rewrapping a paragraph changes nothing
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        rule = (RULES[self.rule].known_as if self.rule in RULES else "") or self.rule
        return self.record, rule, self.field, json.dumps(value)

    def as_json(self) -> dict[str, Any]:
        """Returns the entry as the baseline file holds it, with no `reason` if that is empty."""
        return {key: value for key, value in self._asdict().items() if key != "reason" or value}


def entry_for(fault: Fault) -> BaselineEntry:
    """Returns the entry that would cover a fault."""
    field = format_field(fault.place.at or (), indices=False)
    return BaselineEntry(fault.record or fault.place.path, fault.rule, field, fault.value)


def read_baseline(content: bytes) -> list[BaselineEntry]:
    """Returns the entries of a baseline file. Raises `KbcheckError`, with a position, if it is broken."""
    text = decode_lossy(content, UNBOUNDED)

    def broken(offset: int, problem: str, help: str = "") -> KbcheckError:
        line, column = Lines(text).position(offset)
        return KbcheckError(f"{BASELINE_FILE}:{line}:{column}: broken baseline: {problem}", help)

    try:
        value = load(BASELINE_FILE, decode(content, UNBOUNDED), UNBOUNDED)
    except ReadError as error:
        raise broken(error.start, error.message, error.help if text.strip() else "delete it") from None

    def broken_at(at: tuple[str | int, ...], problem: str, help: str = "") -> KbcheckError:
        return broken(Document(BASELINE_FILE, text, UNBOUNDED).locate(at)[0], problem, help)

    if not isinstance(value, dict) or "version" not in value:
        raise broken(0, "it has no `version`", f'it must be a mapping that starts with "version": {VERSION}')
    if type(value["version"]) is not int:
        raise broken_at(
            ("version",), "`version` must be a whole number", f"write {VERSION}, with no quotes or decimals"
        )
    if value["version"] != VERSION:
        raise broken_at(
            ("version",), f"this kbcheck reads version {VERSION}, not {value['version']}", "upgrade kbcheck"
        )
    if not isinstance(value.get("entries"), list) or set(value) != {"version", "entries"}:
        raise broken(0, "it must hold `version` and a list of `entries`, and nothing else")
    entries = []
    for index, item in enumerate(value["entries"]):
        if not isinstance(item, dict) or not all(isinstance(item.get(key), str) for key in _KEYS[:3]):
            raise broken_at(("entries", index), "an entry needs `record`, `rule` and `field` as text")
        if unknown := [key for key in item if key not in _KEYS]:
            raise broken_at(
                ("entries", index, unknown[0]),
                f"unknown key {quote(unknown[0])}",
                did_you_mean(unknown[0], _KEYS),
            )
        if not isinstance(item.get("reason", ""), str):
            raise broken_at(("entries", index, "reason"), "`reason` must be text")
        entries.append(
            BaselineEntry(
                item["record"],
                item["rule"],
                item["field"],
                plain_value(item.get("value")),
                item.get("reason", ""),
            )
        )
    return entries


def write_baseline(entries: Iterable[BaselineEntry], like: bytes | None = None) -> bytes:
    """Returns a baseline file: one entry a line, sorted, in the encoding and line ends of the file `like`."""
    ordered = sorted(entries, key=lambda entry: (entry.identity, entry.reason))
    # A comma on a line of its own lets git merge branches that remove different entries.
    lines = "\n    ,\n".join(f"    {json.dumps(entry.as_json(), ensure_ascii=False)}" for entry in ordered)
    text = f'{{\n  "version": {VERSION},\n  "entries": [\n{lines}{chr(10) if lines else ""}  ]\n}}\n'
    text = text.encode("utf-8", "backslashreplace").decode()  # a file name need not be valid Unicode
    if like and "\r\n" in decode_lossy(like[:200]):
        text = text.replace("\n", "\r\n")
    return encode_like(like or b"{", text)


class Matched(NamedTuple):
    """Faults set against a baseline. Each of the `used` entries covers the fault at its index in `covered`."""

    open: list[Fault]
    covered: list[Fault]
    used: list[BaselineEntry]
    unused: list[BaselineEntry]


def match(faults: Iterable[Fault], entries: list[BaselineEntry]) -> Matched:
    """Sets faults against entries, each of which covers one. Those with a reason are used first, so they survive."""
    if not entries:
        return Matched(list(faults), [], [], [])
    waiting: dict[Identity, list[BaselineEntry]] = {}
    for entry in sorted(entries, key=lambda entry: bool(entry.reason)):
        waiting.setdefault(entry.identity, []).append(entry)
    result = Matched([], [], [], [])
    covering: dict[tuple[Identity, Place], str] = {}
    for fault in faults:
        identity = entry_for(fault).identity
        if covering.get((identity, fault.place), fault.rule) != fault.rule:
            continue  # the same fault, under a rule that shares its entry
        if waiting.get(identity):
            covering[identity, fault.place] = fault.rule
            result.used.append(waiting[identity].pop())
            result.covered.append(fault)
        else:
            result.open.append(fault)
    result = _with_named_policies(result, waiting)
    return _with_recut_claims(result, [entry for group in waiting.values() for entry in group])


def policy_name(value: object) -> str:
    """Returns the value of a policy's fault without the digest that it may have."""
    return _DIGEST.sub("", str(value))


def _with_named_policies(matched: Matched, waiting: dict[Identity, list[BaselineEntry]]) -> Matched:
    """Lets an entry that gives a policy's name alone cover a fault that is known by the name and a digest.

    A policy that reads `before` gets such a digest, even where that is only the name of a field.
    """
    still_open = []
    for fault in matched.open:
        entries = None
        if fault.rule == "policy":
            entries = waiting.get(entry_for(fault)._replace(value=policy_name(fault.value)).identity)
        if entries:
            matched.used.append(entries.pop())
            matched.covered.append(fault)
        else:
            still_open.append(fault)
    return matched._replace(open=still_open)


def _is_cut_from(entry: BaselineEntry, text: str, figure: Span) -> bool:
    """Says whether the entry's text still stands, whole, where the wrong figure does."""
    pattern = (
        r"(?<![0-9])(?<![0-9][.,])" + r"\s+".join(map(re.escape, entry.value.split())) + r"(?![.,]?[0-9])"
    )
    return any(found.start() < figure[1] and figure[0] < found.end() for found in re.finditer(pattern, text))


def _recut(
    fault: Fault, waiting: dict[tuple[object, ...], list[BaselineEntry]], sizes: set[int]
) -> BaselineEntry | None:
    """Takes from `waiting`, and returns, an entry whose text is another cut of this fault's claim, if there is one.

    Entries are looked up by their numerals, and `sizes` says how many of those an entry may have.
    """
    if not (fault.passage and fault.place.span and fault.figure):
        return None
    text, start, _ = fault.passage
    own = entry_for(fault)
    figure = (fault.figure[0] - fault.place.span[0] + start, fault.figure[1] - fault.place.span[0] + start)
    numerals = _NUMERAL.findall(text)
    here = len(_NUMERAL.findall(text, 0, figure[0]))
    for size in sizes:
        for first in range(max(here - size, 0), here + 1):
            key = (own.record, own.field, RULES[own.rule].reads, *numerals[first : first + size])
            entries = waiting.get(key)
            if entries and _is_cut_from(entries[-1], text, figure):
                return entries.pop()
    return None


def _with_recut_claims(matched: Matched, unused: list[BaselineEntry]) -> Matched:
    """Lets unused entries cover open claims that another release cut differently, or gave to a sibling rule."""
    waiting: dict[tuple[object, ...], list[BaselineEntry]] = {}
    sizes: set[int] = set()
    for entry in unused:
        if not (entry.rule in RULES and RULES[entry.rule].reads and isinstance(entry.value, str)):
            continue
        numerals = _NUMERAL.findall(entry.value)
        waiting.setdefault((entry.record, entry.field, RULES[entry.rule].reads, *numerals), []).append(entry)
        sizes.add(len(numerals))
    still_open = []
    taken = set()
    for fault in matched.open:
        if waiting and (cut := _recut(fault, waiting, sizes - {0})):
            taken.add(id(cut))
            matched.used.append(cut)
            matched.covered.append(fault)
        else:
            still_open.append(fault)
    return matched._replace(open=still_open, unused=[entry for entry in unused if id(entry) not in taken])


def unpaired(
    old: Sequence[BaselineEntry],
    new: Sequence[BaselineEntry],
    renamed: Callable[[BaselineEntry], BaselineEntry],
    key: Callable[[BaselineEntry], Hashable] = lambda entry: entry.identity,
) -> tuple[list[int], list[int]]:
    """Pairs old entries with new ones, as they are or else as `renamed`. Returns the indices left over on each side."""
    waiting: dict[Hashable, list[int]] = {}
    for index, entry in enumerate(new):
        waiting.setdefault(key(entry), []).append(index)

    def take(entry: BaselineEntry) -> bool:
        indices = waiting.get(key(entry))
        if not indices:
            return False
        del indices[0]
        return True

    left = [index for index, entry in enumerate(old) if not take(entry)]
    if any(waiting.values()):
        left = [index for index in left if not take(renamed(old[index]))]
    return left, sorted(index for indices in waiting.values() for index in indices)
