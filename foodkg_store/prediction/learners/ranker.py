"""Ranks the candidate answers to a question by a small network over their evidence."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foodkg_store.numeric.autodiff import Value
from foodkg_store.numeric.network import (
    Adam,
    Parameters,
    Weights,
    minibatches,
    new_layers,
    parameters_of,
    perceptron,
)
from foodkg_store.numeric.paths.graph import Flags, Numbers, numbers
from foodkg_store.numeric.paths.pagerank import new_proximity
from foodkg_store.numeric.paths.questions import Questions, hiding
from foodkg_store.numeric.paths.rules import Rules, learn_rules
from foodkg_store.numeric.paths.splitting import capped
from foodkg_store.numeric.paths.walking import new_visits
from foodkg_store.numeric.softmax import ABSENT, Floats, cross_entropy_gradient, with_none
from foodkg_store.numeric.threads import run_jobs
from foodkg_store.prediction.learners import evidence as columns
from foodkg_store.prediction.learners.evidence import Candidates, Scratch, gather
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.names import Names

# Beside its answer, a training question has its best rivals, a sample of the other candidates, and any nodes.
RIVALS = (16, 12, 3)
LAYERS = (96, 48)
BATCH = 64
PASSES = 6
# Of the training questions, so many have no missing answer, and so many know only their origin's label.
UNANSWERABLE_SHARE = 0.25
LABEL_ONLY_SHARE = 0.08
MOST_RULE_FACTS = 40_000
MOST_EXAMPLES = 24_000
QUESTIONS_AT_ONCE = 128
# Stands for the answer of a question that has none.
NO_ANSWER = -1


class Queries(NamedTuple):
    questions: Questions
    # Of each question's origin.
    names: Names

    def take(self, rows: Numbers) -> "Queries":
        return Queries(self.questions.take(rows), self.names.take(rows))


def queries_for(kg: LabelledGraph, steps: Numbers, whole_pair: Flags | bool = False) -> Queries:
    """Rows of (start, relation, end), each asked as if that fact were missing."""
    return Queries(hiding(kg.departures, steps, kg.stored, whole_pair), kg.names.take(steps[:, 0]))


def by_label_alone(kg: LabelledGraph, queries: Queries, chosen: Flags | bool = True) -> Queries:
    """With the chosen origins as new terms, which have no facts. One without a label stays as it is."""
    starts, is_label_only = queries.questions.starts, chosen & queries.names.is_labelled
    starts = starts.only(~is_label_only[starts.rows] | (starts.relations >= kg.stored))
    return Queries(queries.questions._replace(starts=starts), queries.names)


def unanswerable(kg: LabelledGraph, answerable: int, random: np.random.Generator) -> Numbers:
    """To go with so many others: questions that the graph answers already, and some that may not even apply."""
    steps = random.choice(kg.steps, int(answerable * UNANSWERABLE_SHARE / (1 - UNANSWERABLE_SHARE)))
    steps[::2, 0] = random.integers(kg.graph.row_count, size=len(steps[::2]))
    steps[:, 2] = NO_ANSWER
    return steps


@dataclass(frozen=True)
class Ranker:
    kg: LabelledGraph
    rules: Rules
    weights: Weights
    # The layout of the profiles, which stays as it was in training when the graph gains facts.
    relation_columns: Numbers
    node_columns: Numbers

    def scores(self, queries: Queries, given: Numbers, count: int) -> tuple[Numbers, Floats]:
        """Each question's `given` candidates and so many more, with their log odds against "nothing is missing"."""
        found = self.gather_candidates(queries, given, (count, 0, 0), np.random.default_rng(0))
        return found.candidates, _logits(parameters_of(self.weights), found, queries.questions.relations).data

    def gather_candidates(
        self, queries: Queries, given: Numbers, plan: tuple[int, int, int], random: np.random.Generator
    ) -> Candidates:
        shape = (len(given), given.shape[1] + sum(plan))
        candidates = np.full(shape, -1, np.int64)
        candidates[:, : given.shape[1]] = given
        evidence = np.zeros((*shape, columns.WIDTH), np.float32)
        contexts = np.zeros((len(given), columns.CONTEXT_WIDTH), np.float32)
        found, kg = Candidates(candidates, evidence, contexts, random.random(shape, np.float32)), self.kg
        statistics = kg.statistics._replace(relation_columns=self.relation_columns, node_columns=self.node_columns)
        names, widths = kg.names.read_only(), (given.shape[1], *plan)
        gather(kg.graph, statistics, names, self.rules, *queries, widths, self._scratch(), found)
        return found

    @cached_property
    def _scratches(self) -> dict[int, Scratch]:
        return {}

    def _scratch(self) -> Scratch:
        if threading.get_ident() not in self._scratches:
            count = self.kg.graph.row_count
            self._scratches[threading.get_ident()] = Scratch(
                new_visits(count, int(np.diff(self.rules.offsets).max())),
                new_proximity(count),
                new_proximity(count),
                np.zeros((count, columns.TALLIES), np.float32),
                np.zeros(count, np.int8),
                np.zeros(count, np.int64),
            )
        return self._scratches[threading.get_ident()]


def _logits(parameters: Parameters, found: Candidates, relations: Numbers) -> Value:
    evidence = found.evidence.astype(np.float32, copy=False)
    context = found.contexts @ parameters["context"] + parameters["relations"][relations]
    learned = perceptron(parameters, evidence.reshape(-1, columns.WIDTH), context)
    # What a network that has had little to learn from falls back on.
    prior = 4 * evidence[..., columns.PATH_SHARE] + evidence[..., columns.MEANING]
    return learned.reshape(*prior.shape) + np.where(found.candidates < 0, ABSENT, prior)


def train_ranker(
    kg: LabelledGraph, random: np.random.Generator, threads: int | None, advance: Callable[[float], None]
) -> Ranker:
    """The network learns how far to trust the rules from facts that the rules were not fitted on."""
    weights = new_layers((columns.WIDTH, *LAYERS, 1), random)
    weights["context"] = new_layers((columns.CONTEXT_WIDTH, LAYERS[0], 1, 1), random)["matrix0"]
    weights["relations"] = np.zeros((kg.stored, LAYERS[0]), np.float32)
    # A fact is on one side from both its ends.
    is_for_network = (kg.steps[:, 0] + kg.steps[:, 2]) % 5 < 2
    for_rules, for_network = (
        steps[capped(steps[:, 1], most, random)]
        for steps, most in ((kg.steps[~is_for_network], MOST_RULE_FACTS), (kg.steps[is_for_network], MOST_EXAMPLES))
    )
    rules = learn_rules(kg.path_graph, for_rules, threads, lambda share: advance(0.3 * share))
    ranker = Ranker(kg, rules, weights, kg.statistics.relation_columns, kg.statistics.node_columns)
    steps = np.concatenate([for_network, unanswerable(kg, len(for_network), random)])
    steps = steps[np.argsort(steps[:, 1], kind="stable")]
    chunks, examples = np.array_split(steps, 1 + len(steps) // QUESTIONS_AT_ONCE), list[Candidates]()

    def keep(example: Candidates) -> None:
        examples.append(example)
        advance(0.35 / len(chunks))

    run_jobs(
        lambda job: _training_features(ranker, *job), zip(chunks, random.spawn(len(chunks)), strict=True), threads, keep
    )
    table = Candidates(*map(np.concatenate, zip(*examples, strict=True)))
    examples.clear()
    _fit(ranker, table, steps[:, 1], random, lambda share: advance(0.25 * share))
    return replace(
        ranker, rules=learn_rules(kg.path_graph, for_network, threads, lambda share: advance(0.1 * share), rules)
    )


def _training_features(ranker: Ranker, steps: Numbers, random: np.random.Generator) -> Candidates:
    kg = ranker.kg
    is_label_only = (random.random(len(steps)) < LABEL_ONLY_SHARE) & (steps[:, 2] != NO_ANSWER)
    queries = by_label_alone(kg, queries_for(kg, steps, random.random(len(steps)) < 0.5), is_label_only)
    found = ranker.gather_candidates(queries, numbers(steps[:, 2:]), RIVALS, random)
    return found._replace(evidence=found.evidence.astype(np.float16))


def _fit(
    ranker: Ranker, table: Candidates, relations: Numbers, random: np.random.Generator, advance: Callable[[float], None]
) -> None:
    steps = PASSES * len(relations) // BATCH
    optimiser = Adam(ranker.weights, 4e-3, steps, decay=0.1)
    for step, rows in enumerate(minibatches(len(relations), BATCH, steps, random)):
        batch = Candidates._make(column[rows] for column in table)
        logits = _logits(optimiser.parameters, batch, relations[rows])
        right = np.where(batch.candidates[:, 0] == NO_ANSWER, -1, 0)
        optimiser.step(logits, cross_entropy_gradient(with_none(logits.data + batch.shares), right)[:, :-1])
        if step % 100 == 0:
            advance(min(100, steps - step) / steps)
