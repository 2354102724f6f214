"""Adds to a form what follows from several facts: a dish holds the butter of its sauce, and so do its kinds."""

from foodkg_store.extras.questions import forms
from foodkg_store.extras.questions.forms import And, Anything, Form, Join, Nodes, Not, Or, Query, Step, Things
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.sparql import execute


class Inference:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._index, index = lexicon, lexicon.index, lexicon.index
        ways = lexicon.relation("containing", "deriving")
        sources = (way for way in ways if not (lexicon.is_including(way) and index.are_concepts(way.domain)))
        self._inward = Step.union(sources) | lexicon.relation("composing")
        self._contains = Step.union(way for way in lexicon.contains if way in self._inward)
        self._inherited = (index.step("rdfs:subClassOf") | index.typing).repeated

    def completed(self, query: Query, is_wary: bool = False) -> Query:
        """What may contain a thing is not free of it. If `is_wary`, it also counts as containing it."""
        if query.asks != "whether not":
            return Query(query.asks, self._form(query.form, is_wary))
        # It looks for an exception, so its outermost "not" is none of the question's.
        parts = (self._form(part, is_wary or isinstance(part, Not), True) for part in query.form.conjuncts)
        return Query(query.asks, And.of(*parts))

    def _form(self, form: Form, is_wary: bool, is_test: bool = False) -> Form:
        match form:
            case Not(part):
                return Not(self._form(part, not is_wary, True))
            case And(parts):
                return And(tuple(self._form(part, is_wary, True) for part in parts))
            case Or(parts):
                return Or(tuple(self._form(part, is_wary, is_test) for part in parts))
            case Join(step, start) if not isinstance(start, Anything) or step.back in self._lexicon.components:
                join = Join(step, self._form(start, is_wary))
                if inferred := self._reached(step, start, is_wary, is_test):
                    inferred -= self._index.follow(self._members(start, is_wary), Step(step.relations))
                return Or((join, Things("", iris))) if (iris := self._index.iris(inferred)) else join
        return form

    def _members(self, form: Form, is_wary: bool) -> Nodes:
        form = self._form(form, is_wary)
        if any(isinstance(one, Not | forms.Compare | forms.Extreme) for one in form.subforms):
            return self._index.nodes_of(execute(self._index, Query("list", form))[1])
        return self._index.denotation(form)

    def _reached(self, step: Step, start: Form, is_wary: bool, is_test: bool) -> Nodes:
        index, components = self._index, self._lexicon.components
        inward = self._inward | self._lexicon.doubts if is_wary else self._inward
        if step.back in self._contains | components:
            # What contains something whose allergen is gluten is sought from the gluten.
            if isinstance(start, Join) and start.step.back in components:
                step, start = start.step, start.start
            nodes = index.holders(step) if isinstance(start, Anything) else self._members(start, is_wary)
            return self._wholes(nodes, nodes | self._suspects(nodes) if is_wary else frozenset(), inward.back)
        if step in components:
            whole = start.start if isinstance(start, Join) and start.step in self._lexicon.contains else start
            nodes = self._members(whole, is_wary)
            return index.follow(nodes | self._contents(nodes, inward), step)
        # "The ingredients of pesto" are those listed, but "which nuts are in it" looks all the way down.
        if step in self._contains and is_test:
            return self._contents(self._members(start, is_wary), inward)
        # No SPARQL path goes on through a restriction.
        if step.is_repeated and index.is_restricted(step):
            return index.follow(self._members(start, is_wary), step)
        return frozenset()

    def _wholes(self, nodes: Nodes, found: Nodes, outward: Step) -> Nodes:
        """What holds one of these or of those found already, at any depth. A cell that names a whole stands for it."""
        fresh = nodes | found
        while fresh:
            wholes = self._index.follow(fresh, outward)
            wholes |= self._index.follow(wholes, self._inherited.back)
            wholes |= self._lexicon.names.cells_naming(wholes | fresh)
            fresh, found = wholes - found, wholes | found
        return found

    def _suspects(self, nodes: Nodes) -> Nodes:
        """What names one of these in a note, or lists just their kind: unspecified "nuts" may be hazelnuts."""
        index = self._index
        # A restriction to "some nut" is inherited by classes that do say which.
        listing = Step.union(way for way in self._contains | self._lexicon.doubts if not index.is_restricted(way))
        kinds = index.follow(nodes, index.broader.repeated)
        return self._lexicon.names.noting(nodes) | index.follow(kinds, listing.back)

    def _contents(self, nodes: Nodes, inward: Step) -> Nodes:
        """What these hold, at any depth."""
        found: Nodes = frozenset()
        while nodes:
            parts = self._index.follow(nodes | self._index.follow(nodes, self._inherited), inward)
            nodes, found = parts - found, parts | found
        return found
