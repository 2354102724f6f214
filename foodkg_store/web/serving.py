"""Runs the application under Granian."""

import multiprocessing
import resource
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from granian import Granian
from granian.constants import HTTPModes, Interfaces, PyRuntimes
from granian.log import LogLevels

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.engine.workers.lifeline import end_with
from foodkg_store.web.rsgi import Adapter
from foodkg_store.web.settings import ServerSettings

with deferred_imports():
    from foodkg_store.web.app import create_app

# Beyond one for each client: these answer /health, and refuse the requests that are too many.
SPARE_THREADS = 64
# Each connection is an open file, and the usual limit of 1,024 is soon reached.
OPEN_FILES = 10_240
SHUTDOWN_SECONDS = 5
PROBE_SECONDS = 0.01

_LOG_TO_STDERR = {
    "handlers": {
        name: {"class": "logging.StreamHandler", "formatter": formatter, "stream": "ext://sys.stderr"}
        for name, formatter in (("console", "generic"), ("access", "access"))
    }
}


def _load(settings: ServerSettings) -> Adapter:
    if parent := multiprocessing.parent_process():
        end_with(parent.sentinel)
    app = create_app(settings, takes_hooks=False)
    # Starts the workers now, not on the first request.
    _ = app.extensions["foodkg"].engine
    return Adapter(app, settings.engine.limits)


def claim_port(settings: ServerSettings) -> ServerSettings:
    """Granian would share a port with another server that has it, and each would get some of the requests."""
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        with socket.create_server((settings.host, settings.port), family=family) as probe:
            return replace(settings, port=probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise BadInput(
            f"Cannot listen on {settings.host} port {settings.port}: {error}. Give --port or --host."
        ) from error


def _once_listening(settings: ServerSettings, announce: Callable[[], None]) -> None:
    """On Linux the socket is opened by Granian's worker, after every hook has run."""
    while True:
        with suppress(OSError), socket.create_connection((settings.local_host, settings.port)):
            break
        time.sleep(PROBE_SECONDS)
    announce()


def serve(settings: ServerSettings, announce: Callable[[], None]) -> None:
    """Returns after SIGINT or SIGTERM, once running requests have had a few seconds to end."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))
    threads = settings.engine.limits.clients + SPARE_THREADS
    server = Granian(
        "foodkg",
        address=settings.host if ":" in settings.host else socket.gethostbyname(settings.host),
        port=settings.port,
        interface=Interfaces.RSGI,
        py_runtime=PyRuntimes.threading,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=threads,
        # Connections that send no request cost no thread, and must not keep others out until they time out.
        backpressure=max(2 * threads, OPEN_FILES // 2),
        respawn_failed_workers=True,
        workers_kill_timeout=SHUTDOWN_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig=_LOG_TO_STDERR,
    )
    threading.Thread(target=_once_listening, args=(settings, announce), daemon=True).start()
    server.serve(target_loader=partial(_load, settings), wrap_loader=False)
