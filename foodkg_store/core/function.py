"""How a SPARQL function is declared. One declaration feeds every form of call, the reference and the Python API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from foodkg_store.core.context import Context, ModelKind
from foodkg_store.core.terms import Term, local_name


class Answer(NamedTuple):
    value: Term
    score: float


# Answers one call at once, or gives None to leave it to the batch.
Shortcut: TypeAlias = Callable[..., Term | None]


@dataclass(frozen=True, eq=False)
class Function:
    """A function, implemented over a batch of calls.

    `batch` takes the context, then one list of terms for each of `arguments`. If the function has an `option`, that
    follows as a keyword: one IRI, or None, for the whole batch. For each call it gives a term,
    a text, number or boolean, which becomes the literal of its type, or None for an unbound result.

    The batch of a `ranked` function also takes the keyword `k`, and gives for each call a list of at most k `Answer`s,
    best first, ties by IRI. The first answers must not depend on k.
    """

    iri: str
    summary: str
    arguments: tuple[str, ...]
    # A complete query; a test runs it on the starter vocabulary.
    example: str
    batch: Callable[..., Sequence[Any]]
    # An optional last argument that is an IRI, such as "scope".
    option: str | None = None
    ranked: bool = False
    # The plain call of a ranked function is unbound when the best score is lower.
    threshold: float | None = None
    # Checked before the query runs, so that an untrained model is an error even when no row reaches the call.
    needs: tuple[ModelKind[Any], ...] = ()
    # For calls so cheap that gathering a batch would cost more. Built once for each context.
    shortcut: Callable[[Context], Shortcut] | None = None
    # A quicker `batch` for a column of a result. It takes IRIs as text, and gives None to leave a call to `batch`.
    batch_of_iris: Callable[..., list[float | None]] | None = None
    # More for the reference page, in Markdown.
    details: str = ""

    @property
    def name(self) -> str:
        return local_name(self.iri)
