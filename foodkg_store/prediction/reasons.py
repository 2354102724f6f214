"""The learned rules in words, and the path by which a rule leads to a prediction."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import Term
from foodkg_store.numeric.paths.connecting import LONGEST, paths_between
from foodkg_store.numeric.paths.graph import Numbers
from foodkg_store.numeric.paths.minerva import Agent
from foodkg_store.numeric.paths.questions import Questions, without
from foodkg_store.prediction.link_model import LinkModel
from foodkg_store.prediction.model import LINKS
from foodkg_store.prediction.naming import short_names
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.wording import fact_text, verb_phrase

# In the order of the label relations in learners/names.py.
LABEL_WORDS = ("named like",) * 2 + ("shares words with",) * 2 + ("has the words of", "has its words in")
_NAME_LIKENESSES = ("is like", "is like", *LABEL_WORDS[2:])


class Rule(NamedTuple):
    predicate: str
    # symmetric, inverse, implied, composed or labels.
    kind: str
    # As a SPARQL property path, with likenesses of labels in brackets.
    path: str
    confidence: float
    # The facts that bore it out.
    support: int


def reasons(
    context: Context, subjects: Sequence[Term], predicates: Sequence[Term], objects: Sequence[Term]
) -> list[str]:
    """For each triple, the path that follows its most trusted rule, in words; empty if no rule leads to it.

    Where MINERVA walks to the object, its walk is given.
    """
    model = context.model(LINKS)
    entities, kg = model.entities, model.entities.kg
    relations = entities.relations_of(predicates)
    heads, tails = entities.things(context, subjects)[0], entities.things(context, objects)[0]
    starts, ends = without(heads.edges, relations, tails.nodes), np.column_stack([heads.nodes, tails.nodes])
    # The graph's own row also has the edges from labels that are like the object's.
    arriving = kg.arrivals.take(tails.nodes)
    finishes = tails.edges.joined(arriving.only(arriving.relations >= kg.stored))
    found = paths_between(kg.graph, kg.inverse, starts, finishes, ends, LONGEST, kg.stored)
    confidences = context.cached((model, "confidences"), lambda: cache(partial(_confidences, model)))
    # For each triple, the paths that follow a rule: its confidence, the path's probability, and its position.
    candidates = defaultdict(list)
    for at, (triple, steps) in enumerate(zip(found.pairs.tolist(), found.steps.tolist(), strict=True)):
        if confidence := confidences(int(relations[triple])).get(tuple(step for step in steps if step >= 0)):
            candidates[triple].append((confidence, float(found.chances[at]), at))
    texts = [""] * len(subjects)
    for triple, paths in candidates.items():
        confidence, _, at = max(paths, key=lambda path: path[:2])
        path = _path_text(context, model, subjects[triple], found.steps[at], found.nodes[at], objects[triple])
        texts[triple] = f"{path} (a rule that holds in {_percentage(confidence)} of cases)"
    if isinstance(agent := model.predictor.embedding, Agent):
        for rows in model.predictor.chunks(np.flatnonzero((heads.nodes >= 0) & (relations >= 0))):
            walks = agent.walks_to(Questions(heads.nodes, relations, starts).take(rows), tails.nodes[rows])
            for triple, steps, nodes, chance in zip(rows[walks.questions], *walks[1:], strict=True):
                moved = steps != agent.stay
                path = _path_text(context, model, subjects[triple], steps[moved], nodes[moved][:-1], objects[triple])
                texts[triple] = f"{path} (a walk that the agent takes in {_percentage(chance)} of tries)"
    return texts


def _path_text(context: Context, model: LinkModel, start: Term, steps: Numbers, passed: Numbers, end: Term) -> str:
    on_the_way = [NamedNode(model.entities.iris[node]) for node in passed if node >= 0]
    names = [display_name(context, one) for one in (start, *on_the_way, end)]
    facts = zip(steps.tolist(), pairwise(names), strict=False)
    return ", and ".join(_fact(context, model, relation, *ends) for relation, ends in facts)


def _percentage(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def _confidences(model: LinkModel, relation: int) -> dict[tuple[int, ...], float]:
    rules = model.predictor.ranker.rules.of(relation) if relation >= 0 else ()
    return {path: confidence for path, confidence, _ in rules}


def _fact(context: Context, model: LinkModel, relation: int, start: str, end: str) -> str:
    entities = model.entities
    if relation >= entities.kg.stored:
        if start.casefold() == end.casefold():
            return f"there is another thing named “{end}”"
        return f"the name “{start}” {_NAME_LIKENESSES[relation - entities.kg.stored]} “{end}”"
    if relation not in entities.predicates:
        relation, start, end = int(entities.kg.inverse[relation]), end, start
    return fact_text(start, verb_phrase(context, entities.predicates[relation]), [end])


def list_rules(context: Context, predicate: str | None = None, least: float = 0.0) -> list[Rule]:
    """The most trusted first. `predicate` is an IRI, or a name as the list gives it."""
    model = context.model(LINKS)
    entities, kg = model.entities, model.entities.kg
    names = dict(zip(entities.relations.values(), short_names(list(entities.relations)), strict=True))
    chosen = [
        at for at in names if predicate in (None, names[at], names[at].partition(":")[2], entities.predicates[at].value)
    ]
    if not chosen:
        raise BadInput(f"The links model knows no predicate '{predicate}'. `foodkg status` lists those that it knows.")

    def written(step: int) -> str:
        if step >= kg.stored:
            return f"[{LABEL_WORDS[step - kg.stored]}]"
        return names.get(step) or f"^{names[kg.inverse[step]]}"

    rules = []
    for relation in chosen:
        back = int(kg.inverse[relation])
        share, support = model.mirrored[entities.predicates[relation].value]
        if support:
            kind = "symmetric" if back == relation else "inverse"
            rules.append(Rule(names[relation], kind, f"^{names[back]}", share, support))
        for path, confidence, support in model.predictor.ranker.rules.of(relation):
            kind = _kind(path, back, kg.stored, path[0] in names)
            rules.append(Rule(names[relation], kind, "/".join(map(written, path)), confidence, support))
    return sorted((rule for rule in rules if rule.confidence >= least), key=lambda rule: (-rule.confidence, rule))


def _kind(path: Sequence[int], back: int, stored: int, is_forward: bool) -> str:
    if max(path) >= stored:
        return "labels"
    if len(path) > 1:
        return "composed"
    if path[0] == back:
        return "symmetric"
    return "implied" if is_forward else "inverse"
