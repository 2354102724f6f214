"""`foodkg elaborate`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import ROW_FORMATS, print_rows, say
from foodkg_store.cli.options import flags_of, format_option, with_folder
from foodkg_store.core.errors import BadInput
from foodkg_store.core.formats import table_format_of
from foodkg_store.extras.elaboration.files import Rows, numbered, read_file, read_lines
from foodkg_store.extras.elaboration.options import Elaboration, ElaborationOptions, Feature
from foodkg_store.files.tables.options import TableOptions

MAX_PATH = 250
READING_OPTIONS = ("separator", "quote", "encoding", "columns", "header_row", "last_row", "sheet", "records")


@click.command()
@click.argument("texts", nargs=-1)
@click.option("--file", type=click.Path(path_type=Path), help="A table, or a .txt file or - with a text on each line.")
@click.option("--column", metavar="NAME", multiple=True, help="Read this column; else all with words. Repeatable.")
@click.option("--id", metavar="COLUMN", multiple=True, help="What names a row in the output; else its number.")
@click.option("--target", metavar="COLUMN", help="Learn the weights that best predict this column.")
@flags_of(ElaborationOptions)
@format_option(*ROW_FORMATS)
@flags_of(TableOptions, READING_OPTIONS)
@with_folder
def elaborate(
    folder: Commands,
    texts: tuple[str, ...],
    file: Path | None,
    column: tuple[str, ...],
    target: str | None,
    format_name: str,
    **chosen: Any,
) -> None:
    """Give the concepts of texts or rows, their ancestors and related concepts, as weighted features or vectors."""
    rows = _read(texts, file, column, target, TableOptions.taken_from(chosen))
    found = folder.elaborate(rows.cells, rows.targets, **chosen)
    _print(rows, found, bool(chosen["vectors"]), format_name)
    if unmatched := sum(not one.features for one in found):
        say(f"{unmatched:,} of {len(found):,} rows matched no concept.")


def _is_file(text: str) -> bool:
    """A mistyped table's name must not be taken for a text, nor a long text for a name."""
    return text == "-" or (
        len(text) < MAX_PATH and bool(table_format_of(text, None)) and (" " not in text or Path(text).is_file())
    )


def _read(
    texts: tuple[str, ...], file: Path | None, columns: tuple[str, ...], target: str | None, options: TableOptions
) -> Rows:
    if len(texts) == 1 and not file and _is_file(only := texts[0]):
        texts, file = (), Path(only)
    if bool(texts) == bool(file):
        raise BadInput("Give texts, or else one file.")
    if file and str(file) != "-":
        return read_file(file, columns, target, options)
    if columns or target or options.id:
        raise BadInput("--column, --id and --target need a table. Name it with --file.")
    return numbered(texts) if texts else read_lines(sys.stdin.buffer.read(), "The input", options.encoding)


def _print(rows: Rows, found: list[Elaboration], vectors: bool, format_name: str) -> None:
    texts = ["; ".join(filter(None, cells)) for cells in rows.cells]
    results = list(zip(rows.ids, texts, found, strict=True))
    if format_name == "json":
        for key, text, one in results:
            line = {"id": key, "text": text, "features": [feature._asdict() for feature in one.features]}
            click.echo(json.dumps(line | ({"vector": _numbers(one)} if vectors else {}), ensure_ascii=False))
    elif vectors:
        header = ["id", "text", *(f"v{at}" for at in range(len(_numbers(found[0])) if found else 0))]
        numbers: Any = ([key, text, *_numbers(one)] for key, text, one in results)
        print_rows(header, numbers, "tsv" if format_name == "table" else format_name)
    else:
        nothing: Any = [[""] * len(Feature._fields)]
        lines = ([key, text, *feature] for key, text, one in results for feature in one.features or nothing)
        print_rows(["id", "text", *Feature._fields], lines, format_name)


def _numbers(elaboration: Elaboration) -> list[float]:
    return [] if elaboration.vector is None else list(elaboration.vector.astype(float).round(5).tolist())
