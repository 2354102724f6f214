"""GloVe, word2vec and fastText, trained on the vocabulary written out as sentences."""

from collections.abc import Callable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.graph import Graph
from foodkg_store.numeric.joining import centred, is_placed
from foodkg_store.numeric.threads import thread_count
from foodkg_store.vectors.settings import VectorSettings
from foodkg_store.vectors.trainers import Advance, Positions, walked_links
from foodkg_store.vectors.word_vectors import WordVectors
from foodkg_store.vocabulary.reading import Vocabulary
from foodkg_store.vocabulary.spelling import is_code, last_segment, stemmed

Sentences: TypeAlias = list[list[str]]
Learner: TypeAlias = Callable[[Sentences, VectorSettings, Advance], tuple[list[str], Matrix]]

GLOVE_EPOCHS = 50
SKIPGRAM_EPOCHS = 15
# fastText's own two million would take 2.4 GB at 300 dimensions, for any vocabulary.
BUCKETS_PER_WORD = 8
MOST_BUCKETS = 2_000_000


def glove(vocabulary: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    return _trained(_glove, vocabulary, graph, settings, advance)


def skipgram(vocabulary: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance) -> Positions:
    return _trained(_gensim, vocabulary, graph, settings, advance)


def sentences_of(vocabulary: Vocabulary, graph: Graph, languages: tuple[str, ...]) -> Sentences:
    """Each label beside its concept's name, and each link that walks follow as "subject predicate object"; stemmed."""
    labels = vocabulary.labels
    positions = np.flatnonzero(labels.within(languages)).tolist()
    names: dict[int, list[str]] = {}
    sentences = []
    for row, text in zip(labels.rows[positions].tolist(), stemmed([labels.texts[at] for at in positions]), strict=True):
        sentences.append(names.get(row, []) + text.split())
        names.setdefault(row, text.split())
    segments = ["" if is_code(text := last_segment(iri)) else text for iri in vocabulary.links.predicate_iris]
    verbs = [text.split() for text in stemmed(segments)]
    links = walked_links(vocabulary, graph).tolist()
    sentences += [
        names[one] + verbs[verb] + names[other] for one, verb, other in links if one in names and other in names
    ]
    return list(filter(None, sentences))


def _trained(
    learn: Learner, vocabulary: Vocabulary, graph: Graph, settings: VectorSettings, advance: Advance
) -> Positions:
    sentences = sentences_of(vocabulary, graph, settings.languages)
    if not sentences:
        return Positions(np.zeros((graph.node_count, settings.width), np.float32))
    # In the vocabulary's order, the last topics would be learned at the lowest rate.
    sentences = [sentences[at] for at in np.random.default_rng(settings.seed).permutation(len(sentences))]
    spellings, vectors = learn(sentences, settings, advance)
    words = WordVectors.of(spellings, centred(vectors, is_placed(vectors)))
    return Positions(words.place_concepts(vocabulary.labels, settings.languages, graph.node_count), words=words)


def _glove(sentences: Sentences, settings: VectorSettings, advance: Advance) -> tuple[list[str], Matrix]:
    from foodkg_store.vectors.glove import cooccurrences, train_glove

    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(sentences)], np.int32)
    owners = np.repeat(np.arange(len(sentences), dtype=np.int32), list(map(len, sentences)))
    counts, epochs = cooccurrences(words, owners, len(numbers), settings.window), settings.epochs or GLOVE_EPOCHS
    return list(numbers), train_glove(counts, settings.width, epochs, settings.seed, settings.threads, advance)


def _gensim(sentences: Sentences, settings: VectorSettings, advance: Advance) -> tuple[list[str], Matrix]:
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    epochs = settings.epochs or SKIPGRAM_EPOCHS

    class Progress(CallbackAny2Vec):  # type: ignore[misc]
        def on_epoch_end(self, _: Any) -> None:
            advance(1 / epochs)

    chosen = {"vector_size": settings.width, "window": settings.window, "epochs": epochs, "sg": 1, "min_count": 1}
    chosen |= {"seed": settings.seed % 2**32, "workers": thread_count(settings.threads)}
    if settings.model == "fasttext":
        buckets = min(MOST_BUCKETS, BUCKETS_PER_WORD * len(set(chain.from_iterable(sentences))))
        model = FastText(sentences, bucket=buckets, callbacks=[Progress()], **chosen)
    else:
        model = Word2Vec(sentences, callbacks=[Progress()], **chosen)
    return list(model.wv.index_to_key), model.wv.vectors
