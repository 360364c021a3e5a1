"""`kbcheck rule`, which explains a rule or lists them all."""

import textwrap
from collections.abc import Iterator

import click

from validator.cli import options, output
from validator.rules import RULES, expand
from validator.rules.base import Rule, split_example


def _page(rule: Rule) -> Iterator[str]:
    yield from (
        f"{rule.name} ({rule.severity} by default)",
        "",
        rule.summary,
        "",
        *textwrap.wrap(rule.explanation, 88),
    )
    before, failing = split_example(rule.failing)
    changed = {path: text for path, text in rule.passing.items() if rule.failing.get(path) != text}
    steps = (
        ("After this commit:", before),
        ("This fails:", failing),
        ("With this, it passes:", changed),
    )
    for heading, files in steps:
        if not files:
            continue
        yield from ("", heading)
        for path, text in files.items():
            yield from ("", f"    # {path}", *(f"    {line}" for line in text.splitlines()))


def _as_json(rule: Rule) -> dict[str, object]:
    before, failing = split_example(rule.failing)
    fields = {key: getattr(rule, key) for key in ("name", "family", "severity", "summary", "explanation")}
    return fields | {"before": before or None, "failing": failing, "passing": split_example(rule.passing)[1]}


@click.command("rule")
@click.argument("name", required=False, shell_complete=options.complete_rules)
@options.root
@options.text_or_json
def command(name: str | None, root: str | None, format_name: str) -> None:
    """Explain a rule, with an example; or list the rules."""
    rules = [rule for rule in RULES.values() if name is None or rule.name in expand([name])]
    if format_name == "json":
        output.json({"rules": [_as_json(rule) for rule in rules]})
    elif name in RULES:
        output.lines(_page(RULES[name]))
    else:
        output.lines(f"{rule.name:<21}{rule.severity:<9}{rule.summary}" for rule in rules)
