"""`kbcheck graph`, which draws the reference graph."""

import click

from validator.cli import options, output
from validator.cli.refs import load_queries
from validator.kb.graph import neighbourhood
from validator.render.graph import GRAPH_FORMATS, mermaid_notices, render_graph


@click.command("graph")
@click.argument("name", metavar="[ID]", required=False, shell_complete=options.complete_ids)
@options.root
@click.option(
    "--format", "format_name", type=click.Choice(list(GRAPH_FORMATS)), default="mermaid", show_default=True
)
@click.option(
    "--depth", type=click.IntRange(0), default=1, show_default=True, help="How many references away from ID."
)
def command(name: str | None, root: str | None, format_name: str, depth: int) -> None:
    """Draw the reference graph, or the neighbourhood of one record."""
    queries = load_queries(root)
    graph = queries.graph if name is None else neighbourhood(queries.graph, queries.node(name), depth)
    text = render_graph(format_name, graph)
    output.write_for_programs(text)
    if format_name == "mermaid":
        output.notes(mermaid_notices(text))
