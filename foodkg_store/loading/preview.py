"""What a load would make of a table, without loading it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.errors import UnsupportedFormat
from foodkg_store.core.formats import TABLE_FORMATS, table_format_of
from foodkg_store.decisions.sssom import read_sssom
from foodkg_store.files.archives import check_readable, open_sources
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.options import Unclear
from foodkg_store.files.tables.sheet import Sheet, open_sheet
from foodkg_store.loading.corrections import Corrected, correct, read_corrections
from foodkg_store.loading.files import is_data, is_sssom
from foodkg_store.tables.claims import store_edits, version_of
from foodkg_store.tables.differences import row_changes
from foodkg_store.tables.identity import identify, resembled
from foodkg_store.tables.ledger import Table, loaded_tables
from foodkg_store.tables.loading import take_export

FIRST_ROWS = 10


@dataclass
class Preview(Corrected):
    """Its `changes` are against the table that it replaces, resembles or corrects."""

    # These two are filled as soon as the cells can be read, even if a `problem` remains.
    headers: list[str] = field(default_factory=list)
    first_rows: list[list[str]] = field(default_factory=list)
    # As it would be loaded: its name, base, row count, and columns with their properties and datatypes.
    table: Table | None = None
    id: list[str] = field(default_factory=list)
    label: str | None = None
    # Whether it takes the place of the loaded table of its name.
    replaces: bool = False
    # Otherwise, a loaded table that it resembles, and would replace with that as its `table`.
    resembles: str | None = None
    resembled_graph: str | None = None
    # Of the table that it replaces or resembles. Give it as `if_version`, so that no newer one is overwritten.
    version: str | None = None
    # Whether it is an exported table or SSSOM.
    is_corrections: bool = False
    # A header, and the name that `rename` could give it.
    proposals: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    # Why it cannot be loaded yet, the field of the options that settles that, and its possible values.
    problem: str | None = None
    option: str | None = None
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [self.problem] if self.problem else []
        if self.table:
            lines.append(f"{self.table.rows:,} row(s) of the table {self.table.name!r}.")
        elif self.is_corrections:
            lines += [f"{Corrected(self.decisions)}.", *(f"  {line}" for line in self.decided)]
        if self.resembles:
            flags = f"--table {self.resembles}" + (f" --graph {self.resembled_graph}" if self.resembled_graph else "")
            lines.append(f"It resembles the table {self.resembles!r}, which {flags} would replace.")
        if self.changes:
            lines += [f"Against the loaded table: {self.changes}.", *(f"  {one}" for one in self.changes.examples)]
        if self.version:
            lines.append(f"To replace only this version of it, give --if-version {self.version}.")
        if self.left_out:
            lines += ["Left out, and kept as the store has it:", *(f"  {line}" for line in self.left_out)]
        return "\n".join([*self.remarks, *lines])

    def take_problem(self, problem: Unclear) -> None:
        self.problem, self.option, self.choices = str(problem), problem.option, problem.choices


def preview_table(context: Context, path: Path, options: LoadOptions) -> Preview:
    """Of a zip, the first member. A fault that no option mends is raised, as the load would raise it."""
    check_readable(path)
    preview = Preview()
    with (
        open_sources(path, lambda member: is_data(member, options)) as sources,
        progress.listening(lambda event: preview.remarks.append(event) if isinstance(event, str) else None),
    ):
        source = next(sources)
        if is_sssom(source.name, source.stream.peek()) and options.corrections is not False:
            corrected = correct(context, read_sssom(source.stream, options.encoding), (), is_trial=True)
            return replace(preview, is_corrections=True, **vars(corrected))
        table_format = table_format_of(source.name, options.format, source.stream.peek())
        if table_format is None:
            raise UnsupportedFormat(f"{path.name} is not a table: {', '.join(TABLE_FORMATS.values())}.")
        try:
            with open_sheet(source.stream, source.name, table_format, options) as sheet:
                preview.is_corrections = take_export(sheet, table_format, options)
                _fill(preview, sheet, source.name, options, context)
        except Unclear as problem:
            preview.take_problem(problem)
    return preview


def _fill(preview: Preview, sheet: Sheet, name: str, options: LoadOptions, context: Context) -> None:
    rows = (list(row) for batch in sheet.batches() for row in zip(*batch.raw, strict=True))
    preview.headers, preview.first_rows = sheet.headers, list(islice(rows, FIRST_ROWS))
    if preview.is_corrections:
        vars(preview).update(vars(correct(context, *read_corrections(context, sheet, options), is_trial=True)))
        return
    store, known = context.store, loaded_tables(context.store)
    try:
        plan = identify(store, sheet, name, options, known)
    except Unclear as problem:
        if problem.option != "table":
            raise
        # Its user must say whether it replaces its namesake, and is shown what that would change.
        preview.take_problem(problem)
        plan = identify(store, sheet, name, options, [table for table in known if table.graph != options.graph])
    preview.table, earlier = plan.table, plan.earlier
    preview.id = [sheet.headers[column] for column in plan.table.id_columns]
    preview.label = None if plan.table.label_column is None else sheet.headers[plan.table.label_column]
    preview.replaces, preview.proposals = earlier is not None, plan.proposals
    preview.remarks += plan.remarks
    if alike := None if earlier else resembled(store, plan, known):
        preview.resembles, preview.resembled_graph = alike.name, alike.graph
        # The other table's id may not suit this file.
        with suppress(Unclear):
            plan = identify(store, sheet, name, replace(options, table=alike.name, graph=alike.graph), known)
    if compared := earlier or alike:
        edits = store_edits(store, compared)
        preview.version = version_of(store, compared, edits)
        preview.changes = row_changes(store, compared, plan, edits) if plan.earlier else None
