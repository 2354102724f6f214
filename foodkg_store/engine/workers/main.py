"""The worker process. It runs one job at a time, and ends with its parent."""

import faulthandler
import gc
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from foodkg_store.core import progress
from foodkg_store.core.errors import as_product_error
from foodkg_store.engine.workers.channel import Channel
from foodkg_store.engine.workers.lifeline import end_with
from foodkg_store.engine.workers.session import Session

# Oxigraph recurses once for each operand of a long UNION or `||`. Untouched stack costs no memory.
STACK_BYTES = 256 << 20
IDLE_REFRESH_MILLISECONDS = 2000
PROGRESS_SECONDS = 0.1
# A batch makes many small objects and few cycles. At Python's default of 700, collecting takes a tenth of its time.
OBJECTS_PER_COLLECTION = 50_000
# A thread that returns from NumPy waits this long for one that runs Python. The default is 5 ms.
SWITCH_SECONDS = 0.0002


def _forwarder(channel: Channel) -> progress.Listener:
    last_sent = 0.0

    def forward(event: progress.Progress | str) -> None:
        nonlocal last_sent
        if (
            isinstance(event, str)
            or event.finished
            or not event.done
            or time.monotonic() > last_sent + PROGRESS_SECONDS
        ):
            last_sent = time.monotonic()
            channel.send("progress", event)

    return forward


def _run(session: Session, job: Callable[[Session], Any]) -> tuple[str, Any]:
    try:
        session.refresh()
        return "result", job(session)
    # A Rust panic, or sys.exit in a user's function, is no Exception.
    except BaseException as error:
        failure = as_product_error(error)
        # A copy, since a traceback would keep the draft open.
        return "error", failure.reworded(failure.fault)


def _serve(channel: Channel, crash_report: int) -> None:
    # In this thread, so that it still reports when this thread's stack overflows.
    faulthandler.enable(crash_report, all_threads=False)
    threading.stack_size(0)
    session = Session(channel.receive()[1])
    waiting = select.poll()
    waiting.register(channel.connection, select.POLLIN)
    with progress.listening(_forwarder(channel)), suppress(EOFError, ConnectionError):
        while True:
            while waiting.poll(IDLE_REFRESH_MILLISECONDS):
                channel.send(*_run(session, channel.receive()[1]))
            _release_freed_memory()
            while not waiting.poll(0):
                _run(session, _release_replaced)
                waiting.poll(IDLE_REFRESH_MILLISECONDS)


def _release_freed_memory() -> None:
    """glibc keeps what a large query has freed, unless it is asked."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _release_replaced(session: Session) -> None:
    """An idle worker must not keep old generations on disk."""
    roots = [session.folder.generations, *session.models.in_use()]
    for versions in roots:
        if versions.root.exists() and os.access(versions.root, os.W_OK):
            versions.collect()


def main() -> None:
    end_with(int(sys.argv[2]))
    sys.setrecursionlimit(10_000)
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=_serve, args=(Channel(socket.socket(fileno=int(sys.argv[1]))), int(sys.argv[3])))
    thread.start()
    thread.join()
    os._exit(0)


if __name__ == "__main__":
    main()
