"""The page itself, its files, and signing in."""

import secrets
from typing import Any

from flask import Blueprint, Response, redirect, render_template, request
from werkzeug.wrappers import Response as AnyResponse

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import Forbidden, Unauthorized
from foodkg_store.core.terms import PREFIXES
from foodkg_store.web.messages import root_url
from foodkg_store.web.negotiation import GRAPHS, choose
from foodkg_store.web.site import current_site
from foodkg_store.web.workbench import data_routes, explore_routes, review_routes, signing_in
from foodkg_store.web.workbench.calls import BOOKKEEPING, field, posted

with deferred_imports():
    from foodkg_store.web.workbench.controls import all_controls

routes = Blueprint(
    "workbench",
    __name__,
    static_folder="data/static",
    static_url_path="/workbench/static",
    template_folder="data/templates",
)
api = Blueprint("api", __name__, url_prefix="/workbench/api")

# The nonce is for the editor's style sheet, and Chromium itself writes a style attribute when coloured text is typed
# over. Trusted Types leave no way to turn a text into markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; font-src 'self'; connect-src 'self'; "
    "img-src 'self' https: http:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "style-src-attr 'unsafe-inline'; require-trusted-types-for 'script'; trusted-types 'none'"
)


def html_page(template: str, **values: Any) -> Response:
    nonce = secrets.token_urlsafe(16)
    headers = {
        "Content-Security-Policy": POLICY.format(nonce=nonce),
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
        "Vary": "Accept",
    }
    return Response(render_template(template, nonce=nonce, **values), headers=headers)


@routes.get("/")
def home() -> AnyResponse:
    if choose({"text/html": ()} | GRAPHS, request.headers.get("Accept", "")) != "text/html":
        return redirect(root_url() + "sparql")
    settings = current_site().settings
    facts = {
        "root": root_url(),
        "readOnly": settings.read_only,
        "prefixes": PREFIXES,
        "bookkeeping": BOOKKEEPING,
        "uploadMegabytes": settings.engine.limits.upload_megabytes,
        "forms": all_controls(),
    }
    return html_page("workbench.html", facts=facts)


@api.post("/sign-in")
def sign_in() -> dict[str, str]:
    site = current_site()
    if site.token is None:
        raise Forbidden("This server is read-only (--read-only).")
    signing_in.redeem(site.settings.engine.data, field(posted(), "code", str))
    return {"token": site.token}


@api.get("/access")
def access() -> dict[str, bool]:
    try:
        current_site().require_write_access()
    except (Unauthorized, Forbidden):
        return {"mayWrite": False}
    return {"mayWrite": True}


@api.after_request
def never_cached(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response


for part in (data_routes, explore_routes, review_routes):
    api.register_blueprint(part.routes)
routes.register_blueprint(api)
