"""The list that `kbcheck claims` prints."""

from collections.abc import Sequence

from validator.engine.locate import LocatedClaim
from validator.model import FAILS, HOLDS, UNCHECKED, VERDICTS, shorten
from validator.render.common import claim_counts
from validator.render.escape import dump_json, plain
from validator.render.json_report import VERSION
from validator.render.text import BOLD, GREEN, RED, YELLOW, paint

STYLES = {HOLDS: GREEN, FAILS: RED, UNCHECKED: YELLOW}


def _counts(claims: Sequence[LocatedClaim]) -> dict[str, int]:
    return {verdict: sum(claim.verdict == verdict for claim in claims) for verdict in VERDICTS}


def render_text(claims: Sequence[LocatedClaim]) -> str:
    """Returns the claims file by file, each with its verdict and its working, and then their counts."""
    lines: list[str] = []
    path = None
    for claim in claims:
        if claim.path != path:
            path = claim.path
            if lines:
                lines.append("")
            lines.append(paint(plain(path), BOLD))
        verdict = paint(f"{claim.verdict:<9}", STYLES[claim.verdict])
        lines.append(
            f"  {verdict} {f'{claim.line}:{claim.column}':<9} {plain(shorten(' '.join(claim.text.split()), 120))}"
        )
        details = [claim.working]
        if claim.hint:
            details.append(claim.hint)
        details += [
            f"{item.path}:{item.line}: {item.message}"
            for item in claim.inputs
            if claim.verdict == FAILS or item.path != path
        ]
        lines += [f"{'':<22}{plain(detail)}" for detail in details]
    if lines:
        lines.append("")
    lines.append(f"{claim_counts(*_counts(claims).values())}.")
    return "\n".join(lines) + "\n"


def render_json(claims: Sequence[LocatedClaim], notices: list[str]) -> str:
    """Returns the claims, their counts and the notices as JSON."""
    rows = [claim._asdict() | {"inputs": [item._asdict() for item in claim.inputs]} for claim in claims]
    return dump_json({"version": VERSION, "claims": rows, "summary": _counts(claims), "notices": notices})
