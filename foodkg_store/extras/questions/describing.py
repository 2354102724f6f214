"""`describe`: a few sentences from the stored facts of a thing. It reads the store as it is now, and needs no model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import ENRICHMENT, Term, iri
from foodkg_store.prediction.live import steps_from
from foodkg_store.prediction.naming import resources_named
from foodkg_store.vocabulary.display import definitions, display_name, languages_of
from foodkg_store.vocabulary.labels import is_in
from foodkg_store.vocabulary.links import DOWNWARD, UPWARD
from foodkg_store.vocabulary.live import all_labels
from foodkg_store.vocabulary.statements import ENRICHED
from foodkg_store.vocabulary.triples import is_fact
from foodkg_store.vocabulary.wording import fact_text, is_note, listed, plural, sentence, verb_phrase

MAX_SENTENCES, MAX_NAMES = 6, 5
MAX_FACTS, MAX_VALUE_CHARACTERS = 2000, 200
# A fact that so many things share says nothing more if still more do.
COMMON = 200
_BROADER, _TYPE = iri("skos:broader"), iri("rdf:type")
_UP, _DOWN = set(map(iri, UPWARD)), set(map(iri, DOWNWARD))
_IT = "it"
_CLASSING = (_TYPE, _BROADER, *ENRICHED)


def describe(context: Context, things: Sequence[Term]) -> list[str | None]:
    found = resources_named(context, things)
    return [_description(context, thing) or None if isinstance(thing, NamedNode) else None for thing in found]


def _description(context: Context, thing: NamedNode) -> str:
    """What it is, its definition, and then the facts that the fewest other things share."""
    name, groups = display_name(context, thing), defaultdict[tuple[NamedNode, bool], set[Term]](set)
    for predicate, other, is_forward in _facts(context, thing):
        groups[predicate, is_forward].add(other)
    stated = {other for (_, is_forward), others in groups.items() if is_forward for other in others}
    ranked = []
    for (predicate, is_forward), others in groups.items():
        # Many vocabularies state each fact from both ends.
        fresh = sorted(others if is_forward else others - stated, key=str)[:COMMON]
        if not (shared := {one: _sharing(context, predicate, one, is_forward) for one in fresh}):
            continue
        names = [display_name(context, one) for one in sorted(shared, key=shared.__getitem__)]
        if len(names) > MAX_NAMES:
            names[MAX_NAMES:] = [f"{len(others) - MAX_NAMES:,} more"]
        phrase = verb_phrase(context, predicate, has_values=all(isinstance(one, Literal) for one in others))
        if is_forward:
            text = fact_text(_IT, phrase, names)
        elif predicate in (_TYPE, _BROADER):
            text = f"{'examples' if predicate == _TYPE else 'kinds'} of {name} include {listed(names)}"
        else:
            text = f"{listed(names)} {plural(phrase) if len(names) > 1 else phrase} {name}"
        ranked.append((not (is_forward and predicate in _CLASSING), not is_forward, min(shared.values()), text))
    sentences = [text for *_, text in sorted(ranked)]
    classing = sum(not is_other for is_other, *_ in ranked)
    sentences[classing:classing] = [f"{_IT} is described as “{text}”" for text in definitions(context, thing)[:1]]
    sentences[:1] = [re.sub(f"^{_IT} ", lambda _: f"{name} ", text) for text in sentences[:1]]
    return " ".join(map(sentence, sentences[:MAX_SENTENCES]))


def _facts(context: Context, thing: NamedNode) -> Iterator[tuple[NamedNode, Term, bool]]:
    """Each with whether the thing is its subject. The hierarchy is told from below."""
    for predicate, other, is_forward in islice(steps_from(context, thing), MAX_FACTS):
        if predicate in _UP or predicate in _DOWN:
            yield _BROADER, other, is_forward == (predicate in _UP)
        elif not is_note(predicate.value) and not (predicate == _TYPE and other.value.endswith(("/Row", ":Row"))):
            yield predicate, other, is_forward
    names, languages = {label.text for label in all_labels(context, thing)}, languages_of(context)
    for _, predicate, value, _ in context.user_quads(thing, None, None):
        if isinstance(value, Literal) and is_fact(predicate.value) and not is_note(predicate.value):
            is_new = value.value.strip() and value.value.strip() not in names
            if is_new and len(value.value) <= MAX_VALUE_CHARACTERS and is_in(value.language or "", languages):
                yield predicate, value, True
    for link in ENRICHED:
        yield from ((link, quad.object, True) for quad in context.quads(thing, link, None, ENRICHMENT))


def _sharing(context: Context, predicate: NamedNode, other: Term, is_forward: bool) -> int:
    """How many things have this same fact."""
    if is_forward or not isinstance(other, NamedNode):
        return sum(1 for _ in islice(context.user_quads(None, predicate, other), COMMON))
    return sum(1 for _ in islice(context.user_quads(other, predicate, None), COMMON))
