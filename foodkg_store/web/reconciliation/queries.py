"""Reconciliation queries: read from their JSON, and answered by the linker."""

from collections import defaultdict
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput, TooLarge
from foodkg_store.core.terms import Term, expanded
from foodkg_store.linking.link import THRESHOLD, link
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vocabulary.display import display_name, languages_of
from foodkg_store.vocabulary.scopes import members
from foodkg_store.vocabulary.search import search_labels
from foodkg_store.vocabulary.spelling import stemmed
from foodkg_store.web.reconciliation.entities import Json, entity, node_of, scope_of, values_of

MAX_QUERIES = 1000
DEFAULT_CANDIDATES = 5
MAX_CANDIDATES = 100
# Each property multiplies a candidate's odds by this if it agrees, and divides them by it if it has another value.
PROPERTY_ODDS = 10
CANDIDATES_FOR_PROPERTIES = 20


class Query(NamedTuple):
    text: str
    # None is every concept.
    scopes: tuple[NamedNode | None, ...]
    needs_all_scopes: bool
    limit: int
    properties: list[tuple[NamedNode, list[str]]]


class Candidate(NamedTuple):
    score: float
    label: str = ""


def reconcile(context: Context, batch: Any) -> Json:
    if not isinstance(batch, dict):
        raise BadInput('`queries` must be a JSON object such as {"q0": {"query": "wheat"}}.')
    if len(batch) > MAX_QUERIES:
        raise TooLarge(f"A batch may hold {MAX_QUERIES} queries, and this one has {len(batch)}.")
    queries = {key: _read(key, given) for key, given in batch.items()}
    found: dict[str, dict[NamedNode, Candidate]] = {key: {} for key in queries}
    asking: defaultdict[tuple[NamedNode | None, int], list[str]] = defaultdict(list)
    for key, query in queries.items():
        for scope in query.scopes:
            if expanded(query.text) in members(context, scope):
                found[key][NamedNode(expanded(query.text))] = Candidate(1)
            elif query.text and not context.models.get(VECTORS):
                found[key] |= _by_label(context, query, scope)
            elif query.text:
                k = max(query.limit, CANDIDATES_FOR_PROPERTIES) if query.properties else query.limit
                asking[scope, k].append(key)
            else:
                found[key] |= _by_properties(context, query, scope)
    for (scope, k), keys in asking.items():
        for key, links in zip(keys, link(context, [Literal(queries[key].text) for key in keys], scope, k), strict=True):
            for one in links:
                candidate = Candidate(one.score, one.label)
                found[key][one.concept] = max(candidate, found[key].get(one.concept, candidate))
    return {key: {"result": _ranked(context, query, found[key])} for key, query in queries.items()}


def _listed(value: Any) -> list[Any]:
    if value in (None, ""):
        return []
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    value = value.get("id") if isinstance(value, dict) else value
    if not isinstance(value, str | int | float):
        raise ValueError(f"{value!r} is neither a text, a number nor an entity")
    return Literal(value).value.strip()


def _iri(value: Any) -> NamedNode:
    if (node := node_of(_text(value))) is None:
        raise ValueError(f"{value!r} is no IRI")
    return node


def _read(key: str, given: Any) -> Query:
    try:
        if not isinstance(given, dict) or not {"query", "properties"} & given.keys():
            raise ValueError("it needs `query` or `properties`")
        limit = given.get("limit") or DEFAULT_CANDIDATES
        if not isinstance(limit, int) or limit < 1:
            raise ValueError("`limit` must be a positive integer")
        return Query(
            _text(given.get("query") or ""),
            tuple(scope_of(_iri(type_).value) for type_ in _listed(given.get("type"))) or (None,),
            given.get("type_strict") == "all",
            min(limit, MAX_CANDIDATES),
            [(_iri(one["pid"]), [_text(v) for v in _listed(one["v"])]) for one in _listed(given.get("properties"))],
        )
    except (KeyError, TypeError):
        raise BadInput(f"Each property of the query {key!r} needs `pid` and `v`.") from None
    except ValueError as error:
        raise BadInput(f"The query {key!r} is malformed: {error}.") from None


def _by_label(context: Context, query: Query, scope: NamedNode | None) -> dict[NamedNode, Candidate]:
    """With no model to go by: those whose label is the name share the score, and longer labels are only offered."""
    hits = search_labels(context, query.text, scope, query.limit + 1)
    name, *labels = stemmed([query.text, *(hit.label for hit in hits)])
    return {
        hit.concept: Candidate(1 / labels.count(name) if label == name else 0, hit.label)
        for hit, label in zip(hits, labels, strict=True)
    }


def _by_properties(context: Context, query: Query, scope: NamedNode | None) -> dict[NamedNode, Candidate]:
    """With no name to go by: the members that have exactly such a value, such as a code."""
    offered, having = members(context, scope), []
    for predicate, values in query.properties:
        terms: list[Term] = [Literal(text, language=tag) for text in values for tag in (None, *languages_of(context))]
        terms += filter(None, map(node_of, values))
        quads = (quad for term in terms for quad in context.quads(None, predicate, term))
        having.append({quad.subject.value for quad in quads if isinstance(quad.subject, NamedNode)})
    iris = sorted(offered.intersection(*having)) if having else []
    return {NamedNode(iri): Candidate(1 / len(iris)) for iri in islice(iris, query.limit)}


def _agreement(context: Context, concept: NamedNode, predicate: NamedNode, wanted: list[str]) -> int:
    values = [value for value in values_of(context, concept, predicate) if isinstance(value, NamedNode | Literal)]
    if not values or not wanted:
        return 0
    texts = [value.value for value in values] + [
        display_name(context, one) for one in values if isinstance(one, NamedNode)
    ]
    return 1 if set(stemmed(texts)).intersection(stemmed(wanted)) else -1


def _ranked(context: Context, query: Query, candidates: dict[NamedNode, Candidate]) -> list[Json]:
    scores = {}
    for concept, (score, _) in candidates.items():
        if query.needs_all_scopes and not all(concept.value in members(context, scope) for scope in query.scopes):
            continue
        votes = sum(_agreement(context, concept, *one) for one in query.properties) if query.text else 0
        weighted = score * float(PROPERTY_ODDS) ** max(-9, min(votes, 9))
        scores[concept] = weighted / (weighted + 1 - score) if votes else score
    best = sorted(scores, key=lambda concept: (-scores[concept], concept.value))
    is_sure = bool(best) and scores[best[0]] >= THRESHOLD and (len(best) < 2 or scores[best[1]] < scores[best[0]])
    return [
        entity(context, concept, candidates[concept].label)
        | {"score": round(100 * scores[concept], 2), "match": is_sure and rank == 0}
        for rank, concept in enumerate(best[: query.limit])
    ]
