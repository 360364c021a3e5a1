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
def command(name: str | None, root: str | None) -> None:
    """Explain a rule, with an example; or list the rules."""
    if name in RULES:
        output.lines(_page(RULES[name]))
    else:
        wanted = RULES if name is None else expand([name])
        output.lines(
            f"{rule.name:<18}{rule.severity:<9}{rule.summary}"
            for rule in RULES.values()
            if rule.name in wanted
        )
