"""The concepts' labels as they are now, held as their difference from those that were trained."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal

from foodkg_store.core.changes import ANYTHING
from foodkg_store.core.context import Context, derived
from foodkg_store.vocabulary.bulk import UserGraphs
from foodkg_store.vocabulary.labels import Kind, Label, closest, text_keys
from foodkg_store.vocabulary.reading import read_labels
from foodkg_store.vocabulary.scopes import concept_iris, concept_set
from foodkg_store.vocabulary.trained import TRAINED, TrainedVocabulary
from foodkg_store.vocabulary.writes import LABEL_PATTERNS, LITERAL_FORM_PATTERN, changes_since_training, relabelled


@dataclass(frozen=True, eq=False)
class CurrentLabels:
    # Without a model, every label counts as added.
    trained: TrainedVocabulary | None
    concepts: Set[str]
    # For each trained label, whether its concept is still a concept and still has it.
    is_kept: NDArray[np.bool_]
    # The labels that the model lacks, of trained and of new concepts.
    added: dict[str, list[Label]]

    @classmethod
    def as_trained(cls, trained: TrainedVocabulary) -> "CurrentLabels":
        return cls(trained, trained.rows.keys(), np.ones(len(trained.label_index.keys), bool), {})

    def of(self, concept: str) -> list[Label]:
        """The best kind first."""
        kept = []
        if self.trained and concept in self.trained.rows:
            labels = self.trained.labels
            kept = [labels[at] for at in labels.positions(self.trained.rows[concept]) if self.is_kept[at]]
        return sorted(kept + self.added.get(concept, []))

    def named(self, texts: Sequence[Literal]) -> list[list[str]]:
        """For each text, the concepts whose label it is: by kind of label, then the best linked."""
        trained, values = self.trained, [text.value for text in texts]
        found = [list(self._added_by_key.get(key, ())) for key in text_keys(values).tolist()]
        if trained:
            for pairs, positions in zip(found, trained.label_index.find(values), strict=True):
                kept = (at for at in positions if self.is_kept[at])
                pairs[:0] = [(trained.iris[trained.labels.rows[at]], trained.labels[at]) for at in kept]
        return [self._best_first(text, pairs) for text, pairs in zip(texts, found, strict=True)]

    def changed(self, texts: Sequence[Literal]) -> list[Literal]:
        """Those that are spelled like a label that has come or gone. The others name what they named at training."""
        if not self._changed_keys:
            return []
        keys = text_keys([text.value for text in texts]).tolist()
        return [text for text, key in zip(texts, keys, strict=True) if key in self._changed_keys]

    @cached_property
    def _changed_keys(self) -> set[int]:
        keys = set(self._added_by_key)
        if self.trained and not self.is_kept.all():
            index = self.trained.label_index
            keys.update(index.keys[~self.is_kept[index.positions]].tolist())
        return keys

    @cached_property
    def _added_by_key(self) -> dict[int, list[tuple[str, Label]]]:
        pairs = [(concept, label) for concept in sorted(self.added) for label in self.added[concept]]
        by_key = defaultdict(list)
        for pair, key in zip(pairs, text_keys([label.text for _, label in pairs]).tolist(), strict=True):
            by_key[key].append(pair)
        return by_key

    def _best_first(self, text: Literal, pairs: list[tuple[str, Label]]) -> list[str]:
        if len(pairs) > 1:
            usual = self.trained.languages if self.trained else ["en"]
            languages = [text.language] if text.language else usual
            pairs = [pairs[at] for at in closest(text.value, languages, [label for _, label in pairs])]
            pairs.sort(key=lambda pair: (pair[1].kind, -self._degree(pair[0])))
        return list(dict.fromkeys(concept for concept, _ in pairs))

    def _degree(self, concept: str) -> int:
        trained = self.trained
        return int(trained.degrees[trained.rows[concept]]) if trained and concept in trained.rows else 0


@derived
def current_labels(context: Context) -> CurrentLabels:
    """Only the concepts that writes have touched are read. It stays the same object while nothing differs."""
    trained, concepts = context.models.get(TRAINED), concept_set(context)
    graphs = UserGraphs(context.reading(*LABEL_PATTERNS, LITERAL_FORM_PATTERN))
    before: CurrentLabels
    if context.previous:
        before, changes = context.previous
    elif trained:
        before = CurrentLabels.as_trained(trained)
        changes = changes_since_training(context, trained.iris, trained.writes)
    else:
        before, changes = CurrentLabels(None, set(), np.ones(0, bool), {}), {ANYTHING}
    come_or_gone = set() if concepts is before.concepts else concepts ^ before.concepts
    touched = relabelled(graphs, changes, concept_iris(context)) | come_or_gone
    after = _reread(before, concepts, sorted(touched), graphs)
    is_same = not come_or_gone and after.added == before.added and np.array_equal(after.is_kept, before.is_kept)
    return before if is_same else after


def _reread(before: CurrentLabels, concepts: Set[str], touched: list[str], graphs: UserGraphs) -> CurrentLabels:
    if not touched:
        return before
    now = read_labels(graphs, {f"<{concept}>": row for row, concept in enumerate(touched) if concept in concepts})
    unmatched = dict.fromkeys(now.entries(touched))
    is_kept = before.is_kept.copy()
    if trained := before.trained:
        rows = [trained.rows[concept] for concept in touched if concept in trained.rows]
        positions = np.flatnonzero(np.isin(trained.labels.rows, rows))
        old = trained.labels.entries(trained.iris, positions)
        is_kept[positions] = [entry in unmatched for entry in old]
        for entry in old:
            unmatched.pop(entry, None)
    added = {concept: before.added[concept] for concept in before.added.keys() - touched}
    for concept, kind, language, text in unmatched:
        added.setdefault(concept, []).append(Label(Kind(kind), language, text))
    return CurrentLabels(trained, concepts, is_kept, added)
