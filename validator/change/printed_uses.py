"""Lists what a change reads from saved texts. A place that names a rival's row holds too, so a reviewer must see it."""

from collections import Counter
from collections.abc import Iterator

from validator.change.summary import PrintedUse
from validator.claims.claim import Result
from validator.claims.dependents import worked_files
from validator.claims.printings import printed_results
from validator.engine.locate import Locator
from validator.items import subject_of, with_working
from validator.kb.change import Change
from validator.kb.scopes import Printing
from validator.kb.snapshot import Snapshot


def _paths(change: Change) -> set[str]:
    """Returns the files whose uses may have changed: by an edit, by a saved text, or by a derived check."""
    kb = change.after
    assert change.before
    paths = with_working(map(subject_of, change.reached))
    texts = [path for path in change.files if path in kb.files and kb.files[path].is_saved_text]
    if texts:
        paths |= with_working(worked_files(kb, texts))
    for name, kind in kb.config.types.items():
        old = change.before.config.types.get(name)
        if any(
            check.reads_sources and (texts or not old or check not in old.derived) for check in kind.derived
        ):
            paths.update(item.path for item in kb.records if item.type == name)
    return paths & kb.files.keys()


def _identity(change: Change, kb: Snapshot, result: Result, printing: Printing) -> tuple[str, ...]:
    claim = result.claim
    stated = claim.stated.text if claim.stated else claim.text
    saved = printing.place.path if kb is change.after else change.new_path(printing.place.path)
    equation = change.respelling.comparable(kb, claim.equation, claim.place.path)
    return claim.name, stated, equation, saved, printing.where, printing.figure.text


def _use(change: Change, locator: Locator, result: Result, printing: Printing) -> PrintedUse:
    kb, claim = change.after, result.claim
    item = kb.by_address[claim.place.address]
    url = kb.record(kb.by_address[printing.source]).value.get("url")
    return PrintedUse(
        record=kb.node_of(item),
        path=item.path,
        line=locator.region(claim.place).line,
        text=" ".join((claim.stated.text if claim.stated else claim.text).split()),
        equation=f"{claim.name} = {claim.equation}" if claim.stated and claim.name else claim.equation,
        printed=printing.figure.text,
        where=printing.where,
        saved_text=printing.place.path,
        saved_line=locator.region(printing.place).line,
        url=url if isinstance(url, str) else None,
        is_new_text=change.old_path(printing.place.path) is None,
    )


def printed_uses(change: Change) -> Iterator[PrintedUse]:
    """Yields each use of `printed` that is new, or whose figure, equation or place has changed."""
    kb, before = change.after, change.before
    if not before:
        return
    locator = Locator(kb.read)
    for path in sorted(_paths(change)):
        if not (found := list(printed_results(kb, kb.files[path].items))):
            continue
        old_items = before.files[old].items if (old := change.old_path(path)) else []
        known = Counter(_identity(change, before, *each) for each in printed_results(before, old_items))
        for each in found:
            known[identity := _identity(change, kb, *each)] -= 1
            if known[identity] < 0:
                yield _use(change, locator, *each)
