"""The triples that a table gave, told from anybody else's, and those of them that were since changed in the store."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode, Quad, Store
from xxhash import xxh3_64_hexdigest

from foodkg_store.core.terms import iri
from foodkg_store.tables.keys import ROW_REFERENCE
from foodkg_store.tables.ledger import EMPTY_HASH, Table, hash_of, ledger_checksum, read_blocks, recorded_tables

LABEL, TYPE = iri("rdfs:label").value, iri("rdf:type").value

# A predicate, the hash of its value, and whether that is an IRI.
Claim: TypeAlias = tuple[str, int, bool]


class Edit(NamedTuple):
    """A value that the table gave, and the store no longer has."""

    predicate: str
    given: int
    # The value that took its place. None if it was only deleted, or if several others leave open which one did.
    replacement: Quad | None

    @property
    def text(self) -> str:
        return getattr(self.replacement.object, "value", "") if self.replacement else ""


class StoreEdits(NamedTuple):
    deleted_rows: set[str]
    by_row: dict[str, list[Edit]]

    def replacements(self) -> set[Quad]:
        return {edit.replacement for edits in self.by_row.values() for edit in edits if edit.replacement}


def version_of(store: Store, table: Table, edits: StoreEdits) -> str:
    """Of all that a new version overwrites: what was loaded, and what was changed in the store since."""
    state = ledger_checksum(store, table), sorted(edits.deleted_rows), sorted(edits.by_row.items())
    return xxh3_64_hexdigest(repr(state).encode())


def claims_of(table: Table, hashes: Sequence[int]) -> set[Claim]:
    """What a table gave to a row."""
    cells = zip(table.columns, hashes, strict=True)
    claims = {
        (column.property, hashed, column.datatype == ROW_REFERENCE) for column, hashed in cells if hashed != EMPTY_HASH
    }
    if table.label_column is not None and hashes[table.label_column] != EMPTY_HASH:
        claims.add((LABEL, hashes[table.label_column], False))
    return claims | {(TYPE, hash_of(table.row_type), True)}


def as_claim(quad: Quad) -> Claim | None:
    """None for what no table gives, such as a text with a language."""
    value = quad.object
    if isinstance(value, NamedNode) or (isinstance(value, Literal) and value.language is None):
        return quad.predicate.value, hash_of(value.value), isinstance(value, NamedNode)
    return None


def shared_claims(store: Store, table: Table, others: Sequence[Table], rows: Set[str]) -> dict[str, set[Claim]]:
    """What the `others` in the table's graph gave to these rows."""
    shared: dict[str, set[Claim]] = {}
    for other in (other for other in others if other.graph == table.graph):
        for block in read_blocks(store, other):
            for row, hashes in block.rows() if not rows.isdisjoint(block.iris) else ():
                shared.setdefault(row, set()).update(claims_of(other, hashes))
    return shared


def store_edits(store: Store, table: Table) -> StoreEdits:
    """A value that was added beside the table's is no edit."""
    graph, deleted, edited = table.graph_name, set(), {}

    def quads(row: str) -> Iterator[Quad]:
        return store.quads_for_pattern(NamedNode(row), None, None, graph)

    for block in read_blocks(store, table):
        for row, hashes in block.rows():
            claims, stored = claims_of(table, hashes), set(filter(None, map(as_claim, quads(row))))
            if claims <= stored:
                continue
            if {predicate for predicate, _, _ in claims}.isdisjoint(predicate for predicate, _, _ in stored):
                deleted.add(row)
            else:
                edited[row] = claims, claims - stored
    others = [other for other in recorded_tables(store) if other != table]
    shared = shared_claims(store, table, others, edited.keys()) if edited else {}
    by_row = {}
    for row, (claims, missing) in edited.items():
        given = claims | shared.get(row, set())
        users = [quad for quad in quads(row) if as_claim(quad) not in given]
        by_row[row] = [
            Edit(predicate, hashed, replacement_among(users, predicate, hashed))
            for predicate, hashed, _ in sorted(missing)
        ]
    return StoreEdits(deleted, by_row)


def replacement_among(quads: list[Quad], predicate: str, given: int) -> Quad | None:
    """The user's value that took the place of the `given` one. A further type contradicts none, so it replaces nothing.

    Beside one without a language, or one with the given text, values with a language are translations.
    """
    values = [
        quad for quad in quads if quad.predicate.value == predicate and isinstance(quad.object, NamedNode | Literal)
    ]
    found = list(filter(as_claim, values)) or [quad for quad in values if value_hash(quad) == given] or values
    return found[0] if len(found) == 1 and predicate != TYPE else None


def value_hash(quad: Quad) -> int:
    return hash_of(getattr(quad.object, "value", ""))
