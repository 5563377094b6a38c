"""The command that starts the round trip through Protégé."""

from pathlib import Path

import click

import rageear
from rageear.cli.options import store_option
from rageear.cli.output import say


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@store_option
@click.option("--force", is_flag=True, help="Write over edits that were never imported.")
def ontology(folder: Path, store: Path | None, force: bool) -> None:
    """Write the ontology into FOLDER, for editing in Protégé."""
    from rageear.protege import write_folder

    snapshot = rageear.open(store).snapshot()
    paths = write_folder(folder, snapshot.schema, snapshot.manifest.base_iri, force=force)
    say(f"The core ontology and shapes are in {folder / 'core'}, for reading. Yours to edit:")
    for path in paths:
        say(f"  {path}")
    say("Open an ontology in Protégé and shapes in a text editor; then `rageear import FILE`.")
