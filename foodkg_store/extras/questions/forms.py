"""Logical forms, after lambda DCS (Liang 2013). Each denotes a set of nodes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

Nodes: TypeAlias = frozenset[int]


@dataclass(frozen=True)
class Step:
    """Any of some relations. Relation `2p` leads from the subject of predicate `p` to its object, and `2p + 1` back.

    The first relation says what the step means, and the others are further ways to state it.
    """

    relations: tuple[int, ...] = ()
    is_repeated: bool = False

    @staticmethod
    def along(predicates: Iterable[int]) -> "Step":
        return Step(tuple(2 * predicate for predicate in predicates))

    @staticmethod
    def union(steps: Iterable["Step"]) -> "Step":
        return Step(tuple(dict.fromkeys(relation for step in steps for relation in step.relations)))

    def __or__(self, other: "Step") -> "Step":
        return Step.union([self, other])

    def __bool__(self) -> bool:
        return bool(self.relations)

    def __iter__(self) -> Iterator["Step"]:
        return (Step((relation,)) for relation in self.relations)

    def __contains__(self, other: "Step") -> bool:
        return bool(other) and other.relations[0] in self.relations

    @property
    def predicate(self) -> int:
        return self.relations[0] // 2

    @property
    def is_backward(self) -> bool:
        return self.relations[0] % 2 == 1

    @property
    def back(self) -> "Step":
        return Step(tuple(relation ^ 1 for relation in self.relations), self.is_repeated)

    @property
    def repeated(self) -> "Step":
        return Step(self.relations, is_repeated=True)

    @property
    def domain(self) -> "Join":
        """The things that have the step."""
        return Join(Step(self.relations).back, Anything())


class Form:
    def __and__(self, other: "Form") -> "Form":
        return And.of(self, other)

    @property
    def conjuncts(self) -> tuple["Form", ...]:
        return self.parts if isinstance(self, And) else (self,)

    @property
    def is_denial(self) -> bool:
        return any(isinstance(part, Not) for part in self.conjuncts)

    @property
    def subforms(self) -> list["Form"]:
        """The form, and all that it is made of."""
        match self:
            case And(parts) | Or(parts):
                return [self, *(one for part in parts for one in part.subforms)]
            case Join(_, part) | Not(part):
                return [self, *part.subforms]
        return [self]

    @property
    def steps(self) -> list[Step]:
        """The steps that a member must have, or lack."""
        match self:
            case Join(step):
                return [step.back]
            case Compare(measure) | Extreme(measure):
                return [measure.step]
            case Not(part):
                return part.steps
            case And(parts) | Or(parts):
                return [step for part in parts for step in part.steps]
        return []


@dataclass(frozen=True)
class Things(Form):
    """Nodes, and whatever reaches one of `classes` through the hierarchy."""

    name: str
    nodes: Nodes
    classes: Nodes = frozenset()
    # Whether the classes on the way are left out.
    only_instances: bool = False


@dataclass(frozen=True)
class Anything(Form):
    name: str = field(default="thing", compare=False)


@dataclass(frozen=True)
class Join(Form):
    """Where the step leads from `start`."""

    step: Step
    start: Form


@dataclass(frozen=True)
class And(Form):
    parts: tuple[Form, ...]

    @staticmethod
    def of(*forms: Form) -> Form:
        """Flat, and without the parts that add nothing."""
        parts = tuple(dict.fromkeys(part for form in forms for part in form.conjuncts))
        parts = tuple(part for part in parts if not isinstance(part, Anything)) or parts or (Anything(),)
        return And(parts) if len(parts) > 1 else parts[0]


@dataclass(frozen=True)
class Or(Form):
    parts: tuple[Form, ...]


@dataclass(frozen=True)
class Not(Form):
    part: Form


class Measure(NamedTuple):
    """The value that a step leads to; or, with `counted`, to how many of those it leads."""

    step: Step
    counted: Form | None = None


@dataclass(frozen=True)
class Compare(Form):
    measure: Measure
    operator: str
    # A number or a date; or things, whose own measure is the bound.
    bound: str | Form


@dataclass(frozen=True)
class Extreme(Form):
    """The highest or lowest among what the rest of its `And` allows."""

    measure: Measure
    is_highest: bool
    count: int = 1


class Query(NamedTuple):
    # list, count, whether, whether not, sum or average.
    asks: str
    form: Form
