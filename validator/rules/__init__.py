"""Lists the rules, one a module. Each holds its rule's manual page, its examples, and the code that finds it."""

from collections.abc import Iterable

from validator.kb.snapshot import Snapshot
from validator.model import Fault, KbcheckError, did_you_mean, quote
from validator.refs.uses import Use
from validator.rules import (
    claim_comparison,
    claim_declared,
    claim_derived,
    claim_equation,
    claim_fact,
    claim_stale,
    claim_table,
    claim_working,
    file_limit,
    file_stray,
    file_syntax,
    id_duplicate,
    id_mismatch,
    policy,
    record_duplicate,
    record_uncited,
    ref_ambiguous,
    ref_bare_name,
    ref_codename,
    ref_cycle,
    ref_dangling,
    ref_link,
    ref_wrong_type,
    schema,
    view_broken,
    view_edited,
    view_stale,
    working_broken,
    working_missing,
    working_unsupported,
)
from validator.rules.base import Rule

_MODULES = (
    *(file_syntax, file_limit, file_stray, schema, id_mismatch, id_duplicate),
    *(ref_dangling, ref_bare_name, ref_ambiguous, ref_codename, ref_wrong_type, ref_cycle, ref_link),
    *(claim_equation, claim_comparison, claim_table, claim_declared, claim_derived, claim_fact, claim_stale),
    *(claim_working, working_broken, working_missing, working_unsupported),
    *(view_stale, view_edited, view_broken),
    *(record_duplicate, record_uncited, policy),
)
RULES: dict[str, Rule] = {module.RULE.name: module.RULE for module in _MODULES}
SELECTORS = tuple(dict.fromkeys([*RULES, *(rule.family for rule in RULES.values())]))


def expand(selectors: Iterable[str]) -> frozenset[str]:
    """Returns the names of the rules that names, families and comma-separated lists of them stand for."""
    names: set[str] = set()
    for selector in (part.strip() for item in selectors for part in item.split(",")):
        if selector not in SELECTORS:
            hint = did_you_mean(selector, SELECTORS) or "`kbcheck rule` lists them"
            raise KbcheckError(f"{quote(selector)} is not a rule or a family of rules", hint)
        names |= {rule.name for rule in RULES.values() if selector in (rule.name, rule.family)}
    return frozenset(names)


def named_rules(selectors: Iterable[str]) -> frozenset[str]:
    """Returns the rules that these selectors give by their own names, and not by their families."""
    return frozenset(part.strip() for item in selectors for part in item.split(",")) & RULES.keys()


def rule_of(use: Use) -> Rule:
    """Returns the rule that a broken reference breaks."""
    return next(rule for rule in RULES.values() if rule.covers and rule.covers(use))


def fault_of(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a broken reference, as its rule explains it."""
    explain = rule_of(use).explain
    assert explain
    return explain(use, kb)
