"""Which resources are the user's own, and so are enriched."""

from collections.abc import Iterator, Sequence

from pyoxigraph import NamedNode

from foodkg_store.core.changes import overlap, user_pattern
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import FOODKG, iri, is_own_graph
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.sources import checksum
from foodkg_store.tables.ledger import Table
from foodkg_store.vocabulary.bulk import UserGraphs
from foodkg_store.vocabulary.concepts import (
    CONCEPT_TYPES,
    DEPRECATED,
    DEPRECATION_PATTERNS,
    TYPE_PATTERNS,
    has_typed_concepts,
)
from foodkg_store.vocabulary.live import objects, reachable, subjects

_DESCRIBING_TYPES = """
    skos:ConceptScheme skos:Collection skos:OrderedCollection skosxl:Label owl:Ontology void:Dataset void:Linkset
    schema:Dataset rdfs:Class rdfs:Datatype owl:Restriction owl:Axiom rdf:Statement rdf:Property owl:ObjectProperty
    owl:DatatypeProperty owl:AnnotationProperty owl:TransitiveProperty owl:SymmetricProperty owl:FunctionalProperty
"""
# Its concepts, and what describes it.
_VOCABULARY = (
    f"VALUES ?type {{ {' '.join(CONCEPT_TYPES)} {_DESCRIBING_TYPES} }} LATERAL {{ ?s a ?type }}",
    "?s skosxl:literalForm ?text",
    "{ ?s foodkg:classIn ?scheme } UNION { ?class foodkg:classIn ?s }",
    "?member skos:inScheme ?s",
    "?instance a ?s",
    "?subject ?s ?object",
    DEPRECATED,
)
_MAKING_CONCEPTS = [*TYPE_PATTERNS, *DEPRECATION_PATTERNS]


def list_resources(context: Context, options: EnrichOptions) -> Iterator[str]:
    """IRIs, some more than once. Memory grows with the vocabulary, and not with the tables."""
    graphs = list(map(NamedNode, options.graphs))
    for graph in graphs:
        if is_own_graph(graph) or not context.store.contains_named_graph(graph):
            raise BadInput(f"The store has no graph {graph} of yours. `foodkg status` lists the graphs.")
    # A type that is asked for is taken at its word, even if it is one of concepts.
    for type_ in map(NamedNode, options.types):
        instances = _instances(context, type_)
        yield from (one for one in instances if not graphs or any(_is_in(context, one, graph) for graph in graphs))
    if not options.types:
        yield from _subjects(context, graphs)


def state_beside_rows(context: Context, tables: Sequence[Table]) -> str:
    """A checksum that stays while only these tables' rows are written, and none becomes a concept."""
    bases, stamps = tuple(f"<{table.base}" for table in tables), context.history.stamps
    writes = (one for one in stamps if one.overlaps(user_pattern()))
    beside = (one for one in writes if not one.subject.startswith(bases) or overlap([one], _MAKING_CONCEPTS))
    return checksum(bases, sorted((one, stamps[one]) for one in beside))


def _is_in(context: Context, resource: str, graph: NamedNode) -> bool:
    return any(context.quads(NamedNode(resource), None, None, graph))


def _instances(context: Context, type_: NamedNode) -> Iterator[str]:
    classes = reachable([type_], lambda parent: subjects(context, parent, "rdfs:subClassOf"))
    used = [one for one in classes if isinstance(one, NamedNode) and any(subjects(context, one, "rdf:type"))]
    if not used:
        raise BadInput(f"Nothing in the store has the type {type_}.")
    return (one for class_ in used for one in UserGraphs(context.store).iris(f"?s a {class_}"))


def _subjects(context: Context, graphs: list[NamedNode]) -> Iterator[str]:
    users, graph_names = UserGraphs(context.store), set(context.store.named_graphs())
    # Where nothing is typed as a concept, everything is one.
    if graphs or has_typed_concepts(users):
        left_out = " ".join(f"MINUS {{ SELECT DISTINCT ?s {{ {pattern} }} }}" for pattern in _VOCABULARY)
        for pattern in [f"GRAPH {graph} {{ ?s ?p ?o }}" for graph in graphs] or ["?s ?p ?o"]:
            found = map(NamedNode, users.iris(f"{{ SELECT REDUCED ?s {{ {pattern} }} }} {left_out}"))
            yield from (one.value for one in found if one not in graph_names and not _is_note(context, one))


def _is_note(context: Context, resource: NamedNode) -> bool:
    """Whether it is untyped, and ours or about a concept, as a definition or an editor's note is."""
    if any(objects(context, resource, "rdf:type")):
        return False
    holders = (quad.subject for quad in context.quads(None, None, resource))
    types = (type_ for holder in holders for type_ in objects(context, holder, "rdf:type"))
    return resource.value.startswith(FOODKG) or not set(map(iri, CONCEPT_TYPES)).isdisjoint(types)
