"""Each row's concepts as a list that people can read, with the reason for each."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.extras.elaboration.channels import ANCESTOR, Channels, expand
from foodkg_store.extras.elaboration.features import CONCEPTS, WORDS, FeatureTable, concept_vectors
from foodkg_store.extras.elaboration.matching import Row, match_rows
from foodkg_store.extras.elaboration.options import Elaboration, ElaborationOptions, Feature
from foodkg_store.numeric.ragged import best_of_groups
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.scopes import is_in_use

REMARKED_WEIGHTS = 12


def elaborate(
    context: Context, rows: Sequence[Row], options: ElaborationOptions, targets: Sequence[Any] | None = None
) -> list[Elaboration]:
    """At most k features for each row. With targets, the weights are learned from the rows whose target is not None."""
    space, matched = context.model(VECTORS), match_rows(context, rows, options)
    channels = space.derived(Channels)
    weights = channels.defaults
    if targets is not None:
        if len(targets) != len(rows):
            raise BadInput(f"There are {len(rows):,} rows and {len(targets):,} targets.")
        # NaN, an empty cell of a data frame, differs from itself.
        known = [at for at, target in enumerate(targets) if target is not None and target == target]
        if len({targets[at] for at in known}) < 2:
            raise BadInput("Learning the weights needs rows with at least two different targets.")
        table = FeatureTable.fit(space, [matched[at] for at in known], [targets[at] for at in known], [WORDS, CONCEPTS])
        weights = np.array(list(table.channels.values()))
        moved = np.argsort(-np.abs(np.log(weights / channels.defaults)), kind="stable")[:REMARKED_WEIGHTS]
        learned = ", ".join(f"{channels.names[at]} {weights[at]:.2f}" for at in moved)
        if (weights == channels.defaults).all():
            progress.report("The features tell too little of the target to learn weights, so the defaults are kept.")
        else:
            progress.report(f"Learned weights: {learned}")
    concepts, entries, origins, matches = expand(space, matched)
    # The relations are those of the last training, and may lead to what was deleted or deprecated since.
    gone = [at for at in np.unique(entries.columns).tolist() if not is_in_use(context, NamedNode(concepts[at]))]
    entries = entries._replace(values=np.where(np.isin(entries.columns, gone), 0, entries.values))
    values = entries.values * weights[entries.channels]
    # Within each pair of a row and a concept, the heaviest entry comes first.
    order = np.lexsort([-values, entries.columns, entries.rows])
    order = order[values[order] > 0]
    starts = np.flatnonzero(np.diff((entries.rows * len(concepts) + entries.columns)[order], prepend=-1))
    heaviest, totals = order[starts], np.add.reduceat(values[order], starts).round(4)
    ranked = best_of_groups(entries.rows[heaviest], totals, options.k)
    label = cache(lambda concept: display_name(context, NamedNode(concept)))
    features: list[list[Feature]] = [[] for _ in rows]
    columns = (
        column[heaviest[ranked]].tolist() for column in (entries.rows, entries.columns, entries.channels, origins)
    )
    for row, column, channel, origin, total in zip(*columns, totals[ranked].tolist(), strict=True):
        concept, via, match = concepts[column], channels.names[channel], matches[origin]
        if via == match.channel and concept == match.concept:
            reason = match.reason
        else:
            source = label(match.concept)
            reason = f"above {source}" if via == ANCESTOR else f"{source} -[{via}]-> {label(concept)}"
        features[row].append(Feature(concept, label(concept), total, via, reason))
    placed = concept_vectors(space, entries.summed(weights)) if options.vectors else [None] * len(rows)
    return list(map(Elaboration, features, placed))
