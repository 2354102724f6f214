"""`foodkg evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import print_table, printable, say
from foodkg_store.cli.options import FILE, flags_of, format_option, with_folder
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.disk import replace_file
from foodkg_store.core.errors import BadInput
from foodkg_store.files.tables.options import TableOptions
from foodkg_store.vectors.evaluation import summary
from foodkg_store.vectors.evaluation.options import (
    TABLE_OPTIONS,
    TRAINING_OPTIONS,
    EvaluationOptions,
    RatingColumns,
)
from foodkg_store.vectors.settings import VectorSettings

with deferred_imports():
    from foodkg_store.vectors.evaluation.report import html_report


@click.command()
@click.argument("ratings", nargs=-1, type=click.Path(path_type=Path))
@flags_of(EvaluationOptions)
@format_option("table", "json", "html")
@click.option("--json", "json_file", type=FILE, help="Also write the result to this file.")
@click.option("--html", "html_file", type=FILE, help="Also write a report with plots to this file.")
@flags_of(RatingColumns)
@flags_of(TableOptions, TABLE_OPTIONS)
@flags_of(VectorSettings, TRAINING_OPTIONS)
@with_folder
def evaluate(
    folder: Commands,
    ratings: tuple[Path, ...],
    format_name: str,
    json_file: Path | None,
    html_file: Path | None,
    **chosen: Any,
) -> None:
    """Judge the model in use, or others trained beside it, on your vocabulary. The data folder does not change.

    Each of RATINGS is a table of two terms, a rating, and perhaps a relation.
    """
    outputs = {kind: path for kind, path in (("json", json_file), ("html", html_file)) if path}
    taken = {path.resolve() for path in (*ratings, *(chosen["vectors"] or ()))}
    for kind, path in outputs.items():
        if not path.parent.is_dir():
            raise BadInput(f"--{kind} {path}: the folder {path.parent} does not exist.")
        if path.resolve() in taken:
            raise BadInput(f"--{kind} {path} would overwrite another file of this command.")
        taken.add(path.resolve())
    result = folder.evaluate(*ratings, **chosen)
    for kind, path in outputs.items():
        replace_file(path, _as_text(result, kind))
        say(f"Wrote {path}.")
    if format_name == "table":
        _print(result)
    else:
        click.echo(_as_text(result, format_name).encode(), nl=False)


def _as_text(result: dict[str, Any], kind: str) -> str:
    return json.dumps(result, allow_nan=False) + "\n" if kind == "json" else html_report(result)


def _print(result: dict[str, Any]) -> None:
    def show(table: summary.Table) -> None:
        click.echo(printable(table.title))
        if table.rows:
            print_table(list(map(printable, table.header)), table.rows)

    show(summary.models(result))
    for ratings in result["ratings"]:
        click.echo(printable(summary.about(ratings)) + "\n")
        for kind in ratings["samples"]:
            show(summary.correlations(ratings, kind))
    if result["ratings"]:
        click.echo("\n".join(map(printable, summary.method(result))) + "\n")
    else:
        say("For correlations, name a file of ratings: two terms and a number on each line.")
    for term in result["nearest"]:
        show(summary.nearest(term))
