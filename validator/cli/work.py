import sys
from collections.abc import Iterator

import click

from validator.cli import options, output
from validator.fix.work import WorkPlan, plan_working
from validator.model import plural, quote
from validator.query.figures import LocatedFigure
from validator.workspace.store import RunSettings

_MOST_LISTED = 40


def _listed(heading: str, figures: tuple[LocatedFigure, ...]) -> Iterator[str]:
    yield from [heading] * bool(figures)
    for each in figures[:_MOST_LISTED]:
        name, reason = f" is {{{each.name}}}" * bool(each.name), f": {each.working}" * bool(each.working)
        yield f"  {each.path}:{each.line}:{each.column}: {quote(' '.join(each.text.split()))}{name}{reason}"
    yield from [f"  and {len(figures) - _MOST_LISTED:,} more, which `--format json` lists"] * (
        len(figures) > _MOST_LISTED
    )


def _summary(plan: WorkPlan, *, diff: bool) -> Iterator[str]:
    for change in plan.changes:
        own = [each for each in plan.quoted if change.path.startswith(each.path + ".")]
        verb = ("would start", "would extend") if diff else ("started", "extended")
        guesses = sum(bool(each.working) for each in own)
        offered = f", and {plural(guesses, 'guessed equation')} in comments" * bool(guesses)
        yield f"{verb[change.before is not None]} {change.path}: {plural(len(own), 'hole')}{offered}"
    yield from _listed("These have a hole, and still need an equation, `from` or `assumed`:", plan.waiting)
    yield from _listed("For these, no quotation was found that matches just one place:", plan.skipped)
    if plan.changes or plan.waiting:
        yield "Next: for each name write `name = …`, `name from [[id]]` or `name assumed`; then `kbcheck check`."
    elif not (plan.skipped or plan.notices):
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
      "At {share} of {peak} that takes {step}, at {price $/h} per GPU-hour"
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
                half, doubles, 4 to 5. Words may cut it: top-{k}, {n}xH100. {name UNIT} gives or
                extends a unit. {} needs no name. A name's holes must agree. A range is a list.
    Equations   As in `kbcheck calc`. A name is a hole, another equation, or else a field; so is
                [[id]].name. With no hole, the left side is the field of that name, or a step.
                A name may have several. Each must rest on a hole or a field. Write what the text
                says it did: if a figure then fails, you have found an error.
    Units       They convert themselves, so leave out `/ 8`, `/ 1024` and `* 100`. `2 B` is bytes, and
                `2B` billions. Tokens, FLOP and devices need no unit; time, data, energy and money do.
                GB may be GiB, and 128K 131,072. The only tolerance is the figures' own rounding.
    Sources     If a source's text is saved beside its record, as RECORD.txt, it must print the figure.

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
        lists = {"quoted": plan.quoted, "waiting": plan.waiting, "skipped": plan.skipped}
        fields = {key: [each._asdict() for each in figures] for key, figures in lists.items()}
        output.result(plan.changes, {**fields, "notices": plan.notices}, diff=diff)
    else:
        output.lines(_summary(plan, diff=diff), sys.stderr if diff else None)
