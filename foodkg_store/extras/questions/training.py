"""`train questions`: finds the paths that give each example's answers, and learns which wordings ask for them."""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from scipy.optimize import minimize
from scipy.sparse import csr_array

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.model_files import saving
from foodkg_store.extras.questions.answering import answerer_of
from foodkg_store.extras.questions.asking import MAX_QUESTION_CHARACTERS
from foodkg_store.extras.questions.files import Example, example, read_examples
from foodkg_store.extras.questions.forms import Nodes
from foodkg_store.extras.questions.learned import Topic, topics_of, trait_names, traits_of
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.model import QUESTIONS
from foodkg_store.extras.questions.settings import QuestionSettings
from foodkg_store.extras.questions.words import key_of, words_of
from foodkg_store.numeric.bags import counted
from foodkg_store.numeric.paths.graph import Flags, Numbers, numbers
from foodkg_store.numeric.paths.relation_paths import NO_STEP, RelationPaths
from foodkg_store.numeric.softmax import Floats

MAX_EXAMPLES = 20_000
MAX_FEATURES = 30_000
# A path that agrees less with the given answers, by F1, did not give them.
LEAST_AGREEMENT = 0.3
# Every path that agrees nearly as well as the best may be the one that was meant.
NEARLY = 0.9
# Beside the right paths, so many of the likeliest wrong ones are kept for each topic.
RIVALS = 200
DECAY, ITERATIONS = 0.1, 50


class Candidates(NamedTuple):
    """The paths from one topic of one example."""

    features: list[str]
    traits: Numbers
    priors: Floats
    is_right: Flags


def train_questions(context: Context, settings: QuestionSettings) -> dict[str, Any]:
    chosen = given = list[Example]()
    for source in settings.examples:
        given += read_examples(source, settings.encoding) if isinstance(source, Path) else [example(*source)]
    if len(given) > MAX_EXAMPLES:
        progress.report(f"Learning from an even sample of {MAX_EXAMPLES:,} of the {len(given):,} examples.")
        chosen = [given[at * len(given) // MAX_EXAMPLES] for at in range(MAX_EXAMPLES)]
    lexicon, used, unused = answerer_of(context).lexicon, list[list[Candidates]](), list[str]()
    with progress.stage("Finding the examples' paths", len(chosen)) as advance:
        for one in chosen:
            if found := _candidates(lexicon, one):
                used.append(found)
            else:
                unused.append(one.question)
            advance(1)
    if not used:
        raise BadInput(
            f"No path of up to three relations gives the answers of any example, such as {unused[0]!r}. A question must"
            " name a thing in the graph, and each answer must be an IRI, a label or a value there."
        )
    if unused:
        progress.report(f"Left out {len(unused):,} example(s) whose answers no path gives, such as {unused[0]!r}.")
    with progress.stage("Learning the wordings", 1) as advance:
        features, traits, weights = _fit(used, advance)
    fingerprint, names = xxhash.xxh3_128_hexdigest(json.dumps(chosen).encode()), trait_names(lexicon.index.predicates)
    files = [one.name for one in settings.examples if isinstance(one, Path)]
    with saving(context.models.versions(QUESTIONS), {"examples": files}, fingerprint) as writer:
        writer.json("features", features)
        writer.json("traits", [names[trait] for trait in traits])
        writer.array("weights", weights)
        writer.report = {"examples": len(given), "learned_from": len(used), "wordings": len(features)}
    return writer.report


def _nodes_named(lexicon: Lexicon, text: str) -> Nodes:
    cell = text if text[0] == "<" else f"<{text}>"
    return lexicon.index.nodes_of([cell]) or lexicon.names.bearing(key_of(words_of(text)))


def _answers(lexicon: Lexicon, cell: str) -> list[Nodes]:
    """For each answer, the nodes that it may be. A cell that names nothing is cut at the strongest separator."""
    if "|" not in cell and (nodes := _nodes_named(lexicon, cell)):
        return [nodes]
    parts = cell.split(next((mark for mark in "|\n;" if mark in cell), ","))
    return [_nodes_named(lexicon, part.strip()) for part in parts if part.strip()]


def _agreements(graph: RelationPaths, topic: Topic, answers: list[Nodes]) -> Floats:
    """The F1 of each path's ends against the answers."""

    @cache
    def ends(path: tuple[int, ...], most: float = np.inf) -> Numbers:
        nodes = graph.follow(ends(path[:-1]) if path[:-1] else numbers([topic.mention.node]), path[-1], most)
        return numbers(nodes[nodes != topic.mention.node])

    wanted, agreements = frozenset[int]().union(*answers), np.zeros(len(topic.paths))
    last = topic.paths[np.arange(len(topic.paths)), (topic.paths != NO_STEP).sum(axis=1) - 1]
    can_arrive = graph.relations_of(numbers(list(wanted)))[last ^ 1]
    for at in np.flatnonzero(topic.exists & can_arrive).tolist():
        nodes = ends(tuple(step for step in topic.paths[at].tolist() if step != NO_STEP), 1000 + 100 * len(answers))
        agreements[at] = 2 * min(len(wanted.intersection(nodes.tolist())), len(answers)) / (len(nodes) + len(answers))
    return agreements


def _candidates(lexicon: Lexicon, one: Example) -> list[Candidates]:
    """For each topic; none if no path gives the answers."""
    answers = [nodes for cell in one.answers for nodes in _answers(lexicon, cell)]
    topics = topics_of(lexicon, one.question[:MAX_QUESTION_CHARACTERS]) if any(answers) else []
    agreements = [_agreements(lexicon.index.graph, topic, answers) for topic in topics]
    best, found = max((some.max() for some in agreements), default=0), []
    for topic, some in zip(topics, agreements, strict=True):
        is_right = some >= NEARLY * best
        # A path that this thing lacks is a rival too: the wording, and not the data, must tell it from the right one.
        kept = np.lexsort((-topic.priors, ~is_right))[: RIVALS + is_right.sum()]
        traits = traits_of(topic.paths[kept], lexicon.index.graph.relation_count)
        found.append(Candidates(topic.features(), traits, topic.priors[kept], is_right[kept]))
    return found if best >= LEAST_AGREEMENT else []


def _fit(examples: list[list[Candidates]], advance: Callable[[float], None]) -> tuple[list[str], Numbers, Floats]:
    """The features, the traits, and a weight for each pair of those, by maximum marginal likelihood.

    Several paths may give an example's answers, and nothing says which was meant, so their likelihoods are added.
    """
    bags, *columns = zip(*(topic for topics in examples for topic in topics), strict=True)
    (traits, priors, is_right), sizes = map(np.concatenate, columns), list(map(len, columns[0]))
    counts = Counter(name for bag, right in zip(bags, columns[2], strict=True) if right.any() for name in bag)
    names, seen = [name for name, _ in counts.most_common(MAX_FEATURES)], np.setdiff1d(traits[is_right], [-1])
    features = counted(bags, {name: column for column, name in enumerate(names)})
    # For each path: its topic, and its example.
    topics = np.repeat(np.arange(len(bags)), sizes)
    owners = np.repeat(np.arange(len(examples)), list(map(len, examples)))[topics]
    firsts, (paths, places) = np.flatnonzero(np.diff(owners, prepend=-1)), np.nonzero(np.isin(traits, seen))
    # Picks a path's traits from a table of topics by traits.
    cells = topics[paths] * len(seen) + seen.searchsorted(traits[paths, places])
    picking = csr_array((np.ones(len(paths)), (paths, cells)), (len(priors), len(bags) * len(seen)))

    def by_weight(by_path: Floats) -> Floats:
        return np.asarray(features.T @ (picking.T @ by_path).reshape(-1, len(seen)))

    def softmax(scores: Floats) -> tuple[Floats, float]:
        """Within each example; and the sum of the logarithms of the totals."""
        totals = np.logaddexp.reduceat(scores, firsts)
        return np.exp(scores - totals[owners]), float(totals.sum())

    def loss(values: Floats) -> tuple[float, Floats]:
        weights[free] = values
        scores = priors + picking @ (features @ weights).ravel()
        (shares, of_all), (wanted, of_right) = softmax(scores), softmax(np.where(is_right, scores, -np.inf))
        return of_all - of_right + DECAY / 2 * float(values @ values), by_weight(shares - wanted)[free] + DECAY * values

    # Only a pair that some right path shows gets a weight, which keeps the search small.
    weights, free = np.zeros((len(names), len(seen))), np.nonzero(by_weight(is_right.astype(float)))
    options, step = {"maxiter": ITERATIONS}, lambda _: advance(1 / ITERATIONS)
    weights[free] = minimize(loss, weights[free], jac=True, method="L-BFGS-B", options=options, callback=step).x
    return names, seen, weights.astype(np.float32)
