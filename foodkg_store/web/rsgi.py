"""Runs the WSGI application on Granian's own interface, RSGI.

Under WSGI, Granian waits for a client without end, and does not tell when one has left or has cut its body short.
"""

import io
import math
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

import psutil

from foodkg_store.core.errors import FoodKGError
from foodkg_store.engine.settings import MEGABYTE, Limits
from foodkg_store.engine.workers.worker import caller_left
from foodkg_store.files.documents import ChunkReader
from foodkg_store.web.clients import Client, Clients

# A reply up to this size is handed over whole, without waiting for the client.
SMALL_REPLY_BYTES = MEGABYTE // 4


def _environ(scope: Any, body: io.RawIOBase) -> WSGIEnvironment:
    host, _, port = scope.server.rpartition(":")
    environ = {
        "REQUEST_METHOD": scope.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "wsgi.url_scheme": scope.scheme,
        "wsgi.input": body,
        "wsgi.input_terminated": True,
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope.headers.items():
        # With an underscore, a client could pass its header off as one that a proxy sets.
        if "_" not in name:
            key = name.upper().replace("-", "_")
            key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
            environ[key] = f"{environ[key]},{value}" if key in environ else value
    return environ


@cache
def _have_kernel_drop_stalled(seconds: float) -> None:
    """Granian keeps the connection of an aborted reply until its client reads. New sockets inherit this option."""
    if sys.platform == "linux":
        for found in psutil.Process().net_connections("tcp"):
            with suppress(OSError), socket.fromfd(found.fd, found.family, found.type) as own:
                own.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, min(int(seconds * 1000), 2**31 - 1))


class Adapter:
    def __init__(self, application: WSGIApplication, limits: Limits) -> None:
        self._application = application
        self._clients = Clients(limits)
        self._client_seconds = limits.client_seconds
        # What is larger is an upload, and goes to disk as it comes.
        self._most_in_memory = limits.request_megabytes * MEGABYTE or math.inf

    def __call__(self, scope: Any, blocking: Any) -> None:
        # Only now does the listening socket exist.
        _have_kernel_drop_stalled(self._client_seconds)
        # The wrapper's methods block with no timeout; those that it wraps take callbacks.
        protocol = blocking._inner
        with self._clients.new() as client:
            protocol.watch(client.leave)
            caller_left.set(client)
            try:
                if not scope.path.endswith("/health"):
                    self._clients.requests.hold(client, 1)
                self._answer(scope, protocol, client)
            except FoodKGError as error:
                protocol.write_str(error.status, [("Content-Type", "text/plain; charset=utf-8")], f"{error}\n")

    def _received(self, protocol: Any, client: Client) -> Iterator[bytes]:
        """The request's body, as it comes."""
        reader, size, has_ended = protocol.reader(), 0, False
        while not has_ended:
            data, has_ended = client.wait_for(reader.read)
            client.has_moved(len(data))
            size += len(data)
            self._clients.bodies.hold(client, int(min(size, self._most_in_memory)))
            yield data

    def _answer(self, scope: Any, protocol: Any, client: Client) -> None:
        started: list[Any] = []

        def start_response(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            started[:] = int(status[:3]), headers

        chunks = self._application(_environ(scope, ChunkReader(self._received(protocol, client))), start_response)
        try:
            status, headers = started
            size = next((int(value) for name, value in headers if name == "Content-Length"), 0)
            if size <= SMALL_REPLY_BYTES or scope.method == "HEAD":
                protocol.write_bytes(status, headers, b"".join(chunks))
            else:
                self._clients.results.hold(client, size)
                _stream(chunks, protocol.writer(status, headers), client)
        finally:
            if hasattr(chunks, "close"):
                chunks.close()


def _stream(chunks: Iterable[bytes], writer: Any, client: Client) -> None:
    def write(chunk: bytes, on_done: Callable[[], None], on_error: Callable[[], None]) -> Any:
        abort = writer.write_bytes(chunk, on_done, on_error)
        if abort is None:
            # It did not have to wait.
            on_done()
        return abort

    try:
        for chunk in chunks:
            client.wait_for(partial(write, chunk))
            client.has_moved(len(chunk))
    except FoodKGError:
        writer.abort()
