"""The triples of a domain: all that is said of its members, less their links to what was left out."""

from collections.abc import Iterator
from functools import cache

from pyoxigraph import BlankNode, NamedNode, Quad, Triple

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import Resource, Term, iri
from foodkg_store.engine.results import Body, Formats, serialize
from foodkg_store.extras.subgraphs.options import Subgraph, SubgraphOptions
from foodkg_store.extras.subgraphs.selecting import select
from foodkg_store.files.credits import credits
from foodkg_store.vocabulary.live import reachable

TYPE = iri("rdf:type")
# A node that has one of these holds a label or a note of the resource that points to it.
TEXT_HOLDERS = (iri("skosxl:literalForm"), iri("rdf:value"))


def subgraph_document(
    context: Context, options: SubgraphOptions, media_type: str | None
) -> tuple[Subgraph, Body | None]:
    found, triples = extract(context, options)
    if media_type is None:
        return found, None
    # A body that lies in a file can leave the worker only by itself.
    data = b"".join(serialize(iter(triples), Formats(graph=media_type), 0).chunks())
    return found, Body(media_type, len(data), False, data)


def store_subgraph(context: Context, options: SubgraphOptions) -> Subgraph:
    graph = NamedNode(options.graph or "")
    if not options.replace and next(context.store.quads_for_pattern(None, None, None, graph), None):
        raise BadInput(f"The graph {graph} holds triples. Add --replace to put the sub-graph in their place.")
    found, triples = extract(context, options)
    context.store.add_graph(graph)
    context.store.clear_graph(graph)
    context.store.extend(Quad(one.subject, one.predicate, one.object, graph) for one in triples)
    return found


def extract(context: Context, options: SubgraphOptions) -> tuple[Subgraph, list[Triple]]:
    selection = select(context, options)
    ranks = {member.iri: rank for rank, member in enumerate(selection.members)}
    describer = _Describer(context, ranks, selection.candidates)
    # Each triple, with the rank of the last member that it needs. A budget of triples then cuts the list of members.
    needs = {triple: 0 for source in credits(context.store) for triple in source}
    for member, rank in ranks.items():
        for triple, last in describer.about(NamedNode(member), rank):
            needs[triple] = min(last, needs.get(triple, last))
    kept = len(ranks)
    if options.max_triples is not None and len(needs) > options.max_triples:
        kept = sorted(needs.values())[options.max_triples]
        if kept < selection.seed_count:
            least = sum(rank < selection.seed_count for rank in needs.values())
            raise BadInput(f"The seeds alone have {least:,} triples, more than --max-triples {options.max_triples}.")
    triples = sorted((triple for triple, rank in needs.items() if rank < kept), key=str)
    return Subgraph(selection.members[:kept], selection.relations, len(triples)), triples


class _Describer:
    def __init__(self, context: Context, ranks: dict[str, int], candidates: set[str]) -> None:
        self._context, self._ranks, self._candidates = context, ranks, candidates
        self._declaration = cache(self._declared)

    def about(self, member: NamedNode, rank: int) -> Iterator[tuple[Triple, int]]:
        for triple in self._stated(member):
            # An OWL restriction or a list goes whole or not at all.
            whole = [triple, *self._owned(triple.object)]
            ends = [one.object for one in whole if one.predicate != TYPE and isinstance(one.object, NamedNode)]
            needed = [end.value for end in ends if end.value in self._candidates]
            if all(end in self._ranks for end in needed):
                last = max([rank, *(self._ranks[end] for end in needed)])
                for one in whole:
                    yield from ((said, last) for said in (one, *self._declaration(one.predicate)))

    def _stated(self, subject: Term) -> list[Triple]:
        assert isinstance(subject, Resource)
        return [quad.triple for quad in self._context.user_quads(subject, None, None)]

    def _owned(self, start: Term) -> list[Triple]:
        """What is said of a blank node or a text's holder, and of the blank nodes that it leads to."""

        def blank_objects(node: Term) -> list[Term]:
            return [one.object for one in self._stated(node) if isinstance(one.object, BlankNode)]

        if not isinstance(start, BlankNode) and not (isinstance(start, NamedNode) and self._holds_text(start)):
            return []
        return [triple for node in reachable([start], blank_objects) for triple in self._stated(node)]

    def _holds_text(self, node: NamedNode) -> bool:
        is_free = node.value not in self._candidates
        return is_free and any(next(self._context.quads(node, name, None), None) for name in TEXT_HOLDERS)

    def _declared(self, predicate: NamedNode) -> list[Triple]:
        """A predicate's labels, inverse and so on."""
        return [one for one in self._stated(predicate) if not isinstance(one.object, BlankNode)]
