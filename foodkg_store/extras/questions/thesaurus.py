"""Reads data/thesaurus.toml: which words name the same relation or quantity, and which way each points."""

import tomllib
from collections import defaultdict
from importlib.resources import files
from typing import NamedTuple

from foodkg_store.extras.questions.words import PREPOSITIONS, Word, words_of


class Entry(NamedTuple):
    relation: str
    # 0 or 1: the end of the relation that is the verb's subject, or that the noun names.
    end: int
    words: list[Word]
    is_noun: bool
    is_loose: bool
    # Whether a predicate of this name is a case of the relation, though the word does not mean the relation.
    is_case: bool

    @property
    def particle(self) -> str:
        return self.words[-1].text if len(self.words) > 1 and self.words[-1].text in PREPOSITIONS else ""

    def has_form(self, word: Word) -> bool:
        """ "Supplier" and "location" have the roots of verbs, but are no forms of them."""
        return word.stem == self.words[0].stem or not (self.is_noun or word.is_derived)


_DATA = tomllib.loads((files(__package__) / "data" / "thesaurus.toml").read_text("utf-8"))

# By the root of the first word.
ENTRIES: dict[str, list[Entry]] = defaultdict(list)
for _relation, _ends in _DATA["relations"].items():
    for _end, _text in enumerate(_ends):
        for _is_noun, _listed in zip((False, True), _text.split(";"), strict=True):
            for _one in filter(str.strip, _listed.split(",")):
                _entry = Entry(_relation, _end, words_of(_one), _is_noun, "~" in _one, "*" in _one)
                ENTRIES[_entry.words[0].root].append(_entry)

# For an adjective: whether it means much of a scale, and the nouns of that scale.
SCALES: dict[str, list[tuple[bool, list[Word]]]] = defaultdict(list)
for _low, _high, _nouns in _DATA["scales"].values():
    for _adjective in f"{_low} {_high}".split():
        SCALES[_adjective].append((_adjective in _high.split(), words_of(_nouns)))

LIKE_CLASSES = {
    word.stem: [one.stem for one in group] for group in map(words_of, _DATA["classes"]["alike"]) for word in group
}
