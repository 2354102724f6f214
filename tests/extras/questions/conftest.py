"""Graphs to ask, and the check that every answer is what its query gives."""

import pyoxigraph as ox
import pytest

from foodkg_store.core.context import Context, Models
from foodkg_store.core.terms import PREFIXES
from foodkg_store.extras.questions.asking import ask
from tests.support import EX, ROOT

KITCHEN = ROOT / "examples" / "kitchen.ttl"
HEAD = "".join(f"PREFIX {name}: <{start}> " for name, start in {**PREFIXES, "": EX}.items())


def context_of(trig, folder):
    store = ox.Store()
    store.load(trig, ox.RdfFormat.TRIG)
    return Context(store, Models(folder))


def answered(context, question):
    """The labels, once the query has been seen to give the answers."""
    (reply,) = ask(context, [question])
    assert reply.sparql, reply.reason
    assert [row[0].value for row in context.store.query(reply.sparql)] == reply.answers
    return reply.labels


@pytest.fixture(scope="module", params=["without an encoder", "with an encoder"])
def kitchen(request, tmp_path_factory):
    has_encoder = request.param == "with an encoder"
    folder = request.getfixturevalue("starter_folder") if has_encoder else tmp_path_factory.mktemp("no-models")
    return context_of(KITCHEN.read_text(), folder)
