"""The lexicon of relations: which ones some words may mean, by spelling, by the thesaurus, or by the encoder."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.extras.questions import phrases
from foodkg_store.extras.questions.categories import ALIKE, LOOSE, SYNONYM, UNSAID_RELATION, UNSAID_WORD
from foodkg_store.extras.questions.forms import Nodes, Step, Things
from foodkg_store.extras.questions.index import Index
from foodkg_store.extras.questions.meanings import MARGIN, Meanings
from foodkg_store.extras.questions.names import Names
from foodkg_store.extras.questions.phrases import REVERSING, Phrase, parts_of_speech, roots_of
from foodkg_store.extras.questions.thesaurus import ENTRIES, SCALES
from foodkg_store.extras.questions.words import GRAMMAR, Word, text_of, words_of
from foodkg_store.vocabulary.labels import is_in
from foodkg_store.vocabulary.live import all_labels
from foodkg_store.vocabulary.spelling import last_segment
from foodkg_store.vocabulary.wording import verb_phrase

# The least cosines, set by hand. Of a word with the predicate that it means, or that it stands beside ("wrote the
# script"); of a noun with the predicates of the things that it names; and of a thing with its class.
MEANS, STANDS_BESIDE, DESCRIBES, IS_ONE = 0.58, 0.35, 0.45, 0.27
MAX_JUDGED = 60
_TRUE = re.compile('"?(true|yes|y)("|$)', re.IGNORECASE)
_DOUBTING = {"may", "might", "trace"}


class Sense(NamedTuple):
    # From the verb's subject, or from what the noun names, to the other end.
    step: Step
    cost: float
    is_noun: bool = False
    # "Kinds of" reach down to any depth, unlike "children of".
    is_kind: bool = False


class Lexicon:
    def __init__(self, context: Context) -> None:
        self.index = index = Index(context)
        self.names, self.meanings = Names(index), Meanings(context)
        self.senses, self.relation = lru_cache(1 << 12)(self._senses), cache(self._relation)
        self.ways_of_having = cache(self._ways_of_having)
        self.verb_phrases: list[str] = []
        # The names of the predicates that state facts: not the hierarchy, nor a column that holds the rows' names.
        self._by_predicate: dict[int, list[Phrase]] = {}
        # For each word of such a column, the step to the names.
        self.row_nouns: dict[str, Step] = defaultdict(Step)
        for node, step, kind in zip(map(NamedNode, index.predicates), index.forward, index.kinds, strict=True):
            labels = [label.text for label in all_labels(context, node) if is_in(label.language, ["en"])]
            texts = [*(last_segment(one) if one.isalnum() else one for one in labels), last_segment(node.value)]
            own = [phrase for text in dict.fromkeys(texts) if (phrase := phrases.phrase_of(text, step, kind))]
            if index.holds_names(step.predicate):
                for word in (word for phrase in own for word in phrase.words):
                    self.row_nouns[word.stem] |= step
            elif step not in index.kind_of | index.kind_of.back:
                self._by_predicate[step.predicate] = own
            is_verb = bool(own) and not own[0].is_noun and own[0].head.is_plural
            self.verb_phrases.append(verb_phrase(context, node, kind != "thing" and not is_verb))
        self._phrases = [phrase for own in self._by_predicate.values() for phrase in own]
        self._entries = [(phrase, *found) for phrase in self._phrases for found in phrase.entries()]
        if not self._relation("containing"):
            # Where there are no ingredients, things contain their allergens.
            composing = [one for one in self._entries if one[1].relation == "composing"]
            self._entries += [(one, entry._replace(relation="containing"), more) for one, entry, more in composing]
        self.contains = self.relation("containing")
        # To what the whole may be said to contain, as an ingredient's allergens.
        self.components = Step.union(way for way in self.relation("composing") if way not in self.contains)
        # From a thing to what it may contain.
        doubting = (one.step.predicate for one in self._phrases if any(word.stem in _DOUBTING for word in one.words))
        self.doubts = Step.along(dict.fromkeys(doubting))
        flags = index.holders(index.step_to("flag").back)
        self.truths = Things("yes", frozenset(node for node in flags if _TRUE.match(index.cells[node])))

    def _senses(self, words: tuple[Word, ...], particle: str = "") -> list[Sense]:
        """`words` start with a content word or are one preposition; `particle` is a preposition that goes with them."""
        particle = phrases.plain_particle(particle)
        found = [*self._by_spelling(words, particle), *self._by_thesaurus(words, particle)]
        # The encoder is asked only about a word that the graph does not have.
        is_known = found or words[0].text in GRAMMAR or words[0].stem in self.class_names
        if len(words) == 1 and not (is_known or particle):
            found = list(self._by_meaning(words[0]))
        return list({(one.step, one.is_noun): one for one in sorted(found, key=lambda one: -one.cost)}.values())

    def senses_of(self, text: str) -> list[Sense]:
        return self.senses(tuple(words_of(text)))

    def _by_spelling(self, words: Sequence[Word], particle: str) -> Iterator[Sense]:
        said = {word.root for word in words if word.text not in GRAMMAR}
        for phrase in self._phrases:
            if not said or not said <= {word.root for word in phrase.words + phrase.units}:
                continue
            unsaid, has_values = [word for word in phrase.words if word.root not in said], phrase.kind != "thing"
            if (phrase.head in unsaid and not has_values) or REVERSING & {word.text for word in unsaid}:
                continue
            cost = UNSAID_WORD * min(len(unsaid), 1.5)
            head = next((word for word in words if word.root == phrase.head.root), words[-1])
            if particle:
                if particle == phrase.particle and not phrase.is_noun:
                    yield Sense(phrase.step_from(0), cost)
            elif phrase.is_noun or not phrase.particle:
                yield from self._uses(head, phrase, cost)
            # With no preposition: "is included in" says that the object includes; "flows into", that the subject flows.
            elif not phrase.head.is_participle or phrase.particle in ("in", "at", "on"):
                step = phrase.step_from(phrase.head.is_participle)
                yield from (Sense(step, cost + LOOSE / 2, is_noun) for is_noun in parts_of_speech(head, phrase))
            elif has_values or phrase.particle == "to":
                yield Sense(phrase.step_from(1), cost + LOOSE)

    def _uses(self, word: Word, phrase: Phrase, cost: float) -> Iterator[Sense]:
        """The word as a noun and as a verb, where nothing but the predicate's own name tells which way it points."""
        for is_noun in parts_of_speech(word, phrase):
            if is_noun:
                yield Sense(phrase.step_from(0) if phrase.kind == "thing" else phrase.step.back, cost, True)
            elif not phrase.particle:
                has_agent = not phrase.is_noun or phrase.head.is_agent or phrases.is_agentive(phrase.head)
                more = LOOSE / 2 * (phrase.is_noun and word.stem == phrase.head.stem)
                yield from _directed(phrase, Sense(phrase.step_from(0) if has_agent else phrase.step, cost + more))

    def _by_thesaurus(self, words: Sequence[Word], particle: str) -> Iterator[Sense]:
        roots = [*roots_of(words), *particle.split()]
        for said in ENTRIES.get(roots[0], ()):
            if said.is_case or roots_of(said.words) != roots or not said.has_form(words[0]):
                continue
            for step, cost in () if said.is_loose and said.is_noun else self._built_in.get(said.relation, ()):
                if step := step.back if said.end else step:
                    yield Sense(step, cost + LOOSE * said.is_loose, said.is_noun, said.relation == "kinds")
            for phrase, entry, is_partial in self._entries:
                if entry.relation == said.relation and not (said.is_loose and entry.is_loose):
                    cost = SYNONYM + LOOSE * ((said.is_loose or entry.is_loose) + is_partial / 2)
                    yield from _directed(phrase, Sense(phrase.step_from(entry.end != said.end), cost, said.is_noun))

    @cached_property
    def _built_in(self) -> dict[str, list[tuple[Step, float]]]:
        """What some entries of the thesaurus mean in any graph."""
        return {
            "parents": [(self.index.broader, 0)],
            "ancestors": [(self.index.broader.repeated, 0)],
            "instances": [(self.index.typing, 0)],
            "kinds": [(self.index.kind_of, LOOSE / 2)],
            "sorting": [(self.index.kind_of, SYNONYM + LOOSE / 4)],
            "dating": [(step, SYNONYM) for step in self.index.step_to("date")],
        }

    def _by_meaning(self, word: Word) -> Iterator[Sense]:
        # A "screenwriter" is a writer.
        for tail in (words_of(word.stem[at:])[0] for at in range(4, len(word.stem) - 5) if word.stem.isalpha()):
            if tail.is_agent and tail.root in ENTRIES:
                yield from (sense._replace(cost=sense.cost + LOOSE) for sense in self.senses((tail,)))
                return
        texts = list({phrase.head.root: text_of(phrase.words) for phrase in reversed(self._phrases)}.values())
        nearest = self.meanings.nearest(word.text, texts, MEANS)
        for phrase in self._phrases if nearest and not self.described_by(word.text) else ():
            # Two words that the thesaurus has, and not together, differ, as "open" and "close" do.
            are_listed = word.root in ENTRIES and any(one.root in ENTRIES for one in phrase.words)
            if text_of(phrase.words) == nearest and not are_listed and (phrase.is_noun or not phrase.particle):
                yield from self._uses(word, phrase, ALIKE)

    def _ways_of_having(self, is_vague: bool) -> list[tuple[Step, float]]:
        """ "Contains" may also mean a predicate that starts with "has"; a vague "has" or "with" may mean any."""
        ways = {one.step: one.cost for one in self.senses_of("have") if is_vague or one.step in self.contains}
        for phrase in (one for one in self._phrases if REVERSING.isdisjoint(word.text for word in one.words)):
            is_had = phrase.kind == "thing" and phrase.is_noun and not phrase.is_of_subject and not phrase.head.is_agent
            if is_had and (is_vague or not self.contains):
                ways.setdefault(phrase.step, (SYNONYM + UNSAID_RELATION) / 2)
            if phrase.kind in ("thing", "text") and is_vague and not self.index.are_concepts(phrase.step.domain):
                ways = {phrase.step: UNSAID_RELATION, phrase.step.back: UNSAID_RELATION} | ways
        # The empty step stands where a noun says what is had.
        return [*ways.items(), (Step(), 0)]

    def unsaid_before(self, preposition: str) -> Iterator[Sense]:
        """What a bare preposition may stand for: "by" for "made by" or "author", and "in" for "displayed in"."""
        for phrase in self._phrases:
            if preposition == "by" and not phrase.is_of_subject and (phrase.head.is_agent or not phrase.is_noun):
                yield Sense(phrase.step, ALIKE)
            elif preposition == phrase.particle != "of" and not self.index.are_concepts(phrase.step.domain):
                yield Sense(phrase.step, ALIKE + LOOSE)

    def scales(self, adjective: str) -> Iterator[tuple[Step, bool, float]]:
        """The quantities that an adjective grades, whether it means much of each, and the cost."""
        for is_high, nouns in SCALES.get(adjective, ()):
            for place, noun in enumerate(nouns):
                named = {sense.step.back for sense in self.senses((noun,)) if sense.is_noun}
                steps = self.index.step_to("date" if noun.text == "date" else "number")
                yield from ((step, is_high, LOOSE * min(place, 2) / 2) for step in steps if step in named)

    # What the relations mean

    def _relation(self, *meanings: str) -> Step:
        """From the first end to the second of these entries of the thesaurus."""
        entries = (one for one in self._entries if one[1].relation in meanings and not one[1].is_loose)
        return Step.union(phrase.step_from(entry.end) for phrase, entry, _ in entries)

    def states_facts(self, step: Step) -> bool:
        return step.predicate in self._by_predicate

    def roots_of(self, step: Step) -> set[str]:
        return {word.root for one in self._by_predicate.get(step.predicate, ()) for word in one.words + one.units}

    def is_related(self, word: Word, step: Step) -> bool:
        texts = [text_of(phrase.words) for phrase in self._by_predicate.get(step.predicate, ())]
        return bool(self.meanings.cosines(word.text, texts).max(initial=0) >= STANDS_BESIDE)

    def is_including(self, step: Step) -> bool:
        """ "Includes" is also said of places and groups."""
        return "includ" in self.roots_of(step)

    def is_placing(self, step: Step) -> bool:
        """Whether it may answer "where"."""
        particles = {phrase.particle for phrase in self._by_predicate.get(step.predicate, ())}
        placing = self.relation("locating", "originating", "supplying")
        is_placed = bool(particles & {"in", "at", "to", "from", "on"}) and self.index.leads_to(step) != "date"
        return is_placed or step in placing or step.back in placing

    def may_lie_ahead(self, step: Step) -> bool:
        """What has a date "drilled" was drilled, but what has a date "expires" need not have expired."""
        words = (word for phrase in self._by_predicate.get(step.predicate, ()) for word in phrase.words)
        return self.index.kinds[step.predicate] == "date" and not any(word.is_participle for word in words)

    def is_transitive(self, step: Step) -> bool:
        """Whether it goes on through what it reaches: from a part to its wholes, or from a place to what is in it."""
        is_nesting = step.back in self.relation("containing", "locating") or self.roots_of(step) == {"part"}
        return is_nesting and self.index.has(step.back.domain, step)

    # Classes

    def rows(self, noun: str) -> Things:
        """The rows that have a name column of this name, or else all."""
        rows = self.index.holders(self.row_nouns[noun]) if noun in self.row_nouns else self.index.rows
        classes = self.index.follow(rows, self.index.typing)
        return Things(noun, frozenset(), classes) if self.index.below(classes) == rows else Things(noun, rows)

    @cached_property
    def class_names(self) -> dict[str, Nodes]:
        """Of the classes that have instances."""
        classes = self.index.holders(self.index.typing.back)
        classes |= self.index.follow(classes, self.index.broader.repeated)
        return {key: nodes for key in self.names.bearers if classes and (nodes := self.names.bearing(key) & classes)}

    def are_all(self, nodes: Nodes, noun: str) -> bool:
        """Whether the encoder takes each of a few things for one of these."""
        if len(nodes) > MAX_JUDGED or not all(sense.cost for sense in self.senses_of(noun.lower())):
            return False
        return bool(self.meanings.cosines(noun.lower(), list(map(self.names.name, sorted(nodes)))).min() >= IS_ONE)

    def described_by(self, noun: str) -> Step | None:
        """The predicates of things without a class, if the noun is about as near to all as to any one: "film"."""
        for step, texts in self._unclassed:
            together, *single = self.meanings.cosines(noun, [", ".join(texts), *texts])
            if together >= max(DESCRIBES, max(single) - 2 * MARGIN):
                return step
        return None

    @cached_property
    def _unclassed(self) -> list[tuple[Step, list[str]]]:
        """Predicates belong together if the same commonest one goes with each."""
        index, groups = self.index, defaultdict[int, dict[int, str]](dict)
        holders = {predicate: index.holders(Step.along([predicate])) for predicate in self._by_predicate}
        for phrase in self._phrases:
            own = phrase.step.predicate
            if holders[own].isdisjoint(index.holders(index.upward)) or min(holders[own]) in index.rows:
                usual = (one for one in holders if len(holders[one] & holders[own]) > len(holders[own]) / 2)
                commonest = max(usual, key=lambda one: (len(holders[one]), one))
                groups[commonest][own] = ", ".join(word.text for word in phrase.words)
        return [(Step.along(group), list(group.values())) for group in groups.values() if len(group) > 2]


def _directed(phrase: Phrase, sense: Sense) -> list[Sense]:
    """A noun for a number or a date names the value. A verb has one way to go, whatever its voice."""
    if phrase.kind not in ("date", "number"):
        return [sense]
    steps = [phrase.step.back] if sense.is_noun else [phrase.step.back, phrase.step]
    return [sense._replace(step=step) for step in steps]
