"""Fits a linker to its vocabulary, on names generated from the labels, and to its steward, on their decisions."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal
from scipy.sparse import csr_array, hstack

from foodkg_store.decisions.decision import name_key
from foodkg_store.decisions.learning import LinkDecision
from foodkg_store.linking import precedents
from foodkg_store.linking.features import Pairs
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.linker import Linker
from foodkg_store.linking.precedents import NOTHING, Precedents, Verdicts
from foodkg_store.linking.ranker import Floats, Ranker, confidence_inputs, fit_confidence, fit_softmax, network_inputs
from foodkg_store.vocabulary.labels import Kind

# Of each of the three kinds.
GENERATED_NAMES = 100
# The variances of the priors around the shipped weights. Generated names are not real ones, so they move little.
GENERATED_PRIOR = 0.01
FEATURE_PRIOR, PRECEDENT_PRIOR, CONFIDENCE_PRIOR = 0.1, 1.0, (0.3, 0.003, 0.003)
UNIT_PRIOR, SCALE_PRIOR, CUE_PRIOR, FOLDS = 0.1, 0.1, 2.0, 3
# A few decisions say little about unlike names. With so many, all weights but the cues' have half those variances.
HALF_TRUSTED_DECISIONS = 30
# No evidence explains some decisions. Unless their pull is bounded, they flatten the scores of all other names.
# One that was made in the same way on a name that is so alike is a convention, and pulls in full.
UNKNOWABLE, CONVENTION_LIKENESS = 0.05, 0.5
# Most cues occur only in hopeless candidates. They would get no weight, and take most of the time.
MIN_CUE_MASS = 0.02
# The latest; earlier ones still count as precedents.
MAX_FITTED_DECISIONS = 600


class Case(NamedTuple):
    text: Literal
    # Rows of the index; none if nothing fits.
    right: frozenset[int]
    # Labels that the name must do without.
    hidden: Sequence[int] = ()


def evidence_for(linker: Linker, cases: Sequence[Case]) -> tuple[Pairs, NDArray[np.bool_]] | None:
    """The pairs of all the cases, whose names are positions in `cases`, and whether each is right."""
    blocks = list(linker.evidence([case.text for case in cases], [case.hidden for case in cases]))
    if not blocks:
        return None
    pairs = Pairs.joined(blocks)
    found = zip(pairs.names.tolist(), pairs.concepts.tolist(), strict=True)
    return pairs, np.array([concept in cases[name].right for name, concept in found])


def generated_cases(index: TargetIndex, count: int) -> list[Case]:
    """Synonyms that the index must do without; misspelt labels; and leaves that it lacks, whose parents are right."""
    chance, labels, keys = random.Random(0), index.labels, index.lexical.words.keys
    usable = labels.within(index.languages[:1]) & ~index.lexical.words.is_coded
    is_name = usable & (labels.kinds <= Kind.LABEL)

    def sample(mask: NDArray[np.bool_]) -> Iterable[tuple[Literal, list[int], int]]:
        for at in chance.sample(np.flatnonzero(mask).tolist(), min(count, int(mask.sum()))):
            alike = index.lexical.by_key.find(keys[at : at + 1], len(keys))[1].tolist()
            yield Literal(labels.texts[at], language=index.languages[0]), alike, int(labels.rows[at])

    cases = [
        Case(text, frozenset(labels.rows[alike].tolist()), alike)
        for text, alike, _ in sample(usable & (labels.kinds == Kind.ALTERNATIVE))
    ]
    for text, _, row in sample(is_name):
        cases.append(Case(Literal(_misspelt(text.value, chance), language=text.language), frozenset([row])))
    for text, alike, row in sample(is_name & (index.child_counts[labels.rows] == 0)):
        parents = index.parents.find(np.array([row]), len(keys))[1]
        own = range(*labels.rows.searchsorted(np.array([row, row + 1], np.int32)))
        cases.append(Case(text, frozenset(parents.tolist()), [*alike, *own]))
    return cases


def _misspelt(label: str, chance: random.Random) -> str:
    """With a letter less, doubled or swapped; or with its last word first."""
    at = chance.randrange(len(label) // 3, len(label))
    rest, _, last = label.rpartition(" ")
    ways = [label[:at] + label[at + 1 :], label[: at + 1] + label[at:], f"{last}, {rest}"]
    return chance.choice([*ways, label[:at] + label[at : at + 2][::-1] + label[at + 2 :]])


def vocabulary_bias(linker: Linker) -> float:
    """How much more often than it expects, in log-odds, the linker is right on names made from this vocabulary."""
    evidence = evidence_for(linker, generated_cases(linker.index, GENERATED_NAMES))
    if not evidence:
        return 0.0
    (pairs, is_right), ranker = evidence, linker.ranker
    best, inputs = confidence_inputs(pairs.names, ranker.scores(pairs))
    logits = inputs @ ranker.confidence + ranker.generated_bias
    return float(fit_confidence(inputs[:, :1], logits, is_right[best], np.array([GENERATED_PRIOR]))[0])


def calibrated(linker: Linker, bias: float) -> Linker:
    return replace(linker, ranker=replace(linker.ranker, confidence=linker.ranker.confidence + np.array([bias, 0, 0])))


def taught(linker: Linker, decisions: Sequence[LinkDecision]) -> Linker:
    """A function of the decisions in force and nothing else, so a withdrawn one leaves no trace."""
    verdicts = _verdicts(linker.index, decisions)
    if not verdicts:
        return linker
    linker = replace(linker, precedents=Precedents(verdicts, len(linker.index.iris)))
    verdicts = verdicts[-MAX_FITTED_DECISIONS:]
    cases = [Case(Literal(one.text, language=one.language or None), frozenset([one.accepted or 0])) for one in verdicts]
    evidence = evidence_for(linker, cases)
    return replace(linker, ranker=refitted(linker.ranker, evidence[0], verdicts)) if evidence else linker


def refitted(ranker: Ranker, pairs: Pairs, verdicts: Sequence[Verdicts]) -> Ranker:
    """Refits the network's last layer, how far the shipped scores are trusted, single features and the cues.

    Where only rejections are known, any other answer may be right.
    """
    found = [(verdicts[name], row) for name, row in zip(pairs.names.tolist(), pairs.concepts.tolist(), strict=True)]
    is_open = np.array([one.accepted is None and row not in one.rejected for one, row in found])
    is_right = np.array([row == one.accepted for one, row in found])
    may_be_none = np.bincount(pairs.names, is_right) == 0
    features = ["bias", *ranker.features, *precedents.FEATURES]
    assert pairs.cues is not None
    before = ranker.scores(pairs)
    used = np.flatnonzero((ranker.probabilities(pairs.names, before) + is_right) @ pairs.cues >= MIN_CUE_MASS)
    dense = np.column_stack([pairs.features[feature] for feature in features])
    units = ranker.units(network_inputs(pairs, ranker.features))
    table = hstack([csr_array(np.c_[dense, before, units]), pairs.cues[:, used]], "csr")
    prior = np.where(np.isin(features, precedents.FEATURES), PRECEDENT_PRIOR, FEATURE_PRIOR)
    share = len(verdicts) / (len(verdicts) + HALF_TRUSTED_DECISIONS)
    prior = np.r_[share * np.r_[prior, SCALE_PRIOR, np.full(units.shape[1], UNIT_PRIOR)], np.full(len(used), CUE_PRIOR)]

    is_convention = np.bincount(pairs.names, is_right * pairs.features["like_accepted"]) >= CONVENTION_LIKENESS
    unknowable = np.where(is_convention, 0, UNKNOWABLE)

    def fitted(is_used: NDArray[np.bool_]) -> Floats:
        is_unused = np.bincount(pairs.names, is_used) == 0
        at = np.flatnonzero(is_used)
        return fit_softmax(
            pairs.names[at], table[at], before[at], (is_right | is_open)[at], may_be_none | is_unused, prior, unknowable
        )

    cue_weights, ends = np.zeros(pairs.cues.shape[1]), np.cumsum([len(features), 1, units.shape[1]])
    steps, (trust,), unit_steps, cue_weights[used] = np.split(fitted(pairs.names >= 0), ends)
    adjustments = {key: (1 + trust) * ranker.adjustments.get(key, 0) + steps[at] for at, key in enumerate(features)}
    # A name's own cues would make the ranker look surer than it is, so each is scored by a fit that lacks it.
    folds, after = pairs.names % FOLDS, before.copy()
    for fold in range(FOLDS):
        after += (folds == fold) * (table @ fitted(folds != fold))
    best, inputs = confidence_inputs(pairs.names, after)
    inputs, was_right = inputs[~is_open[best]], is_right[best][~is_open[best]]
    change = fit_confidence(inputs, inputs @ ranker.confidence, was_right, share * np.array(CONFIDENCE_PRIOR))
    return replace(
        ranker,
        output=(1 + trust) * ranker.output + unit_steps,
        linear=(1 + trust) * ranker.linear,
        adjustments=adjustments,
        confidence=ranker.confidence + change,
        cue_weights=cue_weights,
    )


def _verdicts(index: TargetIndex, decisions: Sequence[LinkDecision]) -> list[Verdicts]:
    """By name, the latest last. A decision on a concept that is not offered says nothing about those that are."""
    by_name: dict[str, Verdicts] = {}
    for name, language, concept, accepted in decisions:
        row = NOTHING if concept is None else index.rows.get(concept)
        if row is not None and (row == NOTHING or index.is_linkable[row]):
            known = by_name.pop(name_key(name), Verdicts(name, language, None, frozenset()))
            if accepted or row == NOTHING:
                by_name[name_key(name)] = known._replace(accepted=row, rejected=known.rejected - {row})
            else:
                by_name[name_key(name)] = known._replace(rejected=known.rejected | {row})
    return list(by_name.values())
