"""The grammar's categories, and the costs of its assumptions. A cost times a condition is paid where that holds."""

from typing import NamedTuple, TypeAlias

from foodkg_store.extras.questions.forms import Form, Measure, Step
from foodkg_store.extras.questions.names import Named

# The costs are set by hand. Each leaf costs, so that a long name wins over its words.
LEAF = 1.5
# That the graph has no such fact. It is less than a synonym, so that a missing fact is not replaced by a like one. A
# thesaurus lacks most facts, so there it is likelier that another relation is meant.
EMPTY, EMPTY_IN_THESAURUS = 0.6, 1.3
# A synonym, what a loose one adds, a word that only the encoder finds alike, and a word of a name that is not said.
SYNONYM, LOOSE, ALIKE, UNSAID_WORD = 0.7, 0.5, 1.0, 0.7
# A relation that no word names, a rare construction, and a last preposition that no verb or noun claims.
UNSAID_RELATION, UNLIKELY, STRANDED = 2.5, 0.4, 1.0


class Noun(NamedTuple):
    form: Form
    # Set while it is a bare name.
    named: Named | None = None
    # Whether it is a sortal: a class of things, which a clause may narrow.
    is_sort: bool = False
    # Set for a relational noun, such as "supplier": the step from such a thing to what it is the supplier of.
    role: Step | None = None
    # "Eggs or milk" has two conjuncts and a conjunction.
    conjuncts: tuple["Noun", ...] = ()
    conjunction: str = ""
    is_negated: bool = False
    is_narrowed: bool = False
    is_plural: bool = False
    # As in "the *same supplier* as".
    is_shared: bool = False
    # "What price is it" is a whole question, and no part of another.
    is_whole: bool = False

    @property
    def is_named_class(self) -> bool:
        return self.is_sort and self.named is not None


class Clause(NamedTuple):
    """What is said of the missing thing: "contains eggs", "in Kenya", "cheaper than cod"."""

    form: Form
    # Whether it may stand before its noun.
    is_adjective: bool = False
    starts_with_preposition: bool = False
    # Whether a verb before it adds nothing: "has *salt as an ingredient*".
    is_attribute: bool = False


class Relation(NamedTuple):
    # From the verb's subject, or from what the noun names, to the other end.
    step: Step
    # verb, preposition, have, mention, noun, or "noun of".
    use: str
    is_negated: bool = False
    # Whether the answers have something in common with the thing named: "acted *together* with".
    is_shared: bool = False
    # The word before a noun: "what", "with", "whose" or another. For "have", its own wording.
    after: str = ""
    # What the noun names is one of these, as in "parent *company*".
    sort: Form | None = None
    is_kind: bool = False
    # Whether a vague "has" stands for it.
    is_guess: bool = False


class Degree(NamedTuple):
    """A comparison or a superlative, which may still lack its measure or its bound."""

    # <, <=, =, >=, >, max or min.
    operator: str
    measure: Measure | None = None
    # Two for "between"; for a superlative, how many are wanted.
    bounds: tuple[str | Form, ...] = ()
    # "More than two *towns*" awaits the verb whose objects are counted.
    counted: Form | None = None
    follows_be: bool = False
    # Whether it may stand before its noun.
    may_lead: bool = True
    # Whether no word has named its measure yet.
    is_guess: bool = False

    @property
    def is_superlative(self) -> bool:
        return self.operator in ("max", "min")


class Negation(NamedTuple):
    word: str


Constituent: TypeAlias = Noun | Clause | Relation | Degree | Negation


class Span(NamedTuple):
    """An entry of the chart."""

    start: int
    end: int
    part: Constituent
    cost: float

    @property
    def positions(self) -> set[int]:
        return set(range(self.start, self.end))
