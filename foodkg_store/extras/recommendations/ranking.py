"""`recommend`: the items that a profile is likeliest to take next."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context, derived
from foodkg_store.core.function import Answer
from foodkg_store.core.terms import Term
from foodkg_store.extras.recommendations.model import RECOMMENDATIONS
from foodkg_store.extras.recommendations.recommender import Profile
from foodkg_store.extras.recommendations.signals import CELLS_PER_BLOCK, Profiles, Signals, blended
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.paths.graph import Numbers, numbers
from foodkg_store.numeric.ridge import Table
from foodkg_store.numeric.threads import one_blas_thread, run_jobs
from foodkg_store.vocabulary.scopes import is_in_use, scope_members

LEAST_PROBABILITY = 1e-10
SHORTLIST = 20
# Bounds the time that shortlists add to a training, at about ten seconds.
MOST_SHORTLISTED_CELLS = 1 << 30

# An `Answer` from a pair, without a call in Python.
_answer = partial(tuple.__new__, Answer)


def _probabilities(signals: Signals, weights: Table, profiles: Profiles, count: int, barred: Numbers) -> Matrix:
    """Over the first `count` things; 0 for a profile's own, and for its row in `barred` unless that is -1."""
    logits, items = blended(list(signals.of(profiles, count)), weights, count), signals.item_count
    logits -= logits[:, :items].max(axis=1, keepdims=True)
    odds = np.exp(logits.clip(np.log(np.float32(LEAST_PROBABILITY)), 60, out=logits), out=logits)
    owners, own = (np.r_[pair] for pair in zip(profiles.things.nonzero(), (np.arange(len(odds)), barred), strict=True))
    is_scored = (own >= 0) & (own < count)
    odds[owners[is_scored], own[is_scored]] = 0
    # A softmax over the items. Any other thing is scored as if it alone were added to them, so that a scope changes
    # no score.
    totals = odds[:, :items].sum(axis=1, keepdims=True).clip(1e-30)
    odds[:, :items] /= totals
    odds[:, items:] /= totals + odds[:, items:]
    return odds


def _best(scores: Matrix, k: int) -> tuple[Numbers, Matrix]:
    """The columns and scores of each row's k highest, ties by column; filled up with scores of 0. Spoils `scores`."""
    rows, shape = np.arange(len(scores)), (len(scores), min(k, scores.shape[1]))
    best, best_scores = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
    # For the usual few answers, this is several times quicker than a partition.
    for place in range(shape[1]):
        best[:, place] = columns = scores.argmax(axis=1)
        best_scores[:, place], scores[rows, columns] = scores[rows, columns], 0
    return best, best_scores


def shortlists(signals: Signals, weights: Table) -> tuple[NDArray[np.int32], Matrix]:
    """The best items of each trained user and their scores, which hold until the user's items change."""
    sizes, width = np.diff(signals.interactions.indptr), min(SHORTLIST, signals.item_count)
    items, scores = np.zeros((len(sizes), width), np.int32), np.zeros((len(sizes), width), np.float32)

    def fill(profiles: Profiles) -> None:
        chances = _probabilities(signals, weights, profiles, signals.item_count, np.full(len(profiles.users), -1))
        items[profiles.users], scores[profiles.users] = _best(chances, width)

    # A network scores one user at a time, which would take too long.
    most = 0 if "network" in signals.sources else MOST_SHORTLISTED_CELLS // len(signals.meanings)
    if len(busiest := np.argsort(-sizes, kind="stable")[:most]):
        with one_blas_thread():
            run_jobs(fill, signals.of_users(busiest), signals.plan.threads)
    return items, scores


def probabilities(context: Context, profiles: Sequence[Profile], count: int) -> Matrix:
    """For each profile, over the model's first `count` things; all 0 if nothing is known of it."""
    model = context.model(RECOMMENDATIONS)
    arrays = model.as_arrays(context, profiles)
    themselves = numbers([model.rows.get(str(one.thing), -1) for one in profiles])
    chances = _probabilities(model.signals, model.weights, arrays, count, themselves)
    is_known = [
        one.rows or one.attributes or meaning.any() for one, meaning in zip(profiles, arrays.meanings, strict=True)
    ]
    chances[[not known for known in is_known]] = 0
    return chances


def recommend(context: Context, things: Sequence[Term], scope: NamedNode | None, k: int) -> list[list[Answer]]:
    model, (offered, withheld) = context.model(RECOMMENDATIONS), _offered(context, scope)
    if not offered:
        return [[] for _ in things]
    profiles, count = model.profiles(context, things), len(offered) + len(withheld)
    answers: list[list[Answer]] = [[] for _ in things]

    def keep(at: int, items: list[int], scores: list[float]) -> None:
        pairs = zip(map(offered.get, items), scores, strict=True)
        answers[at] = list(map(_answer, [pair for pair in pairs if pair[1] and pair[0] is not None][:k]))

    # A shortlist holds only items.
    for shortlist in model.shortlisted(profiles) if count == model.signals.item_count else ():
        keep(*shortlist)
    rest, step = [at for at, own in enumerate(answers) if len(own) < k], 1 + CELLS_PER_BLOCK // count
    for first in range(0, len(rest), step):
        block = rest[first : first + step]
        chances = probabilities(context, [profiles[at] for at in block], count)
        chances[:, withheld] = 0
        items, scores = _best(chances, min(k, len(offered)))
        for found in zip(block, items.tolist(), scores.tolist(), strict=True):
            keep(*found)
    return answers


@derived
def _offered(context: Context, scope: NamedNode | None) -> tuple[dict[int, NamedNode], Numbers]:
    """By their rows; and the other rows that are scored with them, such as items deleted since training."""
    model = context.model(RECOMMENDATIONS)
    if scope is None:
        items = [cell[1:-1] for cell in model.things[: model.signals.item_count]]
        names = [name for name in items if is_in_use(context, NamedNode(name))]
    else:
        names = list(scope_members(context, scope))
    offered = {model.rows[f"<{name}>"]: NamedNode(name) for name in names if f"<{name}>" in model.rows}
    count = max(model.signals.item_count, max(offered, default=0) + 1)
    return offered, np.setdiff1d(np.arange(count), list(offered))
