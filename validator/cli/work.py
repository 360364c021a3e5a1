"""`kbcheck work`."""

import sys
from collections.abc import Iterator, Sequence

import click

from validator.cli import options, output
from validator.fix.work import OfferedFormula, WorkPlan, plan_working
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
        line += f" is {{{figure.name}}}"
    if figure.working:
        line += f", and may copy {figure.working}"
    return line


def _formula(offer: OfferedFormula) -> str:
    rows = f"it gives {offer.holding} of {offer.holding + offer.failing} rows"
    return f"{offer.path}:{offer.line}:{offer.column}: {offer.comment} ({rows})"


def _summary(plan: WorkPlan, *, diff: bool) -> Iterator[str]:
    for change in plan.changes:
        own = [each for each in plan.quoted if change.path.startswith(each.path + ".")]
        planned, done = ("would start", "started") if change.before is None else ("would extend", "extended")
        verb = planned if diff else done
        line = f"{verb} {change.path}: {plural(len(own), 'hole')}"
        if guesses := [each for each in own if each.working]:
            line += f", and {plural(len(guesses), 'guessed equation')} in comments"
        yield line
    for heading, figures in (
        ("Look at these first. Each differs from a field that it may copy:", plan.differing),
        ("These have a hole, and still need an equation, `from` or `assumed`:", plan.waiting),
        ("For these, no quotation was found that matches just one place:", plan.skipped),
    ):
        yield from _listed(heading, list(map(_figure, figures)))
    yield from _listed(
        "These columns fit a formula. If it is the one that is meant, put its comment right above the table:",
        list(map(_formula, plan.formulas)),
    )
    if plan.changes or plan.waiting:
        yield "Next: for each name write `name = …`, `name from [[id]]` or `name assumed`; then `kbcheck check`."
    elif not (plan.skipped or plan.notices or plan.formulas):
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
    """Start or extend PATH.work, with a quotation for each figure that nothing accounts for.

    You then say what each figure follows from, and `kbcheck check` does the arithmetic. For the text
    `Decoding reads 140 GB. At 60% of 5.3 TB/s that takes ~44 ms, at $2.40 per GPU-hour.`:

    \b
      "reads {weights}"                      # where a figure stands
      "At {share} of {peak} that takes {step}, at {price}"
      weights = [[llama-3-3-70b]].params_b * 2 B   # what it follows from
      peak = [[amd-instinct-mi300x]].memory_bandwidth_gbps
      step = weights / (share * peak)
      price from [[cloud-price-list]]        # an input from a source
      share assumed                          # an input of your own; commas join names

    \b
    Quotations  One line, from its first " to its last, with no escapes. It must match one place;
                spaces, line breaks and * do not count. A table's row is text too: "| H100 | {a} |".
                A field may stand before it: benchmarks[1].config "base {b}", or in a file of many
                  records [[id]].notes "base {b}".
    Holes       One figure as written, with its hedge and unit: ~44 ms, $2.40, 60%, 1.7x, 70B, eight,
                half, doubles, 4 to 5, under 5 ms. Words may cut it: top-{k}, {n}xH100. It takes its
                whole unit, even if you spell that out. {name UNIT} gives or extends a unit. {} needs
                no name. A name's holes must agree. A range is a list.
    Equations   As in `kbcheck calc`. A name is a hole, another equation, or else a field; so is
                [[id]].name. With no hole, the left side is the field of that name, or a step.
                A name may have several. Each must depend on another hole or a field. Write what
                the text says it did: if a figure then fails, you have found an error.
    Units       They convert themselves, so leave out `/ 8`, `/ 1024` and `* 100`. `2 B` is bytes, and
                `2B` billions. Tokens, FLOP and devices need no unit; time, data, energy and money do.
                GB may be GiB, and 128K 131,072, if a name is read so throughout. A constant is exact.
                The only tolerance is the figures' own rounding, and that may make up no more than 5%.
    Sources     If a source's text is saved beside its record, as RECORD.txt, it must print the figure.

    Figures that differ from a field that they may copy come first. A formula that a table's column fits is
    offered as a comment to put above the table.

    `kbcheck claims PATH` shows each verdict, `kbcheck calc --record PATH` tries an expression, and
    `kbcheck fix-figures` carries a corrected input through the rest.
    """
    if not subjects and since is None:
        raise click.UsageError("name records, documents or folders, or give --since REF")
    folder, _ = options.ready_to_write(root, subjects, diff=diff)
    with output.progress() as progress:
        plan = plan_working(folder, subjects, since, RunSettings(True, 0, progress))
    output.carry_out(folder, plan.changes, "work", diff=diff, format_name=format_name)
    output.notes(plan.notices)
    if format_name == "json":
        lists: dict[str, Sequence[LocatedFigure | OfferedFormula]] = {
            "quoted": plan.quoted,
            "differing": plan.differing,
            "waiting": plan.waiting,
            "skipped": plan.skipped,
            "formulas": plan.formulas,
        }
        fields = {key: [each._asdict() for each in figures] for key, figures in lists.items()}
        output.result(plan.changes, {**fields, "notices": plan.notices}, diff=diff)
    else:
        output.lines(_summary(plan, diff=diff), sys.stderr if diff else None)
