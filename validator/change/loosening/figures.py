"""How a change may leave a figure that was checked unchecked. What it does to working files is in `working_review`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from validator.change.revision import Revision
from validator.change.summary import Loosening
from validator.engine.baseline import Entry
from validator.items import CLAIM_PARTS, SAVED_TEXT, Record, claim_entries, subject_of
from validator.kb.layout import Layout
from validator.kb.source_file import SourceFile
from validator.model import quote
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.workspace.discovery import Workspace
from validator.workspace.tree import Tree


def dropped_claims(old: Record, new: Record, ids: dict[str, str]) -> Iterator[Loosening]:
    """A claim whose stated figure is corrected is another claim."""

    def parts(record: Record, renamed: dict[str, str]) -> Iterator[tuple[str, str]]:
        for _, claim in claim_entries(record):
            text = _with_ids(f"{claim.get('expr')} {claim.get('tolerance', '')}", renamed)
            yield from (
                (f"{key.replace('_', ' ')} {claim[key]}", text) for key in CLAIM_PARTS[1:] if key in claim
            )

    before, after = Counter(parts(old, ids)), Counter(parts(new, {}))
    edited, corrected = {stated for stated, _ in after - before}, Counter(text for _, text in after - before)
    spare = sum(
        count for (stated, _), count in (after - before).items() if stated not in dict(list(before - after))
    )
    for stated, text in before - after:
        is_replaced = stated not in edited and (corrected[text] or spare > 0)
        spare -= is_replaced
        if not is_replaced:
            yield Loosening("working", f"{new.key} drops or edits its claim that {quote(text)} {stated}")


def _formulas(workspace: Workspace, path: str, ids: dict[str, str]) -> set[tuple[str, str]]:
    """Each stated formula of a file, with its table."""
    try:
        content = workspace.tree.read(path)
    except ReadError:
        return set()
    found = set()
    for source in SourceFile(
        workspace.config, workspace.schemas, path, workspace.files[path], content
    ).sources:
        for page in (page for _, page in source.pages if page.tables):
            from validator.claims.copies.stated import formulas_by_table

            stated = formulas_by_table(page)
            for number, table in enumerate(page.tables):
                spans = [(table.start, table.end), *stated.get(number, ())]
                cells, *formulas = (_with_ids(page.source[slice(*span)], ids) for span in spans)
                found |= {(cells, each) for each in ("", *formulas)}
    return found


def _with_ids(text: str, ids: dict[str, str]) -> str:
    entry = Entry("", "", "", "".join(text.split()))
    for before, after in ids.items():
        entry = entry.with_id(before, after)
    return str(entry.value)


def dropped_evidence(
    old: Workspace, new: Workspace, revision: Revision, ids: dict[str, str]
) -> Iterator[Loosening]:
    """What figures were checked against, and no longer are."""
    for path in (path for path in revision.files if path in old.files):
        if path not in new.files:
            if (
                Layout(old.config).is_companion(path)
                and path.endswith(SAVED_TEXT)
                and subject_of(path) in new.files
            ):
                yield Loosening(
                    "working", f"{path} is deleted, so what is cited from it is no longer checked"
                )
        elif _has_formulas(old.tree, path):
            after = _formulas(new, path, {})
            lost = sorted(each for cells, each in _formulas(old, path, ids) - after if (cells, "") in after)
            yield from (
                Loosening("working", f"{path} drops or edits {quote(each)}, while its table stays the same")
                for each in lost
            )


def _has_formulas(tree: Tree, path: str) -> bool:
    with suppress(ReadError):
        return "kbcheck" in decode_lossy(tree.read(path))
    return False
