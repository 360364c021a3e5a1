"""Random chains of equations with units, hedges and bounds, set against an oracle that shares no code with kbcheck."""

import random
from decimal import Decimal
from typing import NamedTuple

import pytest

# What each unit is worth. Sizes are all in one family, so that no reading of GB as GiB can part them.
FAMILIES = [
    {"ms": "0.001", "s": "1", "min": "60", "h": "3600"},
    {"W": "1", "kW": "1000", "MW": "1000000"},
    {"g": "1", "kg": "1000", "lb": "453.59237"},
    {"mm": "0.001", "cm": "0.01", "km": "1000", "ft": "0.3048"},
    {"J": "1", "kJ": "1000", "kWh": "3600000"},
    {"MB/s": "1000000", "GB/s": "1000000000", "Gbps": "125000000"},
    {"GB": "1"},
    {"EUR": "1"},
]
CHAINS, STEPS = 40, 4


class Figure(NamedTuple):
    text: str
    value: Decimal
    rounding: Decimal  # the most by which its digits may be off


def written(value, family, dice, digits=3):
    readable = [unit for unit, worth in family.items() if 1 <= value / Decimal(worth) < 10**6]
    unit = dice.choice(readable or list(family))
    worth = Decimal(family[unit])
    number = Decimal(f"{value / worth:.{digits - 1}e}")
    last_digit = Decimal(10) ** number.normalize().as_tuple().exponent
    return Figure(f"{number:,f} {unit}", number * worth, last_digit * worth)


def right(value, family, dice, is_last):
    """Only the last figure is a bound, since one that is an operand stands for its number."""
    style = dice.choice(["plain", "plain", "short", "hedged", *(["bound"] * 3 if is_last else [])])
    if style == "bound":
        words, factor = dice.choice(
            [("under", "1.3"), ("at most", "1"), ("up to", "2"), ("more than", "0.7"), ("at least", "1")]
        )
        figure = written(value * Decimal(factor), family, dice)
        return figure._replace(text=f"{words} {figure.text}")
    short = written(value, family, dice, 2)
    if style == "hedged":
        return short._replace(text=f"about {short.text}")
    if style == "short" and abs(short.value - value) < short.value * Decimal(
        "0.03"
    ):  # all that zeros may hide
        return short
    return written(value, family, dice)


def wrong(values, family, dice):
    """It is off by more than 5% beyond its own rounding, from each of the values."""
    while True:
        figure = written(
            values[0] * Decimal(dice.choice(["0.001", "0.5", "0.9", "0.93", "1.07", "1.1", "1.24", "8"])),
            family,
            dice,
        )
        if all(
            abs(figure.value - value) - figure.rounding > max(value, figure.value) / 20 for value in values
        ):
            return figure


def chain(name, dice, ends_wrong):
    """Returns the sentences of a chain, and the lines of its working."""
    family = dice.choice(FAMILIES)
    figure = written(
        Decimal(dice.randint(20, 900)) * Decimal(dice.choice(list(family.values()))), family, dice
    )
    texts, lines = [figure.text], [f"{name}_0 assumed"]
    values = []  # the true value first, and then what each written figure would lead to
    for step in range(1, STEPS + 1):
        constant = Decimal(dice.choice(["2", "3", "7", "1.5", "0.3"]))
        operator = dice.choice("*/")
        factor = constant if operator == "*" else 1 / constant
        values = [value * factor for value in (*values, figure.value)]
        if step == STEPS and ends_wrong:
            figure = wrong(values, family, dice)
        else:
            figure = right(values[0], family, dice, step == STEPS)
        texts.append(figure.text)
        lines.append(f"{name}_{step} = {name}_{step - 1} {operator} {constant}")
    sentences = [f"Stage {name}_{step} shows {text} here." for step, text in enumerate(texts)]
    quotations = [f'"Stage {name}_{step} shows {{{name}_{step}}} here"' for step in range(STEPS + 1)]
    return sentences, quotations + lines


def judged(kb, seed, ends_wrong):
    dice = random.Random(seed)
    chains = [chain(f"c{number}", dice, ends_wrong) for number in range(CHAINS)]
    kb.write("docs/a.md", "".join(f"{line}\n\n" for sentences, _ in chains for line in sentences))
    kb.write("docs/a.md.work", "".join(f"{line}\n" for _, lines in chains for line in lines))
    claims = kb.claims("docs/a.md")
    assert len(claims) == CHAINS * STEPS
    return claims


@pytest.mark.parametrize("seed", range(5))
def test_a_right_figure_never_fails(kb, seed):
    claims = judged(kb, seed, ends_wrong=False)
    assert [claim["working"] for claim in claims if claim["verdict"] == "fails"] == []
    assert sum(claim["verdict"] == "holds" for claim in claims) > 0.95 * len(claims)


@pytest.mark.parametrize("seed", range(5))
def test_a_figure_that_is_well_off_never_holds(kb, seed):
    last = judged(kb, seed, ends_wrong=True)[STEPS - 1 :: STEPS]
    assert [claim["working"] for claim in last if claim["verdict"] == "holds"] == []
