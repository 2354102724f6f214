"""Looks in the graph's texts for an answer that its facts lack."""

import re
from collections.abc import Iterator
from functools import cached_property

from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.extras.questions.asking import Quote
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.names import Mention
from foodkg_store.extras.questions.thesaurus import ENTRIES
from foodkg_store.extras.questions.words import GRAMMAR, NEGATIONS, Word, text_of, words_of
from foodkg_store.vocabulary.bulk import is_iri, literal_parts
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.spelling import stemmed

MAX_QUOTES, MAX_TEXTS = 5, 200
ABSENT = -1
_OPENING = re.compile(r"(what|which|who|where|when|how many|how much)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n+")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")


class Texts:
    def __init__(self, context: Context, lexicon: Lexicon) -> None:
        self._context, self._index, self._names = context, lexicon.index, lexicon.names

    @cached_property
    def _texts(self) -> list[tuple[int, str, str]]:
        """Each text's holder, the text, and its stems between spaces."""
        cells, kinds, labels = self._index.cells, self._index.kinds, dict(self._index.statements.labels)
        notes = ((s, cells[o]) for s, p, o in self._index.statements.triples.tolist() if kinds[p] == "prose")
        # A definition may be a node, whose label is its text.
        found = [(holder, literal_parts(cell)[0] or labels.get(cell, "")) for holder, cell in notes]
        return [(*one, f" {stems} ") for one, stems in zip(found, stemmed([text for _, text in found]), strict=True)]

    def quotes(self, words: list[Word]) -> list[Quote]:
        """Answers from the sentences that hold, or are about, everything that the question says."""
        opening, index = _OPENING.match(text_of(words)), self._index
        # A word that is like "define" does not make a sentence a definition of what it mentions.
        is_definition = any(entry.relation == "defining" for word in words for entry in ENTRIES.get(word.root, ()))
        if not opening or is_definition or NEGATIONS.intersection(word.text for word in words):
            return []
        mentions = _longest(self._names.mentions(words))
        # The answer type: "which *animals*".
        asked = [one for one in mentions if one.start == 1 and opening[1] in ("what", "which")]
        asked = [one for one in asked if one.node in index.holders(index.upward.back)]
        named = [one for one in mentions if not asked or one.start > 1]
        wanted, typed = index.below(frozenset(one.node for one in asked)), _positions(asked)
        needed = [word for at, word in enumerate(words) if word.text not in GRAMMAR and at not in typed]
        found: dict[str, list[Quote]] = {}
        for holder, sentence in self._sentences(named) if named else ():
            said = words_of(sentence)
            inside = _longest([one for one in self._names.mentions(said) if is_iri(index.cells[one.node])])
            present = {holder, *(one.node for one in inside)}
            met = {words[at] for at in _positions([one for one in named if one.node in present])}
            places = [_place(word, said) for word in needed if word not in met]
            if ABSENT in places or not met or NEGATIONS.intersection(word.text for word in said) - {"free"}:
                continue
            new = [one for one in inside if one.node not in {holder, *(given.node for given in mentions)}]
            if opening[1] in ("when", "how many", "how much"):
                values = (word.number for word in said if word.number)
                answers = [(value, value) for value in values if bool(_YEAR.match(value)) == (opening[1] == "when")]
            elif wanted:
                answers = self._labelled([one for one in new if one.node in wanted])
            else:
                # Without a type to go by, only what follows the relation's word is a candidate.
                answers = self._labelled(_first_list([one for one in new if places and one.start > max(places)], said))
            for answer, label in answers:
                found.setdefault(answer, []).append(Quote(answer, label, sentence, index.cells[holder][1:-1]))
        return [quotes[0] for quotes in sorted(found.values(), key=len, reverse=True)[:MAX_QUOTES]]

    def _labelled(self, mentions: list[Mention]) -> list[tuple[str, str]]:
        """One thing for each place."""
        iris = {one.start: self._index.cells[one.node][1:-1] for one in reversed(mentions)}
        return [(iri, display_name(self._context, NamedNode(iri))) for _, iri in sorted(iris.items())]

    def _sentences(self, named: list[Mention]) -> Iterator[tuple[int, str]]:
        """Of the named things' own texts, and then of those that name most of them."""
        nodes = {one.node for one in named}
        keys = {f" {key} " for key, some in self._names.bearers.items() if any(node in nodes for node, _ in some)}
        ranked = [(at not in nodes, -sum(key in stems for key in keys), at, text) for at, text, stems in self._texts]
        for *_, holder, text in sorted(one for one in ranked if not one[0] or one[1])[:MAX_TEXTS]:
            yield from ((holder, sentence.strip()) for sentence in _SENTENCE_END.split(text))


def _positions(mentions: list[Mention]) -> set[int]:
    return {at for one in mentions for at in range(one.start, one.end)}


def _longest(mentions: list[Mention]) -> list[Mention]:
    spans = [_positions([one]) for one in mentions]
    return [one for one, own in zip(mentions, spans, strict=True) if not any(own < other for other in spans)]


def _place(word: Word, said: list[Word]) -> int:
    """Where the sentence has the word, or else one that the thesaurus puts with it."""
    meanings = {entry.relation for entry in ENTRIES.get(word.root, ()) if not entry.is_loose}
    places = [at for at, one in enumerate(said) if one.root == word.root]
    content = ((at, one.root) for at, one in enumerate(said) if one.text not in GRAMMAR)
    places += [at for at, root in content if any(entry.relation in meanings for entry in ENTRIES.get(root, ()))]
    return places[0] if places else ABSENT


def _first_list(mentions: list[Mention], said: list[Word]) -> list[Mention]:
    """The first mention, and those that only a comma, "and" or "or" parts from it."""
    kept = mentions[:1]
    for one in mentions[1:]:
        if all(word.text in ("and", "or", "the") for word in said[kept[-1].end : one.start]):
            kept.append(one)
    return kept
