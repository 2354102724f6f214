"""`foodkg check`, `compact`, `backup` and `restore`."""

from pathlib import Path

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import say, showing_progress
from foodkg_store.cli.options import data_option, with_folder
from foodkg_store.engine.store import backup as backups
from foodkg_store.engine.store.folder import DataFolder
from foodkg_store.engine.store.generation import size_of


@click.command()
@with_folder
def check(folder: Commands) -> None:
    """Read all of the store and of every model. Exits with 1, and names what is damaged, unless all are whole."""
    parts = folder.check()
    say(f"Verified, and whole: {', '.join(parts)}." if parts else "The data folder is empty.")


@click.command()
@with_folder
def compact(folder: Commands) -> None:
    """Rewrite the store, so that deleted data leaves the disk. Queries go on meanwhile, and writes wait."""
    before = _megabytes(folder)
    folder.compact()
    say(f"Compacted the store from {before:,.1f} MB to {_megabytes(folder):,.1f} MB.")


def _megabytes(folder: Commands) -> float:
    lease = folder.engine.folder.generations.lease()
    return size_of(lease.path) / 1e6 if lease else 0


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@data_option
def backup(folder: Path, data: Path) -> None:
    """Verify the data and models, and copy them to a new FOLDER, also while a server runs."""
    with showing_progress():
        backups.backup(DataFolder(data), folder)
    say(f"Backed up to {folder}.")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Give up what the data folder holds now.")
@data_option
def restore(folder: Path, replace: bool, data: Path) -> None:
    """Check the backup in FOLDER, and put its data and models in place, also while a server runs."""
    with showing_progress():
        backups.restore(DataFolder(data), folder, replace)
    say(f"Restored {folder} into {data}.")
