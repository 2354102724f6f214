"""An endpoint's triples into a file, page by page. Each part counts as read once its distinct rows match a COUNT."""

from collections.abc import Callable
from typing import IO, NamedTuple

from pyoxigraph import NamedNode, Quad, RdfFormat, serialize

from foodkg_store.core.errors import RemoteFailed
from foodkg_store.core.progress import report, stage
from foodkg_store.core.terms import DEFAULT_GRAPH, PREFIXES
from foodkg_store.files.endpoints.bindings import as_quad
from foodkg_store.files.endpoints.client import Client, Row
from foodkg_store.files.endpoints.options import EndpointOptions

COLUMNS = "?s ?p ?o ?g"
# A triple term may hold a blank node too. Virtuoso takes isIRI(?s) for always true.
BLANK = "(isBlank(?s) || isBlank(?o) || (BOUND(?g) && isBlank(?g)) || (!isIRI(?o) && !isLiteral(?o)))"
# Virtuoso's results round floating-point numbers to six digits and write false as 0; STR does neither.
_ALTERED = ", ".join(f"<{PREFIXES['xsd']}{name}>" for name in ("double", "float", "boolean"))
LEXICAL = f'(IF(isLiteral(?o) && DATATYPE(?o) IN ({_ALTERED}), STR(?o), "") AS ?lexical)'
DUMP = "Export a file from that store, and load the file"


class Copied(NamedTuple):
    name: str
    triples: int

    def __str__(self) -> str:
        return f"Loaded {self.triples:,} triple{'' if self.triples == 1 else 's'} from {self.name} (SPARQL endpoint)."


def copy_endpoint(options: EndpointOptions, file: IO[bytes], keeps_graphs: bool = True) -> Copied:
    """Write N-Quads to a file that can seek. After an error, its content is of no use."""
    client = Client(options)
    return Copied(
        client.name, _Copier(client, file, keeps_graphs).copy(list(options.from_graph) or [DEFAULT_GRAPH, None])
    )


def _pattern(graph: str | None, predicate: NamedNode | None = None) -> str:
    """None stands for every named graph."""
    triple = f"?s {predicate or '?p'} ?o"
    if graph is None:
        return f"GRAPH ?g {{ {triple} }}"
    return triple if graph == DEFAULT_GRAPH else f"GRAPH <{graph}> {{ {triple} }} BIND(<{graph}> AS ?g)"


def _sorted(columns: str, select: str, order: str) -> str:
    """Virtuoso refuses to page past row 10,000 of a sorted query, but not of a sorted sub-query."""
    return f"SELECT {columns} WHERE {{ {{ {select} ORDER BY {order} }} }}"


def _labels(row: Row) -> list[str]:
    return [cell["value"] for cell in row.values() if cell["type"] == "bnode"]


class _Copier:
    _advance: Callable[[float], None]

    def __init__(self, client: Client, file: IO[bytes], keeps_graphs: bool) -> None:
        self._client, self._file, self._keeps_graphs = client, file, keeps_graphs
        # For each blank node of the latest paging, the query for the one row that first held it.
        self._first_rows: dict[str, str] = {}

    def copy(self, graphs: list[str | None]) -> int:
        totals = self._totals(graphs)
        filled = [graph for graph in graphs if totals[graph]]
        # With --replace, a mistyped graph would otherwise leave nothing.
        if None not in graphs and (empty := [graph for graph in graphs if not totals[graph]]):
            raise self._client.failed(f"has no triples in the graph '{empty[0]}'")
        if not filled:
            raise self._client.failed("has no triples")
        blank = {graph: self._count(f"{_pattern(graph)} FILTER{BLANK}") for graph in filled}
        conditions = {graph: f" FILTER(!{BLANK})" if blank[graph] else "" for graph in filled}
        if any(blank[graph] + self._count(_pattern(graph) + conditions[graph]) != totals[graph] for graph in filled):
            raise self._changed()
        with stage(f"Reading {self._client.name}", sum(totals.values())) as self._advance:
            copied = self._with_blank_nodes([graph for graph in filled if blank[graph]], sum(blank.values()))
            for graph in filled:
                condition = conditions[graph]
                for predicate, count in self._parts(graph, condition, totals[graph] - blank[graph]):
                    copied += len(self._paged(_pattern(graph, predicate) + condition, predicate, count))
        if self._totals(graphs) != totals:
            raise self._changed()
        if not self._keeps_graphs and totals.get(None):
            report(f"The named graphs of {self._client.name} were merged. Leave out --graph to keep them apart.")
        return copied

    def _totals(self, graphs: list[str | None]) -> dict[str | None, int]:
        totals = {}
        for graph in graphs:
            try:
                totals[graph] = self._count(_pattern(graph))
            except RemoteFailed as error:
                if graph is not None:
                    raise
                raise RemoteFailed(f"{error} If it has no named graphs, give --from-graph default.") from None
        return totals

    def _count(self, pattern: str, counted: str = "*") -> int:
        rows = self._client.select(f"SELECT (COUNT({counted}) AS ?n) WHERE {{ {pattern} }}")
        # Some stores give no row where the standard has a count of 0.
        return self._number(rows[0]) if rows else 0

    def _number(self, row: Row) -> int:
        try:
            return int(row["n"]["value"])
        except (KeyError, TypeError, ValueError):
            raise self._client.failed("did not answer a COUNT with a number") from None

    def _parts(self, graph: str | None, condition: str, total: int) -> list[tuple[NamedNode | None, int]]:
        """One for each predicate, which keeps offsets short, unless all fits a page."""
        if total <= self._client.page_size:
            return [(None, total)]
        grouped = f"SELECT ?p (COUNT(*) AS ?n) WHERE {{ {_pattern(graph)}{condition} }} GROUP BY ?p"
        query = _sorted("?p ?n", grouped, "?p")
        counts: dict[str, int] = {}
        read = 0
        while sum(counts.values()) < total and read == len(counts) and (rows := self._client.select(query, read)):
            read += len(rows)
            counts |= {row.get("p", {}).get("value", ""): self._number(row) for row in rows}
        if sum(counts.values()) != total:
            raise self._changed()
        try:
            return [(NamedNode(predicate), count) for predicate, count in counts.items()]
        except ValueError as error:
            raise self._client.failed(f"has a predicate that is no IRI ({error})") from None

    def _paged(
        self, pattern: str, predicate: NamedNode | None, count: int, refusal: RemoteFailed | None = None
    ) -> set[int]:
        """Gives the hashes of its quads. Most stores page steadily in their own order, which saves them sorting."""
        start, columns = self._file.tell(), COLUMNS.replace(" ?p", "") if predicate else COLUMNS
        seen = self._read(f"SELECT {columns} {LEXICAL} WHERE {{ {pattern} }}", predicate, count)
        if len(seen) != count:
            self._file.truncate(self._file.seek(start))
            self._advance(-len(seen))
            if self._count(pattern) != count:
                raise self._changed()
            # A default graph that is a union may give a triple twice.
            distinct = f"SELECT DISTINCT {columns} WHERE {{ {pattern} }}"
            count = self._count(f"{{ {distinct} }}")
            # ORDER BY alone leaves 1 and 1.0 tied, and may leave languages so.
            order = columns.replace("?o", "STR(?o) LANG(?o) DATATYPE(?o) ?o")
            seen = self._read(_sorted(f"{columns} {LEXICAL}", distinct, order), predicate, count)
        if len(seen) != count:
            which = f" with the predicate {predicate}" if predicate else ""
            raise refusal or self._client.failed(
                f"counts {count:,} triples{which}, but its pages gave {len(seen):,}: it limits how far one can page, "
                f"or its data is changing. {DUMP}"
            )
        return seen

    def _read(self, query: str, predicate: NamedNode | None, count: int) -> set[int]:
        seen: set[int] = set()
        offset, self._first_rows = 0, {}
        # A short page is not the last: many servers cut every result at a limit of their own, and do not say so.
        while offset < count and (rows := self._client.select(query, offset)):
            known = len(seen)
            seen.update(map(hash, self._write(rows, predicate)))
            for position, row in enumerate(rows if predicate is None else (), offset):
                for label in _labels(row):
                    self._first_rows.setdefault(label, f"{query} LIMIT 1 OFFSET {position}")
            offset += len(rows)
            self._advance(len(seen) - known)
            if len(seen) < offset:
                break
        return seen

    def _with_blank_nodes(self, graphs: list[str | None], count: int) -> int:
        """A blank node's label holds for one reply, so these triples are asked for in one."""
        if not count:
            return 0
        pattern = " UNION ".join(f"{{ {_pattern(graph)} }}" for graph in graphs) + f" FILTER{BLANK}"
        query = f"SELECT {COLUMNS} {LEXICAL} WHERE {{ {pattern} }}"
        rows = self._client.select(query)
        if len(rows) > count:
            raise self._changed()
        if len(rows) == count:
            self._advance(count)
            return len(set(self._write(rows, None)))
        # The reply was cut. Pages will do if the server proves to keep its labels from one reply to the next.
        refusal = self._client.failed(
            f"gives at most {len(rows):,} of its {count:,} triples with blank nodes in one reply, and does not keep "
            f"their labels between replies, so they cannot be joined. {DUMP}"
        )
        seen = self._paged(pattern, None, count, refusal)
        if not self._keeps_labels(pattern):
            raise refusal
        return len(seen)

    def _keeps_labels(self, pattern: str) -> bool:
        """Labels that are made anew for each reply come out too many, unless each reply counts them from the start.

        Then they are too few, or else one page held them all; and the last of those has another label when it is alone.
        """
        ends = " UNION ".join(f"{{ {pattern} BIND({name} AS ?end) }}" for name in ("?s", "?o", "?g"))
        nodes = self._count(f"{ends} FILTER(isBlank(?end))", "DISTINCT ?end")
        if nodes != len(self._first_rows) or nodes < 2:
            return nodes == len(self._first_rows)
        last, query = self._first_rows.popitem()
        alone = {label for row in self._client.select(query) for label in _labels(row)}
        return last in alone and len(alone) < nodes

    def _write(self, rows: list[Row], predicate: NamedNode | None) -> list[Quad]:
        quads = []
        for row in rows:
            try:
                quads.append(as_quad(row, predicate))
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                raise self._client.failed(f"sent a triple that is not valid RDF ({error}): {str(row)[:300]}") from None
        written = quads if self._keeps_graphs else [quad.triple for quad in quads]
        self._file.write(serialize(written, format=RdfFormat.N_QUADS) or b"")
        return quads

    def _changed(self) -> RemoteFailed:
        return self._client.failed(
            "changed while it was read, or its counts disagree. Try again when nothing writes to it"
        )
