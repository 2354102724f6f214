"""Checks decisions against the vocabulary and the enrichment, and takes them. `upkeep` then carries them out."""

from collections.abc import Sequence
from functools import partial

from pyoxigraph import NamedNode

from foodkg_store.classification.schemes import read_scheme
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import CLASS, LINK, MATCHES, Action, Decision, Verdict
from foodkg_store.decisions.taking import Receipt, Result, take
from foodkg_store.enrichment.matching.sides import members_of, table_of, table_or_scope
from foodkg_store.enrichment.statements import Status
from foodkg_store.enrichment.stored import (
    bare_records,
    matched_sources,
    matched_targets,
    read_records,
    rows_named,
    schemes_in_use,
)
from foodkg_store.vocabulary.display import name_text
from foodkg_store.vocabulary.live import objects
from foodkg_store.vocabulary.retired import is_retired, replacements


def decide(context: Context, decisions: Sequence[Decision], target: str | None = None) -> int:
    """All or nothing, over whatever stands. Gives the number that changed something."""
    given = table_or_scope(context, target) if target else None
    receipts = act(context, [Action(one._replace(target=given or _meant_target(context, one))) for one in decisions])
    if refusals := [one.message for one in receipts if one.result == Result.REFUSED]:
        raise BadInput(refusals[0])
    return sum(one.result == Result.SAVED for one in receipts)


def _meant_target(context: Context, decision: Decision) -> NamedNode | None:
    """That of the match which a decision is about, if it cannot be about the link to the vocabulary."""
    subject, value, store = decision.subject, decision.object, context.store
    targets = [
        target
        for target in (matched_targets(store) if decision.predicate == LINK else ())
        if (value is None or value in members_of(context, target))
        and any(subject in members_of(context, source) for source in matched_sources(store, target))
    ]
    if targets and bare_records(store, [subject])[0].source:
        targets = [target for target in targets if value and table_of(context, target)]
    if len(targets) > 1:
        raise BadInput(f"{subject} has several matches. Name one with --target.", option="target")
    return next(iter(targets), None)


def act(context: Context, actions: Sequence[Action], is_trial: bool = False) -> list[Receipt]:
    """Each by itself. A trial stores nothing."""
    return take(context, actions, partial(_checked, context), is_trial)


def _checked(context: Context, decision: Decision) -> Decision:
    value, is_accepted = decision.object, decision.verdict == Verdict.ACCEPT
    if is_accepted and value is None:
        raise BadInput(f"Name what is accepted for {decision.subject}.")
    if decision.closeness not in ("", *MATCHES):
        raise BadInput(f"A link is {', '.join(MATCHES)}; {decision.closeness!r} is none of these.")
    if decision.target:
        decision = _on_match(context, decision, decision.target)
    if decision.predicate == CLASS:
        scheme = decision.scheme or (value and _scheme_of(context, value))
        if is_accepted and not scheme:
            raise BadInput(f"{value} is no class of a scheme in use.")
        return decision._replace(scheme=scheme, closeness="")
    if decision.predicate != LINK:
        return decision._replace(scheme=None, closeness="")
    if is_accepted and value and is_retired(context, value):
        successors = " or ".join(map(str, replacements(context, value)))
        remedy = successors and f"It is replaced by {successors}."
        raise BadInput(f"The store has no concept {value} that is in use.", remedy=remedy)
    return _with_proposal(context, decision._replace(scheme=None))


def _on_match(context: Context, decision: Decision, target: NamedNode) -> Decision:
    value = decision.object
    if decision.predicate != LINK:
        raise BadInput(f"A match has only links, and no {decision.predicate}.")
    if value and decision.verdict in (Verdict.ACCEPT, Verdict.REJECT) and value not in members_of(context, target):
        raise BadInput(f"{value} is not in the target of the match.")
    return decision._replace(
        object_name=name_text(context, value) if value and table_of(context, target) else "",
        apart=decision.apart or bare_records(context.store, [decision.subject], target)[0].is_apart,
    )


def _with_proposal(context: Context, decision: Decision) -> Decision:
    """Notes what the model had made of the name."""
    rows = rows_named(context.store, decision.owner[0], decision.target)
    records = read_records(
        context.store, [decision.subject] if decision.subject in rows else rows[:1], [LINK], decision.target
    )
    links = [one for record in records for one in record.statements]
    asserted = next((one.object for one in links if one.proposed == Status.ASSERTED), None)
    closeness = decision.closeness or next((one.closeness for one in links if one.object == decision.object), "")
    return decision._replace(
        asserted=asserted if isinstance(asserted, NamedNode) else None,
        closeness=closeness if decision.verdict == Verdict.ACCEPT else "",
    )


def _scheme_of(context: Context, class_: NamedNode) -> NamedNode | None:
    stated = sorted((one for one in objects(context, class_, "foodkg:classIn") if isinstance(one, NamedNode)), key=str)
    for scheme in schemes_in_use(context):
        if scheme in stated or (not stated and class_ in classes_of(context, scheme)):
            return scheme
    return next(iter(stated), None)


def classes_of(context: Context, scheme: NamedNode) -> list[NamedNode]:
    return context.cached(("class nodes", scheme), lambda: [class_.node for class_ in read_scheme(context, scheme)])
