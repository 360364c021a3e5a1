"""What several formats say in the same words."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping

from validator.check.report import Report
from validator.engine.baseline import BaselineEntry
from validator.model import PRINTED, STALE, UNCHECKED, WRONG, Finding, plural, shorten


def location(finding: Finding, prefix: str = "") -> str:
    """Returns a finding's place as `path:line:column`, with `prefix` before the path."""
    return f"{repository_path(finding.path, prefix)}:{finding.line}:{finding.column}"


def repository_path(path: str, prefix: str) -> str:
    """Returns a path from the top of the repository, given the `prefix` that leads from there to the root."""
    return posixpath.normpath(prefix + path) if prefix else path


def full_message(finding: Finding) -> str:
    """Returns a finding's message, followed by its label in brackets if it has one."""
    return f"{finding.message} ({finding.label})" if finding.label else finding.message


def details(finding: Finding, prefix: str = "") -> list[str]:
    """Returns the lines that follow a message where there is no excerpt: the related places, and the help."""
    lines = [f"{repository_path(item.path, prefix)}:{item.line}: {item.message}" for item in finding.related]
    if finding.help:
        lines.append(f"help: {finding.help}")
    return lines


def fingerprints(findings: Iterable[Finding]) -> list[str]:
    """Returns a hash for each finding, which is unique within a run and survives edits that only move the finding."""
    seen: Counter[str] = Counter()
    prints = []
    for finding in findings:
        field = "".join(part.partition("[")[0] for part in (finding.field or "").split("]"))
        identity = ascii((finding.record or finding.path, finding.rule, field, finding.value))
        seen[identity] += 1
        prints.append(hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32])
    return prints


def describe_entry(entry: BaselineEntry) -> str:
    """Returns a baseline entry as one line: `rule in record: field = value`."""
    value = "" if entry.value is None else shorten(str(entry.value), 60)
    detail = " = ".join(filter(None, (entry.field, value)))
    subject = f"{entry.rule} in {entry.record}"
    return f"{subject}: {detail}" if detail else subject


def describe_entries(entries: Iterable[BaselineEntry]) -> list[str]:
    """Returns one line for each distinct entry, with a count where it repeats."""
    counts = Counter(map(describe_entry, entries))
    return [f"{text} ({count} times)" if count > 1 else text for text, count in counts.items()]


def growth_headline(report: Report) -> str:
    """Returns the line that says how many entries a change adds to the baseline, and if that is not allowed."""
    count = plural(len(report.added_entries), "entry", "entries")
    headline = f"This change adds {count} to the baseline"
    if report.growth_fails:
        return f"{headline}, which is not allowed"
    if report.fails_on_waivers:
        return f"{headline}, and a new waiver is not allowed"
    return headline


def stale_headline(report: Report) -> str:
    """Returns the line that says how many baseline entries are stale, and how to remove them."""
    count = plural(len(report.stale_entries), "stale baseline entry", "stale baseline entries")
    return f"No finding matches {count}; remove what is stale with `kbcheck baseline --prune`"


def claim_counts(holds: int, fails: int, unchecked: int) -> str:
    """Returns the phrase that counts claims: `3 claims (2 hold, 1 fail, 0 unchecked)`."""
    return f"{plural(holds + fails + unchecked, 'claim')} ({holds:,} hold, {fails:,} fail, {unchecked:,} unchecked)"


def percent(shares: Mapping[str, int], state: str) -> str:
    """Returns the share of figures in one state. Only none reads "0%", and only all reads "100%"."""
    share = 100 * shares[state] / (sum(shares.values()) or 1)
    if 0 < share < 1:
        return "<1%"
    if 99 < share < 100:
        return ">99%"
    return f"{share:.0f}%"


def shares_line(shares: dict[str, int]) -> str:
    """Returns the sentence that counts the figures, and gives the percentage in each state."""
    total = sum(shares.values())
    if not total:
        return "No figures."
    parts = (
        f"{percent(shares, state)} {state}"
        for state, count in shares.items()
        if count or state not in (PRINTED, UNCHECKED, STALE, WRONG)
    )
    return f"{plural(total, 'figure')}: {', '.join(parts)}."


def scope_line(report: Report) -> str:
    """Returns the line that says how many records, references and claims were checked."""
    records, references = plural(report.records, "record"), plural(report.references, "reference")
    line = f"Checked {records}, {references} and {claim_counts(*report.claims.values())}."
    if report.change and report.change.checked is not None:
        files = plural(report.change.checked, "file")
        line += f" Only the {files} that the change can reach were read in full, so old findings are counted only there."
        line += f" Numbers were read, and are counted, only in {report.change.read:,} of them."
    elif report.change and report.change.read is not None:
        files = plural(report.change.read, "file")
        line += f" Numbers were read, and are counted, only in the {files} that the change can reach."
    return line


def outcome_line(report: Report) -> str:
    """Returns the sentence that counts the errors and warnings, and those that are baselined, inherited or fixed."""
    found = (
        f"{plural(report.errors, 'error')} and {plural(report.warnings, 'warning')}"
        if report.findings
        else "no findings"
    )
    text = f"New since {report.change.base}: {found}" if report.change else found[0].upper() + found[1:]
    asides = [f"{report.baselined:,} in the baseline"] if report.baselined else []
    if report.change and report.change.inherited:
        asides.append(f"{report.change.inherited:,} already there")
    if report.change and report.change.fixed:
        asides.append(f"{len(report.change.fixed):,} fixed")
    if asides:
        text += f" ({', '.join(asides)})"
    return text + (", but the check is incomplete." if report.crashes else ".")


def loosening_headline(report: Report) -> str:
    """Returns the line that says that a change loosens the gate, or adopts it."""
    if report.review and report.review.is_adoption:
        return "This change adopts the gate, and starts it with these allowances"
    if report.fails_on_loosening:
        return "This change loosens the gate, which is not allowed"
    return "This change loosens the gate"


def loosening_lines(report: Report) -> list[str]:
    """Returns the headline and then a line for each loosening, or nothing if there is none."""
    if not (report.review and report.review.loosenings):
        return []
    return [loosening_headline(report), *(item.message for item in report.review.loosenings)]
