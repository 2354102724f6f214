"""The steps that look at one resource at a time, and how they are run anew for some records."""

from collections.abc import Container, Mapping, Sequence

from pyoxigraph import Literal, NamedNode

from foodkg_store.classification.classify import classify, evidence
from foodkg_store.classification.schemes import MEAN_SIMILARITY, method_of
from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, NotTrained
from foodkg_store.core.terms import iri
from foodkg_store.decisions.decision import CLASS, LINK
from foodkg_store.enrichment.options import CONCEPT_STEPS
from foodkg_store.enrichment.plan import Plan, given_or
from foodkg_store.enrichment.settling import settle
from foodkg_store.enrichment.statements import (
    BARE_MENTION,
    FROM_INGREDIENTS,
    MAY_CONTAIN,
    MENTIONS,
    STEP_OF,
    Method,
    Record,
    Status,
)
from foodkg_store.linking.duplicates import name_keys
from foodkg_store.linking.link import THRESHOLD, UNSURE_FLOOR, Link, link
from foodkg_store.linking.mentions import MAX_CHARACTERS, distinct, mentions
from foodkg_store.linking.names.reading import parse_names, texts_of
from foodkg_store.prediction.model import LINKS
from foodkg_store.vectors.similarity import similarities
from foodkg_store.vocabulary.labels import LABEL_PROPERTIES
from foodkg_store.vocabulary.live import NAME_PROPERTIES
from foodkg_store.vocabulary.spelling import is_code, last_segment

with deferred_imports():
    from foodkg_store.enrichment.concept_steps import add_from_concepts
    from foodkg_store.prediction.suggestions import suggestions

CANDIDATES = 3
LIKELY = 0.5
# A reviewer gains nothing from less likely alternatives.
MIN_ALTERNATIVE = 0.03
# Longer texts are prose rather than a thing.
MAX_OBJECT_CHARACTERS = 200

# These name a resource or file it; the similarity of their two ends says nothing.
_UNSCORED = {
    *map(iri, (*LABEL_PROPERTIES, *NAME_PROPERTIES, "rdf:type", "dcterms:identifier", "skos:notation")),
    *STEP_OF,
}
_TEXT_TYPES = (iri("xsd:string"), iri("rdf:langString"))

# Each record with its resource's name.
Named = Sequence[tuple[Record, Literal]]


def recompute(context: Context, plan: Plan, records: Sequence[Record], due: Mapping[NamedNode, Container[str]]) -> None:
    """Run the steps that are due for each resource. Then all are settled, and what follows from a new link is added."""
    named = list(zip(records, texts_of(context, [record.resource for record in records]), strict=True))
    for step in filter(RESOURCE_STEPS.__contains__, plan.steps):
        if chosen := [(record, name) for record, name in named if step in due.get(record.resource, ())]:
            for record, _ in chosen:
                record.drop(step, *(CONCEPT_STEPS if step == "links" else ()))
            RESOURCE_STEPS[step](context, plan, chosen)
    settle(context, records)
    if set(CONCEPT_STEPS).intersection(plan.steps):
        lacking = [record for record in records if record.computed_steps.isdisjoint(CONCEPT_STEPS)]
        add_from_concepts(context, plan, lacking)
        settle(context, lacking)


def _status(rank: int, score: float, sure: float, unsure: float) -> Status:
    if rank > 0 or score < min(sure, unsure):
        return Status.ALTERNATIVE
    return Status.ASSERTED if score >= sure else Status.UNSURE


def propose_links(
    record: Record, links: Sequence[Link], method: Method, sure: float | None, unsure: float | None = None
) -> None:
    """A threshold of None is the linker's own."""
    for rank, one in enumerate(one for one in links if one.concept != record.resource):
        status = _status(rank, one.score, given_or(sure, THRESHOLD), given_or(unsure, UNSURE_FLOOR))
        if status != Status.ALTERNATIVE or one.score >= MIN_ALTERNATIVE:
            record.add(
                LINK, one.concept, one.score, method, status, evidence=one.evidence, closeness=str(one.closeness)
            )


def add_links(context: Context, plan: Plan, named: Named) -> None:
    method, texts = plan.method("links", "link"), list({name: None for _, name in named if name.value})
    found = dict(zip(texts, link(context, texts, plan.scope, CANDIDATES, plan.column), strict=True))
    for (record, name), parsed in zip(named, parse_names(context, [name.value for _, name in named]), strict=True):
        record.clean_name = parsed.cleaned
        propose_links(record, found.get(name, ()), method, plan.options.link_threshold, plan.options.unsure_threshold)


def add_classes(context: Context, plan: Plan, named: Named) -> None:
    things = [record.resource for record, _ in named]
    for scheme in plan.schemes:
        try:
            found = classify(context, things, scheme, CANDIDATES)
        except (BadInput, NotTrained) as error:
            progress.report(f"Left out the scheme {scheme}. {error}")
            continue
        name, sure = "classify", LIKELY
        if method_of(context, scheme) == MEAN_SIMILARITY:
            # That is no probability, and the paper always takes the best.
            name, sure = "classify by mean similarity", -1
        method, sure = plan.method("classes", name), given_or(plan.options.class_threshold, sure)
        for (record, _), answers, why in zip(named, found, evidence(context, things, scheme), strict=True):
            for rank, (class_, score) in enumerate(answers):
                if rank == 0 or (score >= MIN_ALTERNATIVE and not (plan.is_brief and answers[0].score >= sure)):
                    status = _status(rank, score, sure, -1)
                    record.add(CLASS, class_, score, method, status, evidence=why, scheme=scheme)


def add_duplicate_keys(context: Context, plan: Plan, named: Named) -> None:
    """The statements follow when all resources have their keys."""
    for (record, _), key in zip(named, name_keys(context, [name.value for _, name in named]), strict=True):
        if key is not None:
            record.checksums["duplicate"] = f"{key % 2**64:x}"


def add_mentions(context: Context, plan: Plan, named: Named) -> None:
    """The link says what a thing is; these say what else its name, or its list of ingredients, speaks of."""
    texts = [
        [
            Literal(text.value[:MAX_CHARACTERS], language=text.language or name.language)
            for text in (name, *_ingredient_lists(context, record.resource))
        ]
        for record, name in named
    ]
    asked = list({text for own in texts for text in own})
    found = dict(zip(asked, mentions(context, asked, plan.scope), strict=True))
    for (record, _), own in zip(named, texts, strict=True):
        method = plan.method("mentions", FROM_INGREDIENTS if own[1:] else "entities")
        for one in distinct([one for text in own for one in found[text] if one.score >= LIKELY]):
            if one.is_certain and plan.is_brief and not own[1:]:
                record.add(MENTIONS, one.concept, None, BARE_MENTION)
            else:
                record.add(MENTIONS, one.concept, one.score, method, evidence="" if one.is_certain else MAY_CONTAIN)


def _ingredient_lists(context: Context, resource: NamedNode) -> list[Literal]:
    """The texts under a property such as `ingredients_text` or `schema:recipeIngredient`."""
    quads = (quad for quad in context.user_quads(resource, None, None) if "ingredient" in quad.predicate.value.lower())
    values = (quad.object for quad in quads if "ingredient" in last_segment(quad.predicate.value).lower())
    return sorted((value for value in values if isinstance(value, Literal) and value.datatype in _TEXT_TYPES), key=str)


def add_predictions(context: Context, plan: Plan, named: Named) -> None:
    """The facts that resources like it have, and that it lacks."""
    method = plan.method("predictions", "predict", LINKS)
    suggested = suggestions(context, [record.resource for record, _ in named], LIKELY)
    for (record, _), found in zip(named, suggested, strict=True):
        for one in found[: plan.top]:
            if one.predicate not in STEP_OF:
                status = plan.relation_status(one.score)
                record.add(one.predicate, one.object, one.score, method, status, evidence=one.evidence)


def add_triple_scores(context: Context, plan: Plan, named: Named) -> None:
    """The paper's score: how similar the subject of each of the user's triples is to its object."""
    method = plan.method("triples", "similarity")
    triples = [
        (record, predicate, value)
        for record, name in named
        for predicate, value in dict.fromkeys(
            (quad.predicate, quad.object)
            for quad in context.user_quads(record.resource, None, None)
            if quad.predicate not in _UNSCORED and _is_thing(quad.object)
        )
        # A table keeps the column that its labels came from.
        if not (isinstance(value, Literal) and value.value == name.value)
    ]
    scores = similarities(context, [record.resource for record, _, _ in triples], [value for _, _, value in triples])
    for (record, predicate, value), score in zip(triples, scores, strict=True):
        if score is not None:
            record.add(predicate, value, score, method, Status.SOURCE)


def _is_thing(value: object) -> bool:
    if not isinstance(value, Literal):
        return isinstance(value, NamedNode)
    text = value.value
    is_wordy = not is_code(text) or (" " in text and not is_code("".join(filter(str.isalpha, text))))
    return value.datatype in _TEXT_TYPES and len(text) <= MAX_OBJECT_CHARACTERS and is_wordy and "://" not in text


RESOURCE_STEPS = {
    "links": add_links,
    "classes": add_classes,
    "mentions": add_mentions,
    "duplicates": add_duplicate_keys,
    "predictions": add_predictions,
    "triples": add_triple_scores,
}
