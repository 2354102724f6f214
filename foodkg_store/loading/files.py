"""A user's files into a store. After an error the store may hold a part of them, so callers work on a copy."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import NamedNode, RdfFormat, Store

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput, UnsupportedFormat
from foodkg_store.core.formats import (
    FORMAT_NAMES,
    TABLE_FORMATS,
    extension,
    format_named,
    format_of_file,
    refuse_other_syntaxes,
    table_format_of,
)
from foodkg_store.files.archives import Source, check_readable, open_sources
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.rdf import load_rdf, remark_on_missing_imports
from foodkg_store.tables.ledger import forget_deleted

# A load of RDF needs none of these.
with deferred_imports():
    from foodkg_store.decisions.sssom import read_sssom
    from foodkg_store.files.tables.sheet import open_sheet
    from foodkg_store.loading.corrections import correct, read_corrections
    from foodkg_store.tables.loading import check_version, load_rows, take_export
    from foodkg_store.vectors.model import report_unread_languages

_CURIE_MAP = re.compile(rb"\A(\xef\xbb\xbf)?(#.*\n)*# *curie_map:")


class Loaded(NamedTuple):
    """One file, or one member of a zip."""

    name: str
    format: str
    # None where counting would have slowed the load.
    triples: int | None
    # What a table gave, in words.
    content: str = ""

    def __str__(self) -> str:
        if self.content:
            return f"Loaded {self.content} from {self.name} ({self.format})."
        triples = "" if self.triples is None else f"{amount(self.triples, 'triple')} from "
        return f"Loaded {triples}{self.name} ({self.format})."


def amount(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def load_files(
    store: Store, paths: Sequence[Path], options: LoadOptions, context: Context | None = None, name: str | None = None
) -> list[Loaded]:
    """`context` is a view of the same store, which only a table of corrections needs.

    `name` is what messages call a file that only stands in for its source.
    """
    # A mistyped last name should not be found only after a long first file.
    for path in paths:
        check_readable(path)
    if options.replace and options.graph:
        if options.if_version:
            check_version(store, options.if_version)
        store.clear_graph(NamedNode(options.graph))
        forget_deleted(store)
    loaded: list[Loaded] = []
    for path in paths:
        with open_sources(path, partial(is_data, options=options)) as sources:
            for source in sources:
                loaded.append(_load_source(store, source._replace(name=name or source.name), options, context))
                # A preview is of the first alone.
                options = replace(options, if_version=None)
    if not all(one.content for one in loaded):
        remark_on_missing_imports(store)
    return loaded


def is_data(member: str, options: LoadOptions) -> bool:
    """In a zip, a `.txt` is mostly prose, unless options say how to read it."""
    if extension(member) == ".txt" and not (options.separator or options.columns):
        return bool(options.format)
    return bool(options.format or format_of_file(member) or table_format_of(member, None))


def is_sssom(name: str, start: bytes) -> bool:
    """A browser calls a second download `links.sssom (1).tsv`."""
    return bool(re.search(r"\.sssom( ?\(\d+\))?\.tsv|\.sssom$", name.lower()) or _CURIE_MAP.search(start))


def rdf_format_of(name: str, start: bytes, options: LoadOptions) -> RdfFormat:
    """For a file that is no table. Anything else is refused."""
    refuse_other_syntaxes(name, start)
    if start.startswith(b"%PDF") or extension(name) in (".pdf", ".doc", ".docx", ".odt", ".png", ".jpg", ".jpeg"):
        raise UnsupportedFormat(f"{name} is a document or a picture. Copy its table into a spreadsheet, and load that.")
    if rdf_format := format_named(options.format) if options.format else format_of_file(name, start):
        return rdf_format
    if extension(name) in (".tar", ".tgz", ".7z", ".rar", ".zst"):
        raise UnsupportedFormat(f"{name} is not a .gz, .bz2, .xz or .zip. Unpack it first.")
    if extension(name) in (".xlsb", ".fods", ".numbers"):
        raise UnsupportedFormat(f"{name} is a spreadsheet of another kind. Save it as .xlsx or CSV.")
    known = ", ".join([*FORMAT_NAMES, *TABLE_FORMATS])
    raise UnsupportedFormat(f"The name of {name} does not tell its format. Give --format, one of {known}.")


def _for_decisions(context: Context | None, options: LoadOptions) -> Context:
    if options.replace:
        raise BadInput("This file is read as corrections. Leave out --replace, or give --no-corrections.")
    if context is None:
        raise BadInput("This file is read as corrections, which need a data folder: use `foodkg load`.")
    return context


def _load_source(store: Store, source: Source, options: LoadOptions, context: Context | None) -> Loaded:
    """The one place that picks a reader by format."""
    start = source.stream.peek()
    if not start:
        raise BadInput(f"{source.name} is empty.")
    refuse_other_syntaxes(source.name, start)
    if is_sssom(source.name, start) and options.corrections is not False:
        corrected = correct(_for_decisions(context, options), read_sssom(source.stream, options.encoding), (), False)
        return Loaded(source.name, "SSSOM", None, str(corrected))
    if table_format := table_format_of(source.name, options.format, start):
        with open_sheet(source.stream, source.name, table_format, options) as sheet:
            if take_export(sheet, table_format, options):
                context = _for_decisions(context, options)
                content = str(correct(context, *read_corrections(context, sheet, options), False))
            else:
                table = load_rows(store, sheet, source.name, options, context)
                if context:
                    report_unread_languages(context, table.base)
                content = f"{amount(table.rows, 'row')} of the table {table.name!r}"
        return Loaded(source.name, TABLE_FORMATS[table_format], None, content)
    rdf_format = rdf_format_of(source.name, start, options)
    triples = load_rdf(
        store, source.stream, rdf_format, options.graph, options.base, source.name, source.path, options.skip_bad
    )
    if triples == 0 and rdf_format == RdfFormat.JSON_LD:
        raise BadInput(f"{source.name} holds no triples. JSON needs a @context that maps its keys to IRIs.")
    return Loaded(source.name, rdf_format.name, triples)
