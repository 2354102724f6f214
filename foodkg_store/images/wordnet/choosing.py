"""Weighs the senses of a thing's names against what surrounds the thing."""

from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foodkg_store.images.wordnet.model import Synset, WordNet, name_keys
from foodkg_store.images.wordnet.usage import Usage
from foodkg_store.numeric.encoder import Encoder
from foodkg_store.numeric.softmax import softmax
from foodkg_store.vocabulary.spelling import plain, stemmed

# Log-odds for each piece of evidence.
MAIN_NAME = 2.0
EACH_NAME = 2.0
SAME_SPELLING = 1.0
RARER_SENSE = -1.0
OTHER_CASE = -1.5
UNDER_ITS_KIND = 2.5
SHARED_WORDS = 1.0
MEANING = 16.0
# For a food sense, when all that surrounds the thing can be food, or nothing does.
FOOD = 2.5

DEFINITION_WORDS = 14
ANCESTOR_LEVELS = 5
MIN_WORD_LETTERS = 4


class Sense(NamedTuple):
    synset: Synset
    # What the names alone say for it.
    evidence: float


def senses_of(wordnet: WordNet, names: Sequence[str]) -> list[Sense]:
    evidence: dict[str, float] = {}
    keys = name_keys(names)
    for name, key in zip(names, keys, strict=True):
        for synset_id, lemma, place in wordnet.senses(key) if key else ():
            # "Oats" may be more than one oat, but "oat" is not "oats", and "us" is no plural.
            is_same = lemma == plain(name)
            if is_same or (len(lemma) <= len(name) + 1 and len(key) > 2):
                own = MAIN_NAME * (key == keys[0]) + SAME_SPELLING * is_same + RARER_SENSE * log(1 + place)
                evidence[synset_id] = max(own, evidence.get(synset_id, own))
    senses = []
    for synset in wordnet.all(sorted(evidence)):
        matched = [(name, key) for name, key in zip(synset.names, name_keys(synset.names), strict=True) if key in keys]
        # Labels are often capitalised for style, so a capital says little for a proper noun, and its absence much.
        is_proper = all(name[0].isupper() for name, _ in matched)
        case = OTHER_CASE * (2 if names[0].islower() else 1) if is_proper else 0
        senses.append(Sense(synset, evidence[synset.id] + EACH_NAME * len({key for _, key in matched}) + case))
    return senses


def probabilities(
    wordnet: WordNet, encoder: Encoder | None, cases: Sequence[tuple[Usage, list[Sense]]]
) -> list[NDArray[np.float64]]:
    """For each case, the chance of each of its senses."""
    open_cases = [(usage, senses) for usage, senses in cases if len(senses) > 1 and _surroundings(usage)]
    texts = {_surroundings(usage): None for usage, _ in open_cases}
    texts |= {_description(wordnet, sense.synset): None for _, senses in open_cases for sense in senses}
    vectors = dict(zip(texts, encoder.encode(list(texts)), strict=True)) if encoder and texts else {}
    chances = []
    for usage, senses in cases:
        odds = np.array([sense.evidence for sense in senses])
        around = _surroundings(usage)
        if any(is_food := [sense.synset.is_food for sense in senses]):
            odds += FOOD * _food_share(wordnet, usage) * np.array(is_food)
        if around and len(senses) > 1:
            odds += [_overlap(wordnet, usage, sense.synset) for sense in senses]
            if vectors:
                odds += [MEANING * float(vectors[around] @ vectors[_description(wordnet, s.synset)]) for s in senses]
        chances.append(np.asarray(softmax(odds) if senses else odds, np.float64))
    return chances


def _food_share(wordnet: WordNet, usage: Usage) -> float:
    keys = name_keys([name.partition(",")[0] for name in usage.kinds + usage.neighbours])
    known = [senses for key in keys if (senses := wordnet.all([sense[0] for sense in wordnet.senses(key)]))]
    if not known:
        return 0 if keys else 1
    return sum(any(synset.is_food for synset in senses) for senses in known) / len(known)


def _surroundings(usage: Usage) -> str:
    return plain(", ".join(usage.kinds + usage.neighbours))


def _description(wordnet: WordNet, synset: Synset) -> str:
    kinds = [parent.names[0] for parent in wordnet.all(synset.hypernyms)]
    return plain(f"{', '.join(synset.names[:2] + kinds)}: {' '.join(synset.definition.split()[:DEFINITION_WORDS])}")


def _overlap(wordnet: WordNet, usage: Usage, synset: Synset) -> float:
    above: list[str] = []
    level = [synset]
    for _ in range(ANCESTOR_LEVELS):
        level = wordnet.all([parent for member in level for parent in member.hypernyms])
        above += [name for member in level for name in member.names]
    is_under = not set(name_keys(above)).isdisjoint(name_keys(usage.kinds))
    shared = _words([synset.definition, *synset.names, *above]) & _words(usage.kinds + usage.neighbours)
    return UNDER_ITS_KIND * is_under + SHARED_WORDS * sqrt(len(shared - _words(usage.names[:1])))


def _words(texts: Sequence[str]) -> set[str]:
    return {word for text in stemmed(texts) for word in text.split() if len(word) >= MIN_WORD_LETTERS}
