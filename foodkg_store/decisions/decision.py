"""One decision, and how it bears on the others about the same name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import iri, parse_iri
from foodkg_store.vocabulary.spelling import plain

DECISIONS = iri("foodkg:decisions")
LINK = iri("skos:closeMatch")
TARGET = iri("foodkg:target")
CLASS = iri("foodkg:inClass")
SIMILAR = iri("foodkg:similarTo")
DUPLICATE = iri("foodkg:duplicateOf")
# A resource has one link, and one class in each scheme.
SINGLE_VALUED = (LINK, CLASS)
# These tie one row to another, so a decision on them says nothing about a name.
BETWEEN_ROWS = (SIMILAR, DUPLICATE)
# How close a link is, and the SKOS property that says so. With `broad`, the concept is broader than the name.
MATCHES = {closeness: iri(f"skos:{closeness}Match") for closeness in ("exact", "close", "broad")}
CLOSENESS = {node: closeness for closeness, node in MATCHES.items()}
NO_NAME = Literal("")


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    # These two change the standing decisions, and are not stored themselves.
    WITHDRAW = "withdraw"
    UNDO = "undo"


def name_key(text: str) -> str:
    """Texts with one key are one name."""
    return plain(text)


class Decision(NamedTuple):
    """Accepting a link, or a class, puts it in place of any other link, or class of that scheme.

    Without an object, `reject` says that nothing fits, and `withdraw` takes back all decisions on that predicate.
    """

    verdict: Verdict
    # The resource that it was made on. It need not be in the store, or still have this name.
    subject: NamedNode
    predicate: NamedNode
    object: NamedNode | None
    scheme: NamedNode | None = None
    name: Literal = NO_NAME
    # Whether it holds for the subject alone, while that has this name. Otherwise it holds for all of that name.
    apart: bool = False
    # An xsd:dateTime, and a person. Empty where they are not known.
    at: str = ""
    by: str = ""
    closeness: str = ""
    # The link that the model asserted when this name was first reviewed.
    asserted: NamedNode | None = None
    replaced: tuple["Decision", ...] = ()
    # For a match: the table or scope that it goes to. For an object that is a row: the name that it had.
    target: NamedNode | None = None
    object_name: str = ""

    @classmethod
    def typed(
        cls,
        verdict: str,
        subject: str,
        predicate: str,
        value: str | None,
        scheme: str | None = None,
        target: str | None = None,
        **more: Any,
    ) -> "Decision":
        """From IRIs as users write them."""
        if verdict not in list(Verdict):
            raise BadInput(f"A verdict is {', '.join(Verdict)}; {verdict!r} is none.")
        return cls(
            Verdict(verdict),
            parse_iri(subject, "The resource"),
            parse_iri(predicate, "The property"),
            parse_iri(value, "The value") if value else None,
            parse_iri(scheme, "The scheme") if scheme else None,
            target=parse_iri(target, "The target") if target else None,
            **more,
        )

    @property
    def owner(self) -> tuple[str, NamedNode | None]:
        """What it belongs to: a name, or one resource of that name."""
        return name_key(self.name.value), self.subject if self.apart else None

    @property
    def time(self) -> str:
        """Sorts as the times do, whatever their number of decimals."""
        return self.at.removesuffix("Z")

    @property
    def teaches_linker(self) -> bool:
        """One made on a row apart says nothing about its name."""
        return self.predicate == LINK and not self.apart

    @property
    def ruling(self) -> tuple[Verdict, NamedNode | None, NamedNode | None]:
        return self.verdict, self.object, self.scheme

    @property
    def excludes_others(self) -> bool:
        return self.object is None or (self.verdict == Verdict.ACCEPT and self.predicate in SINGLE_VALUED)

    def is_about(self, predicate: NamedNode, scheme: NamedNode | None) -> bool:
        """Whether it is about the link, say, or the class in this scheme."""
        return self.predicate == predicate and (None in (self.scheme, scheme) or self.scheme == scheme)

    def shares_question(self, other: "Decision") -> bool:
        """Each value of a property that may have many is a question of its own."""
        is_one = self.predicate in SINGLE_VALUED or None in (self.object, other.object) or self.object == other.object
        return is_one and self.is_about(other.predicate, other.scheme)

    def overrules(self, old: "Decision") -> bool:
        if not self.is_about(old.predicate, old.scheme):
            return False
        return self.object in (None, old.object) or (self.verdict == Verdict.ACCEPT and old.excludes_others)

    def as_json(self) -> dict[str, Any]:
        plain_fields = {field: getattr(value, "value", value) for field, value in self._asdict().items()}
        return plain_fields | {"language": self.name.language, "replaced": [old.as_json() for old in self.replaced]}

    @classmethod
    def from_json(cls, given: Any) -> "Decision":
        try:
            return cls.typed(
                *(given[field] for field in ("verdict", "subject", "predicate", "object", "scheme", "target")),
                **{field: str(given[field]) for field in ("at", "by", "closeness", "object_name")},
                name=Literal(given["name"], language=given["language"]),
                apart=bool(given["apart"]),
                asserted=given["asserted"] and NamedNode(given["asserted"]),
                replaced=tuple(map(cls.from_json, given["replaced"])),
            )
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise BadInput(f"This is not a decision as the store gave it: {error!r}.") from error


class Action(NamedTuple):
    decision: Decision
    # The state of the question that its maker saw. None overrules whatever stands.
    seen: str | None = None
    # For an undo: what stood before the action that it takes back. By default what the last decision replaced.
    restore: tuple[Decision, ...] | None = None


def merged(standing: Sequence[Decision], new: Decision) -> list[Decision]:
    """The decisions of one owner after one more."""
    if new.verdict == Verdict.UNDO:
        last = max(filter(new.shares_question, standing), key=lambda one: one.time, default=None)
        return [one for one in standing if one is not last] + list(last.replaced if last else ())
    kept = [old for old in standing if not new.overrules(old)]
    replaced = tuple(filter(new.overrules, standing))
    if new.verdict == Verdict.WITHDRAW:
        return kept
    if [old.ruling for old in replaced] == [new.ruling] and new.closeness in ("", replaced[0].closeness or "close"):
        return list(standing)
    return [*kept, new._replace(replaced=replaced)]


def with_dissent_apart(decisions: Iterable[Decision]) -> list[Decision]:
    """For decisions that were made row by row. A name gets what most of its rows got, and other rows keep their own."""
    decisions = list(decisions)
    said: defaultdict[Any, defaultdict[NamedNode, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for one in decisions:
        said[one.owner, one.predicate, one.scheme][one.subject].add(one.ruling)
    usual = {topic: Counter(map(frozenset, rows.values())).most_common(1)[0][0] for topic, rows in said.items()}

    def dissents(one: Decision) -> bool:
        topic = one.owner, one.predicate, one.scheme
        return said[topic][one.subject] != usual[topic]

    return [one._replace(apart=True) if dissents(one) else one for one in decisions]


def named(decision: Decision, name: Literal | None) -> Decision:
    """The decision as made on this name."""
    is_apart = decision.apart or decision.predicate in BETWEEN_ROWS or not (name and name_key(name.value))
    return decision._replace(name=name or NO_NAME, apart=is_apart)
