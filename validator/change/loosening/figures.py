"""How a change may leave a figure that was checked unchecked. What it does to working files is in `working_review`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from validator.change.summary import Loosening
from validator.engine.baseline import BaselineEntry
from validator.items import CLAIM_PARTS, SAVED_TEXT, Record, claim_entries, subject_of
from validator.kb.change import Change
from validator.kb.layout import Layout
from validator.kb.snapshot import Snapshot
from validator.model import quote
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError


def dropped_claims(old: Record, new: Record, ids: dict[str, str]) -> Iterator[Loosening]:
    """Yields a loosening for each declared claim that a record drops or edits.

    A claim whose stated figure is corrected is another claim, and so is no loosening.
    """

    def parts(record: Record, renamed: dict[str, str]) -> Iterator[tuple[str, str]]:
        for _, claim in claim_entries(record):
            text = _with_ids(f"{claim.get('expr')} {claim.get('tolerance', '')}", renamed)
            yield from (
                (f"{key.replace('_', ' ')} {claim[key]}", text) for key in CLAIM_PARTS[1:] if key in claim
            )

    before, after = Counter(parts(old, ids)), Counter(parts(new, {}))
    gained, lost = after - before, before - after
    edited = {stated for stated, _ in gained}
    corrected = {text for _, text in gained}
    lost_figures = {stated for stated, _ in lost}
    spare = sum(count for (stated, _), count in gained.items() if stated not in lost_figures)
    # Those that keep their expression have the first call on what is gained.
    for stated, text in sorted(lost, key=lambda part: part[1] not in corrected):
        if stated not in edited and (text in corrected or spare > 0):
            spare -= 1
        else:
            yield Loosening("working", f"{new.key} drops or edits its claim that {quote(text)} {stated}")


def _formulas(kb: Snapshot, path: str, ids: dict[str, str]) -> set[tuple[str, str]]:
    """Returns each stated formula of a file, with its table. Each table is also given with no formula."""
    from validator.claims.tables.comments import formulas_by_table

    found = set()
    for source in kb.source_file(path).sources:
        for _, page in source.pages:
            stated = formulas_by_table(page)
            for number, table in enumerate(page.tables):
                spans = [(table.start, table.end), *stated.get(number, ())]
                cells, *formulas = (_with_ids(page.source[slice(*span)], ids) for span in spans)
                found |= {(cells, each) for each in ("", *formulas)}
    return found


def _with_ids(text: str, ids: dict[str, str]) -> str:
    entry = BaselineEntry("", "", "", "".join(text.split()))
    for before, after in ids.items():
        entry = entry.with_id(before, after)
    return str(entry.value)


def dropped_evidence(change: Change) -> Iterator[Loosening]:
    """Yields a loosening for each saved text or stated formula that figures were checked against, and no longer are."""
    before, after = change.before, change.after
    if before is None:
        return
    for path in change.files:
        if path not in before.files:
            continue
        if path not in after.files:
            if (
                Layout(before.config).is_companion(path)
                and path.endswith(SAVED_TEXT)
                and subject_of(path) in after.files
            ):
                yield Loosening(
                    "working", f"{path} is deleted, so what is cited from it is no longer checked"
                )
        elif _has_formulas(before, path):
            kept = _formulas(after, path, {})
            for lost in sorted(
                each for cells, each in _formulas(before, path, change.new_ids) - kept if (cells, "") in kept
            ):
                yield Loosening(
                    "working", f"{path} drops or edits {quote(lost)}, while its table stays the same"
                )


def _has_formulas(kb: Snapshot, path: str) -> bool:
    with suppress(ReadError):
        return "kbcheck" in decode_lossy(kb.read(path))
    return False
