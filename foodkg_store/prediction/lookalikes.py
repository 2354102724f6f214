"""How far the classifier is believed about a new term that is spelled like its partner."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.paths.graph import numbers
from foodkg_store.numeric.paths.inverses import pair_codes
from foodkg_store.numeric.ragged import group_max
from foodkg_store.numeric.softmax import Floats
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.names import HAS_WORDS_IN, HAS_WORDS_OF, TEMPERATURE
from foodkg_store.prediction.learners.pairs import Entities

# At these cosines, the meanings of two labels, and of two modifiers, count by half. Set on benchmarks/lookalikes.tsv.
CLOSE_IN_MEANING, CLOSE_MODIFIERS, COSINE_SCALE = 0.75, 0.25, 0.04


def trust_in_words(
    kg: LabelledGraph, terms: Entities, partners: Entities, stems: Sequence[str], partners_stems: Sequence[str]
) -> Floats:
    """1, unless a new term holds its partner's label, as "oat milk" holds "milk" and "snowflake" "lake".

    Spelling then proves nothing. It counts as far as the two are close in meaning, or precedents bear it out.
    """
    held, is_new = terms.edges_to(partners), terms.nodes < 0
    is_holding = is_new & np.isin(np.arange(len(is_new)), held.rows[held.relations == kg.stored + HAS_WORDS_OF])
    nouns = [label.rpartition(" ")[2] for label in partners_stems]
    is_within = is_new & np.fromiter(map(_is_within_a_word, nouns, stems), bool)
    by_meaning = expit((np.vecdot(terms.names.meanings, partners.names.meanings) - CLOSE_IN_MEANING) / COSINE_SCALE)
    # The end of a name says what a thing is: a coal mine is no coal and a grapefruit no grape, however near in meaning.
    by_meaning *= np.fromiter(map(str.endswith, stems, nouns), bool)
    by_precedent = _by_precedent(kg, terms, partners._replace(nodes=np.where(is_holding, partners.nodes, -1)))
    return np.where(is_holding | is_within, np.maximum(by_precedent, by_meaning), 1)


def _by_precedent(kg: LabelledGraph, terms: Entities, partners: Entities) -> Floats:
    """The share of the *precedents* that the graph links to the partner: the labels that hold it in the same place.

    Those nearest in meaning to the term count most, and one must have a like modifier: goat milk speaks for camel milk,
    but not for oat milk.
    """
    count, edges, outer_words = len(terms.nodes), kg.arrivals.take(partners.nodes), partners.names.outlines[:, :2]
    places = terms.names.outlines[:, :2] == outer_words
    is_in_place = ((kg.names.outlines[edges.ends, :2] == outer_words[edges.rows]) == places[edges.rows]).all(axis=1)
    precedents = edges.only(is_in_place & (edges.relations == kg.stored + HAS_WORDS_IN))
    rows, facts = precedents.rows, edges.only(edges.relations < kg.stored)
    is_linked = np.isin(pair_codes(rows, numbers(precedents.ends)), pair_codes(facts.rows, numbers(facts.ends)))
    theirs, ours, shared = kg.names.meanings[precedents.ends], terms.names.meanings[rows], partners.names.meanings[rows]
    weights = np.exp(np.vecdot(theirs, ours) / TEMPERATURE)
    # As if there were one more, which is not linked.
    shares = weights / np.bincount(rows, weights)[rows] * (1 - 1 / (np.bincount(rows)[rows] + 1))
    likest = group_max(rows, is_linked * np.vecdot(_without(theirs, shared), _without(ours, shared)), count)
    return np.asarray(np.bincount(rows, shares * is_linked, count) * expit((likest - CLOSE_MODIFIERS) / COSINE_SCALE))


def _without(meanings: Matrix, shared: Matrix) -> Matrix:
    return unit(meanings - np.vecdot(meanings, shared)[:, None] * shared)


def _is_within_a_word(noun: str, term: str) -> bool:
    words = term.split()
    return bool(noun) and noun not in words and any(noun in word for word in words)
