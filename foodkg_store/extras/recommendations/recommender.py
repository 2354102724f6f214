"""The trained model, and the profile that it makes of any thing."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pyoxigraph import BlankNode, Literal, NamedNode, Quad
from scipy.sparse import csr_array, diags_array

from foodkg_store.core.context import Context
from foodkg_store.core.model_files import SavedModel
from foodkg_store.core.terms import Term
from foodkg_store.extras.recommendations.catalogue import NEAR, WORD, name_words, ones
from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.extras.recommendations.signals import SOURCES_OF_MODELS, Profiles, Signals
from foodkg_store.numeric.bags import unit_rows
from foodkg_store.numeric.ridge import Table
from foodkg_store.prediction.naming import resources_named
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vectors.things import vectors_of
from foodkg_store.vocabulary.display import name_of


class Profile(NamedTuple):
    thing: Term
    # Rows of the model: what a user has now, or else the thing itself.
    rows: list[int]
    # For what has no rows: its attributes, as columns of the model.
    attributes: list[int]


class Recommender:
    def __init__(self, saved: SavedModel) -> None:
        self._saved, layout = saved, saved.json("catalogue")
        self.predicates = [NamedNode(name) for name in saved.settings["predicate"]]
        self.things: list[str] = layout["things"]
        self.rows = {cell: row for row, cell in enumerate(self.things)}
        self._users = {cell: row for row, cell in enumerate(layout["users"])}
        self._space_version, self.weights = layout["space"], saved.array("weights")
        self._rarity = saved.array("rarity")
        interactions = self._matrix("interactions", len(self._users), len(self.things))
        attributes = self._matrix("attributes", len(self.things), len(self._rarity))
        arrays = saved.array("factors"), saved.array("meanings"), saved.arrays("learned")
        sources, plan = SOURCES_OF_MODELS[saved.settings.get("model", "default")], Plan(**layout["plan"])
        self.signals = Signals(sources, layout["item_count"], interactions, attributes, *arrays, plan)
        self._shortlists = saved.arrays("shortlists")

    def _matrix(self, name: str, *shape: int) -> csr_array:
        return csr_array(
            tuple(np.array(self._saved.array(f"{name}_{part}")) for part in ("data", "indices", "indptr")), shape
        )

    @cached_property
    def attributes(self) -> list[tuple[str, str]]:
        return [(kind, value) for kind, value in self._saved.json("attributes")]

    @cached_property
    def universal(self) -> set[int]:
        """The attributes that every item has, which speak for none."""
        count = self.signals.item_count
        return set(np.flatnonzero(np.bincount(self.signals.attributes[:count].indices) == count).tolist())

    @cached_property
    def _columns(self) -> dict[tuple[str, str], int]:
        return {attribute: column for column, attribute in enumerate(self.attributes)}

    def profiles(self, context: Context, things: Sequence[Term]) -> list[Profile]:
        """A user's interactions are read as they are now, so a new user needs no training."""
        found = []
        for thing in resources_named(context, things):
            held = {
                self.rows.get(str(quad.object), -1) for one in self.predicates for quad in _stated(context, thing, one)
            }
            rows = sorted(held - {-1}) or ([self.rows[str(thing)]] if str(thing) in self.rows else [])
            found.append(Profile(thing, rows, [] if rows else sorted(set(self._attributes_of(context, thing)))))
        return found

    def shortlisted(self, profiles: Sequence[Profile]) -> Iterator[tuple[int, list[int], list[float]]]:
        """The position, best items and scores of each user who has the same items as in training."""
        trained = self.signals.interactions
        for at, (thing, rows, _) in enumerate(profiles if self._shortlists else ()):
            # A user who is also an item must not be offered to themselves.
            user = None if (cell := str(thing)) in self.rows else self._users.get(cell)
            if user is not None and rows == trained.indices[trained.indptr[user] : trained.indptr[user + 1]].tolist():
                yield at, self._shortlists["items"][user].tolist(), self._shortlists["scores"][user].tolist()

    def _attributes_of(self, context: Context, thing: Term) -> Iterator[int]:
        name = name_of(context, thing)
        keys = [(WORD, word) for words in name_words([name.value] if name else []) for word in words]
        for quad in _stated(context, thing, None):
            keys += [(f">{quad.predicate.value}", str(quad.object)), (NEAR, str(quad.object))]
        if isinstance(thing, Literal):
            keys += [(kind, str(thing)) for kind in self._kinds]
            # "Something with coconut" finds what is linked to the coconut.
            words = set(name_words([thing.value])[0])
            keys += [(NEAR, cell) for word in words for cell, own in self._named.get(word, ()) if own <= words]
        return (self._columns[key] for key in keys if key in self._columns)

    @cached_property
    def _kinds(self) -> set[str]:
        return {kind for kind, _ in self.attributes}

    @cached_property
    def _named(self) -> dict[str, list[tuple[str, set[str]]]]:
        """The things that are no items, each with the words of its names, under one of those words."""
        found: dict[str, list[tuple[str, set[str]]]] = {}
        has = self.signals.attributes
        for row in range(self.signals.item_count, len(self.things)):
            own = (self.attributes[column] for column in has.indices[has.indptr[row] : has.indptr[row + 1]])
            if words := {value for kind, value in own if kind == WORD}:
                found.setdefault(min(words), []).append((self.things[row], words))
        return found

    def as_arrays(self, context: Context, profiles: Sequence[Profile]) -> Profiles:
        def stacked(lists: list[list[int]], width: int) -> csr_array:
            owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
            return ones(owners, [one for some in lists for one in some], (len(lists), width))

        attributes = stacked([one.attributes for one in profiles], len(self._rarity))
        return Profiles(
            stacked([one.rows for one in profiles], len(self.things)),
            unit_rows(csr_array(attributes @ diags_array(self._rarity))) if attributes.nnz else attributes,
            self._meanings(context, profiles),
            np.array([self._users.get(str(one.thing), -1) for one in profiles], np.int64),
        )

    def _meanings(self, context: Context, profiles: Sequence[Profile]) -> Table:
        """Vectors of a later space cannot be set beside those that were stored."""
        meanings = np.zeros((len(profiles), self.signals.meanings.shape[1]))
        unseen = np.array([at for at, one in enumerate(profiles) if not one.rows], np.intp)
        if len(unseen) and (space := context.models.get(VECTORS)) and space.version == self._space_version:
            vectors, known = vectors_of(context, [profiles[at].thing for at in unseen])
            meanings[unseen[known]] = vectors.astype(float) @ self._saved.array("axes")
        return meanings


def _stated(context: Context, thing: Term, predicate: NamedNode | None) -> Iterable[Quad]:
    return context.user_quads(thing, predicate, None) if isinstance(thing, NamedNode | BlankNode) else ()
