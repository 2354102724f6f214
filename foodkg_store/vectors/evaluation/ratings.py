"""A file of rated pairs: two terms, a rating and perhaps a relation, in any table that `load` reads."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.errors import BadInput
from foodkg_store.core.progress import report
from foodkg_store.files.small_table import SmallFile, read_small_file, read_small_table
from foodkg_store.files.tables.headers import ID_WORDS, find_columns, words
from foodkg_store.files.tables.options import TableOptions
from foodkg_store.files.tables.values import ColumnTyper, Profile, family_of
from foodkg_store.vectors.evaluation.options import RatingColumns
from foodkg_store.vocabulary.spelling import plain

Thing: TypeAlias = NamedNode | Literal

RATING_WORDS = frozenset({"rating", "score", "weight", "similarity", "relatedness", "sim", "simlex999", "mean"})
RELATION_WORDS = frozenset({"relation", "relationship", "rel", "predicate", "property"})

_TERM_HEADER = re.compile(r"(word|term|concept|label|item|w) ?[12ab]?|start|end|head|tail|subject|object|first|second")
_IRI = re.compile(r"<?((?:https?://|urn:)[^\s<>]+)>?")
_CONCEPTNET_TERM = re.compile(r"/c/([a-z]{2,3})/([^/]+)(/.*)?")


class Pair(NamedTuple):
    first: Thing
    second: Thing
    # Empty in a file without relations.
    relation: str
    rating: float


class Ratings(NamedTuple):
    name: str
    rows: int
    # A pair that stands twice under one relation, in either order, is here once, with its mean rating.
    pairs: list[Pair]


class _Table(NamedTuple):
    name: str
    headers: list[str]
    lines: list[int]
    columns: list[list[str]]
    typer: ColumnTyper


def as_thing(text: str) -> Thing:
    if iri := _IRI.fullmatch(text):
        with suppress(ValueError):
            return NamedNode(iri[1])
    if term := _CONCEPTNET_TERM.fullmatch(text):
        return Literal(term[2].replace("_", " "), language=term[1])
    return Literal(" ".join(text.replace("_", " ").split()))


def read_ratings(path: Path, columns: RatingColumns, options: TableOptions) -> Ratings:
    file = read_small_file(path)
    table = _read(file, options)
    if len(table.headers) == 1 and options.separator is None:
        table = _read(file, replace(options, separator=" "))
    try:
        return Ratings(path.name, len(table.lines), _rated(table, *_roles(table, columns)))
    except BadInput as error:
        # The remedy for a table to load offers --text, which would leave no rating.
        remedy = "Give --decimal . or --decimal , to name the decimal sign." if error.option == "decimal" else None
        raise error.reworded(f"{table.name}: {error.fault.rstrip('.')}.", remedy) from error


def _read(file: SmallFile, options: TableOptions) -> _Table:
    # Published lists of ratings seldom have a header.
    headers, lines, cells, unit, point = read_small_table(file, options, _is_header)
    profiles = [Profile() for _ in cells]
    for profile, column in zip(profiles, cells, strict=True):
        profile.add(column, lines)
    headers = [header or str(number) for number, header in enumerate(headers, 1)]
    return _Table(file.name, headers, lines, cells, ColumnTyper(options, profiles, unit, point))


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 2 and all(family_of(cell) in ("text", "code", "mark") for cell in cells)


def _roles(table: _Table, given: RatingColumns) -> tuple[list[int], int, int | None]:
    """The columns of the two terms, of the rating, and of the relation."""
    if len(table.headers) < 3 or not table.lines:
        raise BadInput(
            f"It needs rows of two terms and a rating, and has {len(table.lines):,} of {len(table.headers)} cell(s)"
        )
    named = [words(header) for header in table.headers]
    pair = [find_columns(name, table.headers, "pair")[0] for name in given.pair]
    rating = [find_columns(given.rating, table.headers, "rating")[0]] if given.rating else []
    relation = find_columns(given.relation, table.headers, "relation")[:1] if given.relation else []
    if len({*pair, *rating, *relation}) < len(pair + rating + relation):
        raise BadInput("--pair, --rating and --relation need different columns")
    free = [at for at in range(len(named)) if at not in pair + rating + relation and any(table.columns[at])]
    numbers = [at for at in free if table.typer.profiles[at].family == "number" and ID_WORDS.isdisjoint(named[at])]
    rating = rating or [at for at in numbers if RATING_WORDS.intersection(named[at])] or numbers
    if len(rating) != 1:
        raise _ask(table, "holds the rating, as a number", "--rating")
    if not (given.rating or table.headers[0] == "1" or RATING_WORDS.intersection(named[rating[0]])):
        report(f"{table.name}: {table.headers[rating[0]]!r} is taken as the header of the ratings.")
    texts = [at for at in free if at not in numbers and table.typer.profiles[at].family != "number"]
    relation = relation or [at for at in texts if RELATION_WORDS.intersection(named[at])]
    texts = [at for at in texts if at not in relation]
    if not pair:
        pair = [at for at in texts if _TERM_HEADER.fullmatch(" ".join(named[at]))]
        pair = pair if len(pair) == 2 else [at for at in texts if ID_WORDS.isdisjoint(named[at]) or len(texts) == 2]
        if len(pair) == 3 and not relation and table.headers[0] == "1":
            relation = _unnamed_relation(table, pair, rating[0])
            pair = [at for at in pair if at not in relation]
    if len(pair) != 2:
        raise _ask(table, "holds each of the two terms", "--pair A,B (and a relation's with --relation)")
    if len(relation) > 1:
        raise _ask(table, "holds the relation", "--relation")
    return pair, rating[0], relation[0] if relation else None


def _unnamed_relation(table: _Table, texts: Sequence[int], rating: int) -> list[int]:
    """The column after the rating, or else one with far fewer different values than the terms have."""
    if texts[1] < rating < texts[2]:
        return [texts[2]]
    (fewest, column), (more, _), _ = sorted((len(set(table.columns[at])), at) for at in texts)
    if 4 * fewest > more:
        return []
    report(f"{table.name}: column {column + 1}, with {fewest:,} different value(s), is taken as the relation.")
    return [column]


def _ask(table: _Table, what: str, option: str) -> BadInput:
    shown = ", ".join(
        f"{header[:30]} ({cells[0][:30]!r})" for header, cells in zip(table.headers[:12], table.columns, strict=False)
    )
    return BadInput(f"It is not clear which column {what}. The columns are {shown}. Name it with {option}")


def _rated(table: _Table, pair: list[int], rating: int, relation: int | None) -> list[Pair]:
    kind = table.typer.kind(table.typer.profiles[rating], table.headers[rating])
    if kind.datatype not in ("integer", "decimal"):
        raise BadInput(f"Column {table.headers[rating]!r} does not hold numbers")
    values, others = kind.values(table.columns[rating])
    relations = [""] * len(values) if relation is None else table.columns[relation]
    found: dict[tuple[str, ...], tuple[Pair, list[float]]] = {}
    spellings: dict[str, str] = {}
    incomplete = []
    rows = zip(table.lines, *(table.columns[at] for at in pair), relations, values, strict=True)
    for line, first, second, group, value in rows:
        if value in others:
            raise BadInput(f"{table.typer.unit.capitalize()} {line} has the rating {value[:40]!r}, which is no number")
        if not (first and second and value):
            incomplete.append(line)
            continue
        group = spellings.setdefault(plain(group), group)
        things = as_thing(first), as_thing(second)
        key = sorted(plain(str(thing)) if isinstance(thing, Literal) else str(thing) for thing in things)
        found.setdefault((group, *key), (Pair(*things, group, 0), []))[1].append(float(value))
    if not found:
        raise BadInput("No row has two terms and a rating")
    if incomplete:
        place = f"{table.typer.unit} {incomplete[0]}"
        report(f"{table.name}: left out {len(incomplete):,} row(s) that lack a term or the rating, first {place}.")
    return [one._replace(rating=fmean(given)) for one, given in found.values()]
