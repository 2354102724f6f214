"""What the workbench's routes share."""

from pathlib import Path
from typing import Any, TypeVar

from flask import g, request
from pyoxigraph import Literal, NamedNode

from foodkg_store.core.errors import BadInput, UnsupportedFormat
from foodkg_store.core.terms import FOODKG, parse_iri
from foodkg_store.web.messages import parse_json, request_body, utf8
from foodkg_store.web.site import current_site

T = TypeVar("T")

# The graphs that record what was loaded and decided. The workbench neither deletes them nor shows them as facts.
BOOKKEEPING = [FOODKG + name for name in ("decisions", "sources", "tables")]


def posted() -> Any:
    """Another site's page cannot send this media type without the server's consent."""
    if request.mimetype != "application/json":
        raise UnsupportedFormat("This request needs the Content-Type application/json.")
    if "posted" not in g:
        g.posted = parse_json(utf8(request_body()), "The request")
    return g.posted


def field(given: Any, name: str, kind: type[T], default: T | None = None) -> T:
    value = given.get(name) if isinstance(given, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind):
        raise BadInput(f"The request needs `{name}`, as {kind.__name__}.")
    return value


def count(name: str, default: int, most: int) -> int:
    return min(max(request.args.get(name, default, int), 0), most)


def thing(given: Any) -> NamedNode | Literal:
    value = field(given, "value", str)
    return parse_iri(f"<{value}>", "A resource") if given.get("type") == "uri" else Literal(value)


def writable_folder() -> Path:
    site = current_site()
    site.require_write_access()
    return site.engine.folder.path
