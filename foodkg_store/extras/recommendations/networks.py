"""CKE (Zhang et al. 2016) and DKN (Wang et al. 2018), which share their item vectors and their training.

An item is a learned offset plus a projection of its graph and text vectors. CKE takes a user as the sum of their
items. DKN lets each candidate attend to those items.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.numeric.autodiff import Value, attention, dropout_mask
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.kge.settings import KgeSettings
from foodkg_store.numeric.kge.training import train
from foodkg_store.numeric.network import Adam, Weights, minibatches, parameters_of
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.softmax import ABSENT, Floats, cross_entropy_gradient

BATCH = 128
# In training, a user is shown by a sample of their other items.
HISTORY = 8
FEWEST_STEPS, MOST_STEPS = 100, 2500
# TransE's passes over the links, unless that would show it more links than this in all.
GRAPH_EPOCHS, MOST_LINKS_SEEN, NEGATIVES = 30, 500_000, 64
RATE, DECAY, DROPOUT = 0.02, 0.8, 0.3


def graph_vectors(links: Numbers, count: int, plan: Plan) -> Matrix:
    """By TransE; zeros for a thing without links."""
    if not len(links):
        return np.zeros((count, 0), np.float32)
    links = np.random.default_rng(plan.seed).permutation(links)[:MOST_LINKS_SEEN]
    epochs = min(GRAPH_EPOCHS, MOST_LINKS_SEEN // len(links))
    settings = KgeSettings("transe", plan.dimensions, epochs, negatives=NEGATIVES, seed=plan.seed, threads=plan.threads)
    entities = train(links, count, int(links[:, 1].max()) + 1, settings).embedding.entities
    return unit(entities) * np.isin(np.arange(count), links[:, ::2])[:, None]


def _scores(history: Value, is_shown: Floats, candidates: Value, bilinear: Value | None) -> Value:
    """From users by items by dimensions, to users by candidates. DKN has a `bilinear` form for its attention."""
    roots: Matrix = np.sqrt(np.maximum(is_shown.sum(axis=1, keepdims=True), 1))
    if bilinear is None:
        return (history * (is_shown / roots)[..., None]).sum(axis=1) @ candidates.transposed()
    absent = (ABSENT * (1 - is_shown))[..., None]
    shares = attention(history @ bilinear @ candidates.transposed() + absent, axis=1)
    return (shares * (history @ candidates.transposed())).sum(axis=1) * roots


def train_network(
    interactions: csr_array, content: Matrix, attends: bool, plan: Plan, advance: Callable[[float], None]
) -> Weights:
    """Each interaction is predicted from its user's others, against the other items of its batch."""
    random, width = np.random.default_rng(plan.seed), plan.dimensions
    warm, items = np.unique(interactions.indices, return_inverse=True)
    sizes = np.diff(interactions.indptr)
    users = np.repeat(np.arange(len(sizes)), sizes)
    shapes = {"offsets": (len(warm), width), "projection": (content.shape[1], width)}
    weights = {name: random.standard_normal(shape, np.float32) * np.float32(0.1) for name, shape in shapes.items()}
    if attends:
        weights["bilinear"] = np.eye(width, dtype=np.float32) * np.float32(0.25)
    steps = min(max(plan.epochs * len(items) // BATCH, FEWEST_STEPS), MOST_STEPS)
    optimiser = Adam(weights, RATE, steps, DECAY)
    parameters = optimiser.parameters
    for batch in minibatches(len(items), BATCH, steps, random):
        size, first = sizes[users[batch], None], interactions.indptr[users[batch], None]
        shown = first + (random.integers(size) + np.arange(HISTORY)) % size
        is_shown = ((np.arange(HISTORY) < size) & (shown != batch[:, None])).astype(np.float32)
        candidates, right = np.unique(items[batch], return_inverse=True)
        rows = np.r_[items[shown].ravel(), candidates]
        vectors = parameters["offsets"][rows] + content[warm[rows]] @ parameters["projection"]
        history = (vectors[: shown.size] * dropout_mask((shown.size, width), DROPOUT, random)).reshape(*shown.shape, -1)
        logits = _scores(history, is_shown, vectors[shown.size :], parameters.get("bilinear"))
        optimiser.step(logits, cross_entropy_gradient(logits.data, right))
        advance(1 / steps)
    weights["vectors"] = content @ weights.pop("projection")
    weights["vectors"][warm] += weights.pop("offsets")
    return weights


def network_scores(weights: Weights, things: csr_array, count: int) -> Floats:
    """For each profile, over the first `count` things. One at a time, so that none is padded."""
    vectors, bilinear = weights["vectors"], parameters_of(weights).get("bilinear")
    scores = np.zeros((things.shape[0], count), np.float32)
    for at, (first, last) in enumerate(pairwise(things.indptr)):
        if last > first:
            history, is_shown = vectors[None, things.indices[first:last]], np.ones((1, last - first), np.float32)
            scores[at] = _scores(Value(history), is_shown, Value(vectors[:count]), bilinear).data
    return scores
