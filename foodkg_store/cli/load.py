"""`foodkg load` and `foodkg remove`."""

import re
from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import say
from foodkg_store.cli.options import flags_of, with_folder, with_new_folder
from foodkg_store.core.errors import BadInput
from foodkg_store.core.options import declared
from foodkg_store.files.endpoints.options import EndpointOptions
from foodkg_store.files.options import LoadOptions
from foodkg_store.tables.options import RemoveOptions


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@flags_of(LoadOptions)
@flags_of(EndpointOptions)
@click.option("--preview", is_flag=True, help="Show what loading these tables would change, and load nothing.")
@with_new_folder
def load(folder: Commands, files: tuple[Path, ...], endpoint: str | None, preview: bool, **chosen: Any) -> None:
    """Load RDF or tables, plain or compressed. If one of them is broken, none is loaded."""
    if any(re.match("https?:/", str(file)) for file in files):
        raise BadInput("For a SPARQL endpoint, give --endpoint URL. Download a file before loading it.")
    if bool(files) == bool(endpoint):
        raise click.UsageError("Give FILES to load, or else --endpoint URL.")
    if preview and endpoint:
        raise click.UsageError("--preview goes with files, not with --endpoint.")
    for name, option in declared(EndpointOptions).items():
        if files and chosen.pop(name, None) is not None:
            raise BadInput(f"{option.flag} goes with --endpoint, not with files.")
    if preview:
        say("\n".join(f"{file}:\n{folder.preview(file, **chosen)}" for file in files))
    else:
        say(folder.load_endpoint(endpoint, **chosen) if endpoint else "\n".join(folder.load(*files, **chosen)))


@click.command()
@click.argument("table")
@flags_of(RemoveOptions)
@with_folder
def remove(folder: Commands, table: str, **chosen: Any) -> None:
    """Remove a table's rows, its record, and all that was derived from it."""
    say(folder.remove(table, **chosen))
