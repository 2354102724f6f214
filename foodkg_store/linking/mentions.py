"""`entities`: every concept whose label a text holds, with where it stands, unless the text denies it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise
from math import exp
from typing import NamedTuple

import numpy as np
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.errors import TooLarge
from foodkg_store.core.function import Answer
from foodkg_store.core.terms import Term
from foodkg_store.linking.denials import Denials
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.link import target_index
from foodkg_store.linking.names.name import Role, Word
from foodkg_store.linking.names.notes import GRAMMAR, JOINERS, NOTES, OF, UNITS
from foodkg_store.linking.names.reading import grammars_of, is_terse, reader, texts_of
from foodkg_store.linking.names.sentences import Grammar
from foodkg_store.linking.words import phrase_keys, unbracketed, uncoded
from foodkg_store.vectors.model import VECTORS
from foodkg_store.vectors.nearest import best_first
from foodkg_store.vectors.texts import Vector
from foodkg_store.vocabulary.labels import Kind, is_in
from foodkg_store.vocabulary.spelling import stemmed

MAX_CHARACTERS = 100_000
MAX_WORDS, MAX_ACRONYM, LABELS_PER_PHRASE = 7, 5, 64
# What speaks for one sense of a phrase against another, in logits.
PREFERRED, SAME_SPELLING, QUALIFIED, OTHER_LANGUAGE, CONTEXT = 0.5, 0.5, -1.0, -2.0, 6.0
# That the phrase means none of them.
NO_SENSE = -2.0
FULL_STOPS = frozenset(".!?")
# Things in themselves, but amounts beside another noun: "2 cloves garlic".
MEASURES = frozenset(
    stemmed("bag bottle box bunch can clove cube dash ear head jar packet package slice sprig stalk stick".split())  # noqa: SIM905
)


class Mention(NamedTuple):
    concept: NamedNode
    # The share of this sense among those of the phrase.
    score: float
    start: int
    end: int
    text: str
    # False after "may contain" and the like.
    is_certain: bool


class _Sense(NamedTuple):
    iri: str
    place: Vector
    logit: float


def mentions(context: Context, things: Sequence[Term], scope: NamedNode | None = None) -> list[list[Mention]]:
    """In the order of the text. Of phrases that overlap, the longest is taken."""
    index, texts = target_index(context, scope), texts_of(context, things)
    if long := [text for text in texts if len(text.value) > MAX_CHARACTERS]:
        raise TooLarge(f"A text of {len(long[0].value):,} characters is too long; the limit is {MAX_CHARACTERS:,}.")
    grammars = grammars_of(context, [text.value for text in texts])
    return [_mentions(context, index, text, grammar) for text, grammar in zip(texts, grammars, strict=True)]


def entities(context: Context, things: Sequence[Term], scope: NamedNode | None, k: int) -> list[list[Answer]]:
    answers = (
        [Answer(one.concept, one.score) for one in distinct(found)] for found in mentions(context, things, scope)
    )
    return [sorted(found, key=best_first)[:k] for found in answers]


def distinct(found: Sequence[Mention]) -> list[Mention]:
    """The surest mention of each concept."""
    return list({one.concept: one for one in sorted(found, key=lambda one: (one.is_certain, one.score))}.values())


def _mentions(context: Context, index: TargetIndex, text: Literal, grammar: Grammar | None) -> list[Mention]:
    languages = [text.language] if text.language else context.model(VECTORS).languages
    words = reader(context).words(text.value)
    parts = [list(part) for _, part in groupby(words, lambda word: word.part)]
    phrases = [*_phrases(words, text.value, grammar), *_nested(parts, text.value)]
    if inverted := _inverted(parts, text.value):
        phrases.append(inverted)
    keys = phrase_keys([" ".join(word.stem for word in phrase) for phrase in phrases])
    senses: dict[int, list[_Sense]] = {}
    for at, label in zip(*index.lexical.by_key.find(keys, LABELS_PER_PHRASE), strict=True):
        written = text.value[slice(*_span(phrases[at]))]
        if sense := _sense(index, label, phrases[at], written, languages):
            senses.setdefault(int(at), []).append(sense)
    if inverted and _is_list(parts, [phrases[at] for at in senses]):
        senses.pop(len(phrases) - 1, None)
    taken: set[int] = set()
    chosen = []
    for at in sorted(senses, key=lambda at: (-len(phrases[at]), at)):
        starts = {word.start for word in phrases[at]}
        # A shared noun serves two phrases.
        shares_noun = grammar is not None and (phrases[at][0].start, phrases[at][-1].start) in grammar.shared
        if taken.isdisjoint(starts) or (shares_noun and phrases[at][0].start not in taken):
            taken |= starts
            chosen.append(at)
    denials = Denials(text.value)
    spans = {at: _span(phrases[at]) for at in chosen}
    chosen = [at for at in chosen if not denials.denies(*spans[at])]
    centres = {at: np.add.reduce([sense.place for sense in senses[at]]) / len(senses[at]) for at in chosen}
    total = sum(centres.values())
    found = []
    for at in chosen:
        others = total - centres[at]
        concept, score = _likeliest(senses[at], others / max(float(np.linalg.norm(others)), 1))
        start, end = spans[at]
        is_certain = not denials.doubts(start, end)
        found.append(Mention(NamedNode(concept), score, start, end, text.value[start:end], is_certain))
    return sorted(found, key=lambda mention: (mention.start, mention.end))


def _span(phrase: Sequence[Word]) -> tuple[int, int]:
    return min(word.start for word in phrase), max(word.end for word in phrase)


def _phrases(words: list[Word], text: str, grammar: Grammar | None) -> Iterator[list[Word]]:
    """The runs of words that could be a label."""
    stops = [not FULL_STOPS.isdisjoint(text[word.end : after.start]) for word, after in pairwise(words)]
    for first, word in enumerate(words):
        if word.stem in JOINERS:
            continue
        for last in range(first, min(first + MAX_WORDS, len(words))):
            if last > first and (words[last].part != word.part or stops[last - 1]):
                break
            is_noun = words[last].stem not in JOINERS and (grammar is None or words[last].start in grammar.nouns)
            if is_noun and (last > first or not (word.stem in GRAMMAR or _is_amount(words, first, text))):
                yield words[first : last + 1]
    if grammar:
        by_start = {word.start: word for word in words}
        yield from ([by_start[one], by_start[noun]] for one, noun in grammar.shared if {one, noun} <= by_start.keys())


def _is_amount(words: list[Word], at: int, text: str) -> bool:
    """A number or its unit: "8 oz", "(mg/L)", "3 garlic cloves"."""
    word, before, after = words[at], words[max(at - 1, 0) : at], words[at + 1 : at + 2]
    if word.role == Role.QUANTITY:
        return True
    written = text[word.start : word.end]
    if word.stem in UNITS or written in UNITS:
        marks = text[max(word.start - 1, 0) : word.start] + text[word.end : word.end + 1]
        is_counted = any(one.role == Role.QUANTITY or one.text == "per" for one in before)
        return is_counted or "/" in marks or marks in ("()", "[]") or (len(written) < 3 and written.islower())
    beside = (one for one in before + after if one.part == word.part and one.role != Role.QUANTITY)
    has_noun = any(not (one.stem in GRAMMAR - OF or one.stem in NOTES or one.stem in UNITS) for one in beside)
    return word.stem in MEASURES and has_noun and any(one.role == Role.QUANTITY for one in words[max(at - 4, 0) : at])


def _nested(parts: list[list[Word]], text: str) -> Iterator[list[Word]]:
    """An item in brackets may borrow the noun before them: "oils (palm, rapeseed)" holds palm oil."""
    nouns: list[list[Word]] = []
    for before, part in pairwise(parts):
        for mark in text[before[-1].end : part[0].start]:
            if mark in "([":
                # After "(12%)" the noun lies further back, and is left alone.
                nouns.append([before[-1]] if before[-1].role != Role.QUANTITY else [])
            elif mark in ")]" and nouns:
                nouns.pop()
        for noun in nouns[-1] if nouns else ():
            for is_joiner, run in groupby(part, lambda word: word.stem in JOINERS):
                if not is_joiner:
                    item = list(run)
                    yield [*item, replace(noun, start=item[-1].start, end=item[-1].end)]


def _inverted(parts: list[list[Word]], text: str) -> list[Word]:
    """A catalogue's order: "cheese, cottage"."""
    is_name = len(parts) > 1 and len(parts[0]) <= 2 and (is_terse(text) or text[-1:] not in FULL_STOPS)
    return parts[1] + parts[0] if is_name else []


def _is_list(parts: list[list[Word]], labels: list[list[Word]]) -> bool:
    """Whether things follow the first two parts, as in "milk, coconut, sugar", where a name would have notes."""
    spans = {_span(label) for label in labels if label[-1].stem not in NOTES}
    return any(_span(part) in spans for part in parts[2:])


@lru_cache(50_000)
def _bare(label: str) -> tuple[str, str]:
    """Without its code and brackets; and the stems of that, run together."""
    bare = unbracketed(uncoded(label))
    return bare, stemmed([bare])[0].replace(" ", "")


def _sense(index: TargetIndex, at: int, phrase: list[Word], written: str, languages: Sequence[str]) -> _Sense | None:
    label = index.labels[at]
    bare, stems = _bare(label.text)
    # The index also finds "wheat and flour" for "wheat flour".
    if not index.is_identity[at] or stems != "".join([word.stem for word in phrase]):
        return None
    if bare.isupper() and len(bare) <= MAX_ACRONYM and not written.isupper():
        return None
    logit = PREFERRED * (label.kind <= Kind.LABEL) + SAME_SPELLING * (bare.lower() == written.lower())
    logit += QUALIFIED * (bare != label.text) + OTHER_LANGUAGE * (not is_in(label.language, languages))
    owner = index.labels.rows[at]
    place = index.places[owner] if owner < len(index.places) else np.zeros(index.places.shape[1], np.float32)
    return _Sense(index.iris[owner], place, logit)


def _likeliest(senses: list[_Sense], surroundings: Vector) -> tuple[str, float]:
    """The sense that fits the other mentions best."""
    fits = [float(np.vecdot(sense.place, surroundings)) for sense in senses]
    logits: dict[str, float] = {}
    for sense, fit in zip(senses, fits, strict=True):
        logits[sense.iri] = max(logits.get(sense.iri, -np.inf), sense.logit + CONTEXT * (fit - max(fits)))
    best = max(sorted(logits), key=logits.__getitem__)
    return best, round(exp(logits[best]) / sum(map(exp, [NO_SENSE, *logits.values()])), 4)
