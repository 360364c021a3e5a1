"""`kbcheck server`, which runs the language server."""

import gc
from importlib.util import find_spec

import click

from validator.cli import options
from validator.model import KbcheckError


@click.command("server")
@options.root
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command(root: str | None) -> None:
    """Run the language server on standard input and output.

    It needs the extra `editor`.
    """
    if find_spec("pygls") is None:
        raise KbcheckError(
            "the language server needs the extra `editor`, which is not installed",
            "run `pip install '.[editor]'` in a clone of kbcheck, or `pip install 'kbcheck[editor] @ git+URL'`",
        )
    from validator.server.protocol import serve

    gc.enable()
    gc.set_threshold(20_000, 20, 100)  # unlike the other commands, it lives long enough for cycles to add up
    serve(root)
