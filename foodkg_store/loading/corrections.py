"""Carries out what a file says of loaded data: the decisions of SSSOM, and those and the cells of a corrected table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import Action
from foodkg_store.decisions.taking import Result, in_words
from foodkg_store.loading.files import amount
from foodkg_store.tables.differences import RowChanges
from foodkg_store.tables.editing import Edits

with deferred_imports():
    from foodkg_store.enrichment.deciding import act

MAX_LISTED = 20


@dataclass
class Corrected:
    # By verdict. Rows of one name that say the same count once.
    decisions: dict[str, int] = field(default_factory=dict)
    # The first of them, in words.
    decided: list[str] = field(default_factory=list)
    changes: RowChanges | None = None
    # Each says what was not loaded, and why.
    left_out: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        count = sum(self.decisions.values())
        words = amount(count, "decision")
        if count:
            words += f" ({', '.join(f'{number:,} {verdict}' for verdict, number in sorted(self.decisions.items()))})"
        if self.changes and self.changes.changed:
            words += f" and {amount(self.changes.changed, 'changed row')}"
        return words


def correct(context: Context, actions: Sequence[Action], edits: Sequence[Edits], is_trial: bool) -> Corrected:
    """What conflicts with the store is left out, and blocks nothing else. A trial stores nothing."""
    receipts = act(context, actions, is_trial)
    if receipts and all(one.result == Result.REFUSED for one in receipts) and not any(one.cells for one in edits):
        raise BadInput(f"None of its decisions fits this store. {receipts[0].message}")
    if not is_trial:
        for one in edits:
            one.store()
    fitting = (one.decision for one in receipts if not one.message)
    taken = list({(one.ruling, one.predicate, one.owner): one for one in fitting}.values())
    examples = [example for one in edits for example in one.examples]
    corrected = Corrected(
        dict(Counter(str(one.verdict) for one in taken)),
        [f"{one.name.value!r}: {in_words(context, one)}" for one in taken[:MAX_LISTED]],
        RowChanges(changed=sum(len(one.cells) for one in edits), examples=examples) if edits else None,
        [
            *(line for one in edits for line in one.left_out),
            *dict.fromkeys(one.message for one in receipts if one.message),
        ],
    )
    if is_trial:
        return corrected
    for example in examples:
        progress.report(f"Row {example}")
    if corrected.left_out:
        listed = "".join(f"\n  {line}" for line in corrected.left_out[:MAX_LISTED])
        progress.report(
            f"Left out {len(corrected.left_out):,} correction(s), and kept what the store has. To overrule it, decide "
            f"again in the review, or in a new download.{listed}"
        )
    return corrected
