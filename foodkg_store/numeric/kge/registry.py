"""The models by name."""

from foodkg_store.numeric.kge.model import Model
from foodkg_store.numeric.kge.models.affine import MODEL as AFFINE
from foodkg_store.numeric.kge.models.complex import MODEL as COMPLEX
from foodkg_store.numeric.kge.models.distmult import MODEL as DISTMULT
from foodkg_store.numeric.kge.models.hole import MODEL as HOLE
from foodkg_store.numeric.kge.models.ntn import MODEL as NTN
from foodkg_store.numeric.kge.models.rescal import MODEL as RESCAL
from foodkg_store.numeric.kge.models.rotate import MODEL as ROTATE
from foodkg_store.numeric.kge.models.se import MODEL as SE
from foodkg_store.numeric.kge.models.simple import MODEL as SIMPLE
from foodkg_store.numeric.kge.models.toruse import MODEL as TORUSE
from foodkg_store.numeric.kge.models.transe import MODEL as TRANSE
from foodkg_store.numeric.kge.settings import KgeSettings

_MODELS = {
    "affine": AFFINE,
    "complex": COMPLEX,
    "distmult": DISTMULT,
    "hole": HOLE,
    "ntn": NTN,
    "rescal": RESCAL,
    "rotate": ROTATE,
    "se": SE,
    "simple": SIMPLE,
    "toruse": TORUSE,
    "transe": TRANSE,
}


def model_named(name: str) -> Model:
    return _MODELS[KgeSettings(name).model]
