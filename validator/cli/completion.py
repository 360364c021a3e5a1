"""`kbcheck completion`, which prints a shell's completion script."""

import click
from click.shell_completion import get_completion_class

from validator.cli import output


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script for completion in a shell.

    For bash, put this in ~/.bashrc: eval "$(kbcheck completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion is not None
    output.write_for_programs(
        completion(ctx.find_root().command, {}, "kbcheck", "_KBCHECK_COMPLETE").source() + "\n"
    )
