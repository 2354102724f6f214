"""The grammar of a predicate's name: its head, its preposition, and which end it speaks of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foodkg_store.extras.questions.forms import Step
from foodkg_store.extras.questions.thesaurus import ENTRIES, Entry
from foodkg_store.extras.questions.words import GRAMMAR, PREPOSITIONS, Word, words_of

_SAME_PARTICLES = {"inside": "in", "within": "in", "into": "to"}
# A predicate that holds one of these says something else than the rest of its name.
REVERSING = {"not", "no", "non", "formerly", "former", "old", "may", "free"}


class Phrase(NamedTuple):
    # From the subject, and what the objects are.
    step: Step
    kind: str
    words: list[Word]
    head: Word
    # Its last word, if that is a preposition other than "by".
    particle: str
    is_noun: bool
    # Whether the head is said of the subject, as in "contains" and "part of", and not in "has part" or "made by".
    is_of_subject: bool
    # In brackets: these need not be said.
    units: list[Word]

    def step_from(self, end: int) -> Step:
        """End 0 is what the head is said of, and end 1 the other."""
        return self.step if self.is_of_subject == (end == 0) else self.step.back

    def entries(self) -> Iterator[tuple[Entry, bool]]:
        """The entries of the thesaurus that it is, and whether each leaves out some of its words.

        Any word in the name of a date or a place may say what happened, as in "start date".
        """
        own, is_dated = {word.root for word in self.words}, self.kind == "date"
        heads = self.words if is_dated or self.head.stem == "place" else [self.head]
        for head in heads if REVERSING.isdisjoint(word.text for word in self.words) else ():
            for entry in ENTRIES.get(head.root, ()):
                roots = {word.root for word in entry.words if word.text not in GRAMMAR}
                if not roots <= own or (entry.is_noun != self.is_noun and not is_dated) or not entry.has_form(head):
                    continue
                if entry.is_noun or plain_particle(entry.particle) == self.particle:
                    yield entry, roots != own
                elif not entry.particle and self.particle == "in" and head.is_participle:
                    yield entry._replace(end=1 - entry.end), roots != own


def phrase_of(text: str, step: Step, kind: str) -> Phrase | None:
    (name, _, units), has_values = text.partition("("), kind != "thing"
    if not (words := words_of(name)):
        return None
    texts, content = [word.text for word in words], [word for word in words if word.text not in GRAMMAR] or words[-1:]
    ending = texts[-1] if texts[-1] in PREPOSITIONS | {"than", "upon"} and len(words) > 1 else ""
    first = next((word for word in content if not word.text.endswith("ly")), content[0])
    is_verb = any(not one.is_noun and one.has_form(first) for one in ENTRIES.get(first.root, ()))
    if texts[0] == "has" and len(words) > 1:
        is_noun = True
    elif ending:
        is_noun = ending == "of" and not first.is_participle and not (is_verb and texts[0] != "is" and len(content) > 1)
    elif first is not content[-1]:
        is_noun = not (first.is_participle and texts[0] in ("is", "was")) and (has_values or not first.is_plural)
    elif is_agentive(first) and not first.is_agent:
        is_noun = has_values
    else:
        is_listed_noun = any(one.is_noun and one.has_form(first) for one in ENTRIES.get(first.root, ()))
        is_noun = is_listed_noun or not ((first.is_plural or first.is_participle) and (is_verb or not has_values))
    is_of_subject = ending != "by" and texts[0] != "has" and (bool(ending) or not is_noun)
    head = content[-1] if is_noun else first
    particle = "" if ending == "by" else plain_particle(ending)
    return Phrase(step, kind, content, head, particle, is_noun, is_of_subject, words_of(units))


def plain_particle(text: str) -> str:
    return _SAME_PARTICLES.get(text, text)


def roots_of(words: Sequence[Word]) -> list[str]:
    return [plain_particle(word.text) if word.text in PREPOSITIONS else word.root for word in words]


def is_agentive(word: Word) -> bool:
    """Whether the noun names the subject of its verb, as "cause" does and "cost" does not."""
    entries = [one for one in ENTRIES.get(word.root, ()) if len(one.words) == 1]
    verbs = {(one.relation, one.end) for one in entries if not one.is_noun}
    return any((one.relation, one.end) in verbs for one in entries if one.is_noun and one.has_form(word))


def parts_of_speech(word: Word, phrase: Phrase) -> list[bool]:
    """For each thing that a word of the phrase's root may be, whether that is a noun."""
    if word.is_participle or (word.text.endswith("ing") and word.stem != phrase.head.stem):
        return [False, True] if phrase.is_noun and word.text == phrase.head.text else [False]
    return [True] if word.is_derived and (phrase.is_noun or word.stem != phrase.head.stem) else [True, False]
