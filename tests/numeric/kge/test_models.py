"""The contract that every link model keeps."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from foodkg_store.numeric.autodiff import Value, gradients
from foodkg_store.numeric.kge import models
from foodkg_store.numeric.kge.embedding import Embedding
from foodkg_store.numeric.kge.evaluation import evaluate
from foodkg_store.numeric.kge.registry import model_named
from foodkg_store.numeric.kge.settings import MODELS, KgeSettings
from foodkg_store.numeric.kge.tails import SMOOTHING, Tails
from foodkg_store.numeric.kge.training import train

every_model = pytest.mark.parametrize("name", MODELS)
D = 5


def z(pairs):
    return pairs[0::2] + 1j * pairs[1::2]


def ntn(h, r, t):
    slices = (np.split(part, np.cumsum([D * D, D, D, 1])) for part in np.split(r, 4))
    return sum(u[0] * np.tanh(h @ w.reshape(D, D) @ t + v @ h + v2 @ t + b[0]) for w, v, v2, b, u in slices)


# Each score as its paper writes it, for one triple.
FORMULAS = {
    "affine": lambda h, r, t: -4 * np.sqrt(sum(abs(z(h) * z(r)[:D] + z(r)[D:] - z(t)) ** 2) + SMOOTHING),
    "complex": lambda h, r, t: sum(z(h) * z(r) * z(t).conj()).real,
    "distmult": lambda h, r, t: sum(h * r * t),
    "hole": lambda h, r, t: sum(r[k] * h[i] * t[(k + i) % D] for k in range(D) for i in range(D)),
    "ntn": ntn,
    "rescal": lambda h, r, t: h @ r.reshape(D, D) @ t,
    "rotate": lambda h, r, t: -sum(abs(z(h) * np.exp(8j * r) - z(t))),
    "se": lambda h, r, t: -sum(abs(h @ r[: D * D].reshape(D, D) - t @ r[D * D :].reshape(D, D))),
    "simple": lambda h, r, t: (sum(h[:D] * r[:D] * t[D:]) + sum(t[:D] * r[D:] * h[D:])) / 2,
    "toruse": lambda h, r, t: -2 * sum(np.minimum((h + r - t) % 1, 1 - (h + r - t) % 1)),
    "transe": lambda h, r, t: -sum(abs(h + r - t)),
}


def random_embedding(name, entities=9, relations=3):
    model, random = model_named(name), np.random.default_rng(0)
    shapes = (entities, D * model.parts), (2 * relations, len(model.first_relation(D)))
    return Embedding(name, *(random.standard_normal(shape, np.float32) / 2 for shape in shapes))


def test_every_model_file_is_listed():
    assert {file.stem for file in Path(models.__file__).parent.glob("[a-z]*.py")} == set(MODELS)


@every_model
@pytest.mark.parametrize("compiled", [False, True])
def test_every_way_of_scoring_gives_the_papers_formula(name, compiled):
    embedding = Embedding(name, **random_embedding(name).arrays(), compiled=compiled)
    entities, rows = embedding.entities, embedding.relations
    heads, relations, among = np.array([4, 0, 4, 7]), np.array([2, 0, 1, 2]), np.array([8, 1, 1, 3])

    def expected(offset):
        pairs = zip(heads, relations + offset, strict=True)
        return np.array([[FORMULAS[name](entities[h], rows[r], t) for t in entities] for h, r in pairs])

    close = {"rtol": 1e-4, "atol": 1e-4}
    np.testing.assert_allclose(embedding.tails(heads, relations), expected(0), **close)
    np.testing.assert_allclose(embedding.heads(heads, relations), expected(3), **close)
    np.testing.assert_allclose(embedding.tails(heads, relations, among), expected(0)[:, among], **close)
    triples = np.column_stack([heads, relations, among])
    np.testing.assert_allclose(embedding.triples(triples), expected(0)[range(4), among], **close)


@every_model
def test_empty_batches(name):
    embedding = random_embedding(name)
    assert embedding.tails([], []).shape == embedding.heads([], []).shape == (0, 9)
    assert embedding.tails([1], [0], np.arange(0)).shape == (1, 0)
    assert embedding.triples([]).shape == (0,)


@every_model
def test_gradients_match_finite_differences(name):
    model, embedding, random = model_named(name), random_embedding(name, entities=10), np.random.default_rng(1)
    heads, own, shared = np.split(embedding.entities, [3, 6])
    arrays = [heads, embedding.relations[: 1 if model.has_matrices else 3], shared, own]
    grad = random.standard_normal((3, 5), np.float32)

    def loss(head, relation, shared, own):
        return (model.score(Value(head), Value(relation), Tails(Value(shared), Value(own))).data * grad).sum()

    leaves = [Value(array) for array in arrays]
    found = gradients(model.score(*leaves[:2], Tails(*leaves[2:], compiled=True)), grad, leaves)
    precise = [array.astype(np.float64) for array in arrays]
    base = loss(*precise)
    for array, gradient in zip(precise, found, strict=True):
        expected = np.empty_like(array)
        for place in np.ndindex(array.shape):
            array[place] += 1e-7
            expected[place] = (loss(*precise) - base) / 1e-7
            array[place] -= 1e-7
        assert gradient.dtype == np.float32
        np.testing.assert_allclose(gradient, expected, rtol=1e-3, atol=1e-3)


@every_model
def test_predicts_held_out_facts(name):
    # Twelve groups of five; each relation links every member of a group to every member of a later group.
    facts = [(h, r, t) for h in range(60) for t in range(60) for r in (0, 1) if t // 5 == h // 5 + 1 + 2 * r]
    facts = np.random.default_rng(0).permutation(facts)
    settings = KgeSettings(name, dimensions=16, epochs=15, negatives=24, threads=1)
    embedding = train(facts[50:], 60, 2, settings).embedding
    # Guessing gives 0.08.
    assert evaluate(embedding.tails, embedding.heads, facts[:50], facts, 60).mrr > 0.6


@every_model
def test_a_seed_gives_the_same_vectors_on_one_thread(name):
    triples = np.random.default_rng(0).integers([20, 3, 20], size=(200, 3))
    first, again, other = (
        train(
            triples, 20, 3, KgeSettings(name, 3, epochs=2, negatives=4, seed=seed, threads=1), seconds=seconds
        ).embedding
        for seed, seconds in ((1, None), (1, 3600), (2, None))
    )
    assert np.array_equal(first.entities, again.entities) and np.array_equal(first.relations, again.relations)
    assert not np.array_equal(first.entities, other.entities)


@every_model
@pytest.mark.parametrize("entity_count", [1, 2])
def test_one_triple_is_enough(name, entity_count):
    labels = np.eye(entity_count, 7, dtype=np.float32)
    embedding = train(np.array([[0, 0, entity_count - 1]]), entity_count, 2, KgeSettings(name), start=labels).embedding
    scores = embedding.tails([0, 0], [0, 1])
    assert np.isfinite(scores).all() and scores[0].argmax() == entity_count - 1


def test_saved_arrays_are_served_read_only_and_without_numba(tmp_path):
    for name in MODELS:
        embedding = random_embedding(name)
        for key, array in (embedding.arrays() | {"scores": embedding.tails([0, 1], [2, 0])}).items():
            np.save(tmp_path / f"{name}-{key}.npy", array)
    script = """
import sys
from foodkg_store.numeric.kge.settings import MODELS
assert "numpy" not in sys.modules
import numpy as np
from foodkg_store.numeric.kge.embedding import Embedding
for name in MODELS:
    *arrays, scores = (np.load(f"{name}-{key}.npy", mmap_mode="r") for key in ("entities", "relations", "scores"))
    assert np.allclose(Embedding(name, *arrays).tails([0, 1], [2, 0]), scores, atol=1e-5)
assert "numba" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
