import subprocess
import sys

import numpy as np
import pytest

from foodkg_store.numeric import neighbours
from foodkg_store.numeric.exact import top_k
from foodkg_store.numeric.neighbours import DEPTH, NeighbourIndex, nearest_others

COUNT = 12_000
COPIES = np.arange(100, COUNT, 97)


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def recall(index, vectors, queries, among=None):
    return (index.search(queries, 10, among)[1] >= top_k(queries, vectors, 10, among)[1][:, -1:]).mean()


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(COUNT, 12)) @ random.normal(size=(12, 90)) + random.normal(0, 0.2, (COUNT, 90)))
    vectors[COPIES] = vectors[COPIES[0]]
    vectors[5] = 0
    return vectors


@pytest.fixture(scope="module")
def index(vectors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "index"
    NeighbourIndex.build(vectors, threads=2).save(folder)
    index = NeighbourIndex.load(vectors, folder)
    assert index.calibration.row_effort and index.calibration.other_effort, "these tests are not of the scan"
    return index


@pytest.fixture(scope="module")
def queries(vectors):
    return np.vstack([vectors[:150], unit(vectors[200:350] + vectors[400:550])])


@pytest.mark.parametrize("share", [None, 0.9, 0.3, 0.01])
def test_recall_in_any_scope(index, vectors, queries, share):
    among = share and np.flatnonzero(np.random.default_rng(1).random(COUNT) < share).astype(np.int32)
    assert recall(index, vectors, queries, among) >= 0.98
    assert among is None or np.isin(index.search(queries, 10, among)[0], among).all()


def test_what_the_index_cannot_serve_is_scanned(index, vectors, queries, monkeypatch):
    assert index.search(0 * queries[:1], 2)[0].tolist() == [[0, 1]]
    assert np.array_equal(index.search(queries[:3], COUNT + 1)[0], top_k(queries[:3], vectors, COUNT)[0])
    monkeypatch.setattr(index, "calibration", index.calibration._replace(other_effort=None))
    assert recall(index, vectors, queries[150:]) == 1


def test_more_answers_than_the_depth(index, vectors, queries, monkeypatch):
    monkeypatch.setattr(neighbours, "ROWS_PER_CANDIDATE", 1)
    assert (index.search(queries, 50)[1] >= top_k(queries, vectors, 50)[1][:, -1:]).mean() >= 0.98


def test_a_wide_scope_that_lacks_the_whole_neighbourhood(index, vectors):
    among = np.setdiff1d(np.arange(COUNT), top_k(vectors[:1], vectors, 500)[0])
    assert recall(index, vectors, vectors[:1], among) == 1


def test_answers_depend_on_neither_k_nor_the_batch(index, queries):
    rows, scores = index.search(queries, DEPTH)
    assert (np.diff(scores) <= 0).all()
    for place, query in enumerate(queries):
        k = 1 + place % DEPTH
        alone_rows, alone_scores = index.search(query[None], k)
        assert np.array_equal(alone_rows[0], rows[place, :k])
        assert np.array_equal(alone_scores[0], scores[place, :k])


@pytest.mark.parametrize("k", [1, 10, DEPTH, 100])
def test_equal_vectors_come_in_row_order(index, vectors, k):
    rows, scores = index.search(vectors[COPIES[-1:]], k)
    assert np.isin(rows, COPIES).all() and (np.diff(rows) > 0).all()
    assert len(set(scores[0])) == 1


def test_a_scan_of_the_leading_components_answers_alike_alone_and_in_a_batch(vectors, queries, tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "SCANNED_COMPONENTS", 16)
    NeighbourIndex.build(vectors, for_batches=True).save(tmp_path / "index")
    assert (tmp_path / "index" / "components.npy").exists()
    index, most = NeighbourIndex.load(vectors, tmp_path / "index"), np.arange(1000, COUNT)
    assert min(recall(index, vectors, queries), recall(index, vectors, queries, most)) >= 0.98
    assert np.isin(index.search(queries, 10, most)[0], most).all()
    alone = [index.search(query[None], 3)[0][0] for query in queries]
    assert np.array_equal(alone, index.search(queries, DEPTH)[0][:, :3])


def test_nothing_asked_and_nothing_offered(index, vectors):
    assert index.search(vectors[:0], 3)[0].shape == (0, 3)
    assert index.search(vectors[:2], 3, np.empty(0, int))[0].shape == (2, 0)
    assert index.search(vectors[:2], 3, np.array([7]))[0].tolist() == [[7], [7]]


@pytest.mark.parametrize(("count", "dimensions"), [(4, 8), (5000, 3), (5000, 400)])
@pytest.mark.parametrize("for_batches", [False, True])
def test_few_rows_few_dimensions_and_no_structure(count, dimensions, for_batches):
    vectors = unit(np.random.default_rng(0).normal(size=(count, dimensions)))
    assert recall(NeighbourIndex.build(vectors, for_batches=for_batches), vectors, vectors[:200]) >= 0.98


def test_rows_that_are_all_the_same():
    vectors = unit(np.ones((5000, 8)))
    assert len(set(NeighbourIndex.build(vectors).search(vectors[:1], 3)[0][0])) == 3
    assert nearest_others(vectors, 2)[0][[0, 1, 4999]].tolist() == [[1, 2], [0, 2], [0, 1]]


@pytest.mark.parametrize("indexed_from", [5000, 100_000])
def test_every_row_gets_its_nearest_others(vectors, monkeypatch, indexed_from):
    monkeypatch.setattr(neighbours, "MIN_ROWS_FOR_BATCHES", indexed_from)
    vectors = vectors[:6000]
    rows, cosines = nearest_others(vectors, 3)
    assert (rows != np.arange(6000)[:, None]).all()
    assert cosines == pytest.approx(np.vecdot(vectors[rows], vectors[:, None]), abs=1e-5)
    assert (cosines >= top_k(vectors, vectors, 4)[1][:, -1:]).mean() >= 0.98


@pytest.mark.parametrize("count", [0, 1, 2])
def test_there_may_be_fewer_others_than_asked_for(vectors, count):
    assert nearest_others(vectors[:count], 3)[0].shape == (count, max(count - 1, 0))


def test_searching_and_settings_do_not_load_numba():
    code = "import sys, foodkg_store.numeric.neighbours, foodkg_store.numeric.gemsec; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
