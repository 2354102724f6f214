"""How well each model's cosines agree with ratings. Every model is given the same pairs, and the same resamples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import Literal

from foodkg_store.core.context import Context
from foodkg_store.numeric.joining import is_placed
from foodkg_store.vectors.evaluation.contenders import Contender, Terms
from foodkg_store.vectors.evaluation.correlation import Floats, spearman
from foodkg_store.vectors.evaluation.options import EvaluationOptions
from foodkg_store.vectors.evaluation.ratings import Ratings

MIN_PAIRS = 3
# The report plots at most so many pairs.
PLOTTED_PAIRS = 400
PAIRS_PER_BLOCK = 4096


def agreement(
    context: Context, ratings: Ratings, contenders: Sequence[Contender], options: EvaluationOptions
) -> dict[str, Any]:
    things = {thing: at for at, thing in enumerate(dict.fromkeys(end for pair in ratings.pairs for end in pair[:2]))}
    terms = Terms.of(context, list(things), contenders)
    ends = np.array([(things[pair.first], things[pair.second]) for pair in ratings.pairs])
    are_concepts = np.array([concept is not None for concept in terms.concepts])[ends].all(axis=1)
    named = zip(terms.concepts, terms.texts, things, strict=True)
    firsts, seconds = np.array([iri or str(text or thing).lower() for iri, text, thing in named], object)[ends].T
    # Every model gives such a pair the cosine 1.
    is_one_thing = firsts == seconds
    cosines = np.array([_cosines(terms, contender, ends) for contender in contenders])
    values = np.array([pair.rating for pair in ratings.pairs])
    relations = np.array([pair.relation for pair in ratings.pairs], object)
    chosen = {"concepts": are_concepts & ~is_one_thing}
    if not (are_concepts | is_one_thing).all():
        chosen["all"] = ~is_one_thing
    names = [contender.name for contender in contenders]
    samples = {
        kind: _sample(names, cosines[:, kept], values[kept], relations[kept], options) for kind, kept in chosen.items()
    }
    plotted = "concepts" if samples["concepts"]["measures"] else list(chosen)[-1]
    points = np.random.default_rng(0).permutation(np.flatnonzero(chosen[plotted]))[:PLOTTED_PAIRS]
    return {
        "file": ratings.name,
        "rows": ratings.rows,
        "pairs": len(ratings.pairs),
        "pairs_of_one_thing": int(is_one_thing.sum()),
        "samples": samples,
        "plot": {
            "sample": plotted,
            "pairs": [[*map(_shown, ratings.pairs[at][:2]), ratings.pairs[at].rating] for at in points],
            "cosines": {name: list(map(_rounded, row[points])) for name, row in zip(names, cosines, strict=True)},
        },
    }


def _shown(thing: Any) -> str:
    return thing.value if isinstance(thing, Literal) else str(thing)


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)


def _cosines(terms: Terms, contender: Contender, ends: NDArray[np.intp]) -> Floats:
    """NaN for a pair with a term that the model cannot place."""
    vectors = terms.vectors(contender)
    blocks = np.array_split(ends, len(ends) // PAIRS_PER_BLOCK + 1)
    products = np.concatenate([np.vecdot(vectors[block[:, 0]], vectors[block[:, 1]]) for block in blocks])
    # Rounded, so that equal vectors tie however their products are summed.
    return np.where(is_placed(vectors)[ends].all(axis=1), products.astype(np.float64).round(6), np.nan)


def _sample(
    names: list[str], cosines: Floats, ratings: Floats, relations: NDArray[Any], options: EvaluationOptions
) -> dict[str, Any]:
    unplaced = np.isnan(cosines)
    for row, missing in zip(cosines, unplaced, strict=True):
        row[missing] = 0 if missing.all() else np.median(row[~missing])

    def rhos(pairs: NDArray[np.bool_], least: int, seed: int) -> Floats | None:
        if pairs.sum() < least or np.ptp(ratings[pairs]) == 0:
            return None
        return spearman(cosines[:, pairs], ratings[pairs], options.resamples, np.random.default_rng(seed))

    def measure(least: int | None, relations: int | None, pairs: int, found: Floats) -> dict[str, Any]:
        return {"min_pairs": least, "relations": relations, "pairs": pairs, "models": _summary(names, found)}

    pooled, groups = rhos(np.ones(len(ratings), bool), MIN_PAIRS, 0), []
    measures = [] if pooled is None else [measure(None, None, len(ratings), pooled)]
    for seed, relation in enumerate(sorted(set(relations) - {""}), 1):
        pairs = relations == relation
        if (found := rhos(pairs, min(options.min_pairs, default=MIN_PAIRS), seed)) is not None:
            groups.append((relation, int(pairs.sum()), found))
    for least in options.min_pairs:
        if kept := [(size, found) for _, size, found in groups if size >= least]:
            sizes, stacked = zip(*kept, strict=True)
            # A resample that draws equal ratings for a relation leaves that relation out.
            mean = np.ma.masked_invalid(stacked).mean(axis=0).filled(np.nan)
            measures.append(measure(least, len(kept), sum(sizes), mean))
    return {
        "pairs": len(ratings),
        "unplaced": dict(zip(names, unplaced.sum(axis=1).tolist(), strict=True)),
        "measures": measures,
        "relations": [
            {"relation": name, "pairs": size, "models": _summary(names, found)} for name, size, found in groups
        ],
    }


def _summary(names: list[str], rhos: Floats) -> dict[str, dict[str, Any]]:
    """With each model's difference from the first, which is taken resample by resample."""

    def interval(values: Floats) -> list[float | None]:
        return list(map(_rounded, np.nanpercentile(values[1:], [2.5, 97.5])))

    return {
        name: {
            "rho": _rounded(row[0]),
            "interval": interval(row),
            "difference": _rounded(row[0] - rhos[0, 0]),
            "difference_interval": interval(row - rhos[0]),
        }
        for name, row in zip(names, rhos, strict=True)
    }
