"""`foodkg subgraph`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import print_rows, say
from foodkg_store.cli.options import FILE, flags_of, with_folder
from foodkg_store.cli.sparql import write_out
from foodkg_store.core.errors import BadInput
from foodkg_store.extras.subgraphs.options import Member, SubgraphOptions


@click.command()
@click.argument("seeds", nargs=-1, required=True)
@flags_of(SubgraphOptions)
@click.option("--output", "-o", type=FILE, help="Write this file.")
@click.option("--explain", is_flag=True, help="Print the members with their reasons, and the relations' scores.")
@with_folder
def subgraph(folder: Commands, output: Path | None, explain: bool, **chosen: Any) -> None:
    """Grow the part of the graph that belongs to the domain of SEEDS, which are IRIs or labels.

    Without --output, --graph or --explain, standard output gets Turtle.
    """
    options, file = SubgraphOptions.of(**chosen), None if output == Path("-") else output
    target = file or options.graph
    if explain and options.format and not file:
        raise BadInput("--explain uses standard output. Name a file for the RDF with --output.")
    if not (target or explain or options.format):
        options = replace(options, format="turtle")
    found, body = folder.write_subgraph(options, file)
    if body:
        write_out(body)
    if explain:
        print_rows(Member._fields, found.members, "table")
        print_rows(["relation", "specificity"], found.relations.items(), "table")
    seeds = ", ".join(member.label for member in found.members if member.reason == "seed")
    say(f"{found} from {seeds}" + (f", written to {target}." if target else "."))
    if len(found.members) < options.size and options.min_score and not options.max_triples:
        say(f"Nothing else scores {options.min_score:g}. A lower --min-score takes more.")
