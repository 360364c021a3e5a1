"""One table of rounding cases, run through every front end that judges a figure."""

import pytest

HOLDS, FAILS = True, False

# The two operands, their operator, the stated result, and whether that holds.
CASES = [
    # A whole result is whatever rounds to it.
    ("7", "*", "128 W", "896 W", HOLDS),
    ("7", "*", "128 W", "897 W", FAILS),
    ("7", "*", "128 W", "895 W", FAILS),
    ("1,024 W", "/", "10", "102 W", HOLDS),
    ("1,024 W", "/", "10", "103 W", FAILS),
    # So is a decimal.
    ("128 W", "/", "3", "42.7 W", HOLDS),
    ("128 W", "/", "3", "42.8 W", FAILS),
    ("128 W", "/", "3", "42.5 W", FAILS),
    # A decimal operand stands for all that rounds to it.
    ("640", "*", "5.2 W", "3,359 W", HOLDS),
    ("640", "*", "5.2 W", "3,362 W", FAILS),
    ("640", "*", "5.2 W", "3,297 W", HOLDS),
    ("640", "*", "5.2 W", "3,294 W", FAILS),
    # Trailing zeros may be rounding, by 3% at most.
    ("8,241", "*", "1 W", "8,000 W", FAILS),
    ("7,759", "*", "1 W", "8,000 W", FAILS),
    ("8,239", "*", "1 W", "8,000 W", HOLDS),
    ("7,761", "*", "1 W", "8,000 W", HOLDS),
    ("8", "*", "192 GB", "1,500 GB", HOLDS),
    ("8", "*", "1050 GB", "8,000 GB", FAILS),
    # They round at the last other digit.
    ("8,149", "*", "1 W", "8,100 W", HOLDS),
    ("8,151", "*", "1 W", "8,100 W", FAILS),
    # A hedge allows 10%.
    ("461", "*", "1 W", "~421 W", HOLDS),
    ("465", "*", "1 W", "~421 W", FAILS),
    ("379", "*", "1 W", "~421 W", HOLDS),
    ("377", "*", "1 W", "~421 W", FAILS),
    # Units convert themselves.
    ("4", "*", "512 W", "2.048 kW", HOLDS),
    ("4", "*", "512 W", "2.048 MW", FAILS),
]

# Text may do these things, and data may not.
TEXT_ONLY = [
    # Digits may be cut off.
    ("768 W", "/", "5", "153 W", HOLDS),
    ("770 W", "/", "5", "153 W", FAILS),
    # A whole measurement may have been rounded.
    ("1,000 J", "/", "44 s", "22.9 W", HOLDS),
    ("1,000 J", "/", "44 s", "23.1 W", FAILS),
    ("2", "*", "24 W", "51 W", FAILS),
    # GB may be GiB, and K 1,024, but that never parts a figure from a multiple of it.
    ("131,072", "*", "320 KiB", "40 GB", HOLDS),
    ("131,072", "*", "320 KB", "42.9 GB", HOLDS),
    ("128K", "*", "320 KiB", "40.0 GiB", HOLDS),
    ("2", "*", "128 GB", "275 GB", FAILS),
    ("2", "*", "128 GB", "238 GB", FAILS),
    ("4", "*", "1,024 MB/s", "4.00 GB/s", FAILS),
    ("2", "*", "$512M", "$1.074B", FAILS),
    # A bound has one side.
    ("4", "*", "27 ms", "≤100 ms", FAILS),
    ("4", "*", "25.7 ms", "≤100 ms", HOLDS),
    ("4", "*", "2 ms", "≤100 ms", HOLDS),
    ("4", "*", "25 ms", "<100 ms", FAILS),
    ("4", "*", "2 ms", "<100 ms", HOLDS),
    ("4", "*", "25 ms", ">100 ms", FAILS),
    ("4", "*", "250 ms", ">100 ms", HOLDS),
    ("4", "*", "24 ms", "≥100 ms", FAILS),
    ("4", "*", "24.3 ms", "≥100 ms", HOLDS),
    ("4", "*", "27 ms", "up to 100 ms", FAILS),
    # A round figure with a hedge gets up to 20%.
    ("239", "*", "1 W", "~200 W", HOLDS),
    ("241", "*", "1 W", "~200 W", FAILS),
]


def in_prose(kb, left, operator, right, stated):
    kb.write("docs/a.md", f"So {left} {operator} {right} = {stated}.\n")
    return kb.claims("docs/a.md")


def in_working(kb, left, operator, right, stated):
    kb.write("docs/a.md", f"Take {left} first. Take {right} next. They come to {stated} in all.\n")
    quotations = '"Take {a} first"\n"Take {b} next"\n"come to {c} in all"\n'
    kb.write("docs/a.md.work", f"{quotations}c = a {operator} b\n")
    return kb.claims("docs/a.md")


def under_a_formula(kb, left, operator, right, stated):
    table = f"| Row | A | B | C |\n|---|---|---|---|\n| one | {left} | {right} | {stated} |\n"
    kb.write("docs/a.md", f"<!-- kbcheck: [C] = [A] {operator} [B] -->\n\n{table}")
    return kb.claims("docs/a.md")


def as_a_declared_claim(kb, left, operator, right, stated):
    kb.flop("decode", claims=[{"expr": f"{left} {operator} {right}", "equals": stated}])
    return kb.claims("decode")


@pytest.mark.parametrize("case", CASES + TEXT_ONLY, ids=str)
@pytest.mark.parametrize("front_end", [in_prose, in_working, under_a_formula])
def test_text_has_one_rule(kb, front_end, case):
    *calculation, holds = case
    (claim,) = front_end(kb, *calculation)
    if holds:
        assert claim["verdict"] == "holds"
    elif front_end is in_prose:
        assert claim["verdict"] in ("fails", "unchecked")  # it alone may excuse a failure
    else:
        assert claim["verdict"] == "fails"


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_declared_claim_has_the_same(kb, case):
    *calculation, holds = case
    (claim,) = as_a_declared_claim(kb, *calculation)
    assert claim["verdict"] == ("holds" if holds else "fails")


@pytest.mark.parametrize(
    ("value", "stored", "verdict"),
    [
        (896, 896, "holds"),
        (896, 897, "fails"),
        (8239, 8000, "holds"),
        (8241, 8000, "fails"),
        (8149, 8100, "holds"),
        (8151, 8100, "fails"),
    ],
)
def test_a_derived_check_has_the_same(kb, value, stored, verdict):
    kb.write("kbcheck.toml", f'[types.accelerator.derived.mine]\nfield = "tdp_w"\nequals = "{value} W"\n')
    kb.accelerator("amd-k1", tdp_w=stored)
    assert [claim["verdict"] for claim in kb.claims("amd-k1")] == [verdict]
