"""What the Data page calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, jsonify, request

from foodkg_store.core.deferred import deferred_imports, resolved
from foodkg_store.core.errors import BadInput, FoodKGError, RemoteFailed
from foodkg_store.engine.jobs import job
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.files.graphs import delete_graph
from foodkg_store.files.starter import STARTER
from foodkg_store.web.messages import reply, root_url
from foodkg_store.web.site import current_site, in_worker
from foodkg_store.web.workbench import uploads
from foodkg_store.web.workbench.background import Background
from foodkg_store.web.workbench.calls import BOOKKEEPING, field, posted, writable_folder

with deferred_imports():
    from foodkg_store.api.commands import Commands
    from foodkg_store.api.exports import ExportOptions, export_job
    from foodkg_store.api.models import TRAININGS, checked_settings
    from foodkg_store.api.models import train as train_model
    from foodkg_store.api.status import status
    from foodkg_store.enrichment.options import EnrichOptions
    from foodkg_store.files.options import LoadOptions
    from foodkg_store.vectors.settings import NO_ENCODER
    from foodkg_store.web.exploring.overview import overview
    from foodkg_store.web.exploring.previewing import preview
    from foodkg_store.web.workbench.controls import form_of

routes = Blueprint("data", __name__)


@contextmanager
def _worded(wording: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except FoodKGError as error:
        raise error.reworded(wording(error.fault), wording(error.remedy)) from None


def _about(file: Path) -> Callable[[str], str]:
    """Messages name the page's controls, and the file as its user knows it."""
    return lambda text: form_of("load").in_labels(uploads.without_folder(text, file))


@routes.get("/overview")
def show_overview() -> Any:
    return in_worker(overview)


@routes.get("/models")
def list_models() -> Any:
    # Settings and errors may hold paths of this machine, and anyone may read this.
    return [
        {"name": name, "training": name if _is_trained_by_a_click(name, model["state"]) else None}
        | {"offline": model.get("settings", {}).get("encoder") == resolved(NO_ENCODER)}
        | {key: model.get(key) for key in ("state", "command", "trained")}
        | {"counts": {key: value for key, value in model.get("report", {}).items() if type(value) in (int, float)}}
        for name, model in in_worker(status)["models"].items()
    ]


def _is_trained_by_a_click(name: str, state: str) -> bool:
    training = resolved(TRAININGS).get(name)
    return training is not None and training.keeps_settings and (state != "absent" or not training.needs_options)


@routes.get("/download")
def download() -> Response:
    """The work grows only with the store, so it needs no time limit. It stops when the client leaves."""
    options = ExportOptions(**{name: request.args.get(name) for name in ("format", "graph", "table", "target")})
    return reply(current_site().engine.read(export_job(None, options), Watch()))


@routes.post("/graph/remove")
def remove_graph() -> Any:
    data, engine, graph = writable_folder(), current_site().engine, field(posted(), "graph", str)
    if graph in BOOKKEEPING:
        raise BadInput(f"<{graph}> holds the store's own records, and is no data to delete.")

    def work(watch: Watch) -> list[str]:
        engine.write(job(delete_graph, graph), watch)
        return ["Deleted the graph, and all that was derived from it."]

    return Background(data).start("remove", "Deleting a graph", work)


@routes.post("/table/remove")
def remove_table() -> Any:
    data, engine, given = writable_folder(), current_site().engine, posted()
    name, chosen = field(given, "name", str), {key: given.get(key) for key in ("graph", "decisions")}
    return Background(data).start(
        "remove", f"Removing {name}", lambda watch: [Commands(engine, watch).remove(name, **chosen)]
    )


@routes.post("/uploads")
def upload() -> Any:
    return {"upload": uploads.receive(writable_folder(), request.args.get("name", ""))}


@routes.delete("/uploads/<upload>")
def discard(upload: str) -> Response:
    uploads.discard(uploads.find(writable_folder(), upload))
    return Response(status=204)


@routes.post("/uploads/<upload>/preview")
def show_preview(upload: str) -> Any:
    file = uploads.find(writable_folder(), upload)
    with _worded(wording := _about(file)):
        options = LoadOptions(**form_of("load").read(posted(), "kind"))
        found = current_site().engine.read(job(preview, file, options), Watch())
    return found | {
        "problem": wording(found.get("problem") or ""),
        "left_out": [*map(wording, found.get("left_out", ()))],
        "remarks": [*map(wording, found.get("remarks", ()))],
    }


@routes.post("/uploads/<upload>/load")
def load(upload: str) -> Any:
    data, engine, given = writable_folder(), current_site().engine, posted()
    file, chosen = uploads.find(data, upload), form_of("load").read(given, "kind")
    with _worded(_about(file)):
        options = LoadOptions(**chosen)
    if given.get("kind") == "rdf":
        chosen["base"] = options.base or options.graph or root_url()

    def work(watch: Watch) -> list[str]:
        lines = Commands(engine, watch).load(file, **chosen)
        uploads.discard(file)
        return lines

    return Background(data).start("load", f"Loading {file.name}", work, _about(file))


@routes.post("/starter")
def starter() -> Any:
    data, engine = writable_folder(), current_site().engine

    def work(watch: Watch) -> list[str]:
        Commands(engine, watch).load(STARTER)
        return ["Loaded the starter vocabulary: food, energy and water in Princeton's WordNet 3.0."]

    return Background(data).start("load", "Loading the starter vocabulary", work)


@contextmanager
def _offering_no_encoder() -> Iterator[None]:
    """A page has a box for this, and may not name a folder."""
    try:
        yield
    except RemoteFailed as error:
        if error.option == "encoder":
            raise error.reworded(error.fault, "“No encoder” needs no download.") from error
        raise


@routes.post("/train")
def train() -> Any:
    data, engine, given, form = writable_folder(), current_site().engine, posted(), form_of("train")
    name = field(given, "name", str)
    with _worded(form.in_labels):
        chosen = checked_settings(name, form.read(given, "name", "offline"))
    encoder = {"encoder": resolved(NO_ENCODER) if field(given, "offline", bool) else None} if "offline" in given else {}

    @_offering_no_encoder()
    def work(watch: Watch) -> list[str]:
        engine.read(job(train_model, name, chosen, **encoder), watch)
        return [f"Trained the {name} model."]

    return Background(data).start("train", f"Training the {name} model", work, form.in_labels)


@routes.post("/enrich")
def enrich() -> Any:
    data, engine, form = writable_folder(), current_site().engine, form_of("enrich")
    with _worded(form.in_labels):
        EnrichOptions(**(chosen := form.read(posted())))

    def work(watch: Watch) -> list[str]:
        *details, summary = str(Commands(engine, watch).enrich(**chosen)).splitlines()
        return [summary, *details]

    return Background(data).start("enrich", "Enriching", work, form.in_labels)


@routes.post("/match")
def match() -> Any:
    data, engine, given, form = writable_folder(), current_site().engine, posted(), form_of("match")
    source, target = field(given, "source", str), field(given, "target", str)
    chosen = form.read(given, "source", "target", "offline")
    encoder = resolved(NO_ENCODER) if field(given, "offline", bool, False) else None

    @_offering_no_encoder()
    def work(watch: Watch) -> list[str]:
        return str(Commands(engine, watch).match(source, target, encoder=encoder, **chosen)).splitlines()[::-1]

    return Background(data).start("match", "Matching", work, form.in_labels)


@routes.get("/<any(job, update):queue>")
def job_state(queue: str) -> Response:
    return jsonify(Background(writable_folder(), queue).state())


@routes.post("/<any(job, update):queue>/cancel")
def cancel_job(queue: str) -> Response:
    Background(writable_folder(), queue).cancel()
    return Response(status=204)


@routes.delete("/<any(job, update):queue>")
def forget_job(queue: str) -> Response:
    Background(writable_folder(), queue).forget_ended()
    return Response(status=204)
