"""The jobs behind the Query page, and the box for questions."""

from collections.abc import Callable
from itertools import chain, islice
from textwrap import dedent
from typing import Any

import pyoxigraph as ox

from foodkg_store.api.exports import MEDIA_TYPES
from foodkg_store.core.context import Context
from foodkg_store.core.errors import BadInput
from foodkg_store.engine.results import Body, Results, Spool
from foodkg_store.engine.sparql.calls import signature
from foodkg_store.engine.sparql.request import Request
from foodkg_store.engine.sparql.row_form import short_name, usage
from foodkg_store.engine.workers.session import Session
from foodkg_store.extras.questions.asking import ask
from foodkg_store.files.tables.writers import write_delimited
from foodkg_store.web.exploring.terms import Describer, Json

SHOWN_ANSWERS = 200


def labelled_query(session: Session, request: Request, limit: int) -> Json:
    """The first rows of any query, with labels, and the number of all rows. A graph comes as rows of three."""
    context = session.context()

    def consume(results: Results, is_wanted: Callable[[], bool]) -> Json:
        if isinstance(results, ox.QueryBoolean):
            return {"boolean": bool(results)}
        is_graph = isinstance(results, ox.QueryTriples)
        names = ["subject", "predicate", "object"]
        if isinstance(results, ox.QuerySolutions):
            names = [variable.value for variable in results.variables]
        first = list(islice(results, limit))
        total = len(first) + sum(1 for _ in results)
        describe = Describer(context)
        rows = [
            {name: describe(term) for name, term in zip(names, row, strict=True) if term is not None}
            for row in (first if is_wanted() else ())
        ]
        return {"variables": names, "rows": rows, "total": total, "isGraph": is_graph}

    return session.evaluator.query(context.store, context, request, consume)


def spreadsheet(session: Session, request: Request, table_format: str) -> Body:
    """A query's rows for a person to open. Unlike in the protocol's CSV and TSV, no text can run as a formula."""
    context, separator = session.context(), "\t" if table_format == "tsv" else ","

    def cell(term: Any) -> str:
        return term.value if isinstance(term, ox.Literal | ox.NamedNode) else str(term or "")

    def consume(results: Results, is_wanted: Callable[[], bool]) -> Body:
        if not isinstance(results, ox.QuerySolutions):
            raise BadInput("Only a SELECT query gives a table.")
        rows = chain([[variable.value for variable in results.variables]], (list(map(cell, row)) for row in results))
        spool = Spool(MEDIA_TYPES[table_format], False, session.settings.limits.result_megabytes, is_wanted)
        return spool.fill(lambda output: write_delimited(output, rows, separator))

    return session.evaluator.query(context.store, context, request, consume)


def functions(session: Session) -> list[Json]:
    """The declarations, each with the commands that must be run before it works."""
    return [
        {
            "name": short_name(function),
            "arguments": function.arguments,
            "signature": signature(function),
            "usage": usage(function),
            "summary": function.summary,
            "details": dedent(function.details).strip(),
            "example": dedent(function.example).strip(),
            "missing": [kind.command for kind in function.needs if session.models.versions(kind).current() is None],
        }
        for function in session.registry.values()
    ]


def labelled_reply(context: Context, question: str) -> Json:
    (reply,), describe = ask(context, [question]), Describer(context)
    rows: Any = context.store.query(f"{reply.sparql} LIMIT {SHOWN_ANSWERS}") if reply.sparql else ()
    terms = [describe(row[0]) for row in rows]
    shown = {"answers": terms, "total": len(reply.answers), "sparql": reply.sparql, "reason": reply.reason}
    return shown | {"quotes": [{"label": one.label, "sentence": one.sentence} for one in reply.from_texts]}
