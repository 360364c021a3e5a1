"""What the editor asks about one spot of a file: what is there, what could be, and how to mend it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from validator.engine.baseline import policy_name
from validator.engine.locate import Locator, Region
from validator.fix.repairs import chosen_rewrite, forced_rewrite
from validator.fix.rewrite import rewrite_file, rewrite_spans
from validator.items import WORKING, Item, stem
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Finding, KbcheckError, Place, Span, shorten
from validator.query.claims import located_claims
from validator.refs.names import FORCED
from validator.refs.uses import CODE_SPAN, FILE_LINK, Use
from validator.rules import RULES, view_stale
from validator.syntax.encoding import Lines, decode_lossy
from validator.syntax.formats import EditError

# A line and a column, as findings count them.
Point = tuple[int, int]
_MOST_FIGURES, _MOST_COMPLETIONS, _MOST_FIXES, _LOOK_BACK = 12, 200, 20, 20_000
_OPEN_LINK = re.compile(r"\[\[([^\[\]|#\r\n]*)\Z")
_SAFE_IN_ANY_QUOTES = re.compile(r"[\w ./,%$~+#-]+")
_WORD = re.compile(r"\w+")
_KEY = re.compile(r"""([\w-]+)["']?[ \t]*[:=](?=[\s"'\[])""")
# From a key's colon to the cursor: a value, an item of a list in brackets, or an item after a dash.
_IN_VALUE = re.compile(
    r"""(?:[ \t]*+|\s*+\[(?:[^\[\]]*,)?\s*+|(?:[ \t]*+(?:\#.*|-[ \t].*)?\r?\n)++[ \t]*+-[ \t]++)["']?([\w./+@-]*+)"""
)


class Fix(NamedTuple):
    """A quick fix, which puts `text` in place of `span`. `span` counts characters of the file."""

    title: str
    span: Span
    text: str
    is_forced: bool = False


def difference(before: str, after: str) -> tuple[Span, str]:
    """Returns the one stretch of `before` that differs, and its new text. The stretch splits no line end."""
    start = Prefix.similarity(before, after)
    if before[start - 1 : start] == "\r":
        start -= 1
    tail = Postfix.similarity(before[start:], after[start:])
    if tail and before[len(before) - tail - 1 : len(before) - tail + 1] == "\r\n":
        tail -= 1
    return (start, len(before) - tail), after[start : len(after) - tail]


class Assistant:
    """Answers an editor's questions about one file. `item` is the first of the file's `items`."""

    def __init__(self, root: str, kb: Snapshot, path: str) -> None:
        self.root, self.kb, self.path = root, kb, path
        self.items = self.kb.files[path].items
        self.item = self.items[0]
        self.locator = Locator(kb.read)
        self.text = decode_lossy(kb.read(path))
        self._lines = Lines(self.text)

    def offset(self, point: Point) -> int:
        """Returns the offset of a point in the file's text."""
        return self._lines.start(point[0]) + point[1] - 1

    def _near(self, point: Point) -> Item:
        """Returns the item that a point is in. Items are in the file's order, but for those of different types."""
        starts = [
            (self.locator.region(Place(item.address))[:2], index) for index, item in enumerate(self.items)
        ]
        return self.items[max((each for each in starts if each[0] <= point), default=starts[0])[1]]

    def use_at(self, point: Point) -> tuple[Use, Region] | None:
        """Returns the reference at a point and the region that it covers, or None if there is none."""
        regions = ((use, self.locator.region(use.place)) for use in usage.uses(self.kb, [self._near(point)]))
        return next(((use, region) for use, region in regions if region[:2] <= point <= region[2:]), None)

    def targets_at(self, point: Point) -> list[Item]:
        """Returns every item that the reference at a point may mean."""
        if not (found := self.use_at(point)):
            return []
        use, _ = found
        return [self.kb.by_address[item.address] for item in use.resolution.records]

    def subject_at(self, point: Point) -> Item:
        """Returns the item that a reference at a point means, or else the item that the point is in."""
        if not (found := self.use_at(point)):
            return self._near(point)
        use, _ = found
        if not (use.target or use.resolution.kind == FORCED):
            raise KbcheckError(f"`{use.value}` names no one record")
        return self.kb.by_address[use.resolution.records[0].address]

    def named_at(self, point: Point) -> Item:
        """Returns the item that a reference or an id at a point names, or raises `KbcheckError`.

        A link's heading names no file.
        """
        if found := self.use_at(point):
            use, region = found
            heading = use.value.find("#") if use.via == FILE_LINK else -1
            if not 0 <= heading <= self.offset(point) - self.offset(region[:2]):
                return self.subject_at(point)
        else:
            item = self._near(point)
            if item.id_at is not None and self.locator.region(item.home).line == point[0]:
                return item
        raise KbcheckError(
            "there is no id here", "put the cursor on a reference, a link's path or a record's own id"
        )

    def references_to(self, subject: Item) -> list[Place]:
        """Returns the place of each reference to an item, sound or by a name that can only mean it."""
        uses = (use for use in usage.uses(self.kb) if use.target or use.resolution.kind == FORCED)
        return [use.place for use in uses if use.resolution.records[0].address == subject.address]

    def counterparts(self, point: Point) -> list[Place]:
        """Returns the figures of the name at a point of a working file, or the holes of the figure at a point."""
        if self.item.subject + WORKING not in self.kb.by_address:
            return []
        from validator.claims.working.sheet import sheet_of

        if not (sheet := sheet_of(self.kb, self.item.subject)):
            return []
        holes = [*sheet.unnamed, *(hole for name in sheet.names.values() for hole in name.holes)]
        offset = self.offset(point)
        if not self.item.is_working:
            regions = ((hole, self.locator.region(hole.place)) for hole in holes)
            return [sheet.place(hole.gap) for hole, region in regions if region[:2] <= point <= region[2:]]
        if found := [hole.place for hole in holes if hole.place.span and hole.gap[0] <= offset < hole.gap[1]]:
            return found
        words = (
            word
            for word in _WORD.finditer(self.text, max(offset - 200, 0), offset + 200)
            if word.start() <= offset <= word.end()
        )
        name = next((sheet.names[word[0]] for word in words if word[0] in sheet.names), None)
        if not name:
            return []
        return [hole.place for hole in name.holes] or [sheet.place(each.span) for each in name.equations]

    def hover(self, point: Point) -> list[str]:
        """Returns the lines to show for a point: what a reference there means, and how a claim there was checked."""
        spots = {(self.path, point)}
        if self.item.is_working:
            spots = {(place.path, self.locator.region(place)[:2]) for place in self.counterparts(point)}
        owner = self.kb.files.get(self.item.subject)
        items = list(owner.items) if owner else []
        if self.item.is_working:
            spots.add((self.path, point))  # a condition stands here
            items.append(self.item)
        claims = [
            c
            for c in located_claims(self.kb, items)
            if any(
                c.path == path and (c.line, c.column) <= at <= (c.end_line, c.end_column)
                for path, at in spots
            )
        ]
        lines = [line for item in self.targets_at(point)[:3] for line in (*summary(self.kb, item), "")]
        for claim in claims[:3]:
            lines += [f"{claim.verdict}: {claim.working}", *filter(None, [claim.hint])]
            lines += [*(f"{item.path}:{item.line}: {item.message}" for item in claim.inputs), ""]
        return lines[:-1]

    def completions(self, point: Point) -> tuple[int, list[tuple[str, str]], bool]:
        """Returns how many characters are typed, the choices with their titles, and whether there are more.

        The text around the cursor is all there is to go by, since a file seldom parses while it is typed.
        """
        end, names = self.offset(point), self.kb.names
        before = self.text[max(end - _LOOK_BACK, 0) : end]
        choices: dict[str, str] = {}
        if found := _OPEN_LINK.search(before[-300:]):
            choices = {stem(item.path): item.path for item in self.kb.items if item.is_document}
            choices |= {
                (item.key or "") if "/" in found[1] else item.id: "".join(item.names[:1])
                for item in self.kb.records
            }
        elif (
            self.item.type
            and (keys := list(_KEY.finditer(before)))
            and (found := _IN_VALUE.fullmatch(before, keys[-1].end()))
        ):
            for field in self.kb.config.types[self._near(point).type].refs.values():
                if field.name.rpartition(".")[2] != keys[-1][1]:
                    continue
                records = (item for name in field.targets for item in names.ids[name].values())
                if field.ids_in:
                    choices |= dict.fromkeys(names.known_codenames(field.targets), "a codename")
                else:
                    choices |= {
                        names.reference_to(item, field.targets): "".join(item.names[:1]) for item in records
                    }
        typed = found[1].lower() if found else ""
        fitting = sorted(
            (not name.lower().startswith(typed), name) for name in choices if typed in name.lower()
        )
        return (
            len(typed),
            [(name, choices[name]) for _, name in fitting[:_MOST_COMPLETIONS]],
            len(fitting) > _MOST_COMPLETIONS,
        )

    def _repairs(self, use: Use, candidates: tuple[str, ...]) -> Iterator[Fix]:
        rewrites = [forced] if (forced := forced_rewrite(use, self.kb)) else []
        if not forced or forced.move_to:
            for candidate in candidates:
                with suppress(KbcheckError):
                    rewrites.append(chosen_rewrite(use, [candidate], self.kb))
        for rewrite in rewrites:
            with suppress(EditError):
                after = rewrite_file(self.kb, self.path, self.kb.read(self.path), [rewrite])
                title = (
                    f"Move to {rewrite.move_to}" if rewrite.move_to else f"Replace with {rewrite.values[0]}"
                )
                yield Fix(title, *difference(self.text, decode_lossy(after)), rewrite is forced)

    def fixes(self, finding: Finding) -> Iterator[Fix]:
        """Yields the quick fixes for a finding in this file."""
        rule = RULES[finding.rule]
        start = (finding.line, finding.column)
        candidates = finding.candidates[:_MOST_FIXES]
        found = self.use_at(start) if rule.covers else None
        use = found[0] if found else None
        if finding.command == view_stale.COMMAND and (refresh := self._refreshed_view(start)):
            yield refresh
        elif use and use.via not in (FILE_LINK, CODE_SPAN) and use.value == finding.value:
            yield from self._repairs(use, candidates)
        elif self.item.is_working and (repair := self._repaired_quotation(self.offset(start))):
            yield repair
        elif self.item.is_working and candidates:
            span = self.offset(start), self.offset((finding.end_line, finding.end_column))
            yield Fix(f"Replace with {candidates[0]}", span, candidates[0])
        elif not rule.is_shared and isinstance(finding.value, str):
            value = policy_name(finding.value) if finding.command == view_stale.COMMAND else finding.value
            yield from self._replacements(finding, value, is_link=bool(rule.covers))

    def _refreshed_view(self, start: Point) -> Fix | None:
        from validator.claims.views.judging import views_of
        from validator.claims.views.results import what_refresh_does
        from validator.fix.refresh import view_edit

        for judged in views_of(self.kb, self._near(start)):
            if judged.is_stale and self.locator.region(judged.place)[:2] == start:
                with suppress(EditError):
                    after = rewrite_spans(self.kb, self.path, self.kb.read(self.path), [view_edit(judged)])
                    title = f"Refresh this view: {what_refresh_does(judged)}"
                    return Fix(
                        title, *difference(self.text, decode_lossy(after)), is_forced=not judged.removed
                    )
        return None

    def _repaired_quotation(self, offset: int) -> Fix | None:
        from validator.change.rewording import quotation_repairs
        from validator.claims.working.repairing import written

        for repair in quotation_repairs(self.root, Change(self.kb), self.item.subject):
            if repair.span[0] == offset and repair.quotations:
                title = f"Follow the reworded text: {' '.join(repair.quotations)}"
                return Fix(title, repair.span, written(repair, self.text), is_forced=True)
        return None

    def _replacements(self, finding: Finding, value: str, *, is_link: bool) -> Iterator[Fix]:
        """Yields a fix for each candidate that can safely stand in for a value.

        Only the words that differ are touched, so that the quotes, escapes and line breaks around them stay.
        """
        first = self.offset((finding.line, finding.column))
        last = self.offset((finding.end_line, finding.end_column))
        for candidate in finding.candidates[:_MOST_FIXES]:
            pairs = [(value, candidate)]
            if is_link:  # the candidate is for its heading, its path or its id
                path, _, heading = value.partition("#")
                is_id = self.text[first - 1] == "`"
                if heading and "#" + candidate in finding.label:
                    pairs = [("#" + heading, "#" + candidate)]
                else:
                    pairs = [(path.rpartition("/")[2] if is_id else path, candidate)]
            elif len(value.split()) == len(candidate.split()):
                pairs = [
                    pair for pair in zip(value.split(), candidate.split(), strict=True) if pair[0] != pair[1]
                ]
            if len(pairs) != 1:
                continue
            old, new = pairs[0]
            at = self.text.rfind(old, first, last)
            if at >= 0 and _SAFE_IN_ANY_QUOTES.fullmatch(new):
                yield Fix(f"Replace with {candidate}", (at, at + len(old)), new)


def summary(kb: Snapshot, item: Item) -> list[str]:
    """Returns lines with a record's name and its main figures. Those with a unit, its specifications, go first."""
    lines = ["  ".join(filter(None, (shorten("".join(item.names[:1]), 120), item.key or item.path)))]
    if not (item.type and item.readable):
        return lines
    from validator.claims.copies.slots import slots_of

    slots = sorted(
        slots_of(kb.record(item), with_computed=False),
        key=lambda slot: (not slot.unit.symbol, bool(slot.row)),
    )
    return lines + [f"{slot.label.replace('`', '')}: {slot.shown}" for slot in slots[:_MOST_FIGURES]]
