"""The resources whose results the last writes have replaced. They are too many to get a pattern each in `History`."""

import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pyoxigraph import NamedNode

# Looking up many more resources one by one is no quicker than reading all.
MAX_ENTRIES = 1024


class Journal:
    """IRIs as in N-Triples, oldest first. A random mark follows each write's, so two stores never share a position."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._entries = list(entries) or [secrets.token_hex(8)]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(self._entries), "utf-8")

    @property
    def mark(self) -> str:
        return self._entries[-1]

    def record(self, resources: Iterable[NamedNode]) -> None:
        self._entries = [*self._entries, *map(str, resources), secrets.token_hex(8)][-MAX_ENTRIES:]

    def since(self, mark: str) -> set[NamedNode] | None:
        """None if it does not reach back to that mark."""
        if mark not in self._entries:
            return None
        later = self._entries[self._entries.index(mark) :]
        return {NamedNode(entry[1:-1]) for entry in later if entry.startswith("<")}
