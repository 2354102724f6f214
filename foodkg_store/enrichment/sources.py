"""What results were computed from: a resource's name and triples, and the options of its table or graph."""

from typing import Any

from pyoxigraph import NamedNode, Store
from xxhash import xxh3_64_hexdigest

from foodkg_store.core.context import Context
from foodkg_store.decisions.decision import name_key
from foodkg_store.enrichment.statements import CHECKSUMS, OPTIONS, Target, results_graph
from foodkg_store.enrichment.stored import json_object
from foodkg_store.vocabulary.display import name_text


def checksum(*values: object) -> str:
    return xxh3_64_hexdigest(repr(values).encode())


def current_name_key(context: Context, resource: NamedNode) -> str:
    return name_key(name_text(context, resource))


def name_checksum(context: Context, resource: Any) -> str:
    return checksum(current_name_key(context, resource))


def content_checksum(context: Context, resource: Any) -> str | None:
    """None if the users' graphs say nothing about it."""
    said = sorted({f"{quad.predicate} {quad.object}" for quad in context.user_quads(resource, None, None)})
    return checksum(said) if said else None


def kept_options(store: Store, source: NamedNode, target: Target = None) -> dict[str, Any]:
    return _fields(store, source, OPTIONS, target)


def stored_checksums(store: Store, node: NamedNode, target: Target = None) -> dict[str, str]:
    return _fields(store, node, CHECKSUMS, target)


def _fields(store: Store, node: NamedNode, predicate: NamedNode, target: Target) -> dict[str, Any]:
    quad = next(store.quads_for_pattern(node, predicate, None, results_graph(target)), None)
    return json_object(getattr(quad.object, "value", "")) if quad else {}
