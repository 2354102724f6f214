"""What is known of foods whatever the vocabulary: the part of WordNet that ships as the starter vocabulary."""

import gzip
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import pyoxigraph as ox

from foodkg_store.core.terms import iri
from foodkg_store.files.starter import STARTER
from foodkg_store.vocabulary.spelling import stemmed

SYNSET = "http://wordnet-rdf.princeton.edu/wn30/{}-n"
FOODS = {SYNSET.format(offset) for offset in ("00021265", "07555863", "14864360")}
# Animals, plants, fungi and fruits, which a food is often named after.
ORGANISMS = {SYNSET.format(offset) for offset in ("00015388", "00017222", "12992868")}
FRUITS = {SYNSET.format("13134947")}
# Further up, or with more than so many kinds under it, everything is "foodstuff" or "vertebrate".
MAX_STEPS, MAX_KIND_SIZE = 3, 330
MAX_NOUN_WORDS = 3
MAX_REMEMBERED = 50_000


class Relative(NamedTuple):
    stem: str
    # 0 for a synonym, 1 for the name of its kind, and so on.
    steps: int


class Background:
    """Nouns and noun phrases are looked up by their stems."""

    def __init__(self) -> None:
        labelled: list[tuple[str, str]] = []
        self._parents: defaultdict[str, list[str]] = defaultdict(list)
        names, broader = {iri("skos:prefLabel"), iri("skos:altLabel")}, iri("skos:broader")
        for quad in ox.parse(gzip.decompress(STARTER.read_bytes()), ox.RdfFormat.TURTLE):
            if (predicate := quad.predicate) in names:
                labelled.append((quad.subject.value, quad.object.value))
            elif predicate == broader:
                self._parents[quad.subject.value].append(quad.object.value)
        self._children: defaultdict[str, list[str]] = defaultdict(list)
        for child, parents in self._parents.items():
            for parent in parents:
                self._children[parent].append(child)
        # Names share their words, so each of these is asked the same many times.
        self._under = cache(self._descendants)
        self.relatives = lru_cache(MAX_REMEMBERED)(self._relatives)
        self.called = lru_cache(MAX_REMEMBERED)(self._called)
        self._senses: dict[str, list[str]] = {}
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        self.texts = [text for _, text in labelled]
        stems = stemmed(self.texts)
        for (synset, _), stem in zip(labelled, stems, strict=True):
            self._senses.setdefault(stem, []).append(synset)
            self._names[synset].append(stem)
        self._edible = set().union(*map(self._under, FOODS))
        self.food_texts = [text for synset, text in labelled if synset in self._edible]
        self.foods = {stem for synset in self._edible for stem in self._names[synset] if len(stem) > 2}
        living, fruits = (
            {stem for root in roots for one in self._under(root) for stem in self._names[one]}
            for roots in (ORGANISMS, FRUITS)
        )
        self.sources = living | fruits
        # Those that never name a food: "tree", "bird".
        self.organisms = (living | {"organism"}) - fruits - self.foods
        self.others = {stem for synset in self._names.keys() - self._edible for stem in self._names[synset]}
        # How each stem is written.
        self.written = {stem: text.lower() for stem, text in zip(stems, self.texts, strict=True)}

    def __contains__(self, stem: str) -> bool:
        return stem in self._senses

    def _relatives(self, stem: str, as_food: bool) -> list[Relative]:
        """Its other names, and those of the kinds that it belongs to, nearest first."""
        level = self._senses.get(stem, [])
        if as_food and stem in self.foods:
            level = [synset for synset in level if synset in self._edible]
        steps = {stem: 0}
        for step in range(MAX_STEPS + 1):
            for synset in level:
                for name in self._names[synset]:
                    steps.setdefault(name, step)
            level = [up for synset in level for up in self._parents[synset] if len(self._under(up)) <= MAX_KIND_SIZE]
        return [Relative(*item) for item in steps.items()][1:]

    def _called(self, stem: str) -> list[str]:
        """The nouns in the names of this food's kinds: a "water biscuit" is a cracker, so crackers may be biscuits."""
        kinds = (kind for synset in self._senses.get(stem, ()) for kind in self._children[synset])
        names = (name for kind in kinds if kind in self._edible for name in self._names[kind] if " " in name)
        return sorted({name.rpartition(" ")[2] for name in names} & self.foods - self.sources)

    def is_kind_of(self, stem: str, wider: str) -> bool:
        """In any sense, however far up."""
        if stem not in self._senses or wider not in self._senses:
            return False
        return any(up != one and one in self._under(up) for one in self._senses[stem] for up in self._senses[wider])

    def noun(self, stems: Sequence[str]) -> str:
        """The longest known phrase that these stems end in, or else the last of them."""
        for size in range(min(len(stems), MAX_NOUN_WORDS), 1, -1):
            if (ending := " ".join(stems[-size:])) in self._senses:
                return ending
        return stems[-1] if stems else ""

    def _descendants(self, synset: str) -> set[str]:
        """Itself included."""
        return {synset}.union(*map(self._under, self._children[synset]))


@cache
def background() -> Background:
    return Background()
