"""What a run will do for one source. It travels between processes, and so imports no model."""

from dataclasses import dataclass, field
from typing import Any

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import ModelKind
from foodkg_store.enrichment.options import RELATION_THRESHOLD, TOP, EnrichOptions
from foodkg_store.enrichment.statements import Method, Status


@dataclass(frozen=True)
class Plan:
    """A source is a table, or the rest of a graph."""

    options: EnrichOptions
    steps: list[str]
    # For each step that cannot run, the command that supplies what it lacks.
    skipped: dict[str, str]
    schemes: tuple[NamedNode, ...]
    models: dict[str, str]
    # Of all that results depend on, but the resource itself: `plan` for every step, and `links` and `classes` for
    # what these two learn from decisions and examples.
    checksums: dict[str, str] = field(default_factory=dict)
    # Some of the source's names, which tell the linker what kind of thing is meant.
    column: tuple[Literal, ...] = ()

    @property
    def is_brief(self) -> bool:
        """The default run leaves out the details that nobody reviews, since they take most of the disk."""
        return not self.options.steps

    @property
    def scope(self) -> NamedNode | None:
        return NamedNode(self.options.scope) if self.options.scope else None

    @property
    def top(self) -> int:
        return self.options.top or TOP

    def relation_status(self, score: float) -> Status:
        is_sure = score >= given_or(self.options.relation_threshold, RELATION_THRESHOLD)
        return Status.ASSERTED if is_sure else Status.UNSURE

    def method(self, step: str, name: str, *more: ModelKind[Any]) -> Method:
        return Method(step, name, ", ".join([self.models["vectors"], *(self.models[kind.name] for kind in more)]))


def given_or(threshold: float | None, usual: float) -> float:
    return usual if threshold is None else threshold
