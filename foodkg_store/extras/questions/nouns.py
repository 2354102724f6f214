"""Leaves of the chart: the runs of a question's words that name things or classes."""

from collections.abc import Iterator

from foodkg_store.extras.questions.categories import ALIKE, LEAF, UNLIKELY, UNSAID_RELATION, Clause, Noun, Span
from foodkg_store.extras.questions.forms import Anything, Join, Nodes, Things
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.names import MAX_NAME_WORDS, Named
from foodkg_store.extras.questions.question import Question
from foodkg_store.extras.questions.thesaurus import ENTRIES, LIKE_CLASSES
from foodkg_store.extras.questions.words import DETERMINERS, GRAMMAR, NEGATIONS, NOBODY, ROWS, SOMETHING, key_of, runs

# Costs: of part of a name, and of a name taken as a class.
PART_OF_NAME, AS_CLASS = 0.8, 0.3


def noun_spans(lexicon: Lexicon, question: Question, worded: set[int]) -> Iterator[Span]:
    """`worded` are the positions of the words that plainly name a relation."""
    for start, end, written in runs(question.words, MAX_NAME_WORDS):
        for named, cost in _names(lexicon, question, start, end, written, worded):
            yield from _uses(lexicon, question, start, end, named, cost)
    for at, word in enumerate(question.words):
        if word.text in NOBODY:
            yield Span(at, at + 1, Noun(Anything(), is_negated=True), 0)
        if lexicon.index.rows and (word.stem in ROWS or word.stem in lexicon.row_nouns):
            yield Span(at, at + 1, Noun(lexicon.rows(word.stem), is_sort=True), -UNLIKELY / 2)
        is_other = at in worded or word.text in GRAMMAR | NEGATIONS or word.is_participle or word.number
        # The "one" of "exactly one course" is no pronoun.
        is_numeral = word.number and question.is_content(at + 1) and question.text(at - 1) not in ("the", "which")
        if word.stem in lexicon.class_names or is_numeral:
            continue
        if word.stem in SOMETHING:
            yield Span(at, at + 1, Noun(Anything(), is_sort=True), ALIKE * (word.stem in ("person", "people")))
        elif is_other or question.is_proper(at):
            continue
        # What is left may be a class that the graph calls otherwise, or does not have.
        elif like := lexicon.meanings.nearest_name(word.text, lexicon.class_names):
            named = lexicon.names.named(like, "", lexicon.class_names[like])
            yield from _uses(lexicon, question, at, at + 1, named, ALIKE)
        elif step := lexicon.described_by(word.text):
            yield Span(at, at + 1, Noun(Join(step.back, Anything(word.text.removesuffix("s"))), is_sort=True), ALIKE)


def _names(
    lexicon: Lexicon, question: Question, start: int, end: int, written: str, worded: set[int]
) -> Iterator[tuple[Named, float]]:
    names, key = lexicon.names, key_of(question.words[start:end])
    content = {at for at in range(start, end) if question.texts[at] not in GRAMMAR}
    is_proper, is_bare = any(map(question.is_proper, range(start, end))), {start, end - 1} <= content
    # A word that names a relation is seldom meant as the thing of that name.
    cost = ALIKE * (content <= worded and not is_proper and key not in lexicon.class_names)
    if (content or is_proper) and (bearers := names.best_bearers(key, written)):
        exact = [name for _, name in bearers if name in question.written and not name.islower()]
        cost += 0 if exact else LEAF * (not is_bare) + UNLIKELY / 2 * is_proper
        yield names.named(exact[0] if exact else bearers[0][1], key, frozenset(node for node, _ in bearers)), cost
    elif is_bare and not question.words[start].number and written not in NEGATIONS:
        if names.is_in_table(key):
            yield names.named(written, key, frozenset()), cost + PART_OF_NAME
        for nodes in _by_part_of_name(lexicon, key, is_definite=is_proper or question.text(start - 1) == "the"):
            yield names.named(written, "", nodes), cost + PART_OF_NAME
    if is_bare and (products := names.bearers.get(f"{key} product")):
        yield names.named(products[0][1], "", names.bearing(f"{key} product")), cost + PART_OF_NAME


def _by_part_of_name(lexicon: Lexicon, key: str, is_definite: bool) -> Iterator[Nodes]:
    """The classes, or the one thing, of whose names the words are a part: "plants", "the Nile"."""
    names, (*modifiers, head) = lexicon.names, key.split()
    for one in (" ".join([*modifiers, like]) for like in LIKE_CLASSES.get(head, [head])):
        classes = names.holding(one) & names.classes
        if classes := classes if len(classes) == 1 or modifiers else names.ending_in(one) & classes:
            yield names.bearing(one) & classes or classes
    things = lexicon.index.iris(names.holding(key) - names.classes)
    if len(things) == 1 and (is_definite or things <= names.ending_in(key) - lexicon.index.concepts):
        yield things


def _uses(lexicon: Lexicon, question: Question, start: int, end: int, named: Named, cost: float) -> Iterator[Span]:
    """A name as a thing, as a class, as a category, and as a value that says which relation is meant."""
    index = lexicon.index
    yield Span(start, end, Noun(named.itself, named), cost)
    if named.members.classes or index.are_rows(named.members):
        yield Span(start, end, Noun(named.members, named, is_sort=True), cost + AS_CLASS)
    elif question.text(start - 1) in ("what", "which") and index.iris(named.members.nodes):
        yield Span(start, end, Noun(named.members, named, is_sort=True), cost + UNSAID_RELATION)
    for step in lexicon.relation("sorting").back:
        if index.has(named.itself, step):
            yield Span(start, end, Noun(Join(step, named.itself), is_sort=True), cost + UNLIKELY)
    values = Things(named.itself.name, named.itself.nodes - index.iris(named.itself.nodes))
    is_relation = any(word.root in ENTRIES for word in question.words[start:end])
    for step in filter(lexicon.states_facts, index.steps_from(values)):
        # A note that has the word "contains" does not say what is contained.
        if step.back not in lexicon.contains and not (is_relation and index.leads_to(step.back) == "prose"):
            yield Span(start, end, Clause(Join(step, values), is_adjective=True), cost + ALIKE)
            first = start - 2 if question.text(start - 1) == "the" else start - 1
            if question.text(first) in ("in", "from", "at", "on", "under"):
                clause = Clause(Join(step, values), starts_with_preposition=True)
                yield Span(first, end, clause, cost + UNSAID_RELATION + ALIKE)


def noun_forms(question: Question, span: Span) -> Iterator[Span]:
    """A leaf with its number, if it is a noun; and again with its "share a" or "in the same"."""
    start, end, part, cost = span
    if isinstance(part, Noun):
        part = part._replace(is_plural=question.words[end - 1].is_plural)
        first = start - 2 if question.text(start - 1) in DETERMINERS else start - 1
        if part.is_sort and question.text(first) in ("same", "share", "shares", "sharing"):
            while question.text(first - 1) in ("the", "share", "shares", "in", "from", "with", "by", "at"):
                first -= 1
            yield Span(first, end, part._replace(is_shared=True), cost)
    yield Span(start, end, part, cost)
