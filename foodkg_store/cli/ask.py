"""`foodkg ask`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import printable
from foodkg_store.cli.options import flags_of, format_option, with_folder
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.extras.questions.asking import Reply
from foodkg_store.files.tables.options import TableOptions

with deferred_imports():
    from foodkg_store.extras.questions.files import questions_in, read_questions


@click.command()
@click.argument("question", nargs=-1)
@click.option("--file", metavar="FILE|-", help="Questions, one to a line or in a column named question.")
@format_option("text", "json")
@flags_of(TableOptions, ["encoding"])
@with_folder
def ask(folder: Commands, question: tuple[str, ...], file: str | None, format_name: str, encoding: str | None) -> None:
    """Answer a question in English from the graph, and show the SPARQL that found the answers."""
    if bool(question) == (file is not None):
        raise BadInput('Give a question, as in `foodkg ask "which dishes contain eggs?"`, or else --file FILE.')
    asked = [" ".join(question)] if file is None else _read(file, encoding)
    replies = folder.ask(asked)
    for reply in replies:
        if format_name == "json":
            click.echo(json.dumps(asdict(reply)))
        else:
            lines = [reply.question, *_lines(reply), ""] if file else _lines(reply)
            click.echo("\n".join(map(printable, lines)))


def _read(file: str, encoding: str | None) -> list[str]:
    if file == "-":
        return questions_in("The input", sys.stdin.buffer.read(), encoding)
    return read_questions(Path(file), encoding)


def _lines(reply: Reply) -> list[str]:
    if reply.sparql is None:
        quoted = [f"  {one.label}: “{one.sentence}”  <{one.source}>" for one in reply.from_texts]
        return [str(reply), "", "From texts, and not from facts:", *quoted] if quoted else [str(reply)]
    pairs = zip(reply.labels, reply.answers, strict=True)
    answers = [label if label in (answer, f"<{answer}>") else f"{label}  <{answer}>" for label, answer in pairs]
    return [reply.reason, "", *answers, "", *reply.sparql.split("\n")]
