"""What speaks for an item, given a *profile*: the things that a user has, or one thing alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array, diags_array

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.numeric.bags import unit_rows
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.ridge import Table
from foodkg_store.numeric.softmax import Floats

with deferred_imports():
    from foodkg_store.extras.recommendations.networks import network_scores

# Profiles by things, or one row for all profiles.
Signal: TypeAlias = Floats | csr_array

# The signals of each source, with their weights before any interactions have been held out to learn them.
SOURCES = {
    "co_occurrence": {"co-occurrence": 3.0},
    "factorisation": {"factorisation": 0.5, "factorisation's cosine": 1.0},
    "content": {"tf-idf": 3.0, "damped tf-idf": 2.0, "vector similarity": 2.0},
    "popularity": {"popularity": 0.2, "no interactions": 0.0},
    "network": {"network": 1.0},
    "metapaths": {},
    # The named models know a profile only by its items, so a text or an ingredient is matched by its content.
    "content_of_texts": {"tf-idf of a text": 3.0, "damped tf-idf of a text": 2.0, "meaning of a text": 2.0},
}
SOURCES_OF_MODELS = {
    "default": ("co_occurrence", "factorisation", "content", "popularity"),
    "mkr": ("factorisation", "popularity", "content_of_texts"),
    "cke": ("network", "popularity", "content_of_texts"),
    "dkn": ("network", "popularity", "content_of_texts"),
    "metapaths": ("metapaths", "popularity", "content_of_texts"),
}
METAPATH_WEIGHT = 3.0
# The factorisation's product acts as a probability, which is never quite 0.
LEAST_PRODUCT = 0.1
CELLS_PER_BLOCK = 1 << 21


class Profiles(NamedTuple):
    things: csr_array
    # Beyond those of the things: the attributes and the meaning of what the model has no row for, such as a text.
    attributes: csr_array
    meanings: Table
    # The row of each one's own interactions, which must not vouch for themselves; or -1.
    users: Numbers


def _directions(vectors: np.ndarray) -> Matrix:
    """Unit rows in multiples of 2⁻¹¹. Their products are exact in single precision, and so the same in any batch."""
    return np.asarray(np.rint(unit(vectors) * 2**11) / 2**11)


def solved(links: csr_array, fixed: np.ndarray, gram: Table, plan: Plan, share: float = 1.0) -> Table:
    """The vector that the factorisation would give each row. `gram` is that of all the fixed vectors in training."""
    width, sizes, confidence = len(gram), np.diff(links.indptr), share * plan.confidence
    # In this basis, the part of the normal matrix that all rows share is the identity.
    basis = np.linalg.inv(np.linalg.cholesky(share * gram + plan.decay * np.eye(width))).T
    vectors = np.zeros((len(sizes), width))
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        for rows in np.array_split(alike, len(alike) * size // 50_000 + 1):
            own = fixed[links.indices[links.indptr[rows, None] + np.arange(size)]] @ basis
            if size < width:
                # By Woodbury's identity: an equation for each link, in place of one for each dimension.
                found = own.mT @ np.linalg.solve(np.eye(size) + confidence * (own @ own.mT), np.ones((size, 1)))
            else:
                found = np.linalg.solve(np.eye(width) + confidence * (own.mT @ own), own.sum(axis=1)[..., None])
            vectors[rows] = found[..., 0]
    return (confidence + share) * vectors @ basis.T


@dataclass(frozen=True)
class Signals:
    """Over *things*, of which the first `item_count` are items. Each name in `SOURCES` is a method."""

    sources: Sequence[str]
    item_count: int
    # Users by things, and things by attributes; the latter as unit rows of TF-IDF weights.
    interactions: csr_array
    attributes: csr_array
    # A row for each thing. Meanings are unit vectors or zeros.
    factors: Matrix
    meanings: Matrix
    # A network's weights, or the meta-path of each attribute.
    learned: dict[str, np.ndarray]
    plan: Plan

    def of(self, profiles: Profiles, count: int) -> Iterator[Signal]:
        """In the order of the weights. A dense one covers the first `count` things."""
        for source in self.sources:
            yield from getattr(self, source)(profiles, count)

    def of_users(self, users: Numbers) -> Iterator[Profiles]:
        """The profiles of trained users, a block at a time."""
        for block in np.array_split(users, 1 + len(users) * len(self.meanings) // CELLS_PER_BLOCK):
            nothing = csr_array((len(block), self.attributes.shape[1]))
            yield Profiles(self.interactions[block], nothing, np.zeros((len(block), self.meanings.shape[1])), block)

    @cached_property
    def counts(self) -> Table:
        return np.bincount(self.interactions.indices, minlength=len(self.meanings)).astype(float)

    @cached_property
    def users_of(self) -> csr_array:
        return csr_array(self.interactions.T)

    def co_occurrence(self, profiles: Profiles, _: int) -> Iterator[Signal]:
        to_users, to_items = self._co_occurrence_steps
        near = profiles.things @ to_users
        owners = np.repeat(np.arange(near.shape[0]), np.diff(near.indptr))
        near.data *= (near.indices != profiles.users[owners]) / np.sqrt(np.diff(profiles.things.indptr)[owners])
        yield _with_roots(near @ to_items)

    @cached_property
    def _co_occurrence_steps(self) -> tuple[csr_array, csr_array]:
        """To each user's cosine with a profile, in which rare items count for more; and on to their items."""
        counts, sizes = np.maximum(self.counts, 1), np.maximum(np.diff(self.interactions.indptr), 1)
        to_users = diags_array(counts**-0.25) @ self.users_of @ diags_array(sizes**-0.5)
        return csr_array(to_users), csr_array(self.interactions @ diags_array(counts**-0.5))

    def factorisation(self, profiles: Profiles, count: int) -> Iterator[Signal]:
        gram, directions, lengths = self._factors
        tastes = solved(profiles.things, self.factors, gram, self.plan)
        cosines = _directions(tastes) @ directions[:count].T
        products = cosines * lengths[:count]
        products *= np.linalg.norm(tastes, axis=1, keepdims=True).astype(np.float32)
        products += LEAST_PRODUCT
        yield from (np.log(products.clip(LEAST_PRODUCT, np.inf, out=products), out=products), cosines)

    @cached_property
    def _factors(self) -> tuple[Table, Matrix, Matrix]:
        warm = self.factors[self.counts > 0].astype(float)
        return warm.T @ warm, _directions(self.factors), np.linalg.norm(self.factors, axis=1)

    def content(self, profiles: Profiles, count: int) -> Iterator[Signal]:
        holders, meanings = self._content
        shared = unit_rows(profiles.things @ self.attributes + profiles.attributes) @ holders
        yield from (shared, _with_roots(shared))
        yield _directions(profiles.things @ meanings + profiles.meanings) @ meanings[:count].T

    @cached_property
    def _content(self) -> tuple[csr_array, Matrix]:
        return csr_array(self.attributes.T), _directions(self.meanings)

    def content_of_texts(self, profiles: Profiles, count: int) -> Iterator[Signal]:
        others = profiles.things @ diags_array((np.arange(len(self.meanings)) >= self.item_count).astype(float))
        return self.content(profiles._replace(things=csr_array(others)), count)

    def popularity(self, _: Profiles, count: int) -> Iterator[Signal]:
        yield np.log1p(self.counts[None, :count], dtype=np.float32)
        yield (self.counts[None, :count] == 0).astype(np.float32)

    def network(self, profiles: Profiles, count: int) -> Iterator[Signal]:
        yield network_scores(self.learned, profiles.things, count)

    def metapaths(self, profiles: Profiles, _: int) -> Iterator[Signal]:
        """The profile, diffused along each meta-path by PathSim (Yu et al. 2014)."""
        things, owners = profiles.things, profiles.things.tocoo().row
        # Averages over the rows that belong to one profile.
        means = csr_array(
            (1 / np.diff(things.indptr)[owners], (owners, np.arange(things.nnz))), (things.shape[0], things.nnz)
        )
        for there, back in self._metapaths:
            paths, loops = (there[things.indices] @ back).tocoo(), np.diff(there.indptr)
            paths.data *= 2 / (loops[things.indices[paths.row]] + loops[paths.col])
            yield _with_roots(csr_array(means @ paths))

    @cached_property
    def _metapaths(self) -> list[tuple[csr_array, csr_array]]:
        """Each leads from a thing to its users, or to the values of one predicate, and back."""
        numbers, has = self.learned["metapaths"], self.attributes.sign()
        halves = [self.users_of, *(has[:, numbers == path] for path in range(numbers.max(initial=-1) + 1))]
        return [(half, csr_array(half.T)) for half in halves]


def _with_roots(table: csr_array) -> csr_array:
    """As `sqrt`, which would first sort each row."""
    return csr_array((np.sqrt(table.data), table.indices, table.indptr), table.shape)


def blended(signals: Sequence[Signal], weights: Table, count: int) -> Matrix:
    """Over the first `count` things."""
    total = np.zeros((signals[0].shape[0], count), np.float32)
    for signal, weight in zip(signals, weights.tolist(), strict=True):
        if isinstance(signal, csr_array):
            cells = np.repeat(np.arange(len(total)) * count, np.diff(signal.indptr)) + signal.indices
            is_kept = signal.indices < count
            total.ravel()[cells[is_kept]] += weight * signal.data[is_kept]
        else:
            total += weight * signal
    return total
