"""The link predictor on disk, and its answers as terms."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.cache import Cache
from foodkg_store.core.context import Context
from foodkg_store.core.function import Answer
from foodkg_store.core.model_files import ModelWriter, SavedModel
from foodkg_store.core.terms import Term
from foodkg_store.numeric.kge.embedding import Embedding
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.paths.minerva import MINERVA, Agent
from foodkg_store.numeric.paths.questions import Questions, without
from foodkg_store.numeric.paths.rules import Rules
from foodkg_store.prediction.entities import EntityIndex
from foodkg_store.prediction.learners.pairs import Entities
from foodkg_store.prediction.learners.predictor import Calibration, Predictor
from foodkg_store.prediction.learners.ranker import Queries, Ranker
from foodkg_store.prediction.model import LINKS
from foodkg_store.vocabulary.scopes import is_in_use

# A predicate is usual for a thing if this share of the things that it is linked to or named like have it.
USUAL_SHARE = 0.2
MAX_USUAL = 6
MAX_PEERS = 40
MAX_CACHED_NODES = 100_000


def save_predictor(writer: ModelWriter, predictor: Predictor) -> None:
    ranker, embedding = predictor.ranker, predictor.embedding
    described = {"embedding": embedding and embedding.model, "is_alone": predictor.is_alone}
    writer.json("predictor", described | {"calibration": asdict(predictor.calibration)})
    writer.arrays("rules", ranker.rules._asdict())
    writer.arrays("ranker", ranker.weights)
    writer.arrays("profile", {"relation_columns": ranker.relation_columns, "node_columns": ranker.node_columns})
    writer.arrays("embedding", embedding.arrays() if embedding else {})


def asking(things: Entities, relations: Numbers, hidden: Numbers | None = None) -> Queries:
    """`hidden` gives each question an end whose fact is left out."""
    edges = things.edges if hidden is None else without(things.edges, relations, hidden)
    return Queries(Questions(things.nodes, relations, edges), things.names)


class LinkModel:
    def __init__(self, saved: SavedModel) -> None:
        self.version, self.name = saved.version, saved.settings["model"]
        self.entities, described = EntityIndex(saved, LINKS.command), saved.json("predictor")
        rules, weights = Rules(**saved.arrays("rules", copy=True)), saved.arrays("ranker", copy=True)
        # For each predicate with an inverse, the share and number of the inverse's triples that it mirrors.
        self.mirrored: dict[str, tuple[float, int]] = saved.json("mirrored")
        kg, model, arrays = self.entities.kg, described["embedding"], saved.arrays("embedding")
        ranker = Ranker(kg, rules, weights, **saved.arrays("profile", copy=True))
        embedding = Agent(kg.graph, kg.stored, arrays) if model == MINERVA else model and Embedding(model, **arrays)
        self.predictor = Predictor(ranker, embedding, described["is_alone"], Calibration(**described["calibration"]))

    def answers(
        self, context: Context, origins: Sequence[Term], predicates: Sequence[Term], k: int, is_backward: bool = False
    ) -> list[list[Answer]]:
        relations = self.entities.relations_of(predicates)
        things, is_known = self.entities.things(context, origins, whole=True)
        queries = asking(things, self.entities.kg.inverse[relations] if is_backward else relations)
        answerable, iris = np.flatnonzero(is_known & (relations >= 0)), self.entities.iris
        answers: list[list[Answer]] = [[] for _ in origins]
        for rows in self.predictor.chunks(answerable):
            for row, nodes, scores in zip(rows.tolist(), *self.predictor.answers(queries.take(rows)), strict=True):
                ranked = zip(nodes.tolist(), scores.tolist(), strict=True)
                found = (Answer(NamedNode(iris[node]), score) for node, score in ranked if node >= 0)
                answers[row] = list(islice((one for one in found if _is_current(context, one.value)), k))
        return answers

    def plausibility(
        self, context: Context, subjects: Sequence[Term], predicates: Sequence[Term], objects: Sequence[Term]
    ) -> list[float | None]:
        relations = self.entities.relations_of(predicates)
        # An odd relation runs backwards. Such a fact is turned round, and gets the even relation before it.
        triples = zip(subjects, objects, relations % 2 == 1, strict=True)
        pairs = [(value, subject) if is_backward else (subject, value) for subject, value, is_backward in triples]
        heads, knows_head = self.entities.things(context, [head for head, _ in pairs])
        tails, knows_tail = self.entities.things(context, [tail for _, tail in pairs])
        has_trained_end = (heads.nodes >= 0) | (tails.nodes >= 0)
        rows = np.flatnonzero(knows_head & knows_tail & has_trained_end & (relations >= 0))
        heads, tails, forward = heads.take(rows), tails.take(rows), relations[rows] - relations[rows] % 2
        sides = asking(heads, forward, tails.nodes), asking(tails, self.entities.kg.inverse[forward], heads.nodes)
        probabilities = np.full(len(subjects), np.nan)
        probabilities[rows] = self.predictor.plausibility(sides)
        return [None if np.isnan(probability) else probability for probability in probabilities.tolist()]

    def usual_predicates(self, context: Context, terms: Sequence[Term]) -> list[tuple[int, NamedNode]]:
        """The position of a thing and a predicate that is worth asking of it, for each such pair."""
        kg, edges, usual = self.entities.kg, self.entities.things(context, terms)[0].edges, []
        for at in range(len(terms)):
            peers = np.unique(edges.ends[edges.offsets[at] : edges.offsets[at + 1]][-MAX_PEERS:]).astype(np.int64)
            theirs = kg.arrivals.take(peers)
            _, held = np.unique(np.stack([theirs.rows, theirs.relations]), axis=1)
            # For each predicate, whose forward relation is twice its number, the peers that have it.
            holders = np.bincount(held, minlength=kg.stored)[: kg.stored : 2]
            best = np.argsort(-holders, kind="stable")[:MAX_USUAL]
            best = best[holders[best] > USUAL_SHARE * len(peers)]
            usual += [(at, self.entities.predicates[2 * predicate]) for predicate in best.tolist()]
        return usual


def _is_current(context: Context, node: Term) -> bool:
    known = context.cached("nodes in use", lambda: Cache[Term, bool](MAX_CACHED_NODES))
    return known.get_or_build(node, lambda: isinstance(node, NamedNode) and is_in_use(context, node))
