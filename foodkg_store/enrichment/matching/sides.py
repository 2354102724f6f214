"""What a match goes from and to: a table or a scope, each known by one IRI."""

from pyoxigraph import NamedNode

from foodkg_store.core.changes import pattern
from foodkg_store.core.context import Context, derived
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import parse_iri
from foodkg_store.tables.ledger import Table, choose_table, loaded_tables, recorded_tables, row_iris
from foodkg_store.vocabulary.live import is_mentioned
from foodkg_store.vocabulary.scopes import concept_set, scope_members
from foodkg_store.vocabulary.table_languages import TABLES


def table_or_scope(context: Context, text: str) -> NamedNode:
    """The one that a user means by a table's name or an IRI."""
    tables = loaded_tables(context.store)
    if ":" in text and all(table.name != text for table in tables):
        node = parse_iri(text, "A scope")
        if any(table.node == node for table in tables) or is_mentioned(context, node):
            return node
    elif text.casefold().partition(".")[0] in {table.name.casefold().partition(".")[0] for table in tables}:
        return choose_table(context.store, text).node
    names = [table.name for table in tables]
    raise BadInput(
        f"{text!r} is no loaded table, and no class, concept, concept scheme or named graph of the store.",
        remedy=f"The tables are: {', '.join(names)}." if names else "Load one with `foodkg load FILE`.",
        choices=names,
    )


def table_of(context: Context, node: NamedNode) -> Table | None:
    return next((one for one in recorded_tables(context.reading(pattern(graph=TABLES))) if one.node == node), None)


@derived
def members_of(context: Context, node: NamedNode) -> dict[NamedNode, None]:
    """A table's rows in their order. Of a scope that holds concepts only those, and not its schemes or label nodes."""
    if table := table_of(context, node):
        rows = map(NamedNode, row_iris(context.reading(pattern(graph=TABLES)), table))
        return dict.fromkeys(row for row in rows if any(context.user_quads(row, None, None)))
    members, concepts = scope_members(context, node), concept_set(context)
    return dict.fromkeys(map(NamedNode, [member for member in members if member in concepts] or members))
