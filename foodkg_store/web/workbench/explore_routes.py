"""What the Explore and Query pages call."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.terms import parse_iri
from foodkg_store.engine.sparql.request import Request
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.web.messages import reply, root_url
from foodkg_store.web.site import current_site, in_worker
from foodkg_store.web.workbench.background import Background
from foodkg_store.web.workbench.calls import count, field, posted, thing, writable_folder

with deferred_imports():
    from foodkg_store.web.exploring.querying import functions, labelled_query, labelled_reply, spreadsheet
    from foodkg_store.web.exploring.suggesting import suggest
    from foodkg_store.web.exploring.things import evidence, layout, pictures
    from foodkg_store.web.exploring.updating import counted_update

routes = Blueprint("explore", __name__)

# In a checkout, a link to examples/queries; a build copies the files.
EXAMPLES = Path(__file__).parent / "data" / "examples"
SHOWN_ROWS = 1000
PICTURES = 6


def _request() -> Request:
    return Request(field(posted(), "text", str).removeprefix("\ufeff"), root_url() + "sparql")


@routes.post("/query")
def query() -> Any:
    return current_site().engine.read(partial(labelled_query, request=_request(), limit=SHOWN_ROWS))


@routes.post("/query.<any(csv, tsv):table_format>")
def download(table_format: str) -> Response:
    return reply(current_site().engine.read(partial(spreadsheet, request=_request(), table_format=table_format)))


@routes.post("/update")
def update() -> Any:
    """It runs apart from its request, so that a reloaded page still shows it, and can stop it."""
    data, engine, asked = writable_folder(), current_site().engine, _request()

    def work(watch: Watch) -> list[str]:
        timed = replace(watch, seconds=engine.settings.limits.write_seconds, flag="--update-timeout")
        return [f"The update is stored. {engine.write(partial(counted_update, request=asked), timed)}"]

    return Background(data, "update").start("update", "Update", work)


@routes.post("/evidence")
def show_evidence() -> Any:
    return in_worker(evidence, *(thing(field(posted(), part, dict)) for part in ("subject", "property", "value")))


@routes.get("/search")
def search() -> Any:
    typed, limit = request.args.get("text", ""), count("limit", 8, 100)
    scope = parse_iri(request.args["scope"], "The scope") if request.args.get("scope") else None
    return in_worker(suggest, typed, limit, "concepts" in request.args, scope)


@routes.get("/ask")
def ask() -> Any:
    return in_worker(labelled_reply, request.args.get("text", ""))


@routes.post("/layout")
def lay_out() -> Any:
    return in_worker(layout, things=[thing(one) for one in field(posted(), "things", list)])


@routes.post("/pictures")
def list_pictures() -> Any:
    return in_worker(pictures, thing=thing(posted()), k=PICTURES)


@routes.get("/functions")
def list_functions() -> Any:
    return current_site().engine.read(functions)


@routes.get("/examples")
def examples() -> Any:
    return [{"name": file.name, "text": file.read_text("utf-8")} for file in sorted(EXAMPLES.glob("*.r[qu]"))]
