"""What every request passes before Flask: the Host check, the public address, CORS, and the log."""

import re
import socket
import sys
import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from foodkg_store.web.settings import ip_address, is_loopback
from foodkg_store.web.site import Site, current_environ

_HOST = re.compile(r"(\[[0-9a-fA-F:.]+\]|[A-Za-z0-9._-]+)(?::[0-9]{1,5})?")
_PREFIX = re.compile(r"(/[A-Za-z0-9._~-]+)*/?")
_PREFLIGHT_HEADERS = [
    ("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE"),
    ("Access-Control-Allow-Headers", "Accept, Authorization, Content-Encoding, Content-Type, X-Requested-With"),
    ("Access-Control-Max-Age", "3600"),
]


@lru_cache(64)
def _log_refusal(origin: str) -> None:
    """Once for each origin. The browser hides the cause from its user, so the log must tell it."""
    shown = quote(origin[:200], safe=":/[]")
    sys.stderr.write(f"Pages of {shown} may not read this server's replies. To allow them: --cors {shown}\n")


class Gate:
    def __init__(self, application: WSGIApplication, site: Site) -> None:
        self._application = application
        self._site = site
        self._settings = settings = site.settings
        self._token = site.token
        self._public = urlsplit(settings.public_url) if settings.public_url else None
        self._is_exposed = not is_loopback(settings.host)
        self._names = {settings.host.lower(), self._public and self._public.hostname}
        if self._is_exposed:
            self._names.add(socket.gethostname().lower())

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        origin = environ.get("HTTP_ORIGIN")
        is_own_host = self._is_own(environ.get("HTTP_HOST", "localhost"))
        self._apply_public_address(environ)
        is_shared = origin is not None and self._settings.allows_origin(origin, environ["PATH_INFO"])
        if origin and not is_shared and origin.partition("://")[2] != environ.get("HTTP_HOST"):
            _log_refusal(origin)

        def start(status: str, headers: list[tuple[str, str]], error: Any = None) -> Callable[[bytes], object]:
            headers.append(("X-Content-Type-Options", "nosniff"))
            if self._settings.cors or is_shared:
                headers.append(("Vary", "Origin"))
            if is_shared:
                headers.append(("Access-Control-Allow-Origin", "*" if "*" in self._settings.cors else str(origin)))
                headers.append(("Access-Control-Expose-Headers", "Location"))
            if not self._settings.quiet:
                self._log(environ, status[:3], time.perf_counter() - started)
            return start_response(status, headers, error)

        if not is_own_host:
            start("403 Forbidden", [("Content-Type", "text/plain; charset=utf-8")])
            return [b"The Host header does not name this server. To serve under that name, give it as --public-url.\n"]
        if is_shared and environ["REQUEST_METHOD"] == "OPTIONS":
            start("204 No Content", list(_PREFLIGHT_HEADERS))
            return []
        environ["foodkg.site"] = self._site
        previous = current_environ.set(environ)
        try:
            return self._application(environ, start)
        finally:
            current_environ.reset(previous)

    def _is_own(self, host: str) -> bool:
        """A foreign name may belong to a page that has pointed its DNS record at this machine."""
        match = _HOST.fullmatch(host)
        name = match[1].lower() if match else ""
        return is_loopback(name) or name.strip("[]") in self._names or (self._is_exposed and bool(ip_address(name)))

    def _apply_public_address(self, environ: WSGIEnvironment) -> None:
        scheme = host = prefix = ""
        if self._public:
            scheme, host, prefix = self._public[:3]
        elif is_loopback(environ.get("REMOTE_ADDR", "")):
            # A proxy on this machine may state the address instead. It affects only the reply to this request.
            scheme, host, prefix = (
                environ.get(f"HTTP_X_FORWARDED_{name}", "").split(",")[-1].strip()
                for name in ("PROTO", "HOST", "PREFIX")
            )
        if scheme in ("http", "https"):
            environ["wsgi.url_scheme"] = scheme
        if host and _HOST.fullmatch(host):
            environ["HTTP_HOST"] = host
        if prefix.strip("/") and _PREFIX.fullmatch(prefix):
            prefix = prefix.rstrip("/")
            # Some proxies pass the prefix on, and some strip it.
            if not environ.get("SCRIPT_NAME") and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
            environ["SCRIPT_NAME"] = prefix

    def _log(self, environ: WSGIEnvironment, status: str, seconds: float) -> None:
        """Headers and the query string stay out: they can hold the token, and private data."""
        path = environ["PATH_INFO"].replace(self._token, "TOKEN") if self._token else environ["PATH_INFO"]
        sys.stderr.write(
            f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {environ.get('REMOTE_ADDR')} {environ['REQUEST_METHOD']} "
            f"{quote(path[:200], errors='replace')} {status} {seconds * 1000:.1f}ms\n"
        )
