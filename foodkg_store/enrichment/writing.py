"""Puts records in place of what the graph says about their resources, by writing only the triples that differ."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, cast

import pyoxigraph as ox

from foodkg_store.core.changes import Pattern, journalled_pattern
from foodkg_store.core.terms import FOODKG, PREFIXES, iri
from foodkg_store.decisions.decision import LINK
from foodkg_store.engine.store.recording import RecordingStore, recorded_as
from foodkg_store.enrichment.statements import Record, Target, own_lines, results_graph, shared_lines
from foodkg_store.enrichment.stored import each_of, rounds

# Oxigraph's loader holds about 1.5 KB for each triple that it is given at once.
TRIPLES_PER_LOAD = 400_000
# Below this, a transaction is quicker than new table files.
BULK_TRIPLES = 6_000
REMOVALS_PER_TRANSACTION = 20_000

_STATEMENT_NODE = f"<{FOODKG}statement:"
_IS_STATEMENT = f" {iri('rdf:type')} {iri('rdf:Statement')} .\n"
_ABOUT = "{ { BIND(?resource AS ?s) } UNION { ?s rdf:subject ?resource } } LATERAL { ?s ?p ?o }"
_DROP_UNUSED = f"""DELETE {{ ?node ?p ?o }} WHERE {{
    {{ VALUES ?type {{ {iri("prov:Activity")} {iri("schema:ImageObject")} }} LATERAL {{ ?node a ?type }}
      FILTER NOT EXISTS {{ ?user ?uses ?node }} }}
    LATERAL {{ ?node ?p ?o }} }}"""


class Rewriting:
    def __init__(self, store: ox.Store, graph: ox.NamedNode, loader: Executor) -> None:
        self._store, self._graph = store, graph
        self._waiting: list[str] = []
        # The store loads without the GIL, so the next triples are made meanwhile.
        self._loader = loader
        self._loading: Future[None] | None = None
        # The triples about methods, images and sources.
        self._shared: set[str] = set()
        # See `Report.changes`.
        self.changes = Counter[str]()
        self.touched: set[Pattern] = set()

    def write(self, records: Sequence[Record]) -> None:
        """An empty record removes all about its resource."""
        resources = [one.resource for one in records]
        self._shared |= shared_lines(records)
        self._replace(resources, {line for one in records for line in own_lines(one)})
        if isinstance(self._store, RecordingStore):
            self._store.history.journal.record(resources)

    def note(self, source: ox.NamedNode, predicate: ox.NamedNode, fields: dict[str, Any]) -> None:
        """The notes of one rewriting replace all earlier ones on that source."""
        self._shared.add(f"{source} {predicate} {ox.Literal(json.dumps(fields))} .\n")

    def finish(self) -> None:
        self._replace({ox.NamedNode(line[1 : line.index(">")]) for line in self._shared}, self._shared)
        self._load()
        self._wait()
        if self.changes["triples_removed"]:
            self._store.update(f"WITH {self._graph} {_DROP_UNUSED}")

    def _replace(self, resources: Collection[ox.NamedNode], new: set[str]) -> None:
        query = f"CONSTRUCT {{ ?s ?p ?o }} {{ {each_of(resources)} {_ABOUT} }}"
        triples = cast(ox.QueryTriples, self._store.query(query, prefixes=PREFIXES, default_graph=self._graph))
        text = (triples.serialize(format=ox.RdfFormat.N_TRIPLES) or b"").decode()
        # `splitlines` would also cut at characters that N-Triples leaves unescaped.
        old = {f"{line}\n" for line in text.split("\n")[:-1]}
        removed, added = old - new, new - old
        if removed or added:
            self.touched.add(journalled_pattern(self._graph))
        self._count(removed, added)
        self._remove(removed)
        self._waiting += added
        if len(self._waiting) > TRIPLES_PER_LOAD:
            self._load()

    def _count(self, removed: set[str], added: set[str]) -> None:
        new, gone = ("".join(lines).count(_IS_STATEMENT) for lines in (added, removed))
        touched = {line[: line.index(" ")] for line in (*removed, *added) if line.startswith(_STATEMENT_NODE)}
        self.changes.update(
            added=new,
            removed=gone,
            changed=len(touched) - new - gone,
            relinked=[line.split(" ", 2)[1] for line in removed].count(str(LINK)),
            triples_added=len(added),
            triples_removed=len(removed),
        )

    def _remove(self, lines: Iterable[str]) -> None:
        for text in map("".join, rounds(lines, REMOVALS_PER_TRANSACTION)):
            try:
                self._store.update(f"DELETE DATA {{ GRAPH {self._graph} {{ {text} }} }}")
            except SyntaxError:
                # Someone has added blank nodes, which DELETE DATA cannot name.
                for quad in ox.parse(text, ox.RdfFormat.N_TRIPLES, lenient=True):
                    self._store.remove(ox.Quad(quad.subject, quad.predicate, quad.object, self._graph))

    def _load(self) -> None:
        self._wait()
        if self._waiting:
            load = self._store.bulk_load if len(self._waiting) > BULK_TRIPLES else self._store.load
            text, self._waiting = "".join(self._waiting).encode(), []
            # Every term came out of a store or a parser, so checking each IRI again would only cost time.
            self._loading = self._loader.submit(load, text, ox.RdfFormat.N_TRIPLES, to_graph=self._graph, lenient=True)

    def _wait(self) -> None:
        if self._loading:
            self._loading.result()


@contextmanager
def rewriting(store: ox.Store, target: Target = None) -> Iterator[Rewriting]:
    writer = Rewriting(store, results_graph(target), loader := ThreadPoolExecutor(1))
    with recorded_as(store, writer.touched), loader:
        yield writer
        writer.finish()


def write_records(store: ox.Store, records: Iterable[Record], target: Target = None) -> None:
    with rewriting(store, target) as writer:
        for some in rounds(records):
            writer.write(some)
