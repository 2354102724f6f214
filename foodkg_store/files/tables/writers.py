"""Rows into CSV, TSV or xlsx. Text stays text."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain, product
from string import ascii_uppercase
from tempfile import TemporaryFile
from typing import IO, NamedTuple, TypeAlias
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from foodkg_store.core.errors import NotAcceptable
from foodkg_store.files.tables.formulas import guarded

# Excel's limits.
MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
# Its calendar has a 29 February 1900.
FIRST_DAY, DAY_ZERO = "1900-03-01", datetime(1899, 12, 30)

# What XML cannot hold, and what would be read as the code for one. LibreOffice reads short codes too: _x9_.
_SPECIAL = re.compile(r"[&<>\0-\b\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{1,4}[_\0-\b\x0b-\x1f\ufffe\uffff])")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SHEET = "xl/worksheets/sheet1.xml"


class Typed(NamedTuple):
    """A cell that is no text."""

    written: str
    value: str
    datatype: str


Cell: TypeAlias = str | Typed


def written(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.written


def write_table(
    output: IO[bytes], table_format: str, headers: Sequence[str], rows: Iterable[Sequence[Cell]], count: int
) -> None:
    if table_format == "xlsx":
        write_workbook(output, headers, rows, count)
    else:
        write_delimited(output, chain([headers], rows), "\t" if table_format == "tsv" else ",")


def write_delimited(output: IO[bytes], rows: Iterable[Sequence[Cell]], separator: str) -> None:
    with TemporaryFile() as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        # Where lists are written with semicolons, a spreadsheet would cut an unquoted cell at one.
        writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL if separator == "," else csv.QUOTE_MINIMAL)
        writer.writerows([guarded(cell) if isinstance(cell, str) else cell.written for cell in row] for row in rows)
        text.flush()
        file.seek(0)
        # Excel needs the mark to read accents, and some other programs take it for part of the first header.
        if not all(chunk.isascii() for chunk in iter(lambda: file.read(1 << 20), b"")):
            output.write(codecs.BOM_UTF8)
        file.seek(0)
        shutil.copyfileobj(file, output)


def write_workbook(output: IO[bytes], headers: Sequence[str], rows: Iterable[Sequence[Cell]], count: int) -> None:
    """XlsxWriter makes all but the cells, which would take it five times as long."""
    if count >= MAX_ROWS or len(headers) > MAX_COLUMNS:
        raise NotAcceptable(f"A sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Export this table as CSV.")
    letters = ["".join(name) for size in (1, 2, 3) for name in product(ascii_uppercase, repeat=size)][: len(headers)]
    # The style of each number format. Style 0 is the default, and 1 is the headers'.
    styles = {"@": 2}
    with TemporaryFile(buffering=1 << 20) as body, TemporaryFile() as file:
        for number, row in enumerate(chain([headers], rows), 1):
            cells = (_cell(cell, column, number, styles) for column, cell in zip(letters, row, strict=False) if cell)
            body.write(f'<row r="{number}">{"".join(cells)}</row>'.encode())
        parts = _empty_workbook(count, len(headers), styles)
        start, end = re.split("<sheetData>.*</sheetData>", parts.pop(_SHEET).decode())
        start = re.sub("<dimension [^>]*>", f'<dimension ref="A1:{letters[-1]}{number}"/>', start)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
            with archive.open(_SHEET, "w", force_zip64=body.tell() > ZIP64_LIMIT / 2) as sheet:
                sheet.write(f"{start}<sheetData>".encode())
                body.seek(0)
                shutil.copyfileobj(body, sheet)
                sheet.write(f"</sheetData>{end}".encode())
        file.seek(0)
        shutil.copyfileobj(file, output)


def _empty_workbook(rows: int, columns: int, number_formats: Iterable[str]) -> dict[str, bytes]:
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, columns - 1, 24)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, columns - 1)
        # Styles are numbered as they are first used.
        styles = [{"bold": True, "num_format": "@"}, *({"num_format": shown} for shown in number_formats)]
        for row, style in enumerate(styles):
            sheet.write_blank(row, 0, None, book.add_format(style))
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _cell(cell: Cell, column: str, row: int, styles: dict[str, int]) -> str:
    if isinstance(cell, Typed):
        if cell.datatype == "boolean":
            return f'<c r="{column}{row}" t="b"><v>{int(cell.value == "true")}</v></c>'
        if native := _as_number(cell):
            number, number_format = native
            style = styles.setdefault(number_format, len(styles) + 2)
            return f'<c r="{column}{row}" s="{style}"><v>{number:.16G}</v></c>'
        cell = cell.written
    # Excel counts in UTF-16, where an emoji is two.
    if len(cell) > MAX_CHARACTERS // 2 and len(cell.encode("utf-16-le")) // 2 > MAX_CHARACTERS:
        raise NotAcceptable(f"Row {row} has a cell of over {MAX_CHARACTERS:,} characters. Export the table as CSV.")
    text, style = _SPECIAL.sub(_escaped, cell), 1 if row == 1 else styles["@"]
    return f'<c r="{column}{row}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _escaped(special: re.Match[str]) -> str:
    return _ENTITIES.get(special[0]) or f"_x{ord(special[0]):04X}_"


def _as_number(cell: Typed) -> tuple[float, str] | None:
    """The value and the format that a spreadsheet has for a cell, unless it would alter it."""
    try:
        if cell.datatype in ("date", "dateTime"):
            return _as_days(cell)
        if len(cell.value.replace(".", "").lstrip("-0")) > MAX_DIGITS or len(cell.value) > 2 * MAX_DIGITS:
            return None
        spelled = cell.written.strip().replace(",", ".")
        # A unit or a footnote mark would be lost.
        if spelled.strip("0123456789.+-\u2212eE' \xa0\u202f") or not spelled[-1:].isdecimal():
            return None
        is_padded = spelled.startswith(cell.value) and "e" not in spelled.lower()
        places = (spelled if is_padded else cell.value).partition(".")[2]
        return float(cell.value), f"0.{'0' * len(places)}" if places else "0"
    except ValueError:
        return None


def _as_days(cell: Typed) -> tuple[float, str] | None:
    if cell.datatype == "date":
        # `datetime` would take the time zone of 2024-01-15+02:00 for the time.
        moment, shown = datetime.combine(date.fromisoformat(cell.value), time()), "yyyy-mm-dd"
    else:
        moment, shown = datetime.fromisoformat(cell.value), "yyyy-mm-dd hh:mm:ss"
    if cell.value < FIRST_DAY or moment.tzinfo or moment.microsecond:
        return None
    return (moment - DAY_ZERO) / timedelta(1), shown
