"""A block of names in one language, in the forms that are compared with labels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal
from scipy.sparse import csr_array

from foodkg_store.linking.index import ASIDE_WEIGHT, TargetIndex
from foodkg_store.linking.names.background import Relative, background
from foodkg_store.linking.names.glossary import glossary, translated
from foodkg_store.linking.names.heads import noun_of
from foodkg_store.linking.names.name import Name, Role
from foodkg_store.linking.names.reading import MAX_NAME_CHARACTERS, Reader
from foodkg_store.linking.words import Words, phrase_keys
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.joining import unit
from foodkg_store.vocabulary.labels import is_in
from foodkg_store.vocabulary.spelling import plain, stemmed

# With labels in a name's language for fewer concepts than this, the name is put into English.
MIN_NATIVE_SHARE = 0.5
UNKNOWN_RARITY = 0.8
POSITION_DECAY, PART_DECAY = 0.7, 0.5
# How near a WordNet synonym is, a kind, a kind of that, and so on.
KINSHIP = (1.0, 0.8, 0.6, 0.45)
# A longer name is the sum of its words' vectors, which ranks as well and costs a fraction.
MAX_ENCODED_WORDS = 3
MIN_PARTICIPLE_LETTERS = 6


def language_of(text: Literal, index: TargetIndex, reader: Reader) -> str:
    """Its tag. Without one, the first language of the index, unless a word of it belongs only to another."""
    if text.language:
        return text.language.partition("-")[0]
    words = plain(text.value).replace(",", " ").split() if len(index.languages) > 1 else []
    foreign = [word for word in words if not reader.is_english(word)]
    return max(index.languages, key=lambda language: sum(word in glossary(language) for word in foreign))


class Queries:
    def __init__(self, index: TargetIndex, reader: Reader, texts: Sequence[str], language: str) -> None:
        self.texts = [text[:MAX_NAME_CHARACTERS] for text in texts]
        is_translated = bool(glossary(language)) and index.coverage(language) < min(
            MIN_NATIVE_SHARE, index.coverage("en")
        )
        # The languages of the labels that the names are compared with.
        self.languages = [language, "en"] if is_translated else [language]
        is_english = is_in("en", self.languages)
        self.readable = [translated(text, language) for text in self.texts] if is_translated else self.texts
        self.names = reader.parse(self.readable, expand=is_english and not is_translated)
        self.expanded = [name.expanded for name in self.names]
        self.words = words = Words.of(self.expanded)
        self.keys = phrase_keys([stem or text for stem, text in zip(stemmed(self.texts), self.texts, strict=True)])
        nouns = [noun_of(name.head_words) for name in self.names]
        self.is_food = np.array(
            [name.is_food or noun in background().foods for name, noun in zip(self.names, nouns, strict=True)]
        )

        # For each word of each name.
        self.roles, self.near_head, self.in_head, self.is_head = self._roles()
        self.is_core = self.roles <= Role.JOINER
        # For each distinct word, its number in the index, or -1.
        self.known = np.array([index.lexical.words.numbers.get(stem, -1) for stem in words.stems])
        self.rarity = np.r_[index.lexical.rarity, UNKNOWN_RARITY][self.known][words.ids]
        self.weights = self.rarity * np.where(self.is_core, 1, ASIDE_WEIGHT) * (1 + POSITION_DECAY**words.positions) / 2

        # The index's word that each makes with the next of its name, or -1.
        stems = [words.stems[at] for at in words.ids.tolist()]
        self.compounds = np.array([index.lexical.words.numbers.get(a + b, -1) for a, b in pairwise([*stems, ""])], int)
        self.compounds[np.diff(words.owners, append=-1) != 0] = -1
        numbers = index.lexical.words.numbers
        # For each distinct word that is a participle, the index's word for its verb, or -1.
        self.verbs = np.array(
            [max((numbers.get(verb, -1) for verb in _verbs(stem)), default=-1) for stem in words.stems]
        )
        self.word_keys = phrase_keys(words.stems)

        # From the names' distinct words to the index's.
        self.spellings = index.lexical.spellings.cosines(words.stems)
        self.kinship = kinship(words.stems if is_english else [""] * len(words.stems), index.lexical.words.numbers)
        # The phrases that WordNet gives for each name and its head.
        kin = [_kin(*reading) if is_english else [] for reading in zip(self.names, nouns, self.is_food, strict=True)]
        self.kin_owners = np.repeat(np.arange(len(kin)), [len(phrases) for phrases in kin])
        self.kin_keys = phrase_keys([phrase for phrases in kin for phrase, _ in phrases])
        self.kin_strengths = np.array([strength for phrases in kin for _, strength in phrases])

        self.meanings = index.meanings if index.meanings and index.meanings.understands(self.languages[-1]) else None
        if self.meanings:
            encode = self.meanings.encoder.encode
            # For each written form: "wells" and "well" have one stem, but not one meaning.
            self.word_vectors = encode(words.written)
            self.vectors = self._mean_vectors(self.weights)
            self.is_short = np.diff(words.offsets) <= MAX_ENCODED_WORDS
            self.vectors[self.is_short] = encode(list(compress(self.expanded, self.is_short)))
            heads = self._mean_vectors(self.in_head + 1.0 * self.is_head)
            # Where the vocabulary lacks the head, it may have its kind.
            self.head_vectors = unit(heads + encode(list(map(_kind, nouns, self.is_food))) / 2) if is_english else heads

    def bags(self, weights: NDArray[np.floating]) -> csr_array:
        """A row for each name. Its words stay in its own order, so that a sum does not depend on the other names."""
        words = self.words
        return csr_array((weights.astype(np.float32), words.ids, words.offsets), (len(self.names), len(words.stems)))

    def _mean_vectors(self, weights: NDArray[np.floating]) -> Matrix:
        words, shape = self.words, (len(self.names), len(self.word_vectors))
        return unit(csr_array((weights.astype(np.float32), words.forms, words.offsets), shape) @ self.word_vectors)

    def _roles(self) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """For each word: its role, how near its part is to the head's, and whether it is in that phrase or the head."""
        words = self.words
        roles = [{word.stem: word.role for word in reversed(name.words)} for name in self.names]
        distances = [
            {word.stem: abs(word.part - head.part) for word in reversed(name.words) for head in name.head_words[:1]}
            for name in self.names
        ]
        heads = [[word.stem for word in name.head_words] for name in self.names]
        found = [(owner, words.stems[at]) for owner, at in zip(words.owners.tolist(), words.ids.tolist(), strict=True)]
        return (
            np.array([roles[owner].get(stem, Role.NOTE) for owner, stem in found], np.intp),
            np.array([PART_DECAY ** distances[owner].get(stem, 3) for owner, stem in found]),
            np.array([stem in heads[owner] for owner, stem in found], bool),
            np.array([stem in heads[owner][-1:] for owner, stem in found], bool),
        )


def _verbs(stem: str) -> list[str]:
    """As in "roasted", "minced" and "skimmed"."""
    if len(stem) < MIN_PARTICIPLE_LETTERS or not stem.endswith("ed"):
        return []
    return [stem[:-2], stem[:-1], stem[:-2].removesuffix(stem[-4])]


def _kind(noun: str, is_food: bool) -> str:
    return next((background().written[one.stem] for one in background().relatives(noun, is_food) if one.steps), "")


def _kin(name: Name, noun: str, is_food: bool) -> list[tuple[str, float]]:
    core = " ".join(word.stem for word in name.core_words)
    wider = noun_of(name.class_words)
    called = [(stem, KINSHIP[1] ** 2) for stem in background().called(noun) if is_food]
    return called + [
        (relative.stem, share * KINSHIP[relative.steps])
        for phrase, share in ((core, 1), (noun, KINSHIP[1]), (wider, KINSHIP[3]))
        for relative in [Relative(phrase, 0), *background().relatives(phrase, is_food)]
        if phrase
    ]


def kinship(stems: Sequence[str], numbers: dict[str, int]) -> csr_array:
    """For each stem, how far it bears out each of the numbered words."""
    entries = [
        (row, numbers[word], strength)
        for row, stem in enumerate(stems)
        for word, strength in _implied(stem).items()
        if word in numbers
    ]
    rows, columns, strengths = np.array(entries).reshape(-1, 3).T
    return csr_array((strengths, (rows.astype(int), columns.astype(int))), (len(stems), len(numbers)))


@lru_cache(50_000)
def _implied(stem: str) -> dict[str, float]:
    """The words that a word bears out: "lime" bears out "citrus" and "fruit"."""
    implied: dict[str, float] = {}
    for relative in background().relatives(stem, as_food=True):
        *modifiers, noun = relative.stem.split()
        strength = KINSHIP[relative.steps] * (KINSHIP[1] if modifiers else 1)
        for word, share in [(noun, 1.0), *((word, KINSHIP[2]) for word in modifiers if relative.steps <= 1)]:
            implied[word] = max(implied.get(word, 0), strength * share)
    return implied
