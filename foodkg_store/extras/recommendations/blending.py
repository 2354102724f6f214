"""Builds a model's signals, and weighs them by how well they find interactions that were held out."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from foodkg_store.core.errors import BadInput
from foodkg_store.extras.recommendations.catalogue import Catalogue
from foodkg_store.extras.recommendations.factorising import factorise
from foodkg_store.extras.recommendations.networks import graph_vectors, train_network
from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.extras.recommendations.signals import (
    METAPATH_WEIGHT,
    SOURCES,
    SOURCES_OF_MODELS,
    Signal,
    Signals,
    blended,
    solved,
)
from foodkg_store.numeric.bags import unit_rows
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.paths.graph import Numbers, numbers
from foodkg_store.numeric.ridge import Table
from foodkg_store.numeric.softmax import Floats, fit_weights
from foodkg_store.prediction.naming import short_names

MOST_METAPATHS = 12
MOST_HELD_OUT = 1500
# Each held-out item is set against the likeliest others, and a sample that stands for the rest.
LIKELIEST, SAMPLED = 60, 60
# How strongly the weights are held to their defaults. A few dozen held-out items overcome it.
PRIOR_STRENGTH = 1.0


class Trained(NamedTuple):
    signals: Signals
    weights: dict[str, float]
    held_out: int
    # The share of those that came among their user's first ten.
    recall: float


def tf_idf(has: csr_array) -> tuple[csr_array, Table]:
    """Unit rows, and each attribute's weight."""
    rarity = np.log((has.shape[0] + 1) / np.maximum(has.sum(axis=0), 1))
    return unit_rows(csr_array(has @ diags_array(rarity))), rarity


def train(model: str, catalogue: Catalogue, meanings: Matrix, plan: Plan, advance: Callable[[float], None]) -> Trained:
    sources, interactions, attributes = SOURCES_OF_MODELS[model], catalogue.interactions, tf_idf(catalogue.has)[0]
    prior = {name: weight for source in sources for name, weight in SOURCES[source].items()}
    sizes, fixed = np.diff(interactions.indptr), {}
    if "metapaths" in sources:
        names, fixed["metapaths"] = _metapaths(catalogue)
        prior = dict.fromkeys(names, METAPATH_WEIGHT) | prior
    if "network" in sources:
        if sizes.max() < 2:
            raise BadInput(f"{model} learns from users with several items, and each has one. Use --model default.")
        content = np.hstack([graph_vectors(catalogue.links, len(meanings), plan), meanings])

    def build(given: csr_array) -> Signals:
        def half(share: float) -> None:
            advance(share / 2)

        factors = _factors(given, attributes, plan, half) if "factorisation" in sources else meanings[:, :0]
        learned = train_network(given, content, model == "dkn", plan, half) if "network" in sources else fixed
        return Signals(sources, catalogue.item_count, given, attributes, factors, meanings, learned, plan)

    random = np.random.default_rng(plan.seed)
    users = np.sort(random.permutation(np.flatnonzero(sizes > 1))[:MOST_HELD_OUT])
    weights, recall = np.array(list(prior.values())), 0.0
    if len(users):
        hidden = interactions.indptr[users] + random.integers(sizes[users])
        rest = interactions.copy()
        rest.data[hidden] = 0
        rest.eliminate_zeros()
        features, offsets = _sampled_choices(build(rest), users, interactions.indices[hidden], weights, random)
        weights = np.array(fit_weights(features, offsets, np.zeros(len(users), np.intp), weights, PRIOR_STRENGTH))
        scores = features @ weights
        recall = float(((np.exp(offsets) * (scores > scores[:, :1])).sum(axis=1) < 10).mean())
    return Trained(build(interactions), dict(zip(prior, weights.tolist(), strict=True)), len(users), recall)


def _metapaths(catalogue: Catalogue) -> tuple[list[str], Numbers]:
    """The names of the paths through users and through the items' commonest predicates; and each attribute's path."""
    uses: Counter[str] = Counter()
    for (kind, _), holders in zip(catalogue.attributes, catalogue.has[: catalogue.item_count].sum(axis=0), strict=True):
        if kind[0] in "><" and holders > 1:
            uses[kind] += holders
    kinds = [kind for kind, _ in uses.most_common(MOST_METAPATHS)]
    if not kinds:
        raise BadInput("metapaths needs items that share a fact, and no two do. Use --model default.")
    predicates = sorted({kind[1:] for kind in kinds})
    short = dict(zip(predicates, short_names(predicates), strict=True))
    names = [("{0}/^{0}" if kind[0] == ">" else "^{0}/{0}").format(short[kind[1:]]) for kind in kinds]
    paths = [kinds.index(kind) if kind in kinds else -1 for kind, _ in catalogue.attributes]
    return ["through users", *names], numbers(paths)


def _factors(interactions: csr_array, attributes: csr_array, plan: Plan, advance: Callable[[float], None]) -> Matrix:
    """A thing without interactions is placed by its facts alone: that nobody has it yet says nothing against it."""
    is_warm = np.bincount(interactions.indices, minlength=attributes.shape[0]) > 0
    shared = np.flatnonzero(np.bincount(attributes[is_warm].indices, minlength=attributes.shape[1]) > 1)
    facts = attributes[:, shared]
    warm, ends = factorise(interactions[:, is_warm], csr_array(facts[is_warm].T), plan, advance)
    factors, fixed = np.zeros((len(is_warm), plan.dimensions), np.float32), ends.astype(np.float64)
    factors[is_warm], factors[~is_warm] = warm, solved(facts[~is_warm], fixed, fixed.T @ fixed, plan, plan.graph_weight)
    return factors


def _sampled_choices(
    signals: Signals, users: Numbers, answers: Numbers, weights: Table, random: np.random.Generator
) -> tuple[Table, Table]:
    """For each user, the signals of the held-out item and its rivals; and the log of how many items each stands for."""
    count, features, offsets = signals.item_count, [], []
    likeliest = min(LIKELIEST, count - 1)
    for profiles in signals.of_users(users):
        right, rows = answers[users.searchsorted(profiles.users), None], np.arange(len(profiles.users))[:, None]
        found = list(signals.of(profiles, count))
        scores = blended(found, weights, count)
        scores[profiles.things.nonzero()] = scores[rows, right] = -np.inf
        top = np.argpartition(-scores, likeliest, axis=1)[:, :likeliest]
        of_top = np.where(np.isinf(scores[rows, top]), -np.inf, 0)
        scores[rows, top] = -np.inf
        drawn = random.integers(count, size=(len(rows), SAMPLED))
        of_drawn = np.where(np.isinf(scores[rows, drawn]), -np.inf, np.log(count / SAMPLED))
        chosen = np.hstack([right, top, drawn])
        features.append(np.stack([np.take_along_axis(_dense(one), chosen, 1) for one in found], axis=-1))
        offsets.append(np.hstack([np.zeros((len(rows), 1)), of_top, of_drawn]))
    return np.concatenate(features), np.concatenate(offsets)


def _dense(signal: Signal) -> Floats:
    return signal.toarray() if isinstance(signal, csr_array) else signal
