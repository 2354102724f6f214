"""Results, written out in full before any of them is sent, so that a result that was cut short is never given."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

import pyoxigraph as ox

from foodkg_store.core.disk import atomic_write
from foodkg_store.core.errors import BadInput, NotAcceptable, OverLimit
from foodkg_store.core.formats import format_named, format_of_file
from foodkg_store.core.terms import PREFIXES
from foodkg_store.engine.settings import MEGABYTE

Results: TypeAlias = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

RESULTS_JSON = "application/sparql-results+json"
TURTLE = "text/turtle"
IN_MEMORY_BYTES = 128 * 1024
# Smaller replies fit one packet anyway.
GZIP_FROM_BYTES = 1024

_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_ALSO_NOT_XML = re.compile(b"\xef\xbf[\xbe\xbf]|<oxprefix: ")


@dataclass(frozen=True)
class Formats:
    """The media type for each shape of result, chosen before the query's form is known. None refuses that shape."""

    solutions: str | None = RESULTS_JSON
    graph: str | None = TURTLE
    gzip: bool = False


@dataclass
class Body:
    """Small bodies are `data`; large ones are an unnamed `file`, which vanishes when it is closed."""

    media_type: str
    size: int
    is_gzip: bool
    data: bytes = b""
    file: IO[bytes] | None = None

    def chunks(self) -> Iterator[bytes]:
        if self.file is None:
            yield self.data
            return
        with self.file:
            self.file.seek(0)
            while chunk := self.file.read(MEGABYTE // 4):
                yield chunk

    def save(self, path: Path) -> None:
        """Write a file, whole or not at all. It is compressed if its name ends in .gz."""
        needs_gzip = path.suffix.lower() == ".gz" and not self.is_gzip
        with (
            atomic_write(path) as draft,
            draft.open("wb") as plain,
            gzip.GzipFile(path.name, "wb", fileobj=plain) if needs_gzip else plain as file,
        ):
            file.writelines(self.chunks())


class Spool:
    """What Oxigraph's serialisers write to."""

    def __init__(self, media_type: str, gzip: bool, megabytes: int, is_wanted: Callable[[], bool]) -> None:
        self._media_type = media_type
        self._is_xml = media_type.endswith("xml")
        self._gzip = gzip
        self._megabytes = megabytes
        self._is_wanted = is_wanted
        self._buffer = bytearray()
        self._written = 0
        self._tail = b""
        self._file: IO[bytes] | None = None
        self._compressor = zlib.compressobj(1, wbits=31) if gzip else None
        # Oxigraph reports whatever `write` raises as an OSError.
        self._failure: Exception | None = None

    def write(self, data: bytes) -> int:
        try:
            if self._is_wanted():
                self._buffer += data
                if len(self._buffer) > IN_MEMORY_BYTES:
                    self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                    self._file.write(self._drain())
        except Exception as error:
            self._failure = error
            raise
        return len(data)

    def flush(self) -> None:
        """Nothing leaves before `fill` ends."""

    def _drain(self) -> bytes:
        data = bytes(self._buffer)
        self._buffer.clear()
        self._written += len(data)
        if self._megabytes and self._written > self._megabytes * MEGABYTE:
            raise OverLimit(f"The result is larger than {self._megabytes} MB (--max-result). Add a LIMIT.")
        if self._is_xml:
            data = self._as_xml(data)
        return self._compressor.compress(data) if self._compressor else data

    def _as_xml(self, data: bytes) -> bytes:
        if len(data.translate(None, _CONTROL_BYTES)) < len(data) or _ALSO_NOT_XML.search(self._tail + data):
            raise NotAcceptable(
                "XML cannot hold this result: it has a control character in a literal, or a predicate that is no "
                "XML name. Ask for JSON or Turtle."
            )
        self._tail = data[-16:]
        # XML parsers would read a bare carriage return as a line feed.
        return data.replace(b"\r", b"&#13;")

    def fill(self, serialize: Callable[[IO[bytes]], object]) -> Body:
        try:
            serialize(self)  # type: ignore[arg-type]
        except Exception:
            if self._failure is None:
                raise
        if self._failure is not None:
            raise self._failure
        if self._file is None and len(self._buffer) < GZIP_FROM_BYTES:
            self._compressor = None
        rest = self._drain() + (self._compressor.flush() if self._compressor else b"")
        if self._file is None:
            return Body(self._media_type, len(rest), self._compressor is not None, rest)
        self._file.write(rest)
        self._file.flush()
        return Body(self._media_type, self._file.tell(), self._gzip, file=self._file)


def rdf_format(media_type: str) -> ox.RdfFormat:
    found = ox.RdfFormat.from_media_type(media_type)
    assert found is not None, media_type
    return found


def format_to_write(file_name: str, asked: str | None) -> ox.RdfFormat:
    found = format_named(asked) if asked else format_of_file(file_name)
    if found is None or file_name.lower().endswith((".bz2", ".xz", ".zip", ".gzip")):
        raise BadInput(f"{file_name} names no format to write. End it in .nq, .ttl, .rdf ..., with or without .gz.")
    return found


def serialize(
    results: Results | Iterable[ox.Triple],
    formats: Formats,
    megabytes: int,
    is_wanted: Callable[[], bool] = lambda: True,
) -> Body:
    is_graph = not isinstance(results, ox.QuerySolutions | ox.QueryBoolean)
    media_type = formats.graph if is_graph else formats.solutions
    if media_type is None:
        offered = "Turtle, N-Triples, RDF/XML or JSON-LD" if is_graph else "SPARQL results in JSON, XML, CSV or TSV"
        raise NotAcceptable(f"The format asked for does not fit this query, which gives {offered}.")
    spool = Spool(media_type, formats.gzip, megabytes, is_wanted)
    if isinstance(results, ox.QuerySolutions | ox.QueryBoolean):
        return spool.fill(lambda output: results.serialize(output, ox.QueryResultsFormat.from_media_type(media_type)))
    if isinstance(results, ox.QueryTriples):
        return spool.fill(lambda output: results.serialize(output, rdf_format(media_type)))
    return spool.fill(lambda output: ox.serialize(results, output, rdf_format(media_type), prefixes=PREFIXES))
