"""The graph as questions need it: its hierarchy, what each predicate holds, and the denotations of forms."""

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from pyoxigraph import BlankNode, NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import ENRICHMENT, FOODKG, GraphName, iri, user_graphs
from foodkg_store.extras.questions.forms import And, Compare, Extreme, Form, Join, Nodes, Or, Step, Things
from foodkg_store.numeric.paths.graph import Flags, fact_graph, numbers
from foodkg_store.numeric.paths.relation_paths import USUAL_SHARE, RelationPaths
from foodkg_store.vocabulary.bulk import UserGraphs, literal_parts
from foodkg_store.vocabulary.links import DOWNWARD, UPWARD
from foodkg_store.vocabulary.statements import ENRICHED, statements_of
from foodkg_store.vocabulary.wording import is_note

SAMPLED_VALUES = 200
# A predicate holds a kind of value if this share of its values are such.
MOSTLY = 0.7
# So many words without a comma are prose, and no name or list; so are fewer, in a text that ends as a sentence.
PROSE_WORDS = 7
# In all cached denotations together; a form itself weighs as much as some nodes.
MAX_CACHED_NODES, NODES_PER_FORM = 2_000_000, 200
_RELATED = str(iri("skos:related"))
_ZERO = re.compile(r'"?[0.]+("|$)')
_KINDS = {
    "date": re.compile(r"(1[5-9]|20)\d\d(-\d\d.*)?"),
    "number": re.compile(r"[-+]?\d*\.?\d+(e[-+]?\d+)?", re.IGNORECASE),
    "flag": re.compile("true|false|yes|no|y|n", re.IGNORECASE),
    "prose": re.compile(rf"(?s).*?([^\s,;]+ +){{{PROSE_WORDS}}}.*|.*?([^\s,;]+ +){{4}}.*[.!?]"),
}


class Index:
    """It is read once for each state of the store."""

    def __init__(self, context: Context) -> None:
        self.store, self.statements = context.store, statements_of(context)
        self.cells, self.predicates = self.statements.cells, self.statements.predicates
        edges = fact_graph(len(self.cells), self.statements.triples, np.zeros(len(self.predicates), bool))
        self.graph = RelationPaths(edges, 2 * len(self.predicates))
        self.holders, self._usual = cache(self._holders), lru_cache(1024)(self._usual_relations)
        bounds = LRUCache[Form, Nodes | None](MAX_CACHED_NODES, lambda nodes: NODES_PER_FORM + len(nodes or ()))
        self._bound = cached(bounds, lock=Lock())(self._upper_bound)
        self.paths_from, self.graphs_holding = lru_cache(256)(self.graph.paths_from), cache(self._graphs_holding)
        self.typing, self.linking = self.step("rdf:type"), self.step(*(link.value for link in ENRICHED))
        self.broader = self.step(*UPWARD) | self.step(*DOWNWARD).back
        self.upward = self.broader | self.typing
        self.kind_of = self.upward | self.linking
        in_thesaurus = self.step("skos:broader", "skos:narrower")
        self.concepts = self.holders(in_thesaurus | in_thesaurus.back)
        self.kinds = [self._kind(step) for step in Step.along(range(len(self.predicates)))]
        # For each predicate, its step from the subject.
        self.forward = self._with_inverses()
        # The rows of tables, and whatever else was enriched: their names are descriptions rather than labels.
        columns = Step.along(at for at, name in enumerate(self.predicates) if name.startswith(f"{FOODKG}column:"))
        enriched = self.store.quads_for_pattern(None, iri("foodkg:outcome"), None, ENRICHMENT)
        self.rows = self.holders(columns) | self.nodes_of(quad.subject for quad in enriched)

    # Predicates

    def step(self, *names: str) -> Step:
        wanted = {iri(name).value for name in names}
        return Step.along(at for at, name in enumerate(self.predicates) if name in wanted)

    def step_to(self, *kinds: str) -> Step:
        return Step.along(at for at, kind in enumerate(self.kinds) if kind in kinds)

    def _graphs_holding(self, predicate: NamedNode) -> list[GraphName]:
        usable = sorted((one for one in user_graphs(self.store) if not isinstance(one, BlankNode)), key=str)
        graphs: list[GraphName] = [*usable, ENRICHMENT] if predicate in ENRICHED else [*usable]
        return [graph for graph in graphs if next(self.store.quads_for_pattern(None, predicate, None, graph), None)]

    def _with_inverses(self) -> list[Step]:
        pattern = "{ ?p owl:inverseOf|^owl:inverseOf ?q } UNION { ?p a owl:SymmetricProperty BIND(?p AS ?q) }"
        declared = zip(*UserGraphs(self.store).columns("?p ?q", pattern), strict=True)
        steps = {f"<{name}>": Step.along([at]) for at, name in enumerate(self.predicates)}
        found = dict(steps)
        for one, other in sorted({*declared, (_RELATED, _RELATED)}):
            if one in steps and other in steps:
                found[one] |= steps[other].back
        return list(found.values())

    def _kind(self, step: Step) -> str:
        """What its values are: thing, date, number, flag, prose or text."""
        values = self.graph.starts(*step.back.relations)
        cells = [self.cells[node] for node in values[:: len(values) // SAMPLED_VALUES + 1]]
        texts = [literal_parts(cell)[0] for cell in cells if cell[0] not in "<_"]
        if is_note(self.predicates[step.predicate]):
            return "prose"
        if len(texts) <= len(cells) / 2:
            return "thing"
        shares = {kind: sum(bool(form.fullmatch(text)) for text in texts) / len(texts) for kind, form in _KINDS.items()}
        return next((kind for kind, share in shares.items() if share >= MOSTLY), "text")

    def leads_to(self, step: Step) -> str:
        return "thing" if step.is_backward else self.kinds[step.predicate]

    def is_ordered(self, step: Step) -> bool:
        return self.leads_to(step) in ("number", "date")

    def is_functional(self, step: Step) -> bool:
        """Whether the step never leads from one thing to two."""
        return bool((self.statements.triples[:, 1] == step.predicate).sum() == len(self.holders(step)))

    def is_restricted(self, step: Step) -> bool:
        return self.predicates[step.predicate] in self.statements.restricted

    def has_zero(self, step: Step) -> bool:
        return any(_ZERO.match(self.cells[node]) for node in self.holders(step.back))

    def holds_names(self, predicate: int) -> bool:
        """Whether its values are their subjects' labels."""
        facts = self.statements.triples[self.statements.triples[:, 1] == predicate][:20].tolist()
        is_text = self.kinds[predicate] in ("text", "prose")
        return is_text and all((self.cells[s], literal_parts(self.cells[o])[0]) in self._labels for s, _, o in facts)

    @cached_property
    def _labels(self) -> set[tuple[str, str]]:
        return set(self.statements.labels)

    # Nodes

    def nodes_of(self, terms: Iterable[object]) -> Nodes:
        return frozenset(self.statements.rows[cell] for cell in map(str, terms) if cell in self.statements.rows)

    def iris(self, nodes: Nodes) -> Nodes:
        return frozenset(node for node in nodes if self.cells[node][0] == "<")

    def _holders(self, step: Step) -> Nodes:
        return frozenset(node for relation in step.relations for node in self.graph.starts(relation).tolist())

    def follow(self, nodes: Nodes, step: Step) -> Nodes:
        reached: Nodes = frozenset()
        while starts := nodes & self.holders(step):
            ends = (self.graph.follow(numbers(list(starts)), relation).tolist() for relation in step.relations)
            nodes = frozenset().union(*ends) - reached
            reached |= nodes
            if not step.is_repeated:
                break
        return reached

    def below(self, nodes: Nodes) -> Nodes:
        return self.follow(nodes, self.upward.back.repeated)

    def _relations_of(self, nodes: Nodes) -> Flags:
        return self.graph.relations_of(numbers(list(nodes)))

    # Forms

    def _upper_bound(self, form: Form) -> Nodes | None:
        """None for all nodes."""
        match form:
            case Things(_, nodes, classes, only_instances):
                below = self.below(classes)
                return nodes | (self.follow(classes | below, self.typing.back) if only_instances else below)
            case Join(step, start):
                starts = self._bound(start)
                return self.holders(step.back) if starts is None else self.follow(starts, step)
            case Compare(measure) | Extreme(measure) if measure.counted is None:
                return self.holders(measure.step)
            case And(parts) if bounded := list(filter(self.is_bounded, parts)):
                return frozenset.intersection(*map(self.denotation, bounded))
            case Or(parts) if all(map(self.is_bounded, parts)):
                return frozenset().union(*map(self.denotation, parts))
        return None

    def is_bounded(self, form: Form) -> bool:
        return self._bound(form) is not None

    def denotation(self, form: Form) -> Nodes:
        """The members, were there no negation and no test of a value. That is enough to judge a parse."""
        nodes = self._bound(form)
        return self._all_nodes if nodes is None else nodes

    @cached_property
    def _all_nodes(self) -> Nodes:
        return frozenset(range(len(self.cells)))

    def is_empty(self, form: Form) -> bool:
        return self._bound(form) == frozenset()

    def has(self, form: Form, step: Step) -> bool:
        """Whether some member has the step. `are_rows` and `are_concepts` also speak of some."""
        return not self.denotation(form).isdisjoint(self.holders(step))

    def are_rows(self, form: Form) -> bool:
        return not self.denotation(form).isdisjoint(self.rows)

    def are_concepts(self, form: Form) -> bool:
        return not self.denotation(form).isdisjoint(self.concepts)

    def are_values(self, form: Form) -> bool:
        """Whether there are members, and all are literals."""
        return not self.is_empty(form) and all(self.cells[node][0] != "<" for node in self.denotation(form))

    def is_countable(self, form: Form) -> bool:
        """Whether there is more to count than one thing or one row."""
        if rows := self.denotation(form) & self.rows:
            return len(rows) > 1
        return len(self.denotation(form)) > 1 or (isinstance(form, Things) and bool(form.classes))

    def steps_from(self, form: Form) -> Step:
        return Step(tuple(np.flatnonzero(self._relations_of(self._bound(form) or frozenset())).tolist()))

    def could_have(self, form: Form, step: Step) -> bool:
        """Whether things of this sort have the step, though these may not."""
        return not self.is_bounded(form) or self.has(form, step) or any(self._usual(form)[list(step.relations)])

    def _usual_relations(self, form: Form) -> Flags:
        nodes = self.denotation(form)
        if not nodes and isinstance(form, Join):
            return self._relations_of(self.holders(form.step.back))
        if not nodes and isinstance(form, And | Or):
            return np.asarray(np.all([self._usual(part) for part in form.parts if self.is_bounded(part)], axis=0))
        if self.are_concepts(form):
            return self._relations_of(self.concepts)
        if not nodes or self.has(form, self.upward):
            classes = self.follow(nodes, self.typing) or nodes
            return self._relations_of(self.below(classes | self.follow(classes, self.broader.repeated)))
        own = self.graph.relations_of(numbers([min(nodes)]))
        return np.asarray(self.graph.cooccurrence[own].min(axis=0, initial=1) > USUAL_SHARE)
