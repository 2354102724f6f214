"""An update that tells how many triples it changed."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Store

from foodkg_store.core.changes import USER_GRAPHS, Pattern
from foodkg_store.engine import jobs
from foodkg_store.engine.sparql.request import Request
from foodkg_store.engine.workers.session import Session

# Where an update touched more, only the store's size is compared.
MAX_COMPARED_QUADS = 200_000


def counted_update(session: Session, request: Request) -> str:
    """Oxigraph gives no count, so the draft is compared with the current generation where the update touched it."""
    stamps = session.context().history.stamps
    jobs.update(session, request)
    touched, lease = session.context().history.changes_since(stamps), session.folder.lease()
    before, after = Store.read_only(str(lease.path)) if lease else Store(), session.draft
    added, removed = _only_in(after, before, touched), _only_in(before, after, touched)
    if added is None or removed is None:
        growth = len(after) - len(before)
        return f"The store has {abs(growth):,} {'fewer' if growth < 0 else 'more'} triples than before."
    if not added and not removed:
        return "It changed no triple."
    return f"It added {added:,} triple{'' if added == 1 else 's'}, and removed {removed:,}."


def _only_in(store: Store, other: Store, touched: Collection[Pattern]) -> int | None:
    """None if there are too many to compare."""
    searches = {tuple(map(_term, (one.subject, one.predicate, one.object, one.graph))) for one in touched}
    found = (quad for terms in searches for quad in store.quads_for_pattern(*terms))
    quads = list(islice(found, MAX_COMPARED_QUADS))
    return None if len(quads) == MAX_COMPARED_QUADS else sum(quad not in other for quad in set(quads))


def _term(start: str) -> Any:
    """The one term that starts so, or None for any."""
    start = start.removeprefix(USER_GRAPHS)
    if start == str(DefaultGraph()):
        return DefaultGraph()
    return NamedNode(start[1:-1]) if start.endswith(">") else None
