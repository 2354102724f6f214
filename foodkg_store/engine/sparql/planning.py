"""Decides what Oxigraph is given for a query or an update, and refuses what must not run."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias, TypeVar

from foodkg_store.core.errors import BadInput, FoodKGError
from foodkg_store.core.terms import local_name
from foodkg_store.engine.registry import Registry
from foodkg_store.engine.sparql import survey, tree
from foodkg_store.engine.sparql.columns import AddedColumns, added_columns
from foodkg_store.engine.sparql.parser import Parser
from foodkg_store.engine.sparql.request import Dataset, Request
from foodkg_store.engine.sparql.rewriter import Rewriter
from foodkg_store.engine.sparql.row_form import MAY_BE_ROW_FORM, misuse
from foodkg_store.engine.sparql.scanner import LATER_PROLOGUE, Unreadable
from foodkg_store.engine.sparql.syntax import check_nesting, check_syntax, mentions_remote, refuse_remote
from foodkg_store.engine.sparql.triples import unused_stem
from foodkg_store.engine.sparql.unanswered import INTERNAL

T = TypeVar("T")

_MAY_STOP_EARLY = re.compile("ASK|LIMIT", re.IGNORECASE)
# An IRI in the place of an argument. No character of it could end a string or open a bracket.
_ARGUMENT = re.compile(r"([(,] ?<)([a-z]+:[\w:/#.%-]+)(?=> ?[,)])", re.ASCII)
_PARAMETER = re.compile(rf"(?<=<){INTERNAL}parameter-(\d+)(?=>)")
MAX_PREPARED = 256
MAX_PREPARED_CHARACTERS = 4096


class QueryPlan(NamedTuple):
    request: Request
    text: str
    union_default_graph: bool = False
    sites: tuple[tree.Call | tree.RowCall, ...] = ()
    is_remote: bool = False
    # Whether evaluation ends after a few rows, so that most calls may never be needed.
    stops_early: bool = False
    # The calls that `text` leaves out.
    added: AddedColumns | None = None

    @property
    def calls(self) -> tuple[tree.Call | tree.RowCall, ...]:
        return (*self.sites, *(column.call for column in self.added.columns)) if self.added else self.sites


@dataclass(frozen=True)
class ModifyPlan:
    """The WHERE runs as a query, so that it sees what a query sees. Its rows then fill the templates."""

    where: QueryPlan
    templates: str
    variables: tuple[str, ...]
    stem: str
    deletes: bool


# A request is an update that Oxigraph runs as it is.
Step: TypeAlias = Request | ModifyPlan | tree.Load


class Planner:
    def __init__(self, registry: Registry, max_k: int, union: bool, relay: Callable[[str | None], str]) -> None:
        """`relay` gives the address through which a SERVICE endpoint is reached, or refuses it."""
        self._registry = registry
        self._max_k = max_k
        self._union = union
        self._relay = relay
        self._prepared = lru_cache(MAX_PREPARED)(self._prepare)

    def query(self, request: Request) -> QueryPlan:
        """Planning is half the cost of a small query, so those that differ only in IRI arguments share a plan."""
        iris: list[str] = []

        def parameter(argument: re.Match[str]) -> str:
            iris.append(argument[2])
            return f"{argument[1]}{INTERNAL}parameter-{len(iris) - 1}"

        text = request.text
        if len(text) < MAX_PREPARED_CHARACTERS and INTERNAL not in text and self._registry.may_be_in(text):
            shape = request._replace(text=_ARGUMENT.sub(parameter, text))
            if iris and (plan := self._prepared(shape, len(iris))):
                return plan._replace(request=request, text=_PARAMETER.sub(lambda one: iris[int(one[1])], plan.text))
        return self.plan_query(request)

    def _prepare(self, shape: Request, parameters: int) -> QueryPlan | None:
        """None if a parameter is anything but a plain argument, since the plan may then depend on it."""
        with suppress(FoodKGError):
            plan = self.plan_query(shape)
            given = [iri for call in plan.calls for iri in call.constants[: len(call.function.arguments)]]
            if all(f"{INTERNAL}parameter-{number}" in given for number in range(parameters)):
                return plan
        return None

    def plan_query(self, request: Request, adds_columns: bool = True) -> QueryPlan:
        text, defaults = request.text, request.dataset.default_graphs
        may_merge = self._union or len(defaults or ()) > 1 or text.upper().count("FROM") > 1
        query = self._parse(request, Parser.query, may_merge)
        if query is None:
            return QueryPlan(request, text)
        select = query.select
        union = self._union and defaults is None and not select.dataset
        merged = union or len(query.from_graphs if defaults is None else defaults) > 1
        if adds_columns and (added := added_columns(select, unused_stem(text))):
            return self._plan(request, query.prologue, added.rest, merged, union)._replace(added=added)
        if merged or _needs_rewriting(select):
            return self._plan(request, query.prologue, select, merged, union)
        refuse_remote(text, request.base, is_update=False)
        return QueryPlan(request, text)

    def update(self, request: Request) -> list[Step]:
        text = request.text
        # Oxigraph refuses the declarations that the standard allows between operations.
        must_split = LATER_PROLOGUE.search(text) is not None
        may_merge = self._union or request.dataset != Dataset() or text.upper().count("USING") > 1
        operations = self._parse(request, Parser.update, may_merge or must_split) or []
        parts = [request._replace(text=operation.prologue + operation.text) for operation in operations]
        for part, operation in zip(parts, operations, strict=True):
            if operation.parts or must_split:
                check_syntax(part.text, request.base, True, operation.lines_before)
        steps = list(map(self._step, parts, operations))
        if not steps or (not must_split and all(isinstance(step, Request) for step in steps)):
            steps = [request]
        for step in steps:
            if isinstance(step, Request):
                refuse_remote(step.text, request.base, is_update=True)
        return steps

    def _parse(self, request: Request, read: Callable[[Parser], T], may_merge: bool) -> T | None:
        """The tree, or None where the text may run as it is."""
        text, is_update = request.text, read is Parser.update
        check_nesting(text)
        if not (may_merge or self._registry.may_be_in(text) or MAY_BE_ROW_FORM.search(text) or mentions_remote(text)):
            return None
        try:
            return read(Parser(text, request.base, self._registry, self._max_k))
        except Unreadable as error:
            check_syntax(text, request.base, is_update)
            refuse_remote(text, request.base, is_update)
            namespaces = {"foodkg:", *(iri.removesuffix(local_name(iri)) for iri in self._registry)}
            if self._union or (is_update and may_merge) or any(namespace in text for namespace in namespaces):
                raise BadInput(f"This request cannot be read: {error}. Put a space after each keyword.") from error
            return None

    def _step(self, request: Request, whole: tree.Operation) -> Step:
        operation = whole.parts
        if not isinstance(operation, tree.Modify):
            return operation or request
        dataset = request.dataset
        if dataset != Dataset() and (operation.using or operation.using_named or operation.with_graph):
            raise BadInput("An update with USING or WITH cannot also be given using-graph-uri parameters.")
        if operation.using or operation.using_named:
            dataset = Dataset(tuple(operation.using), tuple(operation.using_named))
        elif operation.with_graph:
            dataset = Dataset((operation.with_graph,))
        union = self._union and dataset.default_graphs is None
        merged = union or len(dataset.default_graphs or ()) > 1
        stem = unused_stem(request.text)
        variables = tuple(sorted(operation.template_variables))
        select = tree.Select(["SELECT", *(variables or ["?" + stem])], operation.where, list(variables))
        if not (merged or request.dataset != Dataset() or _needs_rewriting(select)):
            return request
        where = self._plan(request._replace(dataset=dataset), whole.prologue, select, merged, union)
        if operation.is_short and where.sites:
            fault = "is not stored, so DELETE WHERE cannot name it; use DELETE {} WHERE {}"
            raise misuse(where.sites[0].function, fault)
        templates = whole.prologue + operation.templates
        refuse_remote(templates + " WHERE {}", request.base, is_update=True)
        return ModifyPlan(where, templates, variables, stem, operation.deletes)

    def _plan(self, request: Request, prologue: str, select: tree.Select, merged: bool, union: bool) -> QueryPlan:
        rewriter = Rewriter(select, merged, unused_stem(request.text), self._relay)
        text = prologue + rewriter.text
        refuse_remote(text, request.base, is_update=False)
        for stand_in, keywords in rewriter.services.items():
            text = text.replace(stand_in, keywords)
        stops_early = _MAY_STOP_EARLY.search(text) is not None and any(map(_stops_early, survey.walk(select)))
        return QueryPlan(request, text, union, tuple(rewriter.sites), bool(rewriter.services), stops_early)


def _needs_rewriting(select: tree.Select) -> bool:
    return any(isinstance(node, tree.Call | tree.RowCall | tree.Service) for node in survey.walk(select))


def _stops_early(node: survey.Anything) -> bool:
    if not isinstance(node, tree.Select) or node.keywords & {"ORDER", "GROUP"}:
        return False
    is_aggregate = any(isinstance(part, tree.Expression) and part.is_aggregate for part in node.head)
    return bool(node.keywords & {"ASK", "LIMIT"}) and not is_aggregate and _needs_rewriting(node)
