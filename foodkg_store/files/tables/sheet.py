"""A table read once from its file, and kept on disk in batches of columns for the passes that follow."""

import marshal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, zip_longest
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple
from unicodedata import normalize

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, TooLarge
from foodkg_store.core.options import require_library
from foodkg_store.core.progress import report
from foodkg_store.files.tables.delimited import read_delimited
from foodkg_store.files.tables.formulas import unguarded
from foodkg_store.files.tables.grid import find_table
from foodkg_store.files.tables.headers import FOOTNOTE
from foodkg_store.files.tables.options import TableOptions
from foodkg_store.files.tables.reading import RawTable, check_width

with deferred_imports():
    from foodkg_store.files.tables.json_records import read_json, read_json_lines
    from foodkg_store.files.tables.parquet import read_parquet
    from foodkg_store.files.tables.workbooks import read_workbook
    from foodkg_store.files.tables.xml_records import read_xml

BATCH_CELLS = 16_384


def cleaned(raw: Sequence[str]) -> list[str]:
    """Without surrounding spaces and footnote marks, and with accents composed, as macOS does not always save them."""
    cells = list(map(str.strip, raw))
    if "".join(cells).isascii():
        return cells
    return [FOOTNOTE.sub("", normalize("NFC", cell).replace("\xa0", " ")) for cell in cells]


class Batch(NamedTuple):
    lines: Sequence[int]
    # As they are in the file, with any spaces around them.
    raw: list[Sequence[str]]

    def cells(self, column: int) -> list[str]:
        return cleaned(self.raw[column])


class Sheet:
    def __init__(self, table: RawTable, spool: IO[bytes]) -> None:
        self.unit, self.point, self.name = table.unit, table.point, table.sheet
        self.rows = 0
        self.is_guarded = False
        self._spool = spool
        self._sizes: list[int] = []
        used: set[int] = set()
        marked: list[str] = []
        while rows := list(islice(table.rows, max(16, BATCH_CELLS // max(8, len(table.headers))))):
            check_width(table.headers)
            lines, cells = zip(*rows, strict=True)
            columns = list(zip_longest(*cells, fillvalue=""))
            used.update(place for place, column in enumerate(columns) if any(map(str.strip, column)))
            texts = (column for column in columns if not "".join(column).isascii())
            marked = marked or [cell for column in texts for cell in column if FOOTNOTE.search(cell.strip())]
            self._sizes.append(spool.write(marshal.dumps((lines, columns), 2)))
            self.rows += len(rows)
        self._kept = [place for place, header in enumerate(table.headers) if header or place in used]
        self.headers = [table.headers[place] for place in self._kept]
        if marked:
            report(f"Footnote marks, as in {marked[0][-40:]!r}, are no part of the values. A download keeps them.")

    def drop(self, columns: Sequence[int]) -> None:
        self._kept = [place for column, place in enumerate(self._kept) if column not in columns]
        self.headers = [header for column, header in enumerate(self.headers) if column not in columns]

    def batches(self) -> Iterator[Batch]:
        position = 0
        for size in self._sizes:
            self._spool.seek(position)
            position += size
            lines, columns = marshal.loads(self._spool.read(size))
            empty = ("",) * len(lines)
            raw = [columns[place] if place < len(columns) else empty for place in self._kept]
            yield Batch(lines, [list(map(unguarded, column)) for column in raw] if self.is_guarded else raw)


def read_cells(stream: IO[bytes], table_format: str, options: TableOptions) -> RawTable:
    if table_format in ("csv", "tsv"):
        return read_delimited(stream, options, "\t" if table_format == "tsv" else ",")
    if table_format == "parquet":
        require_library("pyarrow", "parquet", "A Parquet file")
    readers = {"json": read_json, "jsonl": read_json_lines, "xml": read_xml, "parquet": read_parquet}
    return readers.get(table_format, read_workbook)(stream, options)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Gives the file's name to the errors that are raised within."""
    try:
        yield
    except RecursionError as error:
        raise BadInput(f"{name}: Its records are nested too deeply.", file=name) from error
    except UnicodeEncodeError as error:
        raise BadInput(
            f"{name}: It holds {error.object[error.start]!r}, which is half of a character.", file=name
        ) from error
    except (BadInput, TooLarge) as error:
        if error.file is None:
            error.args, error.file = (f"{name}: {error.fault}",), name
        raise


@contextmanager
def open_sheet(stream: IO[bytes], name: str, table_format: str, options: TableOptions) -> Iterator[Sheet]:
    with naming(name), SpooledTemporaryFile(1 << 22) as spool:
        table = read_cells(stream, table_format, options)
        yield Sheet(find_table(table, options) if table.is_grid else table, spool)
