"""Writes abbreviations out, as the likeliest words that could have been shortened to them.

An expansion scores the logarithm of its word's chance, less a cost for each letter left out. Neighbours that make a
phrase of the vocabulary earn a bonus, so "INF FORM" is "infant formula" although "form" is a word.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from foodkg_store.linking.names.background import background
from foodkg_store.linking.names.dictionary import Dictionary
from foodkg_store.linking.names.notes import JOINERS, NOTE_PHRASES, NOTES, UNITS, WITH, WITH_IN_FOODS

VOWELS = frozenset("aeiouy")
# The cost of shortening a word at all: in a name that is written like a telegram, and in ordinary text.
TERSE_COST, ORDINARY_COST = 1.5, 5.0
VOWEL_COST, DOUBLE_COST, GLIDE_COST, CONSONANT_COST = 0.4, 0.3, 0.8, 2.0
CUT_COST, CUT_LETTER_COST = 1.2, 0.25
# Most abbreviations either drop inner letters or cut the end off.
CUT_AND_DROP_COST = 1.0
SPLIT_COST = 1.0
PHRASE_BONUS = 5.0
# A word that no list holds, such as a brand, is the less likely the longer it is.
UNKNOWN_COST, UNKNOWN_LETTER_COST, NO_VOWEL_COST = 12.5, 0.9, 4.0
REAL_WORD_BONUS = 1.0
# Two letters are as often initials, such as a country's, and then they stay.
INITIALS_COST, TWO_LETTER_COST = 11.5, 2.0
# People shorten the words that they write often. A rarer word than this pays again for its rarity.
COMMON, RARITY_COST = -11.0, 0.6
TYPO_COST, MIN_TYPO_LETTERS = 4.0, 6
MAX_LETTERS, MAX_REAL_WORD_LETTERS = 14, 5
MAX_TRIED, MAX_EXPANSIONS = 60, 6
_NEVER_SHORT = NOTES | JOINERS | WITH | WITH_IN_FOODS | UNITS
_INITIALS = {"".join(word[0] for word in phrase.split()): phrase for phrase in NOTE_PHRASES}


class Expansion(NamedTuple):
    score: float
    words: tuple[str, ...]
    stems: tuple[str, ...]


@lru_cache(20_000)
def _drop_costs(word: str) -> list[float]:
    """At position i, the cost of leaving out the letters from the second to the one at i."""

    def cost(before: str, letter: str) -> float:
        if letter in VOWELS:
            return VOWEL_COST
        if letter == before:
            return DOUBLE_COST
        return GLIDE_COST if letter in "hw" else CONSONANT_COST

    return list(accumulate(map(cost, word, word[1:]), initial=0))


def _places(short: str, word: str) -> list[int] | None:
    """Where the word first has the letters of `short` that follow the initial, in their order."""
    places = [0]
    for letter in short[1:]:
        places.append(word.find(letter, places[-1] + 1))
        if places[-1] < 0:
            return None
    return places[1:]


def _shortening_cost(word: str, kept: list[int]) -> float:
    """What follows the last kept letter is cut off or dropped. That letter may also be taken for the word's last."""
    costs, last, end = _drop_costs(word), kept[-1], len(word) - 1
    ending = min(CUT_COST + CUT_LETTER_COST * (end - last), costs[end] - costs[last])
    if word[last] == word[end]:
        ending = min(ending, costs[end - 1] - costs[last - 1])
    return costs[last - 1] - sum(costs[at] - costs[at - 1] for at in kept[:-1]) + ending


def _consonants(word: str) -> str:
    return "".join([letter for letter, _ in groupby(word) if letter not in VOWELS])


def _less_a_letter(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(1, len(word) + 1)}


class Expander:
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self._foods_by_consonants: dict[str, list[str]] = {}
        for food in dictionary.foods:
            self._foods_by_consonants.setdefault(_consonants(food), []).append(food)
        self.expansions = lru_cache(100_000)(self._expansions)

    def as_written(self, words: Sequence[str], score: float = 0) -> Expansion:
        return Expansion(score, tuple(words), tuple(map(self.dictionary.stem, words)))

    def choose(self, options: Sequence[Sequence[Expansion]], inverted: Sequence[bool]) -> list[Expansion]:
        """The best expansion of each word. Where `inverted`, a comma precedes it, so its phrase may run backwards."""
        if all(len(expansions) == 1 for expansions in options):
            return [expansions[0] for expansions in options]
        is_pair = self.dictionary.is_pair
        paths = [(expansion.score, [expansion]) for expansion in options[0]]
        for expansions, backwards in zip(options[1:], inverted[1:], strict=True):
            longer = []
            for expansion in expansions:
                best, chosen = float("-inf"), paths[0][1]
                for score, path in paths:
                    before = path[-1].stems[-1]
                    if is_pair(expansion.stems[-1], before) if backwards else is_pair(before, expansion.stems[0]):
                        score += PHRASE_BONUS / (1 + backwards)
                    if score > best:
                        best, chosen = score, path
                longer.append((best + expansion.score, [*chosen, expansion]))
            paths = longer
        return max(paths, key=lambda path: path[0])[1]

    def _expansions(self, word: str, terse: bool) -> list[Expansion]:
        dictionary, stem = self.dictionary, self.dictionary.stem(word)
        if terse and word in _INITIALS:
            return [self.as_written(_INITIALS[word].split())]
        is_spoken, is_own = not VOWELS.isdisjoint(word), dictionary.is_own(stem)
        is_real = is_spoken and (stem in dictionary.priors or is_own)
        unknown = -UNKNOWN_COST - UNKNOWN_LETTER_COST * len(word) - NO_VOWEL_COST * (not is_spoken)
        own = max(unknown, dictionary.priors.get(stem, unknown) + (REAL_WORD_BONUS if is_spoken else -NO_VOWEL_COST))
        found = [self.as_written([word], max(own, -INITIALS_COST) if len(word) == 2 else own)]
        if not (word.isascii() and word.isalpha() and 1 < len(word) <= MAX_LETTERS):
            return found
        if not is_own and (clipped := self._unclipped(word, stem)):
            return [self.as_written([clipped])]
        if stem in _NEVER_SHORT or (is_spoken and stem in background().foods):
            return found
        if not is_real:
            found += self._splits(word) + self._mistyped_foods(word)
        if (terse and len(word) <= MAX_REAL_WORD_LETTERS) or not (is_real or is_own):
            cost = TERSE_COST if terse else ORDINARY_COST
            found += self._longer_words(word, is_real, cost + TWO_LETTER_COST * (len(word) == 2 and is_spoken))
        found.sort(key=lambda expansion: -expansion.score)
        return [expansion for expansion in found[:MAX_EXPANSIONS] if expansion.score > found[0].score - PHRASE_BONUS]

    def _longer_words(self, short: str, is_real: bool, cost: float) -> list[Expansion]:
        dictionary, own_stem = self.dictionary, self.dictionary.stem(short)
        found: dict[str, Expansion] = {}
        best = float("-inf")
        # A real word is taken only for the start of a longer one.
        words = (word for word in dictionary.with_letters_of(short) if not is_real or word.startswith(short))
        matches = ((word, kept) for word in words if (kept := _places(short, word)))
        for word, kept in islice(matches, MAX_TRIED):
            stem = dictionary.spellings[word]
            prior = dictionary.priors[stem]
            score = prior - RARITY_COST * max(COMMON - prior, 0) - cost
            # The likeliest come first, so no further expansion could be kept.
            if score < best - PHRASE_BONUS:
                break
            # Nobody cuts off one last consonant: "feta" is not "fetal".
            if word[:-1] == short and word[-1] not in VOWELS and short[-1] in VOWELS:
                continue
            if len(word) > len(short) and stem != own_stem and not VOWELS.isdisjoint(word):
                score -= _shortening_cost(word, kept)
                if not word.startswith(short) and not word.endswith(short[-1]) and not stem.endswith(short[-1]):
                    score -= CUT_AND_DROP_COST
                if stem not in found or score > found[stem].score:
                    found[stem], best = Expansion(score, (word,), (stem,)), max(best, score)
        return list(found.values())

    def _unclipped(self, word: str, stem: str) -> str | None:
        """WordNet lists some clipped words beside their full forms: "choc", "mayo"."""
        near = (kin.stem.split()[0] for kin in background().relatives(stem, as_food=True) if kin.steps <= 1)
        full = next((other for other in near if other.startswith(word) and len(other) > len(word) + 3), None)
        foods = self.dictionary.foods
        return next((food for food in foods if self.dictionary.spellings[food] == full), None) if full else None

    def _mistyped_foods(self, word: str) -> list[Expansion]:
        """One letter more, less or other, never the first."""
        if len(word) < MIN_TYPO_LETTERS:
            return []
        # A consonant more or less makes another word ("masala", "marsala"), unless it is a double one.
        alike = self._foods_by_consonants.get(_consonants(word), ())
        foods = sorted(food for food in alike if _less_a_letter(food) & _less_a_letter(word))
        return [
            self.as_written([food], self.dictionary.priors[self.dictionary.stem(food)] - TYPO_COST) for food in foods
        ]

    def _splits(self, word: str) -> list[Expansion]:
        """Two words of a phrase that were run together, as in "babyfood"."""
        halves = (self.as_written([word[:at], word[at:]]) for at in range(3, len(word) - 2))
        priors = self.dictionary.priors
        return [
            expansion._replace(score=min(priors[stem] for stem in expansion.stems) - SPLIT_COST)
            for expansion in halves
            if self.dictionary.is_pair(*expansion.stems) and all(stem in priors for stem in expansion.stems)
        ]
