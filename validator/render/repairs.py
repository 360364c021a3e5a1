"""What `fix-refs` did, and what it left."""

from collections.abc import Iterator

from validator.fix.references import FixPlan, Repair
from validator.model import Finding, join_words, plural, quote
from validator.render import common
from validator.render.escape import dump_json, plain
from validator.render.json_report import VERSION, finding_json
from validator.render.text import BOLD, GREEN, paint, rule_tag

_MAX_PLACES = 3


def _action(repair: Repair) -> str:
    if repair.moved_to:
        return f"moves to {quote(repair.moved_to)}" + (
            f" as {quote(repair.new[0])}" if repair.new[0] != repair.old else ""
        )
    return f"-> {', '.join(map(quote, repair.new))}" if repair.new else "is removed"


def _left(findings: tuple[Finding, ...]) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.message, finding.help), []).append(finding)
    # What a person can act on comes last, next to the prompt.
    for group in sorted(
        groups.values(),
        key=lambda group: (
            group[0].rule != "ref-link",
            bool(group[0].candidates),
            group[0].rule != "ref-dangling",
        ),
    ):
        first = group[0]
        places = [common.location(finding) for finding in group]
        yield f"{rule_tag(first)}: {plain(first.message)}"
        yield f"    at {plain(join_words(places, limit=_MAX_PLACES + 1))}"
        if first.candidates:
            yield f"    candidates: {plain(', '.join(first.candidates))}"
        if first.rule not in ("ref-dangling", "ref-link") or first.help.startswith("left"):
            yield f"    {plain(first.help)}"


def render_text(plan: FixPlan, *, written: bool, list_left: bool = True) -> str:
    """Returns what is left for a person, the repairs that were or would be made, and what to run next.

    Without `list_left`, a finding is listed only if its help opens with "left".
    """
    shown = tuple(finding for finding in plan.left if list_left or finding.help.startswith("left"))
    lines = [paint("Left for a person:", BOLD), *_left(shown), ""] if shown else []
    lines += [plain(f"{path}: gains a field for codenames") for path in plan.extended_schemas]
    lines += [
        plain(f"{repair.path}:{repair.line}:{repair.column}: {quote(repair.old)} {_action(repair)}")
        for repair in plan.repairs
    ]
    files = plural(len({repair.path for repair in plan.repairs}), "file")
    done = f"{'Repaired' if written else 'Would repair'} {plural(len(plan.repairs), 'reference')} in {files}."
    if plan.repairs:
        lines += ["", paint(done, GREEN)]
    elif plan.left:
        lines.append("Nothing to repair without a decision.")
    else:
        lines.append("Nothing to repair.")
    if plan.left:
        values = plural(len({(finding.rule, finding.message) for finding in plan.left}), "distinct problem")
        lines.append(
            f"Left {plural(len(plan.left), 'finding')} ({values}), because the data forces no one repair."
        )
        if any("--extend-schema" in finding.help for finding in plan.left):
            lines.append("Next: `kbcheck fix-refs --extend-schema` gives the codenames a field of their own.")
        else:
            lines.append(
                "Next: `kbcheck fix-refs --interactive`, or `--map OLD=NEW`, records your decisions."
            )
    if plan.known:
        lines.append(f"The baseline covers {plan.known:,} more; `--no-baseline` lists them.")
    if plan.waiting_codenames:
        lines.append(
            f"Of those, `kbcheck fix-refs --extend-schema` repairs {plan.waiting_codenames:,}, by giving codenames a field."
        )
    return "\n".join(lines) + "\n"


def render_json(plan: FixPlan, *, written: bool) -> str:
    """Returns a plan's repairs, and the findings that it leaves, as JSON."""
    return dump_json(
        {
            "version": VERSION,
            "written": written,
            "files": [change.path for change in plan.changes],
            "repairs": [repair._asdict() for repair in plan.repairs],
            "left": [finding_json(finding) for finding in plan.left],
            "summary": {"repaired": len(plan.repairs), "left": len(plan.left), "baselined": plan.known},
            "notices": list(plan.notices),
        }
    )
