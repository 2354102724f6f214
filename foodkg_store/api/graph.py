"""A data folder, from Python."""

import inspect
import logging
import os
import tempfile
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from foodkg_store.api import attached
from foodkg_store.api.commands import AnyPath, Commands, command
from foodkg_store.api.frames import is_frame, json_lines, names_in
from foodkg_store.api.lists import call_on_lists
from foodkg_store.api.opening import engine_settings
from foodkg_store.api.values import read_results
from foodkg_store.core import progress
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, FoodKGError
from foodkg_store.core.options import Options, declared, respell
from foodkg_store.core.terms import local_name
from foodkg_store.engine.engine import Engine
from foodkg_store.engine.jobs import job
from foodkg_store.engine.results import RESULTS_JSON, Formats
from foodkg_store.engine.settings import DEFAULT_DATA, LOCAL_LIMITS
from foodkg_store.engine.sparql.calls import Callback
from foodkg_store.engine.sparql.request import Request
from foodkg_store.engine.workers.session import Session
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.files.options import LoadOptions

with deferred_imports():
    from foodkg_store.api.rdflib_functions import RdflibFunctions
    from foodkg_store.enrichment.downloads.frame import concept_columns

logger = logging.getLogger("foodkg_store")


def _keywords(method: Callable[..., Any], options: Sequence[type[Options]]) -> dict[str, str]:
    """How Python writes each flag that the messages of a method may name."""
    plain = [*inspect.signature(KnowledgeGraph).parameters, *inspect.signature(method).parameters]
    keywords = {"--" + name.replace("_", "-"): f"`{name}`" for name in plain}
    keywords |= {"--allow-host": "`allow_hosts`", "--update-timeout": "`timeout`"}
    for group in options:
        for name, option in declared(group).items():
            keywords |= dict.fromkeys(option.flags, f"`{name}`")
            if option.negation:
                keywords[option.negation] = f"`{name}=False`"
    return keywords


class KnowledgeGraph(Commands):
    """Opens a data folder, which a server and commands may be using too. Each function is a method."""

    def __init__(
        self,
        data: AnyPath | None = None,
        *,
        functions: AnyPath | Iterable[AnyPath] = (),
        union_default_graph: bool = False,
        allow_hosts: Iterable[str] = (),
        timeout: float = 0,
        max_k: int = LOCAL_LIMITS.max_k,
    ) -> None:
        # Those of the last call, such as the rows that a load left out. They are also logged.
        self.remarks: list[progress.Remark] = []
        with self._running(KnowledgeGraph, ()):
            settings = engine_settings(
                Path(data or os.environ.get("FOODKG_DATA", DEFAULT_DATA)),
                function_folders=functions,
                union_default_graph=union_default_graph,
                allowed_hosts=allow_hosts,
                query_seconds=timeout,
                max_k=max_k,
            )
            super().__init__(Engine(settings))
            if settings.data.exists():
                self.engine.folder.check()
        self._session = Session(settings)
        self._in_process = threading.Lock()
        self._close = weakref.finalize(self, self.engine.close)

    @contextmanager
    def _running(self, method: Callable[..., Any], options: Sequence[type[Options]]) -> Iterator[None]:
        remarks = self.remarks = []

        def in_keywords(text: str) -> str:
            return respell(text, _keywords(method, options))

        def listen(event: progress.Progress | str) -> None:
            if isinstance(event, progress.Remark):
                remarks.append(event.reworded(in_keywords(event)))
                logger.warning("%s", remarks[-1])

        try:
            with progress.listening(listen, this_thread=True):
                yield
        except FoodKGError as error:
            error.args, error.remedy = (in_keywords(error.fault),), in_keywords(error.remedy)
            raise

    def load(self, *files: Any, **options: Any) -> list[str]:
        """As `foodkg load`, for files or for one pandas DataFrame, which needs `table`. Gives a line about each."""
        if all(isinstance(file, str | os.PathLike) for file in files):
            return super().load(*files, **options)
        if not any(map(is_frame, files)):
            raise BadInput("load takes the names of files, or a pandas DataFrame. For a Series, use its to_frame().")
        if len(files) > 1 or not options.get("table"):
            raise BadInput('Load one frame at a time, with a name, as in load(frame, table="foods").', option="table")
        if files[0].empty:
            raise BadInput("The frame has no rows.")
        return self._load_frame(files[0], **options)

    @command(LoadOptions)
    def _load_frame(self, frame: Any, **options: Any) -> list[str]:
        chosen = LoadOptions.of(**options | {"format": "jsonl"})
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="foodkg-frame-") as file:
            file.writelines(json_lines(frame))
            file.flush()
            return self._load([Path(file.name)], chosen, Path(options["table"]).name, "The frame")

    @command()
    def link_frame(self, frame: Any, column: Any, *, scope: str | None = None) -> Any:
        """A copy of a pandas DataFrame, with the `foodkg_concept` columns of an export. Nothing is stored."""
        added = self._read(job(concept_columns, names_in(frame, column), EnrichOptions.of(scope=scope)))
        return frame.assign(**added).astype({name: float for name in added if name.endswith("_score")})

    def accept(self, resource: str, value: str, property: str = "skos:closeMatch", **options: Any) -> None:
        """Say that the statement holds. A link or a class replaces the one before."""
        self.decide([("accept", resource, property, value)], **options)

    def reject(
        self, resource: str, value: str | None = None, property: str = "skos:closeMatch", **options: Any
    ) -> None:
        """With no value, say that nothing fits."""
        self.decide([("reject", resource, property, value)], **options)

    def withdraw(
        self, resource: str, value: str | None = None, property: str = "skos:closeMatch", **options: Any
    ) -> None:
        self.decide([("withdraw", resource, property, value)], **options)

    @command()
    def query(self, text: str) -> Any:
        """A list of dictionaries for SELECT, a boolean for ASK, and a list of triples for CONSTRUCT and DESCRIBE."""
        self.engine.folder.check()
        body = self.engine.query(Request(text), Formats(RESULTS_JSON, "application/n-triples"))
        data = b"".join(body.chunks())
        if body.media_type == RESULTS_JSON:
            return read_results(ox.parse_query_results(data, ox.QueryResultsFormat.JSON))
        return [quad.triple for quad in ox.parse(data, ox.RdfFormat.N_TRIPLES)]

    @command()
    def update(self, text: str) -> None:
        self.engine.update(Request(text))

    @command()
    def call(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        """Call a function by its name or IRI. Lists give a list; `k=N` gives (answer, score) pairs."""
        registry = self._session.registry
        named = [iri for iri in registry if name in (iri, local_name(iri))]
        if len(named) != 1:
            known = ", ".join(f"<{iri}>" for iri in named or registry)
            raise BadInput(f"{name!r} does not name one function. Choose from {known}.")
        with self._in_process:
            self._session.refresh()
            max_k = self._session.settings.limits.max_k
            return call_on_lists(self._session.context(), registry[named[0]], arguments, keywords, max_k)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in self._function_names():
            raise AttributeError(f"{type(self).__name__!r} has no method or function {name!r}")
        return partial(self.call, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._function_names()]

    def _function_names(self) -> list[str]:
        return list(map(local_name, self._session.registry))

    def attach(self, store: ox.Store) -> attached.AttachedStore:
        """Your own store, with `query` and `update` that know the functions."""
        return attached.AttachedStore(self._session, store)

    def custom_functions(self, store: ox.Store) -> dict[ox.NamedNode, Callback]:
        """For `store.query(..., custom_functions=...)`. pyoxigraph hides errors, so updates should use `attach`."""
        return attached.custom_functions(self._session, store, lambda error: warnings.warn(str(error), stacklevel=1))

    def register_rdflib(self) -> None:
        """Make the functions known to every rdflib graph of this process."""
        RdflibFunctions(self._session).register()

    def _let_go(self) -> None:
        with self._in_process:
            self._session.refresh()

    def close(self) -> None:
        self._close()
        self._session = Session(self._session.settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
