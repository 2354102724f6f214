"""The Flask application."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from foodkg_store.core.errors import Unauthorized, as_product_error
from foodkg_store.web import graph_store, linked_data, reconcile, sparql
from foodkg_store.web.gate import Gate
from foodkg_store.web.settings import ServerSettings
from foodkg_store.web.site import Site
from foodkg_store.web.workbench import page

BLUEPRINTS = (sparql.routes, graph_store.routes, reconcile.routes, page.routes, linked_data.routes)


def _plain_error(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return Response(f"{error.description}\n", error.code, headers, "text/plain")
    failure = as_product_error(error)
    reply = Response(f"{failure}\n".encode(errors="replace"), failure.status, mimetype="text/plain")
    if isinstance(failure, Unauthorized):
        # In the workbench, a Basic challenge would raise the browser's own password dialog.
        scheme = "Bearer" if request and page.routes.name in request.blueprints else "Basic"
        reply.headers["WWW-Authenticate"] = f'{scheme} realm="foodkg"'
    if failure.line:
        reply.headers["Error-Line"] = str(failure.line)
    return reply


def _with_direct_sparql(flask: WSGIApplication) -> WSGIApplication:
    """Flask's routing and contexts take a fifth of a small query's time."""

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/sparql" or environ["REQUEST_METHOD"] not in ("GET", "POST"):
            return flask(environ, start_response)
        try:
            reply = sparql.sparql()
        except Exception as error:
            reply = _plain_error(error)
        return reply(environ, start_response)

    return application


def create_app(settings: ServerSettings, takes_hooks: bool = True) -> Flask:
    """Without `takes_hooks`, nobody may add a `before_request` or the like, since queries would pass it by."""
    app = Flask(__name__, static_folder=None, template_folder="data/templates")
    # A row's cells keep the order of their columns.
    app.json.sort_keys = False  # type: ignore[attr-defined]
    site = app.extensions["foodkg"] = Site(settings)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.register_error_handler(Exception, _plain_error)
    inner = app.wsgi_app if takes_hooks else _with_direct_sparql(app.wsgi_app)
    app.wsgi_app = Gate(inner, site)  # type: ignore[method-assign]
    return app
