"""From evidence to scores and probabilities, with the weights that `scripts/fit_linker.py` fits.

The candidates of a name compete in a softmax with "nothing fits", whose score is 0.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from foodkg_store.core.deferred import deferred_imports, resolved
from foodkg_store.linking.features import Pairs
from foodkg_store.numeric.exact import Rows
from foodkg_store.numeric.ragged import best_of_groups
from foodkg_store.numeric.threads import one_blas_thread

with deferred_imports():
    from scipy.optimize import minimize

WEIGHTS = Path(__file__).parents[1] / "data" / "linking_weights.json"
Floats = NDArray[np.float64]
# How sharply the likeliest candidates outweigh the rest in what a candidate is compared with.
RIVAL_SHARPNESS = 8.0
MAX_STEPS = 60


@dataclass(frozen=True, eq=False)
class Ranker:
    features: list[str]
    # A network of one hidden layer, with a linear path beside it.
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    linear: Floats
    # Weights of single features, added to the network's score. Decisions refit those of the precedents.
    adjustments: dict[str, float]
    # A logistic regression on `confidence_inputs`, and the bias that generated names call for in the usual vocabulary.
    confidence: Floats
    generated_bias: float
    # Of `Pairs.cues`, from decisions.
    cue_weights: Floats | None = None

    def scores(self, pairs: Pairs) -> Floats:
        inputs = network_inputs(pairs, self.features)
        scores = np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + inputs @ self.linear
        for feature, weight in self.adjustments.items():
            scores += weight * pairs.features.get(feature, 0)
        if self.cue_weights is not None and pairs.cues is not None:
            scores += pairs.cues @ self.cue_weights
        return np.asarray(scores)

    def probabilities(self, names: Rows, scores: Floats) -> Floats:
        """That of a name's best candidate is calibrated, and the others keep their odds against it."""
        best, inputs = confidence_inputs(names, scores)
        of_best = names[best].searchsorted(names)
        return np.asarray(np.exp(scores - scores[best][of_best]) / (1 + np.exp(-inputs @ self.confidence))[of_best])


@cache
def shipped_ranker() -> Ranker:
    stored: dict[str, Any] = json.loads(WEIGHTS.read_bytes())
    stored |= {key: np.array(stored[key]) for key in ("hidden", "hidden_bias", "output", "linear", "confidence")}
    return Ranker(**stored)


def network_inputs(pairs: Pairs, features: list[str]) -> Floats:
    """Each feature, and how far it lies from that of the name's likeliest candidates."""
    table = np.column_stack([pairs.features[feature] for feature in features])
    weights = np.exp(RIVAL_SHARPNESS * pairs.features["likeness"])
    return np.hstack([table, table - _group_means(pairs.names, table, weights / _group_sums(pairs.names, weights))])


def confidence_inputs(names: Rows, scores: Floats) -> tuple[Rows, Floats]:
    """Each name's best candidate; and for it a bias, its log-odds against all the rest, and its score."""
    best = best_of_groups(names, scores, 1)
    rivals = np.exp(scores)
    rivals[best] = 1
    log_odds = scores[best] - np.log(_group_sums(names, rivals)[best])
    return best, np.column_stack([np.ones(len(best)), log_odds, scores[best]])


def fit_softmax(
    names: Rows,
    table: Floats | csr_array,
    scores: Floats,
    is_right: NDArray[np.bool_],
    may_be_none: NDArray[np.bool_],
    prior: float,
) -> Floats:
    """The weights of the table's columns which, added to the scores, give most to what is right for each name.

    `may_be_none` says for each name whether "nothing fits" is right. `prior` is the variance of each weight around 0.
    With one candidate for each name, this is a logistic regression.
    """
    scale, count = np.sqrt(prior), len(may_be_none)

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(scores + table @ (scaled * scale), -60, 60))
        total, right = np.bincount(names, odds, count) + 1, np.bincount(names, odds * is_right, count) + may_be_none
        gradient = odds * (1 / total[names] - is_right / right[names]) @ table
        return np.log(total / right).sum() + scaled @ scaled / 2, gradient * scale + scaled

    # This loads SciPy's own BLAS, whose threads would take several times as long to wake as its short sums take.
    solve, start = resolved(minimize), np.zeros(table.shape[1])
    with one_blas_thread():
        fitted = solve(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": MAX_STEPS})
    return np.asarray(fitted.x * scale)


def fit_confidence(inputs: Floats, logits: Floats, is_right: NDArray[np.bool_], prior: float) -> Floats:
    return fit_softmax(np.arange(len(logits)), inputs, logits, is_right, ~is_right, prior)


def _group_sums(names: Rows, values: Floats) -> Floats:
    return np.asarray(np.bincount(names, values)[names], float)


def _group_means(names: Rows, table: Floats, shares: Floats) -> Floats:
    is_first = np.diff(names, prepend=-1) > 0
    return np.asarray(np.add.reduceat(table * shares[:, None], np.flatnonzero(is_first))[np.cumsum(is_first) - 1])
