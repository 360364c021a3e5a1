"""The browsable report: static pages. Its templates and `writer.py` escape all text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import jinja2

from validator.model import STATES, plural, shorten
from validator.query.site import SiteData
from validator.query.site.pages import Follower, ItemPage, Note
from validator.render import common, statistics
from validator.render.escape import visible
from validator.render.site.drawing import drawing
from validator.render.site.links import Links
from validator.render.site.page import PageOf
from validator.render.site.writer import link, message
from validator.render.statistics import Cause

_ASSETS = ("report.css", "report.js")
_MOST_CAUSES, _MOST_PLACES, _LONGEST_LABEL = 200, 12, 60

_MEANINGS = {
    "printed": "A source's saved text prints it, at the place that its working names.",
    "computed": "It follows from its inputs, or repeats a field.",
    "cited": "Its working names a source, but no place in it.",
    "assumed": "Its writer takes it as given.",
    "unchecked": "Its equation could not decide it.",
    "stale": "It follows from a figure that is wrong.",
    "wrong": "It fails a check, or repeats an old value.",
    "unaccounted": "Nothing vouches for it.",
}


class _ShownCause(NamedTuple):
    """A cause with its first few findings, and the addresses of all. `key` names it in the first page's address."""

    key: str
    cause: Cause
    notes: list[Note]
    addresses: set[str]

    @property
    def label(self) -> str:
        """Its words in a menu."""
        return shorten(self.cause.cause.replace("`", ""), _LONGEST_LABEL)


def _keys_by_address(causes: list[_ShownCause]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for each in causes:
        for address in each.addresses:
            found[address].append(each.key)
    return found


def _group_of(entry: ItemPage) -> str:
    return entry.item.type or ("working" if entry.item.is_working else "document")


def _bar(shares: Counter[str]) -> list[tuple[str, float, float]]:
    """Returns each state that has figures, with its start and its width in hundredths of the bar."""
    found, start = [], 0.0
    for state in STATES:
        if shares[state]:
            width = 100 * shares[state] / shares.total()
            found.append((state, round(start, 2), round(width, 2)))
            start += width
    return found


class Site:
    """Renders the files of the browsable report. `shares` counts all its figures by state."""

    def __init__(self, data: SiteData) -> None:
        self._data, self._links = data, Links(data)
        states = Counter(figure.state for entry in data.entries.values() for figure in entry.figures)
        self.page_names = set(map(self._links.to_page, data.entries))
        self.shares = {state: states[state] for state in STATES}
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: visible(value) if type(value) is str else value,
        )
        self._templates.filters |= {
            "plural": plural,
            "bar": _bar,
            "percent": common.percent,
            "group": _group_of,
            "message": message,
        }
        self._templates.globals |= {
            "states": STATES,
            "meanings": _MEANINGS,
            "report": data.report,
            "links": self._links,
            "link": link,
        }
        self._page = self._templates.get_template("page.html")

    def page(self, address: str) -> tuple[str, str]:
        """Returns the name in the report's folder, and the text, of the page for the item at an address."""
        entry = self._data.entries[address]
        page = PageOf(entry, self._data, self._links)
        return f"pages/{self._links.to_page(address)}", self._page.render(
            top="../", entry=entry, page=page, drawing=drawing(entry, self._links)
        )

    def _causes(self, *, is_known: bool) -> list[_ShownCause]:
        notes = {
            id(note.finding): note
            for note in self._data.notes
            if note.is_known == is_known and not note.reason
        }
        found: list[_ShownCause] = []
        for cause, group in statistics.by_cause([note.finding for note in notes.values()]):
            own = [notes[id(finding)] for finding in group]
            key = f"{'old' if is_known else 'new'}-{len(found) + 1}"
            found.append(_ShownCause(key, cause, own[:_MOST_PLACES], {note.place.address for note in own}))
        return found

    def _followers(self) -> list[Follower]:
        """Returns all that a change reaches, with what is out of date first."""
        found = (each for entry in self._data.entries.values() for each in entry.followers.values())
        return sorted(
            found, key=lambda each: (not each.is_outdated, each.place.address, each.place.span or (0, 0))
        )

    def front(self) -> Iterator[tuple[str, str]]:
        """Yields the name and the text of the first page, and of each file that all pages share."""
        entries = [
            each
            for each in self._data.entries.values()
            if each.notes or each.change or not each.item.is_working
        ]
        by_type: dict[str, Counter[str]] = {}
        for entry in entries:
            by_type.setdefault(_group_of(entry), Counter()).update(entry.shares)
        counts = {id(each): sum(not note.is_known for note in each.notes) for each in entries}
        causes = self._causes(is_known=False)
        numbers = [each for each in causes if each.cause.rule.startswith("claim")]
        others = [each for each in causes if not each.cause.rule.startswith("claim")]
        known = [] if self._data.report.change else self._causes(is_known=True)
        listed = [each for own in (numbers, others, known) for each in own[:_MOST_CAUSES]]
        yield (
            "index.html",
            self._templates.get_template("index.html").render(
                top="",
                shares=Counter(self.shares),
                used=tuple(state for state in STATES if self.shares[state]),
                by_type=sorted(by_type.items(), key=lambda item: (-item[1].total(), item[0])),
                causes=[("Wrong numbers", numbers), ("Schemas, references and policies", others)],
                known_causes=known,
                known_count=sum(each.cause.findings for each in known),
                waived=[note for note in self._data.notes if note.reason and self._links.to_note(note)],
                edited=[each for each in self._data.entries.values() if each.change],
                removed=self._data.removed,
                followers=self._followers(),
                listed_causes=listed,
                causes_at=_keys_by_address(listed),
                most_causes=_MOST_CAUSES,
                rows=sorted(
                    ((counts[id(each)], each) for each in entries),
                    key=lambda row: (-row[0], -len(row[1].figures)),
                ),
                scope=common.scope_line(self._data.report),
                outcome=common.outcome_line(self._data.report),
                name=self._links.name,
            ),
        )
        yield from (
            (name, files(__package__).joinpath("templates", name).read_text("utf-8")) for name in _ASSETS
        )
