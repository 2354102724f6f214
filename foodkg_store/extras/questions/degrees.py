"""Leaves of the chart: the runs of a question's words that compare, rank or ask for a quantity."""

import re
from collections.abc import Iterator

from foodkg_store.extras.questions.categories import ALIKE, LOOSE, Degree, Relation, Span
from foodkg_store.extras.questions.forms import Measure
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.question import Question
from foodkg_store.extras.questions.words import BE, runs

_OF_NUMBERS = {
    "<": "less|fewer|lower|smaller|under|below|beneath",
    ">": "more|greater|higher|larger|bigger|over|above|exceeds?|exceeding|in excess of",
    "<=": "at most|up to|no more|not more",
    ">=": "at least|no less|no fewer|not less",
    "=": "exactly|equal to|equals",
    "max": "most|highest|greatest|largest|biggest|maximum|max|top",
    "min": "least|fewest|lowest|smallest|minimum|min",
}
_OR_BEYOND = {"<=": f"{_OF_NUMBERS['<']}|earlier", ">=": f"{_OF_NUMBERS['>']}|later"}
_OF_DATES = {"<": "before|prior to", ">": "after", "<=": "until", ">=": "since", "min": "first"}
# For each grade: its operator where the adjective means much of its scale, and where it means little.
_GRADES = {"more": (">", "<"), "less": ("<", ">"), "most": ("max", "min"), "least": ("min", "max"), "how": ("how",) * 2}
_MONEY = re.compile("[$£€]|pounds?$|dollars?$|euros?$|quid$")


def degree_spans(lexicon: Lexicon, question: Question) -> Iterator[Span]:
    for start, end, text in runs(question.words, 3):
        for degree, cost in _degrees(lexicon, text):
            if degree.measure and degree.operator == "how":
                if lexicon.index.leads_to(degree.measure.step) == "number":
                    yield Span(start, end, Relation(degree.measure.step.back, "noun", after="what"), cost)
            elif degree.is_superlative and text in ("least", "most") and question.text(start - 1) == "at":
                continue
            elif degree.is_superlative:
                degree = degree._replace(follows_be=question.before(start) in BE | {"", "whats"})
                yield Span(start, end, degree, cost)
                if start and (wanted := question.words[start - 1].number).isdigit() and int(wanted):
                    first = start - 2 if question.text(start - 2) == "top" else start - 1
                    yield Span(first, end, degree._replace(bounds=(wanted,)), cost)
            else:
                yield Span(start, end, degree, cost)
                bound_at = end + 1 if question.text(end) == "than" else end
                yield from _bounded(lexicon, question, start, bound_at, degree, cost)
    for at, text in enumerate(question.texts):
        yield from _bounded(lexicon, question, at, at, Degree("="), LOOSE)
        if text in ("between", "from"):
            yield from _bounded(lexicon, question, at, at + 1, Degree("between"), 0)
        for degree in _of_any_date(lexicon, "=") if text == "in" else ():
            yield from _bounded(lexicon, question, at, at + 1, degree, ALIKE)


def _degrees(lexicon: Lexicon, text: str) -> Iterator[tuple[Degree, float]]:
    yield from ((Degree(operator), 0) for operator, words in _OF_NUMBERS.items() if re.fullmatch(words, text))
    for operator in (operator for operator, words in _OF_DATES.items() if re.fullmatch(words, text)):
        yield from ((degree, 0) for degree in _of_any_date(lexicon, operator))
    grade, _, adjective = text.replace("how much", "how expensive").rpartition(" ")
    adjectives = {adjective}
    if inflected := re.fullmatch(r"(\w+)(er|est)", text):
        base, grade = inflected[1], "more" if inflected[2] == "er" else "most"
        adjectives = {base, f"{base}e", base[:-1], f"{base[:-1]}y"}
    for one in sorted(adjectives) if grade in _GRADES else ():
        for step, is_high, cost in lexicon.scales(one):
            yield Degree(_GRADES[grade][0 if is_high else 1], Measure(step)), cost


def _of_any_date(lexicon: Lexicon, operator: str) -> list[Degree]:
    return [Degree(operator, Measure(step), is_guess=True) for step in lexicon.index.step_to("date")]


def _bounded(lexicon: Lexicon, question: Question, start: int, at: int, degree: Degree, cost: float) -> Iterator[Span]:
    """With the number at this position, its currency, and its "or more"."""
    end = at + 3 if degree.operator == "between" else at + 1
    degree = degree._replace(bounds=tuple(word.number for word in question.words[at:end:2]))
    is_whole = end <= len(question.words) and question.texts[at + 1 : end - 1] in ([], ["and"], ["to"])
    if not (is_whole and all(degree.bounds)):
        return
    if has_currency := bool(_MONEY.match(question.text(end))):
        end += 1
    for operator, words in _OR_BEYOND.items():
        if (degree.operator, question.text(end)) == ("=", "or") and re.fullmatch(words, question.text(end + 1)):
            end, degree = end + 2, degree._replace(operator=operator)
    is_money = not degree.measure and (has_currency or _MONEY.match(question.texts[at]))
    for measure in [Measure(step) for step, _, _ in lexicon.scales("expensive")] if is_money else [degree.measure]:
        yield Span(start, end, degree._replace(measure=measure), cost)
