"""A rule's examples are its manual page, so they must be true."""

import pytest

from validator import __version__
from validator.rules import RULES
from validator.rules.base import split_example


def load(kb, files):
    """Returns the options that the rule needs."""
    before, files = split_example(files)
    if before:
        write(kb, before)
        kb.git("init", "-q")
        kb.commit()
    write(kb, files)
    return ["--tracked"] if before else []


def write(kb, files):
    for path, text in files.items():
        kb.write(path, text)
    # The examples leave out the fields that the packaged schemas require.
    kb.write("kbcheck.toml", "packaged-schemas = false\n" + files.get("kbcheck.toml", ""))


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_failing_example_gives_exactly_its_rule(empty, rule):
    options = load(empty, rule.failing)
    finding = empty.only(*options)
    assert (finding["rule"], finding["severity"]) == (rule.name, "error" if rule.is_opt_in else rule.severity)
    assert rule.summary in empty.run("rule", rule.name).out


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_passing_example_is_clean(empty, rule):
    assert empty.findings(*load(empty, rule.passing)) == []


def test_rule_list_and_typo(empty):
    assert [line.split()[0] for line in empty.run("rule").out.splitlines()] == list(RULES)
    result = empty.run("rule", "ref-dangeling")
    assert result.status == 2
    assert "did you mean `ref-dangling`" in result.err


def test_version(empty):
    assert empty.spawn("--version").out == f"kbcheck {__version__}\n"
