"""`foodkg export`."""

from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.api.exports import ExportOptions, export_job, vectors_job
from foodkg_store.cli.display import say
from foodkg_store.cli.options import FILE, flags_of, with_folder
from foodkg_store.cli.sparql import write_out
from foodkg_store.core.errors import BadInput
from foodkg_store.vectors.settings import EXPORT_KEYS


@click.command()
@click.argument("file", required=False, type=FILE)
@click.option("--output", "-o", type=FILE, help="The same as FILE.")
@flags_of(ExportOptions)
@click.option("--vectors", is_flag=True, help="The concepts' vectors instead, in word2vec's text format.")
@click.option("--keys", type=click.Choice(EXPORT_KEYS), show_default="iri", help="What names each vector.")
@with_folder
def export(
    folder: Commands, file: Path | None, output: Path | None, vectors: bool, keys: str | None, **chosen: Any
) -> None:
    """Write the store as RDF, a table with its enrichment (.csv, .tsv, .xlsx), or the links (.sssom.tsv).

    FILE may end in .gz. Without it, standard output gets N-Quads, or with --graph Turtle, or with --table CSV.
    """
    target = file or output
    target = None if target == Path("-") else target
    if any(chosen.values()) if vectors else keys:
        raise BadInput("--keys goes with --vectors, and --vectors with no --format, --graph, --table or --license.")
    name = target.name if target else None
    body = folder.engine.read(vectors_job(keys or "iri") if vectors else export_job(name, ExportOptions.of(**chosen)))
    if target is None:
        write_out(body)
    else:
        body.save(target)
        say(f"Wrote {target}.")
