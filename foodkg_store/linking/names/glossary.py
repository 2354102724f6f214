"""Turns French, German, Spanish and Italian names into English word by word.

Multilingual encoders know few words for foods, and the English one knows none.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from foodkg_store.vocabulary.spelling import folded, plain

GLOSSARY = Path(__file__).parents[2] / "data" / "glossary.txt"
# In the order of the file's columns: what an inflection takes off a word, and what it may put on.
INFLECTIONS = {
    "fr": ("", ("s", "e", "es", "x")),
    "de": ("", ("e", "n", "en", "er", "es", "em", "s")),
    "es": ("o", ("s", "es", "a", "os", "as")),
    "it": ("oae", ("a", "i", "e", "he", "hi")),
}
UMLAUTS = {"a": "ä", "o": "ö", "u": "ü"}
MAX_PHRASE_WORDS, MIN_COMPOUND_PART = 4, 2
_DIVIDERS = {"with", "without", "not", "and", "or", "in"}
_WORDS = re.compile(r"[^\W\d_]+(?:[ '\u2019-]+[^\W\d_]+)*")


@cache
def glossary(language: str, only: frozenset[str] | None = None) -> dict[str, str]:
    """The English for each form of a word or phrase, with its accents and without. `only` holds English words."""
    if language not in INFLECTIONS:
        return {}
    column = 1 + list(INFLECTIONS).index(language)
    rows = [line.split("|") for line in GLOSSARY.read_text("utf-8").splitlines() if not line.startswith("#")]
    rows = [row for row in rows if only is None or row[0] in only]
    listed = {" ".join(_split(word)): row[0] for row in rows for word in row[column].split(",") if word}
    forms = {form: english for word, english in listed.items() for form in _inflected(word, language)} | listed
    return dict(zip(folded(list(forms)), forms.values(), strict=True)) | forms


def _inflected(phrase: str, language: str) -> Iterator[str]:
    last_letters, endings = INFLECTIONS[language]
    first, *rest = phrase.split()
    if language == "de":
        # The plurals of "Apfel" and "Walnuss" have an umlaut.
        changed = re.sub("[aou](?=[^aou]*$)", lambda vowel: UMLAUTS[vowel[0]], phrase)
        yield from (changed + ending for ending in ("", "e", "er"))
    if len(first) > 2 or first == "öl":
        for ending in endings:
            word = (first[:-1] if first[-1] in last_letters else first) + ending
            yield from (" ".join([word, *rest]), " ".join([word, *(other + ending for other in rest)]))


def _split(text: str) -> list[str]:
    return re.split("[ '\u2019-]+", text)


def translated(text: str, language: str) -> str:
    """Words that the glossary lacks stay as they are, and so does punctuation."""

    def in_english_order(run: re.Match[str]) -> str:
        words = [word for word in _in_english(_split(run[0]), language) if word != "the"]
        if language == "de":
            return " ".join(words)
        # The noun comes first in the other languages: "huile de noisette grillée".
        phrases = (list(phrase) for _, phrase in groupby(words, _DIVIDERS.__contains__))
        return " ".join(word for phrase in phrases for word in reversed(phrase) if word != "of")

    return _WORDS.sub(in_english_order, plain(text))


def _in_english(words: list[str], language: str) -> Iterator[str]:
    known = glossary(language)
    while words:
        size = next((size for size in range(MAX_PHRASE_WORDS, 1, -1) if " ".join(words[:size]) in known), 1)
        phrase, words = " ".join(words[:size]), words[size:]
        yield known.get(phrase) or (_compound(phrase, known) if language == "de" else None) or phrase


def _compound(word: str, known: dict[str, str]) -> str | None:
    """German joins its nouns: "Sonnenblumenöl"."""
    for cut in range(len(word) - MIN_COMPOUND_PART, MIN_COMPOUND_PART, -1):
        if word[:cut] in known and (rest := known.get(word[cut:]) or _compound(word[cut:], known)):
            return f"{known[word[:cut]]} {rest}"
    return None
