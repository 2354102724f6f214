"""Namespaces and the RDF terms that the whole package shares."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Store, Triple

from foodkg_store.core.errors import BadInput

Term: TypeAlias = NamedNode | BlankNode | Literal | Triple
Resource: TypeAlias = NamedNode | BlankNode
GraphName: TypeAlias = NamedNode | BlankNode | DefaultGraph

# What a user types for the graph without a name.
DEFAULT_GRAPH = "default"
FOODKG = "urn:foodkg:"
OBO = "http://purl.obolibrary.org/obo/"
# FOODON:03302374, NCBITaxon:4565 or NCIT:C1505. The capitals tell them from IRIs such as tel:5550100.
_OBO_CURIE = re.compile(r"[A-Z]{2}[A-Za-z]*:[A-Z]?\d+")

# Predeclared in every query and update.
PREFIXES = {
    "agrontology": "http://aims.fao.org/aos/agrontology#",
    "agrovoc": "http://aims.fao.org/aos/agrovoc/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "foodkg": FOODKG,
    "FOODON": f"{OBO}FOODON_",
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


@cache
def iri(prefixed_name: str) -> NamedNode:
    """The IRI of a name such as `skos:broader` or `IAO:0000115`."""
    return NamedNode(expanded(prefixed_name))


def parse_iri(typed: str, role: str) -> NamedNode:
    """An IRI as a user types it: whole, with a predeclared prefix, or as an OBO CURIE.

    In angle brackets it is taken as it stands. `role` names the option or field in the error.
    """
    text = typed.strip()
    try:
        return NamedNode(text[1:-1] if text.startswith("<") and text.endswith(">") else expanded(text))
    except ValueError as error:
        raise BadInput(
            f"{role} needs an absolute IRI, such as https://example.org/foods, or a prefixed name, such as "
            f"schema:Product, and {typed!r} is neither: {error}."
        ) from error


def expanded(name: str) -> str:
    """The IRI that a prefixed name or an OBO CURIE stands for. Any other text stays as it is."""
    prefix, colon, local = name.partition(":")
    if _OBO_CURIE.fullmatch(name):
        return f"{OBO}{prefix}_{local}"
    if colon and prefix in PREFIXES:
        return PREFIXES[prefix] + local
    return OBO + local if colon and prefix == "obo" else name


def local_name(iri: str) -> str:
    """What follows the last `/`, `#` or `:`."""
    return iri.replace("#", ":").replace("/", ":").rpartition(":")[2]


def prefixed_name(address: str) -> str | None:
    """The IRI written with a predeclared prefix, if one fits."""
    for prefix, namespace in PREFIXES.items():
        if address.startswith(namespace):
            return f"{prefix}:{address.removeprefix(namespace)}"
    return None


def parse_graph(typed: str, role: str) -> NamedNode | DefaultGraph:
    return DefaultGraph() if typed.lower() == DEFAULT_GRAPH else parse_iri(typed, role)


def about(subject: Resource, *facts: tuple[str, Term | str | int | None]) -> list[Triple]:
    """Each fact is a predicate's prefixed name and a value. One with None is left out."""
    terms = ((name, Literal(value) if isinstance(value, str | int) else value) for name, value in facts)
    return [Triple(subject, iri(name), value) for name, value in terms if value is not None]


ENRICHMENT = iri("foodkg:enrichment")


def is_own_graph(graph: GraphName) -> bool:
    """Whether the product writes this graph itself. Such graphs are never trained on."""
    return isinstance(graph, NamedNode) and graph.value.startswith(FOODKG)


def user_graphs(store: Store) -> Iterator[GraphName]:
    """The default graph, and every named one that is not the product's own."""
    yield DefaultGraph()
    yield from (graph for graph in store.named_graphs() if not is_own_graph(graph))
