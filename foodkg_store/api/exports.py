"""Which export a file's name and the options call for."""

from dataclasses import dataclass
from functools import partial
from typing import IO, BinaryIO, cast

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.core.formats import FORMAT_NAMES, extension
from foodkg_store.core.options import Options, iri_option, option
from foodkg_store.engine.jobs import document
from foodkg_store.engine.results import Body, format_to_write, rdf_format
from foodkg_store.engine.workers.worker import Job

with deferred_imports():
    from foodkg_store.enrichment.downloads.joined import export_match, stored_match
    from foodkg_store.enrichment.downloads.sssom import export_sssom
    from foodkg_store.enrichment.downloads.table import export_table
    from foodkg_store.files.exporting import export_rdf
    from foodkg_store.tables.ledger import choose_table
    from foodkg_store.vectors.exchange import export_vectors

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "sssom": "text/tab-separated-values",
}
_FORMATS = ", ".join([*FORMAT_NAMES, *MEDIA_TYPES])


@dataclass(frozen=True)
class ExportOptions(Options):
    format: str | None = option(None, f"{_FORMATS}.", metavar="NAME", unset="by the extension")
    graph: str | None = option(None, "Only this graph.", metavar="IRI|default")
    table: str | None = option(None, "Which of several loaded tables.", metavar="NAME")
    target: str | None = option(None, "The match of --table, which may be a scope, to this.", metavar="NAME|IRI")
    license: str | None = iri_option(None, "The licence of an SSSOM mapping set.")


def export_job(file_name: str | None, options: ExportOptions) -> "Job[Body]":
    """Without a name it is for standard output."""
    usual_rdf = "-.ttl" if options.graph else "-.nq"
    name = (file_name or ("-.csv" if options.table or options.target else usual_rdf)).lower()
    is_sssom = name.removesuffix(".gz").endswith(("sssom.tsv", ".sssom"))
    chosen = (options.format or ("sssom" if is_sssom else extension(name))).lower().lstrip(".")
    if options.license and chosen != "sssom":
        raise BadInput("--license is for SSSOM. Name a file that ends in .sssom.tsv.", option="license")
    if chosen in MEDIA_TYPES and not name.endswith((".bz2", ".xz", ".gzip")):
        return partial(document, media_type=MEDIA_TYPES[chosen], write=partial(_write_table, chosen, options))
    if options.table or options.target:
        raise BadInput("--table and --target need a file in .csv, .tsv, .xlsx or .sssom.tsv, or such a --format.")
    return rdf_job(format_to_write(name, options.format).media_type, options.graph, name.endswith(".gz"))


def rdf_job(media_type: str, graph: str | None, gzip: bool) -> "Job[Body]":
    return partial(document, media_type=media_type, write=partial(_write_rdf, media_type, graph), gzip=gzip)


def vectors_job(keys: str) -> "Job[Body]":
    return partial(document, media_type="text/plain", write=partial(export_vectors, keys=keys))


def _write_rdf(media_type: str, graph: str | None, context: Context, output: IO[bytes]) -> None:
    export_rdf(context.store, cast(BinaryIO, output), rdf_format(media_type), graph, context.generation)


def _write_table(table_format: str, options: ExportOptions, context: Context, output: IO[bytes]) -> None:
    """One table with its enrichment; or as `sssom` the links, of one table if it is named."""
    graph = options.graph
    if options.target:
        source, target = stored_match(context, options.table, options.target)
        if table_format == "sssom":
            export_sssom(context, output, source, target, options.license)
        else:
            export_match(context, output, source, target, table_format)
    elif table_format != "sssom":
        export_table(context, output, choose_table(context.store, options.table, graph), table_format)
    else:
        only = choose_table(context.store, options.table, graph).node if options.table or graph else None
        export_sssom(context, output, only, None, options.license)
