"""The steps that follow from a resource's link, and so are made anew when a user corrects it."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.terms import Term, iri
from foodkg_store.enrichment.plan import Plan
from foodkg_store.enrichment.statements import IMAGE, RELATED, RELATED_IMAGE, STEP_OF, Record, Statement
from foodkg_store.images.describing import image_triples
from foodkg_store.images.finding import illustrate
from foodkg_store.images.model import IMAGES
from foodkg_store.prediction.explaining import explain
from foodkg_store.prediction.model import LINKS, RELATION_THRESHOLD, RELATIONS
from foodkg_store.vectors.nearest import nearest
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.links import DOWNWARD
from foodkg_store.vocabulary.wording import fact_text, verb_phrase

with deferred_imports():
    from foodkg_store.prediction.reasons import reasons

# A row is seldom as broad as its concept: "unsalted butter" is a butter, but does not have yak butter under it.
_NOT_INHERITED = {*map(iri, DOWNWARD), *STEP_OF}

# Gives each concept's statements.
Found: TypeAlias = Iterator[tuple[NamedNode, Statement]]


def _related(context: Context, plan: Plan, concepts: list[NamedNode]) -> Found:
    method = plan.method("related", "nearest")
    for concept, answers in zip(concepts, nearest(context, concepts, plan.scope, plan.top), strict=True):
        yield from ((concept, Statement(RELATED, value, score, method)) for value, score in answers)


def _images(context: Context, plan: Plan, concepts: list[NamedNode]) -> Found:
    method = plan.method("images", "image", IMAGES)
    for concept, found in zip(concepts, illustrate(context, concepts, plan.top), strict=True):
        for one in found:
            about = tuple((triple.predicate, triple.object) for triple in image_triples(one.image))
            predicate, url = IMAGE if one.is_pure else RELATED_IMAGE, NamedNode(one.image.url)
            yield concept, Statement(predicate, url, one.score, method, evidence=f"shows {one.shows}", about=about)


def _relations(context: Context, plan: Plan, concepts: list[NamedNode]) -> Found:
    """How each concept stands to its related ones."""
    pairs = [(concept, one.object) for concept, one in _related(context, plan, concepts)]
    found = context.model(RELATIONS).relations(context, [pair[0] for pair in pairs], [pair[1] for pair in pairs], 1)
    scores = {
        (concept, predicate, other): score
        for (concept, other), answers in zip(pairs, found, strict=True)
        for predicate, score in answers
        if score >= RELATION_THRESHOLD and isinstance(predicate, NamedNode) and predicate not in _NOT_INHERITED
    }
    # A fact that the vocabulary holds is its own evidence. A guess has a rule, or else a path.
    evidence = {fact: _in_words(context, *fact) for fact, score in scores.items() if score == 1}
    if LINKS.name in plan.models and (guessed := [fact for fact in scores if fact not in evidence]):
        evidence.update(zip(guessed, reasons(context, *zip(*guessed, strict=True)), strict=True))
    rest = [fact for fact in scores if not evidence.get(fact)]
    for fact, paths in zip(rest, explain(context, [one[0] for one in rest], [one[2] for one in rest], 1), strict=True):
        evidence[fact] = "".join(path.value for path, _ in paths if isinstance(path, Literal))
    method = plan.method("relations", "relation", RELATIONS)
    for fact, score in scores.items():
        yield fact[0], Statement(*fact[1:], score, method, plan.relation_status(score), evidence=evidence[fact])


def _in_words(context: Context, subject: Term, predicate: NamedNode, value: Term) -> str:
    return fact_text(display_name(context, subject), verb_phrase(context, predicate), [display_name(context, value)])


_STEPS = {"related": _related, "images": _images, "relations": _relations}


def add_from_concepts(context: Context, plan: Plan, records: Sequence[Record]) -> None:
    # Many resources share a concept, in this batch and in later ones.
    known: dict[NamedNode | None, list[Statement]] = context.cached(("from concepts", plan.options, *plan.steps), dict)
    fresh = list(dict.fromkeys(concept for record in records if (concept := record.concept) and concept not in known))
    found: dict[NamedNode | None, list[Statement]] = {concept: [] for concept in fresh}
    for step in (step for step in plan.steps if step in _STEPS and fresh):
        for concept, statement in _STEPS[step](context, plan, fresh):
            found[concept].append(statement)
    known |= found
    for record in records:
        record.statements += known.get(record.concept, ())
