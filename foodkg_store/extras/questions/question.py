"""A question as the words that are to be parsed, and the kind of answer that it asks for."""

import re

from foodkg_store.extras.questions import words
from foodkg_store.extras.questions.words import GRAMMAR, text_of, words_of

_IDLE = [
    r"^(hi |hello |hey |ok |so |please )*((can|could|would|will|do) you (please )?(tell|give|show|list|name|find|know)"
    r"|i (d |would )?(like|want|need|wonder)( to (know|see))?|(get|tell|show|give) me|list|a list of|find)"
    r"( me| us| out)?( a list of| the names? of)?(?= )",
    # Whoever asks "got anything without milk" wants to know what.
    r"^got\b|^(is there|(do|have) (you|we) (have|got))(?= (anything|something) )",
    r"\b(a few|listed as|worth(?= (more|less|over|under|at|\d)|$)|in the (graph|data|table|list|database)"
    r"|in total|altogether|in all|at all|on earth|in the world(?= \w))\b",
    # "Doesn't it" expects a yes, but asks the same as "does it".
    r"(?:(?<=^isn )|(?<=^aren )|(?<=^don )|(?<=^doesn ))t\b",
]
# "What do we sell" asks what the tables hold.
_OURS = re.compile(r"(?:(?<=\bwe )|(?<=\byou ))(have got|have|sell|stock|offer|carry|serve|buy|keep)\b(?!.* from)")
_AGGREGATES = {
    "count": r"(?<=\bhow )many\b|^(what (is|s) )?(the )?(total )?(number|count) of\b|^count\b",
    "average": r"\b(average|mean(?= \w))\b",
    "sum": r"\b(total|combined|sum of)\b",
}


class Question:
    def __init__(self, written: str) -> None:
        self.written, self.words = written, words_of(written)
        for pattern in _IDLE:
            self._drop(re.search(pattern, text_of(self.words)))
        if doubt := re.search(r"\b(might|could|can)(?= contain)", text_of(self.words)):
            self.words = [words_of("may")[0] if word.text == doubt[0] else word for word in self.words]
        if len(self.words) > 2 and self.text(0) in words.PREPOSITIONS and self.text(1) in words.ASKING:
            self.words = [*self.words[1:], self.words[0]]
        self.is_about_rows = self.text(0) != "where" and self._drop(_OURS.search(text_of(self.words)))
        # list, count, whether, sum or average.
        self.asks = self._take_answer_type()
        self.texts = [word.text for word in self.words]

    def _take_answer_type(self) -> str:
        if self.text(0) in words.AUXILIARIES or self._drop(re.match(r"(if|whether)\b", self.text(0))):
            return "whether"
        in_names = {word.text for word in self.words[1:] if word.is_capitalised} - GRAMMAR
        for asks, pattern in _AGGREGATES.items():
            if (found := re.search(pattern, text_of(self.words))) and in_names.isdisjoint(found[0].split()):
                # The grammar reads "how many" as it reads "which".
                self._drop(None if found[0] == "many" else found)
                return asks
        return "list"

    def _drop(self, found: re.Match[str] | None) -> bool:
        if found:
            first = found.string[: found.start()].count(" ")
            del self.words[first : first + len(found[0].split())]
        return found is not None

    def text(self, at: int) -> str:
        return self.words[at].text if 0 <= at < len(self.words) else ""

    def is_content(self, at: int) -> bool:
        return at < len(self.words) and self.words[at].text not in GRAMMAR

    def before(self, start: int) -> str:
        """The last word that is no determiner."""
        return next((text for text in reversed(self.texts[:start]) if text not in words.DETERMINERS), "")

    def is_proper(self, at: int) -> bool:
        do_capitals_tell = not self.written.isupper() and not self.written.istitle()
        return self.words[at].is_capitalised and do_capitals_tell and not self.written.lower().startswith(self.text(at))
