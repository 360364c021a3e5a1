"""Lists claims whatever their verdict, and evaluates an expression against the records."""

import os
from collections import defaultdict
from collections.abc import Sequence

from validator.calc.evaluate import evaluate
from validator.calc.parser import parse
from validator.calc.tree import Record as RecordRead
from validator.calc.tree import walk
from validator.calc.values import Value
from validator.engine.analyse import Analyser
from validator.engine.declared import DeclaredClaims
from validator.engine.gate import active_rules, within
from validator.engine.link import link
from validator.engine.locate import LocatedClaim, Locator
from validator.kb.scopes import CommandScope, Reads
from validator.model import Claim, KbcheckError, plural
from validator.rules import RULES
from validator.rules.base import Tally
from validator.syntax.errors import ReadError
from validator.workspace.lookup import find_record
from validator.workspace.opening import Root, opened
from validator.workspace.root import find_root, relative_path
from validator.workspace.survey import Effort, survey


def list_claims(root: Root, subjects: Sequence[str], effort: Effort) -> tuple[list[LocatedClaim], list[str]]:
    """The claims of the given ids and paths (or of everything), and notices."""
    folder = find_root(root, subjects)
    paths = [name for name in subjects if os.path.lexists(os.path.join(folder, relative_path(folder, name)))]
    with opened(folder, paths) as (workspace, scopes):
        rules = active_rules(frozenset(RULES), workspace.config)
        surveyed = survey(workspace, rules, effort)
        scopes += tuple(find_record(surveyed.corpus, name).path for name in subjects if name not in paths)
        linked = link(
            surveyed.corpus, frozenset(rule for rule in rules if rule.startswith("claim")), keep_claims=True
        )
        if crashes := surveyed.crashes + linked.crashes:
            raise KbcheckError(crashes[0])
        claims: list[Claim] = [claim for claim in linked.claims if within(claim.place.path, scopes)]
        analyser = Analyser(workspace.config, workspace.schemas, rules - {"schema"})
        files = [facts for facts in surveyed.corpus.files if within(facts.path, scopes)]
        for done, facts in enumerate(files):
            effort.progress("Listing", done, len(files))
            if any(facts.verdicts):
                try:
                    analyser.analyse(facts.path, facts.type, workspace.tree.read(facts.path), claims)
                except ReadError as error:
                    raise KbcheckError(f"{facts.path}: {error.message}") from None
        unread = [
            facts.path for facts in files if any(fault.rule.startswith("file") for fault in facts.faults)
        ]
        notices = (
            [f"{plural(len(unread), 'file')} could not be read in full: {', '.join(unread[:5])}"]
            if unread
            else []
        )
        return Locator(workspace.tree.read).claims(claims), notices


def calculate(root: Root, text: str, effort: Effort) -> tuple[Value, list[str]]:
    """An expression's value and its inputs. Records are loaded only if it names one."""
    expression = parse(text)
    if not any(isinstance(node, RecordRead) for node in walk(expression)) and "records(" not in text:
        return evaluate(text, CommandScope(Reads())), []
    with opened(root) as (workspace, _):
        corpus = survey(workspace, frozenset({"claim-declared"}), effort).corpus
        declared, tallies = DeclaredClaims(corpus), defaultdict[str, Tally](Tally)
        for key in declared.in_order():
            declared.run(key, tallies[key[0]])
        reads, locator = Reads(corpus, declared.named_value), Locator(workspace.tree.read)
        value = evaluate(text, CommandScope(reads))
        return value, [
            f"{place.path}:{locator.region(place).line}: {note}" for place, note in reads.described()
        ]
