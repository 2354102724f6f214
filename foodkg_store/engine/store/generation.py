"""The files of one generation of the store: copied, sealed with checksums, and verified."""

import os
import shutil
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from foodkg_store.core import progress
from foodkg_store.core.changes import HISTORY_FILE
from foodkg_store.core.errors import Damaged
from foodkg_store.core.manifest import LARGE_BYTES, MANIFEST, Manifest, write_manifest

LITERALS_FILE = "literals.sqlite"
# RocksDB's log and lock, the notes on what the last write touched, and unfinished files.
_NOT_DATA = ("LOG", "LOCK", HISTORY_FILE, "SOURCES", ".", MANIFEST)
_INDEXES = {
    "?s ?p ?o": ("?s", "?p", "?o"),
    "GRAPH ?g { ?s ?p ?o }": ("?s", "?p", "?o", "?g", "?g ?p", "?g ?o"),
}


class Waste(NamedTuple):
    """About how many quads were removed since the store was last rewritten, and how many it may carry."""

    removed: int = 0
    tolerated: int = 0


# Release 0.2.0 kept no count.
UNKNOWN_WASTE = Waste(1, 1)


def data_files(generation: Path) -> list[Path]:
    return [file for file in generation.iterdir() if not file.name.startswith(_NOT_DATA)]


def size_of(generation: Path) -> int:
    return sum(file.stat().st_size for file in data_files(generation))


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def copy_generation(source: Path, target: Path) -> None:
    """Generations share the files that are never changed in place. The manifest is the source's until `seal`."""
    for file in [*data_files(source), *source.glob(MANIFEST)]:
        is_shared = file.suffix == ".sst" or file.name.startswith(("OPTIONS", "IDENTITY", LITERALS_FILE, MANIFEST))
        copy: Callable[[Path, Path], object] = link_or_copy if is_shared else shutil.copyfile
        copy(file, target / file.name)


def seal(generation: Path, waste: Waste, previous: Path | None = None) -> None:
    """Files shared with the `previous` generation keep their checksums, so a small write reads little."""
    files, known = data_files(generation), {}
    if previous is not None and (previous / MANIFEST).exists():
        checksums = Manifest(previous).checksums
        shared = (file.name for file in files if file.name in checksums and file.samefile(previous / file.name))
        known = {name: checksums[name] for name in shared}
    write_manifest(generation, {"generation": generation.name, "waste": waste}, files, known)


def waste_of(generation: Path) -> Waste:
    return Waste(*Manifest(generation).fields["waste"]) if (generation / MANIFEST).exists() else UNKNOWN_WASTE


def own_manifest(generation: Path) -> Manifest | None:
    """None for a generation of release 0.2.0, which writes no manifest, and copies one like any other file."""
    manifest = Manifest(generation) if (generation / MANIFEST).exists() else None
    return None if manifest is None or manifest.is_foreign else manifest


@lru_cache(4)
def adopt(generation: Path) -> None:
    """Verify a generation that has no checksums, and give it some, unless its disk is read-only."""
    scan(generation, only_open=size_of(generation) > LARGE_BYTES)
    with suppress(OSError):
        seal(generation, UNKNOWN_WASTE)


def scan(generation: Path, only_open: bool = False) -> None:
    """Walk every index and decode every term, so that RocksDB checks each block that a query could read."""
    try:
        store = ox.Store.read_only(str(generation))
        if only_open:
            return
        with progress.stage("Verifying the store", sum(map(len, _INDEXES.values()))) as advance:
            deque(store.named_graphs(), maxlen=0)
            for pattern, prefixes in _INDEXES.items():
                for prefix in prefixes:
                    distinct = f"SELECT DISTINCT {prefix}"
                    rows = store.query(f"{distinct} {{ {{ {distinct} {{ {pattern} }} }} LATERAL {{ {pattern} }} }}")
                    assert isinstance(rows, ox.QuerySolutions)
                    deque(rows, maxlen=0)
                    advance(1)
    except (OSError, RuntimeError) as error:
        raise Damaged(f"its files cannot be read ({error})") from error
