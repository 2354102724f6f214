"""Paraphrases a query in English, so that the user can check how the question was read."""

from foodkg_store.extras.questions import forms
from foodkg_store.extras.questions.forms import And, Anything, Compare, Extreme, Form, Join, Not, Or, Step, Things
from foodkg_store.extras.questions.lexicon import Lexicon
from foodkg_store.extras.questions.words import words_of
from foodkg_store.vocabulary.wording import denied, listed

_OPERATORS = {"<": "under", "<=": "at most", "=": "exactly", "!=": "other than", ">=": "at least", ">": "over"}
_LEADS = {"list": "", "count": "the number of ", "sum": "the sum of ", "average": "the average of "}


class Paraphraser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._index, self._lexicon = lexicon.index, lexicon

    def query(self, query: forms.Query) -> str:
        """What is asked for, as a noun phrase or a "whether" clause."""
        match query.asks, query.form.conjuncts:
            case "whether not", parts:
                # The query looks for an exception: the subject, then the denied claim.
                at = max(at for at, part in enumerate(parts) if isinstance(part, Not))
                return f"whether {self._noun(And.of(*parts[:at]), 'every')} {self._verb(parts[at], is_denied=True)}"
            case "whether", (Things(name), *claims) if claims:
                return f"whether {name} {listed([self._verb(claim) for claim in claims])}"
            case "whether", _:
                return f"whether there is {self._noun(query.form)}"
        return _LEADS[query.asks] + self._noun(query.form, "every")

    def _noun(self, form: Form, determiner: str = "any") -> str:
        match form:
            case Things(name, _, classes) if not classes or determiner == "any":
                return name
            case Anything():
                return "something"
            case Or(parts) if not all(isinstance(part, Join) and self._is_of_subjects(part.step) for part in parts):
                return listed([self._noun(part, determiner) for part in parts], "or")
            case Join(step, start) if not self._is_of_subjects(step) and not isinstance(start, Anything):
                role = self._role(step)
                return f"the {role} of {self._noun(start)}" if role else f"what {self._relative(form)}"
        shown = _shown(form)
        if len(shown) == 1 and shown[0] is not form:
            return self._noun(shown[0], determiner)
        head = next((part for part in shown if self._head(part)), None)
        determiner = "the" if any(isinstance(part, Extreme) for part in shown) else determiner
        thing = "the thing" if determiner == "the" else f"{determiner}thing"
        noun = f"{determiner} {self._head(head)}" if head else thing
        said = [self._relative(part) for part in shown if part is not head]
        return f"{noun} that {listed(said)}" if said else noun

    def _head(self, form: Form) -> str | None:
        match form:
            case Things(name):
                return f"one of the {name}" if any(word.is_plural for word in words_of(name)[-1:]) else name
            case Join(_, Anything(name)) if name != "thing":
                return name
            case Join(step, Anything()) if not self._is_of_subjects(step):
                return self._role(step)
            case Or(parts) if all(isinstance(part, Things) for part in parts):
                return self._noun(form)
        return None

    def _relative(self, form: Form) -> str:
        """What follows "that"."""
        if isinstance(form, Join) and not self._is_of_subjects(form.step) and not self._role(form.step):
            return f"{self._noun(form.start)} {self._phrase(form.step)}"
        return self._verb(form)

    def _verb(self, form: Form, is_denied: bool = False) -> str:
        match form:
            case Not(part):
                return self._verb(part, not is_denied)
            case And():
                return listed([self._verb(part, is_denied) for part in _shown(form)], "or" if is_denied else "and")
            case Or(parts):
                said = [self._verb(part, is_denied) for part in parts]
                return listed(said) if is_denied or len(said) == 1 else f"either {listed(said, 'or')}"
            case Join(step, start) if start == self._lexicon.truths:
                text = f"is {self._measure(step)}"
            case Join(step, Anything()) if self._is_of_subjects(step) and self._role(step.back):
                text = f"has some {self._role(step.back)}"
            case Join(step, start) if self._is_of_subjects(step):
                text = f"{self._phrase(step.back)} {self._noun(start)}"
            case Join(step, Anything()):
                role = self._role(step)
                text = f"is the {role} of something" if role else f"is what {self._relative(form)}"
            case Compare(measure, operator, bound):
                limit = bound if isinstance(bound, str) else f"that of {self._noun(bound, 'every')}"
                text = f"has its {self._measure(*measure)} {_OPERATORS[operator]} {limit}"
            case Extreme(measure, is_highest, count):
                rank = f"{'highest' if is_highest else 'lowest'} by {self._measure(*measure)}"
                text = f"ranks {rank}" if count == 1 else f"is among the {count} that rank {rank}"
            case Things("row"):
                text = "is a row"
            case Things(name, _, classes) if classes:
                text = f"is a kind of {name}"
            case _:
                text = f"is {self._noun(form)}"
        return denied(text) if is_denied else text

    def _measure(self, step: Step, counted: Form | None = None) -> str:
        step = step.back if self._is_of_subjects(step) else step
        name = self._role(step) or f"“{self._phrase(step).removeprefix('is ')}”"
        if counted is None:
            return name
        return f"count of {name}" if isinstance(counted, Anything) else f"count of {name} with {self._noun(counted)}"

    def _is_of_subjects(self, step: Step) -> bool:
        """Whether the step leads to the subjects of its predicate. The hierarchy is always told from below."""
        return step.back in self._index.upward or (step.is_backward and step not in self._index.upward)

    def _phrase(self, step: Step) -> str:
        phrase = "is a kind of" if step in self._index.broader else self._lexicon.verb_phrases[step.predicate]
        return "contains" if step in self._lexicon.contains and phrase.startswith("has the ") else phrase

    def _role(self, step: Step) -> str | None:
        phrase = self._phrase(step)
        return phrase.removeprefix("has the ") if phrase.startswith("has the ") else None


def _shown(form: Form) -> list[Form]:
    """Without the conjuncts that another implies, or that only keep the answers to what is described."""
    joins = [part for part in form.conjuncts if isinstance(part, Join)]
    domains = [one for one in joins if isinstance(one.start, Anything) and one.start.name == "thing"]
    implied = Step.union(step for part in form.conjuncts if part not in domains for step in part.steps)
    names = {one.start.name for one in form.subforms if isinstance(one, Join) and isinstance(one.start, Things)}

    def is_idle(part: Form) -> bool:
        is_exception = isinstance(part, Not) and isinstance(part.part, Things) and part.part.name in names
        return is_exception or (part in domains and part.steps[0] in implied)

    return [part for part in form.conjuncts if not is_idle(part)] or list(form.conjuncts)
