"""Trains the relation classifier, and chooses and calibrates its parts on held-out facts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foodkg_store.core.progress import stage
from foodkg_store.numeric.autodiff import dropout_mask
from foodkg_store.numeric.network import Adam, Weights, new_layers
from foodkg_store.numeric.paths.graph import Edges, Flags, Numbers, forwards, numbers, turned
from foodkg_store.numeric.paths.inverses import pair_codes
from foodkg_store.numeric.paths.splitting import capped
from foodkg_store.numeric.softmax import Floats, calibration_error, cross_entropy_gradient, softmax
from foodkg_store.numeric.threads import one_blas_thread, run_jobs
from foodkg_store.prediction.learners.classifier import PAIRS_AT_ONCE, Classifier, inverse_classes, network_logits
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.names import HAS_WORDS_OF
from foodkg_store.prediction.learners.pairs import RELATION_FEATURES, Entities, PairEvidence, PairFeatures, entities_at
from foodkg_store.prediction.learners.stm import train_stm

MOST_FACTS = 40_000
# Of all pairs, in training and in calibration, not counting those where one label holds the other.
UNRELATED_SHARE = 0.25
LABEL_ONLY_SHARE = 0.1
PATH_KINDS = 768
LAYERS = (256, 128)
BATCH = 256
PASSES = 7
# So many networks are trained apart, as many again with the held-out facts, and their scores averaged.
NETWORKS = 2
# A class is drawn by the square root of its size, but no example more often than one of a class this small.
SMALLEST_CLASS = 100
SHARED_LAYER = 32
# STM adds little to the network, and gets less time beside it.
STM_PASSES, STM_PASSES_ALONE = 1, 20
RATE, DECAY = 3e-3, 0.3
# In a pass.
FEWEST_STEPS = 15
DROPOUT = 0.3
# Meanings are easily learned by heart, so this share of things is shown without theirs.
MEANING_DROPOUT = 0.3
# The columns of a training example. Each of its two things also lacks its facts with one further node, or -1.
FIRST, CLASS, SECOND, HIDDEN_FROM_FIRST, HIDDEN_FROM_SECOND = range(5)


class HeldOutPredictions(NamedTuple):
    # For each held-out fact, the likeliest real class.
    named: Numbers
    figures: dict[str, float]


def examples_of_facts(facts: Numbers) -> Numbers:
    """Each fact with its two ends hidden from each other."""
    return np.column_stack([facts, facts[:, 2], facts[:, 0]])


def unrelated(kg: LabelledGraph, facts: Numbers, random: np.random.Generator, besides: Numbers) -> Numbers:
    """Examples with no fact between them: any two, two that could be, two that lie close, and two with like labels.

    Most lack a fact as the related ones do. Otherwise a thing without a parent would be taken to belong under anything.
    """
    count = int(len(facts) * UNRELATED_SHARE / (1 - UNRELATED_SHARE)) + 1
    pairs, graph = examples_of_facts(random.choice(facts, count)), kg.graph
    other_facts = random.choice(facts, count)
    pairs[:, CLASS], pairs[:, SECOND], pairs[:, HIDDEN_FROM_SECOND] = kg.stored, other_facts[:, 2], other_facts[:, 0]
    pairs[random.random(count) < 0.3, HIDDEN_FROM_FIRST:] = -1
    pairs[::6, SECOND] = random.integers(graph.row_count, size=len(pairs[::6]))
    pairs[2::6, SECOND] = _random_step(graph, _random_step(graph, pairs[2::6, FIRST], random), random)
    # Without the rest, a likeness of labels would never be seen to mislead.
    labels = kg.departures.only(kg.departures.relations >= kg.stored)
    alike = _random_step(labels, pairs[1::2, FIRST], random)
    pairs[1::2, SECOND] = np.where(alike == pairs[1::2, FIRST], pairs[1::2, SECOND], alike)
    # Each fact's subject with every label that its own holds, as "coconut milk" holds "milk".
    held = labels.only(labels.relations == kg.stored + HAS_WORDS_OF).take(facts[:, 0])
    holding = examples_of_facts(facts[held.rows])
    holding[:, CLASS], holding[:, SECOND], holding[:, HIDDEN_FROM_SECOND] = kg.stored, held.ends, -1
    pairs = np.concatenate([pairs, random.permutation(holding)[: len(facts) // 2]])
    linked = np.concatenate([kg.steps, besides, besides[:, ::-1]])
    is_linked = np.isin(pair_codes(pairs[:, FIRST], pairs[:, SECOND]), pair_codes(linked[:, 0], linked[:, 2]))
    return numbers(pairs[~is_linked & (pairs[:, FIRST] != pairs[:, SECOND])])


def _random_step(edges: Edges, nodes: Numbers, random: np.random.Generator) -> Numbers:
    """A node without edges stays where it is."""
    sizes, ends = edges.offsets[nodes + 1] - edges.offsets[nodes], nodes.copy()
    ends[sizes > 0] = edges.ends[edges.offsets[nodes[sizes > 0]] + random.integers(sizes[sizes > 0])]
    return ends


def training_examples(kg: LabelledGraph, held_out: Numbers, random: np.random.Generator) -> Numbers:
    """The graph's facts, fewer of the commonest, and unrelated pairs."""
    starts, relations, ends = kg.steps.T
    facts = kg.steps[(relations % 2 == 0) & ((starts < ends) | ~kg.symmetric[relations // 2])]
    facts = facts[capped(facts[:, 1], MOST_FACTS, random)]
    return np.concatenate([examples_of_facts(facts), unrelated(kg, facts, random, held_out)])


def train_classifier(
    kg: LabelledGraph, pairs: Numbers, is_plain: bool, random: np.random.Generator, threads: int | None
) -> Classifier:
    """From examples, each of which is also learned the other way round."""
    back = inverse_classes(kg)
    sample = random.permutation(pairs)[: 4 * PAIRS_AT_ONCE]
    reader = PairFeatures.fitted(kg, *sides_of(kg, sample), PATH_KINDS)
    classes, stored = pairs[:, CLASS], np.bincount(kg.steps[:, 1], minlength=len(back))
    shares, class_shares = _shares(classes, back)
    true = np.bincount(np.r_[classes, back[classes]], minlength=len(back))
    true = np.maximum(true, stored)
    correction = np.where(class_shares > 0, np.log((true + 1e-9) / true.sum() / (class_shares + 1e-9)), -np.inf)
    learned: dict[int, Weights] = {}
    with one_blas_thread(), stage("Training the classifier", 1) as advance:
        table = None if is_plain else _table(reader, pairs, random, threads)
        seeds = random.spawn(1 if is_plain else NETWORKS + 1)

        def learn(at: int) -> None:
            if table is not None and at < NETWORKS:
                learned[at] = _train_network(reader, table, classes, seeds[at])
                return
            passes = STM_PASSES_ALONE if is_plain else STM_PASSES
            drawn = pairs[seeds[at].choice(len(pairs), 4 * len(pairs), p=shares), :3]
            both, steps = np.concatenate([drawn, turned(drawn, back)]), passes * max(FEWEST_STEPS, len(pairs) // BATCH)
            learned[at] = train_stm(kg.names.meanings, both, len(back), steps, seeds[at])

        run_jobs(learn, range(len(seeds)), threads, lambda _: advance(1 / len(seeds)))
    *networks, stm = (learned[at] for at in range(len(seeds)))
    classifier = Classifier(reader, stm, networks, correction, [0.9, 0.1, 1, 0])
    return classifier.plain() if is_plain else classifier


def completed_classifier(
    classifier: Classifier, held_out: Numbers, random: np.random.Generator, threads: int | None
) -> Classifier:
    """The held-out facts now serve as evidence, and further networks learn from them too."""
    reader = replace(classifier.reader, kg=classifier.reader.kg.with_facts(held_out))
    networks = list(classifier.networks)
    if networks:
        with one_blas_thread(), stage("Training with the held-out facts"):
            pairs = training_examples(reader.kg, held_out, random)
            table, seeds = _table(reader, pairs, random, threads), random.spawn(NETWORKS)
            run_jobs(lambda seed: _train_network(reader, table, pairs[:, CLASS], seed), seeds, threads, networks.append)
    return replace(classifier, reader=reader, networks=networks)


def _shares(classes: Numbers, back: Numbers) -> tuple[Floats, Floats]:
    """How often each example is drawn, and so each class, counting both ways round."""
    shares = np.maximum(np.bincount(classes), SMALLEST_CLASS)[classes] ** -0.5
    shares /= shares.sum()
    return shares, np.bincount(np.r_[classes, back[classes]], np.tile(shares, 2), len(back)).astype(np.float64)


def sides_of(kg: LabelledGraph, pairs: Numbers, is_label_only: Flags | bool = False) -> tuple[Entities, Entities]:
    """The two things of each example. One that `is_label_only`, along a first axis of two, has only its label."""

    def side(column: int, hidden: int, is_label_only: Flags) -> Entities:
        nodes, edges, names = entities_at(kg, pairs[:, column])
        is_hidden = (is_label_only & names.is_labelled)[edges.rows] | (edges.ends == pairs[edges.rows, hidden])
        return Entities(nodes, edges.only(~is_hidden | (edges.relations >= kg.stored)), names)

    of_firsts, of_seconds = np.broadcast_to(is_label_only, (2, len(pairs)))
    return side(FIRST, HIDDEN_FROM_FIRST, of_firsts), side(SECOND, HIDDEN_FROM_SECOND, of_seconds)


def _table(reader: PairFeatures, pairs: Numbers, random: np.random.Generator, threads: int | None) -> PairEvidence:
    is_label_only = random.random((2, len(pairs))) < LABEL_ONLY_SHARE

    def read(rows: Numbers) -> PairEvidence:
        *figures, paths = reader.read(*sides_of(reader.kg, pairs[rows], is_label_only[:, rows]))
        return PairEvidence._make([*(part.astype(np.float16) for part in figures), paths])

    parts: list[PairEvidence] = []
    run_jobs(read, np.array_split(np.arange(len(pairs)), 1 + len(pairs) // PAIRS_AT_ONCE), threads, parts.append)
    return PairEvidence(*map(np.concatenate, zip(*parts, strict=True)))


def _train_network(reader: PairFeatures, table: PairEvidence, classes: Numbers, random: np.random.Generator) -> Weights:
    back = inverse_classes(reader.kg)
    shares, class_shares = _shares(classes, back)
    width = reader.inputs(PairEvidence._make(part[:1] for part in table), np.zeros(1, bool))[0].shape[1]
    weights = new_layers((width, *LAYERS, len(back)), random)
    weights |= new_layers((4 * RELATION_FEATURES, SHARED_LAYER, 1), random, "shared_")
    weights["relations"] = np.zeros((len(reader.relations), SHARED_LAYER), np.float32)
    weights[f"bias{len(LAYERS)}"][:] = np.log(class_shares + 1e-5)
    steps = PASSES * max(FEWEST_STEPS, len(classes) // BATCH)
    optimiser = Adam(weights, RATE, steps, DECAY)
    for rows in random.choice(len(classes), (steps, min(BATCH, len(classes))), p=shares):
        is_turned = random.random(len(rows)) < 0.5
        mask = dropout_mask((len(rows), LAYERS[0]), DROPOUT, random)
        batch = PairEvidence._make(part[rows].astype(np.float32) for part in table)
        batch.ends[random.random((len(rows), 2)) < MEANING_DROPOUT, : 2 * reader.kg.names.meanings.shape[1]] = 0
        logits = network_logits(optimiser.parameters, reader.relations, reader.inputs(batch, is_turned), mask)
        right = np.where(is_turned, back[classes[rows]], classes[rows])
        optimiser.step(logits, cross_entropy_gradient(logits.data, right))
    return weights


def chosen_classifier(
    classifier: Classifier, held_out: Numbers, random: np.random.Generator
) -> tuple[Classifier, HeldOutPredictions]:
    """Calibrated on the held-out triples, and plain STM unless the other evidence does better on them."""
    facts = forwards(held_out)
    pairs = np.concatenate([examples_of_facts(facts), unrelated(classifier.reader.kg, facts, random, facts)])
    model_scores, right = classifier.model_scores(*sides_of(classifier.reader.kg, pairs)), pairs[:, CLASS]

    def named(model: Classifier) -> Numbers:
        return numbers(model.logits(model_scores[: len(facts)])[:, :-1].argmax(axis=1))

    plain = classifier.plain().calibrated(model_scores * [0, 1, 1, 1], right)
    figures = {"accuracy_of_plain_stm": float((named(plain) == facts[:, 1]).mean())}
    if classifier.networks:
        classifier = classifier.calibrated(model_scores, right)
    if not classifier.networks or (named(classifier) == facts[:, 1]).mean() < figures["accuracy_of_plain_stm"]:
        classifier = plain
    chances = softmax(classifier.logits(model_scores))[:, :-1]
    figures["calibration_error"] = calibration_error(
        chances.max(axis=1), (chances.argmax(axis=1) == right).astype(float)
    )
    if len(pairs) > len(facts):
        figures["unrelated_pairs_told_apart"] = float((chances[len(facts) :].max(axis=1) < 0.5).mean())
    return classifier, HeldOutPredictions(named(classifier), figures)


def class_quality(right: Numbers, named: Numbers) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 for each class."""
    count = max(right.max(), named.max()) + 1
    hits, said, true = (np.bincount(rows, minlength=count) for rows in (right[right == named], named, right))
    return hits / np.maximum(said, 1), hits / np.maximum(true, 1), 2 * hits / np.maximum(said + true, 1)
