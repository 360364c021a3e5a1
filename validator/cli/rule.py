import textwrap
from collections.abc import Iterator

import click

from validator.cli import options, output
from validator.rules import RULES, expand
from validator.rules.base import Rule


def _page(rule: Rule) -> Iterator[str]:
    yield from (
        f"{rule.name} ({rule.severity} by default)",
        "",
        rule.summary,
        "",
        *textwrap.wrap(rule.explanation, 88),
    )
    changed = {path: text for path, text in rule.passing.items() if rule.failing.get(path) != text}
    steps = (
        ("After this commit:", rule.before or {}),
        ("This fails:", rule.failing),
        ("With this, it passes:", changed),
    )
    for heading, files in (step for step in steps if step[1]):
        yield from ("", heading)
        for path, text in files.items():
            yield from ("", f"    # {path}", *(f"    {line}" for line in text.splitlines()))


@click.command("rule")
@click.argument("name", required=False, shell_complete=options.complete_rules)
@options.root
@options.text_or_json
def command(name: str | None, root: str | None, format_name: str) -> None:
    """Explain a rule, with an example; or list the rules."""
    rules = [rule for rule in RULES.values() if name is None or rule.name in expand([name])]
    if format_name == "json":
        keys = ("name", "family", "severity", "summary", "explanation", "before", "failing", "passing")
        output.json({"rules": [{key: getattr(rule, key) for key in keys} for rule in rules]})
    elif name in RULES:
        output.lines(_page(RULES[name]))
    else:
        output.lines(f"{rule.name:<18}{rule.severity:<9}{rule.summary}" for rule in rules)
