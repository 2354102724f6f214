"""Semantic composition: the forms that a relation, a negation or a clause makes of a noun, if the graph allows any."""

from collections.abc import Iterator
from typing import TypeAlias

from foodkg_store.extras.questions.categories import EMPTY, EMPTY_IN_THESAURUS, UNLIKELY, Noun, Relation
from foodkg_store.extras.questions.forms import And, Anything, Compare, Form, Join, Not, Or, Step
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.names import Named

# If a class holds a smaller share of the things that have some relation, such things are not filed under it.
UNFILED = 0.02

# Each with its cost.
Forms: TypeAlias = Iterator[tuple[Form, float]]


class Composer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._index, self._names = lexicon, lexicon.index, lexicon.names

    def related(self, relation: Relation, step: Step, noun: Noun) -> Forms:
        """Where one of a relation's two steps leads from a noun."""
        is_class = not noun.conjuncts and (not noun.named or bool(noun.named.members.classes))
        is_negated = relation.is_negated or noun.is_negated
        if relation.is_guess and is_negated and not is_class:
            # Nearly everything lacks a given thing in some way or other.
            return
        if relation.is_shared:
            for way in (step, step.back) if noun.named else ():
                yield from self.sharing(way, noun)
        elif not (relation.is_negated and noun.is_negated):
            for form, cost in self.reached(step, noun._replace(is_negated=is_negated), relation.use.startswith("noun")):
                yield (relation.sort or Anything()) & form, cost

    def sharing(self, step: Step, noun: Noun) -> Forms:
        return ((Join(step.back, form) & Not(noun.form), cost) for form, cost in self.reached(step, noun))

    def reached(self, step: Step, noun: Noun, is_of: bool = False) -> Forms:
        """Nothing unless things of the noun's sort have the step. After "of", an "and" adds to the answers."""
        if not step:
            return
        if noun.is_negated:
            yield from self._lacking(step, noun)
        elif noun.conjuncts and (not noun.is_sort or any(one.named for one in noun.conjuncts)):
            yield from self._reached_from_each(step, noun, is_of)
        elif not noun.is_named_class:
            yield from self._joined(step, noun)

    def _lacking(self, step: Step, noun: Noun) -> Forms:
        """The "no" of "no eggs and milk" covers each. Butter is not free of butter, though it lists only cream."""
        if any(one.is_negated for one in noun.conjuncts):
            return
        named = [one.named for one in noun.conjuncts or [noun] if one.named and step.back in self._lexicon.contains]
        rows = [rows for one in named if (rows := self._names.rows_of(one)).nodes]
        for form, cost in self.reached(step, noun._replace(is_negated=False, conjunction="or")):
            if denial := self.denial(form):
                yield And.of(denial, *map(Not, rows)), cost

    def denial(self, form: Form) -> Form | None:
        """Where nothing is recorded to have it, nothing is known.

        What is free of it must have recorded contents, and what is not over a bound must have a recorded value.
        """
        if self._index.is_empty(form):
            return None
        is_specific = isinstance(form, Or) or (isinstance(form, Join) and not isinstance(form.start, Anything))
        contents = [step.domain for step in form.steps if is_specific and step in self._lexicon.contains]
        measures = [one.measure for one in form.subforms if isinstance(one, Compare) and one.measure.counted is None]
        return And.of(*contents[:1], *(step.domain for step, _ in measures if step in form.steps), Not(form))

    def _reached_from_each(self, step: Step, noun: Noun, is_of: bool) -> Forms:
        found = [one for conjunct in noun.conjuncts if (one := next(self.reached(step, conjunct), None))]
        if len(found) < len(noun.conjuncts):
            return
        forms, costs = zip(*found, strict=True)
        # Nothing is "in Kent and Norfolk", if each thing is in one place.
        is_sum = is_of or (self._index.is_functional(step.back) and step.back not in self._lexicon.contains)
        is_sum &= noun.conjunction == "and" and not any(one.is_negated for one in noun.conjuncts)
        yield (Or(forms), min(costs)) if noun.conjunction == "or" or is_sum else (And.of(*forms), max(costs))

    def _joined(self, step: Step, noun: Noun) -> Forms:
        index, lexicon, start = self._index, self._lexicon, noun.form
        if lexicon.states_facts(step):
            start, step = self._widened(noun.named, step) if noun.named else (start, step)
            is_possible = index.could_have(start, step)
        else:
            start = self._names.bearers_of(noun.named) if noun.named else start
            step = index.linking if step == index.kind_of and index.linking and index.are_rows(start) else step
            is_possible = index.has(start, index.broader | index.broader.back | step)
        if is_possible:
            yield Join(step, start), index.is_empty(Join(step, start)) * self.emptiness(start)
        elif step.back in lexicon.contains:
            # "Contains lactose" is said of what contains something whose allergen is lactose.
            for inner in (Join(way, start) for way in lexicon.components.back if index.has(start, way)):
                if index.could_have(inner, step):
                    yield from ((Join(step, inner), UNLIKELY), (inner, 2 * UNLIKELY))

    def _widened(self, named: Named, step: Step) -> tuple[Form, Step]:
        """What contains walnuts contains nuts. But what a thesaurus says of one kind, it does not say of all."""
        index, lexicon, is_content = self._index, self._lexicon, step.back in self._lexicon.contains
        if not (is_content or step.is_backward):
            return named.itself, step
        if index.are_concepts(named.itself) and index.are_concepts(step.back.domain):
            return named.with_kinds if is_content and not lexicon.is_including(step) else named.itself, step
        # A list of allergens adds to the ingredients that it stands beside.
        beside = [way.back for way in lexicon.relation("composing") if is_content and index.has(step.back.domain, way)]
        widened = Step.union([step, *beside])
        return named.with_kinds, widened.repeated if lexicon.is_transitive(step) else widened

    def of(self, relation: Relation, noun: Noun) -> Forms:
        """ "The supplier of rice", "kinds of cheese", "what kind is brie"."""
        index, step = self._index, relation.step
        if relation.is_kind:
            kinds = list(self._kinds(noun)) if relation.use == "noun of" else []
            yield from kinds or self.related(relation, step, noun)
            return
        yield from (found := list(self.related(relation, step.back, noun)))
        # The allergens of a dish are those of its ingredients.
        for way in self._lexicon.contains if not found and step.back in self._lexicon.components else ():
            for inner, cost in self.reached(way, noun, is_of=True):
                if index.could_have(inner, step.back) and not index.is_empty(inner):
                    yield Join(step.back, inner), cost + UNLIKELY

    def _kinds(self, noun: Noun) -> Forms:
        if noun.named and not noun.is_sort:
            kinds = Join(self._index.broader.back.repeated, self._names.bearers_of(noun.named))
            if not self._index.is_empty(kinds):
                yield kinds, 0
            if noun.named.members.classes or self._index.are_concepts(noun.form):
                yield noun.named.members, UNLIKELY + EMPTY * (not noun.named.members.classes)
        elif noun.is_sort and not noun.named:
            yield noun.form, UNLIKELY

    def steps_between(self, start: Form, sort: Form) -> Iterator[Step]:
        """Bridging: the relations that a bare "of" may mean."""
        for step in self._index.steps_from(start):
            is_fact = self._lexicon.states_facts(step) and self._index.kinds[step.predicate] != "prose"
            if is_fact and not self._index.is_empty(sort & Join(step, start)):
                yield step

    def narrowed(self, noun: Noun, clause: Form) -> Forms:
        if self.fits(noun.form, clause):
            is_lost = self._index.is_empty(noun.form & clause) and not self._index.is_empty(clause)
            yield noun.form & clause, is_lost * self.emptiness(clause)
            if is_lost and noun.named and self._is_unfiled(noun.named, clause):
                yield clause, UNLIKELY

    def _is_unfiled(self, sort: Named, clause: Form) -> bool:
        """A thesaurus may file Kenya under Africa, and not under countries. Then the encoder judges the answers."""
        index = self._index
        if not (clause.steps and sort.members.classes and index.are_concepts(clause)):
            return False
        holders = index.holders(clause.steps[0])
        is_filed = len(holders & index.denotation(sort.members)) >= UNFILED * len(holders)
        return not is_filed and self._lexicon.are_all(index.denotation(clause), sort.members.name)

    def fits(self, noun: Form, clause: Form) -> bool:
        """Whether the clause is the kind of thing that can be said of the noun."""
        steps = filter(self._lexicon.states_facts, clause.steps)
        return all(self._index.could_have(noun, step) for step in steps) and self.may_exclude(noun, clause)

    def may_exclude(self, noun: Form, clause: Form) -> bool:
        """A bare "not X" must leave something out, or else X is not meant as the graph means it."""
        excluded = [one.part for one in clause.conjuncts if isinstance(one, Not) and not one.steps]
        # Among other conjuncts, only a value is in doubt: the rest keep a thing out of its own answers.
        doubtful = excluded if isinstance(clause, Not) else filter(self._index.are_values, excluded)
        return not any(self._index.is_empty(noun & one) for one in doubtful)

    def emptiness(self, form: Form) -> float:
        return EMPTY_IN_THESAURUS if self._index.is_bounded(form) and self._index.are_concepts(form) else EMPTY
