"""Links names to the targets of an index. It knows nothing of stores or models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.cache import Cache
from foodkg_store.decisions.decision import name_key
from foodkg_store.linking.candidates import candidates
from foodkg_store.linking.features import Pairs, compare
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.names.reading import Reader
from foodkg_store.linking.precedents import NOTHING, Precedents, cues
from foodkg_store.linking.queries import Queries, language_of
from foodkg_store.linking.ranker import Floats, Ranker, shipped_ranker
from foodkg_store.linking.scoring import Column, probabilities
from foodkg_store.linking.words import phrase_keys
from foodkg_store.numeric.ragged import best_of_groups, paired
from foodkg_store.numeric.threads import one_blas_thread, run_jobs
from foodkg_store.vocabulary.labels import Kind

# From here on, about nine links in ten are right.
THRESHOLD = 0.6
# Below this, the best candidate is not worth a person's look.
UNSURE_FLOOR = 0.15
NAMES_PER_BLOCK = 512
# About 20 MB.
MAX_REMEMBERED = 20_000


class Closeness(StrEnum):
    EXACT = "exact"
    CLOSE = "close"
    # The concept is broader than the name.
    BROAD = "broad"


class Link(NamedTuple):
    concept: NamedNode
    score: float
    # The label that matched, and a sentence on how.
    label: str
    evidence: str
    closeness: Closeness


@dataclass(frozen=True, eq=False)
class Linker:
    index: TargetIndex
    reader: Reader
    ranker: Ranker = field(default_factory=shipped_ranker)
    precedents: Precedents | None = None
    _remembered: Cache[tuple[Literal, int, int], list[Link]] = field(
        init=False, default_factory=lambda: Cache(MAX_REMEMBERED)
    )

    def link(self, texts: Sequence[Literal], k: int, column: Sequence[int] = ()) -> list[list[Link]]:
        """At most k candidates for each text, best first, whatever their score. `column` is from `concepts_of`."""
        among = hash(tuple(column))
        found = self._remembered.get_many(
            [(text, k, among) for text in texts], lambda keys: self._link_anew([key[0] for key in keys], k, column)
        )
        return [list(links) for links in found]

    def _link_anew(self, texts: list[Literal], k: int, column: Sequence[int]) -> list[list[Link]]:
        # Sorted names share their words, which a block looks up once.
        ordered = sorted(texts, key=str)
        found: dict[Literal, list[Link]] = {text: [] for text in ordered}

        def link_block(block: tuple[str, list[int]]) -> None:
            language, positions = block
            queries = Queries(self.index, self.reader, [ordered[at].value for at in positions], language)
            if (pairs := self._pairs(queries)) and len((pairs := self._without_refused(queries, pairs)).names):
                scores = probabilities(self.ranker, pairs, Column(column, self.index.places))
                best = best_of_groups(pairs.names, scores, k)
                links = self._links(queries, pairs.at(best), scores[best])
                for name, link in zip(pairs.names[best].tolist(), links, strict=True):
                    found[ordered[positions[name]]].append(link)

        blocks = list(self._blocks(ordered))
        with one_blas_thread() if len(blocks) > 1 else nullcontext():
            run_jobs(link_block, blocks, None)
        return [found[text] for text in texts]

    def concepts_of(self, column: Sequence[Literal]) -> list[int]:
        """The concepts that a column's names are linked to without doubt. They say what kind of thing it holds."""
        sure = (links[0] for links in self.link(column, 1) if links and links[0].score >= THRESHOLD)
        rows = {self.index.rows[link.concept.value] for link in sure}
        return sorted(row for row in rows if row < len(self.index.places))

    def evidence(self, texts: Sequence[Literal], hidden: Sequence[Sequence[int]]) -> Iterator[Pairs]:
        """To learn from: each name does without its hidden labels, and without its own decision."""
        for language, positions in self._blocks(texts):
            queries = Queries(self.index, self.reader, [texts[at].value for at in positions], language)
            if pairs := self._pairs(queries, [hidden[at] for at in positions]):
                yield pairs._replace(names=np.array(positions)[pairs.names])

    def _blocks(self, texts: Sequence[Literal]) -> Iterator[tuple[str, list[int]]]:
        """A language, and the positions of some texts in it."""
        by_language = defaultdict(list)
        for at, text in enumerate(texts):
            by_language[language_of(text, self.index, self.reader)].append(at)
        for language, positions in by_language.items():
            for first in range(0, len(positions), NAMES_PER_BLOCK):
                yield language, positions[first : first + NAMES_PER_BLOCK]

    def _pairs(self, queries: Queries, hidden: Sequence[Sequence[int]] = ()) -> Pairs | None:
        precedents, suggested = self.precedents, (np.empty(0, np.intp), np.empty(0, np.intp))
        if precedents:
            near, own = precedents.neighbours(queries.texts)
            suggested = precedents.suggested(near, np.full_like(own, -1) if hidden else own)
        names, labels = candidates(self.index, queries, suggested)
        if left_out := [(name, label) for name, labels in enumerate(hidden) for label in labels]:
            kept = ~np.isin(paired(names, labels), paired(*np.array(left_out).T))
            names, labels = names[kept], labels[kept]
        if not len(names):
            return None
        pairs = compare(self.index, queries, names, labels)
        if precedents:
            pairs.features.update(precedents.features(near, own, pairs))
            pairs = pairs._replace(cues=cues(self.index, queries, pairs))
        return pairs

    def _without_refused(self, queries: Queries, pairs: Pairs) -> Pairs:
        """Applies the decisions on these very names, and marks the accepted pairs."""
        if not self.precedents:
            return pairs
        kept, bounds = np.ones(len(pairs.names), bool), pairs.names.searchsorted(np.arange(len(queries.texts) + 1))
        for name, text in enumerate(queries.texts):
            if (at := self.precedents.by_name.get(name_key(text))) is not None:
                verdicts, own = self.precedents.verdicts[at], slice(*bounds[name : name + 2])
                pairs.features["accepted"][own] = pairs.concepts[own] == verdicts.accepted
                kept[own] = np.isin(pairs.concepts[own], list(verdicts.rejected), invert=True)
                kept[own] &= verdicts.accepted != NOTHING
        return pairs.at(np.flatnonzero(kept))

    def _links(self, queries: Queries, pairs: Pairs, scores: Floats) -> Iterator[Link]:
        features = pairs.features
        is_kind = (features["wordnet"] > 0) & (features["wordnet"] < 0.8) & (features["name_spelled"] < 0.99)
        is_same = (features["same_words"] > 0) | (
            np.minimum(features["name_spelled"], features["label_spelled"]) > 0.99
        )
        unweighed = phrase_keys([queries.names[name].unweighed for name in pairs.names.tolist()])
        is_same |= unweighed == self.index.lexical.words.keys[pairs.labels]
        is_synonym = (features["wordnet"] == 1) & (features["name_implied"] > 0.95)
        is_part = (features["label_implied"] > 0.85) | (features["votes_from_below"] > 0.2)
        is_part &= features["name_spelled"] < 0.9
        is_narrow_synonym = self.index.labels.kinds[pairs.labels] == Kind.NARROW
        closeness = np.select(
            [
                features["contradicts"] + features["replaces_word"] > 0,
                is_narrow_synonym,
                is_same | is_synonym,
                is_part | is_kind,
            ],
            [Closeness.CLOSE, Closeness.BROAD, Closeness.EXACT, Closeness.BROAD],
            Closeness.CLOSE,
        )
        reasons = {
            "A person accepted “{label}” for this name": features["accepted"] > 0,
            "The name is the label “{label}”": features["same_words"] > 0,
            "“{name}” contradicts the label “{label}”": features["contradicts"] > 0,
            "A person accepted “{label}” for a name like this": features.get("like_accepted", scores * 0) > 0.6,
            "“{name}” holds the words of the label “{label}”": features["label_spelled"] > 0.99,
            "“{head}” is a kind of “{label}” in WordNet": is_kind,
            "“{head}” is another name for “{label}” in WordNet": features["wordnet"] > 0,
            "“{name}” shares words with the label “{label}”": features["label_spelled"] > 0.2,
        }
        told = np.select(list(reasons.values()), list(reasons), "“{name}” is close in meaning to “{label}”")
        for at, name in enumerate(pairs.names.tolist()):
            label = self.index.labels.texts[pairs.labels[at]]
            evidence = told[at].format(name=queries.expanded[name], head=queries.names[name].head, label=label)
            concept = NamedNode(self.index.iris[pairs.concepts[at]])
            yield Link(concept, float(scores[at]), label, evidence, Closeness(closeness[at]))
