"""The licence and credit of what the store holds."""

import hashlib
from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from foodkg_store.core.terms import FOODKG, about, iri

SOURCES = iri("foodkg:sources")

_SOURCE_TYPES = ("skos:ConceptScheme", "owl:Ontology", "void:Dataset", "schema:Dataset")
_CREDITS = ("license", "rights", "rightsHolder", "creator", "publisher", "contributor", "bibliographicCitation")
_CREDIT_PROPERTIES = {
    *(iri(f"dcterms:{name}") for name in _CREDITS),
    *(ox.NamedNode(f"http://purl.org/dc/elements/1.1/{name}") for name in ("rights", "creator", "publisher")),
    *(ox.NamedNode(f"http://creativecommons.org/ns#{name}") for name in ("license", "attributionName")),
    *(iri(f"schema:{name}") for name in ("license", "creditText", "creator", "publisher")),
}
_NAME_PROPERTIES = {iri(name) for name in ("dcterms:title", "dcterms:source", "rdfs:label", "skos:prefLabel")}


def file_credit(title: str, graph: str | None, licence: str | None, credit: str | None) -> list[ox.Triple]:
    """What a user says about files that state no licence themselves."""
    if not licence and not credit:
        return []
    source = ox.NamedNode(graph or f"{FOODKG}source:{hashlib.sha256(title.encode()).hexdigest()[:16]}")
    try:
        terms: ox.NamedNode | str | None = ox.NamedNode(licence) if licence else None
    except ValueError:
        terms = licence
    return about(source, ("dcterms:title", title), ("dcterms:rights", credit or None), ("dcterms:license", terms))


def record_source(store: ox.Store, credit: Sequence[ox.Triple]) -> None:
    """Store triples about sources, in place of what was said of them before."""
    for source in {triple.subject for triple in credit}:
        for quad in list(store.quads_for_pattern(source, None, None, SOURCES)):
            store.remove(quad)
    store.extend(ox.Quad(one.subject, one.predicate, one.object, SOURCES) for one in credit)


def credits(store: ox.Store) -> Iterator[list[ox.Triple]]:
    """For each source that states a licence or credit, those statements and its name."""
    candidates = [quad.subject for quad in store.quads_for_pattern(None, None, None, SOURCES)]
    candidates += store.named_graphs()
    for kind in _SOURCE_TYPES:
        candidates += (quad.subject for quad in store.quads_for_pattern(None, iri("rdf:type"), iri(kind)))
    for source in dict.fromkeys(candidates):
        stated = list(dict.fromkeys(quad.triple for quad in store.quads_for_pattern(source, None, None)))
        if credit := [triple for triple in stated if triple.predicate in _CREDIT_PROPERTIES]:
            yield credit + [triple for triple in stated if triple.predicate in _NAME_PROPERTIES]
