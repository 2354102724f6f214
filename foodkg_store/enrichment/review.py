"""The review queue. A question is a name's link, its class in one scheme, or one predicted relation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.core.changes import journalled_pattern, pattern
from foodkg_store.core.context import Context, Previous, derived
from foodkg_store.decisions.decision import BETWEEN_ROWS, DECISIONS, LINK, SINGLE_VALUED, Decision, Verdict
from foodkg_store.decisions.stored import standing_decisions
from foodkg_store.enrichment.options import ReviewOptions
from foodkg_store.enrichment.settling import settle
from foodkg_store.enrichment.sources import checksum, current_name_key
from foodkg_store.enrichment.statements import STEP_OF, Record, Statement, Status, Target, results_graph
from foodkg_store.enrichment.stored import each_of, read_records, rows_named, select
from foodkg_store.tables.ledger import choose_table, row_iris
from foodkg_store.vocabulary.spelling import folded

# A proposal without a score, such as the replacement of a retired concept, comes first.
NO_SCORE = -2.0


class Question(NamedTuple):
    score: float
    name_key: str
    # A decision on it that has no verdict of its own yet. It has no object where that is to be chosen.
    blank: Decision
    # The rows that its answer holds for. A decision whose name no row has any more has none.
    rows: list[NamedNode]

    @property
    def target(self) -> Target:
        return self.blank.target

    @property
    def key(self) -> tuple[str, ...]:
        terms = self.blank.apart and self.blank.subject, self.blank.predicate, self.blank.scheme, self.blank.object
        return self.name_key, *(term.value if term else "" for term in terms)

    @property
    def id(self) -> str:
        """It stays the same while the score changes."""
        return checksum(self.key, self.target)


class _Listing(NamedTuple):
    # By their keys, the least sure first.
    questions: dict[tuple[str, ...], Question]
    # The journal's, when they were read.
    mark: str


class Page(NamedTuple):
    questions: list[Question]
    # How many of the list follow these, and how many it has in all.
    following: int
    total: int
    # The SPARQL that finds the list's rows.
    query: str


def review_page(context: Context, options: ReviewOptions, passed: Collection[str] = ()) -> Page:
    """The least sure first, but for the ids that the reviewer has `passed`.

    Decisions shorten and reorder the list, so a position in it would skip questions.
    """
    found = questions(context, options)
    rest = [one for one in found if one.id not in passed] if passed else found
    end = options.offset + options.limit
    return Page(rest[options.offset : end], max(len(rest) - end, 0), len(found), _query(options))


def questions(context: Context, options: ReviewOptions) -> list[Question]:
    unfiltered = ReviewOptions(step=options.step, show=options.show, target=options.target)
    found = list(_listing(context, unfiltered).questions.values())
    if options.table:
        table = choose_table(context.store, options.table, options.graph)
        rows = context.cached(("rows", table.node), lambda: set(row_iris(context.store, table)))
        found = [one for one in found if any(row.value in rows for row in one.rows)]
    if words := folded([options.search or ""])[0].split():
        names = folded([one.name_key for one in found])
        found = [one for one, name in zip(found, names, strict=True) if all(word in name for word in words)]
    return found


def _target(options: ReviewOptions) -> NamedNode | None:
    return NamedNode(options.target) if options.target else None


def _query(options: ReviewOptions, rows: Collection[NamedNode] | None = None) -> str:
    step, show = options.step, options.show
    if show == "decided":
        return """\
SELECT ?name ?verdict ?value ?by ?at {
  GRAPH foodkg:decisions {
    ?decision foodkg:verdict ?verdict ; foodkg:name ?name
    OPTIONAL { ?decision rdf:object ?value } OPTIONAL { ?decision dcterms:creator ?by }
    OPTIONAL { ?decision dcterms:created ?at }
  }
}"""
    if show == "unmatched":
        where = f"""\
{{ ?resource foodkg:outcome foodkg:Unmatched }} BIND({LINK} AS ?property)
    LATERAL {{ OPTIONAL {{ ?statement rdf:subject ?resource LATERAL {{
      ?statement rdf:predicate {LINK} ; foodkg:status foodkg:Alternative ; foodkg:score ?best }} }} }}
    # The better its best candidate, the less sure it is that nothing fits.
    BIND(COALESCE(-?best, 0) AS ?score)"""
    else:
        # LATERAL fixes the order of the look-ups. Oxigraph would read the statements of every step.
        where = f"""\
{{ ?statement prov:wasGeneratedBy ?method . ?method foodkg:step {Literal(step)} }}
    LATERAL {{ ?statement foodkg:status foodkg:{Status.UNSURE if show == "unsure" else Status.ASSERTED} }}
    LATERAL {{ ?statement rdf:subject ?resource ; rdf:predicate ?property ; rdf:object ?value }}
    OPTIONAL {{ ?statement foodkg:score ?score }} OPTIONAL {{ ?statement foodkg:scheme ?scheme }}"""
    if rows is not None:
        start = "" if show == "unmatched" else "{ ?statement rdf:subject ?resource } LATERAL"
        where = f"{each_of(rows)} {start} {where}"
    return f"""\
SELECT ?resource ?name ?property ?value ?scheme ?score ?apart {{
  GRAPH {results_graph(_target(options)) if options.target else "foodkg:enrichment"} {{
    {where}
    OPTIONAL {{ ?resource foodkg:nameKey ?name }} OPTIONAL {{ ?resource foodkg:apart ?apart }}
  }}
}}"""


@derived
def _listing(context: Context, options: ReviewOptions) -> _Listing:
    """After decisions, only the questions on the rows that they have rewritten are read again."""
    kept: dict[tuple[str, ...], Question] = {}
    if options.show == "decided":
        found = _decided(context, options)
    elif context.previous and (rows := _rewritten(context, context.previous, _target(options))) is not None:
        before = context.previous.value.questions
        kept = {key: one for key, one in before.items() if rows.isdisjoint(one.rows)}
        rows.update(row for key in before.keys() - kept for row in before[key].rows)
        found = _proposed(context, options, rows)
    else:
        found = _proposed(context, options)
    return _Listing(_grouped(kept, found), context.history.journal.mark)


def _rewritten(context: Context, previous: Previous, target: Target) -> set[NamedNode] | None:
    """The rows whose results were replaced since. None after any other write, which may have changed any question."""
    expected = {journalled_pattern(results_graph(target)), pattern(graph=DECISIONS)}
    return context.history.journal.since(previous.value.mark) if previous.changes <= expected else None


def _grouped(kept: dict[tuple[str, ...], Question], found: Iterable[Question]) -> dict[tuple[str, ...], Question]:
    groups = defaultdict(list)
    for one in found:
        groups[one.key].append(one)
    merged = dict(kept)
    for key, group in groups.items():
        group += [kept[key]] if key in kept else []
        first, rows = group[0], sorted({row for one in group for row in one.rows}, key=str)
        blank = first.blank._replace(subject=rows[0]) if rows else first.blank
        merged[key] = Question(min(one.score for one in group), first.name_key, blank, rows)
    return dict(sorted(merged.items(), key=lambda pair: (pair[1].score, pair[0])))


def _blank(about: Decision, is_apart: bool) -> Decision:
    value = None if about.predicate in SINGLE_VALUED else about.object
    return Decision(
        Verdict.WITHDRAW, about.subject, about.predicate, value, about.scheme, apart=is_apart, target=about.target
    )


def _proposed(context: Context, options: ReviewOptions, rows: set[NamedNode] | None = None) -> Iterator[Question]:
    standing = standing_decisions(context, target := _target(options))
    for row, name, predicate, value, scheme, score, apart in select(context.store, _query(options, rows)):
        key = name.value if name else current_name_key(context, row)
        blank = Decision(Verdict.WITHDRAW, row, predicate, value, scheme, target=target)
        decisions = list(filter(blank.shares_question, standing.of(row, key)))
        if options.show != "unmatched" or not any(one.object is None for one in decisions):
            is_apart = bool(apart) or not key or predicate in BETWEEN_ROWS or any(one.apart for one in decisions)
            yield Question(float(score.value) if score else NO_SCORE, key, _blank(blank, is_apart), [row])


def _decided(context: Context, options: ReviewOptions) -> Iterator[Question]:
    standing = standing_decisions(context, target := _target(options))
    for decision in standing:
        if STEP_OF.get(decision.predicate, "relations") == options.step.replace("predictions", "relations"):
            key, subject = decision.owner[0], decision.subject
            rows = [] if decision.apart else rows_named(context.store, key, target)
            if subject not in rows and any(context.user_quads(subject, None, None)):
                rows += [subject] if current_name_key(context, subject) == key else []
            if not decision.apart:
                apart = {row: standing.by_owner.get((key, row), ()) for row in rows}
                rows = [row for row in rows if not any(map(decision.shares_question, apart[row]))]
            yield Question(0, key, _blank(decision, decision.apart), rows)


def candidates(context: Context, page: Page) -> Iterator[tuple[Record, list[Statement]]]:
    """For each question, best first. Not by status, so that a candidate keeps its number whatever is decided."""
    target = page.questions[0].target if page.questions else None
    records = read_records(context.store, [one.blank.subject for one in page.questions], target=target)
    for question, record in zip(page.questions, records, strict=True):
        if not question.rows:
            record = Record(record.resource, name_key=question.name_key, target=target)
            settle(context, [record])
        blank = question.blank
        own = [one for one in record.of(blank.predicate, blank.scheme) if blank.object in (None, one.object)]
        yield record, sorted(own, key=lambda one: (one.proposed != Status.UNSURE, -(one.score or 0), str(one.object)))
