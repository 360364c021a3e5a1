"""Reads the baseline from a tree."""

from validator.engine import baseline
from validator.engine.baseline import BASELINE_FILE, BaselineEntry
from validator.model import KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.tree import Tree

MAX_BASELINE_BYTES = 64 * 2**20


def baseline_content(tree: Tree) -> bytes | None:
    """Returns the baseline's bytes, or None if it is absent. Raises `KbcheckError` if it cannot be read."""
    if not tree.exists(BASELINE_FILE):
        return None
    try:
        content = tree.read(BASELINE_FILE, MAX_BASELINE_BYTES)
    except ReadError as error:
        raise KbcheckError(f"{BASELINE_FILE}: {error.message}", error.help) from None
    if len(content) > MAX_BASELINE_BYTES:
        raise KbcheckError(f"{BASELINE_FILE} is larger than the limit of {MAX_BASELINE_BYTES // 2**20} MiB")
    return content


def baseline_entries(tree: Tree) -> list[BaselineEntry]:
    """Returns the baseline's entries; none if the tree has no baseline."""
    content = baseline_content(tree)
    return [] if content is None else baseline.read_baseline(content)
