"""`kbcheck work`."""

import sys
from collections.abc import Iterator, Sequence

import click

from validator.cli import options, output
from validator.fix.work import OfferedFormula, RepairedQuotation, WorkPlan, plan_working
from validator.items import WORKING
from validator.model import plural, quote
from validator.query.figures import LocatedFigure
from validator.workspace.store import RunSettings

_MOST_LISTED = 40


def _listed(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield heading
    yield from (f"  {line}" for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield f"  and {len(lines) - _MOST_LISTED:,} more, which `--format json` lists"


def _figure(figure: LocatedFigure) -> str:
    line = f"{figure.path}:{figure.line}:{figure.column}: {quote(' '.join(figure.text.split()))}"
    if figure.name:
        line += f" is named {figure.name}"
    if figure.working:
        line += f", and may copy {figure.working}"
    return line


def _formula(offer: OfferedFormula) -> str:
    rows = f"it gives {offer.holding} of {offer.holding + offer.failing} rows"
    return f"{offer.path}:{offer.line}:{offer.column}: {offer.comment} ({rows})"


def _repair(repair: RepairedQuotation) -> str:
    outcome = f"-> {' '.join(repair.new)}" if repair.new else f"is left: {repair.reason}"
    return f"{repair.path}:{repair.line}: {repair.old} {outcome}"


def _files(plan: WorkPlan, *, diff: bool) -> Iterator[str]:
    for change in plan.changes:
        if not (own := [each for each in plan.quoted if change.path == each.path + WORKING]):
            continue
        planned, done = ("would start", "started") if change.before is None else ("would extend", "extended")
        line = f"{planned if diff else done} {change.path}: {plural(len(own), 'hole')}"
        if guesses := [each for each in own if each.working]:
            line += f", and {plural(len(guesses), 'guessed equation')} in comments"
        yield line


def _summary(plan: WorkPlan, *, diff: bool) -> Iterator[str]:
    repaired = f"{'Would repair' if diff else 'Repaired'} {plural(len(plan.repaired), 'quotation')}:"
    yield from _listed(repaired, list(map(_repair, plan.repaired)))
    yield from _listed(
        "These could not be repaired, so quote the new words by hand:", list(map(_repair, plan.unrepaired))
    )
    yield from _files(plan, diff=diff)
    for heading, figures in (
        ("Look at these first. Each differs from a field that it may copy:", plan.differing),
        ("These have a name, and still need a line that accounts for them:", plan.waiting),
        ("For these, no quotation was found that matches just one place:", plan.skipped),
    ):
        yield from _listed(heading, list(map(_figure, figures)))
    yield from _listed(
        "These columns fit a formula. If it is the one that is meant, put its comment right above the table; "
        "if not, state the right one:",
        list(map(_formula, plan.formulas)),
    )
    if plan.quoted or plan.waiting:
        yield "Next: for each name, write one line in the working file, below its quotation if it has one:"
        yield '  name = printed([[source]], "ROW", "COLUMN")   or   name = EXPRESSION   or   name assumed'
        yield "Then run `kbcheck check`. `kbcheck work --help` teaches the rest."
    elif not (plan.skipped or plan.notices or plan.formulas or plan.repaired):
        yield "Nothing to quote. Bare numbers and ratios in words are not asked for, but may have working too."


@click.command("work")
@click.argument("subjects", nargs=-1, metavar="PATH...")
@options.root
@click.option("--since", metavar="REF", help="Take only the figures that are new since REF.")
@options.diff
@options.text_or_json
def command(
    subjects: tuple[str, ...], root: str | None, since: str | None, diff: bool, format_name: str
) -> None:
    """Start, extend or repair a file's working.

    PATH.work says where each figure of PATH comes from.

    \b
    For `Decoding reads 140 GB. At 60% of 5.3 TB/s that takes ~44 ms, and it fits.`:
      "reads {weights}"                          # where a figure stands
      "At {share} of {peak} that takes {step}"
      peak = printed([[sheet]], "Q7", "Bandwidth")   # a source's cell
      weights = [[llama-70b]].params_b * 2 B     # what it follows from
      step = weights / (share * peak)
      share assumed                              # your own input to an equation
      weights <= [[q7]].vram_gb                  # a condition, for "it fits"
    In a record's working, a numeric field needs no quotation:
      tdp_w = printed([[sheet]], "draws up to {} under load")
      flops[precision == "fp8"].tflops = printed([[sheet]], "Q7", "FP8") * 1 TFLOPS

    \b
    printed     Reads the source's download, saved unchanged as sheet.yaml.txt beside
                its record (a PDF: `pdftotext -layout`). A cell of an HTML, Markdown
                or CSV table: give whole labels, from its row, header or heading.
                JSON: "text_config.hidden_size". Anything else: quote the words
                with one {}, as in "Power (W) 350 {} 700". Words that you quote are
                no part of the figure, so give a bare number its unit: `* 1 W`.
    Quotations  One line, with no escapes, that matches one place. Spaces and * do
                not count. A field may stand first: notes "base {b}". After you
                reword a sentence, run this command again to repair its quotation.
    Holes       One figure, with any ~ and its unit: ~44 ms, $2.40, 60%, 70B, eight.
                {name GB} gives it a unit. A name's holes must agree.
    Equations   A name is a hole, a field, or a step that another line defines;
                [[id]].name is another record's. Compare with ==, < or <=.
    Units       They convert themselves, so leave out `/ 8`, `/ 1024` and `* 100`.
                `2 B` is bytes and `2B` billions. A figure may only be rounded.
    Tables      Put <!-- kbcheck: [Total] = [Count] * [Price] --> above one.

    `kbcheck claims PATH` shows each verdict, and `kbcheck calc --record PATH` tries an expression.
    """
    if not subjects and since is None:
        raise click.UsageError("name records, documents or folders, or give --since REF")
    folder, _ = options.ready_to_write(root, subjects, diff=diff)
    with output.progress() as progress:
        plan = plan_working(folder, subjects, since, RunSettings(True, 0, progress))
    output.carry_out(folder, plan.changes, "work", diff=diff, format_name=format_name)
    output.notes(plan.notices)
    if format_name == "json":
        lists: dict[str, Sequence[LocatedFigure | OfferedFormula | RepairedQuotation]] = {
            "quoted": plan.quoted,
            "differing": plan.differing,
            "waiting": plan.waiting,
            "skipped": plan.skipped,
            "formulas": plan.formulas,
            "repaired": plan.repaired,
            "unrepaired": plan.unrepaired,
        }
        fields = {key: [each._asdict() for each in figures] for key, figures in lists.items()}
        output.result(plan.changes, {**fields, "notices": plan.notices}, diff=diff)
    else:
        output.lines(_summary(plan, diff=diff), sys.stderr if diff else None)
