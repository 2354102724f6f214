"""CSV, TSV and their kin."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, takewhile
from typing import IO, Any

from foodkg_store.core.errors import BadInput, TooLarge
from foodkg_store.core.progress import report
from foodkg_store.files.tables.headers import is_common_header
from foodkg_store.files.tables.options import TableOptions, Unclear
from foodkg_store.files.tables.reading import RawTable, Row, check_width
from foodkg_store.files.tables.values import is_value

SEPARATORS = ",;\t|^"
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 1 << 20
MAX_CELL_CHARACTERS = 1 << 24
# Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# What `surrogateescape` makes of a byte that is no text.
_NOT_TEXT = re.compile("[\udc80-\udcff]")


def text_lines(stream: IO[bytes], encoding: str | None, limit: int = MAX_CELL_CHARACTERS) -> Iterator[str]:
    """`limit` is the longest line; -1 is none."""
    stream.seek(0)
    # It honours every byte-order mark.
    marked = json.detect_encoding(stream.read(4))
    stream.seek(0)
    text, number = io.TextIOWrapper(stream, encoding or marked, "surrogateescape", newline=""), 1
    try:
        for line in iter(partial(text.readline, limit), ""):
            if not line.isascii() and _NOT_TEXT.search(line):
                raise UnicodeError
            if "\0" in line:
                raise Unclear(f"Line {number} holds a NUL character, so it is no text.", option="encoding", line=number)
            if len(line) == limit:
                raise TooLarge(f"Line {number} has over {limit:,} characters, the limit for a table.", line=number)
            yield line.removeprefix("\ufeff")
            number += 1
    except UnicodeError as error:
        remedy = "Name the file's encoding, as in --encoding cp1252, or save it as UTF-8."
        fault = f"Line {number} is not {encoding or marked.upper().removesuffix('-SIG')} text."
        raise Unclear(fault, remedy=remedy, option="encoding", line=number) from error
    finally:
        # The wrapper would close the caller's stream.
        with suppress(ValueError):
            text.detach()


def _reader(lines: Iterable[str], separator: str, quote: str, strict: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=separator, quotechar=quote or None, quoting=quoting, skipinitialspace=True, strict=strict
    )


def _fit(sample: list[str], separator: str, quote: str) -> float:
    """The share of lines that it cuts into the same number of cells, if that is more than one."""
    rows = [cells for cells in _reader(sample, separator, quote, False) if "".join(cells).strip()]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda size: (widths[size], size))
    count: float = widths[width]
    # Rows that leave out their last, empty cells are narrower than the first, which is then the header.
    if len(rows[0]) == max(widths):
        width, count = max(widths), 0.9 * widths.total() + 0.1 * widths[max(widths)]
    stray_quotes = sum(cell.count(quote) % 2 for cells in rows for cell in cells) if quote else 0
    tie_break = 0.01 if len(rows[0]) == width else 0
    return (count - 0.5 * min(stray_quotes, count)) / len(rows) + tie_break


def _find_separator(sample: list[str], usual: str, quote: str) -> str:
    fits = {separator: _fit(sample, separator, quote) for separator in SEPARATORS if separator != quote}
    best = max(fits.values())
    first_line = next((line for line in sample if line.strip()), "")
    # One column, in which a few cells hold a semicolon or the like.
    if best == 0 or (best <= 0.5 and not any(separator in first_line for separator in fits) and len(sample) > 8):
        return usual
    tied = [separator for separator, fit in fits.items() if fit == best]
    # Beside another sign, | mostly parts the values within a cell.
    tied = [separator for separator in tied if separator != "|"] or tied
    if len(tied) > 1 and "\t" not in tied:
        fault = f"Both {tied[0]!r} and {tied[1]!r} cut its lines evenly."
        raise Unclear(fault, remedy="Name the right one with --separator.", option="separator", choices=tied)
    return "\t" if "\t" in tied else tied[0]


def _is_name_list(sample: list[str], quote: str) -> bool:
    """Whether its commas belong to names, as in `Butter, salted`."""
    rows = [cells for cells in _reader(sample, ",", quote, False) if cells]
    has_header = len(rows[0]) == 1 and is_common_header(rows[0][0])
    if not has_header and 2 * sum(any(map(is_value, cells[1:])) for cells in rows) >= max(1, len(rows) - 1):
        return False
    if any(len(cells) > 1 and any(map(is_common_header, cells)) for cells in rows[:4]):
        return False
    is_uneven = has_header and len(set(map(len, rows[1:]))) > 1
    is_uneven = is_uneven and not any(is_value(cells[-1]) for cells in rows)
    return is_uneven or not re.search(r",\S|,$", "".join(sample), re.MULTILINE)


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether most lines of one row are rows themselves. Commas in prose have a space behind them."""
    lines = [line for line in separator.join(cells).replace(", ", "").splitlines() if line]
    return 2 * sum(line.count(separator) >= len(cells) - 1 for line in lines) > len(lines) > 1


def _rows(lines: Iterable[str], separator: str, quote: str, is_quote_given: bool) -> Iterator[Row]:
    reader, number, width = _reader(lines, separator, quote, True), 1, 0
    try:
        for cells in reader:
            check_width(cells)
            # In a wider table, a single cell is a title or a note.
            is_suspect = reader.line_num > number and not is_quote_given and (len(cells) > 1 or width == 1)
            if is_suspect and _holds_rows(cells, separator):
                raise csv.Error(f"the lines up to {reader.line_num} look like rows")
            yield number, cells
            number, width = reader.line_num + 1, max(width, len(cells))
    except csv.Error as error:
        fault = f"Line {number} has a cell that opens with {quote} and does not end with it ({error})."
        remedy = f"Give --quote none if quotes are plain text, or --quote '{quote}' for cells of several lines."
        raise Unclear(fault, remedy=remedy, line=number, option="quote") from error


def _blank_preamble(sample: list[str]) -> None:
    """Empties the comments at the top. The last of them may be the header, as in `#id,name`."""
    comments = list(takewhile(lambda line: line.startswith("#") or not line.strip(), sample))
    for place, line in enumerate(comments):
        is_header = place == len(comments) - 1 and re.search(r"[,;\t|]", line) and not re.search("[:,;] ", line)
        if line.strip() and not is_header:
            report(f"Left out line {place + 1}, a comment: {line.strip()[:80]!r}.")
            sample[place] = "\n"


def read_delimited(stream: IO[bytes], options: TableOptions, usual_separator: str = ",") -> RawTable:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = text_lines(stream, options.encoding)
    sample: list[str] = []
    while len(sample) < SAMPLE_LINES and sum(map(len, sample)) < SAMPLE_CHARACTERS and (line := next(lines, "")):
        sample.append(line)
    if not options.header_row:
        _blank_preamble(sample)
    if not "".join(sample).strip():
        raise BadInput("It is empty.")
    quote, separator = '"' if options.quote is None else options.quote, options.separator
    if hint := _EXCEL_HINT.fullmatch(sample[0]):
        separator, sample[0] = separator or hint[1], "\n"
    if not separator and re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', sample[0]):
        # As R's write.table has it.
        separator = " "
    if not separator:
        table = sample[(options.header_row or 1) - 1 :]
        separator = _find_separator(table, usual_separator, quote)
        if separator == "," and len(options.columns) < 2 and "," in "".join(table) and _is_name_list(table, quote):
            report("Each line was taken as one name, with its commas. To cut it at them, give --separator comma.")
            separator = NO_SEPARATOR
    if options.quote is None and separator == "^" and sample[0].startswith("~"):
        remedy = "Give --quote '~', or else --quote none."
        raise Unclear("Its cells seem to be quoted with ~.", remedy=remedy, option="quote")
    rows = _rows(chain(sample, lines), separator, quote, options.quote is not None)
    # Where the comma is the decimal sign, spreadsheets save with semicolons.
    return RawTable([], rows, point="if shown" if separator == ";" else "usually")
