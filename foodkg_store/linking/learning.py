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
from foodkg_store.linking.features import Pairs
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.linker import Linker
from foodkg_store.linking.precedents import FEATURES, NOTHING, Precedents, Verdicts
from foodkg_store.linking.ranker import Ranker, confidence_inputs, fit_confidence, fit_softmax
from foodkg_store.vocabulary.labels import Kind

# Of each of the three kinds.
GENERATED_NAMES = 100
# The variances of the priors around the shipped weights. Generated names are not real ones, so they move little.
GENERATED_PRIOR = 0.01
DECISION_PRIOR = 2.0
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
    return float(fit_confidence(inputs[:, :1], logits, is_right[best], GENERATED_PRIOR)[0])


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
    """Fits the weights of the precedents and the cues.

    The network and its confidence stay: people mostly decide on mistakes, from which they would learn to doubt every
    answer. Where only rejections are known, any other answer may be right.
    """
    found = [(verdicts[name], row) for name, row in zip(pairs.names.tolist(), pairs.concepts.tolist(), strict=True)]
    is_open = np.array([one.accepted is None and row not in one.rejected for one, row in found])
    is_right = np.array([row == one.accepted for one, row in found])
    may_be_none = np.bincount(pairs.names, is_right) == 0
    assert pairs.cues is not None
    scores, cue_weights = ranker.scores(pairs), np.zeros(pairs.cues.shape[1])
    used = np.flatnonzero((ranker.probabilities(pairs.names, scores) + is_right) @ pairs.cues >= MIN_CUE_MASS)
    table = hstack([csr_array(np.column_stack([pairs.features[key] for key in FEATURES])), pairs.cues[:, used]], "csr")
    # Raw scores look surer than they are, and a fit on them would stop before a convention is asserted.
    slope = ranker.confidence[1]
    fitted = fit_softmax(pairs.names, table * slope, scores * slope, is_right | is_open, may_be_none, DECISION_PRIOR)
    steps, cue_weights[used] = np.split(fitted, [len(FEATURES)])
    adjustments = {key: ranker.adjustments.get(key, 0) + step for key, step in zip(FEATURES, steps, strict=True)}
    return replace(ranker, adjustments=ranker.adjustments | adjustments, cue_weights=cue_weights)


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
