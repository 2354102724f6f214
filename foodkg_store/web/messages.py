"""Reading requests and writing replies, the same way on every route."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, quote

from flask import Response
from werkzeug.wsgi import get_content_length, get_input_stream

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, TooLarge
from foodkg_store.engine.jobs import job
from foodkg_store.engine.results import Body, Formats
from foodkg_store.engine.settings import MEGABYTE
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.web.negotiation import negotiate
from foodkg_store.web.site import current_environ, current_site

with deferred_imports():
    from foodkg_store.files.unpacking import first_past

Parameters: TypeAlias = dict[str, list[str]]

FORM = "application/x-www-form-urlencoded"
MAX_PARAMETERS = 10_000


def _body_chunks(megabytes: int, flag: str) -> Iterator[bytes]:
    """The request's body, which is refused when it is too large, or shorter than was announced."""
    environ = current_environ.get()
    stream, announced, received = get_input_stream(environ), get_content_length(environ), 0
    while not megabytes or max(announced or 0, received) <= megabytes * MEGABYTE:
        if received == announced:
            return
        chunk = stream.read(min(announced or MEGABYTE, MEGABYTE // 4))
        if not chunk:
            if announced:
                raise BadInput(f"The request was cut short: {received} of {announced} bytes arrived.")
            return
        received += len(chunk)
        yield chunk
    raise TooLarge(f"The request is larger than {megabytes} MB ({flag}).")


def request_body() -> bytes:
    return b"".join(_body_chunks(current_site().settings.engine.limits.request_megabytes, "--max-request"))


def save_upload(path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(_body_chunks(current_site().settings.engine.limits.upload_megabytes, "--max-upload"))


def check_unpacked_size(files: Mapping[Path, str]) -> None:
    """Holds the files of one upload, given with their names, to the limit once they are decompressed."""
    site = current_site()
    if megabytes := site.settings.engine.limits.upload_megabytes:
        watch = Watch(site.settings.engine.limits.write_seconds, "--update-timeout")
        if path := site.engine.read(job(first_past, list(files), megabytes * MEGABYTE), watch):
            raise TooLarge(f"{files[path]} is larger than {megabytes} MB once it is unpacked (--max-upload).")


def utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"The request is not UTF-8: {error}") from error


def parse_json(text: str, role: str) -> Any:
    try:
        value = json.loads(text)
        # Half of a surrogate pair is valid JSON, but is no text.
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{role} is not JSON: {error}") from None
    return value


def parameters(*encoded: bytes) -> Parameters:
    """Strict, where Werkzeug would put U+FFFD into the data. Empty values are dropped, and names trimmed."""
    found: Parameters = {}
    try:
        for part in filter(None, encoded):
            for name, value in parse_qsl(utf8(part), True, errors="strict", max_num_fields=MAX_PARAMETERS):
                found.setdefault(name.strip(), []).extend([value] if value else [])
    except ValueError as error:
        raise BadInput(f"The request's parameters are not percent-encoded UTF-8: {error}") from error
    return found


def root_url() -> str:
    """The server's public address. `request.url_root` would cost a tenth of a small request."""
    environ = current_environ.get()
    prefix = quote(environ.get("SCRIPT_NAME", "").rstrip("/"), encoding="latin-1")
    return f"{environ['wsgi.url_scheme']}://{environ.get('HTTP_HOST', 'localhost')}{prefix}/"


def format_hints(given: Parameters) -> tuple[str, ...]:
    return tuple(hint for name in ("format", "output", "results") for hint in given.get(name, ()))


def accepted_formats(given: Parameters) -> Formats:
    environ = current_environ.get()
    return negotiate(environ.get("HTTP_ACCEPT", ""), environ.get("HTTP_ACCEPT_ENCODING", ""), format_hints(given))


def reply(body: Body) -> Response:
    charset = "; charset=utf-8" if body.media_type.startswith("text/") else ""
    headers = [("Content-Length", str(body.size)), ("Vary", "Accept, Accept-Encoding")]
    if body.is_gzip:
        headers.append(("Content-Encoding", "gzip"))
    content = body.chunks() if body.file else [body.data]
    return Response(content, headers=headers, content_type=body.media_type + charset, direct_passthrough=True)
