"""One module a rule. Each holds the rule's manual page, its examples, and the code that finds it."""

from collections.abc import Iterable

from validator.model import KbcheckError, did_you_mean, quote
from validator.rules import (
    claim_comparison,
    claim_declared,
    claim_derived,
    claim_equation,
    claim_fact,
    file_limit,
    file_stray,
    file_syntax,
    id_duplicate,
    id_mismatch,
    ref_ambiguous,
    ref_bare_name,
    ref_codename,
    ref_cycle,
    ref_dangling,
    ref_link,
    ref_wrong_type,
    schema,
)
from validator.rules.base import Rule

RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        *(
            file_syntax.RULE,
            file_limit.RULE,
            file_stray.RULE,
            schema.RULE,
            id_mismatch.RULE,
            id_duplicate.RULE,
        ),
        *(ref_dangling.RULE, ref_bare_name.RULE, ref_ambiguous.RULE, ref_codename.RULE, ref_wrong_type.RULE),
        *(ref_cycle.RULE, ref_link.RULE, claim_equation.RULE, claim_comparison.RULE, claim_declared.RULE),
        *(claim_derived.RULE, claim_fact.RULE),
    )
}
SELECTORS = tuple(dict.fromkeys([*RULES, *(rule.family for rule in RULES.values())]))


def expand(selectors: Iterable[str]) -> frozenset[str]:
    """The rules that names, families and comma-separated lists of them stand for."""
    names: set[str] = set()
    for selector in (part.strip() for item in selectors for part in item.split(",")):
        if selector not in SELECTORS:
            hint = did_you_mean(selector, SELECTORS) or "`kbcheck rule` lists them"
            raise KbcheckError(f"{quote(selector)} is not a rule or a family of rules", hint)
        names |= {rule.name for rule in RULES.values() if selector in (rule.name, rule.family)}
    return frozenset(names)
