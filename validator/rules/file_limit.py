"""The rule about files and expressions that are past a limit."""

from validator.kb.source import Source
from validator.model import ERROR, Fault, Place
from validator.rules import file_syntax
from validator.rules.base import Rule, Tally, example


def expression_fault(place: Place, record: str | None, message: str) -> Fault:
    """Returns the fault of an expression that is past a limit, and so was not checked."""
    return Fault(RULE.name, place, record, None, message, help="split it into steps; it was not checked")


def _collect(source: Source, tally: Tally) -> None:
    if source.error and source.error.rule == RULE.name:
        tally.faults.append(file_syntax.fault(source, source.error))


RULE = Rule(
    "file-limit",
    ERROR,
    "A file is past a limit of size, depth, digits, alias expansion, expression size, figures or findings.",
    "The limits lie far above real use. They keep one hostile or generated file from stalling the "
    "gate. What is past a limit is not checked, and every other file still is.",
    failing=example("engines", "vllm", "features: &all [*all]"),
    passing=example("engines", "vllm", "features: &all [batching]\nstable_features: *all"),
    collect=_collect,
    is_about_reading=True,
)
