"""The lexicon of entities: which things some words name, by a label or a value, or as part of a row's name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from foodkg_store.core.terms import ENRICHMENT, iri
from foodkg_store.extras.questions.forms import Nodes, Things
from foodkg_store.extras.questions.index import Index
from foodkg_store.extras.questions.words import GRAMMAR, Word, key_of, runs, words_of
from foodkg_store.vocabulary.bulk import UserGraphs, literal_parts
from foodkg_store.vocabulary.spelling import folded, stemmed

MAX_NAME_WORDS = 24
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_TABLE_CLASS = re.compile(r"<.*[:/]([^:/]+)[:/]Row>")
_DENIAL = (
    r"\b(?<!not )(?:no|without|free (?:of|from)|(?:not|never)(?: contain)?) (?:added )?(?:\w+ n?or )?{0}\b(?! free)"
    r"|\b(?<!not ){0} (?:free\b(?! range)|not (?:detected|found|present))"
)


class Mention(NamedTuple):
    node: int
    name: str
    # Positions among the question's words; the end is one past.
    start: int
    end: int


class Named(NamedTuple):
    """What a name stands for, in each of the places where it may stand."""

    # The bearers, their instances, and the rows and cells that are such.
    itself: Things
    # With all that is below them in the hierarchy.
    with_kinds: Things
    # As a class: without the bearers themselves.
    members: Things


class Names:
    """A *key* is the stems of a name, and its *bearers* are the nodes that have it."""

    def __init__(self, index: Index) -> None:
        self._index, numbered, names = index, index.statements.rows, index.statements.names()
        self.classes = index.holders((index.typing | index.step("rdfs:subClassOf")).back)
        names += [(node, found[1]) for node in self.classes if (found := _TABLE_CLASS.fullmatch(index.cells[node]))]
        names += [(node, _QUALIFIER.sub("", text)) for node, text in names if text.endswith(")")]
        self.bearers: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for key, name in zip(stemmed([text for _, text in names]), names, strict=True):
            self.bearers[key].append(name)
        others = zip(*UserGraphs(index.store).columns("?s ?text", "?s skos:altLabel ?text"), strict=True)
        self._alternative = {(numbered.get(cell), literal_parts(text)[0]) for cell, text in others}
        self._mentioning: dict[int | None, set[int]] = defaultdict(set)
        for quad in index.store.quads_for_pattern(None, iri("schema:mentions"), None, ENRICHMENT):
            self._mentioning[numbered.get(str(quad.object))] |= index.nodes_of([quad.subject])
        self._to_texts = index.step_to("text", "prose")
        self._cells = index.follow(index.rows, self._to_texts)
        self.named = lru_cache(1024)(self._named)

    def mentions(self, words: list[Word]) -> list[Mention]:
        """Every run of words that is a whole name, overlapping or not."""
        may_name = [word.text not in GRAMMAR or (word.is_capitalised and at > 0) for at, word in enumerate(words)]
        keys = ((key_of(words[start:end]), start, end) for start, end, _ in runs(words, MAX_NAME_WORDS))
        return [Mention(*one, a, b) for key, a, b in keys if any(may_name[a:b]) for one in self.bearers.get(key, ())]

    def bearing(self, key: str) -> Nodes:
        return frozenset(node for node, _ in self.bearers.get(key, ()))

    def best_bearers(self, key: str, written: str) -> list[tuple[int, str]]:
        """Of the things with a like name: those that prefer it, and of these, those that spell it so."""
        bearers = self.bearers.get(key, [])
        bearers = [one for one in bearers if one not in self._alternative] or bearers
        if any(node in self._index.rows or node in self.classes for node, _ in bearers):
            return bearers
        return [one for one in bearers if folded([one[1]])[0] == written] or bearers

    @cached_property
    def _keys(self) -> dict[int, list[str]]:
        """The preferred names of each node; and for the cell of a list, whatever its length, its text."""
        keys: dict[int, list[str]] = defaultdict(list)
        for key, bearers in self.bearers.items():
            for node, _ in set(bearers) - self._alternative:
                keys[node].append(key)
        for node in self._cells - keys.keys():
            keys[node] = stemmed([literal_parts(self._index.cells[node])[0]])
        return dict(keys)

    def _keys_of(self, nodes: Iterable[int]) -> list[str]:
        return [key for node in nodes for key in self._keys.get(node, ())]

    def name(self, node: int) -> str:
        return self._keys.get(node, [""])[0]

    @cached_property
    def by_stem(self) -> dict[str, set[int]]:
        holding: dict[str, set[int]] = defaultdict(set)
        for node, keys in self._keys.items():
            for stem in " ".join(keys).split():
                holding[stem].add(node)
        return dict(holding)

    def holding(self, key: str) -> Nodes:
        """The nodes whose names have all these words, in any order."""
        return frozenset(set.intersection(*(self.by_stem.get(stem, set()) for stem in key.split() or [""])))

    def ending_in(self, key: str) -> Nodes:
        return frozenset(node for node in self.holding(key) if any(one.endswith(key) for one in self._keys[node]))

    def _saying(self, keys: Iterable[str], among: Nodes) -> Nodes:
        """Those whose text has one of the phrases, and does not deny it."""
        pairs = ((key, node) for key in set(keys) if among for node in self.holding(key) & among)
        return frozenset(node for key, node in pairs if _asserts(" , ".join(self._keys[node]), key))

    def is_in_table(self, key: str) -> bool:
        return bool(self.holding(key) & self._index.rows or self._saying([key], self._cells))

    def _named(self, name: str, key: str, bearers: Nodes) -> Named:
        index = self._index
        classes, kinds = bearers & index.holders(index.upward.back), bearers | index.below(bearers)
        in_tables = self._in_tables(key, kinds) if index.rows else frozenset()
        has_instances = not kinds.isdisjoint(index.holders(index.typing.back))
        return Named(
            Things(name, bearers | in_tables, classes if has_instances else frozenset(), True),
            Things(name, bearers | in_tables, classes),
            Things(name, in_tables & index.rows if classes or in_tables else bearers, classes, has_instances),
        )

    def bearers_of(self, named: Named) -> Things:
        """The things that have the name; rows only if nothing else has it."""
        nodes = self._index.iris(named.itself.nodes)
        return Things(named.itself.name, nodes - self._index.rows or nodes)

    def _in_tables(self, key: str, kinds: Nodes) -> Nodes:
        """The rows that are one of these kinds, by their links or else their names; and the cells that name one."""
        index, keys = self._index, set(self._keys_of(kinds - self._index.rows))
        # A link may go to another sense of the right word, such as the plant for its fruit.
        senses = {node for one in keys for node in self.bearing(one) if one in self._keys.get(node, ())}
        named = self.holding(key) & index.rows
        worded = named | self._saying(keys, index.rows)
        unlinked = worded - index.holders(index.step("skos:closeMatch"))
        rows = index.follow(kinds | senses, index.linking.back) | unlinked
        # A plural is no modifier: "Carrots, sack" are carrots, whatever it is linked to, unlike "carrot cake".
        rows |= {row for row in worded if self._plurals.get(row) in keys} | (named & kinds)
        # A mention reads an abbreviation, but it may also come from a list of ingredients.
        return (rows or named) | self._saying([*keys, key], self._cells) or self._mentioners(kinds)

    @cached_property
    def _plurals(self) -> dict[int, str]:
        """The first word of each row's name, if it is a plural."""
        names = (one for some in self.bearers.values() for one in some if one[0] in self._index.rows)
        return {row: word.stem for row, name in names for word in words_of(name)[:1] if word.is_plural}

    def cells_naming(self, nodes: Nodes) -> Nodes:
        # A graph without tables is spared the reading of all its names.
        return self._saying(self._keys_of(self._index.iris(nodes)), self._cells) if self._cells else frozenset()

    def noting(self, nodes: Nodes) -> Nodes:
        """The things whose notes or definitions name one of these."""
        from_notes = self._index.step_to("prose").back
        notes = self._index.holders(from_notes)
        return self._index.follow(self._saying(self._keys_of(nodes), notes) | (notes & nodes), from_notes)

    def _mentioners(self, concepts: Nodes) -> Nodes:
        """The rows in which enrichment found one of these."""
        return frozenset(row for concept in concepts for row in self._mentioning.get(concept, ()))

    def rows_of(self, named: Named) -> Things:
        """The rows that are such things, or in which enrichment found one."""
        mentioners = self._mentioners(self._index.denotation(named.with_kinds))
        return Things(named.itself.name, (named.members.nodes & self._index.rows) | mentioners)

    def mentioning(self, things: Things) -> Things:
        """Whatever has a name or a text that mentions these."""
        index, keys = self._index, stemmed([things.name])
        texts = self._saying(keys, index.holders(self._to_texts.back)) | (things.nodes & self._cells)
        rows = self._mentioners(index.denotation(things)) | self._saying(keys, index.rows)
        return Things(f"what mentions {things.name}", index.follow(texts, self._to_texts.back) | rows)


def _asserts(text: str, key: str) -> bool:
    return f" {key} " in f" {text} " and not re.search(_DENIAL.format(re.escape(key)), text)
