"""One running server: its settings, its engine, and who may write."""

import hmac
import os
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from werkzeug import Request

from foodkg_store.core.context import Context
from foodkg_store.core.errors import Damaged, Forbidden, Unauthorized
from foodkg_store.core.machine import CORES
from foodkg_store.engine.engine import Engine
from foodkg_store.engine.jobs import job
from foodkg_store.engine.store.folder import DataFolder
from foodkg_store.web.settings import ServerSettings

P = ParamSpec("P")
T = TypeVar("T")

MAX_WARM_WORKERS = 4
# The gate sets it for each request. Unlike Flask's context, it costs next to nothing.
current_environ: ContextVar[WSGIEnvironment] = ContextVar("current_environ")


@dataclass
class Site:
    settings: ServerSettings

    def __post_init__(self) -> None:
        folder = DataFolder(self.settings.engine.data)
        # A replica may be on a read-only disk.
        if self.settings.read_only:
            folder.check()
        else:
            folder.create()
        try:
            # Here a store of release 0.2.0 gets its checksums, with no request's time limit.
            folder.lease()
        except Damaged as error:
            print(error, file=sys.stderr)
        self.token = None if self.settings.read_only else folder.token()
        self._engines: dict[int, Engine] = {}
        self._starting = threading.Lock()

    @property
    def engine(self) -> Engine:
        """Each process starts its own, since some WSGI servers fork after they import the application."""
        process = os.getpid()
        if process not in self._engines:
            with self._starting:
                if process not in self._engines:
                    self._engines[process] = Engine(self.settings.engine, min(max(CORES, 2), MAX_WARM_WORKERS))
        return self._engines[process]

    def require_write_access(self) -> None:
        if self.token is None:
            raise Forbidden("This server is read-only (--read-only).")
        request = Request(current_environ.get(), populate_request=False)
        # Browsers send a remembered Basic password with another site's form too.
        origin = request.headers.get("Origin")
        is_own = origin is None or urlsplit(origin).netloc == request.host
        if not is_own and not self.settings.allows_origin(origin or ""):
            raise Forbidden(f"A page of {origin} may not write here. To permit it, give --cors {origin}")
        credentials = request.authorization
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else credentials and credentials.password
        if not hmac.compare_digest((given or "").encode(), self.token.encode()):
            raise Unauthorized(
                f"{'The token is wrong' if given else 'Writing needs the token'}. Send it as `Authorization: Bearer`, "
                "or as a Basic password. It is FOODKG_TOKEN, or else the file `token` in the server's data folder."
            )


def current_site() -> Site:
    site: Site = current_environ.get()["foodkg.site"]
    return site


def in_worker(task: Callable[Concatenate[Context, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs a task that only reads, under the limits of a query."""
    return current_site().engine.read(job(task, *args, **kwargs))
