"""Sentences, read through spaCy's parts of speech, noun chunks and dependencies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from threading import Lock
from typing import Any, TypeAlias

from foodkg_store.core.errors import NotTrained
from foodkg_store.linking.names.name import Name, Role

MODEL = "en_core_web_sm"
_NOUNS = ("NOUN", "PROPN")
_MODIFIERS = ("amod", "compound", "nmod")
Span: TypeAlias = tuple[int, int]
# Blocks of names are linked in several threads, and a pipeline changes its vocabulary as it reads.
_PARSING = Lock()


@dataclass(frozen=True)
class Grammar:
    """Words are known by the character at which they start."""

    nouns: frozenset[int]
    # Without their determiners.
    chunks: list[Span]
    subject: Span | None
    # A modifier and the noun that it shares with another: "solar" and "energy" in "solar and wind energy".
    shared: list[tuple[int, int]]


@cache
def _pipeline() -> Any:
    try:
        import spacy

        return spacy.load(MODEL, exclude=["ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise NotTrained(
            f"The parser is set to spaCy, which needs `pip install 'foodkg-store[spacy]'` and `python -m spacy "
            f"download {MODEL}`. Or run `foodkg names --parser builtin`."
        ) from error


def spacy_grammars(texts: Sequence[str]) -> list[Grammar | None]:
    """None for a text with no verb, which is a name: a parser trained on sentences misreads those."""
    with _PARSING:
        return [_grammar(document) for document in _pipeline().pipe(texts)]


def _grammar(document: Any) -> Grammar | None:
    # A finite verb with a subject, or an order such as "Add the rice".
    if not any(
        token.dep_ in ("nsubj", "nsubjpass") or (token.dep_, token.tag_) == ("ROOT", "VB") for token in document
    ):
        return None
    chunks, subject = [], None
    for chunk in document.noun_chunks:
        if chunk.root.pos_ in _NOUNS:
            first = next(token for token in chunk if token.pos_ not in ("DET", "PRON", "NUM") or token == chunk.root)
            chunks.append((first.idx, chunk.end_char))
            if subject is None and chunk.root.dep_ in ("nsubj", "nsubjpass"):
                subject = chunks[-1]
    shared = [
        (one.idx, token.head.idx)
        for token in document
        if token.dep_ in _MODIFIERS and token.conjuncts
        for one in (token, *token.conjuncts)
    ]
    nouns = frozenset(token.idx for token in document if token.pos_ in _NOUNS)
    return Grammar(nouns, chunks, subject or (chunks[0] if chunks else None), shared)


def as_sentence(name: Name, grammar: Grammar) -> Name:
    """A sentence names its subject, and the rest is set aside."""
    if grammar.subject is None:
        return name
    start, end = grammar.subject
    words = [replace(word, role=Role.CORE if start <= word.start < end else Role.CLAUSE) for word in name.words]
    return Name(name.text, words, [word for word in words if word.role == Role.CORE], name.is_food)
