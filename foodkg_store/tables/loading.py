"""One table into a store. After an error the store may hold a part of it, so callers work on a copy."""

import io
import shlex
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Store

from foodkg_store.core import progress
from foodkg_store.core.changes import Pattern
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.core.progress import Remark
from foodkg_store.core.terms import iri
from foodkg_store.decisions.decision import BETWEEN_ROWS, Decision, name_key
from foodkg_store.decisions.stored import Decisions, decided_targets
from foodkg_store.engine.store.recording import recorded_as
from foodkg_store.files.documents import CHUNK_BYTES, ChunkReader
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.formulas import unguarded
from foodkg_store.files.tables.headers import ADDED, CHECK_HEADER, ROW_HEADER, property_name
from foodkg_store.files.tables.options import Unclear
from foodkg_store.files.tables.sheet import Sheet
from foodkg_store.tables import ledger
from foodkg_store.tables.claims import StoreEdits, store_edits, version_of
from foodkg_store.tables.differences import pair_rows
from foodkg_store.tables.identity import identify, resembled
from foodkg_store.tables.ledger import Table
from foodkg_store.tables.planning import Plan
from foodkg_store.tables.removing import remove_quads, remove_rows
from foodkg_store.tables.rows import read_rows
from foodkg_store.vectors.languages import detected_language
from foodkg_store.vocabulary.display import name_text
from foodkg_store.vocabulary.table_languages import NAMES_UNDER, TABLES

# From this many cells on, writing new table files is quicker than a transaction.
BULK_CELLS = 10_000
# One bulk load holds several million triples in memory, so a large table takes several.
BATCHES_AT_ONCE = 50
LANGUAGE_SAMPLE = 10_000

_GIVEN_LANGUAGE = iri("foodkg:givenLanguage")


def take_export(sheet: Sheet, table_format: str, options: LoadOptions) -> bool:
    """Whether the sheet is to be read as corrections. An export that is to give rows loses the added columns."""
    names = [property_name(header) for header in sheet.headers]
    added = [column for column, name in enumerate(names) if name.startswith(ADDED)]
    is_export = len(added) > 1 or not {ROW_HEADER, f"{ADDED}concept", f"{ADDED}match"}.isdisjoint(names)
    if is_export and table_format in ("csv", "tsv"):
        sheet.is_guarded, sheet.headers = True, list(map(unguarded, sheet.headers))
    if options.corrections or (is_export and options.corrections is None):
        if any(name.startswith(f"{ADDED}match") for name in names):
            raise Unclear(
                "It is the joined download of a match, which does not record what it showed, so corrections cannot be "
                "read from it. Decide in the review, or load the match's SSSOM. To load the columns of both tables as "
                "rows, give --no-corrections.",
                option="corrections",
            )
        if ROW_HEADER not in names or CHECK_HEADER not in names:
            raise Unclear(
                f"Corrections need the columns {ROW_HEADER} and {CHECK_HEADER}, as `foodkg export` wrote them. "
                "To load the table's own columns as rows, give --no-corrections.",
                option="corrections",
            )
        return True
    if is_export:
        sheet.drop(added)
        progress.report(f"Left out the {len(added)} columns that the export added.")
    return False


def check_version(store: Store, version: str) -> None:
    """For a load that empties its graph before it knows which table it replaces."""
    if all(version != version_of(store, table, store_edits(store, table)) for table in ledger.loaded_tables(store)):
        raise _changed_since_preview("The table")


def _changed_since_preview(table: str) -> BadInput:
    return BadInput(
        f"{table} has changed since the preview, so it was not replaced.",
        remedy="Look at a new preview, which compares the file with the table as it is now.",
    )


def load_rows(store: Store, sheet: Sheet, name: str, options: LoadOptions, context: Context | None) -> Table:
    if not sheet.rows:
        raise BadInput("It has no rows.")
    known = ledger.forget_deleted(store)
    plan = identify(store, sheet, name, options, known)
    table, earlier = plan.table, plan.earlier
    edits = store_edits(store, earlier) if earlier else StoreEdits(set(), {})
    if earlier and options.if_version and options.if_version != version_of(store, earlier, edits):
        raise _changed_since_preview(f"The table {earlier.name!r}")
    _report_choices(plan, options)
    # Stored afterwards: a write from within a load would wait for that load to end.
    records = _language_quads(store, plan, options.language)
    others = [other for other in known if other.graph == table.graph and other != earlier]
    differing = _remove_outdated(store, earlier, plan, edits, others, context) if earlier else None
    if not earlier:
        for other in (other for other in others if other.base == table.base):
            progress.report(
                f"The table {other.name!r} has the same base, so rows with one id are one resource, with the values of "
                f"both. If this file is its new version, load it with --table {shlex.quote(other.name)}."
            )
        if not options.table and (alike := resembled(store, plan, others)) and alike.file != table.file:
            remark = f"It resembles the table {alike.name!r}, which is kept. To replace that, remove {table.name!r} and"
            progress.report(Remark(f"{remark} load with --table {shlex.quote(alike.name)}.", option="table"))
    touched: set[Pattern] = set()
    with progress.stage(f"Storing {Path(name).name}", sheet.rows) as advance, recorded_as(store, touched):

        def chunks() -> Iterator[bytes]:
            for number, rows in enumerate(read_rows(plan)):
                records.append(ledger.block_quad(table, number, rows.block()))
                if (new := rows if differing is None else rows.only(differing)).iris:
                    touched.update(new.patterns(table))
                    yield new.turtle(table)
                advance(len(rows.iris))

        count = sheet.rows if differing is None else len(differing)
        load = store.bulk_load if count * len(table.columns) >= BULK_CELLS else store.load
        waiting = chunks()
        for first in waiting:
            turtle = io.BufferedReader(ChunkReader(chain([first], islice(waiting, BATCHES_AT_ONCE))), CHUNK_BYTES)
            # Every IRI was checked or escaped when it was made.
            load(turtle, RdfFormat.TURTLE, to_graph=table.graph_name, lenient=True)
    _keep_languages(store, edits)
    for record in records:
        store.add(record)
    ledger.record_table(store, table)
    return table


def _remove_outdated(
    store: Store, earlier: Table, plan: Plan, edits: StoreEdits, others: list[Table], context: Context | None
) -> set[str] | None:
    """Gives the rows of the new version that must be written, or None for all."""
    pairing = pair_rows(store, earlier, plan, edits)
    progress.report(f"Against the loaded version: {pairing.counted()}.")
    paired = pairing.changed | pairing.renumbered
    if context and (moved := {old: new for old, new in paired.items() if old != new}):
        _move_decisions(context, moved)
    remove_quads(store, earlier, iter(edits.replacements()))
    old, new = (
        (one.base, one.row_type, one.id_columns, one.label_column, one.columns) for one in (earlier, plan.table)
    )
    remove_rows(store, earlier, others, {*paired, *pairing.removed} if old == new else None)
    return {*pairing.added, *paired.values(), *edits.by_row} if old == new else None


def _keep_languages(store: Store, edits: StoreEdits) -> None:
    """A text that differs from the file's only by the language that a user gave it takes its place again."""
    replacements, kept = edits.replacements(), 0
    for quad in replacements:
        if isinstance(value := quad.object, Literal) and value.language:
            plain = Quad(quad.subject, quad.predicate, Literal(value.value), quad.graph_name)
            if plain in store:
                store.remove(plain)
                store.add(quad)
                kept += 1
    if overruled := len(replacements) - kept:
        progress.report(f"{overruled:,} value(s) that were changed in the store give way to the file.")


def _move_decisions(context: Context, moved: dict[str, str]) -> None:
    """Those on one row, or that choose one, go with it to its new IRI. Call it while the old version is stored."""
    new_iri = {NamedNode(old): NamedNode(new) for old, new in moved.items()}
    taken_over = set(new_iri.values()).difference(new_iri)

    def has_row(one: Decision) -> bool:
        return one.apart and one.owner[0] == name_key(name_text(context, one.subject))

    def followed(one: Decision) -> Decision:
        if one.subject in new_iri and has_row(one):
            one = one._replace(subject=new_iri[one.subject])
        if one.object in new_iri and one.object and (one.object_name or one.predicate in BETWEEN_ROWS):
            one = one._replace(object=new_iri[one.object], object_name=name_text(context, one.object))
        return one._replace(replaced=tuple(map(followed, one.replaced)))

    for target in decided_targets(context):
        decisions = Decisions(context, target)
        # Those of a removed row must not fall to a namesake that gets its id.
        forms = {one: None if one.subject in taken_over and has_row(one) else followed(one) for one in decisions}
        decisions.rewrite(context.store, {old: new for old, new in forms.items() if new != old})


def _language_quads(store: Store, plan: Plan, given: str | None) -> list[Quad]:
    """The language of the names, for the table's record. One that was given for its earlier version holds."""
    table = plan.table
    earlier = (quad.object for quad in store.quads_for_pattern(table.node, _GIVEN_LANGUAGE, None, TABLES))
    language = given = given or next((tag.value for tag in earlier if isinstance(tag, Literal)), None)
    if not given and table.label_column is not None:
        names = chain.from_iterable(batch.cells(table.label_column) for batch in plan.sheet.batches())
        if language := detected_language(list(islice(names, LANGUAGE_SAMPLE))):
            remark = f"The names are read as being in the language '{language}' (--language)."
            progress.report(Remark(remark, option="language"))
    quads = [Quad(table.node, NAMES_UNDER, Literal(table.base, language=language), TABLES)]
    return [*quads, Quad(table.node, _GIVEN_LANGUAGE, Literal(given), TABLES)] if given else quads


def _report_choices(plan: Plan, options: LoadOptions) -> None:
    """What was found, and what was chosen for the user."""
    table, headers, chosen = plan.table, list(map(repr, plan.sheet.headers)), []
    if not options.id and not options.no_id:
        ids = " and ".join(headers[column] for column in table.id_columns)
        chosen.append(f"the id is {ids} (--id)" if ids else "no column is an id (--id), so labels tell rows apart")
    if not options.label:
        label = "no column is a label" if table.label_column is None else f"the label is {headers[table.label_column]}"
        chosen.append(f"{label} (--label)")
    if table.base != options.base:
        chosen.append(f"IRIs start with <{table.base}> (--base)")
    for remark in plan.remarks:
        progress.report(remark)
    if chosen:
        progress.report(f"In the table {table.name!r}, {'; '.join(chosen)}.")
    for header, name in plan.proposals.items():
        flag = f"--rename {shlex.quote(f'{header}={name}')}"
        progress.report(f"The column {header!r} may mean {name!r}. To make them one: {flag}")
