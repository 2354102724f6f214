"""Draws up the labels that each name is compared with: by phrase, by word, by meaning, and up the hierarchy."""

import numpy as np

from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.queries import Queries
from foodkg_store.linking.words import phrase_keys
from foodkg_store.numeric.exact import Rows
from foodkg_store.numeric.joining import unit
from foodkg_store.numeric.ragged import best_of_rows, paired

BY_PHRASE, BY_WORDS, BY_HEAD_WORD, BY_MEANING, BY_HEAD_MEANING = 12, 16, 6, 14, 8
SPELLINGS, MIN_SPELLING, KIN_WEIGHT = 6, 0.35, 0.4
# The best few of each way bring their parents, and every concept its best labels.
WITH_PARENTS, MAX_PARENTS, OWN_LABELS = 4, 2, 1
# How far the search for a food's head leans towards foods.
FOOD_BIAS = 0.8
MAX_LABELS_FOR_LONG_NAMES = 10_000


def candidates(index: TargetIndex, queries: Queries, suggested: tuple[Rows, Rows]) -> tuple[Rows, Rows]:
    """Distinct pairs of a name and a label, sorted. `suggested` holds pairs of a name and a concept to include."""
    everyone, words = np.arange(len(queries.names)), queries.words
    joined = np.flatnonzero(queries.compounds >= 0)
    compounds = phrase_keys([index.lexical.words.stems[at] for at in queries.compounds[joined]])
    phrases = np.r_[queries.keys, words.keys, queries.kin_keys, compounds]
    asking, by_phrase = index.lexical.by_key.find(phrases, BY_PHRASE)
    askers = np.r_[everyone, everyone, queries.kin_owners, words.owners[joined]][asking]
    spellings = queries.spellings.copy()
    spellings.data *= (spellings.data > MIN_SPELLING) & (np.diff(index.postings.indptr) > 0)[spellings.indices]
    spellings.eliminate_zeros()
    similar = best_of_rows(spellings, SPELLINGS).power(2).maximum(KIN_WEIGHT * queries.kinship)
    leading = queries.weights * (queries.is_head | (words.positions == 0))
    by_words = best_of_rows(queries.bags(queries.weights) @ similar @ index.postings, BY_WORDS)
    by_head = best_of_rows(queries.bags(leading) @ similar @ index.postings, BY_HEAD_WORD)
    found = [(askers, by_phrase), by_words.nonzero(), by_head.nonzero()]
    best = [best_of_rows(by_words, WITH_PARENTS).nonzero()]
    if queries.meanings:
        lean = FOOD_BIAS * np.outer(queries.is_food, unit(queries.meanings.probe.direction[None])[0])
        # The search is the dearest step. A long name has words enough to be found by, and shares its head.
        is_searched = queries.is_short | (len(index.is_offered) < MAX_LABELS_FOR_LONG_NAMES)
        searched = np.flatnonzero(is_searched)
        nearest = index.nearest(unit(queries.vectors + lean / 2)[searched], BY_MEANING)
        heads = unit(queries.head_vectors + lean).round(4)
        # Rows as single values, which sort far faster.
        as_bytes = heads.view(f"V{heads[0].nbytes}").ravel()
        _, firsts, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
        found += [_pairs(searched, nearest), _pairs(everyone, index.nearest(heads[firsts], BY_HEAD_MEANING)[inverse])]
        best.append(_pairs(searched, nearest[:, :WITH_PARENTS]))

    names, labels = np.hstack(found).astype(np.int64)
    names, labels = names[index.is_offered[labels]], labels[index.is_offered[labels]]
    best_names, best_labels = np.hstack(best)
    child, parents = index.parents.find(index.labels.rows[best_labels].astype(np.int64), MAX_PARENTS)
    concepts = np.r_[index.labels.rows[labels], parents, suggested[1]]
    owners, own_labels = index.labels_in(queries.languages)[1].find(concepts, OWN_LABELS)
    names = np.r_[names, np.r_[names, best_names[child], suggested[0]][owners]]
    labels = np.r_[labels, own_labels]
    count = max(len(index.is_offered), 1)
    names, labels = np.divmod(np.unique((names * count + labels)[index.is_identity[labels]]), count)
    # To a French name, "pain" is the French label if there is one.
    is_native, phrases = index.labels_in(queries.languages)[0][labels], paired(names, index.lexical.words.keys[labels])
    is_kept = is_native | ~np.isin(phrases, phrases[is_native])
    return names[is_kept], labels[is_kept]


def _pairs(names: Rows, table: Rows) -> tuple[Rows, Rows]:
    return np.repeat(names, table.shape[1]), table.ravel()
