"""The SPARQL 1.1 Graph Store Protocol."""

import tempfile
import uuid
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox
from flask import Blueprint, Response, request
from werkzeug.formparser import FormDataParser

from foodkg_store.api.exports import rdf_job
from foodkg_store.core.errors import BadInput, NotAcceptable, UnsupportedFormat
from foodkg_store.core.formats import format_of_file
from foodkg_store.core.terms import DEFAULT_GRAPH
from foodkg_store.engine.jobs import job
from foodkg_store.files.graphs import Upload, delete_graph, put_graph
from foodkg_store.web.messages import (
    Parameters,
    check_unpacked_size,
    format_hints,
    parameters,
    reply,
    root_url,
    save_upload,
)
from foodkg_store.web.negotiation import DATASETS, GRAPHS, choose, wants_gzip
from foodkg_store.web.site import Site, current_site

routes = Blueprint("graph_store", __name__)

METHODS = ["GET", "PUT", "POST", "DELETE"]


def _graph(given: Parameters, path: str | None) -> str | None:
    """The graph that the request names, if any."""
    names = [*given.get("graph", ()), *([DEFAULT_GRAPH] if "default" in given else [])]
    names += [f"{root_url()}store/{quote(path)}"] if path else []
    if len(names) > 1 or given.get("graph") == []:
        raise BadInput("Name one graph: ?default, ?graph=IRI, or a path under /store/.")
    return names[0] if names else None


def _media_type(declared: str, file_name: str = "") -> str:
    if by_name := format_of_file(file_name):
        return by_name.media_type
    found = choose(GRAPHS, declared) if declared and "*" not in declared else None
    if found is None:
        raise UnsupportedFormat(f"The Content-Type {declared!r} is not RDF. Send one of {', '.join(GRAPHS)}.")
    return found


def _receive(folder: Path) -> list[Upload]:
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    is_form = request.mimetype == "multipart/form-data"
    if encoding not in (("identity",) if is_form else ("identity", "gzip")):
        raise UnsupportedFormat(f"The Content-Encoding {encoding!r} is not supported here.")
    media_type = "" if is_form else _media_type(request.mimetype)
    body = folder / "body"
    save_upload(body)
    if not is_form:
        return [Upload(body, "The upload", media_type)]
    uploads = []
    with body.open("rb") as file:
        try:
            _, _, parts = FormDataParser(silent=False).parse(file, request.mimetype, None, request.mimetype_params)
        except ValueError as error:
            raise BadInput(f"The form cannot be read: {error}") from error
        for number, (_, part) in enumerate(parts.items(multi=True)):
            name, path = part.filename or "The upload", folder / str(number)
            with part.stream:
                part.save(path)
            uploads.append(Upload(path, name, _media_type(part.mimetype, name)))
    if not uploads:
        raise BadInput("The form holds no file.")
    return uploads


def _download(site: Site, given: Parameters, graph: str | None) -> Response:
    offers = DATASETS if graph is None else GRAPHS
    media_type = choose(offers, request.headers.get("Accept", ""), format_hints(given))
    if media_type is None:
        raise NotAcceptable(f"None of the accepted formats is offered. Accept one of {', '.join(offers)}.")
    gzip = wants_gzip(request.headers.get("Accept-Encoding", ""))
    return reply(site.engine.read(rdf_job(media_type, graph, gzip)))


@routes.route("/store", methods=METHODS, strict_slashes=False)
@routes.route("/store/<path:path>", methods=METHODS)
def graph_store(path: str | None = None) -> Response:
    site, given = current_site(), parameters(request.query_string)
    graph = _graph(given, path)
    if request.method in ("GET", "HEAD"):
        return _download(site, given, graph)
    site.require_write_access()
    if graph is None and request.method != "POST":
        # A forgotten parameter must not empty the whole store.
        raise BadInput(f"{request.method} needs a graph: ?default, ?graph=IRI, or a path under /store/.")
    if graph is not None and request.method == "DELETE":
        site.engine.write(job(delete_graph, graph))
        return Response(status=204)
    with tempfile.TemporaryDirectory(prefix="foodkg-") as folder:
        uploads, headers = _receive(Path(folder)), {}
        check_unpacked_size({upload.path: upload.name for upload in uploads})
        formats = [ox.RdfFormat.from_media_type(upload.media_type) for upload in uploads]
        if graph is None and not any(found and found.supports_datasets for found in formats):
            graph = headers["Location"] = f"{root_url()}store/{uuid.uuid4()}"
        base = root_url() if graph in (None, DEFAULT_GRAPH) else str(graph)
        is_new = site.engine.write(job(put_graph, uploads, graph, base, replace=request.method == "PUT"))
        return Response(status=201 if is_new else 204, headers=headers)
