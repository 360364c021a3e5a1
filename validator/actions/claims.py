"""Lists claims whatever their verdict, and evaluates an expression against the records."""

import os
from collections.abc import Sequence

from validator.actions.loading import RunSettings, load
from validator.actions.lookup import find_record
from validator.calc.evaluate import evaluate
from validator.calc.parser import parse
from validator.calc.tree import Record as RecordRead
from validator.calc.tree import walk
from validator.calc.values import Value
from validator.checks.declared import DeclaredClaims
from validator.engine.gate import active_rules, within
from validator.engine.locate import LocatedClaim, Locator
from validator.kb.scopes import CommandScope, Reads
from validator.model import KbcheckError, plural
from validator.rules import RULES, expand
from validator.workspace.opening import Root, opened
from validator.workspace.root import find_root, relative_path


def list_claims(
    root: Root, subjects: Sequence[str], settings: RunSettings
) -> tuple[list[LocatedClaim], list[str]]:
    """The claims of the given ids and paths (or of everything), and notices."""
    folder = find_root(root, subjects)
    paths = {
        name: None for name in subjects if os.path.lexists(os.path.join(folder, relative_path(folder, name)))
    }
    with opened(folder, list(paths)) as (workspace, scopes):
        rules = active_rules(expand(["claim"]), workspace.config)
        loaded = load(workspace, rules, settings)
        if loaded.crashes:
            raise KbcheckError(loaded.crashes[0])
        scopes |= frozenset(find_record(loaded.corpus, name).path for name in subjects if name not in paths)
        files = [facts for facts in loaded.corpus.files if within(facts.path, scopes)]
        unread = [
            facts.path for facts in files if any(RULES[fault.rule].is_about_reading for fault in facts.faults)
        ]
        notices = (
            [f"{plural(len(unread), 'file')} could not be read in full: {', '.join(unread[:5])}"]
            if unread
            else []
        )
        return loaded.session.claims((facts.path for facts in files), settings.progress), notices


def calculate(root: Root, text: str, settings: RunSettings) -> tuple[Value, list[str]]:
    """An expression's value and its inputs. Records are loaded only if it names one."""
    expression = parse(text)
    if not any(isinstance(node, RecordRead) for node in walk(expression)) and "records(" not in text:
        return evaluate(text, CommandScope(Reads())), []
    with opened(root) as (workspace, _):
        corpus = load(workspace, frozenset({"claim-declared"}), settings).corpus
        declared = DeclaredClaims(corpus)
        declared.judge_all()
        reads, locator = Reads(corpus, declared.named_value), Locator(workspace.tree.read)
        value = evaluate(text, CommandScope(reads))
        return value, [
            f"{place.path}:{locator.region(place).line}: {note}" for place, note in reads.described()
        ]
