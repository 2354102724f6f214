"""What users tell the product about their names. It is stored in the graph, so that every kind of call obeys it."""

from pyoxigraph import Literal, Triple

from foodkg_store.core.context import Context, derived
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import iri

ABBREVIATION = "foodkg:abbreviation"
STANDS_FOR = "foodkg:standsFor"
SETTINGS, PARSER = "foodkg:settings", "foodkg:parser"
PARSERS = ("builtin", "spacy")


@derived
def user_abbreviations(context: Context) -> set[tuple[str, str]]:
    """Pairs of an abbreviation and what it stands for, from any graph."""
    return {
        (quad.object.value, meaning.value)
        for quad in context.quads(None, iri(ABBREVIATION), None)
        if not isinstance(quad.subject, Triple)
        for _, _, meaning, _ in context.quads(quad.subject, iri(STANDS_FOR), None)
        if isinstance(quad.object, Literal) and isinstance(meaning, Literal)
    }


@derived
def chosen_parser(context: Context) -> str:
    values = (quad.object for quad in context.quads(iri(SETTINGS), iri(PARSER), None))
    chosen = sorted({value.value.lower() if isinstance(value, Literal) else str(value) for value in values})
    if len(chosen) > 1 or not set(chosen) <= set(PARSERS):
        raise BadInput(
            f"The graph sets {PARSER} to {' and '.join(chosen)}; it takes one of {', '.join(PARSERS)}. "
            "Run `foodkg names --parser builtin`."
        )
    return chosen[0] if chosen else PARSERS[0]
