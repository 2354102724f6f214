"""The nearest rows of a matrix of unit vectors, by cosine: from Annoy where that pays, and otherwise by a scan.

Candidates are found in the leading principal components, and the full vectors rank them. Annoy's trees part many near
rows, so there is one refinement: each row's neighbours are stored, and those of the best candidates become candidates.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import xxhash
from annoy import AnnoyIndex
from numpy.typing import NDArray

from foodkg_store.numeric.exact import Matrix, Rows, paired_products, reproducible_products, top_k
from foodkg_store.numeric.joining import is_placed, unit
from foodkg_store.numeric.pca import principal_components
from foodkg_store.numeric.threads import run_jobs, thread_count

# The index finds at least this many rows, so up to here the first answers do not depend on `k`.
DEPTH = 32
# With fewer rows an exact scan is as quick: for one query at a time, and for batches, which share each read of a row.
MIN_ROWS, MIN_ROWS_FOR_BATCHES = 5000, 100_000
# A smaller scope is scanned, because too few of the index's answers would lie in it.
MIN_SCOPE_SHARE = 0.75
# A query this close to a row is taken to be that row.
SAME = 0.9999

TREES, COMPONENTS, COMPONENT_SAMPLE = 32, 128, 8192
# A scan has no refinement, so it reads more components, and gives this many candidates.
SCANNED_COMPONENTS, SHORTLIST = 160, 96
# Up to here it answers a batch about as soon as trees would, and needs no time to build.
MAX_SCANNED_ROWS = 2_000_000
# A row is one of its own neighbours.
STORED_NEIGHBOURS, ROWS_PER_JOB = 25, 1024
# An *effort* is the number of candidates that Annoy gives. It inspects this many rows for each.
INSPECTED_PER_CANDIDATE = 32
STORING_EFFORT = 48
FOLLOWED_FROM_A_ROW = 48
EFFORTS = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
# Past DEPTH, the effort is at least this many times `k`.
EFFORT_PER_ANSWER = 4
# One candidate takes about as long as a scan of this many rows.
ROWS_PER_CANDIDATE = 200
CALIBRATION_QUERIES, CALIBRATION_K = 300, 11
# Above the aim of 0.98, since they are measured on a sample.
ROW_RECALL, OTHER_RECALL = 0.99, 0.985
# To stand in for texts, each query of the sample is moved this far towards an unrelated row.
DISPLACEMENT = 0.6


class Calibration(NamedTuple):
    """The efforts for queries that are rows and for others, with their recalls. A scan answers where one is None."""

    row_effort: int | None = None
    row_recall: float = 1.0
    other_effort: int | None = None
    other_recall: float = 1.0


class NeighbourIndex:
    """Scans its vectors exactly, unless `build` or `load` gave it trees or components to scan."""

    def __init__(self, vectors: Matrix) -> None:
        self._vectors = vectors
        self._projection: Matrix = vectors[:0]
        self._components: Matrix | None = None
        self.calibration = Calibration()

    @classmethod
    def build(cls, vectors: Matrix, seed: int = 0, threads: int | None = None, for_batches: bool = False) -> Self:
        index = cls(np.ascontiguousarray(vectors, np.float32))
        if len(vectors) < MIN_ROWS:
            return index
        random = np.random.default_rng(seed)
        sample = index._vectors[random.permutation(len(vectors))[:COMPONENT_SAMPLE]]
        index._projection = np.ascontiguousarray(principal_components(sample, SCANNED_COMPONENTS).axes.T)
        rows, unrelated = index._vectors[random.choice(len(vectors), (2, CALIBRATION_QUERIES))]
        others = unit(rows + DISPLACEMENT * unrelated)
        if len(vectors) <= MAX_SCANNED_ROWS:
            components = index._vectors @ index._projection.T
            _, cosines = index._from_components(components, others, CALIBRATION_K)
            if np.mean(cosines >= index._floors(others)[:, None]) >= OTHER_RECALL:
                index._components = components
        if not for_batches or (index._components is None and len(vectors) >= MIN_ROWS_FOR_BATCHES):
            index._build_trees(random, threads)
            index._store_neighbours(threads)
            for_others = index._least_effort(others, OTHER_RECALL, EFFORTS)
            index.calibration = Calibration(*index._least_effort(rows, ROW_RECALL, (1, *EFFORTS)), *for_others)
            if index.calibration.row_effort and index.calibration.other_effort:
                index._components = None
        return index

    def save(self, folder: Path) -> None:
        if self._components is None and not self.calibration.row_effort:
            return
        folder.mkdir()
        np.save(folder / "projection.npy", self._projection)
        (folder / "calibration.json").write_text(json.dumps(self.calibration._asdict()))
        if self.calibration.row_effort:
            self._trees.save(str(folder / "trees.annoy"))
            np.save(folder / "neighbours.npy", self._neighbours)
        if self._components is not None:
            np.save(folder / "components.npy", self._components)

    @classmethod
    def load(cls, vectors: Matrix, folder: Path) -> Self:
        """Its files are mapped, so that processes share them."""
        index = cls(vectors)
        if not folder.is_dir():
            return index
        index.calibration = Calibration(**json.loads((folder / "calibration.json").read_bytes()))
        index._projection = np.load(folder / "projection.npy")
        if index.calibration.row_effort:
            index._neighbours = np.asarray(np.load(folder / "neighbours.npy", mmap_mode="r"))
            index._trees = AnnoyIndex(len(index._projection[:COMPONENTS]), "angular")
            index._trees.load(str(folder / "trees.annoy"))
        if (folder / "components.npy").exists():
            index._components = np.asarray(np.load(folder / "components.npy", mmap_mode="r"))
        return index

    def search(self, queries: Matrix, k: int, among: NDArray[np.integer] | None = None) -> tuple[Rows, Matrix]:
        """For each unit vector, the `k` nearest rows and their cosines; fewer if there are fewer rows to choose from.

        Best first, with ties going to the lower row. `among` limits the answers to some rows, in ascending order.
        Each query takes the same path alone as in a batch, so it has the same answer.
        """
        queries = np.ascontiguousarray(queries, np.float32)
        if k < 1 or (among is not None and len(among) < MIN_SCOPE_SHARE * len(self._vectors)):
            return top_k(queries, self._vectors, k, among)
        if not self.calibration.row_effort:
            return self._scanned(queries, k, among)
        k = min(k, len(self._vectors if among is None else among))
        rows, cosines = np.empty((len(queries), k), np.intp), np.empty((len(queries), k), np.float32)
        to_scan = []
        for position, query in enumerate(queries):
            found, scores = self._approximate(query, k)
            if among is not None:
                is_allowed = among.take(among.searchsorted(found.astype(among.dtype)), mode="clip") == found
                found, scores = found[is_allowed], scores[is_allowed]
            if len(found) < k:
                to_scan.append(position)
            else:
                rows[position], cosines[position] = found[:k], scores[:k]
        if to_scan:
            rows[to_scan], cosines[to_scan] = self._scanned(queries[to_scan], k, among)
        return rows, cosines

    def _scanned(self, queries: Matrix, k: int, among: NDArray[np.integer] | None) -> tuple[Rows, Matrix]:
        if self._components is None or k > DEPTH:
            return top_k(queries, self._vectors, k, among)
        return self._from_components(self._components, queries, k, among)

    def _from_components(
        self, components: Matrix, queries: Matrix, k: int, among: NDArray[np.integer] | None = None
    ) -> tuple[Rows, Matrix]:
        shortlists, _ = top_k(reproducible_products(queries, self._projection), components, SHORTLIST, among)
        return self._best_of(shortlists, queries, k)

    def _best_of(self, shortlists: Rows, queries: Matrix, k: int) -> tuple[Rows, Matrix]:
        """Ranks each query's row of candidates by the full vectors."""
        rows, asking = np.sort(shortlists), np.repeat(np.arange(len(queries)), shortlists.shape[1])
        cosines = paired_products(queries, asking, self._vectors, rows.ravel()).reshape(rows.shape)
        best = np.argsort(-cosines, kind="stable")[:, :k]
        return np.take_along_axis(rows, best, 1), np.take_along_axis(cosines, best, 1)

    def _approximate(self, query: Matrix, k: int) -> tuple[Rows, Matrix]:
        """No rows for a query that no effort serves, or for one of zeros, which ties with everything."""
        reduced = self._reduced(query)
        is_row = self._vectors[self._trees.get_nns_by_vector(reduced, 1, 1)[0]] @ query > SAME
        effort = self.calibration.row_effort if is_row else self.calibration.other_effort
        if effort and k > DEPTH:
            effort = max(effort, EFFORT_PER_ANSWER * k)
        if not effort or not self._beats_scan(effort) or not query.any():
            return np.empty(0, np.intp), np.empty(0, np.float32)
        return self._refined(query, reduced, effort, max(k, DEPTH))

    def _beats_scan(self, effort: int) -> bool:
        return effort * ROWS_PER_CANDIDATE <= len(self._vectors)

    def _refined(self, query: Matrix, reduced: list[float], effort: int, count: int) -> tuple[Rows, Matrix]:
        found = self._trees.get_nns_by_vector(reduced, effort, effort * INSPECTED_PER_CANDIDATE)
        rows, followed = np.array(found, np.intp), effort // 2
        if effort == 1:
            # A row finds itself, and its stored neighbours lead on sooner than the trees would.
            rows, followed = self._neighbours[self._neighbours[rows]].ravel().astype(np.intp), FOLLOWED_FROM_A_ROW
        candidates, _ = self._ranked(query, rows, 2 * followed)
        their_neighbours = self._neighbours[candidates[:followed]].ravel()
        return self._ranked(query, np.concatenate([candidates, their_neighbours]), count)

    def _ranked(self, query: Matrix, rows: Rows, count: int) -> tuple[Rows, Matrix]:
        # As np.unique, in a fraction of its time.
        rows = np.sort(rows)
        rows = rows[np.concatenate([[True], rows[1:] != rows[:-1]])]
        cosines = np.vecdot(self._vectors.take(rows, axis=0), query)
        best = np.argsort(-cosines, kind="stable")[:count]
        return rows[best], cosines[best]

    def _reduced(self, query: Matrix) -> list[float]:
        values: list[float] = np.vecdot(self._projection[:COMPONENTS], query).tolist()
        return values

    def _build_trees(self, random: np.random.Generator, threads: int | None) -> None:
        projection = self._projection[:COMPONENTS]
        self._trees = AnnoyIndex(len(projection), "angular")
        self._trees.set_seed(int(random.integers(1, 2**31)))
        for row, vector in enumerate(self._vectors @ projection.T):
            self._trees.add_item(row, vector.tolist())
        self._trees.build(TREES, n_jobs=min(TREES, thread_count(threads)))

    def _store_neighbours(self, threads: int | None) -> None:
        count = len(self._vectors)
        self._neighbours = np.empty((count, STORED_NEIGHBOURS), np.int32)

        def store(first: int) -> None:
            rows = np.arange(first, min(first + ROWS_PER_JOB, count))
            # A row's own number fills what is left of its list.
            shortlists = np.repeat(rows[:, None], STORING_EFFORT, axis=1)
            for row, shortlist in zip(rows.tolist(), shortlists, strict=True):
                found = self._trees.get_nns_by_item(row, STORING_EFFORT, STORING_EFFORT * INSPECTED_PER_CANDIDATE)
                shortlist[: len(found)] = found
            self._neighbours[rows] = self._best_of(shortlists, self._vectors[rows], STORED_NEIGHBOURS)[0]

        run_jobs(store, range(0, count, ROWS_PER_JOB), threads)

    def _floors(self, queries: Matrix) -> Matrix:
        """The least cosine of each query's true answers. Rows are not compared, since any of several ties is right."""
        return top_k(queries, self._vectors, CALIBRATION_K)[1][:, -1]

    def _least_effort(self, queries: Matrix, wanted: float, efforts: tuple[int, ...]) -> tuple[int | None, float]:
        """The first that has the wanted recall and is quicker than a scan, and its recall."""
        queries = queries[is_placed(queries)]
        floors = self._floors(queries)
        for effort in efforts:
            if not self._beats_scan(effort) or not len(queries):
                break
            found = (self._refined(query, self._reduced(query), effort, CALIBRATION_K)[1] for query in queries)
            hits = [np.count_nonzero(cosines >= floor) for cosines, floor in zip(found, floors, strict=True)]
            if (recall := float(np.mean(hits)) / CALIBRATION_K) >= wanted:
                return effort, round(recall, 4)
        return None, 1.0


def nearest_others(vectors: Matrix, k: int, threads: int | None = None) -> tuple[Rows, Matrix]:
    """For each row, the `k` nearest other rows and their cosines. The number of threads makes no difference.

    `vectors` may be a mapped file larger than memory.
    """
    k = max(0, min(k, len(vectors) - 1))
    # A table may hold one name thousands of times. It is looked up once, and only its first rows need be offered.
    equal_rows: defaultdict[bytes, list[int]] = defaultdict(list)
    for row, vector in enumerate(vectors):
        equal_rows[xxhash.xxh3_128_digest(vector.tobytes())].append(row)
    groups = list(equal_rows.values())
    offered = np.array(sorted(row for group in groups for row in group[: k + 1]), np.intp)
    is_scanned = len(offered) < MIN_ROWS_FOR_BATCHES
    index = NeighbourIndex(vectors[offered]) if is_scanned else NeighbourIndex.build(vectors, threads=1)
    rows, cosines = np.empty((len(vectors), k), np.intp), np.empty((len(vectors), k), np.float32)

    def look_up(first: int) -> None:
        block = groups[first : first + ROWS_PER_JOB]
        found, scores = index.search(vectors[[group[0] for group in block]], k + 1)
        for group, near, near_cosines in zip(block, offered[found] if is_scanned else found, scores, strict=True):
            for row in group:
                rows[row], cosines[row] = near[near != row][:k], near_cosines[near != row][:k]

    run_jobs(look_up, range(0, len(groups), ROWS_PER_JOB), threads)
    return rows, cosines
