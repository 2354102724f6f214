"""What the server says about itself, its data and single resources, as RDF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import pyoxigraph as ox

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import NotFound
from foodkg_store.core.terms import PREFIXES, Resource, Term, about, iri
from foodkg_store.engine.results import Body, Formats, serialize
from foodkg_store.engine.workers.session import Session

with deferred_imports():
    from foodkg_store.api.status import graph_sizes
    from foodkg_store.engine.sparql.calls import signature
    from foodkg_store.files.credits import credits

_RESULT_FORMATS = ("SPARQL_Results_JSON", "SPARQL_Results_XML", "SPARQL_Results_CSV", "SPARQL_Results_TSV")
_RDF_FORMATS = ("Turtle", "N-Triples", "N-Quads", "TriG", "N3", "RDF_XML", "JSON-LD")
_ONTOLOGY = Path(__file__).parents[1] / "data" / "ontology"
_FORMATS = "http://www.w3.org/ns/formats/"


def _functions(session: Session) -> Iterator[ox.Triple]:
    for function in session.registry.values():
        yield from about(
            ox.NamedNode(function.iri),
            ("rdf:type", iri("sd:Function")),
            ("rdfs:label", function.name + signature(function)),
            ("rdfs:comment", function.summary),
            ("skos:example", function.example),
        )


def service_description(session: Session, root: str, read_only: bool, formats: Formats) -> Body:
    """It holds no counts, because some clients read it before every query."""
    endpoint, settings = ox.NamedNode(root + "sparql"), session.settings
    languages = {"SPARQL10Query": True, "SPARQL11Query": True, "SPARQL11Update": not read_only}
    features = {
        "EmptyGraphs": True,
        "UnionDefaultGraph": settings.union_default_graph,
        "BasicFederatedQuery": bool(settings.allowed_hosts),
    }
    triples = about(
        endpoint,
        ("rdf:type", iri("sd:Service")),
        ("sd:endpoint", endpoint),
        ("sd:defaultEntailmentRegime", ox.NamedNode("http://www.w3.org/ns/entailment/Simple")),
        ("sd:defaultDataset", ox.NamedNode(root + ".well-known/void#dataset")),
        ("rdfs:seeAlso", ox.NamedNode(root + "ontology")),
        *(("sd:supportedLanguage", iri(f"sd:{name}")) for name in languages if languages[name]),
        *(("sd:feature", iri(f"sd:{name}")) for name in features if features[name]),
        *(("sd:resultFormat", ox.NamedNode(_FORMATS + name)) for name in _RESULT_FORMATS + _RDF_FORMATS),
        *(("sd:inputFormat", ox.NamedNode(_FORMATS + name)) for name in _RDF_FORMATS),
        *(("sd:extensionFunction", ox.NamedNode(function)) for function in session.registry),
    )
    return serialize([*triples, *_functions(session)], formats, 0)


def ontology(session: Session, formats: Formats) -> Body:
    documents = sorted(_ONTOLOGY.glob("*.ttl"))
    terms = [quad.triple for document in documents for quad in ox.parse(path=document)]
    own_functions = [triple for triple in _functions(session) if PREFIXES["foodkg"] in str(triple.subject)]
    return serialize(terms + own_functions, formats, 0)


def _counts(context: Context, counted: str, pattern: str) -> list[tuple[Term, int]]:
    """For each ?x of the pattern, in any graph."""
    query = f"SELECT ?x (COUNT({counted}) AS ?n) {{ {{ {pattern} }} UNION {{ GRAPH ?g {{ {pattern} }} }} }} GROUP BY ?x"
    return context.cached(query, lambda: [(x, int(n.value)) for x, n in cast(Any, context.store.query(query))])


def void(session: Session, root: str, formats: Formats) -> Body:
    context = session.context()
    dataset, sizes = ox.NamedNode(root + ".well-known/void#dataset"), graph_sizes(context)
    classes, properties = _counts(context, "DISTINCT ?s", "?s a ?x"), _counts(context, "*", "?s ?x ?o")
    triples = about(
        dataset,
        ("rdf:type", iri("void:Dataset")),
        ("rdf:type", iri("sd:Dataset")),
        ("void:sparqlEndpoint", ox.NamedNode(root + "sparql")),
        ("void:dataDump", ox.NamedNode(root + "store")),
        ("void:triples", sum(sizes.values())),
        ("void:classes", len(classes)),
        ("void:properties", len(properties)),
    )

    def part(link: str, *facts: tuple[str, Term | str | int], of: Resource = dataset) -> ox.BlankNode:
        node = ox.BlankNode()
        triples.extend([*about(of, (link, node)), *about(node, *facts)])
        return node

    for graph, size in sizes.items():
        if graph is None:
            part("sd:defaultGraph", ("void:triples", size))
        elif ":" in graph:
            part("sd:graph", ("void:triples", size), of=part("sd:namedGraph", ("sd:name", ox.NamedNode(graph))))
    for kind, count in classes:
        part("void:classPartition", ("void:class", kind), ("void:entities", count))
    for predicate, count in properties:
        part("void:propertyPartition", ("void:property", predicate), ("void:triples", count))
    for credit in credits(context.store):
        triples += [*about(dataset, ("dcterms:source", credit[0].subject)), *credit]
    return serialize(triples, formats, 0)


def resource(session: Session, addresses: list[str], formats: Formats) -> Body:
    """What all graphs say of the first address that is known, and of the blank nodes that hang on it."""
    store = session.context().store
    for address in addresses:
        try:
            node = ox.NamedNode(address)
        except ValueError:
            continue
        subjects: list[Resource] = [node]
        seen: set[Term] = {node}
        triples: dict[ox.Triple, None] = {}
        for subject in subjects:
            for quad in store.quads_for_pattern(subject, None, None):
                triples[quad.triple] = None
                if isinstance(quad.object, ox.BlankNode) and quad.object not in seen:
                    seen.add(quad.object)
                    subjects.append(quad.object)
        triples = triples or dict.fromkeys(quad.triple for quad in store.quads_for_pattern(None, None, node))
        if triples:
            return serialize(triples, formats, session.settings.limits.result_megabytes)
    raise NotFound(f"Nothing is known about <{addresses[0]}>. The SPARQL endpoint is at /sparql.")
