"""Lists claims whatever their verdict, and evaluates an expression against the records."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from validator.actions.loading import Loaded, RunSettings, load, load_whole
from validator.actions.lookup import find_record
from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.tree import Number, walk
from validator.calc.tree import Record as RecordRead
from validator.calc.values import Value
from validator.checks.declared import DeclaredClaims
from validator.engine.gate import active_rules, within
from validator.engine.locate import LocatedClaim, Locator
from validator.kb.corpus import Corpus
from validator.kb.facts import WORKING, Item
from validator.kb.scopes import CommandScope, Reads
from validator.model import KbcheckError, Place, plural
from validator.rules import RULES, expand
from validator.workspace.opening import Root, opened
from validator.workspace.root import find_root, relative_path


@contextmanager
def loaded_for(
    root: Root, subjects: Sequence[str], rules: frozenset[str], settings: RunSettings
) -> Iterator[tuple[Loaded, list[Item]]]:
    """With the files that the given ids and paths stand for, or all."""
    folder = find_root(root, subjects)
    paths = {
        name: None for name in subjects if os.path.lexists(os.path.join(folder, relative_path(folder, name)))
    }
    with opened(folder, list(paths)) as (workspace, scopes):
        loaded = load_whole(workspace, active_rules(rules, workspace.config) or rules, settings)
        records = [find_record(loaded.corpus, name) for name in subjects if name not in paths]
        yield (
            loaded,
            [
                item
                for item in loaded.corpus.items
                if not subjects
                or (paths and within(item.path, scopes))
                or any(
                    record.address == item.address or record.path + WORKING == item.path for record in records
                )
            ],
        )


def list_claims(
    root: Root, subjects: Sequence[str], settings: RunSettings
) -> tuple[list[LocatedClaim], list[str]]:
    """The claims of the given ids and paths (or of everything), and notices."""
    with loaded_for(root, subjects, expand(["claim"]), settings) as (loaded, files):
        unread = [
            facts.path for facts in files if any(RULES[fault.rule].is_about_reading for fault in facts.faults)
        ]
        notices = (
            [f"{plural(len(unread), 'file')} could not be read in full: {', '.join(unread[:5])}"]
            if unread
            else []
        )
        claims = loaded.session.claims({facts.path for facts in files}, settings.progress)
        chosen = {(facts.path, facts.key) for facts in files}
        many = {facts.path for facts in files if facts.is_one_of_many}
        return [
            each for each in claims if each.path not in many or (each.path, each.record) in chosen
        ], notices


def _evaluated(text: str, reads: Reads) -> Value:
    """An expression that gives a field its unit by hand, as in `value * 1 tok/s`, does not get it a second time."""
    by_hand = any(
        isinstance(node, Number) and node.unit and node.written.value == 1 for node in walk(parse(text))
    )
    reads.has_own_units = not by_hand
    try:
        return evaluate(text, CommandScope(reads))
    except CalcError:
        reads.has_own_units = by_hand
        return evaluate(text, CommandScope(reads))


def _located(corpus: Corpus, inputs: Iterable[tuple[Place, str]]) -> list[str]:
    held = ((corpus.held(place), note) for place, note in inputs)
    return [f"{each.path}:{each.line}: {each.message}" for each in Locator(corpus.read).related(held)]


def _among_working(root: Root, text: str, subject: str, settings: RunSettings) -> tuple[Value, list[str]]:
    from validator.working.solver import Solver

    with loaded_for(root, [subject], frozenset({"claim-working"}), settings) as (loaded, files):
        owners = [each for each in files if each.subject == each.path]
        facts = owners[0] if len(owners) == 1 else None
        if not (facts and facts.readable):
            raise KbcheckError(f"{subject} is not one record or document that can be read")
        value, run = loaded.corpus.shared(Solver).run(facts.address, text)
        return value, _located(loaded.corpus, run.all_inputs().items())


def calculate(
    root: Root, text: str, settings: RunSettings, subject: str | None = None
) -> tuple[Value, list[str]]:
    """An expression's value and its inputs. Records are loaded only if it names one, or has a `subject`."""
    expression = parse(text)
    if subject is not None:
        return _among_working(root, text, subject, settings)
    if not any(isinstance(node, RecordRead) for node in walk(expression)) and "records(" not in text:
        return evaluate(text, CommandScope(Reads())), []
    with opened(root) as (workspace, _):
        corpus = load(workspace, frozenset({"claim-declared"}), settings).corpus
        declared = DeclaredClaims(corpus)
        declared.judge_all()
        reads = Reads(corpus, declared.named_value)
        value = _evaluated(text, reads)
        return value, _located(corpus, reads.described())
