"""What labels say about their things, as vectors and as edges to the things with like labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy.sparse import csr_array

from foodkg_store.numeric.bags import counted
from foodkg_store.numeric.exact import Matrix, top_k
from foodkg_store.numeric.joining import is_placed
from foodkg_store.numeric.kmeans import fit_centres, nearest_centres
from foodkg_store.numeric.neighbours import nearest_others
from foodkg_store.numeric.paths.graph import Edges, Numbers, edges_of, numbers
from foodkg_store.numeric.ragged import best_of_rows

# The relations between labels, counted from the first number that no stored relation has.
MEANS_LIKE, SHARES_WORDS, HAS_WORDS_OF, HAS_WORDS_IN = 0, 2, 4, 5
LABEL_RELATIONS = 6
NEIGHBOURS = 10
# A neighbour whose cosine is lower by this much counts e times less.
TEMPERATURE = 0.08
# A word in more labels than this ties none of them together.
MOST_USES = 600
LABELS_AT_ONCE = 4000
MOST_SCANNED, CELL_SIZE = 50_000, 5000

# The columns of `Names.outlines`.
FIRST_WORD, LAST_WORD, WORDS = range(3)

# Columns of starts, relations, ends and weights.
LabelEdges = tuple[NDArray[Any], ...]


class Names(NamedTuple):
    """A row for each thing; zeros where it has no label."""

    meanings: Matrix
    spellings: Matrix
    # Hashes of the first and last word, and the number of words.
    outlines: Numbers

    @property
    def is_labelled(self) -> NDArray[np.bool_]:
        return np.asarray(self.outlines[:, WORDS] > 0)

    def read_only(self) -> "Names":
        """As a mapped file is, so that Numba compiles one kernel for training and serving."""
        views: list[Any] = [column.view() for column in self]
        for view in views:
            view.flags.writeable = False
        return Names(*views)

    def take(self, rows: Numbers) -> "Names":
        return Names(self.meanings[rows], self.spellings[rows], self.outlines[rows])


def outlines_of(texts: Sequence[str]) -> Numbers:
    def outline(words: list[str]) -> tuple[int, ...]:
        ends = (xxhash.xxh32_intdigest(words[at].encode()) + 1 for at in (0, -1))
        return (*ends, len(words)) if words else (0, 0, 0)

    return numbers([outline(text.split()) for text in texts]).reshape(-1, 3)


@dataclass(frozen=True)
class Lexicon:
    """The things' names, and every stemmed label with the thing that bears it."""

    names: Names
    texts: list[str]
    owners: Numbers

    def graph(self, first: int, threads: int | None) -> Edges:
        """Edges both ways between things with like labels; `first` is the number of the first label relation."""
        starts, relations, ends, weights = _together(
            *self._meaning_alike(threads), *self._sharing(self.texts, self.owners, among_themselves=True)
        )
        kept = (starts != ends) & (relations != HAS_WORDS_IN)
        starts, relations, ends, weights = starts[kept], first + relations[kept], ends[kept], weights[kept]
        both_ways = _together((starts, relations, ends, weights), (ends, relations + 1, starts, weights))
        return edges_of(len(self.names.meanings), *both_ways)

    def edges_from(self, meanings: Matrix, texts: Sequence[str], first: int) -> Edges:
        """A row for each label of a thing that is not in the graph."""
        rows = np.arange(len(texts))
        nearest, cosines = top_k(meanings, self.names.meanings, NEIGHBOURS, self._placed)
        starts, relations, ends, weights = _together(_by_meaning(rows, nearest, cosines), *self._sharing(texts, rows))
        return edges_of(len(texts), starts, first + relations, ends, weights)

    @cached_property
    def _placed(self) -> Numbers:
        return np.flatnonzero(is_placed(self.names.meanings))

    def _meaning_alike(self, threads: int | None) -> Iterator[LabelEdges]:
        """In a large vocabulary, only within clusters: these edges are hints, and not worth building an index."""
        meanings = self.names.meanings[self._placed]
        cells = np.zeros(len(meanings), np.int32)
        if len(meanings) > MOST_SCANNED:
            centres = fit_centres(meanings, len(meanings) // CELL_SIZE, np.random.default_rng(0), restarts=1)
            cells = nearest_centres(meanings, centres)
        for cell in range(cells.max(initial=0) + 1):
            nodes = self._placed[cells == cell]
            nearest, cosines = nearest_others(self.names.meanings[nodes], NEIGHBOURS, threads)
            yield _by_meaning(nodes, nodes[nearest], cosines)

    def _sharing(self, texts: Sequence[str], owners: Numbers, among_themselves: bool = False) -> Iterator[LabelEdges]:
        """Labels that have all of a text's words, whose words it all has, and that share its rarest."""
        columns, rarity, holders, own_mass, own_sizes = self._words
        for first in range(0, len(texts), LABELS_AT_ONCE):
            bags, sizes = _word_sets(texts[first : first + LABELS_AT_ONCE], columns)
            # In one complex product, the real part sums the shared words' rarity, and the imaginary part counts them.
            shared = bags.multiply(rarity + 1j).tocsr() @ holders
            text, label, count = shared.tocoo().row, shared.indices, shared.data.imag
            cosines = shared.data.real / np.sqrt((bags @ rarity)[text] * own_mass[label])
            if among_themselves:
                cosines[owners[first + text] == self.owners[label]] = 0
            best = best_of_rows(csr_array((cosines, label, shared.indptr), shared.shape), NEIGHBOURS).tocoo()
            yield _label_edges(owners[first + best.row], SHARES_WORDS, self.owners[best.col], best.data**3)
            for relation, at in ((HAS_WORDS_OF, count == own_sizes[label]), (HAS_WORDS_IN, count == sizes[text])):
                yield _label_edges(owners[first + text[at]], relation, self.owners[label[at]], cosines[at] ** 3)

    @cached_property
    def _words(self) -> tuple[dict[str, int], NDArray[np.float64], csr_array, NDArray[np.float64], Numbers]:
        columns = {word: column for column, word in enumerate(dict.fromkeys(" ".join(self.texts).split()))}
        bags, sizes = _word_sets(self.texts, columns)
        uses = np.bincount(bags.indices, minlength=len(columns))
        rarity = np.log(1 + len(self.texts) / np.maximum(uses, 1)) ** 2
        holders = bags.multiply(uses <= MOST_USES).T.tocsr()
        holders.eliminate_zeros()
        return columns, rarity, holders, bags @ rarity, sizes


def _word_sets(texts: Sequence[str], columns: dict[str, int]) -> tuple[csr_array, Numbers]:
    """Which known words each text has, and how many words it has in all."""
    words = [list(dict.fromkeys(text.split())) for text in texts]
    return counted(words, columns), numbers(list(map(len, words)))


def _label_edges(starts: Numbers, relation: int, ends: Numbers, weights: NDArray[Any]) -> LabelEdges:
    """In narrow types, since a large vocabulary has tens of millions."""
    relations = np.full(len(starts), relation, np.int32)
    return starts.astype(np.int32), relations, ends.astype(np.int32), weights.astype(np.float32)


def _together(*parts: LabelEdges) -> LabelEdges:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _by_meaning(rows: Numbers, nearest: Numbers, cosines: Matrix) -> LabelEdges:
    asking, rank = np.nonzero(cosines > 0)
    weights = np.exp((cosines[asking, rank] - 1) / TEMPERATURE)
    return _label_edges(rows[asking], MEANS_LIKE, nearest[asking, rank], weights)
