"""The relation classifier on disk, and its answers as terms."""

from collections.abc import Sequence

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.function import Answer
from foodkg_store.core.model_files import ModelWriter, SavedModel
from foodkg_store.core.terms import Term
from foodkg_store.numeric.paths.graph import numbers
from foodkg_store.prediction.entities import EntityIndex
from foodkg_store.prediction.learners.classifier import Classifier
from foodkg_store.prediction.learners.pairs import PairFeatures
from foodkg_store.prediction.lookalikes import trust_in_words
from foodkg_store.prediction.model import RELATIONS
from foodkg_store.vocabulary.display import name_text
from foodkg_store.vocabulary.spelling import stemmed

# Most pairs in training are related, so without evidence a new term would seem to belong under any class. Where no path
# ties it to its partner, the odds of "no relation" are multiplied by this.
STRANGER_ODDS = 200


def save_classifier(writer: ModelWriter, classifier: Classifier) -> None:
    reader = classifier.reader
    writer.arrays("pairs", {name: getattr(reader, name) for name in ("path_codes", "relations", "marked")})
    writer.arrays("stm", classifier.stm)
    for at, network in enumerate(classifier.networks):
        writer.arrays(f"network{at}", network)
    writer.array("correction", classifier.correction)
    writer.json("classifier", {"blend": classifier.blend, "networks": len(classifier.networks)})


class RelationModel:
    def __init__(self, saved: SavedModel) -> None:
        self.version, self.name = saved.version, saved.settings["model"]
        self.entities = EntityIndex(saved, RELATIONS.command)
        reader = PairFeatures(self.entities.kg, **saved.arrays("pairs", copy=True))
        described = saved.json("classifier")
        groups = ["stm", *(f"network{at}" for at in range(described["networks"]))]
        stm, *networks = (saved.arrays(group) for group in groups)
        self.classifier = Classifier(reader, stm, networks, saved.array("correction"), described["blend"])
        # In the order of their IRIs. The way back along a predicate without an inverse has no name.
        self._predicates = [NamedNode(name) for name in self.entities.relations]
        self._classes = numbers(list(self.entities.relations.values()))

    def relations(
        self, context: Context, firsts: Sequence[Term], seconds: Sequence[Term], k: int
    ) -> list[list[Answer]]:
        (ones, knows_one), (others, knows_other) = (self.entities.things(context, side) for side in (firsts, seconds))
        is_same = np.array([a == b for a, b in zip(firsts, seconds, strict=True)], bool)
        rows = np.flatnonzero(knows_one & knows_other & ~is_same & ((ones.nodes != others.nodes) | (ones.nodes < 0)))
        ones, others, kg = ones.take(rows), others.take(rows), self.entities.kg
        probabilities = self.classifier.probabilities(ones, others)
        if self.classifier.networks and len(new := np.flatnonzero((ones.nodes < 0) | (others.nodes < 0))):
            one, other = ones.take(new), others.take(new)
            strangers = new[~self.classifier.reader.are_tied(one, other)]
            probabilities[strangers, -1] *= STRANGER_ODDS
            probabilities[strangers] /= probabilities[strangers].sum(axis=1, keepdims=True)
            stems = [stemmed([name_text(context, side[row]) for row in rows[new]]) for side in (firsts, seconds)]
            trust = trust_in_words(kg, one, other, *stems) * trust_in_words(kg, other, one, *stems[::-1])
            probabilities[new] *= trust[:, None]
        # What the store says holds for certain.
        for edges, classes in ((ones.edges_to(others), np.arange(kg.stored)), (others.edges_to(ones), kg.inverse)):
            stated = edges.only(edges.relations < kg.stored)
            probabilities[stated.rows, classes[stated.relations]] = 1
        answers: list[list[Answer]] = [[] for _ in firsts]
        for row, named in zip(rows.tolist(), probabilities[:, self._classes], strict=True):
            answers[row] = [
                Answer(self._predicates[at], float(named[at])) for at in np.argsort(-named, kind="stable")[:k]
            ]
        return answers
