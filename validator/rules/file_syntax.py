from validator.model import ERROR, Fault, Place
from validator.rules.base import Rule
from validator.syntax.errors import ReadError

RULE = Rule(
    "file-syntax",
    ERROR,
    "A file cannot be read as one record.",
    "The file is malformed, or holds what tools read in different ways: a duplicate key, NaN, git "
    "conflict markers, a YAML tag outside the core schema, or anything but one mapping. Nothing else "
    "in it is checked. It still holds the id of its file name, so references to it do not dangle.",
    failing={"data/engines/vllm.json": '{"id": "vllm", "license": "MIT", "license": "Apache-2.0"}\n'},
    passing={"data/engines/vllm.json": '{"id": "vllm", "license": "Apache-2.0"}\n'},
)


def fault(path: str, record: str | None, error: ReadError, text: str = "") -> Fault:
    """Also serves `file-limit`. The value is the text at the fault, so that a known one hides no other."""
    before, after = text[max(error.start - 30, 0) : error.start], text[error.start : error.start + 30]
    value = (before.rpartition("\n")[2] + after.partition("\n")[0]).strip() or None
    return Fault(
        error.rule, Place(path, None, (error.start, error.end)), record, value, error.message, help=error.help
    )
