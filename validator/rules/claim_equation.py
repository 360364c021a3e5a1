"""The rule about arithmetic that is written out in prose."""

from validator.kb.source import Source
from validator.model import ERROR
from validator.rules.base import TEXT, Rule, Tally, example
from validator.rules.claims import tally_prose


def _read(source: Source, tally: Tally) -> None:
    tally_prose(RULE.name, source, tally)


RULE = Rule(
    "claim-equation",
    ERROR,
    "Arithmetic written out in prose does not give its stated result.",
    "Equations and chains of them are rerun with their units. They may be plain, in a code span or in LaTeX. "
    "Rounding is allowed for. One can fail only if it has `=` or `≈`, and was read whole. One that fits only "
    "with a factor that is not written is unchecked.",
    failing=example("flops", "fabric", "notes: Seven links give 7 x 128 = 869 GB/s."),
    passing=example("flops", "fabric", "notes: Seven links give 7 x 128 = 896 GB/s."),
    read=_read,
    value_is=TEXT,
    reads="prose",
    rank=lambda _: 2,
)
