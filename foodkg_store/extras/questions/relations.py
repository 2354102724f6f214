"""Leaves of the chart: the runs of a question's words that name or deny a relation, each with its direction."""

import re
from collections.abc import Iterator

from foodkg_store.extras.questions import categories, words
from foodkg_store.extras.questions.categories import ALIKE, LOOSE, STRANDED, UNLIKELY, Clause, Noun, Relation, Span
from foodkg_store.extras.questions.forms import Compare, Join, Measure, Step
from foodkg_store.extras.questions.lexicon import Lexicon, Sense
from foodkg_store.extras.questions.question import Question
from foodkg_store.extras.questions.words import ASKING, DETERMINERS, GRAMMAR, HAVE, PREPOSITIONS, Word, runs

MAX_RELATION_WORDS = 5
_BETWEEN = DETERMINERS | {"of", "to", "in", "by", "for"}
_NO_SUBJECT = GRAMMAR | words.NEGATIONS
_WITH = re.compile("has|have|had|having|got|with|(contain|includ)(e?s?|ing)")
_WITHOUT = re.compile(
    "((made|prepared|cooked) )?without|lack(s|ing)?|(avoid|exclude|omit)s?|free( of| from)?|(out|devoid) of"
)
_NOT = re.compile("not|t|no|never|neither|cannot|non|except( for)?|excluding|other than|(apart|aside) from|besides")
# After the noun of a relation, these add nothing.
_LIGHT_NOUNS = {"number": ("level", "count", "figure", "amount", "value"), "thing": ("name",), "text": ("name",)}


def relation_spans(lexicon: Lexicon, question: Question) -> Iterator[Span]:
    for start, end, _ in runs(question.words, MAX_RELATION_WORDS):
        run, cost = tuple(word.bare for word in question.words[start:end]), ALIKE * question.is_proper(start)
        is_broken = any(word.has_comma or word.text in GRAMMAR - _BETWEEN for word in question.words[start : end - 1])
        if is_broken or run[0].text in GRAMMAR or run[-1].text in GRAMMAR:
            continue
        yield from (span._replace(cost=span.cost + cost) for span in _uses(lexicon, question, start, end, run))
        # With a second word that only says the relation again: "release *date*", "wrote the *script*".
        second = end + 1 if question.text(end) in DETERMINERS | {"of"} else end
        for span in _uses(lexicon, question, start, second + 1, run) if question.is_content(second) else ():
            if isinstance(span.part, Relation) and _repeats(lexicon, question, second, span.part, second > end):
                yield span._replace(cost=span.cost + ALIKE + cost)
    for start, end, text in runs(question.words, 2):
        yield from (Span(start, end, part, cost) for part, cost in _function_words(lexicon, question, start, text))


def _repeats(lexicon: Lexicon, question: Question, at: int, relation: Relation, is_apart: bool) -> bool:
    word, step, is_verb = question.words[at].bare, relation.step, relation.use == "verb"
    if word.root in lexicon.roots_of(step):
        return True
    if step.predicate in [sense.step.predicate for sense in lexicon.senses((word,))]:
        return is_apart or not is_verb
    if not (is_verb or is_apart) and word.stem in _LIGHT_NOUNS.get(lexicon.index.leads_to(step.back), ()):
        return True
    is_placed = is_apart and question.texts[at - 1] != "of" if is_verb else word.is_participle and not is_apart
    return is_placed and not question.is_proper(at) and lexicon.is_related(word, step)


def _uses(lexicon: Lexicon, question: Question, start: int, end: int, run: tuple[Word, ...]) -> Iterator[Span]:
    for sense in lexicon.senses(run):
        if sense.is_noun:
            yield from _as_noun(lexicon, question, start, end, sense)
    if question.text(start - 1) in DETERMINERS - {"that"} and not run[0].is_participle:
        return
    # The verb's preposition follows it, is stranded at the end, or is hidden in "where".
    particles = [(end, "", 0.0)]
    if question.text(end) in PREPOSITIONS:
        particles.append((end + 1, question.text(end), 0))
    elif question.texts[-1] in PREPOSITIONS:
        particles.append((end, question.texts[-1], -STRANDED))
    elif question.texts[0] == "where":
        particles.append((end, "from", UNLIKELY))
    is_shared = "together" in question.texts or (question.text(start - 1) == "co" and not question.is_proper(start - 1))
    before = [text for text in question.texts[:start] if text not in words.RELATIVES or text != question.texts[0]]
    governing = next((text for text in reversed(before) if text in words.AUXILIARIES | words.RELATIVES), "")
    is_passive = run[0].is_participle and governing in words.BE
    for stop, particle, more in particles:
        for step, cost in _as_verb(lexicon, run, particle, is_passive, has_object=question.is_content(stop)):
            yield Span(start, stop, Relation(step, "verb", is_shared=is_shared), cost + more)


def _as_verb(
    lexicon: Lexicon, run: tuple[Word, ...], particle: str, is_passive: bool, has_object: bool
) -> Iterator[tuple[Step, float]]:
    """Its senses with this preposition, turned round if it is passive."""
    if particle:
        yield from ((sense.step, sense.cost) for sense in lexicon.senses(run, particle) if not sense.is_noun)
    for step, cost, *_ in (sense for sense in lexicon.senses(run) if not sense.is_noun):
        if not particle:
            yield step.back if is_passive and len(run) == 1 and not has_object else step, cost
        elif particle == "by":
            yield step.back, cost
        elif particle in ("in", "at") and run[0].is_participle:
            yield step.back, cost + LOOSE
            if not is_passive:
                yield step, cost + 2 * LOOSE
        elif particle not in ("from", "of", "as"):
            yield step, cost + LOOSE


def _as_noun(lexicon: Lexicon, question: Question, start: int, end: int, sense: Sense) -> Iterator[Span]:
    (step, cost, _, is_kind), before, following = sense, question.before(start), question.text(end)
    after = "with" if before in HAVE else before
    after = "what" if before in (ASKING | {"many", "much"}) - {"whose"} else after
    relation = Relation(step, "noun", after=after, is_shared=before == "co", is_kind=is_kind)
    if lexicon.index.kinds[step.predicate] == "flag":
        yield Span(start, end, Clause(Join(step, lexicon.truths), is_adjective=True), cost)
    # The last word of "what does it cause" is a verb.
    is_governed = words.DO.intersection(question.texts[:start]) and question.text(start - 1) not in _NO_SUBJECT
    if not (is_governed and set(question.texts[end:]) <= GRAMMAR - HAVE):
        yield Span(start, end, relation, cost)
        if not is_kind:
            yield Span(start, end, Noun(step.domain, is_sort=True, role=step), cost + UNLIKELY)
    if following in ("of", "for", "in", "on", "to", "than", "at"):
        yield Span(start, end + 1, relation._replace(use="noun of"), cost + LOOSE * (following not in ("of", "than")))
    elif question.texts[-1] in ("of", "for", "in", "on") and before not in ASKING:
        yield Span(start, end, relation._replace(use="noun of"), cost + LOOSE - STRANDED)
    if before == "in" and step.back in lexicon.relation("stocking"):
        yield Span(start - 1, end, Clause(Compare(Measure(step.back), ">", "0"), is_adjective=True), cost)


def _function_words(
    lexicon: Lexicon, question: Question, start: int, text: str
) -> Iterator[tuple[Relation | categories.Negation, float]]:
    """Prepositions and "have" as relations, and the wordings of a negation."""
    before = question.text(start - 1)
    if _NOT.fullmatch(text) and (text != "t" or before.endswith("n")):
        yield categories.Negation(text), 0
    # In "has few calories and no butter", the "no" stands for "has no".
    is_negated = bool(_WITHOUT.fullmatch(text)) or (text == "no" and before in ("and", "but"))
    if text == "free" and question.text(start + 1) in ("of", "from"):
        return
    if is_negated or _WITH.fullmatch(text):
        for step, cost in lexicon.ways_of_having(is_vague=not text.startswith(("contain", "includ", "free"))):
            is_guess = cost >= categories.UNSAID_RELATION or (bool(step) and lexicon.is_placing(step))
            yield Relation(step, "have", is_negated, after=text, is_guess=is_guess), cost + UNLIKELY * (text == "no")
        if not is_negated and not lexicon.contains:
            yield Relation(Step(), "mention"), categories.UNSAID_RELATION
    elif text in ("mention", "mentions", "mentioning"):
        yield Relation(Step(), "mention"), 0
    elif text in PREPOSITIONS or text in ("outside", "outside of"):
        for sense in (*lexicon.senses_of(text if text in PREPOSITIONS else "in"), *lexicon.unsaid_before(text)):
            yield Relation(sense.step, "preposition", is_negated=text not in PREPOSITIONS), sense.cost
    elif text == "where":
        places = (sense for sense in lexicon.senses_of("location") if sense.is_noun)
        yield from ((Relation(sense.step, "noun", after="what"), sense.cost) for sense in places)
