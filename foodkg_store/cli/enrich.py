"""`foodkg enrich`, `foodkg match` and `foodkg decide`."""

from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import say
from foodkg_store.cli.options import FILE, flags_of, with_folder
from foodkg_store.decisions.decision import Verdict
from foodkg_store.enrichment.options import DecideOptions, EnrichOptions, MatchOptions


@click.command()
@flags_of(EnrichOptions)
@click.option("--workers", type=int, show_default="one for each core", help="Processes on this machine.")
@click.option("--scheduler", metavar="ADDRESS", help="Compute on the Dask cluster of this scheduler.")
@with_folder
def enrich(folder: Commands, **chosen: Any) -> None:
    """Link and classify your own resources, into the graph urn:foodkg:enrichment. --full adds every other step.

    A run computes what is new or out of date, and each table keeps its options. After an interruption, the same
    command goes on where it stopped. The summary goes to stderr, and a query that reads the result to stdout.
    """
    try:
        report = folder.enrich(**chosen)
    except KeyboardInterrupt:
        say("\nThe same command goes on where this stopped.")
        raise
    say(str(report))
    if not report.statements:
        raise SystemExit(1)
    say("Give this to `foodkg query` to read the result:")
    click.echo(report.query)


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--output", "-o", type=FILE, help="The joined table (.csv, .tsv, .xlsx), or mappings (.sssom.tsv).")
@flags_of(MatchOptions)
@with_folder
def match(folder: Commands, source: str, target: str, output: Path | None, **chosen: Any) -> None:
    """Link each row or concept of SOURCE to one of TARGET. Each is a table's name, or the IRI of a scope.

    It needs no vocabulary and no training. Review the results in the workbench, or with `foodkg decide`.
    """
    say(str(folder.match(source, target, output, **chosen)))
    say(f"Wrote {output}." if output else "--output FILE writes the joined table, or the mappings.")


@click.command()
@click.argument("verdict", type=click.Choice([verdict.value for verdict in Verdict]))
@click.argument("resource")
@click.argument("value", required=False)
@click.option(
    "--property", default="skos:closeMatch", metavar="IRI", help="Such as foodkg:inClass; by default the link."
)
@flags_of(DecideOptions)
@with_folder
def decide(folder: Commands, verdict: str, resource: str, value: str | None, property: str, **chosen: Any) -> None:
    """Accept or reject the statement that RESOURCE has VALUE, or withdraw that decision. Both are IRIs.

    It holds for every resource of that name. Accepting a link or a class replaces the one before, and `undo` brings
    that back. Rejecting with no VALUE says that nothing fits.
    """
    changed = folder.decide([(verdict, resource, property, value)], **chosen)
    say("Done." if changed else "That changes no decision.")
