"""Asks a curator about each value that `fix-refs` cannot settle."""

import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import click

from validator.cli import output
from validator.engine.locate import Locator
from validator.fix.references import broken_uses
from validator.fix.repairs import chosen_rewrite, forced_rewrite, wants_move
from validator.items import Item
from validator.model import KbcheckError, Place, format_field, plural, shorten
from validator.refs.uses import FIELD, Use
from validator.rules import fault_of
from validator.rules.references import target_types, wanted
from validator.workspace.loading import Loaded

_MAX_PLACES, _MAX_FIELDS, _MAX_CANDIDATES = 6, 4, 20
_PROMPT = "Numbers or ids, (e)ach record, (r)emove, (s)kip, (b)ack, (q)uit, (?) help"
_HELP = """\
  1, or 1 3   replace the value by these candidates; only a list takes several
  an id       replace it by any record of the right type
  e           decide for each record apart
  r           remove the value
  s, Enter    leave it as it is
  b           take the last answer back, and ask again
  q           stop, and apply the answers so far; nothing is written before that"""


class _Question(NamedTuple):
    """A question about one broken value. One answer goes for all of `uses`."""

    uses: list[Use]
    position: str
    is_of_one_record: bool = False


def _for_each_record(question: _Question) -> list[_Question]:
    """Splits a question into one for each record that uses the value."""
    by_record: dict[str, list[Use]] = {}
    for use in question.uses:
        by_record.setdefault(use.source.address, []).append(use)
    return [_Question(uses, question.position, is_of_one_record=True) for uses in by_record.values()]


class Interview:
    """Asks about each broken value. Answers go into `decisions` at once, so stopping early loses none."""

    def __init__(self, loaded: Loaded, decisions: dict[str | Place, Sequence[str]]) -> None:
        self._kb = loaded.kb
        self._locator = Locator(loaded.workspace.tree.read)
        self._decisions = decisions

    def run(self, scopes: frozenset[str], *, extend_schema: bool) -> bool:
        """Asks about the undecided values under `scopes`. Returns False if Ctrl-C ended it."""
        groups: dict[tuple[str, tuple[str, ...]], list[Use]] = {}
        for use in broken_uses(self._kb, scopes):
            if not (
                use.value in self._decisions
                or forced_rewrite(use, self._kb)
                or (extend_schema and wants_move(use))
            ):
                groups.setdefault((use.value, target_types(use, self._kb)), []).append(use)
        # One kind of target at a time. Values with real candidates come first, and among them those used most.
        ranks = {
            key: (not uses[0].resolution.records, not self._candidates(uses[0]), -len(uses))
            for key, uses in groups.items()
        }
        best: dict[tuple[str, ...], tuple[bool, bool, int]] = {}
        for (_, types), rank in ranks.items():
            best[types] = min(rank, best.get(types, rank))
        ordered = sorted(groups, key=lambda key: (best[key[1]], key[1], ranks[key]))
        try:
            self._go_through(
                [_Question(groups[key], f"[{n}/{len(ordered)}]") for n, key in enumerate(ordered, 1)]
            )
        except (click.Abort, KeyboardInterrupt):
            self._say("", "Stopped. The answers so far are kept.")
            return False
        self._say("")
        return True

    def _go_through(self, questions: list[_Question]) -> None:
        answered: list[list[_Question]] = []  # what was still to be asked before each answer
        kind = ""
        while questions:
            question = questions[0]
            first = question.uses[0]
            previous_kind = kind
            kind = "links" if first.is_link else f"{wanted(first)} references"
            if kind != previous_kind:
                self._say("", f"== {kind.capitalize()} ==")
            self._present(question)
            answer = self._ask(question, can_go_back=bool(answered))
            if answer == "q":
                return
            if answer == "b":
                questions = answered.pop()
                for use in questions[0].uses:
                    self._decisions.pop(use.place, None)
                continue
            answered.append(questions)
            questions = questions[1:]
            if answer == "e":
                questions = _for_each_record(question) + questions

    @staticmethod
    def _say(*lines: str) -> None:
        output.lines(lines, sys.stderr)

    def _candidates(self, use: Use) -> list[str]:
        return list(fault_of(use, self._kb).candidates)[:_MAX_CANDIDATES]

    def _place(self, use: Use) -> str:
        return f"{use.place.path}:{self._locator.region(use.place).line}  {format_field(use.place.at or ())}".rstrip()

    def _present(self, question: _Question) -> None:
        uses = question.uses
        if question.is_of_one_record:
            title = "".join(f" ({shorten(name, 90)})" for name in uses[0].source.names[:1])
            self._say(
                "", f"  {plural(len(uses), 'use')} in {uses[0].source.key or uses[0].source.path}{title}:"
            )
            self._say(*(f"    {self._place(use)}" for use in uses))
            return
        self._say(
            "",
            f"{question.position} {fault_of(uses[0], self._kb).message}; used {plural(len(uses), 'time')}:",
        )
        self._say(*(f"    {self._place(use)}" for use in uses[:_MAX_PLACES]))
        if len(uses) > _MAX_PLACES:
            self._say(f"    and {len(uses) - _MAX_PLACES} more")
        self._say(*self._table(uses[0], self._candidates(uses[0])))

    def _table(self, use: Use, candidates: list[str]) -> list[str]:
        """Returns a line for each candidate, with the short fields in which it differs from the others."""
        types = target_types(use, self._kb)
        records = [next(iter(self._kb.names.resolve(name, types).records), None) for name in candidates]
        values = [self._short_fields(record) for record in records]
        names = dict.fromkeys(name for fields in values for name in fields)
        differing = [
            name for name in names if len(values) == 1 or len({fields.get(name) for fields in values}) > 1
        ]
        # A field that every candidate has tells them apart better than one that some lack.
        shown = sorted(differing, key=lambda name: not all(name in fields for fields in values))[:_MAX_FIELDS]
        width = max(map(len, candidates), default=0)
        rows = [
            f"  {number}) {candidate:<{width}}  "
            + ", ".join(f"{name}: {fields[name]}" for name in shown if name in fields)
            for number, (candidate, fields) in enumerate(zip(candidates, values, strict=True), 1)
        ]
        return rows or ["  No record comes close."]

    def _short_fields(self, record: Item | None) -> dict[str, str]:
        if record is None or not record.readable:
            return {}
        kind, fields = self._kb.config.types[record.type], self._kb.load(record.address)
        # Fields with a unit are the specifications, so they go first.
        return {
            name: str(fields[name])
            for name in sorted(
                fields, key=lambda name: (name not in kind.units, name not in kind.name_fields)
            )
            if isinstance(fields[name], str | int | Decimal)
            and len(str(fields[name])) <= 60
            and name not in (kind.id_field, kind.type_field)
        }

    def _ask(self, question: _Question, *, can_go_back: bool) -> str:
        """Prompts until an answer is usable. Returns a command's letter, or "" once a decision is recorded."""
        uses, candidates = question.uses, self._candidates(question.uses[0])
        prompt = "  " + _PROMPT.replace(" (e)ach record,", "") if question.is_of_one_record else _PROMPT
        commands = ["quit", "skip"]
        if can_go_back:
            commands.append("back")
        if not question.is_of_one_record:
            commands.append("each")
        while True:
            answer = str(click.prompt(prompt, default="s", err=True)).strip()
            if any(answer in (command, command[0]) for command in commands):
                return answer[0]
            if answer in ("?", "h", "help"):
                self._say(*_HELP.splitlines())
                continue
            if answer in ("b", "back", "e", "each"):
                self._say("  There is no such step from here.")
                continue
            words = [] if answer in ("r", "remove") else answer.replace(",", " ").split()
            targets = [
                candidates[int(word) - 1]
                if word.isdecimal() and 0 < int(word[:9]) <= len(candidates)
                else word
                for word in words
            ]
            try:
                for use in uses:
                    chosen_rewrite(use, targets, self._kb)
                    in_list = use.list_index is not None
                    if (len(targets) > 1 and not in_list) or (
                        not words and (use.via != FIELD or answer[0] != "r")
                    ):
                        raise KbcheckError(f"{self._place(use)} must name exactly one record")
            except KbcheckError as error:
                self._say(f"  {error.message}" + (f"; {error.help}" if error.help else ""))
            else:
                self._decisions |= {use.place: targets for use in uses}
                return ""
