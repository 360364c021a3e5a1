"""Asks a curator about each value that `fix-refs` cannot settle."""

import sys
from collections.abc import Sequence
from decimal import Decimal

import click

from validator.actions.fix_refs import broken_uses
from validator.actions.loading import Loaded
from validator.actions.repairs import chosen_rewrite, forced_rewrite, wants_move
from validator.cli import output
from validator.engine.locate import Locator
from validator.kb.corpus import FIELD, Use
from validator.kb.facts import FileFacts
from validator.model import KbcheckError, Place, format_field, plural, shorten
from validator.rules import fault_of
from validator.rules.references import target_types

_MAX_PLACES, _MAX_FIELDS, _MAX_CANDIDATES = 6, 4, 20
_PROMPT = "Numbers or ids, (e)ach record, (r)emove, (s)kip, (q)uit"


class _Quit(Exception):
    pass


class Interview:
    """Answers go into `decisions` as they are given, so stopping early loses none."""

    def __init__(self, loaded: Loaded, decisions: dict[str | Place, Sequence[str]]) -> None:
        self._corpus = loaded.corpus
        self._locator = Locator(loaded.workspace.tree.read)
        self._decisions = decisions

    def run(self, scopes: frozenset[str], *, extend_schema: bool) -> bool:
        """False if Ctrl-C ended it."""
        groups: dict[tuple[str, tuple[str, ...]], list[Use]] = {}
        for use in broken_uses(self._corpus, scopes):
            if not (
                use.value in self._decisions
                or forced_rewrite(use, self._corpus)
                or (extend_schema and wants_move(use))
            ):
                groups.setdefault((use.value, target_types(use, self._corpus)), []).append(use)
        # Values with real candidates come first, and among them those used most.
        ordered = sorted(
            groups.values(),
            key=lambda uses: (not uses[0].resolution.records, not self._candidates(uses[0]), -len(uses)),
        )
        try:
            for number, uses in enumerate(ordered, 1):
                self._settle(uses, f"[{number}/{len(ordered)}]")
        except _Quit:
            pass
        except (click.Abort, KeyboardInterrupt):
            self._say("", "Stopped. The answers so far are kept.")
            return False
        self._say("")
        return True

    @staticmethod
    def _say(*lines: str) -> None:
        output.lines(lines, sys.stderr)

    def _candidates(self, use: Use) -> list[str]:
        return list(fault_of(use, self._corpus).candidates)[:_MAX_CANDIDATES]

    def _place(self, use: Use) -> str:
        return f"{use.place.path}:{self._locator.region(use.place).line}  {format_field(use.place.at or ())}".rstrip()

    def _settle(self, uses: list[Use], position: str) -> None:
        candidates = self._candidates(uses[0])
        self._say(
            "", f"{position} {fault_of(uses[0], self._corpus).message}; used {plural(len(uses), 'time')}:"
        )
        self._say(*(f"    {self._place(use)}" for use in uses[:_MAX_PLACES]))
        self._say(*[f"    and {len(uses) - _MAX_PLACES} more"] * (len(uses) > _MAX_PLACES))
        self._say(*self._table(uses[0], candidates))
        if self._ask(uses, candidates, _PROMPT):
            return
        for path in dict.fromkeys(use.source.path for use in uses):
            here = [use for use in uses if use.source.path == path]
            self._say(
                "",
                f"  {self._place(here[0])}",
                *(f"    {shorten(name, 110)}" for name in here[0].source.names[:1]),
            )
            while not self._ask(here, candidates, "  " + _PROMPT.replace(" (e)ach record,", "")):
                pass

    def _table(self, use: Use, candidates: list[str]) -> list[str]:
        """Each candidate, with the short fields in which it differs from the others."""
        types = target_types(use, self._corpus)
        records = [next(iter(self._corpus.names.resolve(name, types).records), None) for name in candidates]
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

    def _short_fields(self, record: FileFacts | None) -> dict[str, str]:
        if record is None or not record.readable:
            return {}
        kind, fields = self._corpus.config.types[record.type], self._corpus.load(record.path)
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

    def _ask(self, uses: list[Use], candidates: list[str], prompt: str) -> bool:
        """Record one answer for all of `uses`; False if the curator wants to go record by record."""
        while True:
            answer = str(click.prompt(prompt, default="s", err=True)).strip()
            if answer in ("q", "quit"):
                raise _Quit
            if answer in ("s", "skip", "e", "each"):
                return answer.startswith("s")
            words = [] if answer in ("r", "remove") else answer.replace(",", " ").split()
            targets = [
                candidates[int(word) - 1]
                if word.isdecimal() and 0 < int(word[:9]) <= len(candidates)
                else word
                for word in words
            ]
            try:
                for use in uses:
                    chosen_rewrite(use, targets, self._corpus)
                    in_list = use.list_index is not None
                    if (len(targets) > 1 and not in_list) or (
                        not words and (use.via != FIELD or answer[0] != "r")
                    ):
                        raise KbcheckError(f"{self._place(use)} must name exactly one record")
            except KbcheckError as error:
                self._say(f"  {error.message}" + (f"; {error.help}" if error.help else ""))
            else:
                self._decisions |= {use.place: targets for use in uses}
                return True
