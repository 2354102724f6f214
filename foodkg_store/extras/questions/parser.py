"""Parses a whole question into queries. Every content word must be in one of a query's constituents."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from foodkg_store.extras.questions import forms
from foodkg_store.extras.questions.categories import ALIKE, STRANDED, UNLIKELY, Clause, Constituent, Degree, Noun, Span
from foodkg_store.extras.questions.chart import fill_chart
from foodkg_store.extras.questions.composing import Composer
from foodkg_store.extras.questions.degrees import degree_spans
from foodkg_store.extras.questions.forms import And, Compare, Form, Join, Measure, Not, Or, Query, Things
from foodkg_store.extras.questions.grammar import Grammar
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.nouns import noun_forms, noun_spans
from foodkg_store.extras.questions.question import Question
from foodkg_store.extras.questions.relations import relation_spans
from foodkg_store.extras.questions.words import BE, DO, FILLERS, GRAMMAR, HAVE, PREPOSITIONS, SHARING, SPEAKERS

Queries: TypeAlias = Iterator[tuple[Query, float]]


class Parse(NamedTuple):
    question: Question
    # With their costs, the cheapest first.
    queries: list[tuple[Query, float]]
    # If there is none: the positions of the words that mean nothing here, or else of those that fit nowhere.
    unknown: list[int]
    unplaced: list[int]


class Parser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._index = lexicon, lexicon.index
        self._grammar, self._compose = Grammar(lexicon), Composer(lexicon)

    def parse(self, text: str) -> Parse:
        question = Question(text)
        leaves, content = self._leaves(question), set(filter(question.is_content, range(len(question.words))))
        if unknown := content.difference(*(span.positions for span in leaves)):
            return Parse(question, [], sorted(unknown), [])
        spans = fill_chart(self._grammar, question.words, leaves)
        found = self._polar(question, spans) if question.asks == "whether" else self._open(question, spans)
        costs = dict(sorted(found, key=lambda one: -one[1]))
        left_out = [content - span.positions for span in spans if isinstance(span.part, Noun | Clause)]
        unplaced = min(map(sorted, [*left_out, content]), key=len)
        return Parse(question, sorted(costs.items(), key=lambda one: one[1]), [], unplaced)

    def _leaves(self, question: Question) -> list[Span]:
        found = [*relation_spans(self._lexicon, question), *degree_spans(self._lexicon, question)]
        worded = {at for span in found if span.cost < ALIKE for at in span.positions}
        found += noun_spans(self._lexicon, question, worded)
        found = [one for span in found for one in noun_forms(question, span)]
        # A proper name of several words is never taken apart.
        exact = (span for span in found if isinstance(span.part, Noun) and span.part.named and not span.cost)
        names = [one for one in exact if question.is_proper(one.end - 1) and question.words[one.start].is_capitalised]
        return [span for span in found if not any(name.positions > span.positions for name in names)]

    # Questions with "what", "who", "how many" and the like

    def _open(self, question: Question, spans: list[Span]) -> Queries:
        texts = question.texts
        for start, end, part, cost in spans:
            if not isinstance(part, Noun | Clause) or (around := _cost_around(texts[:start], texts[end:])) is None:
                continue
            if isinstance(part, Noun) and not HAVE.isdisjoint(texts[:start]) and SPEAKERS.isdisjoint(texts[:start]):
                # "What has eggs" does not ask for the eggs.
                continue
            form = part.form if isinstance(part, Clause) else self._meant(part, question, bool(around))
            if form and (query := self._typed(question, self._bounded(form, question))):
                yield query, cost + around + UNLIKELY / 2 * isinstance(part, Clause)

    def _meant(self, noun: Noun, question: Question, has_preposition: bool) -> Form | None:
        """ "What is cheddar" asks for its class, and "list the soups" for their members."""
        is_list = noun.conjuncts and not noun.is_sort
        if noun.is_negated or noun.is_shared or is_list or (noun.named and has_preposition):
            return None
        if not noun.named:
            return noun.form
        index, is_listing = self._index, noun.is_plural or (DO | {"there", "we"}).intersection(question.texts)
        if question.words[0].stem == "what" and not is_listing:
            bearers = self._lexicon.names.bearers_of(noun.named)
            step = index.linking if index.are_rows(bearers) else index.kind_of
            return Join(step, bearers) if step and not noun.is_sort else None
        return noun.form if noun.is_sort and (noun.named.members.classes or index.are_rows(noun.form)) else None

    def _bounded(self, form: Form, question: Question) -> Form:
        """A bare negation is about what has its relation. "Other" leaves out the thing named, and "we" are the rows."""
        index = self._index
        if not index.is_bounded(form) and form.steps:
            form = form.steps[0].domain & form
        if SHARING.intersection(question.texts):
            named = [one.start for one in form.subforms if isinstance(one, Join) and isinstance(one.start, Things)]
            form = And.of(form, *(Not(one) for one in named if not index.is_empty(form & one)))
        if index.rows and index.are_concepts(form) and (question.is_about_rows or index.are_rows(form)):
            form &= self._lexicon.rows("row")
        return form

    def _typed(self, question: Question, form: Form) -> Query | None:
        """None if the question word wants another type of answer."""
        index, asks, texts, head = self._index, question.asks, question.texts, form.conjuncts[0]
        if not index.is_bounded(form):
            return None
        steps = [step.back for part in form.conjuncts if isinstance(part, Join | Or) for step in part.steps]
        kinds = set(map(index.leads_to, steps))
        if asks == "count" or texts[0] == "how":
            if isinstance(head, Things) and not index.is_countable(head) and "number" not in kinds:
                return self._stock(question, form)
            if "number" in kinds or asks != "count":
                return Query("list", form) if "number" in kinds else None
        is_amiss = {
            "when": "date" not in kinds,
            # The answer to "who drilled the well" is no well.
            "who": bool(kinds & {"number", "date"}) or (isinstance(head, Things) and GRAMMAR.isdisjoint(texts[1:2])),
            "whose": isinstance(head, Things),
            "where": not any(map(self._lexicon.is_placing, steps)),
        }
        is_summable = "number" in kinds and isinstance(form, Join)
        if is_amiss.get("when" if "when" in texts else texts[0]) or (asks in ("sum", "average") and not is_summable):
            return None
        return Query(asks, form)

    def _stock(self, question: Question, form: Form) -> Query | None:
        """ "How many lemons are in stock" asks for the stock of one row, and not for a count of rows."""
        match form.conjuncts, list(self._lexicon.relation("stocking")):
            case (thing, Compare(Measure(step, None), ">", "0")), _ if len(self._index.denotation(form)) <= 1:
                return Query("list", Join(step, thing))
            case (thing,), (step,) if self._index.are_rows(thing) and "we" in question.texts:
                return Query("list", Join(step, thing))
        return None

    # Questions that take a yes or a no

    def _polar(self, question: Question, spans: list[Span]) -> Queries:
        index, texts, names = self._index, question.texts, self._lexicon.names.mentions(question.words)
        endings = [(span, cost) for span in spans if (cost := _cost_around([], texts[span.end :])) is not None]
        for start, end, noun, cost in spans:
            before = set(texts[:start])
            if not isinstance(noun, Noun) or noun.is_negated or noun.is_shared or not before <= FILLERS:
                continue
            # "Is tomato soup hot" is not about tomatoes.
            if any(one.start == start and end < one.end < len(texts) for one in names):
                continue
            is_existential = noun.is_sort and before & (SPEAKERS | {"there", "any"}) and index.is_bounded(noun.form)
            is_whole = _cost_around([], texts[end:]) == 0
            if is_existential and is_whole and (noun.is_narrowed or not index.is_empty(noun.form)):
                form = noun.form & self._lexicon.rows("row") if before & SPEAKERS and index.rows else noun.form
                yield Query("whether", form), cost + ALIKE
            is_quantified = before & {"all", "every", "any"}
            if noun.conjunction in ("and", "but") or (noun.is_named_class and not is_quantified):
                continue
            for said, more in endings:
                if said.start >= end and FILLERS.issuperset(gap := texts[end : said.start]):
                    for query, added in self._predicated(texts, before, noun, gap, said):
                        yield query, cost + said.cost + more + added

    def _predicated(self, texts: list[str], before: set[str], noun: Noun, gap: list[str], said: Span) -> Queries:
        """Whether what is said holds of the subject: of all its members, or of some."""
        index, part = self._index, said.part
        found = self._claim(noun, part, is_class=bool({"a", "an"} & set(gap)) or texts[0] == "are")
        if not found or index.is_empty(found[0]) or (isinstance(part, Noun) and texts[0] not in BE):
            return
        subject, claim = found
        if isinstance(claim, Or) and "and" in texts[said.start :]:
            # "Is it in Kent and Essex" offers no choice.
            return
        of_all, of_some = bool(before & {"all", "every"}), bool(before & {"any", "there"})
        if isinstance(part, Clause) and noun.named and noun.named.itself.classes:
            # "Are soups French" speaks of all of them, unlike "are nuts in it".
            of_all |= texts[0] == "are" and part.is_adjective and not of_some
            subject = noun.named.members if of_all else subject
        if any(isinstance(one, forms.Extreme) for one in claim.conjuncts):
            # The ranking is among the claim's things, and not among the subject's.
            claim = Or((claim,))
        # What a name is said to lack, all of its bearers must lack.
        if of_all or (claim.is_denial and not (of_some or noun.is_sort or noun.conjunction == "or")):
            # What has no such facts is no exception to a denial. Nor are the classes and cells that a name also covers.
            is_name = noun.named is not None and subject != noun.named.members
            is_excused = claim.is_denial or is_name or index.has(subject, index.upward.back)
            described = [step.domain for step in claim.steps[:1] if is_excused and index.has(subject, step)]
            yield Query("whether not", And.of(subject, Not(claim), *described)), 0
        else:
            is_false = index.is_empty(subject & claim) and not index.is_empty(claim)
            yield Query("whether", subject & claim), is_false * self._compose.emptiness(claim)

    def _claim(self, noun: Noun, said: Constituent, is_class: bool) -> tuple[Form, Form] | None:
        """The subject, and what is said of it; None if a "no" would mean nothing."""
        index, subject = self._index, noun.form
        match said:
            # "Is the price of cod over 5".
            case Degree("<" | "<=" | "=" | ">=" | ">" as operator, None, (bound,)) if isinstance(subject, Join):
                if index.is_ordered(subject.step) and not index.is_empty(subject):
                    return subject.start, Compare(Measure(subject.step), operator, bound)
            case Noun(form, named, is_negated=False, is_shared=False, is_named_class=False):
                claim = named.with_kinds if named else form
                # Without an article, a word that happens to name a concept may be meant as an adjective.
                is_nominal = is_class or not named or isinstance(subject, Join)
                # And a mere value, such as "French", is nothing that a resource could be.
                is_value = index.are_values(claim) and not index.are_values(subject) and not isinstance(subject, Join)
                if (is_nominal and not is_value) or not index.is_empty(subject & claim):
                    return subject, claim
            case Clause(claim):
                if noun.named and any(step.back in self._lexicon.contains for step in claim.steps):
                    subject = noun.named.with_kinds
                if self._compose.fits(subject, claim) and self._is_recorded(subject, said):
                    return subject, claim
        return None

    def _is_recorded(self, subject: Form, clause: Clause) -> bool:
        """Whether the graph says anything of the kind: the thing's contents, its value, or where it is."""
        index, claim = self._index, clause.form
        if isinstance(claim, Compare) and isinstance(claim.bound, Form) and not index.has(claim.bound, *claim.steps):
            return False
        for step in claim.steps:
            is_contents = step in self._lexicon.contains | self._lexicon.contains.back
            if not index.are_concepts(step.domain):
                if (is_contents or index.leads_to(step) != "thing") and not index.has(subject, step):
                    return False
                if is_contents and index.is_empty(claim) and not isinstance(claim, And):
                    return False
            elif isinstance(claim, And) and step.domain in claim.parts and not index.has(subject, step):
                return False
            elif (is_contents or clause.starts_with_preposition) and isinstance(claim, Join):
                # A thesaurus may say that Kenya is in Africa by filing it there.
                is_filed = not index.below(index.denotation(claim.start)).isdisjoint(index.denotation(subject))
                is_known = index.has(subject, step | step.back) and index.has(claim.start, step | step.back)
                return is_known and not (is_filed and index.is_empty(subject & claim))
        return True


def _cost_around(before: list[str], after: list[str]) -> float | None:
    """Of the words outside a span; None if one of them matters."""
    leading = [text for text in before if text not in FILLERS and text not in ("many", "much")]
    stranded = [text for text in after if text not in FILLERS]
    if leading not in ([], ["of"]) or len(stranded) > 1 or not PREPOSITIONS.issuperset(stranded):
        return None
    return STRANDED * (bool(stranded) and after[-1] not in ("it", "them"))
