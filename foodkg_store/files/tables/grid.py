"""Finds the table in a grid of cells: its header, and its rows."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from foodkg_store.core.errors import BadInput
from foodkg_store.core.progress import report
from foodkg_store.files.tables.header_rows import column_names, find_header, header_levels, numeric_columns
from foodkg_store.files.tables.headers import ID_WORDS, is_common_header, property_name, words
from foodkg_store.files.tables.notes import heading_test, is_bare, without_notes, without_repeats, without_totals
from foodkg_store.files.tables.options import TableOptions
from foodkg_store.files.tables.reading import RawTable, Row, bad_line, extent, filled, has_content, leave_out, shown
from foodkg_store.files.tables.values import family_of, is_value

SAMPLE_ROWS = 1000


def find_table(grid: RawTable, options: TableOptions) -> RawTable:
    unit, first, last = grid.unit, options.header_row or 1, options.last_row
    lines = takewhile(lambda row: row[0] <= last, grid.rows) if last else grid.rows
    rows = (row for row in lines if row[0] >= first and has_content(row[1]))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise BadInput(f"It has no cells from {unit} {first} on.")
    headers, levels = _header(sample[:100], options, unit)
    start = levels.stop
    body = [cells for _, cells in sample[start:]]
    if options.columns and body:
        # The first columns are often the only ones worth naming.
        headers += [""] * (len(body[0]) - len(headers))
    elif unit == "line" and _has_row_names(headers, body):
        report("The header is one cell short, so the first column holds the names of the rows, as R writes them.")
        headers.insert(0, "")
    numeric = numeric_columns(body[:100])
    table: Iterator[Row] = chain(sample[start:], rows)
    if len(filled(headers)) > 1 and options.headings is not False:
        is_heading = is_bare if options.headings else heading_test(sample[start:], unit)
        table = without_notes(table, len(headers), numeric, is_heading, unit)
    table = without_repeats(without_totals(table, unit), [sample[level][1] for level in levels], unit)
    are_all_long = all(len(cells) > len(headers) for cells in body)
    return replace(grid, headers=headers, rows=_checked(table, headers, () if are_all_long else numeric, unit, options))


def _header(sample: list[Row], options: TableOptions, unit: str) -> tuple[list[str], range]:
    """The columns' names, and the places of the header's rows."""
    rows, given = [cells for _, cells in sample], [name.strip() for name in options.columns]
    if given and not options.header_row:
        has_header = list(map(property_name, rows[0])) == list(map(property_name, given))
        return given, range(1 if has_header else 0)
    is_named = options.header_row or (options.label and filled(rows[0]) == [options.label])
    levels = header_levels(rows, 0 if is_named else find_header(sample, unit))
    names, main = column_names(rows[levels.start : levels.stop])
    for place in range(levels.stop):
        if place < levels.start or (main is not None and place != levels[main]):
            leave_out(sample[place], unit, "beside the header" if place in levels else "above the header", "header_row")
    if main is None:
        report(f"The header has {len(levels)} {unit}s, which give the columns {shown(names)}.")
    return given or names, levels


def _has_row_names(headers: list[str], body: list[list[str]]) -> bool:
    if not body or any(len(cells) != len(headers) + 1 for cells in body) or not any(cells[-1] for cells in body):
        return False
    if all(cells[0].isdigit() for cells in body):
        return ID_WORDS.isdisjoint(words(headers[0])) or all(is_value(cells[1]) for cells in body)
    return not is_common_header(headers[0]) and all(family_of(cells[1]) != "text" for cells in body)


def _checked(
    rows: Iterator[Row], headers: list[str], numeric: Container[int], unit: str, options: TableOptions
) -> Iterator[Row]:
    """Even an empty cell too many is a fault, if a word has moved into one of the `numeric` columns."""
    width, short = len(headers), []
    for number, cells in rows:
        if len(cells) > width:
            is_moved = any(family_of(cell) == "text" for at, cell in enumerate(cells) if at in numeric and cell.strip())
            if unit == "line" and (extent(cells) > width or is_moved):
                fault = f"has {len(cells)} cells and the header has {width}: {shown(cells)}"
                remedy = "Put quotes around a cell that holds the separator, check --separator and --quote"
                bad_line(number, fault, remedy, options)
                continue
            del cells[max(width, extent(cells)) :]
            headers += [""] * (len(cells) - len(headers))
        elif unit == "line" and len(cells) < width:
            short.append(number)
        yield number, cells
    if short:
        report(f"{len(short):,} line(s) end early, first line {short[0]}. Their last cells were taken as empty.")
