import numpy as np

from foodkg_store.numeric.cells import Cells, build_cells
from foodkg_store.numeric.exact import top_k
from foodkg_store.numeric.joining import unit


def test_cells_find_the_nearest_allowed_rows_whatever_the_batch():
    random = np.random.default_rng(0)
    topics = random.standard_normal((50, 24), np.float32)
    vectors = unit(topics[random.integers(50, size=5000)] + 0.5 * random.standard_normal((5000, 24), np.float32))
    cells, allowed, queries = Cells(vectors, *build_cells(vectors, 0)), np.arange(5000) % 2 == 1, vectors[:40]
    asking, rows = cells.search(queries, 5, allowed)
    assert (rows.reshape(40, 5) == top_k(queries, vectors, 5, np.flatnonzero(allowed))[0]).mean() > 0.95
    assert cells.search(queries[7:8], 5, allowed)[1].tolist() == rows[asking == 7].tolist()


def test_top_k_has_the_shape_of_the_exact_search_even_where_rows_run_out():
    vectors = unit(np.random.default_rng(0).standard_normal((9, 8), np.float32))
    rows, cosines = Cells(vectors, *build_cells(vectors, 0)).top_k(vectors[:2], 10)
    assert rows[:, :9].tolist() == top_k(vectors[:2], vectors, 9)[0].tolist()
    assert cosines[:, 9].tolist() == [-1, -1]
