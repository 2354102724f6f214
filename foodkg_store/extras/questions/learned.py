"""Answers as examples taught: by a path from a topic entity, with a weight for each wording and trait of a path."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from foodkg_store.extras.questions.forms import Form, Join, Not, Query, Step, Things
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.model import PathWeights
from foodkg_store.extras.questions.names import Mention
from foodkg_store.extras.questions.words import AUXILIARIES, FILLERS, GRAMMAR, NEGATIONS, Word, words_of
from foodkg_store.numeric.paths.graph import Flags, Numbers
from foodkg_store.numeric.paths.relation_paths import MOST_HOPS, NO_STEP
from foodkg_store.numeric.softmax import Floats, softmax

# A trait is a relation in a role: anywhere, last, first, or at one place of a path of one length. So is the length.
ANYWHERE, LAST, FIRST, LENGTH = range(4)
ROLES = LENGTH + MOST_HOPS + MOST_HOPS**2
NEAR_WORDS = 4
MAX_TOPICS = 4
# In logits, before any example. For the topic: each word of its name, and a name written just as in the graph.
NAME_WORD, AS_WRITTEN, TOPIC_MARGIN = 4.0, 4.0, 5.0
# For the path: each word that names one of its steps, each hop after the first, and a last step that this thing lacks.
COVERED, HOP, ABSENT = 4.0, -2.6, -1.5
# The examples must have held this share of the question's pairs of words.
LEAST_KNOWN = 0.7


class Topic(NamedTuple):
    """One named thing, and the paths from it."""

    mention: Mention
    # The question, with "#" for the name.
    words: list[Word]
    paths: Numbers
    exists: Flags
    priors: Floats

    def features(self) -> list[str]:
        stems = [word.stem for word in self.words]
        edged, place = ["^", *stems, "$"], stems.index("#")
        features = [*stems, *map(" ".join, pairwise(edged))]
        features += map(" ".join, zip(edged, edged[1:], edged[2:], strict=False))
        features += [f"{stem}@{max(-NEAR_WORDS, min(NEAR_WORDS, at - place))}" for at, stem in enumerate(stems)]
        return list(dict.fromkeys(features))


class Taught(NamedTuple):
    query: Query
    confidence: float
    # Whether the examples held this very wording.
    is_familiar: bool


def topics_of(lexicon: Lexicon, question: str) -> list[Topic]:
    def score(one: Mention) -> float:
        own = sum(NAME_WORD if word.text not in GRAMMAR else 1 for word in words[one.start : one.end])
        return own + AS_WRITTEN * (one.name in question) * (1 if one.name != one.name.lower() else 0.5)

    words, topics, best = words_of(question), list[Topic](), dict[tuple[int, int], Mention]()
    mentions = sorted(lexicon.names.mentions(words), key=score, reverse=True)
    for one in mentions:
        best.setdefault((one.node, one.start), one)
    for one in list(best.values())[:MAX_TOPICS]:
        masked = [*words[: one.start], Word("#", "#", "#"), *words[one.end :]]
        # No path says a negation, a choice or a comparison.
        is_plain = (NEGATIONS | {"or", "than"}).isdisjoint(word.text for word in masked)
        paths, exists = lexicon.index.paths_from(one.node)
        if is_plain and score(one) > score(mentions[0]) - TOPIC_MARGIN and len(paths):
            priors = score(one) + HOP * ((paths != NO_STEP).sum(axis=1) - 1) + ABSENT * ~exists
            for word in (word for word in masked if word.text not in GRAMMAR | {"#"}):
                named = Step.union(sense.step for sense in lexicon.senses((word.bare,)))
                priors += COVERED * np.isin(paths, named.relations + named.back.relations).any(axis=1)
            topics.append(Topic(one, masked, paths, exists, priors))
    return topics


def traits_of(paths: Numbers, relation_count: int) -> Numbers:
    """Each as `role * relation_count + relation`, or -1."""
    hops = (paths != NO_STEP).sum(axis=1, keepdims=True)
    placed = LENGTH + MOST_HOPS * hops + np.arange(MOST_HOPS)
    steps = np.where(np.tile(paths, 2) == NO_STEP, -1, np.c_[paths, placed * relation_count + paths])
    last = LAST * relation_count + np.take_along_axis(paths, hops - 1, axis=1)
    return np.asarray(np.c_[steps, last, FIRST * relation_count + paths[:, 0], (LENGTH + hops - 1) * relation_count])


def trait_names(predicates: Sequence[str]) -> list[tuple[int, str]]:
    """As a model holds them, so that they outlive the predicates' numbers."""
    steps, lengths = [way + name for name in predicates for way in "><"], range(LENGTH, LENGTH + MOST_HOPS)
    return [(role, "" if role in lengths else step) for role in range(ROLES) for step in steps]


class PathRanker:
    def __init__(self, model: PathWeights, lexicon: Lexicon) -> None:
        self._model, self._lexicon, self._relation_count = model, lexicon, lexicon.index.graph.relation_count
        # For each trait, its column of the weights; -1 if it has none, and for the padding.
        self._columns = np.array([*(model.traits.get(name, -1) for name in trait_names(lexicon.index.predicates)), -1])

    def best(self, question: str) -> Taught | None:
        """None unless the examples held every content word around the name, and each step of the best path."""
        topics = [one for one in topics_of(self._lexicon, question) if self._knows(one.words)]
        if not topics:
            return None
        scores = [self._scores(one) for one in topics]
        topic, own = max(zip(topics, scores, strict=True), key=lambda pair: pair[1].max())
        path = topic.paths[own.argmax()]
        traits = traits_of(path[None], self._relation_count)[0]
        if (self._columns[traits[traits >= 0]] < 0).any():
            return None
        form: Form = (start := Things(topic.mention.name, frozenset([topic.mention.node])))
        for hop, relation in enumerate(path[path != NO_STEP].tolist()):
            form = Join(Step((relation,)), form)
            form = form & Not(start) if hop and not self._lexicon.index.is_empty(form & start) else form
        is_familiar = all(name in self._model.features for name in topic.features() if "@" not in name)
        return Taught(Query("list", form), float(softmax(np.hstack(scores)).max()), is_familiar)

    def _knows(self, words: list[Word]) -> bool:
        known, idle = self._model.features, FILLERS - {"when", "where", "how"}
        pairs = [" ".join(pair) in known for pair in pairwise(["^", *(word.stem for word in words), "$"])]
        has_wording = sum(pairs) >= LEAST_KNOWN * len(pairs) and (pairs[0] or words[0].text not in AUXILIARIES)
        return has_wording and all(word.text in idle or word.stem in known for word in words)

    def _scores(self, topic: Topic) -> Floats:
        rows = [self._model.features[name] for name in topic.features() if name in self._model.features]
        weights = np.append(self._model.weights[rows].sum(axis=0, dtype=np.float64), 0)
        columns = self._columns[traits_of(topic.paths, self._relation_count)]
        return np.asarray(topic.priors + weights[columns].sum(axis=1))
