"""No command leaves a quotation that no longer matches."""

from collections.abc import Iterable

from validator.items import WORKING
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError
from validator.syntax.encoding import decode, encode_like


def with_quotations_kept(kb: Snapshot, planned: Iterable[FileChange]) -> list[FileChange]:
    """Returns the planned changes, and the changes to working files that keep their quotations matching.

    Raises `KbcheckError` if a quotation cannot be kept.
    """
    changes = {change.path: change for change in planned}
    for change in list(changes.values()):
        old = change.moved_from or change.path
        owner, working = kb.files.get(old), kb.by_address.get(old + WORKING)
        if change.after is None or not (owner and owner.readable and working and working.readable):
            continue
        from validator.claims.working.requoting import requoted
        from validator.claims.working.sheet import Sheet

        content = kb.read(working.path)
        own = changes.get(change.path + WORKING) or FileChange(working.path, content, content)
        before = Sheet(kb.source_file(old), decode(own.after or b""))
        edited = kb.parse(change.path, change.after, old)
        text = requoted(before, edited)
        if len(Sheet(edited, text).quoted) < len(before.quoted):
            raise KbcheckError(
                f"a quotation in {working.path} would no longer match one place; nothing was changed",
                "quote more of the words around its figures, and run this again",
            )
        if text != before.text:
            changes[own.path] = own._replace(after=encode_like(content, text))
    return list(changes.values())
