"""The Reconciliation Service API 0.2, which OpenRefine speaks."""

import json
import re
import secrets
from typing import Any
from urllib.parse import unquote, urlsplit

from flask import Blueprint, Response, render_template, request

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, Forbidden, UnsupportedFormat
from foodkg_store.core.terms import iri
from foodkg_store.web.messages import FORM, parameters, parse_json, request_body, root_url
from foodkg_store.web.site import current_site, in_worker

with deferred_imports():
    from foodkg_store.web.reconciliation.entities import (
        default_types,
        properties_of,
        service_name,
        suggest_entities,
        suggest_properties,
        suggest_types,
    )
    from foodkg_store.web.reconciliation.entities import preview as preview_of
    from foodkg_store.web.reconciliation.extension import extend
    from foodkg_store.web.reconciliation.queries import reconcile

routes = Blueprint("reconcile", __name__, url_prefix="/reconcile")

# What the manifest asks clients to send at once.
BATCH_SIZE = 100
_CALLBACK = re.compile(r"[A-Za-z_$][A-Za-z0-9_$.]{0,99}")
_SUGGESTERS = {"entity": suggest_entities, "type": suggest_types, "property": suggest_properties}
_PROPERTY_SETTINGS = [
    {"name": "limit", "label": "Limit", "type": "number", "default": 0, "help_text": "Values in a row; 0 for all."},
    {"name": "language", "label": "Language", "type": "text", "default": "", "help_text": "Such as en; empty for all."},
    {
        "name": "content",
        "label": "Content",
        "type": "select",
        "default": "literal",
        "help_text": "What a value that is a resource gives.",
        "choices": [{"value": "literal", "name": "Its name, reconciled"}, {"value": "id", "name": "Its IRI"}],
    },
]


def _given() -> dict[str, str]:
    body = b""
    if request.method == "POST":
        if request.mimetype not in (FORM, ""):
            raise UnsupportedFormat(f"Send `queries` or `extend` as a field of a form: {FORM}.")
        body = request_body()
    given = {name: values[0] for name, values in parameters(request.query_string, body).items() if values}
    if "callback" in given:
        _check_jsonp(given["callback"])
    return given


def _check_jsonp(callback: str) -> None:
    """A script tag lets any page read the reply. It sends no Origin, but a page cannot forge its Referer."""
    origin = "/".join(request.headers.get("Referer", "").split("/", 3)[:3])
    if not current_site().settings.allows_origin(origin, request.path):
        raise Forbidden("JSONP is only for the pages that --cors names.")
    if not _CALLBACK.fullmatch(callback):
        raise BadInput("`callback` must be the name of a JavaScript function.")


def _reply(value: Any, given: dict[str, str]) -> Response:
    text, headers = json.dumps(value), {"Cache-Control": "no-store"}
    if "callback" in given:
        return Response(f"/**/{given['callback']}({text});", headers=headers, mimetype="text/javascript")
    return Response(text, headers=headers, mimetype="application/json")


def _number(given: dict[str, str], name: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", given.get(name, "0")):
        raise BadInput(f"`{name}` must be a whole number.")
    return int(given.get(name, "0"))


def _manifest() -> dict[str, Any]:
    service = f"{root_url()}reconcile"
    return {
        "versions": ["0.2"],
        "name": in_worker(service_name),
        # Identifiers are whole IRIs.
        "identifierSpace": "http://www.ietf.org/rfc/rfc3986",
        "schemaSpace": iri("skos:Concept").value,
        "defaultTypes": in_worker(default_types),
        "batchSize": BATCH_SIZE,
        "view": {"url": "{{id}}"},
        "preview": {"url": service + "/preview?id={{id}}", "width": 400, "height": 180},
        "suggest": {kind: {"service_url": service, "service_path": f"/suggest/{kind}"} for kind in _SUGGESTERS},
        "extend": {
            "propose_properties": {"service_url": service, "service_path": "/properties"},
            "property_settings": _PROPERTY_SETTINGS,
        },
    }


@routes.route("", methods=["GET", "POST"])
@routes.route("/", methods=["GET", "POST"])
def service() -> Response:
    given = _given()
    if "queries" in given:
        return _reply(in_worker(reconcile, parse_json(given["queries"], "`queries`")), given)
    if "extend" in given:
        return _reply(in_worker(extend, parse_json(given["extend"], "`extend`")), given)
    if request.method == "POST" or "query" in given:
        raise BadInput('Give `queries`, such as {"q0": {"query": "wheat"}}, or `extend`.')
    return _reply(_manifest(), given)


@routes.get("/suggest/<any(entity, type, property):kind>")
def suggest(kind: str) -> Response:
    given = _given()
    found = in_worker(_SUGGESTERS[kind], given.get("prefix", ""), _number(given, "cursor"), given.get("type"))
    return _reply({"result": found}, given)


@routes.get("/properties")
def properties() -> Response:
    given = _given()
    limit, found = _number(given, "limit"), in_worker(properties_of, given.get("type"))
    asked = {"type": given.get("type", "")} | ({"limit": limit} if limit else {})
    return _reply(asked | {"properties": found[: limit or None]}, given)


@routes.get("/preview")
def preview() -> Response:
    # OpenRefine leaves an identifier's & and + as they are.
    whole = unquote(request.query_string.removeprefix(b"id="))
    shown, nonce = in_worker(preview_of, whole, _given().get("id", "")), secrets.token_hex()
    is_on_web = urlsplit(shown["id"]).scheme in ("http", "https")
    page = render_template("preview.html", is_on_web=is_on_web, nonce=nonce, **shown)
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'"
    return Response(page, headers={"Content-Security-Policy": policy})
