"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path

import click

store_option = click.option(
    "--store",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The store. By default RAGEEAR_STORE, or else ./rageear-store.",
)
model_option = click.option("--model", help="A sentence-transformers model, by name or folder.")
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Embed on the workers of this Dask scheduler."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show the effect, and change nothing."
)
text_or_json_option = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", show_default=True
)


def pairs(arguments: Iterable[str], example: str) -> dict[str, str]:
    """``NAME=VALUE`` arguments."""
    split = [argument.partition("=") for argument in arguments]
    for name, sign, _ in split:
        if not (name and sign):
            raise click.UsageError(f'"{name}" should be NAME=VALUE, as in {example}.')
    return {name.strip(): value for name, _, value in split}
