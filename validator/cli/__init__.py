"""The command line: one module a command, loaded on use, inside one error boundary."""

import gc
import os
import sys
from importlib import import_module

import click

from validator import __version__
from validator.cli import output
from validator.model import KbcheckError

_COMMANDS = (
    "check",
    "fix-refs",
    "fix-figures",
    "refresh",
    "work",
    "report",
    "query",
    "claims",
    "quotes",
    "calc",
    "baseline",
    "waive",
    "rename",
    "refs",
    "graph",
    "init",
    "new",
    "rule",
    "server",
    "completion",
)
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"validator.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> int:
        # Caught here, because click would print a line for the first and exit with 1 for the second.
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            return _INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        return int(status or 0)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, "-V", "--version", prog_name="kbcheck", message="%(prog)s %(version)s")
@click.option(
    "--root", type=click.Path(file_okay=False), metavar="DIR", help="The root of the knowledge base."
)
def cli(root: str | None) -> None:
    """Check the schemas, references and numbers of a knowledge base.

    Exit status: 0 if nothing fails, 1 if findings fail the run, 2 if the check could not be made.
    """


def run(arguments: list[str] | None = None) -> int:
    """Runs a command and returns its exit status. Whatever goes wrong is a message, and not a traceback."""
    try:
        return int(cli.main(arguments, prog_name="kbcheck", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except KbcheckError as error:
        output.error(error.message, error.help)
    except OSError as error:
        output.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("KBCHECK_DEBUG"):
            raise
        output.error(
            f"internal error: {type(error).__name__}: {error}",
            "set KBCHECK_DEBUG=1 for a traceback to report",
        )
    return 2


def main() -> None:
    """Runs the command line as a program, and exits with its status."""
    # A run allocates millions of objects and hardly any cycles, so to collect them is wasted work.
    gc.disable()
    output.prepare_streams()
    status = run()
    gc.freeze()
    sys.exit(status)
