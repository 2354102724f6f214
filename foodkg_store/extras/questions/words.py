"""A question as words, and the closed classes of English."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from foodkg_store.vocabulary.spelling import folded, stemmed


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = _set("is are was were be been being s re isn aren wasn weren")
DO = _set("do does did don doesn didn can could would")
HAVE = _set("has have had having got hasn haven")
AUXILIARIES = BE | DO | HAVE
DETERMINERS = _set("a an the any some all every each our my your its their his her this these those")
RELATIVES = _set("that which who whom whose")
ASKING = _set("what whats which who whom whose when where how")
PREPOSITIONS = _set("of in inside within into on at to for from by with as among")
SPEAKERS = _set("i we you")
# These ask for the other things that have something in common with the one named.
SHARING = _set("together also co other else")
_COURTESIES = _set("please thanks tell give list listed show find name me us know want like there it them they he she")
_EMPHASES = _set("both either different various currently now exactly still available recorded known here")
# What may stand between the parts of a reading. Any other word must be one of its parts.
FILLERS = AUXILIARIES | DETERMINERS | RELATIVES | ASKING | SPEAKERS | SHARING | _COURTESIES | _EMPHASES
JOINERS = _set("and but or nor")
NEGATIONS = _set(
    "not t no never neither cannot non without except excluding outside free lack lacks lacking nothing nobody none"
)
GRAMMAR = FILLERS | PREPOSITIONS | JOINERS | {"than", "many", "much", "same", "called", "named"}
NOBODY = _set("nothing nobody none")
SOMETHING = _set(
    "thing one item stuff concept entity person people anything everything something anyone anybody someone somebody"
    " anywhere somewhere"
)
ROWS = _set("row item product entry record line article good")

_IRREGULAR = (
    "bear bore born; begin began begun; breed bred; bring brought; build built; buy bought; catch caught; choose chose"
    " chosen; come came; draw drew drawn; drink drank drunk; eat ate eaten; feed fed; freeze froze frozen; get got;"
    " give gave given; go goes went gone; grow grew grown; have has had; hold held; keep kept; know knew known;"
    " lead led; make made; pay paid; run ran; sell sold; send sent; sing sang sung; speak spoke spoken;"
    " take took taken; teach taught; win won; write wrote written"
)
_BASES = {form: forms.split()[0] for forms in _IRREGULAR.split(";") for form in forms.split()[1:]}
_SYMBOLS = {">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", ">": "over", "<": "under"}
_SYMBOLS |= {"w/o": "without"}
_SYMBOL = re.compile("|".join(_SYMBOLS))
_NUMBER = re.compile(r"\(?[$£€]?(\d{4}-\d\d-\d\d|-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)[%$£€]?[?!.,)]*")
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class Word(NamedTuple):
    text: str
    # The same for the singular and the plural.
    stem: str
    # The same for a verb's forms and the nouns made from it: "operates", "operator".
    root: str
    is_capitalised: bool = False
    # The digits, if it is a number or a date.
    number: str = ""
    has_comma: bool = False

    @property
    def bare(self) -> "Word":
        return self._replace(is_capitalised=False, has_comma=False)

    @property
    def is_participle(self) -> bool:
        is_regular = self.text.endswith("ed") and not self.text.endswith("eed")
        return is_regular or self.text in ("found", "run") or (self.text in _BASES and self.text not in HAVE)

    @property
    def is_plural(self) -> bool:
        return self.text.endswith("s") and self.text != self.stem

    @property
    def is_derived(self) -> bool:
        return self.stem.endswith(("er", "or", "ion"))

    @property
    def is_agent(self) -> bool:
        """The "producer of" a thing produces it, whereas the "pest of" a thing is had by it."""
        return self.stem.endswith(("er", "or"))


def _root(text: str, stem: str) -> str:
    root = _BASES.get(text, stem)
    for ending in (
        r"(?<=\w\w[^e])ed|(?<=\w\w\w)ing|(?<=^us)(ed|ing)",
        r"(?<=\w\w\w)(er|or|ion)",
        r"(?<=\w\w)e",
        r"(?<=(\w))\1",
    ):
        root = re.sub(f"(?:{ending})$", "", root)
    # A "note" is no "not".
    return f"{root}e" if root in ("not", "non") and root != text else re.sub("i$", "y", root)


@lru_cache(1 << 16)
def _words_in(chunk: str) -> tuple[Word, ...]:
    texts, stems, is_capitalised = folded([chunk])[0], stemmed([chunk])[0], any(map(str.isupper, chunk))
    if number := _NUMBER.fullmatch(chunk):
        return (Word(chunk.strip("()?!.,"), stems, stems, number=number[1].replace(",", "")),)
    words = [
        Word(text, stem, _root(text, stem), is_capitalised, str(_NUMERALS.index(text)) if text in _NUMERALS else "")
        for text, stem in zip(texts.split(), stems.split(), strict=True)
    ]
    return (*words[:-1], *(last._replace(has_comma=chunk.endswith(",")) for last in words[-1:]))


def words_of(text: str) -> list[Word]:
    spelled_out = _SYMBOL.sub(lambda symbol: f" {_SYMBOLS[symbol[0]]} ", text)
    return [word for chunk in spelled_out.split() for word in _words_in(chunk)]


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def key_of(words: Sequence[Word]) -> str:
    return " ".join(word.stem for word in words)


def runs(words: Sequence[Word], longest: int) -> Iterator[tuple[int, int, str]]:
    """The start, end and text of each n-gram."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + longest, len(words)) + 1):
            yield start, end, text_of(words[start:end])
