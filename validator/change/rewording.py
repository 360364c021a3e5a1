"""Looks in git for the text as it was when a broken quotation last matched, so that the quotation can be repaired."""

from collections.abc import Iterator
from contextlib import suppress

from validator.claims.working.repairing import Repair, repairs, written
from validator.claims.working.sheet import sheet_of
from validator.items import subject_of
from validator.kb.change import Change
from validator.kb.source_file import SourceFile
from validator.model import Fault, KbcheckError, Span
from validator.workspace.git import Repository
from validator.workspace.root import repository_top

_MOST_COMMITS = 10
_MOST_FILES = 50


def _earlier_versions(root: str, change: Change, path: str) -> Iterator[SourceFile]:
    seen = {change.after.read(path)}
    with suppress(KbcheckError):  # there is no git
        if repository_top(root):
            for content in Repository(root).versions_of(path, _MOST_COMMITS):
                if content not in seen:
                    seen.add(content)
                    yield change.after.parse(path, content)
    if at_base := change.file_before(path):
        yield at_base


def quotation_repairs(root: str, change: Change, path: str) -> list[Repair]:
    """Returns a repair, or a reason, for each quotation of a file's working that matches no one place."""
    sheet = sheet_of(change.after, path)
    return repairs(sheet, _earlier_versions(root, change, path)) if sheet and sheet.unmatched else []


def with_repairs_named(root: str, change: Change, faults: list[Fault]) -> list[Fault]:
    """Returns the faults of some broken lines, with the command for each that `kbcheck work` is certain to repair."""
    certain: dict[tuple[str, Span], Repair] = {}
    for path in list(dict.fromkeys(subject_of(fault.place.path) for fault in faults))[:_MOST_FILES]:
        found = quotation_repairs(root, change, path)
        certain |= {(path, repair.line.span): repair for repair in found if repair.quotations}

    def named(fault: Fault) -> Fault:
        path = subject_of(fault.place.path)
        if not (fault.place.span and (repair := certain.get((path, fault.place.span)))):
            return fault
        help = f"the text has been reworded; `kbcheck work {path}` repairs this quotation"
        return fault._replace(help=help, command="kbcheck work", candidates=(written(repair, ""),))

    return list(map(named, faults))
