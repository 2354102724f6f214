"""The evidence for each pair of a name and a concept: from their words, their meanings and the hierarchy."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.names.name import Role
from foodkg_store.linking.queries import Queries, kinship
from foodkg_store.linking.words import UNTREATED, uncoded
from foodkg_store.numeric.exact import Rows, paired_products, reproducible_products
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.ragged import Multimap, best_of_groups, group_max, paired, spans
from foodkg_store.vocabulary.labels import Kind
from foodkg_store.vocabulary.spelling import folded, plain, stemmed

Columns: TypeAlias = dict[str, NDArray[Any]]

# Below these cosines, two words have nothing to do with each other: of their trigrams, and of their vectors.
UNRELATED_SPELLING, UNRELATED_MEANING = 0.3, 0.15
# Slips and endings leave a word's first letter alone, and prefixes do not: "chemical", "biochemical".
OTHER_INITIAL = 0.3
# From here on, spelling or WordNet vouches for a word.
VOUCHED = 0.55
ANCESTOR_STEPS, VOTE_DECAY, VOTE_SHARPNESS = 4, 0.7, 3.0
CONTEXT_STEPS, CONTEXT_LABELS = 3, 3
SHORT_LIST = (10, 200)


class Pairs(NamedTuple):
    """Sorted by name and concept. The label is the concept's that suits the name best."""

    names: Rows
    concepts: Rows
    labels: Rows
    features: Columns
    # A row for each pair, once there are decisions: see `Precedents.cues`.
    cues: csr_array | None = None

    def at(self, chosen: Rows) -> "Pairs":
        features = {key: values[chosen] for key, values in self.features.items()}
        cues = None if self.cues is None else self.cues[chosen]
        return Pairs(self.names[chosen], self.concepts[chosen], self.labels[chosen], features, cues)

    @classmethod
    def joined(cls, parts: "Sequence[Pairs]") -> "Pairs":
        names, concepts, labels = np.hstack([part[:3] for part in parts])
        features = {key: np.concatenate([part.features[key] for part in parts]) for key in parts[0].features}
        cues = None if parts[0].cues is None else vstack([part.cues for part in parts], "csr")
        return cls(names, concepts, labels, features, cues).at(np.argsort(names, kind="stable"))


def compare(index: TargetIndex, queries: Queries, names: Rows, labels: Rows) -> Pairs:
    columns = _of_words(index, queries, names, labels) | _of_texts(index, queries, names, labels)
    # The words of one phrase all match, wherever its spaces fall.
    for key, values in columns.items():
        if key.startswith(("label_", "name_", "head_")):
            values[columns["same_words"]] = not key.endswith("_left")
    columns["contradicts"] &= ~columns["same_words"]
    columns["replaces_word"] &= ~columns["same_words"] & ~columns["shares_state"] & (columns["wordnet"] == 0)
    # A plain sum chooses each concept's label, and gives the candidates their votes in the hierarchy.
    likeness = sum(columns[key] for key in ("name_implied", "spelling", "meaning", "same_words"))
    likeness += (columns["label_spelled"] + columns["label_implied"] + columns["wordnet"] - columns["foreign"]) / 2
    concepts = index.labels.rows[labels].astype(np.intp)
    keys = names * len(index.iris) + concepts
    best = best_of_groups(keys, likeness + 0.05 * columns["preferred"] + columns["exact"], 1)
    groups = keys[best].searchsorted(keys)
    features = {key: values[best].astype(float) for key, values in columns.items()}
    # A synonym may be loose, as "corn" is for soft wheat. The concept's own name says what it is.
    is_name = (index.labels.kinds[labels] <= Kind.LABEL) & ~columns["foreign"]
    is_name |= (group_max(groups, is_name, len(best)) == 0)[groups]
    for key in ("meaning", "label_implied", "name_implied"):
        features[f"own_{key}"] = group_max(groups, columns[key] * is_name, len(best))
    for key in ("meaning", "head_vouched"):
        features[key] = group_max(groups, columns[key], len(best))
    features["kinship"] = group_max(groups, columns["wordnet"], len(best))
    # The synonym "onion" does not make "onion (raw)" right for a fried one.
    opposed = group_max(groups, columns["opposed_state"] & columns["preferred"], len(best))
    features["contradicts"] = np.max([opposed, features.pop("opposed_state"), features["contradicts"]], axis=0)
    features["likeness"] = likeness[best] / 2
    pairs = Pairs(names[best], concepts[best], labels[best], features)
    features |= _of_hierarchy(index, pairs)
    features["edibility"] = (index.edibility[pairs.concepts] - 0.5) * bool(queries.meanings)
    features["organism"] = index.organisms[pairs.concepts]
    features["name_is_food"] = is_food = queries.is_food[pairs.names].astype(float)
    features["food_fit"] = is_food * np.tanh(6 * features["edibility"] - 0.6) / 2 * bool(queries.meanings)
    features["head_fit"] = is_food * np.maximum(features.pop("head_vouched"), features["kinship"])
    features["label_length"] = np.log1p(np.diff(index.lexical.words.offsets))[pairs.labels]
    features["name_length"] = np.log1p(np.diff(queries.words.offsets))[pairs.names]
    features["name_is_encoded"] = np.full(len(best), float(bool(queries.meanings)))
    # In a short list, no narrower concept can be the better one.
    features["index_size"] = np.full(len(best), np.log(np.clip(index.linkable_count, *SHORT_LIST) / SHORT_LIST[1]))
    features["parent"] = index.parents.first(pairs.concepts, -1)
    parents_labels = index.labels_in(queries.languages)[1].first(features["parent"], -1)
    features["parents_meaning"] = _of_meanings(queries, pairs.names, parents_labels)["meaning"]
    features["bias"] = np.ones(len(best))
    # For the rules of `scoring`.
    features["accepted"] = np.zeros(len(best))
    features["phrase"] = index.lexical.words.keys[pairs.labels] + columns["foreign"][best]
    return pairs


def _of_words(index: TargetIndex, queries: Queries, names: Rows, labels: Rows) -> Columns:
    """Sets each word of a name beside each word of a label. A *cell* is one such couple."""
    ours, theirs, count = queries.words, index.lexical.words, len(names)
    name_pairs, name_words = spans(ours.offsets[names], ours.offsets[names + 1])
    label_pairs, label_words = spans(theirs.offsets[labels], theirs.offsets[labels + 1])
    starts = name_pairs.searchsorted(np.arange(count + 1))
    in_label, in_name = spans(starts[label_pairs], starts[label_pairs + 1])
    our_cells, their_cells = name_words[in_name], label_words[in_label]

    our_ids, their_ids = ours.ids[our_cells], theirs.ids[their_cells]
    spelled, known, implied, wider = _word_likeness(index, queries, our_cells, their_ids)
    # One side writes as one word what the other writes as two: "ice cream", "cornmeal".
    is_compound = (queries.compounds[our_cells] == their_ids) | (queries.compounds[our_cells - 1] == their_ids)
    is_compound |= queries.word_keys[our_ids] == theirs.keys[labels][label_pairs][in_label]
    # "Skim milk" is skimmed, but nothing salted is salt.
    is_compound |= (queries.verbs[our_ids] == their_ids) & ~theirs.is_last[their_cells] & ~theirs.is_head[their_cells]
    spelled[is_compound] = known[is_compound] = implied[is_compound] = 1
    agrees = ours.is_denied[our_cells] == theirs.is_denied[their_cells]
    # Numbers are the same or they are not.
    is_void = ours.is_number[our_cells] & (spelled < 0.999)
    denied, spelled, implied = spelled * ~agrees, spelled * (agrees & ~is_void), implied * (agrees & ~is_void)
    name_wider = group_max(in_name[wider > 0], wider[wider > 0], len(name_words))
    # Most cells hold unrelated words.
    kept = np.flatnonzero(implied + denied)
    in_label, in_name, our_cells, their_cells = in_label[kept], in_name[kept], our_cells[kept], their_cells[kept]
    denied, spelled, implied = denied[kept], spelled[kept], implied[kept]
    # A clause is about something else: "with milk".
    known = np.minimum(known[kept], implied) * (queries.roles[our_cells] != Role.CLAUSE)

    def of_label_words(cells: NDArray[Any]) -> NDArray[Any]:
        return group_max(in_label, cells, len(label_words))

    def label_sum(values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(label_pairs, values, count)

    def name_sum(values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(name_pairs, values, count)

    def best(cells: NDArray[Any]) -> NDArray[Any]:
        return group_max(label_pairs[in_label], cells, count)

    label_spelled, label_implied = of_label_words(spelled), of_label_words(implied)
    name_spelled, name_implied = (group_max(in_name, cells, len(name_words)) for cells in (spelled, implied))
    label_shares, label_rarity = index.lexical.shares[label_words], index.lexical.rarity[theirs.ids[label_words]]
    name_shares = queries.weights[name_words] / name_sum(queries.weights[name_words])[name_pairs]
    is_aside, is_core = theirs.is_aside[label_words], queries.is_core[name_words]
    in_context = _in_context(index, queries, index.labels.rows[labels], name_pairs, ours.ids[name_words])
    name_covered = np.max([name_spelled, name_wider, in_context], axis=0)
    other_numbers = label_sum(theirs.is_number[label_words] & (label_spelled == 0)) * name_sum(
        ours.is_number[name_words] & (name_spelled == 0)
    )
    is_denied = label_sum((of_label_words(denied) > 0.25) & (label_spelled < 0.9)) > 0
    is_head, is_noun = queries.is_head[our_cells], theirs.is_last[their_cells] | theirs.is_head[their_cells]
    label_left = label_sum(of_label_words(known) < VOUCHED)
    name_known = np.maximum(group_max(in_name, known, len(name_words)), name_wider)
    name_left = name_sum((name_known < VOUCHED) & (queries.roles[name_words] <= Role.NOTE))
    is_vouched, is_phrase = label_left == 0, np.diff(theirs.offsets)[labels] > 1
    near_head = name_shares * queries.near_head[name_words] * is_core
    return {
        "label_spelled": label_sum(label_shares * label_spelled),
        "label_implied": label_sum(label_shares * label_implied),
        "label_rarest_left": group_max(label_pairs, label_rarity * (1 - label_implied) * ~is_aside, count),
        "label_words_left": np.log1p(label_sum((1 - label_spelled) * ~is_aside)),
        "label_first": best(implied * (theirs.positions[their_cells] == 0)),
        "name_spelled": name_sum(name_shares * name_spelled),
        "name_implied": name_sum(name_shares * name_implied),
        "name_rarest_left": group_max(name_pairs, queries.rarity[name_words] * (1 - name_implied) * is_core, count),
        "name_covered": name_sum(name_shares * name_covered),
        "name_food_left": np.log1p(name_sum(ours.is_food[name_words] * (1 - name_covered) * is_core)),
        "head_covered": group_max(name_pairs, name_covered * queries.is_head[name_words], count),
        "name_first": best(implied * (ours.positions[our_cells] == 0)),
        "label_noun": best(known * is_noun),
        "name_near_head": name_sum(near_head * name_covered) / np.maximum(name_sum(near_head), 1e-6),
        "same_head": best(implied * is_head * is_noun),
        "head_is_noun": best(spelled * is_head * is_noun),
        "kind_is_noun": best(known * (spelled < 0.5) * is_head * is_noun),
        "ingredient_is_noun": best(spelled * ours.is_food[our_cells] * ~queries.in_head[our_cells] * is_noun),
        "narrows_head": best(spelled * is_head) * is_vouched * is_phrase,
        "head_vouched": best(spelled * is_head * is_noun) * is_vouched,
        "shared_rarity": np.log1p(label_sum(label_spelled * label_rarity)),
        # Dissolved solids are not suspended solids, however alike the two sound.
        "replaces_word": is_phrase & (label_left == 1) & (name_left == 1) & (best(spelled) > VOUCHED),
        "contradicts": is_denied | (other_numbers > 0),
    }


def _in_context(index: TargetIndex, queries: Queries, concepts: NDArray[Any], pairs: Rows, ids: NDArray[Any]) -> Rows:
    """For each word of a name, whether a label of the pair's concept or of a near ancestor holds it."""
    distinct, inverse = np.unique(concepts, return_inverse=True)
    below, ancestors, _ = index.ancestors(distinct.astype(np.intp), CONTEXT_STEPS)
    owners = np.r_[np.arange(len(distinct)), below]
    at, labels = index.labels_in(queries.languages)[1].find(np.r_[distinct, ancestors], CONTEXT_LABELS)
    words = index.lexical.words
    of_label, held = spans(words.offsets[labels], words.offsets[labels + 1])
    # The last place of each table takes the words that the other side lacks.
    ours = np.full(len(words.stems) + 1, -1)
    ours[queries.known] = np.arange(len(queries.known))
    is_held = np.zeros((len(distinct), len(queries.known) + 1), bool)
    is_held[owners[at][of_label], ours[words.ids[held]]] = True
    return np.asarray(is_held[inverse[pairs], ids])


def _word_likeness(
    index: TargetIndex, queries: Queries, our_words: Rows, theirs: NDArray[np.int32]
) -> tuple[NDArray[Any], ...]:
    """For each couple of words, from 0 to 1: how alike they are spelled; how far the name's bears out the label's, by
    spelling or WordNet, and also by meaning; and how far the label's bears out the name's, as "pecan" does "nut"."""
    stems = index.lexical.words.stems
    is_used = np.zeros(len(stems), bool)
    is_used[theirs] = True
    used = np.flatnonzero(is_used)
    columns = (np.cumsum(is_used) - 1)[theirs]
    cells = queries.words.ids[our_words] * len(used) + columns
    spelled = _above(queries.spellings[:, used].toarray().take(cells), UNRELATED_SPELLING)
    our_initials, their_initials = np.array(queries.words.stems, "U1"), np.array([stems[at] for at in used], "U1")
    spelled *= np.where(np.equal.outer(our_initials, their_initials).take(cells), 1, OTHER_INITIAL)
    known = implied = np.maximum(spelled**0.5, queries.kinship[:, used].toarray().take(cells))
    if meanings := queries.meanings:
        cosines = reproducible_products(queries.word_vectors, index.word_vectors(meanings, used))
        cosines = cosines.take(queries.words.forms[our_words] * len(used) + columns)
        implied = np.maximum(implied, _above(meanings.probe.above_chance(cosines), UNRELATED_MEANING))
    wider = kinship([stems[at] for at in used.tolist()], queries.words.numbers).T.toarray().take(cells)
    return spelled, known, implied, wider


def _above(cosines: NDArray[Any], floor: float) -> NDArray[Any]:
    return np.asarray(np.clip((cosines - floor) / (1 - floor), 0, 1).round(5))


def _of_texts(index: TargetIndex, queries: Queries, names: Rows, labels: Rows) -> Columns:
    words, is_native = index.lexical.words, index.labels_in(queries.languages)[0][labels]
    distinct, inverse = np.unique(labels, return_inverse=True)
    texts = [uncoded(index.labels.texts[at]) for at in distinct.tolist()]
    # With and without spaces, since "rain forest" is also written as one word.
    name_trigrams, label_trigrams = (
        index.lexical.spellings.weighted([f"{stems} {stems.replace(' ', '')}" for stems in stemmed(group)])
        for group in (queries.expanded, texts)
    )
    order = np.argsort(-queries.kin_strengths, kind="stable")
    kin = Multimap.of(paired(queries.kin_owners, queries.kin_keys)[order], queries.kin_strengths[order])
    # "Raisin" in French is not the English label "raisin".
    is_own = index.labels_in(queries.languages[:1])[0][labels]
    as_written = (words.keys[labels] == queries.keys[names]) & (is_own | (len(queries.languages) == 1))
    same_words = as_written | (words.keys[labels] == queries.words.keys[names])
    is_preferred, is_coded = index.labels.kinds[labels] <= Kind.LABEL, words.is_coded[labels]
    name_states, label_states = queries.words.states[names], words.states[labels]
    lacked, added = name_states & ~label_states, label_states & ~name_states
    columns: Columns = {
        "spelling": (name_trigrams[names] * label_trigrams[inverse]).sum(axis=1),
        "same_words": same_words,
        "wordnet": np.max(
            [kin.first(paired(names, keys[labels]), 0) for keys in (words.keys, words.bare_keys)], axis=0
        ),
        "preferred": is_preferred & ~is_coded,
        "foreign": ~is_native,
        "opposed_state": (lacked != 0) & (added != 0) & (lacked | added != UNTREATED),
        "adds_state": added & ~int(UNTREATED) != 0,
        "shares_state": name_states & label_states != 0,
        **_of_meanings(queries, names, labels),
    }
    # A preferred label in another language counts only where the name's own has none like it.
    has_own = group_max(names, same_words & is_own, len(queries.names))[names] > 0
    columns["exact"] = np.zeros(len(names))
    for at in np.flatnonzero(same_words & is_preferred & (is_own | ~has_own)).tolist():
        asked = queries.texts if is_own[at] else queries.readable
        columns["exact"][at] = _exactness(asked[names[at]], texts[inverse[at]])
    # A label from another list, with its code, yields to the vocabulary's own.
    columns["exact"][is_coded] /= 4
    if queries.meanings:
        # Also for a label in a language that the encoder has not read.
        columns["meaning"][same_words & (columns["meaning"] == 0)] = 1
    return columns


def _of_meanings(queries: Queries, names: Rows, labels: Rows) -> Columns:
    """Zeros for a label that the encoder has not read, and for -1."""
    if not (meanings := queries.meanings):
        return {"meaning": np.zeros(len(names)), "commonness": np.zeros(len(names))}
    distinct, inverse = np.unique(labels, return_inverse=True)
    vectors, probe = meanings.of(distinct), meanings.probe
    cosines = paired_products(queries.vectors, names, vectors, inverse)
    return {
        "meaning": (probe.above_chance(cosines) * (cosines != 0)).astype(float),
        # A label that is near to every noun is near to this name for no good reason.
        "commonness": 3 * np.vecdot(vectors, unit(probe.mean[None]))[inverse],
    }


def _exactness(name: str, label: str) -> int:
    """2 if they differ only in case, 1 if also in accents or punctuation, and else 0."""
    return (plain(name) == plain(label)) + (len(set(folded([name, label]))) == 1)


def _agreement(index: TargetIndex, pairs: Pairs, votes: NDArray[Any]) -> NDArray[Any]:
    """The cosine of each candidate's place with the mean place of its name's candidates, weighted by their votes."""
    agreement = np.zeros(len(votes))
    # Concepts that were added since training have no place.
    placed = np.flatnonzero(pairs.concepts < len(index.places))
    names, concepts = pairs.names[placed], pairs.concepts[placed]
    weights = csr_array((votes[placed].astype(np.float32), (names, concepts)), (pairs.names[-1] + 1, len(index.places)))
    agreement[placed] = paired_products(unit(weights @ index.places), names, index.places, concepts)
    return agreement


def _of_hierarchy(index: TargetIndex, pairs: Pairs) -> Columns:
    """Candidates vote for their ancestors, their descendants and their neighbours in the trained space."""
    count, features = len(pairs.names), pairs.features
    votes = np.exp(2 * VOTE_SHARPNESS * features["likeness"])
    votes /= np.bincount(pairs.names, votes)[pairs.names]
    below, ancestors, distances = index.ancestors(pairs.concepts, ANCESTOR_STEPS)
    keys = pairs.names[below] * len(index.iris) + ancestors
    above = Multimap(pairs.names * len(index.iris) + pairs.concepts, np.arange(count)).first(keys, -1)
    below, above, distances = below[above >= 0], above[above >= 0], distances[above >= 0]
    by_ancestor = group_max(below, (features["name_spelled"] * features["label_spelled"])[above], count)
    return {
        "agreement": _agreement(index, pairs, votes),
        "under_kin": group_max(below, features["kinship"][above], count),
        "votes_from_below": np.bincount(above, votes[below] * VOTE_DECAY**distances, count),
        "votes_from_above": np.bincount(below, votes[above], count),
        "gain_on_ancestors": features["name_spelled"] - by_ancestor,
        "children": np.log1p(index.child_counts[pairs.concepts]),
    }
