"""JUnit XML: a test case for each finding, which fails if the finding fails the run."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from validator.check.report import Report
from validator.model import ERROR
from validator.render import common
from validator.render.escape import plain


def render(report: Report) -> str:
    """Returns a report as a JUnit XML document with one test suite."""
    suite = Element("testsuite", name="kbcheck")
    names: Counter[tuple[str, str]] = Counter()

    def add(group: str, name: str, outcome: str, message: str, lines: list[str]) -> Element:
        names[group, name] += 1  # GitLab keeps only the first of cases with one name
        if names[group, name] > 1:
            name += f" ({names[group, name]})"
        case = SubElement(suite, "testcase", classname=plain(group), name=plain(name))
        attributes = {} if outcome == "system-out" else {"message": plain(message)}
        SubElement(case, outcome, attributes).text = "\n".join(map(plain, (message, *lines)))
        return case

    for finding in report.findings:
        path = common.repository_path(finding.path, report.prefix)
        outcome = "failure" if finding.severity == ERROR or report.strict else "system-out"
        name = f"{finding.rule} at {common.location(finding, report.prefix)}"
        case = add(path, name, outcome, common.full_message(finding), common.details(finding, report.prefix))
        case.attrib |= {"file": plain(path), "line": str(finding.line)}
    if report.added_entries:
        entries = [common.describe_entry(entry) for entry in report.added_entries]
        add(
            "kbcheck",
            "baseline",
            "failure" if report.growth_fails else "system-out",
            common.growth_headline(report),
            entries,
        )
    if loosened := common.loosening_lines(report):
        add(
            "kbcheck",
            "loosening",
            "failure" if report.fails_on_loosening else "system-out",
            loosened[0],
            loosened[1:],
        )
    for crash in report.crashes:
        add("kbcheck", "internal error", "error", crash, [])
    if not len(suite):
        add("kbcheck", "knowledge base", "system-out", common.scope_line(report), list(report.notices))
    elif report.notices:
        SubElement(suite, "system-out").text = "\n".join(
            plain(f"note: {notice}") for notice in report.notices
        )
    counts = {
        "tests": len(suite.findall("testcase")),
        "failures": len(suite.findall("*/failure")),
        "errors": len(report.crashes),
    }
    suite.attrib |= {name: str(count) for name, count in counts.items()}
    suites = Element("testsuites", suite.attrib)
    suites.append(suite)
    indent(suites)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        + str(tostring(suites, encoding="us-ascii"), "ascii")
        + "\n"
    )
