"""Reads names: cuts them into words, writes out their abbreviations, and gives each word its role."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from pyoxigraph import Literal

from foodkg_store.core.cache import Cache
from foodkg_store.core.context import Context, derived
from foodkg_store.core.terms import Term
from foodkg_store.linking.names.abbreviations import Expander, Expansion
from foodkg_store.linking.names.background import background
from foodkg_store.linking.names.dictionary import Dictionary, general_words
from foodkg_store.linking.names.name import Name, Role, Word
from foodkg_store.linking.names.notes import GRAMMAR, NOTES, UNITS
from foodkg_store.linking.names.roles import assign_roles
from foodkg_store.linking.names.sentences import Grammar, as_sentence, spacy_grammars
from foodkg_store.linking.names.settings import PARSERS, chosen_parser, user_abbreviations
from foodkg_store.linking.stored import load_fields
from foodkg_store.vectors.model import VECTORS, Space
from foodkg_store.vocabulary.display import name_of
from foodkg_store.vocabulary.spelling import stemmed

# A name's head comes early, and what follows this is not read.
MAX_NAME_CHARACTERS = 400
MAX_UNGUESSED_LETTERS = 4
DICTIONARY = "link_words"
# About 20 MB. Each step of an enrichment asks for the same names.
MAX_REMEMBERED = 10_000
_LETTER = r"[^\s\x00-/:-@\[-`{-\xbf\xd7\u2000-\u206f\u3000-\u3003\ufeff\uff0c]"
_TOKEN = re.compile(
    rf"""(?P<number>\d+(?:[.,/]\d+)*(?:\s?%|"|(?![^\W\d_]{{7}}))|[\xbc-\xbe])
    |(?P<sign>\bw/o\b|\bwo?/|&)
    |(?P<word>{_LETTER}+)(?:['\u2019]s\b)?
    |(?P<open>[(\[])|(?P<close>[)\]])|(?P<comma>[,;:|\t\n\u3001\uff0c]|\s[-\u2013\u2014]\s)""",
    re.VERBOSE | re.IGNORECASE,
)
_LOCANT = re.compile(r"\d(?:,\d)*-([^\W\d]+)")
_VALENCES = {"ii", "iii", "iv", "vi", "vii"}
_SIGNS = {"w/": "with", "w/o": "without", "wo/": "without", "&": "and"}


class Token(NamedTuple):
    text: str
    start: int
    end: int
    part: int
    role: Role


def tokens_of(text: str) -> list[Token]:
    tokens = []
    part = depth = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind in ("open", "close", "comma"):
            depth = max(0, depth + (kind == "open") - (kind == "close"))
            part += 1
            continue
        written = match[kind]
        word = written.lower() if written.isascii() else unicodedata.normalize("NFKC", written).lower()
        if _is_chemical(text, match):
            role = Role.CORE
        elif kind == "number":
            role = Role.QUANTITY
        else:
            role = Role.REMARK if depth else Role.CORE
        tokens.append(Token(_SIGNS.get(word, word), *match.span(), part, role))
    return tokens


def _is_chemical(text: str, token: re.Match[str]) -> bool:
    """Whether it is a locant, as in "1,4-dioxane", or an oxidation state, as in "chromium (vi)"."""
    if token.lastgroup == "number":
        after = _LOCANT.match(text, token.start())
        return after is not None and stemmed([after[1]])[0] not in UNITS | NOTES
    return token[0].lower() in _VALENCES and text[token.start() - 1 : token.end() + 1] == f"({token[0]})"


def is_terse(text: str) -> bool:
    """Capitals throughout, or commas with no space, mark a name that was squeezed into a narrow field."""
    return text.isupper() or re.search(r"[^\W\d],[^\W\d]", text) is not None


class Reader:
    def __init__(
        self, expander: Expander, abbreviations: Iterable[tuple[str, str]] = (), parser: str = PARSERS[0]
    ) -> None:
        self._dictionary = expander.dictionary
        self._expander = expander
        self._parser = parser
        self._listed: dict[tuple[str, ...], list[Expansion]] = {}
        for short, meaning in sorted(abbreviations):
            key, words = (tuple(token.text for token in tokens_of(text)) for text in (short, meaning))
            if key and words:
                self._listed.setdefault(key, []).append(expander.as_written(words))
        self._remembered: dict[bool, Cache[str, Name]] = {expand: Cache(MAX_REMEMBERED) for expand in (False, True)}
        self._sizes = sorted({len(key) for key in self._listed}, reverse=True)

    def parse(self, texts: Sequence[str], expand: bool = True) -> list[Name]:
        """As `names`, but a sentence names its subject if the user chose spaCy."""
        names = self.names(texts, expand)
        pairs = zip(names, self.grammars([name.text for name in names]), strict=True)
        return [as_sentence(name, grammar) if grammar else name for name, grammar in pairs]

    def grammars(self, texts: Sequence[str]) -> list[Grammar | None]:
        """For each text that is a sentence, what spaCy makes of it, if the user chose that parser."""
        if self._parser != "spacy":
            return [None] * len(texts)
        return spacy_grammars(["" if is_terse(text) else text for text in texts])

    def names(self, texts: Sequence[str], expand: bool = True) -> list[Name]:
        """Names are shared between callers, who must not change them. Only English ones should be expanded."""

        def read(fresh: list[str]) -> Iterator[Name]:
            for text, stems in zip(fresh, stemmed(fresh), strict=True):
                is_label = self._dictionary.is_label(stems)
                yield assign_roles(text, self.words(text, expand and not is_label), self._dictionary, is_label)

        return self._remembered[expand].get_many((text[:MAX_NAME_CHARACTERS] for text in texts), read)

    def is_english(self, word: str) -> bool:
        stem = self._dictionary.stem(word)
        return stem in background() or stem in NOTES or stem in GRAMMAR

    def words(self, text: str, expand: bool = True) -> list[Word]:
        """The words of a text of any length, written out."""
        tokens = tokens_of(text)
        terse = is_terse(text) and sum(token.role != Role.QUANTITY for token in tokens) > 1
        # Nothing bears out a guess at a few letters that stand alone, such as "bbl".
        expand = expand and (len(tokens) > 1 or len(text) > MAX_UNGUESSED_LETTERS)
        spans, options = [], []
        at = 0
        while at < len(tokens):
            token = tokens[at]
            size, expansions = self._listed_at(tokens, at)
            if not expansions and expand and token.role != Role.QUANTITY and token.text not in _VALENCES:
                expansions = self._expander.expansions(token.text, terse)
            options.append(expansions or [self._expander.as_written([token.text])])
            spans.append((token, tokens[at + size - 1].end))
            at += size
        inverted = [token.part != spans[at - 1][0].part for at, (token, _) in enumerate(spans)]
        return [
            Word(word, stem, token.start, end, token.part, token.role)
            for (token, end), expansion in zip(spans, self._expander.choose(options, inverted), strict=True)
            for word, stem in zip(expansion.words, expansion.stems, strict=True)
        ]

    def _listed_at(self, tokens: list[Token], at: int) -> tuple[int, list[Expansion]]:
        for size in self._sizes:
            key = tuple(token.text for token in tokens[at : at + size])
            if key in self._listed:
                return len(key), self._listed[key]
        return 1, []


def dictionary_of(space: Space) -> Dictionary:
    """A model of 0.2.0 holds none, so each process works it out."""
    if stored := load_fields(space.saved, DICTIONARY, Dictionary):
        return stored
    labels = space.labels
    is_own = labels.within(space.languages)
    own, foreign = (list(compress(labels.texts, wanted)) for wanted in (is_own, ~is_own))
    return Dictionary.of(own, foreign, general_words(space.tokenizer_file) if space.tokenizer_file else ())


def _expander(space: Space) -> Expander:
    return Expander(space.derived(dictionary_of))


def plain_reader(space: Space) -> Reader:
    """Without the users' abbreviations and parser."""
    return Reader(space.derived(_expander))


@derived
def reader(context: Context) -> Reader:
    return Reader(context.model(VECTORS).derived(_expander), user_abbreviations(context), chosen_parser(context))


def parse_names(context: Context, texts: Sequence[str]) -> list[Name]:
    return reader(context).parse(texts)


def grammars_of(context: Context, texts: Sequence[str]) -> list[Grammar | None]:
    return reader(context).grammars(texts)


def texts_of(context: Context, things: Sequence[Term]) -> list[Literal]:
    """A text itself, or the name of a resource; empty where it has none."""
    languages = context.model(VECTORS).languages
    return [name_of(context, thing, languages) or Literal("") for thing in things]


def clean(context: Context, things: Sequence[Term]) -> list[str | None]:
    return [name.cleaned or None for name in parse_names(context, [text.value for text in texts_of(context, things)])]
