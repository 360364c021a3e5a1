"""Lists claims whatever their verdict."""

from collections.abc import Sequence
from typing import Any

from validator.claims.claim import VIEW
from validator.claims.results import results
from validator.engine.locate import LocatedClaim, Locator
from validator.engine.remembering import remembered_results
from validator.items import Item, Stage
from validator.kb import reads
from validator.kb.snapshot import Snapshot
from validator.model import KbcheckError, Related, plural
from validator.query.subjects import loaded_for
from validator.rules import RULES, expand
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings


def _revived_claims(rows: list[Any]) -> list[LocatedClaim]:
    return [LocatedClaim._make([*row, tuple(map(Related._make, inputs))]) for *row, inputs in rows]


def located_claims(kb: Snapshot, items: Sequence[Item]) -> list[LocatedClaim]:
    """Returns the claims of some items, under the rules that the snapshot has, in the order of their files."""
    locator = Locator(kb.read)

    def claims_of(item: Item) -> list[LocatedClaim]:
        if item.readable and (error := kb.source(item).error):
            raise KbcheckError(f"{item.path}: {error.message}")
        claims = [locator.claim(kb, result) for result in results(kb, item)]
        for claim in claims:
            for each in claim.inputs:
                reads.note(reads.FILE, each.path)  # for its line
        return claims

    by_item = remembered_results(kb, "claims", items, claims_of, _revived_claims)
    found = [claim for own in by_item for claim in own if claim.rule in kb.rules]
    return sorted(found, key=lambda claim: (claim.path, claim.line, claim.column, claim.rule))


def _is_read_in_full(kb: Snapshot, item: Item) -> bool:
    return not any(RULES[fault.rule].is_about_reading for fault in kb.facts(item).faults)


def list_claims(
    root: Root, subjects: Sequence[str], settings: RunSettings
) -> tuple[list[LocatedClaim], list[str]]:
    """Returns the claims of the given ids and paths, or of everything, and notices."""
    with loaded_for(root, subjects, expand(["claim", VIEW]), settings) as (loaded, items):
        loaded.kb.prepare(Stage.FACTS, items)
        unread = [item.path for item in items if not _is_read_in_full(loaded.kb, item)]
        notices = []
        if unread:
            notices.append(
                f"{plural(len(unread), 'file')} could not be read in full: {', '.join(unread[:5])}"
            )
        return located_claims(loaded.kb, items), notices
