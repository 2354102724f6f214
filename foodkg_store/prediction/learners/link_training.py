"""Trains the link predictor, and chooses and calibrates its parts on held-out facts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foodkg_store.core.progress import stage
from foodkg_store.numeric.kge.embedding import Embedding
from foodkg_store.numeric.kge.evaluation import Ranks
from foodkg_store.numeric.kge.training import train
from foodkg_store.numeric.paths.graph import Numbers, both_ways, turned
from foodkg_store.numeric.paths.minerva import MINERVA, Agent, train_agent
from foodkg_store.numeric.paths.rules import learn_rules
from foodkg_store.numeric.softmax import ABSENT, calibration_error, fit_weights, softmax, with_none
from foodkg_store.numeric.threads import one_blas_thread, run_jobs
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.predictor import (
    BACKWARD_RANKER,
    BY_EMBEDDING,
    EMBEDDING,
    FROM_BOTH,
    NEW_OBJECT,
    NEW_SUBJECT,
    RANKER,
    Predictor,
    Scored,
)
from foodkg_store.prediction.learners.ranker import Queries, by_label_alone, queries_for, train_ranker, unanswerable
from foodkg_store.prediction.settings import LinkSettings

# An embedding slows every answer, so it is kept only if it raises the held-out MRR by this much.
LEAST_GAIN = 0.003
# Each answer scores every node, so with more nodes than this it is not tried.
MOST_EMBEDDED = 100_000
LABEL_ONLY_SAMPLE = 1000
JUDGED_SAMPLE = 1200
# Where the fitting of `Calibration.joined` starts.
ALONE, JOINED = [0.0, 1, 1, 0, 0], [0.8, 0.2, 0, 0, 0]


class Quality(NamedTuple):
    # Of each held-out fact from its subject, then from its object. An answer that was not offered ranks at infinity.
    ranks: Ranks
    # Each MRR is over both directions.
    figures: dict[str, float]


def train_predictor(kg: LabelledGraph, held_out: Numbers, settings: LinkSettings) -> tuple[Predictor, Quality | None]:
    """`kg` lacks the held-out triples. `completed` then gives the predictor that knows them."""
    random = np.random.default_rng(settings.seed)
    with one_blas_thread():
        # Without held-out facts, nothing could tell whether an embedding helps.
        is_tried = settings.model == "default" and len(held_out) and kg.graph.row_count <= MOST_EMBEDDED
        embedding = _embedded(kg, settings) if settings.is_alone or is_tried else None
        with stage("Learning paths and their ranking", 1) as advance:
            predictor = Predictor(train_ranker(kg, random, settings.threads, advance))
        if not len(held_out):
            return Predictor(predictor.ranker, embedding, settings.is_alone).calibrated(joined=ALONE), None
        with stage("Calibrating on held-out facts"):
            return _chosen(predictor, embedding, held_out, settings, random)


def completed(predictor: Predictor, held_out: Numbers, settings: LinkSettings) -> Predictor:
    """The rules now learn from the held-out facts, and follow them. An embedding on its own is trained again."""
    kg = predictor.ranker.kg.with_facts(held_out)
    steps = np.random.default_rng(settings.seed).permutation(both_ways(held_out, kg.symmetric))
    rules = learn_rules(kg.path_graph, steps, settings.threads, lambda _: None, predictor.ranker.rules)
    predictor = replace(predictor, ranker=replace(predictor.ranker, kg=kg, rules=rules))
    if isinstance(predictor.embedding, Agent):
        return replace(predictor, embedding=replace(predictor.embedding, graph=kg.graph))
    if settings.is_alone and len(held_out):
        predictor = replace(predictor, embedding=_embedded(kg, settings))
    return predictor


def _embedded(kg: LabelledGraph, settings: LinkSettings) -> Embedding | Agent:
    triples, meanings = kg.steps[kg.steps[:, 1] % 2 == 0], kg.names.meanings
    triples[:, 1] //= 2
    chosen = settings.embedding(len(meanings), len(triples))
    if settings.model == MINERVA:
        with stage("Learning to walk", 1) as advance:
            return train_agent(kg.graph, kg.stored, chosen, settings.seconds, advance)
    with stage(f"Training {chosen.model}", 1) as advance:
        return train(
            triples, len(meanings), len(kg.symmetric), chosen, None, meanings, settings.seconds, advance
        ).embedding


def _chosen(
    predictor: Predictor,
    embedding: Embedding | Agent | None,
    held_out: Numbers,
    settings: LinkSettings,
    random: np.random.Generator,
) -> tuple[Predictor, Quality]:
    kg = predictor.ranker.kg
    facts = both_ways(held_out, kg.symmetric)
    idle = unanswerable(kg, len(facts), random)
    steps = np.concatenate([facts, idle])
    predictor = replace(predictor, embedding=embedding, is_alone=settings.is_alone)
    scored = _filtered(kg, _scored(predictor, queries_for(kg, steps), settings.threads), steps, facts)
    figures = {}
    if not settings.is_alone:
        predictor = predictor.calibrated(plain=_weights(scored, steps, predictor.calibration.plain))
        plain = scored._replace(is_embedded=np.zeros(len(steps), bool))
        figures["mrr_of_paths_and_labels"] = _ranks(plain, predictor, facts).mrr
    if embedding is not None:
        rows, prior = scored.is_embedded, ALONE if settings.is_alone else JOINED
        predictor = predictor.calibrated(
            joined=_weights(Scored._make(part[rows] for part in scored), steps[rows], prior)
        )
    if embedding is not None and not settings.is_alone:
        figures["mrr_with_the_embedding"] = _ranks(scored, predictor, facts).mrr
        if figures["mrr_with_the_embedding"] < figures["mrr_of_paths_and_labels"] + LEAST_GAIN:
            predictor, scored = replace(predictor, embedding=None), plain
    if kg.names.outlines.any():
        figures["mrr_from_a_label_alone"] = _label_only_mrr(predictor, facts, settings, random)
    chances = softmax(with_none(scored.logits(predictor.calibration)))[:, :-1]
    first = np.arange(len(steps)), chances.argmax(axis=1)
    is_right = (scored.candidates[first] == steps[:, 2]) & (steps[:, 2] >= 0)
    figures["calibration_error"] = calibration_error(chances[first], is_right.astype(float))
    predictor, figures["plausibility_accuracy"] = _with_plausibility(predictor, facts[: len(held_out)], random)
    return predictor, Quality(_ranks(scored, predictor, facts), figures)


def _scored(predictor: Predictor, queries: Queries, threads: int | None) -> Scored:
    parts: list[Scored] = []
    order = np.argsort(queries.questions.relations, kind="stable")
    run_jobs(lambda rows: predictor.scored(queries.take(rows)), predictor.chunks(order), threads, parts.append)
    return Scored(*(np.concatenate(column)[np.argsort(order)] for column in zip(*parts, strict=True)))


def _filtered(kg: LabelledGraph, scored: Scored, steps: Numbers, held_out: Numbers) -> Scored:
    """Without each question's other answers."""
    offered = np.stack(np.broadcast_arrays(steps[:, :1], steps[:, 1:2], scored.candidates), axis=-1)
    is_other = kg.holds(offered, held_out) & (scored.candidates != steps[:, 2:])
    return scored._replace(candidates=np.where(is_other, -1, scored.candidates))


def _weights(scored: Scored, steps: Numbers, prior: list[float]) -> list[float]:
    is_answer = (scored.candidates == steps[:, 2:]) & (scored.candidates >= 0)
    right = np.where(is_answer.any(axis=1), is_answer.argmax(axis=1), -1)
    # A part that starts with no weight is left out.
    is_used = np.ones(len(prior), bool)
    is_used[[RANKER, BACKWARD_RANKER]], is_used[EMBEDDING] = prior[RANKER] != 0, prior[EMBEDDING] != 0
    scores = np.pad(scored.scores * is_used, ((0, 0), (0, 1), (0, 0)))
    return fit_weights(scores, with_none(np.where(scored.candidates < 0, ABSENT, 0.0)), right, prior)


def _ranks(scored: Scored, predictor: Predictor, facts: Numbers) -> Ranks:
    logits = scored.logits(predictor.calibration)[: len(facts)]
    is_answer = scored.candidates[: len(facts)] == facts[:, 2:]
    own = np.where(is_answer, logits, -np.inf).max(axis=1, keepdims=True)
    ranks = (1 + (logits > own).sum(axis=1) + (logits >= own).sum(axis=1)) / 2
    return Ranks(np.where(is_answer.any(axis=1), ranks, np.inf), facts[:, 1])


def _label_only_mrr(predictor: Predictor, facts: Numbers, settings: LinkSettings, random: np.random.Generator) -> float:
    kg, sample = predictor.ranker.kg, random.permutation(facts)[:LABEL_ONLY_SAMPLE]
    queries = by_label_alone(kg, queries_for(kg, sample))
    bare = replace(predictor, embedding=None, is_alone=False)
    scored = _filtered(kg, _scored(bare, queries, settings.threads), sample, facts)
    return _ranks(scored, bare, sample).mrr


def _with_plausibility(predictor: Predictor, facts: Numbers, random: np.random.Generator) -> tuple[Predictor, float]:
    """Calibrate plausibility on the held-out facts against as many wrong ones, and give its accuracy on them.

    A wrong fact has a true subject and predicate, and for its object another of that predicate's, or any node.
    """
    kg, facts = predictor.ranker.kg, random.permutation(facts)[:JUDGED_SAMPLE]
    known = np.concatenate([kg.steps, facts])
    known = known[np.argsort(known[:, 1], kind="stable")]
    wrong = random.choice(known[known[:, 1] % 2 == 0], len(facts))
    wrong[::2, :2] = facts[::2, :2]
    first, last = known[:, 1].searchsorted(wrong[:, 1]), known[:, 1].searchsorted(wrong[:, 1], "right")
    wrong[:, 2] = known[random.integers(first, last), 2]
    wrong[: len(wrong) // 2, 2] = random.integers(kg.graph.row_count, size=len(wrong) // 2)
    wrong = wrong[(wrong[:, 0] != wrong[:, 2]) & ~kg.holds(wrong)]
    steps = np.concatenate([facts, wrong])
    is_true = np.arange(len(steps)) < len(facts)
    forward, backward = queries_for(kg, steps), queries_for(kg, turned(steps, kg.inverse))
    sides = {FROM_BOTH: (forward, backward)}
    if kg.names.outlines.any():
        sides[NEW_SUBJECT] = by_label_alone(kg, forward), backward
        sides[NEW_OBJECT] = forward, by_label_alone(kg, backward)
    if predictor.is_alone:
        sides[BY_EMBEDDING] = forward, backward
    judged, accuracies = list(predictor.calibration.judged), {}
    for way, queries in sides.items():
        scores = predictor.support(queries, np.full(len(steps), way))
        options = np.stack([np.zeros_like(scores), scores], axis=1)
        judged[way] = fit_weights(options, np.zeros(2), is_true.astype(np.int64), judged[way])
        accuracies[way] = float(((scores @ judged[way] > 0) == is_true).mean())
    return predictor.calibrated(judged=judged), accuracies[BY_EMBEDDING if predictor.is_alone else FROM_BOTH]
