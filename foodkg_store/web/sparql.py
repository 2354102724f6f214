"""The SPARQL 1.1 Protocol. It uses no context of Flask's, so that `foodkg serve` can call it directly."""

from functools import partial

from flask import Blueprint, Response
from werkzeug.http import parse_options_header

from foodkg_store.core.errors import BadInput, UnsupportedFormat
from foodkg_store.engine.sparql.request import Dataset, Request
from foodkg_store.web.descriptions import service_description
from foodkg_store.web.messages import (
    FORM,
    Parameters,
    accepted_formats,
    parameters,
    reply,
    request_body,
    root_url,
    utf8,
)
from foodkg_store.web.site import current_environ, current_site

routes = Blueprint("sparql", __name__)

DIRECT = {"application/sparql-query": "query", "application/sparql-update": "update"}


def _posted(content_type: str, query_string: bytes) -> Parameters:
    media_type, details = parse_options_header(content_type.lower())
    if media_type != FORM and media_type not in DIRECT:
        raise UnsupportedFormat(f"A POST needs the Content-Type {', '.join(DIRECT)} or {FORM}, not {media_type!r}.")
    if details.get("charset", "utf-8") not in ("utf-8", "utf8", "us-ascii"):
        raise UnsupportedFormat("A query or an update must be sent as UTF-8.")
    body = request_body()
    if media_type == FORM:
        return parameters(query_string, body)
    given = parameters(query_string)
    given.setdefault(DIRECT[media_type], []).append(utf8(body))
    return given


def _dataset(given: Parameters, default: str, named: str) -> Dataset:
    defaults, names = tuple(dict.fromkeys(given.get(default, ()))), tuple(dict.fromkeys(given.get(named, ())))
    return Dataset(defaults, names) if defaults or names else Dataset()


@routes.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def sparql() -> Response:
    site, environ = current_site(), current_environ.get()
    is_post, query_string = environ["REQUEST_METHOD"] == "POST", environ.get("QUERY_STRING", "").encode("latin-1")
    given = _posted(environ.get("CONTENT_TYPE", ""), query_string) if is_post else parameters(query_string)
    queries, updates = given.get("query", []), given.get("update", [])
    if not is_post and "query" not in given and "update" not in given:
        read_only, formats = site.settings.read_only, accepted_formats(given)
        job = partial(service_description, root=root_url(), read_only=read_only, formats=formats)
        return reply(site.engine.read(job))
    if len(queries) + len(updates) != 1:
        raise BadInput(f"A request needs one `query` or one `update`, and this has {len(queries) + len(updates)}.")
    text, base = (queries or updates)[0].removeprefix("\ufeff"), root_url() + "sparql"
    if queries:
        dataset = _dataset(given, "default-graph-uri", "named-graph-uri")
        return reply(site.engine.query(Request(text, base, dataset), accepted_formats(given)))
    if not is_post:
        raise BadInput("An update must be sent with POST.")
    site.require_write_access()
    site.engine.update(Request(text, base, _dataset(given, "using-graph-uri", "using-named-graph-uri")))
    return Response(status=204)
