"""`foodkg communities`."""

import json
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import ROW_FORMATS, print_rows
from foodkg_store.cli.options import flags_of, format_option, with_folder
from foodkg_store.extras.communities.options import CommunityOptions, Member

SHOWN_MEMBERS = 4


@click.command()
@flags_of(CommunityOptions)
@format_option(*ROW_FORMATS)
@with_folder
def communities(folder: Commands, format_name: str, **chosen: Any) -> None:
    """Find the groups in a network from its edges and its members' attributes, and name them by their concepts.

    The table has a row for each group, CSV and TSV one for each member, and JSON a line for each group.
    """
    found = folder.communities(**chosen)
    if format_name == "json":
        for one in found:
            lists = {name: [item._asdict() for item in getattr(one, name)] for name in ("traits", "members")}
            click.echo(json.dumps(one._asdict() | lists, ensure_ascii=False))
    elif format_name == "table":
        typical = (", ".join(member.label for member in one.members[:SHOWN_MEMBERS]) for one in found)
        rows = (
            (one.number, len(one.members), "; ".join(map(str, one.traits)) or one.name, f"{one.cohesion:.0%}", names)
            for one, names in zip(found, typical, strict=True)
        )
        print_rows(["group", "size", "marked by", "edges inside", "typical members"], rows, format_name)
    else:
        members = ((one.number, one.name, *member) for one in found for member in one.members)
        print_rows(["group", "name", *Member._fields], members, format_name)
