"""Progress of long work. Code that works reports here; the interface in use decides how it is shown."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self, TypeAlias


class Progress(NamedTuple):
    stage: str
    done: float
    total: float | None
    finished: bool = False


class Remark(str):
    """Something that the user should know, such as a row that was left out. Its fields are those of an error."""

    option: str | None
    choices: tuple[str, ...]
    line: int | None

    def __new__(
        cls, text: str, *, option: str | None = None, choices: Iterable[str] = (), line: int | None = None
    ) -> Self:
        remark = super().__new__(cls, text)
        remark.option, remark.choices, remark.line = option, tuple(choices), line
        return remark

    def reworded(self, text: str) -> "Remark":
        return Remark(text, **vars(self))


# A string is a remark. `report` makes each a `Remark`.
Listener: TypeAlias = Callable[[Progress | str], None]

_listeners: list[tuple[Listener, int | None]] = []


@contextmanager
def listening(listener: Listener, this_thread: bool = False) -> Iterator[None]:
    """`this_thread` is for a process whose other threads may do other people's work."""
    entry = (listener, threading.get_ident() if this_thread else None)
    _listeners.append(entry)
    try:
        yield
    finally:
        _listeners.remove(entry)


def report(event: Progress | str, origin: int | None = None) -> None:
    """`origin` is the thread whose work this is, if another one does it."""
    if type(event) is str:
        event = Remark(event)
    for listener, thread in tuple(_listeners):
        if thread in (None, origin or threading.get_ident()):
            listener(event)


def report_stages(event: Progress | str) -> None:
    """As `report`, but without remarks."""
    if isinstance(event, Progress):
        report(event)


@contextmanager
def stage(name: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Announce a stage of work, and give the function that advances it by an amount."""
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        report(Progress(name, done, total))

    advance(0)
    yield advance
    report(Progress(name, done, total, finished=True))
