"""The folder of a run that is under way, or was interrupted."""

import fcntl
import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from pyoxigraph import NamedNode
from xxhash import xxh3_128_hexdigest

from foodkg_store.core.changes import History, Pattern
from foodkg_store.core.context import Context
from foodkg_store.core.disk import locked, replace_file
from foodkg_store.core.errors import OverLimit
from foodkg_store.core.versions import POINTER
from foodkg_store.engine.store.folder import DataFolder
from foodkg_store.engine.store.generation import copy_generation, link_or_copy
from foodkg_store.engine.workers.session import Session
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.plan import Plan
from foodkg_store.enrichment.run.report import Report

T = TypeVar("T")

ALL = "all"
DATABASE = "rows.sqlite"
_TABLES = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS rows (iri PRIMARY KEY, name_key, content, stale, source, duplicate, tied) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS vectors (iri PRIMARY KEY, vector);
    CREATE TABLE IF NOT EXISTS ties (iri, step, other, score, PRIMARY KEY (iri, step, other)) WITHOUT ROWID;"""


class Row(NamedTuple):
    iri: str
    name_key: str
    # The checksum of its own triples.
    content: str
    # The steps whose stored results no longer hold, or `ALL`.
    stale: str


@contextmanager
def database(folder: Path) -> Iterator[sqlite3.Connection]:
    """The rows of a run are kept in a file, so that memory does not grow with the table."""
    with closing(sqlite3.connect(folder / DATABASE)) as connection, connection:
        connection.executescript(_TABLES)
        yield connection


class Batch(NamedTuple):
    source: NamedNode
    # It is named by all that its result depends on, so an interrupted run's result is found by its name.
    path: Path

    @property
    def result(self) -> Path:
        return self.path.with_suffix(".part")


class Worklist(NamedTuple):
    folder: Path
    plans: dict[NamedNode, Plan]
    batches: list[Batch]
    # Of the names and plans of all its resources, on which `similar` and `duplicates` depend.
    comparison: str
    # Whether the stored results are those that the run would give.
    is_current: bool
    steps: list[str]
    skipped: dict[str, str]


class Workspace:
    def __init__(self, root: Path, options: EnrichOptions) -> None:
        # The store and the models as they were at the start: a data folder of hard links, which writes leave alone.
        self.snapshot = root / "snapshot"
        # The inputs and results of the tasks. They outlive a failure.
        self.work = root / "work"
        # Those of the snapshot's store. They tell later what has been written since.
        self.stamps: dict[Pattern, str] = {}
        self._last_run = root / "last-run.json"
        self._options = options
        self._generation: str | None = None
        self._models: list[str] = []

    @classmethod
    @contextmanager
    def entered(cls, folder: DataFolder, options: EnrichOptions) -> Iterator[Self]:
        workspace = cls(root := folder.path / "enriching", options)
        root.mkdir(exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(root, fcntl.LOCK_EX | fcntl.LOCK_NB))
            except BlockingIOError:
                raise OverLimit(f"Another enrichment of {folder.path} is running. Wait for it, or stop it.") from None
            shutil.rmtree(workspace.snapshot, ignore_errors=True)
            stack.callback(shutil.rmtree, workspace.snapshot, ignore_errors=True)
            workspace._freeze(folder)
            workspace.work.mkdir(exist_ok=True)
            yield workspace
            shutil.rmtree(workspace.work)

    def _freeze(self, folder: DataFolder) -> None:
        DataFolder(self.snapshot).create()
        for chain in folder.chains():
            if lease := folder.lease() if chain is folder.generations else chain.lease():
                copy = self.snapshot / lease.path.relative_to(folder.path)
                with lease:
                    if chain is folder.generations:
                        copy.mkdir(parents=True)
                        copy_generation(lease.path, copy)
                        (history := History.read(lease.path)).write(copy)
                        self._generation, self.stamps = lease.name, history.stamps
                    else:
                        shutil.copytree(lease.path, copy, copy_function=lambda *paths: link_or_copy(*map(Path, paths)))
                        self._models.append(lease.name)
                (copy.parent / POINTER).write_text(lease.name, "utf-8")

    def run_if_unchanged(self, task: Callable[[Context], T], session: Session) -> T | None:
        """On the data folder itself, whose workers may have the models open. None if it has changed since."""

        def is_unchanged() -> bool:
            models = (chain.current() for chain in session.folder.chains() if chain is not session.folder.generations)
            return session.generation == self._generation and list(filter(None, models)) == self._models

        context = session.context()
        result = task(context) if is_unchanged() else None
        # Models are opened when they are first used.
        return result if is_unchanged() else None

    def _state(self, stamps: dict[Pattern, str]) -> str:
        inputs = version("foodkg-store"), self._options, self._models, sorted(stamps.items())
        return xxh3_128_hexdigest(repr(inputs).encode())

    def remember(self, report: Report, stamps: dict[Pattern, str]) -> None:
        """`stamps` are those of the store as the run left it."""
        statements, changes = dict.fromkeys(report.statements, 0), dict.fromkeys(report.changes, 0)
        again = replace(report, computed=0, statements=statements, changes=changes)
        replace_file(self._last_run, json.dumps({self._state(stamps): asdict(again)}).encode())

    def earlier_report(self) -> Report | None:
        """If the last run had these options, and nothing was written or trained since. It needs no worker."""
        with suppress(OSError, KeyError, TypeError, ValueError):
            return Report(**json.loads(self._last_run.read_bytes())[self._state(self.stamps)])
        return None
