"""Fits the weights of `link`, and with --write ships them. `benchmarks/linking.py` measures the method.

    python scripts/fit_linker.py DATA WORK [--write]

DATA is the folder of evaluation data. WORK keeps the trained vocabularies between runs.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from linking_cases import FOLDS, CaseSet, case_sets

from foodkg_store.linking import precedents
from foodkg_store.linking.features import Pairs
from foodkg_store.linking.learning import evidence_for
from foodkg_store.linking.precedents import NOTHING, Precedents, Verdicts
from foodkg_store.linking.ranker import WEIGHTS, Ranker, confidence_inputs, fit_confidence, fit_softmax, network_inputs
from foodkg_store.numeric.autodiff import Value, attention, relu, side_by_side
from foodkg_store.numeric.network import Adam
from foodkg_store.numeric.ragged import best_of_groups
from foodkg_store.numeric.softmax import ABSENT

# `link` applies these by rule.
NOT_LEARNED = (
    "exact",
    "bias",
    "accepted",
    "parent",
    "phrase",
    "same_words",
    "adds_state",
    "replaces_word",
    "label_implied",
)
# Several small networks are fitted apart, each without one fold, and then averaged as one.
NETWORKS, UNITS, STEPS, BATCH, LEARNING_RATE, DECAY = 5, 24, 3000, 64, 0.01, 0.0007
CANDIDATES = 24
# The share of features that a name must do without in a step, so that none is relied on alone.
DROPOUT = 0.08
# The confidence that leaves the softmax as it is.
SOFTMAX = np.array([0.0, 1.0, 0.0])
# Some cases cannot be told from the evidence, such as a brand's meaning. This bounds their pull on the weights.
UNKNOWABLE = 0.02
# How many of a set's cases are taken as decided, to fit what precedents are worth for the rest.
DECIDED = (20, 100)
# CIQUAL is left out, since no two of its foods have one concept.
WITH_PRECEDENTS = ("nhanes", "listeria", "fuels", "USDA names", "products")


class Evidence(NamedTuple):
    source: CaseSet
    pairs: Pairs
    is_right: np.ndarray

    def of(self, is_chosen: np.ndarray) -> "Evidence":
        at = np.flatnonzero(is_chosen[self.pairs.names])
        return Evidence(self.source, self.pairs.at(at), self.is_right[at])


def gather(sets: Iterable[CaseSet]) -> tuple[list[Evidence], list[Evidence]]:
    """For every case alone; and for people's mappings once more, with the first of them as precedents for the rest."""
    alone, with_precedents = [], []
    for source in sets:
        alone.append(Evidence(source, *evidence_for(source.linker, source.cases)))
        for count in DECIDED if source.name in WITH_PRECEDENTS else ():
            verdicts = [
                Verdicts(case.text.value, case.text.language, min(case.right, default=NOTHING), frozenset())
                for case in source.cases[:count]
            ]
            linker = replace(source.linker, precedents=Precedents(verdicts, len(source.linker.index.iris)))
            evidence = Evidence(source, *evidence_for(linker, source.cases))
            with_precedents.append(evidence.of(np.arange(len(source.cases)) >= count))
    return alone, with_precedents


def fit(alone: list[Evidence], with_precedents: list[Evidence]) -> Ranker:
    features = [feature for feature in alone[0].pairs.features if feature not in NOT_LEARNED]
    inputs, is_right, is_absent, weights, folds = map(
        np.concatenate, zip(*(_padded(one, features) for one in alone), strict=True)
    )
    mean, scale = inputs[~is_absent].mean(axis=0), np.maximum(inputs[~is_absent].std(axis=0), 0.15)
    inputs = (inputs - mean) / scale
    networks = [
        _fit_network(inputs, is_right, is_absent, weights * (folds != fold % FOLDS), seed=fold)
        for fold in range(NETWORKS)
    ]

    def averaged(chosen: list[list[np.ndarray]]) -> Ranker:
        hiddens, hidden_biases, outputs, linears, biases = zip(*chosen, strict=True)
        hidden, linear = np.hstack(hiddens) / scale[:, None], np.mean(linears, axis=0) / scale
        hidden_bias, output = np.concatenate(hidden_biases) - mean @ hidden, np.concatenate(outputs) / len(chosen)
        adjustments = {"bias": float(np.mean(biases) - mean @ linear)}
        return Ranker(features, hidden.astype(float), hidden_bias, output, linear, adjustments, SOFTMAX, 0.0)

    # Scores of names that a network was fitted on would make it look surer than it is.
    unseen = [
        (averaged(networks[fold::FOLDS]), one.of(one.source.folds == fold))
        for fold in range(min(FOLDS, NETWORKS))
        for one in alone
    ]
    confidence = SOFTMAX + _calibration([pair for pair in unseen if pair[1].source.weight > 0.5], SOFTMAX, columns=3)
    generated = [pair for pair in unseen if pair[1].source.name.startswith("generated")]
    ranker = averaged(networks)
    return replace(
        ranker,
        confidence=confidence,
        generated_bias=float(_calibration(generated, confidence, columns=1)[0]),
        adjustments=ranker.adjustments | _precedent_weights(ranker, with_precedents),
    )


def _padded(evidence: Evidence, features: list[str]) -> tuple[np.ndarray, ...]:
    """A row for each name, with its likeliest candidates and the right ones."""
    source, pairs, _ = evidence
    promise = pairs.features["likeness"] + 0.3 * pairs.features["same_head"] + 9 * evidence.is_right
    kept = best_of_groups(pairs.names, promise, CANDIDATES)
    names = np.unique(pairs.names[kept], return_inverse=True)[1]
    places, count = (names, np.arange(len(kept)) - names.searchsorted(names)), names[-1] + 1
    inputs = np.zeros((count, CANDIDATES, 2 * len(features)), np.float32)
    is_right, is_absent = np.zeros((count, CANDIDATES), bool), np.ones((count, CANDIDATES), bool)
    inputs[places], is_right[places] = network_inputs(pairs, features)[kept], evidence.is_right[kept]
    is_absent[places] = False
    return inputs, is_right, is_absent, np.full(count, source.weight), source.folds[np.unique(pairs.names)]


def _fit_network(
    inputs: np.ndarray, is_right: np.ndarray, is_absent: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Raises the share of each name's softmax that goes to its right candidates, or to none if it has none."""
    random, width = np.random.default_rng(seed), inputs.shape[2]
    start = {
        "hidden": random.normal(0, 0.7 / width**0.5, (width, UNITS)),
        "hidden_bias": np.zeros(UNITS),
        "output": random.normal(0, 0.1, (UNITS, 1)),
        "linear": np.zeros((width, 1)),
        "bias": [-3],
    }
    adam = Adam({name: np.array(values, np.float32) for name, values in start.items()}, LEARNING_RATE, STEPS, decay=0)
    hidden, hidden_bias, output, linear, bias = adam.parameters.values()
    wanted, absent = np.c_[is_right, ~is_right.any(axis=1)], is_absent * np.float32(ABSENT)
    none = Value(np.zeros((BATCH, 1), np.float32))
    for batch in random.choice(len(inputs), (STEPS, BATCH), p=weights / weights.sum()):
        kept = np.tile(random.random((BATCH, 1, width // 2)) > DROPOUT, 2) / np.float32(1 - DROPOUT)
        rows = (inputs[batch] * kept).reshape(-1, width)
        scores = (relu(rows @ hidden + hidden_bias) @ output + rows @ linear + bias).reshape(BATCH, -1)
        right = (attention(side_by_side(scores + absent[batch], none)) * wanted[batch]).sum(1)
        # It has the gradient of the mean of -log(right + UNKNOWABLE).
        loss = (right * (-1 / (right.data + UNKNOWABLE) / BATCH)).sum(0)
        for matrix in (hidden, output, linear):
            loss += (matrix * matrix).reshape(-1).sum(0) * (DECAY / 2)
        adam.step(loss, np.ones(()))
    return [hidden.data, hidden_bias.data, output.data.ravel(), linear.data.ravel(), bias.data]


def _calibration(scored: list[tuple[Ranker, Evidence]], confidence: np.ndarray, columns: int) -> np.ndarray:
    found = [
        (one, *confidence_inputs(one.pairs.names, ranker.scores(one.pairs)))
        for ranker, one in scored
        if one.is_right.size
    ]
    inputs = np.vstack([inputs for _, _, inputs in found])
    is_right = np.concatenate([one.is_right[best] for one, best, _ in found])
    return fit_confidence(inputs[:, :columns], inputs @ confidence, is_right, prior=1)


def _precedent_weights(ranker: Ranker, evidence: list[Evidence]) -> dict[str, float]:
    names = np.cumsum(np.concatenate([np.diff(one.pairs.names, prepend=-1) > 0 for one in evidence])) - 1
    table = np.vstack([np.column_stack([one.pairs.features[key] for key in precedents.FEATURES]) for one in evidence])
    scores = np.concatenate([ranker.scores(one.pairs) for one in evidence])
    is_right = np.concatenate([one.is_right for one in evidence])
    weights = fit_softmax(names, table, scores, is_right, np.bincount(names, is_right) == 0, prior=1)
    fitted = dict(zip(precedents.FEATURES, weights.tolist(), strict=True))
    # The mappings hold no rejections. One counts against a concept as an acceptance counts for it.
    return fitted | {"nearly_rejected": -sum(weight for key, weight in fitted.items() if "accepted" in key)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    ranker = fit(*gather(case_sets(options.data, options.work)))
    print(ranker.adjustments, ranker.confidence, ranker.generated_bias)
    if options.write:
        text = json.dumps(asdict(ranker), default=lambda array: array.astype(float).round(4).tolist())
        WEIGHTS.write_text(text.replace("], ", "],\n") + "\n", "utf-8")


if __name__ == "__main__":
    main()
