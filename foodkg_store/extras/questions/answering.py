"""Runs the one query for a question that stands out, or says why there is none."""

import re
from difflib import get_close_matches
from functools import cache, partial
from itertools import groupby
from math import exp

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.extras.questions.asking import MAX_QUESTION_CHARACTERS, MAX_QUESTION_WORDS, Reply
from foodkg_store.extras.questions.english import Paraphraser
from foodkg_store.extras.questions.forms import Not, Query, Things
from foodkg_store.extras.questions.inference import Inference
from foodkg_store.extras.questions.learned import PathRanker
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.model import QUESTIONS
from foodkg_store.extras.questions.parser import Parse, Parser
from foodkg_store.extras.questions.sparql import execute
from foodkg_store.extras.questions.texts import Texts
from foodkg_store.extras.questions.words import Word, text_of, words_of
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.wording import listed, sentence

# A query that costs less than this much more than the best is its rival, and must give the same answers.
MARGIN = 0.15
MAX_RIVALS = 4
SHORTEST_RESPELT, SPELT_ALIKE = 5, 0.84
_DEMONYM = re.compile("(ish|ese|an|ch|ic|ek|i)$")
_BRITISH = re.compile(r"\w{3}(is(e|ed|er|ation)|our)s?$")
# What a query answers when its pattern matches nothing.
_NOTHING = {"count": "0", "whether": "false", "whether not": "true"}


class Answerer:
    def __init__(self, context: Context) -> None:
        self.lexicon = lexicon = Lexicon(context)
        self._index, self._label = lexicon.index, cache(partial(display_name, context))
        self._parser, self._inference, self._english = Parser(lexicon), Inference(lexicon), Paraphraser(lexicon)
        self._ranker = PathRanker(weights, lexicon) if (weights := context.models.get(QUESTIONS)) else None
        self._texts = Texts(context, lexicon)

    def answer(self, question: str) -> Reply:
        if len(question) > MAX_QUESTION_CHARACTERS or len(words := words_of(question)) > MAX_QUESTION_WORDS:
            limits = f"{MAX_QUESTION_CHARACTERS:,} characters and {MAX_QUESTION_WORDS} words"
            return Reply(question, reason=f"A question may have {limits} at most.")
        reply = self._from_facts(question)
        return reply if reply.answers else Reply(question, reason=reply.reason, from_texts=self._texts.quotes(words))

    def _from_facts(self, question: str) -> Reply:
        taught = self._ranker.best(question) if self._ranker else None
        if taught and (taught.is_familiar or not self._parser.parse(question).queries):
            return self._run(question, [taught.query], taught.confidence)
        parse = self._parser.parse(question)
        if (respelt := self._respelt(parse)) != question and (again := self._parser.parse(respelt)).queries:
            parse = again
        if not parse.queries:
            return Reply(question, reason=_why_not(parse))
        _, least = parse.queries[0]
        share = 1 / sum(exp(2 * (least - cost)) for _, cost in parse.queries)
        return self._run(question, [one for one, cost in parse.queries[:MAX_RIVALS] if cost < least + MARGIN], share)

    def _run(self, question: str, rivals: list[Query], confidence: float) -> Reply:
        results = [(query, *execute(self._index, self._inference.completed(query))) for query in rivals]
        # Of queries that cost the same, one that finds nothing is no rival to one that does.
        found = [(query, sparql, terms) for query, sparql, terms in results if _is_found(query, terms)]
        query, sparql, terms = (found or results)[0]
        reading, is_polar = self._english.query(query), query.asks.startswith("whether")
        if rival := next((other for other, _, others in found if set(others) != set(terms)), None):
            return Reply(question, reason=f"It may ask for {reading}, or for {self._english.query(rival)}.")
        if not terms or (query.asks == "count" and not found and self._index.is_empty(query.form)):
            return Reply(question, reason=f"The graph holds nothing for {reading}: none recorded.")
        denied = [one.part for one in query.form.subforms if isinstance(one, Not)]
        if is_polar and not found:
            if self._is_open(query):
                return Reply(question, reason=f"The graph does not settle {reading}: none recorded for certain.")
            reading += ": none recorded"
        elif not is_polar and any(not isinstance(one, Things) for one in denied):
            reading += " (“not” means none recorded)"
        answers, reason = [term.value for term in terms], sentence(f"{'Check' if is_polar else 'Find'} {reading}")
        return Reply(question, answers, list(map(self._label, terms)), sparql, reason, round(confidence, 3))

    def _is_open(self, query: Query) -> bool:
        """Whether a thing may hold what it is not recorded to: a note hints at it, or a thesaurus lists just a few."""
        senses, making = self.lexicon.senses_of("contain"), self.lexicon.relation("making_from")
        steps = {sense.step for sense in senses if not sense.is_noun and sense.step not in making}
        if any(self._index.are_concepts(step.domain) for step in steps.intersection(query.form.steps)):
            return True
        wary = self._inference.completed(query, is_wary=True)
        return query.asks == "whether" and _is_found(wary, execute(self._index, wary)[1])

    def _respelt(self, parse: Parse) -> str:
        text = parse.question.written
        for word in (parse.question.words[at] for at in parse.unknown):
            if like := self._nearest_word(word):
                text = re.sub(rf"\b{re.escape(word.text)}\b", like, text, flags=re.IGNORECASE)
        return text

    def _nearest_word(self, word: Word) -> str | None:
        """The place of a demonym; or, for what is no English, a word of some name that is spelt nearly so."""
        names, meanings = self.lexicon.names, self.lexicon.meanings
        if word.is_capitalised and _DEMONYM.search(word.text):
            places = map(names.name, self._index.holders(self.lexicon.relation("originating", "locating").back))
            return meanings.nearest_name(word.text, [one for one in places if one.startswith(word.text[0])])
        if len(word.text) >= SHORTEST_RESPELT and (_BRITISH.search(word.text) or not meanings.is_english(word.text)):
            stems = [stem for stem in names.by_stem if stem[0] == word.stem[0]]
            return next(iter(get_close_matches(word.stem, stems, 1, SPELT_ALIKE)), None)
        return None


def answerer_of(context: Context) -> Answerer:
    return context.cached("answerer", lambda: Answerer(context))


def _is_found(query: Query, terms: list[NamedNode | Literal]) -> bool:
    return bool(terms) and terms[0].value != _NOTHING.get(query.asks)


def _why_not(parse: Parse) -> str:
    words, positions = parse.question.words, parse.unknown or parse.unplaced
    runs = groupby(range(len(words)), positions.__contains__)
    quoted = [f"“{text_of([words[at] for at in run])}”" for is_at_fault, run in runs if is_at_fault]
    if parse.unknown:
        return f"Nothing in the graph fits {listed(quoted, 'or')}."
    if quoted:
        return f"Nothing in the graph ties {listed(quoted)} to the rest of the question."
    if words:
        return f"The graph has nothing of the kind that “{words[0].text}” asks for here."
    return "The question names nothing that the graph has facts about."
