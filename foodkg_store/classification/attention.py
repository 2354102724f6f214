"""Attention over concepts: each word attends to its concepts and their neighbours, and the text to its words.

The first layer has a sentinel, by which a word may keep to its own meaning (Yang and Mitchell 2017). The two layers
are those of Kumar et al. (2018). The text encoder, which is not trained further, stands for both papers' BiLSTM.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.classification.schemes import Class, kept_examples
from foodkg_store.core.cache import Cache
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import Term
from foodkg_store.linking.mentions import mentions
from foodkg_store.linking.names.reading import reader, texts_of
from foodkg_store.numeric.autodiff import Value, attention, dropout_mask, side_by_side, vecdot
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.network import Adam, Parameters, Weights, minibatches, parameters_of
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.pca import principal_components
from foodkg_store.numeric.softmax import ABSENT, Floats, cross_entropy_gradient, softmax
from foodkg_store.numeric.threads import one_blas_thread
from foodkg_store.vectors.model import VECTORS, Space
from foodkg_store.vectors.things import vectors_of
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.scopes import is_in_use

MAX_CHARACTERS, MAX_WORDS = 400, 40
# For each word: its concept, and the best linked of that concept's neighbours.
CONCEPTS = 5
CONCEPT_DIMENSIONS = 96
FEWEST_EXAMPLES = 3
BATCH, STEPS = 64, 300
RATE, DECAY, DROPOUT = 0.03, 0.3, 0.2
SHOWN_WORDS = 3
REMEMBERED_SCHEMES = 8
DIGITS = 4


class Text(NamedTuple):
    words: list[str]
    # For each word: its vector in this text, and the rows of its concepts, filled up with -1.
    states: Matrix
    concepts: Numbers


class Attended(NamedTuple):
    logits: Value
    # Of each word; and of each of its concepts, with the sentinel's last.
    word_shares: Floats
    concept_shares: Floats


def read_texts(context: Context, names: Sequence[Literal]) -> list[Text]:
    space = context.model(VECTORS)
    names = [Literal(name.value[:MAX_CHARACTERS], language=name.language) for name in names]
    words = [reader(context).words(name.value)[:MAX_WORDS] for name in names]
    written = [[word.text for word in own] for own in words]
    states = space.encoder.encode_words(written) if space.encoder else [_placed(context, own) for own in written]
    texts = []
    for own, found, vectors in zip(words, mentions(context, names), states, strict=True):
        concepts = np.full((len(own), CONCEPTS), -1)
        for mention in found:
            if (row := space.rows.get(mention.concept.value)) is not None:
                around = space.graph.around(row)
                near = np.r_[row, around[np.argsort(-space.degrees[around], kind="stable")]][:CONCEPTS]
                concepts[[mention.start <= word.start < mention.end for word in own], : len(near)] = near
        texts.append(Text([word.text for word in own], vectors, concepts))
    return texts


def _placed(context: Context, words: list[str]) -> Matrix:
    """Without an encoder, each word has its vector in the space."""
    vectors, known = vectors_of(context, list(map(Literal, words)))
    states = np.zeros((len(words), vectors.shape[1]), np.float32)
    states[known] = vectors
    return states


def shortened_vectors(space: Space) -> Matrix:
    """The concepts' vectors, with a last row of zeros for -1."""
    sample = space.vectors[:: len(space.vectors) // 5000 + 1]
    axes = principal_components(sample, CONCEPT_DIMENSIONS).axes
    return np.pad(unit(space.vectors @ axes), ((0, 1), (0, 0)))


def attend(parameters: Parameters, states: Matrix, concepts: Matrix, is_word: np.ndarray) -> Attended:
    """`states` are texts by words by dimensions. `concepts` has one more axis, and zeros where there is none."""
    texts, width = is_word.shape
    states, concepts = states.reshape(texts * width, -1), concepts.reshape(texts * width, CONCEPTS, -1)
    queries = (states @ parameters["queries"]).reshape(texts * width, 1, -1)
    fits = vecdot(queries, Value(concepts)) + np.where(concepts.any(axis=2), 0, ABSENT).astype(np.float32)
    shares = attention(side_by_side(fits, states @ parameters["sentinel"]) + parameters["ranks"])
    knowledge = (shares[:, None, :CONCEPTS] @ Value(concepts)).matrix(texts * width)
    # Each word's salience, then what it says for each class.
    read = (states @ parameters["of_states"] + knowledge @ parameters["of_concepts"]).reshape(texts, width, -1)
    salience = read[..., 0] + parameters["places"][:width] + np.float32(ABSENT) * ~is_word
    word_shares = attention(salience)
    logits = (word_shares.reshape(texts, 1, width) @ read[..., 1:]).matrix(texts) + parameters["bias"]
    return Attended(logits, word_shares.data, shares.data)


def train_attention(texts: Sequence[Text], classes: Numbers, count: int, concept_vectors: Matrix) -> Weights:
    """Each class counts alike, however many examples it has."""
    random, sizes = np.random.default_rng(0), np.array([len(text.words) for text in texts])
    states, concepts = np.concatenate([one.states for one in texts]), np.concatenate([one.concepts for one in texts])
    shapes = {
        "queries": (states.shape[1], concept_vectors.shape[1]),
        "sentinel": (states.shape[1], 1),
        "ranks": (CONCEPTS + 1,),
        "of_states": (states.shape[1], 1 + count),
        "of_concepts": (concept_vectors.shape[1], 1 + count),
        "places": (MAX_WORDS,),
        "bias": (count,),
    }
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    optimiser, firsts = Adam(weights, RATE, STEPS, DECAY), np.cumsum(sizes) - sizes
    worth = len(classes) / count / np.bincount(classes)[classes]
    for rows in minibatches(len(texts), BATCH, STEPS, random):
        places = np.arange(sizes[rows].max())
        is_word = places < sizes[rows, None]
        words = (firsts[rows, None] + places) * is_word
        shown = states[words] * dropout_mask((len(rows), 1, states.shape[1]), DROPOUT, random)
        logits = attend(optimiser.parameters, shown, concept_vectors[concepts[words]], is_word).logits
        optimiser.step(logits, cross_entropy_gradient(logits.data, classes[rows]) * worth[rows, None])
    return weights


def _trained_schemes(_: Space) -> Cache[tuple[tuple[Literal, ...], ...], Weights]:
    return Cache(REMEMBERED_SCHEMES)


class AttentionClassifier:
    def __init__(self, context: Context, classes: Sequence[Class]) -> None:
        self._context, self._space, self._count = context, context.model(VECTORS), len(classes)
        for class_ in classes:
            if len(class_.examples + class_.found) < FEWEST_EXAMPLES:
                raise BadInput(
                    f"foodkg:Attention needs {FEWEST_EXAMPLES} examples or more of each class, and {class_.node} has"
                    f" {len(class_.examples + class_.found)}. Add a foodkg:example, or classify by foodkg:Learned."
                )
        kept = zip(classes, kept_examples(classes), strict=True)
        names = tuple(tuple(texts_of(context, class_.names + own + class_.found)) for class_, own in kept)
        # By content, so that a write which leaves a scheme as it was costs no new training.
        weights = self._space.derived(_trained_schemes).get_or_build(names, lambda: self._train(names))
        self._parameters = parameters_of(weights)

    def _train(self, names: Sequence[Sequence[Literal]]) -> Weights:
        texts = read_texts(self._context, [name for own in names for name in own])
        classes = np.repeat(np.arange(len(names)), list(map(len, names)))
        known = [at for at, text in enumerate(texts) if text.states.any()]
        if len(set(classes[known])) < len(names):
            raise BadInput("foodkg:Attention can read no example of a class. Give it examples that have words.")
        with one_blas_thread():
            concept_vectors = self._space.derived(shortened_vectors)
            return train_attention([texts[at] for at in known], classes[known], len(names), concept_vectors)

    def _attended(self, things: Sequence[Term]) -> Iterator[tuple[int, Text, Attended]]:
        """One text at a time, so that no answer depends on its batch. A text with no known word is passed over."""
        for at, text in enumerate(read_texts(self._context, texts_of(self._context, things))):
            if text.states.any():
                concepts, is_word = (
                    self._space.derived(shortened_vectors)[text.concepts],
                    np.ones((1, len(text.words)), bool),
                )
                yield at, text, attend(self._parameters, text.states, concepts, is_word)

    def __call__(self, things: Sequence[Term]) -> Floats:
        table = np.full((len(things), self._count), np.nan)
        for at, _, attended in self._attended(things):
            table[at] = softmax(attended.logits.data.astype(float)).round(DIGITS)
        return table

    def evidence(self, things: Sequence[Term]) -> list[str]:
        """The words with the most weight, each with the concept that it attends to more than to its sentinel."""
        told = [""] * len(things)
        for at, text, (_, (word_shares,), concept_shares) in self._attended(things):
            parts = []
            for word in np.argsort(-word_shares, kind="stable")[:SHOWN_WORDS]:
                parts.append(f"“{text.words[word]}” {word_shares[word]:.0%}")
                if (best := concept_shares[word].argmax()) < CONCEPTS:
                    concept = NamedNode(self._space.iris[text.concepts[word, best]])
                    # The neighbours are those of the last training.
                    if is_in_use(self._context, concept):
                        parts[-1] += f" (as {display_name(self._context, concept)} {concept_shares[word, best]:.0%})"
            told[at] = f"attends to {', '.join(parts)}"
        return told
