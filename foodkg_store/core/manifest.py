"""The file that lists a version's files with their checksums, so that a whole version is told from a damaged one."""

import hashlib
import json
import os
import random
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from foodkg_store.core.disk import replace_file, sync
from foodkg_store.core.errors import Damaged

MANIFEST = "manifest.json"
# A failing disk changes no time stamp, so files are read again after a while: a longer one, the longer that takes.
TRUSTED_SECONDS = 10
TRUSTED_SECONDS_PER_BYTE = 1e-6
MAX_TRUSTED_FILES = 10_000
DAMAGED_TIME = 0
# Reading more would hold up each command and worker. Unmodified files are then read one by one, over time.
LARGE_BYTES = 1 << 30

# The files that this process has verified, by inode, size, time stamp and checksum.
_trusted_until: dict[tuple[int, int, int, str], float] = {}


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def stamp(found: os.stat_result) -> list[int]:
    return [found.st_size, int(found.st_mtime)]


def _seal(fields: dict[str, Any]) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(fields, sort_keys=True).encode())


def write_manifest(folder: Path, fields: dict[str, Any], files: Iterable[Path], known: Mapping[str, str] = {}) -> None:
    """Put the files on disk and list them. Those whose checksums are `known` are there already."""
    checksums, stamps = {}, {}
    for file in sorted(files):
        name = file.relative_to(folder).as_posix()
        if name not in known:
            sync(file)
        checksums[name] = known.get(name) or checksum(file)
        stamps[name] = stamp(file.stat())
    is_large = sum(size for size, _ in stamps.values()) > LARGE_BYTES
    fields = json.loads(json.dumps(fields | {"checksums": checksums, "stamps": stamps if is_large else {}}))
    replace_file(folder / MANIFEST, json.dumps(fields | {"seal": _seal(fields)}, ensure_ascii=False))


class Manifest:
    """Its errors start with the name of the file at fault."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.fields: dict[str, Any] = dict(json.loads((folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise Damaged(f"{MANIFEST} cannot be read ({error})") from error
        if self.fields.pop("seal", None) != _seal(self.fields):
            raise Damaged(f"{MANIFEST} does not match its checksum")
        self.checksums: dict[str, str] = self.fields["checksums"]

    @property
    def is_foreign(self) -> bool:
        """Whether it was copied from another generation of the store, or another kind of model."""
        named = self.fields.get("generation", self.folder.name), self.fields.get("kind", self.folder.parent.name)
        return named != (self.folder.name, self.folder.parent.name)

    def verify(self, afresh: bool = False) -> None:
        """Unless `afresh`, no file is read that looks as it did a short while ago, or as the field `stamps` says."""
        if self.is_foreign:
            raise Damaged(f"{MANIFEST} belongs to other files")
        found = {name: self._status(name) for name in self.checksums}
        now, stamps = time.monotonic(), self.fields.get("stamps", {})
        seconds = TRUSTED_SECONDS + TRUSTED_SECONDS_PER_BYTE * sum(status.st_size for status in found.values())
        for name, status in found.items():
            identity = (status.st_ino, status.st_size, status.st_mtime_ns, self.checksums[name])
            if identity not in _trusted_until and stamps.get(name) == stamp(status):
                # Each file of a large version has a turn of its own, so that no request waits for all of them.
                _trusted_until[identity] = now + random.uniform(0, seconds)
            if afresh or _trusted_until.get(identity, 0) < now:
                _trusted_until[identity] = 0
                self._compare(name, stamps.get(name))
                _trusted_until[identity] = now + seconds
        if len(_trusted_until) > MAX_TRUSTED_FILES + 2 * len(found):
            _trusted_until.clear()

    def _status(self, name: str) -> os.stat_result:
        try:
            return os.stat(f"{self.folder}/{name}")  # noqa: PTH116 (a Path would triple the cost of each request's check)
        except FileNotFoundError:
            raise Damaged(f"{name} is missing") from None

    def _compare(self, name: str, listed_stamp: list[int] | None) -> None:
        file = self.folder / name
        if checksum(file) != self.checksums[name]:
            # With another time stamp, no other process trusts it any longer.
            with suppress(OSError):
                os.utime(file, (time.time(), DAMAGED_TIME))
            raise Damaged(f"{name} does not match its checksum")
        if listed_stamp and listed_stamp != stamp(file.stat()):
            # A copy has lost its time stamp, and would be read by every process.
            with suppress(OSError):
                os.utime(file, (time.time(), listed_stamp[1]))


def is_whole(folder: Path) -> bool:
    try:
        Manifest(folder).verify()
    except (Damaged, OSError):
        return False
    return True
