"""Names each way in which a change may weaken the gate itself."""

from collections.abc import Iterator

from validator.change.base import Base
from validator.change.loosening.figures import dropped_claims, dropped_evidence
from validator.change.renamed import with_full_links
from validator.change.summary import Loosening
from validator.config.globs import matches
from validator.engine.baseline import BASELINE_FILE, BaselineEntry
from validator.kb.change import Change
from validator.kb.layout import Layout
from validator.model import join_words, plural, quote
from validator.workspace.discovery import Workspace
from validator.workspace.root import CONFIG_FILE, PYPROJECT, repository_prefix
from validator.workspace.settings import read_settings

_CI_FILES = (":/.github/workflows", ":/.gitlab-ci.yml")
_ALL_BUT_PROSE = (":/", *(f":(top,exclude)*.{suffix}" for suffix in ("md", "markdown", "rst")))


def is_adoption(base: Base) -> bool:
    """Says whether the change adds the first CI file that runs kbcheck on this root, and the base has no sign of it."""
    words = ["kbcheck", *filter(None, [repository_prefix(base.repository.root).rstrip("/")])]
    search = ["grep", "--quiet", "--all-match", "--fixed-strings", *(f"-e{word}" for word in words)]
    repository, commit = base.repository, base.commit
    has_signs = commit and (
        any(map(base.tree.exists, (CONFIG_FILE, BASELINE_FILE)))
        or repository.attempt("grep", "--quiet", "kbcheck", commit, "--", PYPROJECT) is not None
        or repository.attempt(*search, commit, "--", *_ALL_BUT_PROSE) is not None
    )
    return not has_signs and repository.attempt(*search, "--untracked", "--", *_CI_FILES) is not None


def _unchecked_files(old: Workspace, new: Workspace) -> Iterator[Loosening]:
    from validator.change.loosening.globs import uncovered

    if wider := uncovered(new.config.exclude, old.config.exclude):
        yield Loosening("exclude", f"`exclude` gains {join_words(map(quote, wider))}")
    if lost := uncovered(old.config.documents, new.config.documents):
        yield Loosening("exclude", f"`documents` loses {join_words(map(quote, lost))}")
    if dropped := [path for path in old.files if path not in new.files and new.tree.exists(path)]:
        yield Loosening(
            "exclude",
            f"{plural(len(dropped), 'file')} will no longer be checked: {join_words(dropped, limit=4)}",
        )


def _types(old: Workspace, new: Workspace) -> Iterator[Loosening]:
    for folder in old.config.data_folders:
        if folder not in new.config.data_folders and not matches(new.config.data_folders, folder):
            yield Loosening("exclude", f"stray files in {quote(folder)} will no longer be reported")
    in_use = {*old.files.values(), *new.files.values()}
    layout = Layout(old.config)
    for name, kind in old.config.types.items():
        if name in new.config.types:
            continue
        has_files = any(new.tree.exists(path) for path, own in old.files.items() if own == name)
        if kind.is_users or name not in in_use or has_files:
            yield Loosening("type", f"the type {quote(name)} is dropped")
    if moved := [path for path, kind in new.files.items() if (was := layout.type_of(path)) and was != kind]:
        yield Loosening(
            "type", f"{plural(len(moved), 'file')} will be of another type: {join_words(moved, limit=4)}"
        )


def _is_set_up(workspace: Workspace) -> bool:
    return workspace.is_a_base or bool(read_settings(workspace.tree).tables)


def _of_setup(old: Workspace, new: Workspace, change: Change) -> Iterator[Loosening]:
    from validator.change.loosening.schemas import looser_schemas
    from validator.change.loosening.settings import looser_settings, lower_severities

    # Where nobody has chosen the preset's types and no record has one, they guard nothing.
    has_types = _is_set_up(old)
    if old.config != new.config:
        lowered = lower_severities(old.config, new.config, list(new.files))
        yield from (Loosening("severity", text) for text in lowered)
    if has_types and old.config != new.config:
        yield from _types(old, new)
        assert change.before
        configs = (with_full_links(kb, change) for kb in (change.before, change.after))
        yield from (Loosening(*found) for found in looser_settings(*configs))
    if has_types:
        types = [name for name in old.config.types if name in new.config.types]
        yield from (Loosening("schema", text) for text in looser_schemas(old.schemas, new.schemas, types))
    yield from _unchecked_files(old, new)


def loosenings(
    base: Base, change: Change, new: Workspace, added_entries: list[BaselineEntry]
) -> Iterator[Loosening]:
    """Yields each way in which a change may weaken the gate. A waiver with a reason is not one of them."""
    if debts := [entry for entry in added_entries if not entry.reason.strip()]:
        yield Loosening(
            "baseline", f"the baseline gains {plural(len(debts), 'entry', 'entries')} with no reason"
        )
    old = base.workspace
    if old is None or not (old.files or _is_set_up(old)):
        return
    yield from dropped_claims(change)
    yield from dropped_evidence(change)
    if old.setup != new.setup:
        yield from _of_setup(old, new, change)
