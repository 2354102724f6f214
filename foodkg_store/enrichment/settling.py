"""What decisions, and the retirement of concepts, make of a resource's statements."""

from collections.abc import Iterable, Sequence

from pyoxigraph import NamedNode

from foodkg_store.core.context import Context
from foodkg_store.core.terms import Term
from foodkg_store.decisions.decision import LINK, SINGLE_VALUED, Decision, Verdict
from foodkg_store.decisions.stored import standing_decisions
from foodkg_store.decisions.taking import state_of
from foodkg_store.enrichment.options import CONCEPT_STEPS
from foodkg_store.enrichment.statements import MENTIONS, RELATED, STEP_OF, Method, Record, Statement, Status
from foodkg_store.vocabulary.display import display_name
from foodkg_store.vocabulary.retired import is_retired, replacements

_RULINGS = {Verdict.ACCEPT: Status.ACCEPTED, Verdict.REJECT: Status.REJECTED}
IS_GONE = "is deleted or deprecated"
_NEXT_BEST = f"Its earlier link {IS_GONE}. "
_RETIRED = Method("links", "retirement")


def is_void(context: Context, predicate: NamedNode, value: Term | None) -> bool:
    """Whether the value is gone. One that is no concept need not be described, as long as it is still referred to."""
    if not isinstance(value, NamedNode) or STEP_OF.get(predicate) == "images" or not is_retired(context, value):
        return False
    is_concept = predicate in (LINK, MENTIONS, RELATED) or any(context.user_quads(value, None, None))
    return is_concept or not any(context.user_quads(None, None, value))


def is_undecided(context: Context, record: Record) -> bool:
    """Only these are linked anew. The others keep the proposals that their reviewer saw."""
    return all(one.predicate != LINK or one.apart for one in decisions_on(context, record))


def decisions_state(context: Context, record: Record) -> str:
    return state_of(record.name_key or "", decisions_on(context, record))


def decisions_on(context: Context, record: Record) -> list[Decision]:
    return standing_decisions(context, record.target).of(record.resource, record.name_key or "")


def settle(context: Context, records: Iterable[Record]) -> None:
    """Put the records under the standing decisions. If that changes a link, what followed from it goes."""
    for record in records:
        decisions, concept = decisions_on(context, record), record.concept
        void = [one for one in decisions if is_void(context, one.predicate, one.object)]
        for one in void:
            if one.verdict == Verdict.ACCEPT and one.predicate == LINK and one.object:
                return_to_review(context, record, one.object)
        record.statements = _settled(record, [one for one in decisions if one not in void])
        if concept and record.concept != concept:
            record.drop(*CONCEPT_STEPS)
            settle(context, [record])


def return_to_review(context: Context, record: Record, retired: NamedNode) -> None:
    """In place of a link to this concept, propose its replacement; or else the next best, or else the link itself."""
    links = [one._replace(decided=None) for one in record.of(LINK) if one.proposed and one.object != retired]
    links = [one._replace(proposed=Status.ALTERNATIVE) for one in links if one.method != _RETIRED]
    name = display_name(context, retired)
    offered = [
        Statement(LINK, concept, None, _RETIRED, Status.ALTERNATIVE, evidence=f"replaces {name}")
        for concept in replacements(context, retired)
    ]
    offered += [one for one in links if all(one.object != other.object for other in offered)]
    if offered and offered[0].method != _RETIRED:
        offered[0] = offered[0]._replace(evidence=_NEXT_BEST + (offered[0].evidence or "").removeprefix(_NEXT_BEST))
    if not offered:
        offered = [Statement(LINK, retired, None, _RETIRED, evidence=IS_GONE)]
    record.drop("links", *CONCEPT_STEPS)
    record.statements += [offered[0]._replace(proposed=Status.UNSURE), *offered[1:]]


def _settled(record: Record, decisions: Sequence[Decision]) -> list[Statement]:
    """Its statements under these decisions, whichever decisions they were under before."""
    # Two steps may give one triple. The user's own comes before any guess, and then the surer.
    ordered = sorted(record.statements, key=lambda one: (one.proposed == Status.SOURCE, one.score or 0))
    offered = {(one.predicate, one.object): one for one in ordered if one.proposed}
    for decision in decisions:
        if decision.object:
            key = decision.predicate, decision.object
            method = Method(STEP_OF.get(decision.predicate, "relations"), "decision")
            offered.setdefault(key, Statement(*key, None, method, None, scheme=decision.scheme))
            if decision.predicate == LINK and decision.verdict == Verdict.ACCEPT:
                offered[key] = offered[key]._replace(closeness=decision.closeness or offered[key].closeness or "close")
    return [
        one._replace(decided=_ruling(one, decisions)) if decisions or one.decided else one for one in offered.values()
    ]


def _ruling(statement: Statement, decisions: Sequence[Decision]) -> Status | None:
    if statement.proposed == Status.SOURCE:
        return None
    decisions = [one for one in decisions if one.is_about(statement.predicate, statement.scheme)]
    for decision in decisions:
        if decision.object == statement.object:
            return _RULINGS[decision.verdict]
    # Where a resource has one value, the less likely ones stay on offer.
    if statement.proposed != Status.ALTERNATIVE or statement.predicate not in SINGLE_VALUED:
        for decision in decisions:
            if decision.excludes_others:
                return Status.ALTERNATIVE if decision.verdict == Verdict.ACCEPT else Status.REJECTED
    return None
