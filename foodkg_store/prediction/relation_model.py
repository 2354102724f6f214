"""The relation classifier on disk, and its answers as terms."""

from collections.abc import Sequence

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.function import Answer
from foodkg_store.core.model_files import ModelWriter, SavedModel
from foodkg_store.core.terms import Term
from foodkg_store.numeric.paths.graph import Edges, Flags, numbers
from foodkg_store.numeric.paths.inverses import pair_codes
from foodkg_store.numeric.softmax import Floats
from foodkg_store.prediction.entities import EntityIndex
from foodkg_store.prediction.learners.classifier import Classifier
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.names import HAS_WORDS_IN, HAS_WORDS_OF, TEMPERATURE
from foodkg_store.prediction.learners.pairs import Entities, PairFeatures
from foodkg_store.prediction.model import RELATIONS

# Most pairs in training are related, so without evidence a new term would seem to belong under any class. Where no path
# ties it to its partner, the odds of "no relation" are multiplied by this.
STRANGER_ODDS = 200
# At this cosine, the meanings of two labels bear out their shared words by half. Set on benchmarks/lookalikes.tsv.
CLOSE_IN_MEANING, COSINE_SCALE = 0.75, 0.04
# The cosine of the trigrams of a word and of one that is twice as long and holds it is about 0.5.
ALIKE_IN_SPELLING = 0.4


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
            probabilities[new] *= (trust_in_words(kg, one, other) * trust_in_words(kg, other, one))[:, None]
        # What the store says holds for certain.
        for edges, classes in ((_edges_to(ones, others), np.arange(kg.stored)), (_edges_to(others, ones), kg.inverse)):
            stated = edges.only(edges.relations < kg.stored)
            probabilities[stated.rows, classes[stated.relations]] = 1
        answers: list[list[Answer]] = [[] for _ in firsts]
        for row, named in zip(rows.tolist(), probabilities[:, self._classes], strict=True):
            answers[row] = [
                Answer(self._predicates[at], float(named[at])) for at in np.argsort(-named, kind="stable")[:k]
            ]
        return answers


def trust_in_words(kg: LabelledGraph, terms: Entities, partners: Entities) -> Floats:
    """1, unless a new term holds its partner's label, as "oat milk" holds "milk". Spelling alone then proves nothing.

    It counts as far as the two are close in meaning, or the graph links the partner to the *precedents*: the labels
    that hold it in the same place. Those nearest in meaning to the term count most.
    """
    count, held = len(terms.nodes), _edges_to(terms, partners)
    is_holding = np.isin(np.arange(count), held.rows[held.relations == kg.stored + HAS_WORDS_OF]) & (terms.nodes < 0)
    edges, outer_words = kg.arrivals.take(np.where(is_holding, partners.nodes, -1)), partners.names.outlines[:, :2]
    places = terms.names.outlines[:, :2] == outer_words
    is_in_place = ((kg.names.outlines[edges.ends, :2] == outer_words[edges.rows]) == places[edges.rows]).all(axis=1)
    precedents = edges.only(is_in_place & (edges.relations == kg.stored + HAS_WORDS_IN))
    rows, facts = precedents.rows, edges.only(edges.relations < kg.stored)
    is_linked = np.isin(pair_codes(rows, numbers(precedents.ends)), pair_codes(facts.rows, numbers(facts.ends)))
    weights = np.exp(np.vecdot(kg.names.meanings[precedents.ends], terms.names.meanings[rows]) / TEMPERATURE)
    # As if there were one more, which is not linked.
    shares = weights / np.bincount(rows, weights)[rows] * (1 - 1 / (np.bincount(rows)[rows] + 1))
    cosines = np.vecdot(terms.names.meanings, partners.names.meanings)
    by_meaning = 1 / (1 + np.exp((CLOSE_IN_MEANING - cosines) / COSINE_SCALE))
    # The last word says what a thing is: a coal mine is near to coal in meaning, and is no coal.
    by_meaning[is_holding & ~places[:, 1]] = 0
    by_precedent = np.bincount(rows, shares * is_linked, count)
    return np.where(is_holding | _is_alike_within_words(terms, partners), np.maximum(by_precedent, by_meaning), 1)


def _is_alike_within_words(terms: Entities, partners: Entities) -> Flags:
    """Whether a new term is spelled like its partner although they share no word, as "windpipe" and "pipe" are."""
    ours, theirs = terms.names, partners.names
    shares_word = (ours.outlines[:, :2, None] == theirs.outlines[:, None, :2]).any(axis=(1, 2))
    return np.asarray(
        (terms.nodes < 0) & ~shares_word & (np.vecdot(ours.spellings, theirs.spellings) > ALIKE_IN_SPELLING)
    )


def _edges_to(things: Entities, partners: Entities) -> Edges:
    return things.edges.only(things.edges.ends == partners.nodes[things.edges.rows])
