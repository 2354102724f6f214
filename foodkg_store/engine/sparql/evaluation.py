"""Runs planned queries and updates on a store, with their function calls."""

import re
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cached_property
from typing import Any, TypeVar

import pyoxigraph as ox

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, FoodKGError, RemoteFailed
from foodkg_store.core.terms import PREFIXES
from foodkg_store.engine.registry import Registry
from foodkg_store.engine.results import Body, Formats, Results, serialize
from foodkg_store.engine.settings import Settings
from foodkg_store.engine.sparql import tree
from foodkg_store.engine.sparql.calls import Callback, run_batch
from foodkg_store.engine.sparql.columns import TSV, with_columns
from foodkg_store.engine.sparql.passes import Passes
from foodkg_store.engine.sparql.planning import ModifyPlan, Planner, QueryPlan
from foodkg_store.engine.sparql.request import Request
from foodkg_store.engine.sparql.row_form import misuse, no_such_function
from foodkg_store.engine.sparql.syntax import check_syntax

# Few requests need it, and its HTTP libraries would slow the start of every worker.
with deferred_imports():
    from foodkg_store.engine.sparql.remote import Remote

T = TypeVar("T")

# From this many rows on, inserting in memory and writing table files is quicker than a transaction on disk.
BULK_ROWS = 10_000

_UNKNOWN_FUNCTION = re.compile("custom function <(.*)> is not supported")
_RDF_TYPES = "text/turtle, application/n-triples, application/rdf+xml;q=0.9, application/ld+json;q=0.8, */*;q=0.1"


class Evaluator:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._registry = registry
        self._max_k = settings.limits.max_k
        self._settings = settings
        self._planner = Planner(registry, self._max_k, settings.union_default_graph, lambda to: self._remote.relay(to))

    @cached_property
    def _remote(self) -> "Remote":
        return Remote(self._settings)

    def query(
        self, store: ox.Store, context: Context, request: Request, consume: Callable[[Results, Callable[[], bool]], T]
    ) -> T:
        """`consume` reads one pass's results to their end. Its second argument tells whether they still matter."""
        plan = self._planner.query(request)
        if plan.added:
            rest = self._evaluate(store, context, plan, self._as_tsv, is_update=False)
            # Oxigraph cannot read back all that it writes, such as a literal over 16 MB, or an IRI that is not valid.
            with suppress(SyntaxError, MemoryError):
                return consume(with_columns(rest, plan.added, context, self._max_k), lambda: True)
            plan = self._planner.plan_query(request, adds_columns=False)
        return self._evaluate(store, context, plan, consume, is_update=False)

    def _as_tsv(self, results: Results, is_wanted: Callable[[], bool]) -> Body:
        return serialize(results, Formats(TSV.media_type), self._settings.limits.result_megabytes, is_wanted)

    def update(self, store: ox.Store, new_context: Callable[[], Context], request: Request) -> None:
        """Each operation gets a new context, so that its functions see what the operations before it wrote."""
        for step in self._planner.update(request):
            if isinstance(step, tree.Load):
                self._load(store, step)
            elif isinstance(step, ModifyPlan):
                self._modify(store, new_context(), step)
            else:
                self._apply(store, step.text, step, {})

    def _evaluate(
        self,
        store: ox.Store,
        context: Context,
        plan: QueryPlan,
        consume: Callable[[Results, Callable[[], bool]], T],
        is_update: bool,
    ) -> T:
        _check_calls(context, plan)
        passes = Passes(context, self._max_k, plan.sites, plan.stops_early)
        callbacks = passes.callbacks() if plan.sites else {}
        with self._remote.remembering() if plan.is_remote else nullcontext():
            while True:
                try:
                    value = consume(self._start(store, plan, callbacks), passes.is_complete)
                    if passes.is_complete():
                        return value
                except (SyntaxError, RuntimeError, OSError) as error:
                    if passes.is_complete():
                        raise self._explained(error, plan.request, is_update, plan.is_remote) from error
                passes.prepare_next()

    @staticmethod
    def _start(store: ox.Store, plan: QueryPlan, callbacks: dict[ox.NamedNode, Callback]) -> Results:
        dataset = plan.request.dataset
        graphs: dict[str, Any] = {"use_default_graph_as_union": plan.union_default_graph}
        if dataset.default_graphs is not None:
            graphs["default_graph"] = list(map(_named, dataset.default_graphs))
        if dataset.named_graphs is not None:
            graphs["named_graphs"] = list(map(_named, dataset.named_graphs))
        return store.query(
            plan.text, base_iri=plan.request.base, prefixes=PREFIXES, custom_functions=callbacks, **graphs
        )

    def _modify(self, store: ox.Store, context: Context, plan: ModifyPlan) -> None:
        def read_rows(results: Results, _: Callable[[], bool]) -> list[ox.QuerySolution]:
            assert isinstance(results, ox.QuerySolutions)
            return list(results)

        rows = self._evaluate(store, context, plan.where, read_rows, is_update=True)

        # Values reach the templates through callbacks, because blank nodes cannot be written in VALUES.
        def column(name: str) -> Callback:
            variable = ox.Variable(name[1:])
            return lambda number: rows[int(number.value)][variable]

        columns = {ox.NamedNode(f"urn:foodkg:internal:{i}"): name for i, name in enumerate(plan.variables)}
        binds = " ".join(f"BIND({iri}(?{plan.stem}) AS {name})" for iri, name in columns.items())
        text = f"{plan.templates} WHERE {{ VALUES ?{plan.stem} {{ {' '.join(map(str, range(len(rows))))} }} {binds} }}"
        target = store if plan.deletes or len(rows) < BULK_ROWS else ox.Store()
        self._apply(target, text, plan.where.request, {iri: column(name) for iri, name in columns.items()})
        if target is not store:
            store.bulk_extend(target)

    def _apply(self, store: ox.Store, text: str, request: Request, callbacks: dict[ox.NamedNode, Callback]) -> None:
        try:
            store.update(text, base_iri=request.base, prefixes=PREFIXES, custom_functions=callbacks)
        except (SyntaxError, RuntimeError) as error:
            raise self._explained(error, request, is_update=True, is_remote=False) from error

    def _load(self, store: ox.Store, load: tree.Load) -> None:
        self._remote.check(load.source)
        try:
            with self._remote.download(load.source, {"Accept": _RDF_TYPES}) as (file, media_type, address):
                by_name = ox.RdfFormat.from_extension(address.rsplit(".", 1)[-1])
                is_vague = media_type.split(";")[0] in ("text/plain", "application/octet-stream", "")
                found = by_name if is_vague and by_name else ox.RdfFormat.from_media_type(media_type)
                if found is None:
                    raise RemoteFailed(f"<{load.source}> sent {media_type or 'no media type'}, which is not RDF.")
                content = file.read().removeprefix(b"\xef\xbb\xbf")
                try:
                    # One transaction, so that LOAD SILENT of a broken file leaves none of it.
                    store.load(content, found, base_iri=address, to_graph=_named(load.graph) if load.graph else None)
                except SyntaxError as error:
                    raise RemoteFailed(f"<{load.source}> is not valid {found.name}: {error}") from error
        except RemoteFailed:
            if not load.silent:
                raise

    def _explained(self, error: Exception, request: Request, is_update: bool, is_remote: bool) -> Exception:
        if isinstance(error, SyntaxError):
            check_syntax(request.text, request.base, is_update)
            return BadInput(f"The request is valid, but Oxigraph refuses it as it was rewritten for its calls: {error}")
        if unknown := _UNKNOWN_FUNCTION.search(str(error)):
            return no_such_function(unknown[1], self._registry)
        if is_remote:
            return self._remote.failure or RemoteFailed(f"SERVICE failed: {error}")
        if isinstance(error, RuntimeError):
            return (FoodKGError if "orruption" in str(error) else BadInput)(str(error))
        return error


def _check_calls(context: Context, plan: QueryPlan) -> None:
    """A wrong arity, an absent model or a mistyped scope is an error even when no row reaches the call."""
    for call in plan.calls:
        function = call.function
        if not 0 <= len(call.constants) - len(function.arguments) <= bool(function.option) + function.ranked:
            raise misuse(function, f"was given {len(call.constants)} argument(s)")
        for kind in function.needs:
            context.model(kind)
        option = (*call.constants[len(function.arguments) :], None)[0]
        if function.option and option:
            run_batch(context, function, [], _named(option), 1)


def _named(iri: str) -> ox.NamedNode:
    try:
        return ox.NamedNode(iri)
    except ValueError as error:
        raise BadInput(f"<{iri}> is not a valid IRI: {error}") from error
