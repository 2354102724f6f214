"""Opens a user's file as the documents that it holds: itself, its decompressed bytes, or the members of a zip."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, NamedTuple

from foodkg_store.core import progress
from foodkg_store.core.errors import BadInput

BUFFER_BYTES = 1 << 20

# Told by their first bytes, since browsers decompress a download and keep its name.
_DECOMPRESSORS: dict[bytes, Callable[[BinaryIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
READ_FAILURES = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_PAPERWORK = re.compile(r"(read_?me|licen[cs]e|copying|notice|changelog)[^.]*(\.(txt|md|rst|html?|pdf))?", re.I)


class Source(NamedTuple):
    # As messages show it, such as `dump.zip/foods.ttl`.
    name: str
    stream: io.BufferedReader
    # Set when the stream is this whole file, as it lies on disk.
    path: Path | None = None


class _Watched(io.RawIOBase):
    """Tells how much is read, and blames the file for what fails in reading it."""

    def __init__(self, stream: IO[bytes], name: str, on_read: Callable[[int], None] | None = None) -> None:
        self._stream, self._name, self._on_read = stream, name, on_read

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        with _reading(self._name):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        if self._on_read:
            self._on_read(len(data))
        return len(data)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except READ_FAILURES as error:
        raise BadInput(f"{name} is cut short or damaged ({error}). Copy or download it again.", file=name) from error


def check_readable(path: Path) -> None:
    try:
        if path.is_dir():
            raise BadInput(f"{path} is a folder. Name the files in it, as in {path / '*.ttl'}.")
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is a pipe or a device. Save its content as a file, and load that.")
        path.open("rb").close()
    except FileNotFoundError as error:
        raise BadInput(f"{path} does not exist.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


@contextmanager
def open_sources(path: Path, is_data: Callable[[str], bool]) -> Iterator[Iterator[Source]]:
    """The documents in a file, each open until the next is asked for. `is_data` picks a zip's members by name."""
    size = unread = path.stat().st_size
    with ExitStack() as stack:
        advance = stack.enter_context(progress.stage(f"Reading {path.name}", size))

        def on_read(count: int) -> None:
            # Some bytes are read twice.
            nonlocal unread
            advance(min(count, unread))
            unread -= min(count, unread)

        name = str(path)
        file = io.BufferedReader(_Watched(stack.enter_context(path.open("rb")), name, on_read), BUFFER_BYTES)
        if path.suffix.lower() == ".zip":
            with _reading(name):
                archive = stack.enter_context(zipfile.ZipFile(file))
            yield _members(archive, name, is_data)
        else:
            stream = decompressed(file, name)
            yield iter([Source(name, stream, path if stream is file else None)])


def decompressed(stream: "io.BufferedReader[Any]", name: str) -> io.BufferedReader:
    for signature, decompressor in _DECOMPRESSORS.items():
        if re.match(signature, stream.peek()):
            return io.BufferedReader(_Watched(decompressor(stream), name), BUFFER_BYTES)
    return stream


def _is_clutter(member: str) -> bool:
    path = PurePosixPath(member)
    return "__MACOSX" in path.parts or path.name.startswith(".") or _PAPERWORK.fullmatch(path.name) is not None


def _members(archive: zipfile.ZipFile, name: str, is_data: Callable[[str], bool]) -> Iterator[Source]:
    wanted, skipped = [], []
    for member in archive.infolist():
        if not member.is_dir():
            if member.file_size and not _is_clutter(member.filename) and is_data(member.filename):
                wanted.append(member)
            else:
                skipped.append(member.filename)
    listing = ", ".join(skipped[:10]) + (f" and {len(skipped) - 10:,} more" if len(skipped) > 10 else "")
    if not wanted:
        raise BadInput(f"{name} holds no file in a known format" + (f", only {listing}." if skipped else "."))
    if skipped:
        progress.report(f"Skipped in {name}: {listing}.")
    for member in wanted:
        member_name = f"{name}/{member.filename}"
        try:
            with _reading(member_name):
                file = archive.open(member)
        except RuntimeError as error:
            raise BadInput(f"{member_name} needs a password or a rare compression method. Unpack it first.") from error
        with file:
            stream = io.BufferedReader(_Watched(file, member_name), BUFFER_BYTES)
            yield Source(member_name, decompressed(stream, member_name))
