from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.function import Function
from foodkg_store.core.terms import FOODKG
from foodkg_store.extras.recommendations.model import RECOMMENDATIONS

# Every worker of a server imports this file, and SciPy is slow to load.
with deferred_imports():
    from foodkg_store.extras.recommendations.reasons import reasons

FUNCTION = Function(
    iri=FOODKG + "whyRecommended",
    summary="What speaks for recommending an item to a user, or with another item, as readable text.",
    arguments=("x", "item"),
    example="""\
SELECT ?item ?reason {
  (?item) foodkg:recommend ("cheddar" 3)
  BIND(foodkg:whyRecommended("cheddar", ?item) AS ?reason)
}""",
    batch=reasons,
    needs=(RECOMMENDATIONS,),
    details="""\
It names the users and the facts that the two share, or else gives the model's probability. It is unbound for an item
that `recommend` cannot give.""",
)
