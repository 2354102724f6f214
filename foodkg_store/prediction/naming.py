"""The names of predicates, and the way from a text to the resource that bears it."""

from collections import Counter
from collections.abc import Sequence

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term, iri, local_name, prefixed_name
from foodkg_store.vocabulary.current import current_labels
from foodkg_store.vocabulary.display import languages_of
from foodkg_store.vocabulary.labels import LABEL_PROPERTIES
from foodkg_store.vocabulary.live import NAME_PROPERTIES
from foodkg_store.vocabulary.wording import predicate_name

_NAMING = {iri(name) for name in (*LABEL_PROPERTIES, *NAME_PROPERTIES)}


def predicate_words(context: Context, predicate: NamedNode) -> str:
    return "is a" if predicate == iri("rdf:type") else predicate_name(context, predicate)


def short_names(predicates: Sequence[str]) -> list[str]:
    """For reports: a prefixed name, or the last segment, or where that is not unique, the IRI."""

    def short(name: str) -> str:
        return prefixed_name(name) or local_name(name.rstrip("/#:"))

    uses = Counter(map(short, predicates))
    return [short(name) if uses[short(name)] == 1 else name for name in predicates]


def resources_named(context: Context, things: Sequence[Term]) -> list[Term]:
    """Each thing itself, but for a text that is a label, the resource that bears it."""
    texts = [thing for thing in dict.fromkeys(things) if isinstance(thing, Literal)]
    found: dict[Term, Term] = {}
    for text, concepts in zip(texts, current_labels(context).named(texts) if texts else [], strict=True):
        found[text] = NamedNode(concepts[0]) if concepts else _bearer(context, text) or text
    return [found.get(thing, thing) for thing in things]


def _bearer(context: Context, text: Literal) -> NamedNode | None:
    """A resource that is no concept, and has this very label."""
    forms = [text, *(Literal(text.value, language=tag) for tag in languages_of(context))]
    quads = (quad for form in forms for quad in context.user_quads(None, None, form))
    bearers = [quad.subject for quad in quads if quad.predicate in _NAMING and isinstance(quad.subject, NamedNode)]
    return min(bearers, key=str, default=None)
