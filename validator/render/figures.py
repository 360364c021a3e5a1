"""What `quotes` and `fix-figures` print."""

from collections.abc import Sequence

from validator.fix.figures import FigurePlan, LocatedCorrection
from validator.model import HOLDS, VERDICTS, plural, quote, shorten
from validator.query.quotes import Copy
from validator.render.claims import STYLES
from validator.render.escape import dump_json, plain
from validator.render.json_report import VERSION
from validator.render.text import BOLD, GREEN, paint


def _counts(copies: Sequence[Copy]) -> dict[str, int]:
    return {verdict: sum(copy.verdict == verdict for copy in copies) for verdict in VERDICTS}


def copies_text(record: str, field: str | None, copies: Sequence[Copy]) -> str:
    """Returns the copies of a record's figures, grouped by what they quote, and then their counts."""
    groups: dict[str, list[Copy]] = {}
    for copy in copies:
        quoted = ", ".join(copy.quotes)
        groups.setdefault(f"computed from {quoted}" if copy.is_computed else quoted, []).append(copy)
    lines = []
    for heading in sorted(groups, key=lambda heading: (groups[heading][0].is_computed, heading)):
        lines.append(paint(plain(heading), BOLD))
        for copy in groups[heading]:
            verdict = paint(f"{copy.verdict:<9}", STYLES[copy.verdict])
            lines.append(
                f"  {verdict} "
                + plain(f"{copy.path}:{copy.line}:{copy.column}  {shorten(' '.join(copy.text.split()))}")
            )
            if copy.verdict != HOLDS:
                lines.append(f"{'':<12}{plain(copy.working)}")
    subject = f"{quote(field)} of {record}" if field else f"the figures of {record}"
    if not copies:
        return plain(f"No copy of {subject} was found.") + "\n"
    holds, fails, unchecked = _counts(copies).values()
    files = plural(len({copy.path for copy in copies}), "file")
    summary = f"{plural(len(copies), 'copy', 'copies')} of {subject} in {files} "
    summary += f"({holds:,} hold, {fails:,} fail, {unchecked:,} unchecked)."
    return "\n".join([*lines, "", plain(summary)]) + "\n"


def copies_json(record: str, field: str | None, copies: Sequence[Copy], notices: list[str]) -> str:
    """Returns the copies of a record's figures, their counts and the notices as JSON."""
    rows = [copy._asdict() for copy in copies]
    return dump_json(
        {
            "version": VERSION,
            "record": record,
            "field": field,
            "quotes": rows,
            "summary": _counts(copies),
            "notices": notices,
        }
    )


def correction_line(row: LocatedCorrection) -> str:
    """Returns one line that says where a figure stands, and what it becomes or why it is left."""
    change = quote(" ".join(row.old.split())) + (f" -> {quote(' '.join(row.new.split()))}" if row.new else "")
    return plain(f"{row.path}:{row.line}:{row.column}: {change}" + (f": {row.reason}" if row.reason else ""))


def corrections_text(plan: FigurePlan, *, written: bool) -> str:
    """Returns the figures that were corrected, or would be if not `written`, and those left for a person."""
    lines = []
    if plan.corrections:
        lines += [*map(correction_line, plan.corrections), ""]
    if plan.left:
        lines += [paint("Left for a person:", BOLD), *map(correction_line, plan.left), ""]
    if plan.corrections:
        files = plural(len({row.path for row in plan.corrections}), "file")
        verb = "Corrected" if written else "Would correct"
        lines.append(paint(f"{verb} {plural(len(plan.corrections), 'figure')} in {files}.", GREEN))
    elif not plan.left:
        lines.append(plain(f"No copy gives a value that was replaced since {plan.base}."))
    if plan.left:
        lines.append(f"Left {plural(len(plan.left), 'figure')}: read each in its place.")
    if plan.offered:
        lines.append(
            f"`--unsafe` writes up to {plan.offered:,} of them, and `kbcheck waive` keeps a stale copy."
        )
    return "\n".join(lines) + "\n"


def corrections_json(plan: FigurePlan, notices: list[str], *, written: bool) -> str:
    """Returns a plan's corrections, and the figures that it leaves, as JSON."""
    return dump_json(
        {
            "version": VERSION,
            "written": written,
            "base": plan.base,
            "files": [change.path for change in plan.changes],
            "corrections": [row._asdict() for row in plan.corrections],
            "left": [row._asdict() for row in plan.left],
            "summary": {"corrected": len(plan.corrections), "left": len(plan.left)},
            "notices": notices,
        }
    )
