"""`link`: the concepts that things name, each with the probability that it is right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context, derived
from foodkg_store.core.errors import NotTrained
from foodkg_store.core.function import Answer
from foodkg_store.core.terms import Term
from foodkg_store.decisions.learning import link_decisions
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.learning import taught
from foodkg_store.linking.linker import THRESHOLD, UNSURE_FLOOR, Closeness, Link, Linker
from foodkg_store.linking.model import trained_linker
from foodkg_store.linking.names.reading import reader, texts_of
from foodkg_store.vectors.candidates import MAX_NEW_CONCEPTS
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vocabulary.current import current_labels
from foodkg_store.vocabulary.display import name_of
from foodkg_store.vocabulary.labels import Kind, Label
from foodkg_store.vocabulary.live import all_labels
from foodkg_store.vocabulary.scopes import concept_set, scope_members

__all__ = ["THRESHOLD", "UNSURE_FLOOR", "Closeness", "Link", "link", "link_answers", "target_index"]


def link(
    context: Context, things: Sequence[Term], scope: NamedNode | None, k: int, column: Sequence[Term] = ()
) -> list[list[Link]]:
    """At most k candidates for each thing, best first, whatever their score.

    `column` is a sample of the names that the things stand among. It settles which of several like concepts is meant.
    """
    among = _column_concepts(context, scope, tuple(texts_of(context, column))) if column else []
    return _linker(context, scope).link(texts_of(context, things), k, among)


def link_answers(context: Context, things: Sequence[Term], scope: NamedNode | None, k: int) -> list[list[Answer]]:
    return [[Answer(one.concept, one.score) for one in links] for links in link(context, things, scope, k)]


@derived
def target_index(context: Context, scope: NamedNode | None) -> TargetIndex:
    """The trained labels that the store still holds, and those that it has gained."""
    space, concepts, current = context.model(VECTORS), concept_set(context), current_labels(context)
    members = concepts if scope is None else set(scope_members(context, scope))
    fresh = members - space.rows.keys()
    if scope is None and len(fresh) > MAX_NEW_CONCEPTS:
        raise NotTrained(
            f"{len(fresh):,} concepts were added since training, and at most {MAX_NEW_CONCEPTS:,} can be linked to "
            f"without it. Run `{VECTORS.command}`."
        )
    index = space.derived(trained_linker).index
    is_offered = current.is_kept & np.fromiter(map(members.__contains__, space.iris), bool)[space.labels.rows]
    if not is_offered.all():
        index = replace(index, is_offered=is_offered)
    added = {iri: labels for iri, labels in current.added.items() if iri in members}
    added |= {iri: labels for iri in fresh - concepts if (labels := _labels_of(context, NamedNode(iri)))}
    return index.with_labels(added) if added else index


def _labels_of(context: Context, resource: NamedNode) -> list[Label]:
    if labels := all_labels(context, resource):
        return labels
    segment = name_of(context, resource, ())
    return [Label(Kind.SEGMENT, "", segment.value)] if segment else []


@derived
def _untaught_linker(context: Context, scope: NamedNode | None) -> Linker:
    trained = context.model(VECTORS).derived(trained_linker)
    return replace(trained, index=target_index(context, scope), reader=reader(context))


@derived
def _linker(context: Context, scope: NamedNode | None) -> Linker:
    return taught(_untaught_linker(context, scope), link_decisions(context))


@derived
def _column_concepts(context: Context, scope: NamedNode | None, column: tuple[Literal, ...]) -> list[int]:
    """Without the decisions, each of which would otherwise wait for the whole sample to be linked anew."""
    return _untaught_linker(context, scope).concepts_of(column)
