"""The store, or one graph of it, as an RDF document."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any, BinaryIO, cast
from xml.parsers import expat

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, Triple, serialize

from foodkg_store.core import progress
from foodkg_store.core.errors import NotAcceptable, NotFound
from foodkg_store.core.terms import PREFIXES, parse_graph
from foodkg_store.engine.store.literals import WrittenLiterals

# Only the named graphs' triples are held in memory to tell repeats.
_EVERY_TRIPLE_ONCE = """CONSTRUCT { ?s ?p ?o } {
    { ?s ?p ?o } UNION { SELECT DISTINCT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } FILTER NOT EXISTS { ?s ?p ?o } } }
}"""
_OTHER_FORMAT = "Export as Turtle, TriG or N-Quads, which can hold any data."


class _Output(io.RawIOBase):
    """Reports what is written, and lets no malformed XML through."""

    def __init__(self, output: BinaryIO, rdf_format: RdfFormat, advance: Callable[[float], None]) -> None:
        self._output, self._advance = output, advance
        self._checker = expat.ParserCreate() if rdf_format == RdfFormat.RDF_XML else None

    def write(self, data: Any) -> int:
        size = len(data)
        if self._checker:
            # XML reads a bare carriage return as a line feed.
            data = bytes(data).replace(b"\r", b"&#13;")
            try:
                self._checker.Parse(data)
            except expat.ExpatError as error:
                raise NotAcceptable(f"The data has a character that XML cannot hold. {_OTHER_FORMAT}") from error
        self._output.write(data)
        self._advance(size)
        return size


def export_rdf(
    store: Store, output: BinaryIO, rdf_format: RdfFormat, graph: str | None = None, generation: Path | None = None
) -> None:
    """Write one graph (an IRI, or "default"), or else everything: a format without graphs gets them merged.

    `generation` is the store's folder, which knows how its typed literals were written.
    """
    selection = _select(store, WrittenLiterals(generation, store), rdf_format, graph)
    with progress.stage("Exporting") as advance:
        checked = cast(IO[bytes], _Output(output, rdf_format, advance))
        try:
            if selection is None:
                source = None if rdf_format.supports_datasets else DefaultGraph()
                store.dump(checked, rdf_format, from_graph=source, prefixes=PREFIXES)
            else:
                serialize(selection, checked, rdf_format, prefixes=PREFIXES)
        except OSError as error:
            # pyoxigraph tells this from a failing disk by its words alone.
            if "RDF 1.2" not in str(error):
                raise
            raise NotAcceptable(f"{rdf_format.name} cannot hold the data's triple terms. {_OTHER_FORMAT}") from error


def _select(
    store: Store, literals: WrittenLiterals, rdf_format: RdfFormat, graph: str | None
) -> Iterable[Quad] | Iterable[Triple] | None:
    """None stands for all that the store holds, which it writes fastest by itself."""
    if graph is not None:
        name = parse_graph(graph, "--graph")
        if isinstance(name, NamedNode) and not store.contains_named_graph(name):
            raise NotFound(f"The store has no graph {name}.")
        quads = literals.as_written(store.quads_for_pattern(None, None, None, name))
        return quads if rdf_format.supports_datasets else (quad.triple for quad in quads)
    if rdf_format.supports_datasets or next(store.named_graphs(), None) is None:
        return literals.as_written(store) if literals else None
    progress.report(
        f"{rdf_format.name} has no named graphs, so all graphs are merged into one. "
        "TriG and N-Quads keep them apart, and --graph picks one."
    )
    triples = cast(Iterable[Triple], store.query(_EVERY_TRIPLE_ONCE))
    return literals.in_any_graph(triples) if literals else triples
