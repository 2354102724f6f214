"""What a file says of loaded data: the decisions of SSSOM, and the decisions and cells of a corrected download."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.classification.schemes import BUILT_IN
from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import expanded, iri, parse_iri
from foodkg_store.decisions.decision import Action, Decision, Verdict, named, with_dissent_apart
from foodkg_store.decisions.taking import UNDECIDED, Result, has_seen_name, in_words
from foodkg_store.enrichment.deciding import act, classes_of
from foodkg_store.enrichment.downloads.editable_columns import (
    CONCEPT,
    Check,
    ColumnGroup,
    class_groups,
    hashed,
    read_checks,
)
from foodkg_store.enrichment.stored import schemes_in_use
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.headers import ADDED, CHECK_HEADER, ROW_HEADER, property_name
from foodkg_store.files.tables.options import Unclear
from foodkg_store.files.tables.sheet import Sheet
from foodkg_store.loading.files import amount
from foodkg_store.tables.differences import RowChanges
from foodkg_store.tables.editing import Edits
from foodkg_store.tables.ledger import loaded_tables
from foodkg_store.vocabulary.display import display_name, name_of
from foodkg_store.vocabulary.live import is_mentioned, parents
from foodkg_store.vocabulary.search import search_labels
from foodkg_store.vocabulary.spelling import folded, plain, stemmed

MAX_LISTED = 20

_VERDICTS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "ok", "true", "1"), Verdict.ACCEPT),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0"), Verdict.REJECT),
    **dict.fromkeys(("withdraw", "undo"), Verdict.WITHDRAW),
}
_BRACKETED = re.compile(r"<([^<>\s]+:[^<>\s]+)>")


class _Chooser:
    """Finds the concept or class that a cell names."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._label = cache(partial(display_name, context))
        self.meanings = cache(self._meanings)

    def _meanings(self, text: str, scheme: NamedNode | None) -> list[NamedNode]:
        """At least one. A cell holds a label, an IRI, or both as a suggestion has them."""
        bracketed, prefix = _BRACKETED.findall(text), text.partition(":")[0]
        is_iri = " " not in text and ":" in text and (prefix in ("http", "https", "urn") or expanded(text) != text)
        if bracketed or is_iri:
            nodes = [parse_iri(one, "The cell") for one in bracketed or [text]]
            for node in nodes:
                if not (node in classes_of(self._context, scheme) if scheme else is_mentioned(self._context, node)):
                    raise BadInput(f"{node} is " + (f"no class of {scheme}." if scheme else "not in the store."))
            return nodes
        if scheme:
            hits = [(node, self._label(node)) for node in classes_of(self._context, scheme)]
        else:
            hits = [(hit.concept, hit.label) for hit in search_labels(self._context, text, limit=50)]
        for spell in (lambda one: [plain(one)], lambda one: folded([one]), lambda one: stemmed([one])):
            if found := [node for node, label in hits if spell(label) == spell(text)]:
                return [node for node in found if spell(self._label(node)) == spell(text)] or found
        offered = ", ".join(repr(label) for _, label in hits[: 30 if scheme else 5])
        kind, advice = ("class", "The classes are") if scheme else ("concept", "Some that are close:")
        raise BadInput(f"No {kind} is called {text!r}.", remedy=offered and f"{advice} {offered}.")

    def one(self, texts: list[str], scheme: NamedNode | None) -> NamedNode:
        first, *others = (self.meanings(text, scheme) for text in texts)
        common = [node for node in first if all(node in other for other in others)]
        if not common:
            raise BadInput(f"{texts[0]!r} and {texts[1]!r} name different things. Empty one of the two cells.")
        if len(common) > 1:
            raise BadInput(f"{texts[0]!r} names {' and '.join(map(self._placed, common[:5]))}. Write the IRI of one.")
        return common[0]

    def _placed(self, concept: NamedNode) -> str:
        above = sorted(map(self._label, parents(self._context, concept)))
        return f"{concept} (in {above[0]})" if above else str(concept)


def _ruling(
    chooser: _Chooser, group: ColumnGroup, cells: dict[str, str], exported: Check
) -> tuple[Verdict, NamedNode | None] | None:
    """`cells` has the parts of the group whose columns were not deleted."""
    label, value, status, decision = (cells.get(part, "") for part in ("", "_iri", "_status", "_decision"))
    before = {"": exported.label, "_iri": exported.value}
    changed = [cells[part] for part in before if part in cells and hashed(cells[part]) != before[part]]
    # Some users write their decision over the status.
    verdict = _VERDICTS.get((decision or (status if hashed(status) != exported.status else "")).lower())
    if decision and verdict is None:
        raise BadInput(f"{decision!r} is no decision. Write accept, reject or withdraw.")
    if any(changed):
        # Beside a new choice, "reject" speaks of the old one.
        return Verdict.ACCEPT, chooser.one(list(filter(None, changed)), group.scheme)
    if verdict == Verdict.WITHDRAW:
        return verdict, None
    if changed:
        if verdict == Verdict.ACCEPT and not label and not value:
            raise BadInput("The choice is accepted, but its cells were emptied.")
        return Verdict.REJECT, None
    if verdict is None:
        return None
    suggested = _BRACKETED.search(cells.get("_suggestions", ""))
    if shown := (value and f"<{value}>") or label or (suggested and suggested[0]):
        return verdict, chooser.one([shown], group.scheme)
    if verdict == Verdict.ACCEPT:
        raise BadInput("There is nothing to accept. Write a label or an IRI.")
    return verdict, None


def _groups(keys: tuple[str, ...], schemes: dict[str, NamedNode]) -> list[ColumnGroup]:
    """The groups of the export that wrote checks with these keys."""
    if any(key not in schemes for key in keys if key != CONCEPT.key):
        raise BadInput("A scheme of its classes is no longer in the store. Export the table again.")
    classes = class_groups(schemes[key] for key in keys if key in schemes)
    return [CONCEPT, *classes] if CONCEPT.key in keys else classes


class _Said(NamedTuple):
    """A decision in one row of the sheet."""

    decision: Decision
    seen: str
    # Of the row's table, if it is loaded, and what the row is called in the sheet.
    edits: Edits | None
    label: str


def read_corrections(context: Context, sheet: Sheet, options: LoadOptions) -> tuple[list[Action], list[Edits]]:
    """If a correction is unclear none is given, unless the options say to skip it."""
    declared = (quad.object for quad in context.quads(None, iri("foodkg:classIn"), None))
    known = {BUILT_IN, *schemes_in_use(context), *declared}
    groups_of = cache(partial(_groups, schemes={hashed(one.value): one for one in known if isinstance(one, NamedNode)}))
    tables = {hashed(table.node.value): table for table in loaded_tables(context.store)}
    chooser, names, faults, skipped = _Chooser(context), list(map(property_name, sheet.headers)), [], []
    said: dict[tuple[NamedNode, ColumnGroup], _Said] = {}
    edits: dict[str, Edits] = {}
    is_of_unknown_table = False
    for line, cells in _rows(sheet):
        row = dict(zip(names, cells, strict=True))
        checks, table, exported = read_checks(row[CHECK_HEADER])
        if not row[ROW_HEADER] or not checks:
            skipped.append(line)
            continue
        label = ""
        is_of_unknown_table |= bool(table) and table not in tables
        if table in tables:
            if table not in edits:
                edits[table] = Edits(context.store, tables[table], sheet, options)
            edits[table].see(line, row[ROW_HEADER], exported, cells)
            label = edits[table].label(cells)
        for group in groups_of(tuple(checks)):
            try:
                if decision := _decision(chooser, group, row, checks[group.key]):
                    decision = decision._replace(by=options.by or "")
                    new = _Said(decision, checks[group.key].seen or UNDECIDED, edits.get(table), label)
                    if said.setdefault((decision.subject, group), new).decision != decision:
                        raise BadInput(f"An earlier {sheet.unit} corrects {decision.subject} in another way.")
            except BadInput as fault:
                faults.append(f"\n  {sheet.unit} {line}, {group.header}: {fault}")
    if faults and not options.skip_bad:
        raise BadInput(f"{len(faults):,} correction(s) are unclear, so none was loaded.{''.join(faults[:MAX_LISTED])}")
    if faults:
        progress.report(f"Left out {len(faults):,} unclear correction(s).{''.join(faults[:MAX_LISTED])}")
    if is_of_unknown_table and not (edits or said):
        raise Unclear(
            "It is the download of a table that is not loaded. To load its rows, give --no-corrections.",
            option="corrections",
        )
    _report_unread(sheet, names, skipped, list(edits.values()))
    for one in edits.values():
        one.compare()
    actions = [_action(context, one) for one in said.values()]
    decisions = with_dissent_apart(action.decision for action in actions)
    return [one._replace(decision=new) for one, new in zip(actions, decisions, strict=True)], list(edits.values())


def _rows(sheet: Sheet) -> Iterator[tuple[int, Sequence[str]]]:
    for batch in sheet.batches():
        yield from zip(batch.lines, zip(*map(batch.cells, range(len(sheet.headers))), strict=True), strict=True)


def _decision(chooser: _Chooser, group: ColumnGroup, row: dict[str, str], check: Check) -> Decision | None:
    cells = {part: row[group.header + part] for part in group.parts if group.header + part in row}
    if not (ruling := _ruling(chooser, group, cells, check)):
        return None
    verdict, value = ruling
    # Beside a new choice, the closeness is still that of the old one.
    is_shown = value and (hashed(value.value) == check.value or not (cells.get("") or cells.get("_iri")))
    closeness = cells.get("_closeness", "").lower() if is_shown and verdict == Verdict.ACCEPT else ""
    subject = parse_iri(row[ROW_HEADER], ROW_HEADER)
    return Decision(verdict, subject, group.predicate, value, group.scheme, closeness=closeness)


def _action(context: Context, said: _Said) -> Action:
    """The decision is on the name in the sheet, even if that has moved to another row since."""
    decision, seen, edits, label = said
    name = name_of(context, decision.subject) if any(context.user_quads(decision.subject, None, None)) else None
    is_renamed = edits is not None and edits.table.label_column in edits.cells.get(decision.subject.value, {})
    if label and (is_renamed or has_seen_name(seen, label) or (name and name.value == label)):
        name = Literal(label, language=name.language if name else None)
        seen = seen if has_seen_name(seen, label) else UNDECIDED
    return Action(named(decision, name), seen)


def _report_unread(sheet: Sheet, names: list[str], lines: list[int], edits: list[Edits]) -> None:
    advice = "To load them, give --no-corrections and --table NAME."
    if lines:
        progress.report(f"Left out {len(lines):,} new row(s), first {sheet.unit} {lines[0]}. {advice}")
    places = {place for one in edits for place in one.places}
    if new := [sheet.headers[at] for at, name in enumerate(names) if at not in places and not name.startswith(ADDED)]:
        progress.report(f"Did not read the column(s) {', '.join(map(repr, new))}. {advice}")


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
