"""Reads the cells of rows: their words, and the concepts that they name or mention."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from foodkg_store.core import progress
from foodkg_store.core.cache import Cache
from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term, parse_iri
from foodkg_store.extras.elaboration.options import Matching
from foodkg_store.linking.link import UNSURE_FLOOR, link
from foodkg_store.linking.mentions import distinct, mentions
from foodkg_store.linking.names.name import Role
from foodkg_store.linking.names.reading import reader, texts_of
from foodkg_store.vectors.model import VECTORS

Row: TypeAlias = Sequence[Term]

LINKED, MENTIONED = "linked", "mentioned"
LINKS_PER_CELL = 3
CELLS_PER_BLOCK = 4096
# About 50 MB. Cross-validation asks for the same cells in every fold.
MAX_CACHED_CELLS = 30_000


class Match(NamedTuple):
    concept: str
    # LINKED or MENTIONED.
    channel: str
    score: float
    reason: str


class MatchedRow(NamedTuple):
    # With abbreviations written out.
    text: str
    stems: list[str]
    matches: list[Match]


def match_rows(context: Context, rows: Sequence[Row], matching: Matching) -> list[MatchedRow]:
    """Each cell is matched by itself, and a row has the words and matches of all its cells."""
    cache = context.cached(("elaborated cells", matching), lambda: Cache[Term, MatchedRow](MAX_CACHED_CELLS))
    cells = sorted({cell for row in rows for cell in row}, key=str)
    found: dict[Term, MatchedRow] = {}
    with progress.stage("Matching concepts", len(cells)) as advance:
        # Even no cells check the scope.
        _match_cells(context, [], matching)
        for first in range(0, len(cells), CELLS_PER_BLOCK):
            block = cells[first : first + CELLS_PER_BLOCK]
            read = cache.get_many(block, lambda missing: _match_cells(context, missing, matching))
            found.update(zip(block, read, strict=True))
            advance(len(block))
    return [_joined([found[cell] for cell in row]) for row in rows]


def _joined(cells: list[MatchedRow]) -> MatchedRow:
    if len(cells) == 1:
        return cells[0]
    stems, matches = [stem for one in cells for stem in one.stems], [match for one in cells for match in one.matches]
    return MatchedRow("; ".join(one.text for one in cells if one.text), stems, matches)


def _match_cells(context: Context, cells: list[Term], matching: Matching) -> list[MatchedRow]:
    space, scope = context.model(VECTORS), parse_iri(matching.scope, "--scope") if matching.scope else None
    texts = texts_of(context, cells)
    is_concept = [isinstance(cell, NamedNode) and cell.value in space.rows and scope is None for cell in cells]
    asked = [Literal("") if given else text for text, given in zip(texts, is_concept, strict=True)]
    nothing: list[list[Any]] = [[] for _ in cells]
    linked = nothing if matching.match == "mentions" else link(context, asked, scope, LINKS_PER_CELL)
    mentioned = nothing if matching.match == "link" else mentions(context, asked, scope)
    matched = []
    for cell, text, is_given, links, found in zip(cells, texts, is_concept, linked, mentioned, strict=True):
        own = [Match(str(cell)[1:-1], LINKED, 1.0, "given by its IRI")] if is_given else []
        own += [Match(one.concept.value, LINKED, one.score, one.evidence) for one in links if one.score >= UNSURE_FLOOR]
        own += [Match(one.concept.value, MENTIONED, one.score, f'mentioned as "{one.text}"') for one in distinct(found)]
        words = reader(context).words(text.value)
        stems = [word.stem for word in words if word.role != Role.QUANTITY]
        matched.append(MatchedRow(" ".join(word.text for word in words), stems, own))
    return matched
