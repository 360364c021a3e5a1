"""Written arithmetic: equations, chains of them, and a result that stands beside its working."""

import itertools
from typing import NamedTuple

from validator.calc.exact import CalcError
from validator.calc.tree import Chain, Expression
from validator.calc.units import DATA, PERCENT, THROUGHPUT, TIME, TOKENS
from validator.claims.figure import ABOUT, EXACTLY, Figure, digits_of, figures_of
from validator.claims.lexicon import CLASSES, COUNT, NAME
from validator.claims.patterns import Pattern
from validator.claims.read.arithmetic import SYMBOLS, Side, name_at, side_at
from validator.claims.scope import Scope
from validator.claims.sentence import Sentence
from validator.claims.statement import EQUATION, Statement
from validator.model import Span
from validator.text.tokens import SUPERSCRIPTS

_RELATION, _NEARLY, _OPERATOR, _OPAQUE = (
    CLASSES[name] for name in ("RELATION", "NEARLY", "OPERATOR", "OPAQUE")
)
_SIGNS = _RELATION | _OPERATOR | CLASSES["FUNCTION"] | {"less"}
_TIES = frozenset(("at", "of", "on", "with", "over", "per", "for", "across", "and", "in", "@"))
_CLOSERS = frozenset((")", "]", ",", ";", "-", "—", ""))
_LABELS = "..5-FIGURE|STOP|PAUSE|OPERATOR|RELATION|CLOSE"
_REMARK = "..8-FIGURE|PAUSE|SUBORDINATE|OPERATOR|RELATION|CLOSE|and"

# What follows the arithmetic, up to its result.
_RESULT_AFTER = (
    Pattern(
        "gives",
        f"{_LABELS} ,? would? be|give|IS|GIVES|RESTATES|THEREFORE|NEEDS|for:cue DETERMINER? TOTAL? of? FIGURE:stated",
    ),
    Pattern("gives", f"{_LABELS} ,? GIVES:cue DETERMINER ..3-FIGURE|STOP|PAUSE of? FIGURE:stated"),
    Pattern("result in brackets", f"..2-FIGURE|STOP|PAUSE (:cue RELATION? FIGURE:stated {_LABELS} )"),
    Pattern("named result", f"{_LABELS} ):cue NAME RELATION FIGURE:stated"),
)
# From the result up to the arithmetic.
_RESULT_BEFORE = (
    Pattern(
        "working in brackets",
        f"FIGURE:stated {_REMARK} (|[:bracket and? RELATION|RESTATES|from:cue? EXACTLY? $",
    ),
    Pattern("working after", f"FIGURE:stated {_REMARK} ,? IS|RESTATES|RELATION|from|—|-|::cue EXACTLY? $"),
)
_RESULT_FAR_BEFORE = Pattern("working in brackets", "FIGURE:stated ..14-MEASURE|PAUSE|and|CLOSE (:bracket $")
_DEVICES_AFTER = Pattern("topology", "WORD? NEEDS|IS|GIVES|( COUNT:stated")
_DEVICES_BEFORE = Pattern(
    "topology", "COUNT:stated ..2-FIGURE|STOP|PAUSE into|in|as|( DETERMINER? COUNT:shape"
)


class Equations(NamedTuple):
    """`spent` is the text that has served as working, which claims in words pass over."""

    statements: list[Statement]
    spent: list[Span]


def _is_slashed(side: Side) -> bool:
    return isinstance(side.tree, Chain) and all(symbol in "/-" for symbol, _ in side.tree.rest)


def _gives(tree: Expression, figure: Figure) -> bool:
    try:
        return digits_of(tree).value == figure.written.value
    except CalcError:
        return False


class _Reader:
    def __init__(self, sentence: Sentence, scope: Scope) -> None:
        self.sentence, self.scope, self.word = sentence, scope, sentence.word
        self.found = Equations([], [])

    def span(self, first: int, end: int) -> Span:
        return self.sentence.spans[first][0], self.sentence.spans[end - 1][1]

    def sides_from(self, first: int) -> list[Side]:
        sides: list[Side] = []
        while side := side_at(self.sentence, self.scope, first):
            if sides and self.word(side.after) not in _RELATION:
                side = side_at(self.sentence, self.scope, first, stops_at_dash=True) or side
                if (
                    side.free
                    and (figure := self.sentence.figure(first))
                    and self.word(first + 1) not in _OPERATOR
                    and self.word(first + 1) < "\U0001d400"
                    and not figure.foreign
                ):
                    side = Side(figure, first, first + 1, first + 1)  # `= 4 in ap/eu`
            sides.append(side)
            if self.word(side.after) not in _RELATION:
                break
            first = side.after + 1
        return sides

    def continued(self, side: Side) -> Side | None:
        """`= 200 per port, x12 = 2,400` goes on from the last result. None if the operator has another operand."""
        at = side.first - 1
        symbol = "-" if self.word(at) == "less" and self.word(at - 1) == "," else SYMBOLS.get(self.word(at))
        if not symbol and self.word(at) not in _OPERATOR | _OPAQUE:
            return side
        lead = at - 1
        while self.word(lead) in ("and", "then", "so"):
            lead -= 1
        is_new_step = lead < 0 or self.word(lead) in (",", ";", ":") or lead < at - 1
        if self.word(at) in ("-", "–") and not self.sentence.is_joined(at + 1):
            return side
        last = self.scope.result
        nearest = next((f for f in reversed(self.sentence.at[max(lead - 12, 0) : max(lead, 0)]) if f), None)
        last = nearest or (last if lead < 0 else None)
        if not (is_new_step and last and symbol):
            return None
        tree = side.tree
        if isinstance(tree, Chain) and (symbol in "*/") == (tree.rest[0][0] in "*/"):
            side.tree = Chain(last, ((symbol, tree.first), *tree.rest))
        else:
            is_bare = symbol in "+-" and isinstance(tree, Figure) and not tree.unit
            side.tree = last.joined(
                symbol, tree.with_unit(last.unit) if is_bare and isinstance(tree, Figure) else tree
            )
        side.first = at
        return side

    def doubt_about(self, side: Side, stated: Expression) -> str:
        sentence, figures = self.sentence, figures_of(side.tree)
        later = {
            name_at(sentence, i)
            for i in range(side.end, len(sentence.words))
            if side.known and self.word(i + 1) == "="
        }
        if unsure := [name for name in side.known if not self.scope.is_certain(name) or name in later]:
            return f"`{unsure[0]}` may have another value here"
        if any(figure.is_label for figure in figures) and len(figures) == 2 and not _is_slashed(side):
            return "one of its numbers may be a name"
        if (
            sentence.is_joined(side.first + 2)
            and not sentence.is_joined(side.first + 1)
            and self.word(side.first + 1) == "x"
        ):
            return "`x16` may be the width of a link"
        if (before := sentence.figure(side.first - 1)) and before.shape == COUNT and not before.is_label:
            return "the number before it may be part of it"
        if isinstance(stated, Figure) and self.word(sentence.index(stated.end)) == "!" and stated.value < 13:
            return "it may be a factorial"
        if (
            _is_slashed(side)
            and figures[0].text == "1"
            and isinstance(stated, Figure)
            and stated.kind == DATA
            and not figures[-1].unit
        ):
            return "it may be a share of a whole that is not written"
        if (
            len(figures) == 2
            and self.word(side.first + 1) in ("x", "×")
            and not any(f.unit or f.written.is_decimal for f in figures)
        ):
            nouns, wanted = figures[1].nouns, stated.nouns if isinstance(stated, Figure) else frozenset()
            is_picture = min(figure.value for figure in figures) >= 100 and sentence.is_joined(side.first + 1)
            is_of_a_thing = (
                nouns
                and nouns.isdisjoint(wanted)
                and "device" not in wanted
                and not self.word(side.end).endswith("s")
            )
            if is_picture or (is_of_a_thing and self.word(side.after) in _RELATION):
                return "it may be a shape and not a product"
        return ""

    def add(
        self, form: str, side: Side, stated: Expression, span: Span, hedge: str = "", doubt: str = ""
    ) -> None:
        """Also reads the side from after each dash that may be punctuation."""
        restarts = (side_at(self.sentence, self.scope, first) for first in side.restarts[:4])
        fallbacks = tuple(other.tree for other in restarts if other and other.is_arithmetic)
        if isinstance(stated, Figure) and stated.unit is PERCENT and _is_slashed(side):
            parts = figures_of(side.tree)
            if (
                len(parts) == 2
                and parts[1].unit
                and not parts[0].unit
                and parts[0].written.step == parts[1].written.step
            ):
                side.tree = parts[0].with_unit(parts[1].unit) / parts[1]  # `71% (612 / 864 GB/s)`
            fallbacks += (side.tree - 1, 1 - side.tree)
        end = self.sentence.index(max(span[1], stated.tail if isinstance(stated, Figure) else 0))
        end += self.word(end) == ","
        is_exact = self.word(end) in CLASSES[EXACTLY] and not self.word(end + 1)[:1].isalnum()
        if is_exact or (
            {self.word(side.first - 1), self.word(self.sentence.index(span[1]))} & CLASSES[EXACTLY]
            and self.word(end + 1) != "#"
        ):
            hedge = EXACTLY
        doubt = doubt or self.doubt_about(side, stated)
        self.found.statements.append(
            Statement(EQUATION, form, (side.tree,), stated, span, self.sentence, hedge, doubt, fallbacks)
        )

    def is_conversion(self, left: Side, right: Side, *, is_result: bool) -> bool:
        """`24,576 B = 24 KiB`. In `8 links at 50 GB/s = 3.2 Tb/s`, the words before it are part of the left side."""
        first, second = left.figure, right.figure
        if not (first and second) or first.is_factor or second.is_factor or first.foreign or second.foreign:
            return False
        before = self.sentence.words[max(left.first - 7, 0) : left.first]
        if not is_result and "#" in before and not _TIES.isdisjoint(before[-3:]):
            return False
        if first.unit and second.unit:
            is_same = first.unit.scale == second.unit.scale and first.suffix == second.suffix
            return (
                first.kind == second.kind
                and first.per[: len(second.per)] == second.per[: len(first.per)]
                and (is_result or not is_same)
            )
        if (
            first.unit
            or first.per
            or (first.labels and second.labels and first.nouns.isdisjoint(second.nouns))
            or (first.labels and second.unit)
        ):
            return False
        return is_result or (
            not second.unit and first.suffix != second.suffix and first.nouns == second.nouns
        )

    def link(self, left: Side, right: Side, *, is_result: bool) -> bool:
        span = self.span(left.first, right.end)
        hedge = ABOUT if self.word(left.after) in _NEARLY else ""
        if left.free or right.free:
            return self.identity(left, right, span)
        if (
            left.is_arithmetic
            and right.is_arithmetic
            and (opening := self.sentence.figure(right.first))
            and _gives(left.tree, opening)
        ):
            self.add("running equation", left, opening, (span[0], opening.end), hedge)  # `2 x 3 = 6 x 4 = 24`
        elif left.is_arithmetic and (right.figure or right.is_arithmetic):
            is_list = _is_slashed(right) and self.word(right.after) not in _RELATION and _is_slashed(left)
            self.add("equation", left, right.tree, span, hedge, "both sides may be lists" if is_list else "")
        elif left.figure and right.is_arithmetic and not is_result:
            if self.word(right.after) in _RELATION or self.is_setting(left):
                return False  # `one tile = 80 * 45 = 3,600` says what the figure leads to
            is_other = (
                left.figure.labels and not left.figure.unit and any(f.unit for f in figures_of(right.tree))
            )
            self.add(
                "result first",
                right,
                left.figure,
                span,
                hedge,
                "it may count something else" if is_other else "",
            )
            self.found.spent.append(self.span(left.after, right.end))
            return False
        elif self.is_conversion(left, right, is_result=is_result):
            self.add("conversion", left, right.tree, span, hedge)
        else:
            return False
        self.found.spent.append(self.span(left.first, right.first))
        return True

    def is_setting(self, side: Side) -> bool:
        """The figure of `at batch 8 = ...` is a condition, and not what is worked out."""
        before = self.sentence.words[max(side.first - 3, 0) : side.first]
        is_valued = (
            self.word(side.first - 1) == "=" or self.sentence.shape[side.first - 1 : side.first] == NAME
        )
        return (
            is_valued and self.word(side.first - 2) != "#" and self.sentence.is_joined(side.first)
        ) or not {"at", "for", "with"}.isdisjoint(before)

    def identity(self, left: Side, right: Side, span: Span) -> bool:
        """A formula in one variable whose constants have been multiplied out is tried at one value."""
        variables = {*left.free, *right.free}
        is_simpler = len(figures_of(left.tree)) >= len(figures_of(right.tree)) + 2 > 2
        if len(variables) != 1 or "" in variables or not (left.free and right.free and is_simpler):
            return False
        self.add("simplified formula", left, right.tree, span)
        return False

    def chain(self, sides: list[Side]) -> None:
        is_result = False
        for left, right in itertools.pairwise(sides):
            is_result = self.link(left, right, is_result=is_result)
        first, last = sides[0], sides[-1]
        if (
            first.end == first.first + 1 == first.after
            and self.word(first.first) != "#"
            and (first.free or first.known)
        ):
            is_list = self.word(last.after) in (",", "to", "or", "vs") and self.word(last.after + 1) == "#"
            if name := (first.free or first.known)[0]:
                self.scope.bind(name, None if last.free or is_list else last.tree)
        self.scope.result = last.figure if is_result else self.scope.result

    def beside(self, side: Side) -> None:
        """Arithmetic with no `=`, whose result the words point out."""
        sentence = self.sentence
        is_closed = not _CLOSERS.isdisjoint((self.word(side.after), self.word(side.end)))
        lead = side.first - (
            2
            if self.word(side.first - 1) == "="
            and self.word(side.first - 2) != "("
            and sentence.is_joined(side.first - 1)
            else 0
        )
        head = Sentence(sentence.prose, [], sentence.shape[:lead], [], [])
        nearby = [index for index in reversed(range(max(lead - 16, 0), lead)) if sentence.at[index]]
        # The result is the nearest figure, unless one further back has the unit that the arithmetic leads with.
        unit = next(
            (figure.unit.symbol.partition("/")[0] for figure in figures_of(side.tree) if figure.unit), None
        )
        same = [
            index
            for index in nearby
            if (found := sentence.at[index]) and found.unit and found.unit.symbol.partition("/")[0] == unit
        ]
        for start, pattern in [
            *itertools.product(nearby[:1], _RESULT_BEFORE),
            *((index, _RESULT_FAR_BEFORE) for index in same[:1]),
        ]:
            if (
                (match := pattern.at(head, start))
                and (stated := sentence.at[start])
                and not stated.is_adjective
            ):
                cue, in_brackets = self.word(match.index("cue")), match.index("bracket") >= 0
                is_loose = cue in (":", "-", "—", "from")
                is_tied = (
                    not is_loose
                    or (is_closed and not _is_slashed(side) and side.first - start < 6)
                    or start in same
                )
                if (is_closed or not in_brackets) and cue != "or" and is_tied:
                    span = (
                        stated.start,
                        sentence.spans[
                            side.after if self.word(side.after) == ")" and in_brackets else side.end - 1
                        ][1],
                    )
                    if self.worded(pattern, side, stated, span, is_said=cue in _RELATION):
                        return
        if (
            side.first == 0
            and figures_of(side.tree)
            and figures_of(side.tree)[-1].tail >= sentence.spans[-1][0]
            and self.under_its_result(side)
        ):
            return
        if self.topology(side):
            return
        for pattern in _RESULT_AFTER:
            if (match := pattern.at(sentence, side.end)) and match.word("cue") != "or":
                span = (sentence.spans[side.first][0], match["stated"].end)
                if self.word(match.index("stated") + 1) not in _OPERATOR - {"-"}:
                    self.worded(
                        pattern,
                        side,
                        match["stated"],
                        span,
                        is_said=pattern.name == "named result"
                        or match.word("cue") in CLASSES["GIVES"] | CLASSES["IS"],
                    )
                    return

    def under_its_result(self, side: Side) -> bool:
        """In an outline, a point that is arithmetic alone works out the figure that opens the point above it."""
        stated, span = self.scope.heading_figure, self.span(side.first, side.end)
        if not stated or not (stated.unit or stated.suffix > 1) or _is_slashed(side):
            return False
        self.add("working below", side, stated, (stated.start, span[1]))
        return True

    def topology(self, side: Side) -> bool:
        """`4x4x4` counts the devices that are named with it."""
        figures = figures_of(side.tree)
        is_shape = all(
            self.sentence.is_joined(at) and self.word(at) in "#x" for at in range(side.first + 1, side.end)
        )
        if not is_shape or any(figure.unit or figure.suffix > 1 or figure.value > 32 for figure in figures):
            return False
        before = (_DEVICES_BEFORE.at(self.sentence, at) for at in range(max(side.first - 6, 0), side.first))
        for match in (
            _DEVICES_AFTER.at(self.sentence, side.end),
            *(m for m in before if m and m.index("shape") == side.first),
        ):
            if match and "device" in (stated := match["stated"]).nouns and not stated.per:
                span = (min(stated.start, figures[0].start), max(stated.end, figures[-1].end))
                self.add("topology", side, stated, span)
                return True
        return False

    def is_unrelated(self, pattern: Pattern, side: Side, stated: Figure) -> bool:
        """Bare numbers say nothing of what they give, so the result must stand right beside them."""
        figures, index = figures_of(side.tree), self.sentence.index(stated.start)
        has_units = any(figure.unit and figure.unit is not PERCENT for figure in figures)
        if self.word(index - 1) in _OPERATOR - {"-"} or (
            all(figure.unit is PERCENT for figure in figures) and stated.unit is not PERCENT
        ):
            return True
        counts = [
            f.nouns or {"token"}
            for f in (stated, figures[0], figures[-1])
            if f.dimension == TOKENS or (not f.unit and f.labels and f.labels[-1].endswith("s"))
        ]
        if (
            _is_slashed(side)
            and len(counts) == 3
            and len(set().union(*counts)) == sum(map(len, counts))
            and not figures[-1].per
        ):
            return True  # `145M samples (290B tokens / 145K steps)`
        if index < side.first or has_units:
            return bool(
                has_units
                and not stated.unit
                and not stated.is_factor
                and _is_slashed(side)
                and len({f.kind for f in figures}) > 1
            )
        is_shape = (
            self.word(side.first + 1) == "x"
            and self.sentence.is_joined(side.first + 1)
            and self.sentence.is_joined(side.first + 2)
        )
        between = self.sentence.words[side.end : index]
        if pattern.name == "result in brackets":
            return (
                is_shape
                or any(figure.labels for figure in figures[:-1])
                or (len(between) > 1 and stated.unit is not PERCENT)
            )
        return is_shape or "for" in between or ("," in between[1:] and pattern.name != "named result")

    def worded(self, pattern: Pattern, side: Side, stated: Figure, span: Span, *, is_said: bool) -> bool:
        """Brackets also hold shapes, lists and settings, so the units or the words must tie the two."""
        figures = figures_of(side.tree)
        sentence = self.sentence
        if self.is_unrelated(pattern, side, stated):
            return False
        if (
            stated.is_label
            or stated.is_spelled
            or not figures
            or (self.word(side.first + 1) == "of" and stated.start < figures[0].start)
        ):
            return False
        units = {figure.kind for figure in figures if figure.unit and figure.unit is not PERCENT}
        is_tight = all(self.sentence.is_joined(index) for index in range(side.first + 1, side.end))
        symbols = [symbol for symbol, _ in side.tree.rest] if isinstance(side.tree, Chain) else []
        if _is_slashed(side) and self.word(side.first - 1) not in _RELATION:
            is_percentage = stated.unit is PERCENT and symbols == ["/"]
            is_row = "/" in symbols and (
                len(symbols) > 1 or (len(units) == 1 and stated.kind in units and figures[-1].unit)
            )
            is_aside = "-" in symbols and "brackets" not in pattern.name and not is_said
            is_bare = (
                not any(figure.unit or figure.suffix > 1 for figure in figures)
                and figures[0].value > 8 * figures[-1].value > 8
            )
            if (
                is_row
                or is_aside
                or (
                    is_tight
                    and not (is_percentage and "brackets" in pattern.name)
                    and not (is_bare and (is_said or "brackets" in pattern.name))
                )
            ):
                return False
        is_shape = is_tight and self.word(side.first + 1) in ("x", "×") and not units
        if any(
            sentence.word(index) == "x" and sentence.is_joined(index + 1) and not sentence.is_joined(index)
            for index in range(side.first + 1, side.end)
        ):
            return False
        if (is_shape and (stated.unit or stated.suffix > 1)) or (
            units and not stated.unit and not (stated.is_factor or "/" in symbols)
        ):
            return False
        doubt = ""
        if not units and stated.dimension in (TIME, THROUGHPUT) and not is_said and "/" not in symbols:
            doubt = "the numbers may be settings"
        elif (
            sentence.has("MEASURED", sentence.index(stated.start) - 2, sentence.index(stated.start) + 3)
            and "brackets" not in pattern.name
        ):
            doubt = "the figure may be a measurement"
        elif (
            not units
            and not is_said
            and symbols == ["/"]
            and stated.unit
            and figures[0].value <= figures[-1].value
            and stated.unit is not PERCENT
        ):
            doubt = "the numbers may be a list"
        elif (
            any(
                f.written.value == stated.written.value != 1 and f.unit in (None, stated.unit)
                for f in figures
            )
            and "/" not in symbols
        ):
            doubt = "the arithmetic may build on the figure"
        self.add(pattern.name, side, stated, span, doubt=doubt)
        self.found.spent.append(self.span(side.first, side.end))
        return True

    def earliest_start(self, sign: int) -> int:
        """An expression starts no further back than a few labels or brackets before its first sign."""
        before = self.sentence.words[max(sign - 16, 0) : sign]
        if (
            ")" not in before
            and "]" not in before
            and (pauses := [n for n, word in enumerate(before) if word in (",", ";", ":")])
        ):
            opening = next((n for n, word in enumerate(before) if word in CLASSES["OPEN"]), None)
            return (
                sign
                - len(before)
                + (pauses[-1] + 1 if opening is None else max(min(opening - 1, pauses[-1] + 1), 0))
            )
        start = sign - 16
        while start > 0 and self.sentence.words[start] in CLASSES["OPEN"]:
            start -= 1
        return start

    def read(self) -> Equations:
        words, at = self.sentence.words, 0
        signs = [
            index
            for index, word in enumerate(words)
            if word in _SIGNS
            or word[0] in SUPERSCRIPTS
            or (word == "of" and self.sentence.shape[index - 1] == "P")
        ]
        for sign in signs:
            at = max(at, self.earliest_start(sign))
            while at <= sign + 1:
                at = self.read_from(at)
        return self.found

    def closes(self, at: int) -> int:
        depths = itertools.accumulate((word in "([") - (word in ")]") for word in self.sentence.words[at:])
        return next((index for index, depth in enumerate(depths, at) if not depth), -1)

    def read_from(self, at: int) -> int:
        word = self.word(at)
        is_name = word != "#" and word not in CLASSES["OPEN"] and word not in CLASSES["FUNCTION"]
        following = self.word(at + 1)
        if is_name and not (
            following in _SIGNS
            or (following not in ",;:" and self.sentence.is_joined(at + 1))
            or word >= "\U0001d400"
        ):
            return at + 1
        is_dash = (
            self.word(at + 1) in ("-", "–")
            and not self.sentence.is_joined(at + 1)
            and self.sentence.shape[at] != NAME
        )
        if (is_name and is_dash and len(word) > 2) or not (sides := self.sides_from(at)):
            return at + 1
        if len(sides) == 1 and word in ("(", "[") and (sides[0].free or self.closes(at) == sides[0].end - 1):
            return at + 1
        sides = sides[1:] if len(sides) > 1 and sides[1].is_settings else sides
        first = self.continued(sides[0])
        if first is None:
            sides[0].free.append("")
        if len(sides) > 1:
            self.chain(sides)
        elif first and first.is_arithmetic and not first.free:
            self.beside(first)
        last = sides[-1]
        if last.free and len(sides) == 1 and "(" in self.sentence.words[at + 1 : last.end] and word == "#":
            return at + 1
        if last.free and len(sides) > 1 and not last.is_arithmetic:
            return last.first + 1
        # A result may open the next calculation only after a new operator, and brackets may hold one of their own.
        return at + 1 if len(sides) == 1 and not last.is_arithmetic else last.end


def equations(sentence: Sentence, scope: Scope) -> Equations:
    """Raises `ExpressionLimit`."""
    return _Reader(sentence, scope).read()
