"""The two models. Their code, and Numba with it, is loaded only when one is opened."""

from pyoxigraph import NamedNode

from foodkg_store.core.changes import user_pattern
from foodkg_store.core.context import Context, ModelKind, derived
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.model_files import SavedModel

with deferred_imports():
    from foodkg_store.prediction.facts import read_facts
    from foodkg_store.prediction.link_model import LinkModel
    from foodkg_store.prediction.relation_model import RelationModel

# Below this, `relation` names no predicate.
RELATION_THRESHOLD = 0.3


@derived
def _fingerprint_of_facts(context: Context) -> str:
    return read_facts(context.reading(user_pattern())).fingerprint()


def _fingerprint(context: Context, _: SavedModel) -> str:
    return _fingerprint_of_facts(context)


def _predict_once(context: Context) -> None:
    """Numba loads its kernels with the first answer."""
    model = context.model(LINKS)
    model.answers(context, [NamedNode(model.entities.iris[0])], list(model.entities.predicates.values())[:1], 1)


LINKS: "ModelKind[LinkModel]" = ModelKind("links", "foodkg train links", LinkModel, _fingerprint, _predict_once)
RELATIONS = ModelKind("relations", "foodkg train relations", RelationModel, _fingerprint)
