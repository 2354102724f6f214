"""`whyRecommended`: the evidence for an item, in words."""

from collections.abc import Sequence

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term
from foodkg_store.extras.recommendations.catalogue import NEAR
from foodkg_store.extras.recommendations.model import RECOMMENDATIONS
from foodkg_store.extras.recommendations.ranking import probabilities
from foodkg_store.extras.recommendations.recommender import Profile, Recommender
from foodkg_store.prediction.naming import predicate_words, resources_named
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.scopes import is_in_use
from foodkg_store.vocabulary.statements import own_name

SHOWN_ATTRIBUTES = 3
CLOSE_IN_MEANING = 0.5


def reasons(context: Context, things: Sequence[Term], items: Sequence[Term]) -> list[str | None]:
    model = context.model(RECOMMENDATIONS)
    found: list[str | None] = []
    for profile, item in zip(model.profiles(context, things), resources_named(context, items), strict=True):
        row = model.rows.get(str(item))
        is_offered = isinstance(item, NamedNode) and row not in profile.rows and is_in_use(context, item)
        reason = _Explanation(context, model, profile, row).text() if is_offered and row is not None else ""
        found.append(f"because {reason}" if reason else None)
    return found


class _Explanation:
    def __init__(self, context: Context, model: Recommender, profile: Profile, row: int) -> None:
        self._context, self._model, self._signals = context, model, model.signals
        self._profile, self._row = profile, row

    def text(self) -> str:
        strongest = "; and ".join(filter(None, [self._co_occurrence(), self._shared_attributes()]))
        return strongest or self._similar_meaning() or self._popularity() or self._probability()

    def _probability(self) -> str:
        """It is above 0 for all that `recommend` can give."""
        count = max(self._signals.item_count, self._row + 1)
        chance = probabilities(self._context, [self._profile], count)[0, self._row]
        return f"the model gives it a probability of {chance:.2g}, though no single reason stands out" if chance else ""

    def _popularity(self) -> str:
        count, is_known = int(self._signals.counts[self._row]), self._profile.rows or self._profile.attributes
        return f"{count:,} of {self._signals.interactions.shape[0]:,} users have it" if count and is_known else ""

    def _co_occurrence(self) -> str:
        rows, users_of, counts = self._profile.rows, self._signals.users_of, self._signals.counts
        both = (users_of[rows] @ users_of[[self._row]].T).toarray().ravel() if rows else np.zeros(0)
        if not both.any():
            return ""
        at = int(np.argmax(both / np.sqrt(np.maximum(counts[rows], 1))))
        name = self._name(self._model.things[rows[at]])
        if counts[rows[at]] == 1:
            return f"the one user with {name} also has it"
        return f"{both[at]:,.0f} of the {counts[rows[at]]:,.0f} users with {name} also took it"

    def _shared_attributes(self) -> str:
        rows, attributes = self._profile.rows, self._signals.attributes
        own, other = attributes[[self._row]], self._profile.thing
        theirs = self._profile.attributes
        if rows:
            best = rows[int((attributes[rows] @ own.T).toarray().argmax())]
            theirs, other = attributes[[best]].indices.tolist(), NamedNode(self._model.things[best][1:-1])
        by_weight = own.indices[np.argsort(-own.data, kind="stable")].tolist()
        telling = set(theirs) - self._model.universal
        shared = [self._model.attributes[column] for column in by_weight if column in telling]
        shared = [(kind, value) for kind, value in shared if not self._is_gone(value)]
        name = display_name(self._context, other)
        if (NEAR, str(other)) in shared:
            return f"it is linked to {name}"
        # A fact that is stored both ways is told once.
        stated = {value for kind, value in shared if kind[0] == ">"}
        facts = [(kind, value) for kind, value in shared if kind[0] == ">" or (kind[0] == "<" and value not in stated)]
        if facts:
            told = ", ".join(self._fact(*one) for one in facts[:SHOWN_ATTRIBUTES])
            return f"it is like {name} ({told})" if isinstance(other, NamedNode) else f"it has {told}"
        if near := [value for kind, value in shared if kind == NEAR]:
            both = f"it and {name} are both" if isinstance(other, NamedNode) else "it is"
            return f"{both} linked to {self._name(near[0])}"
        return f"its name shares a word with {name}" if shared else ""

    def _similar_meaning(self) -> str:
        rows, meanings = self._profile.rows, self._signals.meanings
        if not rows:
            own = self._model.as_arrays(self._context, [self._profile]).meanings[0]
            is_close = own @ meanings[self._row] > 0
            return f"it is near {display_name(self._context, self._profile.thing)} in meaning" if is_close else ""
        cosines = meanings[rows] @ meanings[self._row]
        name = self._name(self._model.things[rows[int(cosines.argmax())]])
        return f"it is close in meaning to {name}" if cosines.max() >= CLOSE_IN_MEANING else ""

    def _fact(self, kind: str, value: str) -> str:
        words = predicate_words(self._context, NamedNode(kind[1:]))
        return f"{words} {self._name(value)}" if kind[0] == ">" else f"{self._name(value)} {words} it"

    def _is_gone(self, cell: str) -> bool:
        """Whether it was deleted or deprecated; the attributes are those of the last training."""
        return cell.startswith("<") and not is_in_use(self._context, NamedNode(cell[1:-1]))

    def _name(self, cell: str) -> str:
        return display_name(self._context, NamedNode(cell[1:-1])) if cell[0] == "<" else own_name(cell) or "something"
