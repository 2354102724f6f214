"""The concepts nearest to a few terms, and a t-SNE map of the concepts that the vocabulary puts under them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from foodkg_store.core.context import Context
from foodkg_store.core.progress import report
from foodkg_store.numeric.exact import Matrix, top_k
from foodkg_store.numeric.tsne import tsne
from foodkg_store.vectors.evaluation.contenders import Contender, Terms
from foodkg_store.vectors.evaluation.options import EvaluationOptions
from foodkg_store.vectors.evaluation.ratings import as_thing
from foodkg_store.vectors.model import Space
from foodkg_store.vocabulary.labels import is_in

USUAL_TERMS = ("Foods", "Energy", "Water")
# With the concepts that belong to no term as one more group.
MAPPED_CONCEPTS = 320
VOTERS = 5


def neighbourhoods(context: Context, contenders: Sequence[Contender], options: EvaluationOptions) -> dict[str, Any]:
    space = contenders[0].space
    asked = list(options.terms) or _usual_terms(space)
    terms = Terms.of(context, [as_thing(text) for text in asked], contenders)
    for text, concept in zip(asked, terms.concepts, strict=True):
        if concept is None:
            report(f"{text!r} names no concept, so it is on no map, and only the models that read text can place it.")
    names = [
        _label(space, iri) if iri and iri in text else text for text, iri in zip(asked, terms.concepts, strict=True)
    ]
    nearest = {contender.name: _nearest(contender, terms, options.neighbours) for contender in contenders}
    roots = {iri: name for name, iri in zip(names, terms.concepts, strict=True) if iri}
    return {
        "nearest": [
            {"term": name, "concept": iri, "models": {model: found[at] for model, found in nearest.items()}}
            for at, (name, iri) in enumerate(zip(names, terms.concepts, strict=True))
        ],
        "map": _map(contenders, roots) if roots else None,
    }


def _usual_terms(space: Space) -> list[str]:
    """In a vocabulary of another field, its three best linked concepts."""
    named = space.named([Literal(text) for text in USUAL_TERMS])
    found = [text for text, rows in zip(USUAL_TERMS, named, strict=True) if rows]
    return found or [space.iris[row] for row in np.argsort(-space.degrees, kind="stable")[: len(USUAL_TERMS)]]


def _label(space: Space, iri: str) -> str:
    labels = space.labels.of(space.rows[iri])
    return min(labels, key=lambda label: not is_in(label.language, space.languages)).text if labels else iri


def _nearest(contender: Contender, terms: Terms, count: int) -> list[list[dict[str, Any]]]:
    space, vectors, answers = contender.space, terms.vectors(contender), []
    nearest = top_k(vectors, space.vectors, count + 1)
    for vector, own, rows, cosines in zip(vectors, terms.concepts, *nearest, strict=True):
        found = [(space.iris[row], round(cosine, 4)) for row, cosine in zip(rows, cosines.tolist(), strict=True)]
        kept = [(iri, cosine) for iri, cosine in found if iri != own and vector.any()][:count]
        answers.append([{"concept": iri, "label": _label(space, iri), "cosine": cosine} for iri, cosine in kept])
    return answers


def _map(contenders: Sequence[Contender], roots: dict[str, str]) -> dict[str, Any]:
    space = contenders[0].space
    members = _members(space, [space.rows[iri] for iri in roots])
    shown = [(space.iris[row], group) for row, group in members.items()]
    shown = [(iri, group) for iri, group in shown if all(iri in one.space.rows for one in contenders)]
    groups = np.array([group for _, group in shown])
    models = {}
    for contender in contenders:
        vectors = contender.space.vectors[[contender.space.rows[iri] for iri, _ in shown]]
        points = tsne(vectors).astype(np.float64).round(2).tolist()
        models[contender.name] = {"cohesion": _cohesion(vectors, groups), "points": points}
    concepts = [
        {"concept": iri, "label": _label(space, iri), "group": None if group < 0 else group, "is_term": iri in roots}
        for iri, group in shown
    ]
    return {"groups": list(roots.values()), "concepts": concepts, "models": models}


def _members(space: Space, roots: list[int]) -> dict[int, int]:
    """Rows and their groups: those fewest steps under each root, then linked ones; and, as -1, a sample of the rest."""
    count, size = len(space.iris), MAPPED_CONCEPTS // (len(roots) + 1)
    children, parents = space.hierarchy.T
    downwards = csr_array((np.ones(len(children)), (parents, children)), (count, count))
    graph = space.graph
    links = csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.offsets), (count, count))
    depths, steps = (dijkstra(matrix, indices=roots, unweighted=True) for matrix in (downwards, links))
    # Two links away, a concept is still about the root's topic.
    distances = np.where(np.isfinite(depths), depths, np.where(steps <= 2, count + steps, np.inf))
    shuffled = np.random.default_rng(0).permutation(count)
    owners = np.where(np.isfinite(distances).any(axis=0), distances.argmin(axis=0), -1)
    members: dict[int, int] = {}
    for group in [*range(len(roots)), -1]:
        rows = shuffled[owners[shuffled] == group]
        members |= dict.fromkeys(rows[np.argsort(distances[group, rows], kind="stable")][:size].tolist(), group)
    return members


def _cohesion(vectors: Matrix, groups: NDArray[np.intp]) -> float | None:
    """Of the nearest mapped concepts to a term's concept, the share in its group. It is measured before t-SNE."""
    if len(vectors) <= VOTERS:
        return None
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -2)
    agrees = groups[np.argsort(-cosines, axis=1, kind="stable")[:, :VOTERS]] == groups[:, None]
    return round(float(agrees[groups >= 0].mean()), 3)
