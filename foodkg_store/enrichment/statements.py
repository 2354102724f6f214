"""What the enrichment graph says about a resource, and how that is written as N-Triples."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.terms import ENRICHMENT, FOODKG, PREFIXES, Term, iri
from foodkg_store.decisions.decision import CLASS, DUPLICATE, LINK, MATCHES, SIMILAR

MENTIONS = iri("schema:mentions")
RELATED = iri("skos:relatedMatch")
IMAGE = iri("schema:image")
RELATED_IMAGE = iri("foodkg:relatedImage")
CLEAN_NAME, NAME_KEY, SOURCE, CHECKSUMS, APART, OPTIONS = (
    iri(f"foodkg:{name}") for name in ("cleanName", "nameKey", "source", "checksums", "apart", "options")
)

# Any other predicate is a predicted relation's, or a source triple's.
STEP_OF = {
    LINK: "links",
    CLASS: "classes",
    MENTIONS: "mentions",
    RELATED: "related",
    SIMILAR: "similar",
    DUPLICATE: "duplicates",
    IMAGE: "images",
    RELATED_IMAGE: "images",
}
SCORE_DECIMALS = 6
# The method of mentions that also come from a list of ingredients, and the evidence of an uncertain one.
FROM_INGREDIENTS, MAY_CONTAIN = "entities with ingredients", "may contain"
MATCH_GRAPHS = f"{FOODKG}matches:"
_RDF, _PROV, _XSD = PREFIXES["rdf"], PREFIXES["prov"], PREFIXES["xsd"]

# The table or scope that a match goes to. None is the vocabulary, for the enrichment.
Target: TypeAlias = NamedNode | None


class Status(StrEnum):
    ASSERTED = "Asserted"
    UNSURE = "Unsure"
    ALTERNATIVE = "Alternative"
    ACCEPTED = "Accepted"
    REJECTED = "Rejected"
    # A triple of the user's own, which is only scored.
    SOURCE = "Source"


_HOLDING = frozenset((Status.ASSERTED, Status.ACCEPTED))
_BEST = _HOLDING | {Status.UNSURE}


class Outcome(StrEnum):
    LINKED = "Linked"
    UNSURE = "Unsure"
    UNMATCHED = "Unmatched"


class Method(NamedTuple):
    step: str
    name: str
    model: str = ""


# That of a mention which is stored as its triple alone, with no node, while nobody has decided on it.
BARE_MENTION = Method("mentions", "entities")


class Statement(NamedTuple):
    """Its subject is the resource of its record."""

    predicate: NamedNode
    object: Term
    # None where a user chose what the model had not offered.
    score: float | None
    method: Method
    # What the model made of it; None where it had not offered it.
    proposed: Status | None = Status.ASSERTED
    # What a decision made of that.
    decided: Status | None = None
    evidence: str = ""
    scheme: NamedNode | None = None
    # For a link: a key of `MATCHES`.
    closeness: str = ""
    # Facts about the object, such as an image's licence.
    about: tuple[tuple[NamedNode, Term], ...] = ()
    # For a match to a row: the checksum of its name, or of all its cells if they were compared.
    seen: str = ""

    @property
    def status(self) -> Status:
        return self.decided or self.proposed or Status.ALTERNATIVE

    @property
    def is_bare(self) -> bool:
        return self.method == BARE_MENTION and not self.decided

    @property
    def holds(self) -> bool:
        """Whether the triple itself is in the enrichment graph."""
        return (self.decided or self.proposed) in _HOLDING


@dataclass
class Record:
    resource: NamedNode
    statements: list[Statement] = field(default_factory=list)
    # The name as `clean` gives it; None where linking did not run.
    clean_name: str | None = None
    # The key of the name that it had when it was enriched, and the table or graph whose options were used.
    name_key: str | None = None
    source: NamedNode | None = None
    # Of what the statements were computed from. See `Plan.checksums`; `content` is for the resource's own triples,
    # `duplicate` is the key that it shares with its duplicates, and `ties` is for its comparison with other resources.
    checksums: dict[str, str] = field(default_factory=dict)
    # For a match: what it goes to, and whether its cells set it apart from other rows of its name.
    target: Target = None
    is_apart: bool = False

    def add(self, *fields: Any, **more: Any) -> None:
        """A statement with these fields."""
        self.statements.append(Statement(*fields, **more))

    def drop(self, *steps: str) -> None:
        """The statements of these steps, or of the methods of these names."""
        self.statements = [one for one in self.statements if {one.method.step, one.method.name}.isdisjoint(steps)]

    def of(self, predicate: NamedNode, scheme: NamedNode | None = None) -> list[Statement]:
        """What holds first, then by score."""
        found = [
            one
            for one in self.statements
            if one.predicate == predicate and one.status != Status.SOURCE and scheme in (None, one.scheme)
        ]
        if len(found) > 1:
            found.sort(key=lambda one: (not one.holds, -(one.score or 0), str(one.object)[:-1]))
        return found

    def best(self, predicate: NamedNode, scheme: NamedNode | None = None) -> Statement | None:
        """The statement that holds, or else the unsure proposal."""
        return next((one for one in self.of(predicate, scheme) if one.status in _BEST), None)

    @property
    def computed_steps(self) -> set[str]:
        return {one.method.step for one in self.statements if one.proposed}

    @property
    def concept(self) -> NamedNode | None:
        link = self.best(LINK)
        return link.object if link and link.holds and isinstance(link.object, NamedNode) else None

    @property
    def outcome(self) -> Outcome | None:
        if link := self.best(LINK):
            return Outcome.LINKED if link.holds else Outcome.UNSURE
        return None if self.clean_name is None else Outcome.UNMATCHED


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def results_graph(target: Target) -> NamedNode:
    """That of the matches to a target, or else the enrichment."""
    return NamedNode(MATCH_GRAPHS + _digest(target.value)[:16]) if target else ENRICHMENT


@cache
def _method_node(method: Method) -> str:
    return f"<{FOODKG}method:{_digest(' '.join(method))[:16]}>"


def own_lines(record: Record) -> Iterator[str]:
    """The triples that belong to this resource alone, spelled as the store writes them."""
    subject = str(record.resource)
    checksums = json.dumps(record.checksums, sort_keys=True) if record.checksums else None
    for predicate, text in ((CLEAN_NAME, record.clean_name), (NAME_KEY, record.name_key), (CHECKSUMS, checksums)):
        if text is not None:
            yield f"{subject} {predicate} {Literal(text)} .\n"
    if record.source:
        yield f"{subject} {SOURCE} {record.source} .\n"
    if record.is_apart:
        yield f"{subject} {APART} {Literal(True)} .\n"
    if outcome := record.outcome:
        yield f"{subject} <{FOODKG}outcome> <{FOODKG}{outcome}> .\n"
    for one in record.statements:
        value = str(one.object)
        triple = f"{subject} {one.predicate} {value}"
        if one.holds:
            yield f"{triple} .\n"
        if one.is_bare:
            continue
        node = f"<{FOODKG}statement:{_digest(triple)}>"
        yield f"{node} <{_RDF}type> <{_RDF}Statement> .\n"
        yield f"{node} <{_RDF}subject> {subject} .\n"
        yield f"{node} <{_RDF}predicate> {one.predicate} .\n"
        yield f"{node} <{_RDF}object> {value} .\n"
        yield f"{node} <{_PROV}wasGeneratedBy> {_method_node(one.method)} .\n"
        yield f"{node} <{FOODKG}status> <{FOODKG}{one.status}> .\n"
        if one.score is not None:
            score = f"{round(one.score, SCORE_DECIMALS) + 0:.{SCORE_DECIMALS}f}".rstrip("0").rstrip(".")
            yield f'{node} <{FOODKG}score> "{score}"^^<{_XSD}double> .\n'
        if one.decided and one.proposed:
            yield f"{node} <{FOODKG}proposedAs> <{FOODKG}{one.proposed}> .\n"
        if one.evidence:
            yield f"{node} <{FOODKG}evidence> {Literal(one.evidence)} .\n"
        if one.seen:
            yield f"{node} {CHECKSUMS} {Literal(one.seen)} .\n"
        if one.scheme:
            yield f"{node} <{FOODKG}scheme> {one.scheme} .\n"
        if one.closeness:
            yield f"{node} <{FOODKG}closeness> {MATCHES[one.closeness]} .\n"


def shared_lines(records: Iterable[Record]) -> set[str]:
    """The triples about methods and images, which many statements refer to."""
    statements = [one for record in records for one in record.statements]
    lines = {f"{one.object} {predicate} {value} .\n" for one in statements for predicate, value in one.about}
    for method in {one.method for one in statements if not one.is_bare}:
        node = _method_node(method)
        lines.add(f"{node} <{_RDF}type> <{_PROV}Activity> .\n")
        texts = zip(("step", "method", "model"), method, strict=True)
        lines.update(f"{node} <{FOODKG}{name}> {Literal(text)} .\n" for name, text in texts if text)
    return lines
