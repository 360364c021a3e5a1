"""The physical relations that prose states in words, by the kinds of their figures."""

from typing import NamedTuple

from validator.calc.prose.words import word_set
from validator.calc.units import (
    BANDWIDTH,
    DATA,
    ENERGY,
    FREQUENCY,
    INTENSITY,
    MONEY,
    OPERATIONS,
    POWER,
    THROUGHPUT,
    TIME,
    TOKEN_RATE,
    TOKENS,
    Dimension,
)

# Kinds of figure that their dimension alone does not tell apart.
WIDTH, PARAMETERS, PRECISION = (1 << shift for shift in (60, 61, 62))
CEILING = word_set(
    "caps cap capped ceiling limits limit limited bound bounds roof roofline theoretical most best tops floor least exceed"
)
_TRANSFER = CEILING | word_set("line wire link nic over across through takes")


class Relation(NamedTuple):
    """`result = product of above / product of below`; `cue` words are needed for it to fail."""

    result: Dimension
    above: tuple[Dimension, ...]
    below: tuple[Dimension, ...] = ()
    cue: frozenset[str] = frozenset()


_RELATIONS = (
    Relation(ENERGY - TOKENS, (POWER,), (TOKEN_RATE,)),
    Relation(ENERGY - TOKENS, (ENERGY,), (TOKENS,)),
    Relation(TOKENS - ENERGY, (TOKEN_RATE,), (POWER,)),
    Relation(ENERGY, (POWER, TIME)),
    Relation(ENERGY, (ENERGY - TOKENS, TOKENS)),
    Relation(MONEY, (ENERGY, MONEY - ENERGY)),
    Relation(MONEY, (POWER, TIME, MONEY - ENERGY)),
    Relation(MONEY, (MONEY - TIME, TIME)),
    Relation(MONEY, (MONEY - TOKENS, TOKENS)),
    Relation(MONEY, (MONEY - TIME, TOKENS), (TOKEN_RATE,)),
    Relation(MONEY - TIME, (MONEY,), (TIME,)),
    Relation(MONEY - TIME, (POWER, MONEY - ENERGY)),
    Relation(MONEY - TOKENS, (MONEY - TIME,), (TOKEN_RATE,)),
    Relation(MONEY - DATA, (MONEY,), (DATA,)),
    Relation(MONEY - THROUGHPUT, (MONEY,), (THROUGHPUT,)),
    Relation(THROUGHPUT - POWER, (THROUGHPUT,), (POWER,)),
    Relation(
        INTENSITY,
        (THROUGHPUT,),
        (BANDWIDTH,),
        word_set("ridge knee balance roofline gives ratio against over"),
    ),
    Relation(OPERATIONS, (OPERATIONS - TOKENS, TOKENS)),
    Relation(THROUGHPUT, (OPERATIONS - TOKENS, TOKEN_RATE)),
    Relation(DATA, (DATA - TOKENS, TOKENS)),
    Relation(DATA, (PARAMETERS, PRECISION), (), word_set("weights weight checkpoint parameters params")),
    Relation(TIME, (MONEY,), (MONEY - TIME,), word_set("pays payback break-even breaks")),
    Relation(BANDWIDTH, (WIDTH, FREQUENCY)),
    Relation(BANDWIDTH, (DATA,), (TIME,)),
    Relation(BANDWIDTH, (DATA, TOKEN_RATE), (), word_set("weights weight reads reading streaming streams")),
    Relation(TOKEN_RATE, (TOKENS,), (TIME,)),
    Relation(TOKEN_RATE, (BANDWIDTH,), (DATA,), CEILING),
    Relation(TOKEN_RATE, (BANDWIDTH,), (DATA - TOKENS,), CEILING),
    Relation(TOKEN_RATE, (), (TIME - TOKENS,)),
    Relation(TOKEN_RATE, (), (TIME,), word_set("inter-token itl tpot token per-token")),
    Relation(TIME, (DATA,), (BANDWIDTH,), _TRANSFER),
    Relation(TIME, (TOKENS,), (TOKEN_RATE,)),
    Relation(TIME, (OPERATIONS,), (THROUGHPUT,), CEILING | {"peak"}),
    Relation(TIME - TOKENS, (), (TOKEN_RATE,)),
    Relation(TIME - TOKENS, (DATA,), (BANDWIDTH,), CEILING),
)
BY_RESULT = {result: [r for r in _RELATIONS if r.result == result] for result, *_ in _RELATIONS}
