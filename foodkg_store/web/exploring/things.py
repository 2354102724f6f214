"""What the models add to the Explore page: evidence for a fact, places on a map, and pictures."""

from collections.abc import Sequence

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import TooLarge
from foodkg_store.core.terms import Term
from foodkg_store.web.exploring.terms import Json

with deferred_imports():
    from foodkg_store.images.finding import illustrate
    from foodkg_store.numeric.tsne import tsne
    from foodkg_store.prediction.explaining import explain
    from foodkg_store.prediction.reasons import reasons
    from foodkg_store.vectors.things import vectors_of

MAX_POINTS = 600


def evidence(context: Context, subject: Term, predicate: Term, value: Term) -> Json:
    """The path that follows its most trusted rule; or else the best path of stored facts between its two ends."""
    (rule,) = reasons(context, [subject], [predicate], [value])
    paths = [rule] if rule else [getattr(path, "value", "") for path, _ in explain(context, [subject], [value], 1)[0]]
    return {"paths": paths, "isRule": bool(rule)}


def layout(context: Context, things: Sequence[Term]) -> list[list[float] | None]:
    """Places on a plane, where similar things lie together. None for a thing that the space cannot place."""
    if len(things) > MAX_POINTS:
        raise TooLarge(f"A map holds {MAX_POINTS} points, and this one has {len(things)}. Choose fewer terms.")
    vectors, known = vectors_of(context, things)
    places = dict(zip(known.tolist(), tsne(vectors).tolist(), strict=True))
    return [places.get(position) for position in range(len(things))]


def pictures(context: Context, thing: Term, k: int) -> list[Json]:
    return [one.image._asdict() | {"pure": one.is_pure} for one in illustrate(context, [thing], k)[0]]
