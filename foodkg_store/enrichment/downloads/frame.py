"""Links for names that are not in the store, as the columns that an export would give them."""

from collections.abc import Sequence

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import FOODKG
from foodkg_store.decisions.decision import name_key
from foodkg_store.enrichment.downloads.editable_columns import CONCEPT
from foodkg_store.enrichment.downloads.table import group_cells, labeller
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.planning import make_plan, with_column
from foodkg_store.enrichment.settling import decisions_on, settle
from foodkg_store.enrichment.statements import Record
from foodkg_store.enrichment.steps import add_links
from foodkg_store.files.tables.writers import written
from foodkg_store.vectors.model import VECTORS


def concept_columns(context: Context, names: Sequence[str], options: EnrichOptions) -> dict[str, list[str | None]]:
    context.model(VECTORS)
    records = {name: Record(NamedNode(f"{FOODKG}name"), name_key=name_key(name)) for name in names if name}
    plan = with_column(
        context, make_plan(context, options), {name_key(name): Literal(name) for name in records}.items()
    )
    add_links(context, plan, [(record, Literal(name)) for name, record in records.items()])
    settle(context, records.values())
    label, rows = labeller(context), {}
    for name, record in records.items():
        cells = group_cells(label, record, CONCEPT, decisions_on(context, record))
        rows[name] = {part: written(cell) or None for part, cell in cells.items()}
    return {CONCEPT.header + part: [rows.get(name, {}).get(part) for name in names] for part in CONCEPT.parts}
