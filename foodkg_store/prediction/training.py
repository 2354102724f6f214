"""`foodkg train links` and `foodkg train relations`: from the store's facts to a saved model and its report."""

import time
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.model_files import saving
from foodkg_store.core.progress import report, stage
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.paths.splitting import split
from foodkg_store.numeric.threads import one_blas_thread
from foodkg_store.prediction.entities import save_entities
from foodkg_store.prediction.facts import Facts, read_facts
from foodkg_store.prediction.labelling import LabelProjection, read_lexicon
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.link_training import completed, train_predictor
from foodkg_store.prediction.learners.relation_training import (
    chosen_classifier,
    completed_classifier,
    train_classifier,
    training_examples,
)
from foodkg_store.prediction.link_model import save_predictor
from foodkg_store.prediction.model import LINKS, RELATIONS
from foodkg_store.prediction.relation_model import save_classifier
from foodkg_store.prediction.reports import link_quality, relation_quality, sizes
from foodkg_store.prediction.settings import LinkSettings, RelationSettings


class Prepared(NamedTuple):
    facts: Facts
    # Without the held-out facts.
    kg: LabelledGraph
    held_out: Numbers
    projection: LabelProjection


def prepare(context: Context, seed: int, threads: int | None) -> Prepared:
    with stage("Reading the facts"):
        facts = read_facts(context.store)
    if not len(facts.stored):
        raise BadInput("The store holds no facts between two resources to train on. Run `foodkg load FILE` first.")
    kept, held_out = split(facts.triples, np.random.default_rng(seed))
    if not len(held_out):
        report(
            "The graph is too small to split. The model trains on all of its facts; its quality "
            "is not measured, and its scores are not calibrated."
        )
    lexicon, projection = read_lexicon(context, facts.iris)
    with stage("Comparing labels"), one_blas_thread():
        return Prepared(facts, LabelledGraph.of(kept, facts.mirrors.symmetric, lexicon, threads), held_out, projection)


def train_links(context: Context, settings: LinkSettings) -> dict[str, Any]:
    started = time.perf_counter()
    facts, kg, held_out, projection = prepare(context, settings.seed, settings.threads)
    predictor, quality = train_predictor(kg, held_out, settings)
    predictor = completed(predictor, held_out, settings)
    with saving(context.models.versions(LINKS), _given(settings), facts.fingerprint()) as writer:
        save_entities(writer, facts, predictor.ranker.kg, projection)
        save_predictor(writer, predictor)
        writer.json("mirrored", dict(zip(facts.predicates, facts.mirrors.mirrored, strict=True)))
        writer.report |= sizes(facts) | {
            "rules": len(predictor.ranker.rules.steps),
            "embedding": predictor.embedding.model if predictor.embedding else "none",
            **link_quality(facts, held_out, quality),
            "seconds": round(time.perf_counter() - started, 1),
        }
    return writer.report


def train_relations(context: Context, settings: RelationSettings) -> dict[str, Any]:
    started, random = time.perf_counter(), np.random.default_rng(settings.seed)
    facts, kg, held_out, projection = prepare(context, settings.seed, settings.threads)
    examples = training_examples(kg, held_out, random)
    classifier, predictions = train_classifier(kg, examples, settings.model == "stm", random, settings.threads), None
    if len(held_out):
        with stage("Calibrating on held-out facts"):
            classifier, predictions = chosen_classifier(classifier, held_out, random)
        classifier = completed_classifier(classifier, held_out, random, settings.threads)
    with saving(context.models.versions(RELATIONS), _given(settings), facts.fingerprint()) as writer:
        save_entities(writer, facts, classifier.reader.kg, projection)
        save_classifier(writer, classifier)
        writer.report |= sizes(facts) | {
            "evidence": "labels, facts and paths" if classifier.networks else "labels",
            **relation_quality(facts, held_out, predictions),
            "seconds": round(time.perf_counter() - started, 1),
        }
    return writer.report


def _given(settings: LinkSettings | RelationSettings) -> dict[str, Any]:
    return {name: value for name, value in asdict(settings).items() if value is not None}
