"""`foodkg names`."""

from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.api.names import NamesOptions
from foodkg_store.cli.options import flags_of, with_folder


@click.command()
@flags_of(NamesOptions)
@with_folder
def names(folder: Commands, **given: Any) -> None:
    """Show or set how clean, link and entities read names."""
    click.echo(folder.names(**given))
