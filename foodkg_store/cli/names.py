"""`foodkg names`."""

from pathlib import Path

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.options import with_folder
from foodkg_store.core.errors import BadInput
from foodkg_store.engine.jobs import job
from foodkg_store.linking.names.lists import describe_names, read_abbreviations, set_names
from foodkg_store.linking.names.settings import PARSERS


@click.command()
@click.option(
    "--abbreviations",
    "path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of two columns, abbreviation and meaning. It replaces the list given before.",
)
@click.option("--no-abbreviations", "forget", is_flag=True, help="Forget the list given before.")
@click.option("--parser", type=click.Choice(PARSERS, case_sensitive=False), help="What reads sentences.")
@with_folder
def names(folder: Commands, path: Path | None, forget: bool, parser: str | None) -> None:
    """Show or set how clean, link and entities read names."""
    if path and forget:
        raise BadInput("Give --abbreviations or --no-abbreviations, not both.")
    if path or forget or parser:
        pairs = read_abbreviations(path) if path else None
        folder.engine.write(job(set_names, abbreviations=[] if forget else pairs, parser=parser))
    click.echo(folder.engine.read(job(describe_names)))
