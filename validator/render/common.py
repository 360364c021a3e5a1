"""What several formats say in the same words."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterable

from validator.check.report import Report
from validator.engine.baseline import Entry
from validator.model import WRONG, Finding, plural, shorten


def location(finding: Finding, prefix: str = "") -> str:
    return f"{repository_path(finding.path, prefix)}:{finding.line}:{finding.column}"


def repository_path(path: str, prefix: str) -> str:
    return posixpath.normpath(prefix + path) if prefix else path


def full_message(finding: Finding) -> str:
    return f"{finding.message} ({finding.label})" if finding.label else finding.message


def details(finding: Finding, prefix: str = "") -> list[str]:
    """The lines that follow a message where there is no excerpt."""
    lines = [f"{repository_path(item.path, prefix)}:{item.line}: {item.message}" for item in finding.related]
    return lines + ([f"help: {finding.help}"] if finding.help else [])


def fingerprints(findings: Iterable[Finding]) -> list[str]:
    """Stable across edits that only move a finding, and unique within a run."""
    seen: Counter[str] = Counter()
    prints = []
    for finding in findings:
        field = "".join(part.partition("[")[0] for part in (finding.field or "").split("]"))
        identity = ascii((finding.record or finding.path, finding.rule, field, finding.value))
        seen[identity] += 1
        prints.append(hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32])
    return prints


def describe_entry(entry: Entry) -> str:
    value = "" if entry.value is None else shorten(str(entry.value), 60)
    detail = " = ".join(filter(None, (entry.field, value)))
    return f"{entry.rule} in {entry.record}" + f": {detail}" * bool(detail)


def describe_entries(entries: Iterable[Entry]) -> list[str]:
    """One line for each distinct entry, with a count where it repeats."""
    counts = Counter(map(describe_entry, entries))
    return [f"{text} ({count} times)" if count > 1 else text for text, count in counts.items()]


def growth_headline(report: Report) -> str:
    count = plural(len(report.added_entries), "entry", "entries")
    return f"This change adds {count} to the baseline" + (
        ", which is not allowed"
        if report.growth_fails
        else ", and a new waiver is not allowed" * report.fails_on_waivers
    )


def stale_headline(report: Report) -> str:
    count = plural(len(report.stale_entries), "stale baseline entry", "stale baseline entries")
    return f"No finding matches {count}; remove what is stale with `kbcheck baseline --prune`"


def claim_counts(holds: int, fails: int, unchecked: int) -> str:
    return f"{plural(holds + fails + unchecked, 'claim')} ({holds:,} hold, {fails:,} fail, {unchecked:,} unchecked)"


def shares_line(shares: dict[str, int]) -> str:
    total = sum(shares.values())
    parts = (
        f"{count / total:.0%} {state}"
        for state, count in shares.items()
        if total and (count or state != WRONG)
    )
    return f"{plural(total, 'figure')}: {', '.join(parts)}." if total else "No figures."


def scope_line(report: Report) -> str:
    records, references = plural(report.records, "record"), plural(report.references, "reference")
    line = f"Checked {records}, {references} and {claim_counts(*report.claims.values())}."
    if report.change and report.change.read is not None:
        files = plural(report.change.read, "file")
        line += f" Numbers were read, and are counted, only in the {files} that the change can reach."
    return line


def outcome_line(report: Report) -> str:
    found = (
        f"{plural(report.errors, 'error')} and {plural(report.warnings, 'warning')}"
        if report.findings
        else "no findings"
    )
    text = f"New since {report.change.base}: {found}" if report.change else found[0].upper() + found[1:]
    asides = [f"{report.baselined:,} in the baseline"] if report.baselined else []
    if report.change:
        asides += [
            f"{count:,} {what}"
            for count, what in (
                (report.change.inherited, "already there"),
                (len(report.change.fixed), "fixed"),
            )
            if count
        ]
    return (
        text
        + (f" ({', '.join(asides)})" if asides else "")
        + (", but the check is incomplete." if report.crashes else ".")
    )


def loosening_headline(report: Report) -> str:
    if report.review and report.review.is_adoption:
        return "This change adopts the gate, and starts it with these allowances"
    return "This change loosens the gate" + ", which is not allowed" * report.fails_on_loosening


def loosening_lines(report: Report) -> list[str]:
    """The headline and each loosening, if there is any."""
    found = report.review.loosenings if report.review else ()
    return [loosening_headline(report), *(item.message for item in found)] if found else []
