"""Takes decisions: each by itself, and none over one that its maker had not seen."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

from pyoxigraph import Literal
from xxhash import xxh32_hexdigest

from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import Action, Decision, Verdict, merged, name_key, named
from foodkg_store.decisions.stored import Decisions, standing_decisions
from foodkg_store.vocabulary.display import display_name, name_of


class Result(StrEnum):
    SAVED = "saved"
    UNCHANGED = "unchanged"
    CONFLICT = "conflict"
    REFUSED = "refused"


class Receipt(NamedTuple):
    result: Result
    # As it was understood: with its name and scheme.
    decision: Decision
    # Why it was not saved.
    message: str = ""
    # The state of its question now, and the decisions that make it up.
    state: str = ""
    standing: tuple[Decision, ...] = ()
    # What an undo restores.
    before: tuple[Decision, ...] = ()


def state_of(name: str, decisions: Iterable[Decision]) -> str:
    """A checksum of what a person sees of one question: the name, and the decisions on it."""
    rulings = sorted(f"{one.verdict} {one.object}{one.closeness}" for one in decisions)
    return f"{xxh32_hexdigest(name_key(name).encode())}-{xxh32_hexdigest(' '.join(rulings).encode())}"


# For those who know of no decision, whatever the name.
UNDECIDED = "-" + state_of("", ()).partition("-")[2]


def has_seen_name(seen: str, name: str) -> bool:
    return state_of(name, ()).startswith(seen.partition("-")[0])


def take(
    context: Context, actions: Sequence[Action], checked: Callable[[Decision], Decision], is_trial: bool = False
) -> list[Receipt]:
    """Inside a write, unless it is a trial. `checked` completes a decision, or refuses it with `BadInput`."""
    changing, receipts = cache(partial(Decisions, context)), []
    for action in actions:
        # Actions that are sent together have not seen each other's effect.
        decisions, at_start = changing(action.decision.target), standing_decisions(context, action.decision.target)
        try:
            decision = checked(_with_name(context, decisions, action.decision))
            receipts.append(_take(context, decisions, at_start, action._replace(decision=decision)))
        except BadInput as error:
            receipts.append(Receipt(Result.REFUSED, action.decision, str(error)))
    saved = [one.decision for one in receipts if one.result == Result.SAVED and not is_trial]
    for target in {one.target for one in saved}:
        changing(target).save(context.store, {one.owner for one in saved if one.target == target})
    return receipts


def _with_name(context: Context, decisions: Decisions, decision: Decision) -> Decision:
    name: Literal | None = decision.name
    if not decision.name.value:
        if next(context.user_quads(decision.subject, None, None), None):
            name = name_of(context, decision.subject)
        elif decision.verdict in (Verdict.WITHDRAW, Verdict.UNDO):
            name = next((one.name for one in decisions if one.subject == decision.subject), None)
        else:
            raise BadInput(f"The store knows nothing of {decision.subject}.")
    return named(decision, name)


def _on_question(decisions: Decisions, decision: Decision) -> list[Decision]:
    return list(filter(decision.shares_question, decisions.of(decision.subject, decision.name.value)))


def _take(context: Context, decisions: Decisions, at_start: Decisions, action: Action) -> Receipt:
    decision, name = action.decision, action.decision.name.value
    standing = _on_question(decisions, decision)
    decision = decision._replace(
        # A row that was decided apart stays apart, until that is withdrawn.
        apart=decision.apart or any(one.apart for one in standing),
        at=decision.at or _now(),
        asserted=standing[0].asserted if standing else decision.asserted,
    )
    own = decisions.by_owner.get(decision.owner, [])
    before = tuple(filter(decision.shares_question, own))
    if action.restore is None:
        after = merged(own, decision)
    elif all(
        (one.owner, one.target) == (decision.owner, decision.target) and decision.shares_question(one)
        for one in action.restore
    ):
        after = [one for one in own if one not in before] + list(action.restore)
    else:
        raise BadInput("An undo can restore only decisions on its own question.")
    result, message = Result.SAVED, ""
    states = [state_of(name, standing), state_of(name, _on_question(at_start, decision))]
    seen = action.seen or states[0]
    lost = standing if decision.verdict == Verdict.UNDO else list(filter(decision.overrules, standing))
    if not has_seen_name(seen, name):
        result, message = Result.CONFLICT, f"{decision.subject} has another name by now, {name!r}."
    elif set(after) == set(own):
        result = Result.UNCHANGED
    elif lost and not any(state.partition("-")[2] == seen.partition("-")[2] for state in states):
        theirs = "; ".join(in_words(context, one) + _credit(one) for one in lost)
        result, message = Result.CONFLICT, f"{name!r} has another decision: {theirs}."
    else:
        decisions.by_owner[decision.owner] = after
    standing = _on_question(decisions, decision)
    return Receipt(result, decision, message, state_of(name, standing), tuple(standing), before)


def _now() -> str:
    """Spelled as the store gives it back."""
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%f}".rstrip("0").rstrip(".") + "Z"


def in_words(context: Context, decision: Decision) -> str:
    if decision.object:
        return f"{decision.verdict} {display_name(context, decision.object)!r}"
    return "nothing fits" if decision.verdict == Verdict.REJECT else str(decision.verdict)


def _credit(decision: Decision) -> str:
    person = f", by {decision.by}" if decision.by else ""
    return f"{person}, on {decision.at.partition('T')[0]}" if decision.at else person
