"""The columns of an exported table that a user may correct, and the check that tells which ones were."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import NamedNode
from xxhash import xxh32_hexdigest

from foodkg_store.decisions.decision import CLASS, LINK
from foodkg_store.files.tables.headers import ADDED, property_name
from foodkg_store.vocabulary.spelling import last_segment, plain

_CHECK = re.compile(r"(link|[0-9a-f]{8}):([0-9a-f]{8}):([0-9a-f]{8}):([0-9a-f]{8})(?::([0-9a-f-]{17}))?")
_CELLS_CHECK = re.compile(r"cells:([0-9a-f]{8}):([0-9a-f]{8})")


class ColumnGroup(NamedTuple):
    """The columns for a row's link, or for its class in one scheme."""

    header: str
    scheme: NamedNode | None = None

    @property
    def predicate(self) -> NamedNode:
        return CLASS if self.scheme else LINK

    @property
    def key(self) -> str:
        return hashed(self.scheme.value) if self.scheme else "link"

    @property
    def parts(self) -> list[str]:
        """What follows the header in the names of its columns."""
        return ["", "_iri", "_score", "_status", *([] if self.scheme else ["_closeness"]), "_suggestions", "_decision"]


CONCEPT = ColumnGroup(f"{ADDED}concept")


def class_groups(schemes: Iterable[NamedNode]) -> list[ColumnGroup]:
    names = {scheme: property_name(last_segment(scheme.value)) for scheme in sorted(schemes, key=str)}
    if len(names) == 1:
        return [ColumnGroup(f"{ADDED}class", *names)]
    counts = Counter(names.values())
    names |= {scheme: f"{name}_{hashed(scheme.value)}" for scheme, name in names.items() if counts[name] > 1}
    return [ColumnGroup(f"{ADDED}class_in_{name}", scheme) for scheme, name in names.items()]


@lru_cache(1 << 14)
def hashed(text: str) -> str:
    """Case and spacing make no difference."""
    return xxh32_hexdigest(plain(text).encode())


class Check(NamedTuple):
    """Lets a later load compare a group with what was exported, whatever the store says by then."""

    # The hashes of three cells.
    label: str
    value: str
    status: str
    # The state of its decisions. 0.2.0 wrote none.
    seen: str


def write_checks(groups: dict[ColumnGroup, Check], table: NamedNode, cells: str) -> str:
    """`cells` is the checksum of the row's own cells."""
    checks = [":".join((group.key, *check)) for group, check in groups.items()]
    return " ".join([*checks, f"cells:{hashed(table.value)}:{cells}"])


def read_checks(text: str) -> tuple[dict[str, Check], str, str]:
    """By the groups' keys; and the hash of the table with the checksum of the row's own cells, if they are there."""
    table, cells = next(iter(_CELLS_CHECK.findall(text)), ("", ""))
    return {key: Check(*hashes) for key, *hashes in _CHECK.findall(text)}, table, cells
