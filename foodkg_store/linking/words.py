"""Names and labels as arrays of words, with what each text denies and the state that it says a thing is in."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from enum import IntFlag, auto
from functools import cache, cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from foodkg_store.linking.names.background import background
from foodkg_store.linking.names.glossary import INFLECTIONS, glossary
from foodkg_store.linking.names.notes import JOINERS, NOTES, WITH, WITH_IN_FOODS
from foodkg_store.numeric.exact import Rows
from foodkg_store.vocabulary.labels import hashes
from foodkg_store.vocabulary.spelling import plain, stemmed

STOP_WORDS = JOINERS | WITH | WITH_IN_FOODS | {"au", "aux", "ou", "en"}
FLESH = ("meat", "fish")
# With one of these words, a food of these kinds is only imitated.
IMITATED = {"¬meat": FLESH, "vegetarian": FLESH, "veggie": FLESH, "vegan": (*FLESH, "dairy product", "egg")}
# As in "0800000 - spices (ec)": a code, and the tag of the list that it comes from.
_CODED = re.compile(r"^(?=\S*\d{3})[\w.]+ - (.+?)(?: \([^()]*\))?$")
_BRACKETS = re.compile(r"(?<=\S) +\([^()]*\)")
_DENIAL = re.compile(
    r"\b(?:without|w/o|no|non|not|excluding|except|sans|sin|ohne|senza)[ -](?:added )?([^\W\d]+)"
    r"|\b([^\W\d]+)[ -]free\b|\b([^\W\d]{4,})less\b|\bun([^\W\d]{2,}ed)\b"
)
_ELISION = re.compile(r"['\u2019]s\b|\b[dl]['\u2019]")
_TOKEN = re.compile(r"[()\n,]|¬?[^\W\d_]+|\d+(?:[.,]\d+)?")


class State(IntFlag):
    FRESH = auto()
    RAW = auto()
    COOKED = auto()
    BOILED = auto()
    FRIED = auto()
    ROASTED = auto()
    DRIED = auto()
    FROZEN = auto()
    CANNED = auto()
    SMOKED = auto()


UNTREATED = State.FRESH | State.RAW
STATE_WORDS = {
    State.FRESH: "fresh",
    State.RAW: "raw ¬cooked",
    State.COOKED: "cooked precooked",
    State.COOKED | State.BOILED: "boiled steamed stewed poached simmered braised",
    State.COOKED | State.FRIED: "fried sauteed",
    State.COOKED | State.ROASTED: "roasted baked grilled broiled toasted barbecued",
    State.DRIED: "dried dehydrated desiccated",
    State.FROZEN: "frozen",
    State.CANNED: "canned tinned",
    State.SMOKED: "smoked",
}


@cache
def _states() -> dict[str, int]:
    english = {word: int(state) for state, words in STATE_WORDS.items() for word in words.split()}
    entries = (entry for language in INFLECTIONS for entry in glossary(language, frozenset(english)).items())
    return {word: english[meaning] for word, meaning in entries} | english


def uncoded(label: str) -> str:
    return _CODED.sub(r"\1", label)


def unbracketed(label: str) -> str:
    return _BRACKETS.sub("", label)


def phrase_keys(stemmed_texts: Sequence[str]) -> NDArray[np.int64]:
    """Phrases share a key if they differ only in their spaces and joiners."""
    joined = ("".join([word for word in text.split() if word not in JOINERS]) or text for text in stemmed_texts)
    return hashes(joined).view(np.int64)


@dataclass(frozen=True, eq=False)
class Words:
    # The distinct words, and the distinct forms that they are written in.
    stems: list[str]
    written: list[str]
    # For each word of each text: the text, the positions in `stems` and `written`, and how the word stands there.
    owners: NDArray[np.int32]
    ids: NDArray[np.int32]
    forms: NDArray[np.int32]
    is_denied: NDArray[np.bool_]
    is_number: NDArray[np.bool_]
    is_food: NDArray[np.bool_]
    is_organism: NDArray[np.bool_]
    # Whether it says how the thing is, and not what.
    is_aside: NDArray[np.bool_]
    # The noun is the last word before any comma, bracket or preposition, or else the last outside brackets.
    is_head: NDArray[np.bool_]
    is_last: NDArray[np.bool_]
    # For each text: its `State`, its `phrase_keys` with and without its brackets, and whether it had a code.
    states: NDArray[np.int32]
    keys: NDArray[np.int64]
    bare_keys: NDArray[np.int64]
    is_coded: NDArray[np.bool_]

    @classmethod
    def of(cls, originals: Sequence[str]) -> Self:
        texts = [uncoded(text) for text in originals]
        joined = _ELISION.sub(" ", "".join(f"{plain(text)}\n" for text in texts))
        numbers: dict[str, int] = {"\n": 0, "(": 1, ")": 2}
        found = _TOKEN.findall(_DENIAL.sub(lambda match: "¬" + match[match.lastindex or 0], joined))
        tokens = np.array([numbers.setdefault(token, len(numbers)) for token in found], np.intp)
        owners = np.cumsum(tokens == 0, dtype=np.int32) - (tokens == 0)
        written, known = [token.lstrip("¬") for token in numbers], background()
        stems = stemmed(written)

        def where(test: Callable[[str], object], forms: Iterable[str] = stems) -> NDArray[np.bool_]:
            return np.array([bool(test(form)) for form in forms])[tokens]

        def in_text(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
            return np.asarray(np.bincount(owners, mask, len(texts))[owners] > 0)

        def last_of(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
            is_last = np.zeros(len(tokens), bool)
            is_last[mask] = np.diff(owners[mask], append=-1) != 0
            return is_last

        states = np.zeros(len(texts), np.int32)
        np.bitwise_or.at(states, owners, np.array([_states().get(token, 0) for token in numbers], np.int32)[tokens])
        is_denied, is_number = where(lambda token: token[0] == "¬", numbers), where(lambda stem: stem[:1].isdigit())
        is_bracketed = tokens[np.maximum.accumulate(np.where(tokens <= 2, np.arange(len(tokens)), 0))] == 1
        is_aside = where(lambda stem: stem in NOTES or (stem.endswith("ed") and stem not in known))
        is_aside |= is_bracketed | is_denied
        for word, kinds in IMITATED.items():
            for at in np.flatnonzero(in_text(tokens == numbers.get(word, -1))).tolist():
                is_denied[at] |= any(
                    stems[tokens[at]] == kind or known.is_kind_of(stems[tokens[at]], kind) for kind in kinds
                )
        is_content = where(lambda stem: stem and stem not in STOP_WORDS)
        # "No" and "The" may be labels too.
        kept = is_content | where(bool) & ~in_text(is_content)
        dividers: Rows = np.cumsum(~is_content) - ~is_content
        is_opening: NDArray[np.bool_] = dividers == dividers[owners.searchsorted(owners)]

        ids = {stem: at for at, stem in enumerate(dict.fromkeys(reversed(stems)))}
        keys = phrase_keys([stem or text for stem, text in zip(stemmed(texts), texts, strict=True)])
        bare_keys, bracketed = keys.copy(), [at for at, text in enumerate(texts) if "(" in text]
        bare_keys[bracketed] = phrase_keys(stemmed([unbracketed(texts[at]) for at in bracketed]))
        return cls(
            list(ids),
            written,
            owners[kept],
            np.array([ids[stem] for stem in stems], np.int32)[tokens[kept]],
            tokens[kept].astype(np.int32),
            is_denied[kept],
            is_number[kept],
            where(lambda stem: stem in known.foods or stem in known.sources)[kept],
            where(known.organisms.__contains__)[kept],
            is_aside[kept],
            last_of(kept & is_opening & ~is_aside & ~is_number)[kept],
            last_of(kept & ~is_bracketed)[kept],
            states,
            keys,
            bare_keys,
            np.array([text != original for text, original in zip(texts, originals, strict=True)], bool),
        )

    def followed_by(self, other: "Words") -> "Words":
        ids = dict(self.numbers)
        renumbered = np.array([ids.setdefault(stem, len(ids)) for stem in other.stems], np.int32)
        return Words(
            list(ids),
            self.written + other.written,
            np.r_[self.owners, other.owners + len(self.keys)],
            np.r_[self.ids, renumbered[other.ids]],
            np.r_[self.forms, other.forms + len(self.written)],
            *(np.r_[getattr(self, field.name), getattr(other, field.name)] for field in fields(self)[5:]),
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {stem: at for at, stem in enumerate(self.stems)}

    @cached_property
    def offsets(self) -> Rows:
        """The words of text i lie from offsets[i] to offsets[i + 1]."""
        return np.cumulative_sum(np.bincount(self.owners, minlength=len(self.keys)), include_initial=True)

    @cached_property
    def positions(self) -> Rows:
        return np.arange(len(self.ids)) - self.offsets[self.owners]
