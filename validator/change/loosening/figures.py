"""How a change may leave a figure that was checked unchecked. What it does to working files is in `working_review`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from validator.change.summary import Loosening
from validator.claims.search import has_comments
from validator.items import CLAIM_PARTS, Record, claim_entries, subject_of
from validator.kb.change import Change
from validator.kb.meaning import LINK, linked_item
from validator.kb.snapshot import Snapshot
from validator.model import quote
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError


def has_broken_link(kb: Snapshot, text: str, path: str) -> bool:
    """Says whether an expression reads something that is not there. It checks nothing, so its repair loses nothing."""
    return not all(linked_item(kb, link, path) for link in LINK.findall(text))


def _claims(change: Change, kb: Snapshot, record: Record) -> Iterator[tuple[str, str]]:
    """Yields what each declared claim states, with its expression."""
    for _, claim in claim_entries(record):
        text = f"{claim.get('expr')} {claim.get('tolerance', '')}"
        if kb is change.before and has_broken_link(kb, text, ""):
            continue
        for key in CLAIM_PARTS[1:]:
            if key in claim:
                yield f"{key.replace('_', ' ')} {claim[key]}", change.respelling.comparable(kb, text, "")


def dropped_claims(change: Change) -> Iterator[Loosening]:
    """Yields a loosening for each declared claim that a record drops or edits.

    A claim whose stated figure is corrected is another claim, and so is no loosening.
    """
    kb = change.after
    for address, old in change.earlier.items():
        assert change.before
        before = Counter(_claims(change, change.before, old))
        after = Counter(_claims(change, kb, kb.record(kb.by_address[address])))
        for stated, text in _unreplaced(before, after):
            yield Loosening("working", f"{old.key} drops or edits its claim that {quote(text)} {stated}")


def _unreplaced(
    before: Counter[tuple[str, str]], after: Counter[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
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
            yield stated, text


def _formulas(change: Change, kb: Snapshot, path: str) -> set[tuple[str, str]]:
    """Returns each stated formula of a file, with its table. Each table is also given with no formula."""
    from validator.claims.tables.comments import formulas_by_table

    found = set()
    for source in kb.source_file(path).sources:
        for _, page in source.pages:
            stated = formulas_by_table(page)
            for number, table in enumerate(page.tables):
                spans = [(table.start, table.end), *stated.get(number, ())]
                cells, *formulas = (
                    change.respelling.comparable(kb, page.source[slice(*span)], path) for span in spans
                )
                found |= {(cells, each) for each in ("", *formulas)}
    return found


def _of_saved_text(change: Change, before: Snapshot, path: str) -> Iterator[Loosening]:
    now = change.after.files.get(change.new_path(path))
    if (
        now
        and now.digest != before.files[path].digest
        and _lines(before, path) != _lines(change.after, now.path)
    ):
        yield Loosening("working", f"{now.path} is edited, so it may no longer be what its source prints")
    elif not now and change.new_path(subject_of(path)) in change.after.files:
        yield Loosening("working", f"{path} is deleted, so what is read from it is no longer checked")


def _lines(kb: Snapshot, path: str) -> list[str]:
    """Returns a file's lines, which stay the same if it is saved with other line ends or in another encoding."""
    with suppress(ReadError):
        return decode_lossy(kb.read(path)).splitlines()
    return []


def dropped_evidence(change: Change) -> Iterator[Loosening]:
    """Yields a loosening for each saved text that is edited or deleted, and each stated formula that is dropped."""
    before, after = change.before, change.after
    if before is None:
        return
    for path in change.files:
        if path not in before.files:
            continue
        now = change.new_path(path)
        if before.files[path].is_saved_text:
            yield from _of_saved_text(change, before, path)
        elif now in after.files and has_comments(before, path):
            kept = _formulas(change, after, now)
            for cells, lost in sorted(_formulas(change, before, path) - kept):
                if (cells, "") in kept:
                    yield Loosening(
                        "working", f"{now} drops or edits {quote(lost)}, while its table stays the same"
                    )
