"""Resources that name the same thing. Each name gets a key, so the work grows only with their number."""

from collections.abc import Sequence

import xxhash
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.function import Answer
from foodkg_store.core.terms import Term
from foodkg_store.linking.names.name import Name, Role
from foodkg_store.linking.names.notes import AFTER_A_NOTE, BEFORE_A_NOTE, WITH, WITH_IN_FOODS
from foodkg_store.linking.names.reading import MAX_NAME_CHARACTERS, reader, texts_of
from foodkg_store.vectors.nearest import best_first
from foodkg_store.vocabulary.bulk import UserGraphs
from foodkg_store.vocabulary.concepts import read_concepts
from foodkg_store.vocabulary.live import NAME_PROPERTIES
from foodkg_store.vocabulary.scopes import scope_members
from foodkg_store.vocabulary.spelling import plain

# The names are the same but for case and spaces; or they are once written out and put in one order.
SAME_TEXT, SAME_WORDS = 1.0, 0.9
NAMES_PER_BLOCK = 4096
_SILENT = {"and", "the", "of", "s"}
_SIGNS = "<>+≤≥"


def name_keys(context: Context, texts: Sequence[str]) -> list[int | None]:
    """A number that names of one thing share; None for a text without a word."""
    blocks = (texts[first : first + NAMES_PER_BLOCK] for first in range(0, len(texts), NAMES_PER_BLOCK))
    return [
        _key(name, text) for block in blocks for name, text in zip(reader(context).names(block), block, strict=True)
    ]


def _key(name: Name, text: str) -> int | None:
    """Every word counts, in any order. The head stays the head, and a word stays with whatever governs it."""
    if not name.head_words:
        return None
    words = [word for word in name.words if word.stem not in _SILENT]
    bound, opener = [], ""
    for at, word in enumerate(words):
        before, after = (
            words[near].stem if 0 <= near < len(words) and words[near].part == word.part else ""
            for near in (at - 1, at + 1)
        )
        if word.stem in WITH or word.stem in WITH_IN_FOODS:
            opener = word.stem
        elif not before:
            opener = ""
        if word.text[0].isdigit() or word.role == Role.QUANTITY:
            bound.append(f"{word.text.replace(' ', '')} {after if word.text[0].isdigit() else ''}")
        elif word.stem in BEFORE_A_NOTE:
            bound.append(f"{opener} {word.stem} {after}")
        else:
            bound.append(f"{opener} {word.stem} {before if word.stem in AFTER_A_NOTE else ''}")
    signs = [sign for sign in text if sign in _SIGNS]
    parts = [name.head_words[-1].stem, *sorted(bound), *signs, plain(text[MAX_NAME_CHARACTERS:])]
    return xxhash.xxh3_128_intdigest("\n".join(parts).encode())


def _groups(context: Context, resources: Sequence[NamedNode]) -> dict[int, list[tuple[NamedNode, str]]]:
    resources = sorted(set(resources), key=lambda resource: resource.value)
    texts = [text.value for text in texts_of(context, resources)]
    groups: dict[int, list[tuple[NamedNode, str]]] = {}
    for resource, text, key in zip(resources, texts, name_keys(context, texts), strict=True):
        if key is not None:
            groups.setdefault(key, []).append((resource, text))
    return groups


def likeness(text: str, other: str) -> float:
    """The score of two names that share a key."""
    return SAME_TEXT if plain(text) == plain(other) else SAME_WORDS


def duplicates_of(context: Context, things: Sequence[Term], scope: NamedNode | None, k: int) -> list[list[Answer]]:
    groups = context.cached(("duplicates", scope), lambda: _groups(context, _subjects(context, scope)))
    texts = [text.value for text in texts_of(context, things)]
    # Ranked once for each spelling, since a group may be a whole column of equal names.
    ranked: dict[str, list[Answer]] = {}
    for text, key in zip(texts, name_keys(context, texts), strict=True):
        if text not in ranked:
            members = groups.get(key, []) if key is not None else []
            ranked[text] = sorted((Answer(other, likeness(text, name)) for other, name in members), key=best_first)
    return [
        [answer for answer in ranked[text][: k + 1] if answer.value != thing][:k]
        for thing, text in zip(things, texts, strict=True)
    ]


def _subjects(context: Context, scope: NamedNode | None) -> list[NamedNode]:
    if scope is not None:
        return [NamedNode(iri) for iri in scope_members(context, scope)]
    graphs = UserGraphs(context.store)
    named = " UNION ".join(f"{{ ?s {name} ?name }}" for name in ("rdfs:label", "skos:prefLabel", *NAME_PROPERTIES))
    cells = set(graphs.columns("?s", f"{named} FILTER(isIRI(?s))")[0])
    concepts = read_concepts(graphs)
    return [NamedNode(cell[1:-1]) for cell in (cells - concepts.cells if concepts.types else cells)]
