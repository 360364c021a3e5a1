"""Factors that writers on accelerators leave out of an equation."""

from collections.abc import Iterator

from validator.calc.dimensions import BANDWIDTH, FREQUENCY, THROUGHPUT
from validator.calc.figure import Figure
from validator.text.tokens import Sentence

_PAIRS = (
    "k and v",
    "k + v",
    "k / v",
    "keys and values",
    "key and value",
    "sparsity",
    "fma",
    "fmas",
    "mac",
    "macs",
)


def unwritten_factors(
    sentence: Sentence, operands: list[Figure], stated: Figure
) -> Iterator[tuple[str, list[int]]]:
    """Yields each reason for which an equation may leave a factor out, with the factors that it allows."""
    if stated.dimension in (BANDWIDTH, THROUGHPUT) and any(f.dimension == FREQUENCY for f in operands):
        yield "several transfers or operations a clock", [2, 4]
    if sentence.has(_PAIRS, 0, sentence.index(operands[0].start)):
        yield "a factor of two that the words suggest", [2]
