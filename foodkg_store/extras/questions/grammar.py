"""The rules by which two neighbouring constituents make a larger one. Each is named for its two categories."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from foodkg_store.extras.questions import categories
from foodkg_store.extras.questions.categories import UNLIKELY, UNSAID_RELATION, Clause, Degree, Negation, Noun, Relation
from foodkg_store.extras.questions.composing import Composer, Forms
from foodkg_store.extras.questions.forms import And, Anything, Compare, Extreme, Join, Measure, Not, Or
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.words import ASKING, AUXILIARIES, BE, DO, FILLERS, HAVE, JOINERS, RELATIVES

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!="}
_UNIVERSAL = frozenset({"all", "every", "each"})
# Enough to break a tie.
_SLIGHT = 0.1

# Each with its cost.
Derivations: TypeAlias = Iterator[tuple[categories.Constituent, float]]


class Gap:
    """The function words between two constituents, and the word before the first."""

    def __init__(self, words: list[str], before: str) -> None:
        self.words, self.before = words, before
        # The words that a rule must account for: prepositions and conjunctions.
        self.said = " ".join(word for word in words if word not in FILLERS and word != ",")

    def has(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


class Grammar:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._index, self._compose = lexicon, lexicon.index, Composer(lexicon)
        self._rules: dict[tuple[type, type], Callable[[Any, Gap, Any], Derivations]] = {
            (Negation, Relation): self._negation_relation,
            (Negation, Clause): self._negation_clause,
            (Negation, Noun): self._negation_noun,
            (Relation, Noun): self._relation_noun,
            (Relation, Clause): self._relation_clause,
            (Relation, Degree): self._relation_degree,
            (Noun, Relation): self._noun_relation,
            (Noun, Clause): self._noun_clause,
            (Noun, Noun): self._noun_noun,
            (Clause, Noun): self._clause_noun,
            (Clause, Clause): self._clause_clause,
            (Degree, Noun): self._degree_noun,
            (Degree, Relation): self._degree_relation,
        }

    def binary(self, left: categories.Constituent, gap: Gap, right: categories.Constituent) -> Derivations:
        nouns = [one for one in (left, right) if isinstance(one, Noun)]
        rule = self._rules.get((type(left), type(right)))
        if any(one.is_shared for one in nouns):
            rule = self._shared_noun if len(nouns) == 2 and nouns[0].is_shared else None
        if rule and not any(one.is_whole for one in nouns) and not (isinstance(left, Negation) and gap.said):
            yield from rule(left, gap, right)

    def unary(self, part: categories.Constituent) -> Derivations:
        """A comparison that lacks nothing is a clause. One without a measure may mean any number."""
        if not isinstance(part, Degree) or part.counted or self._is_vague(part):
            return
        if part.is_superlative and part.measure:
            count = int(str(part.bounds[0])) if part.bounds else 1
            yield Clause(Extreme(part.measure, part.operator == "max", count), part.may_lead), 0
        elif not part.is_superlative and part.bounds and (part.measure or part.operator != "="):
            operators = (">=", "<=") if part.operator == "between" else (part.operator,)
            for measure in [part.measure] if part.measure else map(Measure, self._index.step_to("number")):
                if all(isinstance(one, str) or self._index.could_have(one, measure.step) for one in part.bounds):
                    tests = (Compare(measure, *pair) for pair in zip(operators, part.bounds, strict=True))
                    yield Clause(And.of(*tests)), 0 if part.measure else UNSAID_RELATION

    def _is_vague(self, degree: Degree) -> bool:
        """Of things with several dates, "in 2005" does not say which is meant."""
        if not (degree.is_guess and degree.measure):
            return False
        return sum(self._index.has(degree.measure.step.domain, step) for step in self._index.step_to("date")) > 1

    def _negation_relation(self, left: Negation, _: Gap, right: Relation) -> Derivations:
        if right.use not in ("noun", "mention") and not right.is_negated and left.word != "no":
            yield right._replace(is_negated=True), 0

    def _negation_clause(self, left: Negation, gap: Gap, right: Clause) -> Derivations:
        """The "no" of "no abandoned wells" denies the wells, and does not mean those that are not abandoned."""
        if not isinstance(right.form, And | Not | Extreme) and (denial := self._compose.denial(right.form)):
            is_adjective = right.is_adjective and left.word != "no" and not gap.has(HAVE)
            yield right._replace(form=denial, is_adjective=is_adjective), _SLIGHT

    def _negation_noun(self, left: Negation, _: Gap, right: Noun) -> Derivations:
        """ "No eggs" awaits its verb; "not soups" and "except risotto" are clauses."""
        if not right.is_negated:
            yield right._replace(is_negated=True), 0
            if left.word != "no":
                form = right.named.with_kinds if right.named else right.form
                yield Clause(Not(form), is_adjective=left.word not in ("not", "t")), _SLIGHT * right.is_sort

    def _relation_noun(self, left: Relation, gap: Gap, right: Noun) -> Derivations:
        is_bare_sort = right.is_sort and not right.is_narrowed
        if left.use == "noun":
            yield from self._attribute_noun(left, gap, right)
        elif (gap.said and not (gap.said == "with" and left.is_shared)) or gap.has(AUXILIARIES | ASKING):
            return
        elif left.use in ("have", "verb") and gap.has(_UNIVERSAL | {"both"} if left.is_negated else _UNIVERSAL):
            # No form says "all of", and "some of" is no stand-in.
            return
        elif left.use == "mention":
            if right.named and not right.is_sort and not right.is_negated:
                yield Clause(self._lexicon.names.mentioning(right.named.with_kinds)), 0
        elif left.use == "noun of" and not left.is_negated:
            yield from _sorts(self._of(left, gap, right))
            if left.after == "what" and is_bare_sort and not right.role:
                # "What kind of cheese is brie".
                yield left._replace(use="noun"), UNLIKELY
        elif left.use == "have" and right.role:
            yield from _clauses(self._having(left, right))
        elif left.is_shared and is_bare_sort and not gap.words:
            # "Wrote films together with".
            yield left, 0
        else:
            forms = self._compose.related(left, left.step.back, right)
            yield from _clauses(forms, starts_with_preposition=left.use == "preposition")

    def _of(self, relation: Relation, gap: Gap, noun: Noun) -> Forms:
        return self._compose.of(relation, noun._replace(conjunction="both") if "both" in gap.words else noun)

    def _attribute_noun(self, left: Relation, gap: Gap, right: Noun) -> Derivations:
        """ "What price is cod", "with the origin Spain", "parent company of Acme"."""
        is_asked = left.after == "what" and gap.has(AUXILIARIES)
        if is_asked and gap.said in ("", "in", "on", "at") and not right.is_negated:
            yield from _wholes(self._of(left, gap, right), UNLIKELY * bool(gap.said))
        if left.sort and gap.said == "of":
            yield from _sorts(self._compose.of(left, right))
        elif not left.sort and left.after in ("with", "whose") and gap.said in ("", "of"):
            yield from _clauses(self._compose.reached(left.step, right), is_attribute=True)
        if not gap.words and right.is_named_class and not left.sort:
            yield left._replace(sort=right.form), 0

    def _having(self, have: Relation, noun: Noun) -> Forms:
        """ "Has subsidiaries", "has no stock"."""
        if not noun.role or have.step:
            return
        step, is_negated = noun.role.back, have.is_negated != noun.is_negated
        if self._index.leads_to(step) == "number":
            # Where no value is zero, "no depth" speaks of an empty cell.
            if not is_negated or self._index.has_zero(step):
                yield Compare(Measure(step), "=" if is_negated else ">", "0"), 0
            return
        through = self._lexicon.contains.back if step in self._lexicon.components else ()
        for form, cost in [(step.domain, 0), *((Join(way, step.domain), UNLIKELY) for way in through)]:
            if denial := self._compose.denial(form):
                yield denial if is_negated else form, cost

    def _relation_clause(self, left: Relation, gap: Gap, right: Clause) -> Derivations:
        if gap.said or left.is_negated:
            return
        if left.use == "noun" and left.after == "whose" and self._index.is_bounded(right.form):
            yield from _clauses(self._compose.reached(left.step, Noun(right.form)))
        # "Has a price of 5", "directed by the same director as": the clause says it all.
        is_repeated = left.use == "verb" and left.step.predicate in [one.predicate for one in right.form.steps]
        if right.is_attribute and not gap.has(AUXILIARIES) and (is_repeated or (left.use == "have" and not left.step)):
            yield right._replace(is_attribute=False), 0

    def _relation_degree(self, left: Relation, gap: Gap, right: Degree) -> Iterator[tuple[Degree, float]]:
        """ "Costs more than 5", "has over 500 calories", "supplies more than two towns"."""
        particles = ("",) if left.use == "preposition" else ("", "of", "at", "for")
        if left.use == "mention" or gap.said not in particles or (left.is_negated and right.operator not in _OPPOSITES):
            return
        right = right._replace(operator=_OPPOSITES[right.operator]) if left.is_negated else right
        step = left.step.back if left.use.startswith("noun") else left.step
        if step and self._index.is_ordered(step):
            if right.measure in (None, Measure(step)) and not right.counted and left.use != "have":
                yield right._replace(measure=Measure(step), follows_be=False, is_guess=False), 0
        elif right.measure:
            if not step or (left.use == "verb" and right.measure.step == step):
                yield right, 0
        elif (left.use == "verb" and right.is_superlative) or (left.use in ("verb", "have") and right.counted):
            counted = right.counted or Anything()
            if not self._index.is_empty(Join(step.back, counted)):
                yield right._replace(measure=Measure(step, counted), counted=None, may_lead=False), 0

    def _degree_relation(self, left: Degree, gap: Gap, right: Relation) -> Derivations:
        """ "The highest priced", "the most ordered"."""
        if not gap.words and right.use == "verb" and left.is_superlative and not left.measure:
            for degree, cost in self._relation_degree(right._replace(step=right.step.back), gap, left):
                yield degree._replace(may_lead=True), cost

    def _degree_noun(self, left: Degree, gap: Gap, right: Noun) -> Derivations:
        if right.is_negated or gap.has(AUXILIARIES):
            return
        form = right.form
        if gap.said == "than" and not left.bounds and not left.is_superlative and not right.is_named_class:
            yield left._replace(bounds=(form,)), 0
        elif right.conjunction == "or" and left.measure and not (left.bounds or gap.said or right.is_sort):
            # "Which is cheaper, cod or tuna".
            yield Noun(form & Extreme(left.measure, left.operator in (">", "max")), is_whole=True), 0
        elif left.counted or gap.said not in ("", "in", "by"):
            return
        elif isinstance(form, Join) and self._index.is_ordered(form.step):
            if left.is_superlative and left.follows_be and not gap.said and not left.measure:
                # "What is the highest price" asks for the price, and "what has the highest price" for the thing.
                yield Noun(Join(form.step, form.start & Extreme(Measure(form.step), left.operator == "max"))), 0
            elif right.role and left.measure in (None, Measure(form.step)):
                yield left._replace(measure=Measure(form.step)), 0
        elif right.is_sort and (right.is_plural or left.bounds == ("1",)) and not left.measure:
            if right.role:
                yield left._replace(measure=Measure(right.role.back, Anything()), may_lead=False), 0
            yield left._replace(counted=form), _SLIGHT

    def _noun_relation(self, left: Noun, gap: Gap, right: Relation) -> Derivations:
        is_class = not left.named or bool(left.named.members.classes)
        if right.use == "noun":
            yield from self._noun_attribute(left, gap, right)
        elif gap.said or gap.has(RELATIVES) or (right.use, gap.words) == ("noun of", ["s"]):
            return
        elif right.after == "free" and not gap.words:
            # "Gluten-free".
            yield from _clauses(self._compose.related(right, right.step.back, left), is_adjective=True)
        elif gap.before in ("which", "many") or (gap.before == "what" and is_class and left.is_plural):
            # In "which lecturers do not teach", the lecturers are the answers, and not where the relation starts.
            if right.use == "verb" and left.is_sort and not self._lexicon.may_lie_ahead(right.step):
                clause = Not(right.step.domain) if right.is_negated else right.step.domain
                yield from _wholes(self._compose.narrowed(left, clause), UNSAID_RELATION)
        else:
            # "What do pie and cake contain" asks for all of it.
            is_sum = right.step in self._lexicon.contains and "both" not in [gap.before, *gap.words]
            left = left._replace(conjunction="or") if is_sum and left.conjunction == "and" else left
            for form, cost in self._compose.related(right, right.step, left):
                yield Clause(form, is_adjective=right.use == "verb" and not gap.words and not right.is_negated), cost
                # "Which allergens does risotto contain" asks for those of what it contains.
                for step in self._lexicon.components if right.step in self._lexicon.contains else ():
                    if self._index.has(form, step):
                        yield Clause(Join(step, form)), cost + 2 * UNLIKELY

    def _noun_attribute(self, left: Noun, gap: Gap, right: Relation) -> Derivations:
        """ "Cod's price", "Italian cuisine", "with salt as an ingredient", "cod is from which country"."""
        is_compound = not gap.words and not left.is_narrowed and not left.conjuncts
        if (is_compound or gap.words == ["s"]) and not left.is_negated:
            yield from _sorts(self._compose.of(right._replace(use="noun of"), left), UNLIKELY * is_compound)
        if is_compound or gap.said == "as":
            yield from _clauses(self._compose.reached(right.step, left), 2 * UNLIKELY * is_compound, is_attribute=True)
        if right.after == "what" and gap.has(AUXILIARIES) and gap.said in ("", "in", "of", "from"):
            yield from _wholes(self._compose.of(right, left))

    def _noun_clause(self, left: Noun, gap: Gap, right: Clause) -> Derivations:
        if left.is_sort and not left.is_negated and gap.said in ("", "but"):
            cost = UNLIKELY * bool(gap.said)
            # A preposition or a "that" attaches to the nearest noun, and the main verb to the first.
            if left.is_narrowed and (gap.has(RELATIVES) or (right.starts_with_preposition and not gap.words)):
                cost += 2 * UNLIKELY
            elif left.is_narrowed and gap.has(AUXILIARIES):
                cost -= UNLIKELY
            yield from _sorts(self._compose.narrowed(left, right.form), cost, left.is_plural)

    def _noun_noun(self, left: Noun, gap: Gap, right: Noun) -> Derivations:
        if gap.said in JOINERS or (gap.words == [","] and right.conjuncts):
            yield from _coordinated(left, {"nor": "or", "": right.conjunction}.get(gap.said, gap.said), right)
        if left.is_negated or right.is_negated:
            return
        if left.is_sort and right.is_sort and not gap.said and not gap.has(HAVE | DO):
            is_compound = not gap.words and not self._index.is_empty(left.form & right.form)
            if is_compound or (gap.has(BE) and gap.words != ["s"]):
                yield from _sorts(self._compose.narrowed(left, right.form), _SLIGHT, right.is_plural)
        # "The river Ox", "the town of Ashby"; "the towns of Kent".
        is_apposed = gap.words in ([], ["called"], ["named"]) or (gap.words == ["of"] and not left.role)
        yield from self._sort_and_name(left, right, is_apposed, gap.said == "of" and not gap.has(AUXILIARIES))
        # "The Ox river"; "Hill Farm's products".
        is_apposed = (not gap.words and bool(right.named)) or gap.words == ["is", "a"]
        yield from self._sort_and_name(right, left, is_apposed, gap.words in ([], ["s"]))

    def _sort_and_name(self, sort: Noun, name: Noun, is_apposed: bool, is_genitive: bool) -> Derivations:
        if not sort.is_sort or sort.is_narrowed or sort.conjuncts or name.is_named_class:
            return
        if is_apposed and name.named and not self._index.is_empty(sort.form & name.form):
            yield name, _SLIGHT
        elif is_genitive and not sort.role:
            for step in self._compose.steps_between(name.form, sort.form):
                tied = ((sort.form & form, cost) for form, cost in self._compose.reached(step, name))
                yield from _sorts(tied, UNSAID_RELATION, sort.is_plural)

    def _shared_noun(self, left: Noun, gap: Gap, right: Noun) -> Derivations:
        """ "The same supplier as rice"."""
        if right.named and gap.said in ("as", "with", "of"):
            for step in [left.role.back] if left.role else self._compose.steps_between(right.form, left.form):
                yield from _clauses(self._compose.sharing(step, right), is_attribute=True)

    def _clause_noun(self, left: Clause, gap: Gap, right: Noun) -> Derivations:
        """ "Italian dishes", "the cheapest of the cheeses", "is supplied by which farms"."""
        is_asked = gap.words[-1:] in (["what"], ["which"], ["this"]) and not gap.said
        is_among = isinstance(left.form, Extreme) and gap.said in ("of", "among")
        is_before = left.is_adjective and (not gap.words or (left.form.is_denial and gap.words[0] == ","))
        if right.is_sort and not right.is_negated and (is_asked or is_among or is_before):
            yield from _sorts(self._compose.narrowed(right, left.form), 0, right.is_plural)

    def _clause_clause(self, left: Clause, gap: Gap, right: Clause) -> Derivations:
        if not self._compose.may_exclude(left.form, right.form):
            return
        are_adjectives, is_denial = left.is_adjective and right.is_adjective, right.form.is_denial
        # "Italian and French dishes" are of either cuisine, but "cheap and Italian dishes" are both.
        are_rivals = are_adjectives and not is_denial and set(left.form.steps) == set(right.form.steps)
        if gap.said in ("and", "but"):
            yield Clause(left.form & right.form, are_adjectives and not are_rivals), UNLIKELY * are_adjectives
        # The "not" of "not in Kent or in Norfolk" covers both.
        if (gap.said in ("or", "nor") or (gap.said == "and" and are_rivals)) and (is_denial or not left.form.is_denial):
            yield Clause(Or((left.form, right.form)), are_adjectives), 0
        if not gap.said and (isinstance(left.form, Extreme) or is_denial):
            yield Clause(left.form & right.form, right.is_adjective), 2 * UNLIKELY


def _coordinated(left: Noun, conjunction: str, right: Noun) -> Derivations:
    if left.conjuncts or (left.is_sort, left.is_narrowed) != (right.is_sort, right.is_narrowed):
        return
    # The "no" of "no eggs or milk" covers both, so it waits for them to be joined.
    if left.is_negated == right.is_negated if conjunction == "but" else left.is_negated and not right.is_negated:
        return
    nouns = (left, *(right.conjuncts if right.conjunction == conjunction and not right.is_negated else [right]))
    wanted = tuple(one.form for one in nouns if not one.is_negated)
    form = And.of(Or(wanted), *(Not(one.form) for one in nouns if one.is_negated)) if wanted else Anything()
    yield Noun(form, is_sort=left.is_sort and bool(wanted), conjuncts=nouns, conjunction=conjunction), 0


def _clauses(forms: Forms, more: float = 0, **features: bool) -> Derivations:
    return ((Clause(form, **features), cost + more) for form, cost in forms)


def _sorts(forms: Forms, more: float = 0, is_plural: bool = False) -> Derivations:
    return ((Noun(form, is_sort=True, is_narrowed=True, is_plural=is_plural), cost + more) for form, cost in forms)


def _wholes(forms: Forms, more: float = 0) -> Derivations:
    return ((Noun(form, is_whole=True), cost + more) for form, cost in forms)
