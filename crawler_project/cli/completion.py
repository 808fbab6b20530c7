import click
from click.shell_completion import get_completion_class


@click.command(
    "completion",
    epilog="""\b
Examples:
  eval "$(tiercrawl completion bash)"
  tiercrawl completion fish > ~/.config/fish/completions/tiercrawl.fish""",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete this command."""
    completion = get_completion_class(shell)
    assert completion
    root = context.find_root().command
    click.echo(completion(root, {}, "tiercrawl", "_TIERCRAWL_COMPLETE").source())
