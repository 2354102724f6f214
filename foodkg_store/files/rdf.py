"""One RDF document into a store. After an error the store may hold a part of it, so callers work on a copy."""

import codecs
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, count
from operator import itemgetter
from pathlib import Path
from typing import IO

from pyoxigraph import DefaultGraph, NamedNode, Quad, RdfFormat, Store, parse

from foodkg_store.core import progress
from foodkg_store.core.errors import BadInput
from foodkg_store.core.machine import CORES
from foodkg_store.core.placeholders import Placeholders
from foodkg_store.core.terms import GraphName, iri, parse_iri
from foodkg_store.engine.store.literals import has_unusual_literals
from foodkg_store.files import rdf_xml
from foodkg_store.files.documents import as_file, utf8_chunks, without_long_strings
from foodkg_store.files.faults import N3_LOGIC, check_nothing_dropped, explain
from foodkg_store.files.skipping import Skipping

# From this size on, writing new table files is quicker than a transaction.
BULK_BYTES = 1 << 20
# pyoxigraph parses with half of the cores, so fewer give it one thread.
PARALLEL_CORES = 4
_JSON_FORMATS = (RdfFormat.JSON_LD, RdfFormat.STREAMING_JSON_LD)


@dataclass
class _Document:
    stream: IO[bytes]
    format: RdfFormat
    base_iri: str | None
    name: str
    skips_bad: bool = False
    # Whether the quick reading met XML beyond pyoxigraph's, or a literal that is too long for it.
    needs_care: bool = False

    def quads(self, lenient: bool = False, then: Iterable[bytes] = ()) -> Iterator[Quad]:
        chunks: Iterable[bytes] = utf8_chunks(self.stream, self.format)
        is_xml, long_strings = self.format == RdfFormat.RDF_XML, Placeholders()
        if is_xml:
            chunks = rdf_xml.simplified(chunks, self.base_iri) if self.needs_care else rdf_xml.checked(chunks)
        elif self.needs_care:
            chunks = [without_long_strings(b"".join(chunks), self.format in _JSON_FORMATS, long_strings)]
        skipping = Skipping(self.name) if self.skips_bad else None
        file = as_file(chain(skipping.readable(chunks, self.format) if skipping else chunks, then))
        quads: Iterator[Quad] = parse(
            file, self.format, base_iri=self.base_iri, rename_blank_nodes=True, lenient=lenient or self.skips_bad
        )
        if skipping:
            quads = skipping.good_quads(quads)
        if self.needs_care:
            quads = map(rdf_xml.with_true_language if is_xml else long_strings.restore, quads)
        return quads


def load_rdf(
    store: Store,
    stream: IO[bytes],
    rdf_format: RdfFormat,
    graph: GraphName | str | None,
    base_iri: str | None,
    name: str,
    path: Path | None = None,
    skip_bad: bool | None = None,
) -> int | None:
    """Add a whole stream, which can seek. Gives the number of its triples, unless counting would slow the load.

    With a `graph`, everything goes there, whatever graphs the document names. Messages call the document `name`.
    `path` is a file with the same bytes, if there is one: some formats are then parsed in parallel.
    `skip_bad` is None where the user has no such option.
    """
    if isinstance(graph, str):
        graph = parse_iri(graph, "The graph")
    if base_iri is not None:
        base_iri = parse_iri(base_iri, "The base").value
    # A strict reading of JSON-LD drops bad triples without an error.
    document = _Document(stream, rdf_format, base_iri, name, skips_bad=bool(skip_bad) and rdf_format in _JSON_FORMATS)
    # The quickest reading comes first. The store takes nothing from one that fails.
    while True:
        try:
            if path and _loaded_in_parallel(store, document, path, graph):
                return None
            return _load(store, document, graph)
        except (rdf_xml.UnusualXml, MemoryError) as error:
            if isinstance(error, MemoryError) and "buffer" not in str(error):
                raise
            if document.needs_care:
                raise BadInput(f"{name} has an IRI, a name or an unclosed text of over 16 MB.") from error
            document.needs_care = True
        except SyntaxError as error:
            if skip_bad and not document.skips_bad:
                document.skips_bad = True
            elif rdf_format == RdfFormat.RDF_XML and not document.needs_care:
                document.needs_care = True
            else:
                raise explain(error, stream, rdf_format, base_iri, name, skip_bad is False) from error
        path = None


def remark_on_missing_imports(store: Store) -> None:
    def objects(predicate: str) -> set[str]:
        return {str(quad.object) for quad in store.quads_for_pattern(None, iri(predicate), None)}

    ontologies = {str(quad.subject) for quad in store.quads_for_pattern(None, iri("rdf:type"), iri("owl:Ontology"))}
    if missing := sorted(objects("owl:imports") - ontologies - objects("owl:versionIRI")):
        progress.report(
            f"The store lacks these owl:imports, which are never fetched: {', '.join(missing)}. "
            "Download and load them too, or take a release that has its imports merged."
        )


def _loaded_in_parallel(store: Store, document: _Document, path: Path, graph: GraphName | None) -> bool:
    splittable = document.format == RdfFormat.N_TRIPLES or (document.format == RdfFormat.N_QUADS and graph is None)
    if not splittable or CORES < PARALLEL_CORES or path.stat().st_size < 16 * BULK_BYTES:
        return False
    with path.open("rb") as file:
        has_mark = file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # `bulk_load` shows no quad to Python, so nothing can note how its literals were written.
    if has_mark or getattr(store, "has_written_literals", False) or has_unusual_literals(path):
        return False
    try:
        with progress.stage(f"Indexing {Path(document.name).name}"):
            store.bulk_load(path=path, format=document.format, to_graph=graph)
    except SyntaxError:
        # Its line counts from the start of one thread's part. A reading from the top raises with the true one.
        deque(document.quads(), maxlen=0)
        raise
    return True


def _load(store: Store, document: _Document, graph: GraphName | None) -> int:
    document.stream.seek(0)
    large = len(document.stream.read(BULK_BYTES)) == BULK_BYTES
    with ExitStack() as stack:

        def announce_indexing() -> Iterator[bytes]:
            # Much of a bulk load's time comes after its last byte is read.
            if large:
                stack.enter_context(progress.stage(f"Indexing {Path(document.name).name}"))
            yield b""

        quads = document.quads(then=announce_indexing())
        if document.format == RdfFormat.N3:
            quads = map(_outside_formulas, quads)
        if graph is not None:
            quads = _moved(quads, graph, document)
        counter = count()
        (store.bulk_extend if large else store.extend)(map(itemgetter(0), zip(quads, counter, strict=False)))
    triples = next(counter)
    if document.format in _JSON_FORMATS and not document.skips_bad:
        check_nothing_dropped(lambda: document.quads(lenient=True), triples)
    return triples


def _outside_formulas(quad: Quad) -> Quad:
    if not isinstance(quad.graph_name, DefaultGraph):
        raise SyntaxError(N3_LOGIC)
    return quad


def _moved(quads: Iterator[Quad], graph: GraphName, document: _Document) -> Iterator[Quad]:
    merged, has_graphs = False, document.format.supports_datasets
    expected = (DefaultGraph(), graph)
    for quad in quads:
        merged = merged or (has_graphs and quad.graph_name not in expected)
        yield Quad(quad.subject, quad.predicate, quad.object, graph)
    if merged:
        target = graph if isinstance(graph, NamedNode) else "the default graph"
        progress.report(
            f"The named graphs of {document.name} were merged into {target}. Name no graph to keep them apart."
        )
