"""What people see: progress and remarks on stderr, and rows as a table, CSV or TSV."""

import math
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import click

from foodkg_store.core import progress
from foodkg_store.core.deferred import deferred_imports, resolved

with deferred_imports():
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskID,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )
    from rich.table import Column, Table
    from rich.text import Text

    from foodkg_store.files.tables.writers import Typed, write_delimited

ROW_FORMATS = ("table", "csv", "tsv", "json")
# Quick work shows nothing.
QUIET_SECONDS = 0.3
# A log gets a line this often, where a terminal has a bar.
LOG_SECONDS = 30


def printable(text: str) -> str:
    """Control characters from the data could move the cursor or retitle the terminal."""
    if text.isprintable():
        return text
    return "".join(repr(letter)[1:-1] if unicodedata.category(letter) == "Cc" else letter for letter in text)


def say(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))), file=sys.stderr)


class _Stages:
    def __init__(self) -> None:
        # For each stage: when it started, and how much was done before that, as in a resumed run.
        self._started: dict[str, tuple[float, float]] = {}
        self._next_line = time.monotonic() + LOG_SECONDS
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID] = {}

    def __call__(self, event: progress.Progress | str) -> None:
        if isinstance(event, str):
            say(event)
            return
        now = time.monotonic()
        started, done_before = self._started.setdefault(event.stage, (now, event.done))
        seconds = now - started
        if event.finished:
            del self._started[event.stage]
            self._remove_bar(event.stage)
            if seconds > QUIET_SECONDS:
                say(f"{event.stage}: {seconds:.1f} s")
        elif sys.stderr.isatty():
            self._show_bar(event)
        elif now >= self._next_line and seconds >= LOG_SECONDS and event.total and event.done > done_before:
            self._next_line = now + LOG_SECONDS
            minutes = math.ceil(seconds * (event.total - event.done) / (event.done - done_before) / 60)
            say(f"{event.stage}: {event.done / event.total:.0%}, about {minutes} min left")

    def _show_bar(self, event: progress.Progress) -> None:
        if self._bars is None:
            name = TextColumn("{task.description}", markup=False)
            columns = (name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn())
            self._bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bars.start()
        if event.stage not in self._tasks:
            self._tasks[event.stage] = self._bars.add_task(printable(event.stage), total=event.total)
        self._bars.update(self._tasks[event.stage], completed=event.done)

    def _remove_bar(self, stage: str) -> None:
        if self._bars is not None and stage in self._tasks:
            self._bars.remove_task(self._tasks.pop(stage))
            if not self._tasks:
                self.close()

    def close(self) -> None:
        if self._bars is not None:
            self._bars.stop()
            self._bars = None


@contextmanager
def showing_progress() -> Iterator[None]:
    """Bars in a terminal; elsewhere, a line as each long stage ends."""
    stages = _Stages()
    try:
        with progress.listening(stages):
            yield
    finally:
        stages.close()


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    shown = Table(*(Column(Text(name), overflow="fold") for name in header), box=resolved(SIMPLE_HEAD))
    for row in rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    # In a pipe, a long value stays on its line.
    Console(width=None if sys.stdout.isatty() else 10_000).print(shown)


def report_lines(report: Mapping[str, Any], indent: str = "  ") -> Iterator[str]:
    """A nested report as indented lines."""
    for name, value in report.items():
        label = f"{indent}{str(name).replace('_', ' ')}:"
        if isinstance(value, Mapping) and any(isinstance(inner, Mapping) for inner in value.values()):
            yield label
            yield from report_lines(value, indent + "  ")
        else:
            yield printable(f"{label} {brief(value)}")


def brief(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{str(name).replace('_', ' ')} {brief(inner)}" for name, inner in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(brief, value)) or "none"
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[str | float]], format_name: str) -> None:
    if format_name == "table":
        print_table(header, ([str(cell) for cell in row] for row in rows))
        return
    cells = (
        [cell if isinstance(cell, str) else Typed(str(cell), str(cell), "double") for cell in row]
        for row in chain([header], rows)
    )
    write_delimited(sys.stdout.buffer, cells, "," if format_name == "csv" else "\t")
    sys.stdout.buffer.flush()
