"""What `quotes` and `fix-figures` print."""

from collections.abc import Sequence

from validator.fix.figures import Correction, FigurePlan
from validator.model import VERDICTS, plural, quote, shorten
from validator.query.quotes import Copy
from validator.render.claims import STYLES
from validator.render.escape import dump_json, plain
from validator.render.json_report import VERSION
from validator.render.text import BOLD, GREEN, paint


def _counts(copies: Sequence[Copy]) -> dict[str, int]:
    return {verdict: sum(copy.verdict == verdict for copy in copies) for verdict in VERDICTS}


def copies_text(record: str, field: str | None, copies: Sequence[Copy]) -> str:
    groups: dict[str, list[Copy]] = {}
    for copy in copies:
        groups.setdefault("computed from " * copy.is_computed + ", ".join(copy.quotes), []).append(copy)
    lines = []
    for heading, group in sorted(groups.items(), key=lambda item: (item[1][0].is_computed, item[0])):
        lines.append(paint(plain(heading), BOLD))
        for copy in group:
            verdict = paint(f"{copy.verdict:<9}", STYLES[copy.verdict])
            lines.append(
                f"  {verdict} "
                + plain(f"{copy.path}:{copy.line}:{copy.column}  {shorten(' '.join(copy.text.split()))}")
            )
            lines += [f"{'':<12}{plain(copy.working)}"] * (copy.verdict != VERDICTS[0])
    subject = f"{quote(field)} of {record}" if field else f"the figures of {record}"
    holds, fails, unchecked = _counts(copies).values()
    files = plural(len({copy.path for copy in copies}), "file")
    summary = f"{plural(len(copies), 'copy', 'copies')} of {subject} in {files} "
    summary += f"({holds:,} hold, {fails:,} fail, {unchecked:,} unchecked)."
    return (
        "\n".join(
            [*lines, *[""] * bool(lines), plain(summary if copies else f"No copy of {subject} was found.")]
        )
        + "\n"
    )


def copies_json(record: str, field: str | None, copies: Sequence[Copy], notices: list[str]) -> str:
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


def _line(row: Correction) -> str:
    change = quote(" ".join(row.old.split())) + (f" -> {quote(' '.join(row.new.split()))}" if row.new else "")
    return plain(f"{row.path}:{row.line}:{row.column}: {change}" + (f": {row.reason}" if row.reason else ""))


def corrections_text(plan: FigurePlan, *, written: bool) -> str:
    lines = [*map(_line, plan.corrections), *[""] * bool(plan.corrections)]
    lines += [paint("Left for a person:", BOLD), *map(_line, plan.left), ""] if plan.left else []
    if plan.corrections:
        files = plural(len({row.path for row in plan.corrections}), "file")
        lines.append(
            paint(
                f"{'Corrected' if written else 'Would correct'} {plural(len(plan.corrections), 'figure')} in {files}.",
                GREEN,
            )
        )
    elif not plan.left:
        lines.append(plain(f"No copy gives a value that was replaced since {plan.base}."))
    if plan.left:
        lines.append(f"Left {plural(len(plan.left), 'figure')}: read each in its place.")
    if plan.offered:
        lines.append(f"`--unsafe` writes {plan.offered:,} of them, and `kbcheck waive` keeps a stale copy.")
    return "\n".join(lines) + "\n"


def corrections_json(plan: FigurePlan, notices: list[str], *, written: bool) -> str:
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
