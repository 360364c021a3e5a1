"""`kbcheck refs`, which shows what a record points at and what points at it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from validator.cli import options, output
from validator.fix.references import GRAPH_RULES
from validator.model import join_words, plural
from validator.query.graph import Queries, Row
from validator.render.escape import dump_json
from validator.workspace.loading import QUOTE_RULES, load_whole
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


def load_queries(root: str | None, *, with_quotes: bool = False) -> Queries:
    """Loads a knowledge base for questions about its references, and with `with_quotes` its copied figures too."""
    with opened(root) as (workspace, _), output.progress() as progress:
        loaded = load_whole(
            workspace,
            GRAPH_RULES | (QUOTE_RULES if with_quotes else frozenset()),
            RunSettings(True, 0, progress),
        )
    output.notes(loaded.unread_notices)
    return Queries(loaded)


def _where(row: Row) -> str:
    return f"{row['path']}:{row['line']}:{row['column']}" if "path" in row else ""


def _status(row: Row) -> str:
    return f"ambiguous: {join_words(row['fits'], limit=3)}" if "fits" in row else str(row["status"])


def _by_field(heading: str, rows: list[Row], end: str) -> Iterator[str]:
    yield f"{heading}:" if rows else f"{heading} nothing."
    names = [
        row[end].removeprefix("broken:").removeprefix("codename:")
        + ("" if row["status"] == "ok" else f" ({_status(row)})")
        for row in rows
    ]
    width = min(max(map(len, names), default=0), 60)
    for field, group in groupby(zip(rows, names, strict=True), lambda item: item[0]["field"]):
        yield f"  {field}"
        yield from (f"    {name:<{width}}  {_where(row)}".rstrip() for row, name in group)


def _describe(answer: dict[str, Any]) -> Iterator[str]:
    if "uncited" in answer:
        yield from answer["uncited"]
    elif "path" in answer:
        yield from (
            f"{row['source']} --{row['field']}--> {row['target']}  {_where(row)}".rstrip()
            for row in answer["path"]
        )
        if not answer["path"]:
            yield "No path joins them."
    else:
        yield answer["node"]
        yield from _by_field("Points at", answer["outgoing"], "target")
        yield from _by_field("Is cited by", answer["incoming"], "source")
        for key, heading in (("affects", "A change to it would affect"), ("depends_on", "It depends on")):
            if key in answer:
                yield f"{heading} {plural(len(answer[key]), 'file')}" + (":" if answer[key] else ".")
                yield from (f"  {node}  ({plural(steps, 'step')})" for node, steps in answer[key].items())


@click.command("refs")
@click.argument("name", metavar="[ID]", required=False, shell_complete=options.complete_ids)
@options.root
@click.option(
    "--transitive",
    "--impact",
    "-t",
    is_flag=True,
    help="Also all that a change to it would affect, and all that it depends on.",
)
@click.option(
    "--to",
    "--path",
    "other",
    metavar="ID",
    shell_complete=options.complete_ids,
    help="The shortest path to this record.",
)
@click.option("--uncited", "--orphans", is_flag=True, help="List the records that nothing cites.")
@options.text_or_json
def command(
    name: str | None, root: str | None, transitive: bool, other: str | None, uncited: bool, format_name: str
) -> None:
    """Show what a record points at, and what points at it.

    ID may also be a codename, or the value of a broken reference.
    """
    if (name is None) != uncited:
        raise click.UsageError("give an ID, or --uncited")
    if name is not None and name == other:
        raise click.UsageError("--to needs another record")
    queries = load_queries(root, with_quotes=transitive)
    answer: dict[str, Any]
    if name is None:
        answer = {"uncited": queries.uncited()}
    elif other is not None:
        answer = {"path": queries.steps(queries.node(name), queries.node(other))}
    else:
        node = queries.node(name)
        answer = {"node": node, "outgoing": queries.outgoing(node), "incoming": queries.incoming(node)}
        if transitive:
            answer["affects"], answer["depends_on"] = queries.reach(node)
    if format_name == "json":
        output.write(dump_json({"version": 1, **answer}))
    else:
        output.lines(_describe(answer))
