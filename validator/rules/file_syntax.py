"""The rule about files and records that cannot be read."""

from validator.kb.source import Source
from validator.model import ERROR, Fault, Place
from validator.rules.base import Rule, Tally
from validator.syntax.errors import ReadError, conflict_marker


def fault(source: Source, error: ReadError) -> Fault:
    """Returns the fault of a source that cannot be read. It serves `file-limit` too.

    Its value is the text at the fault, so that a known one hides no other.
    """
    before = source.text[max(error.start - 30, 0) : error.start]
    after = source.text[error.start : error.start + 30]
    value = (before.rpartition("\n")[2] + after.partition("\n")[0]).strip() or None
    place = Place(source.address, None, (error.start, error.end))
    if source.address != source.path:
        place = Place(source.address, source.error_at, None, True)
    return Fault(error.rule, place, source.key, value, error.message, help=error.help)


def _collect(source: Source, tally: Tally) -> None:
    error = source.error
    if not error and conflict_marker(source.text):
        from validator.text.page import blanked

        error = conflict_marker(blanked(source.text, source.pages[-1][1].hidden if source.pages else ()))
    if error and error.rule == RULE.name:
        tally.faults.append(fault(source, error))


RULE = Rule(
    "file-syntax",
    ERROR,
    "A file, or one record of a file of many, cannot be read.",
    "The file is malformed, or holds what tools read in different ways: a duplicate key, NaN, git "
    "conflict markers, a YAML tag outside the core schema, or a record that is no mapping. Nothing else "
    "in it is checked. It still holds the id of its file name, so references to it do not dangle.",
    failing={"data/engines/vllm.json": '{"id": "vllm", "license": "MIT", "license": "Apache-2.0"}\n'},
    passing={"data/engines/vllm.json": '{"id": "vllm", "license": "Apache-2.0"}\n'},
    collect=_collect,
    is_about_reading=True,
)
