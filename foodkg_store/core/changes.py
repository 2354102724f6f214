"""What the writes to a store have touched, as quad patterns, so that any two of its states can be compared."""

import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple, Self

from pyoxigraph import NamedNode, Triple

from foodkg_store.core.journal import Journal
from foodkg_store.core.terms import GraphName, Term, iri, is_own_graph

HISTORY_FILE = "CHANGES"
JOURNAL_FILE = f"{HISTORY_FILE}.journal"
MAX_PATTERNS = 512
# The start of every graph's name in a pattern, but for the product's own.
USER_GRAPHS = "user "
_TYPE = str(iri("rdf:type"))
_LAST_SEGMENT = re.compile("[^/#:]*$")


class Pattern(NamedTuple):
    """The quads whose terms start with these texts in N-Triples.

    So "" is any term, `<http://example.org/` a namespace, and `<http://example.org/pea>` one IRI.
    """

    graph: str = ""
    subject: str = ""
    predicate: str = ""
    object: str = ""

    def overlaps(self, other: "Pattern") -> bool:
        return all(one.startswith(two) or two.startswith(one) for one, two in zip(self, other, strict=True))


ANYTHING = Pattern()


def pattern(
    subject: Term | None = None,
    predicate: NamedNode | None = None,
    value: Term | None = None,
    graph: GraphName | None = None,
) -> Pattern:
    """None is any term. A literal stands for every literal, so that no text is kept after its deletion."""
    prefix = "" if graph is None or is_own_graph(graph) else USER_GRAPHS
    return Pattern(f"{prefix}{graph or ''}", term_start(subject), term_start(predicate), term_start(value))


def user_pattern(subject: Term | None = None, predicate: NamedNode | None = None, value: Term | None = None) -> Pattern:
    return pattern(subject, predicate, value)._replace(graph=USER_GRAPHS)


def journalled_pattern(graph: NamedNode) -> Pattern:
    """The whole graph, since every predicate starts so. It stands only for writes that the journal lists."""
    return pattern(graph=graph)._replace(predicate="<")


def term_start(term: Term | None) -> str:
    """An IRI whole; of another term, only what tells its kind."""
    if term is None:
        return ""
    if isinstance(term, NamedNode):
        return str(term)
    return "<<" if isinstance(term, Triple) else str(term)[0]


def overlap(some: Iterable[Pattern], others: Collection[Pattern]) -> bool:
    return any(one.overlaps(other) for one in some for other in others)


def covering(patterns: Iterable[Pattern]) -> Pattern:
    """The narrowest pattern that includes all of these."""
    return Pattern(*(os.path.commonprefix(starts) for starts in zip(*patterns, strict=True)))  # noqa: RUF071


def _statement_kind(one: Pattern) -> Hashable:
    """The class matters for rdf:type, since it tells a row from a concept."""
    return one.graph, one.predicate, one.object if one.predicate == _TYPE else ""


# From the merging that loses least to the one that loses most.
_GROUPINGS: list[Callable[[Pattern], Hashable]] = [
    lambda one: (_statement_kind(one), _LAST_SEGMENT.sub("", one.subject)),
    _statement_kind,
    lambda one: one.predicate or one.graph,
    lambda one: one.graph[: len(USER_GRAPHS)],
]


def summarised(stamps: dict[Pattern, str], limit: int, stamp: str = "") -> dict[Pattern, str]:
    """At most `limit` patterns that include all of these. The largest groups are merged first, and get the stamp."""
    summary = dict(stamps)
    for key in _GROUPINGS:
        groups = defaultdict(list)
        for one in summary:
            groups[key(one)].append(one)
        for group in sorted(groups.values(), key=len, reverse=True):
            if len(summary) <= limit:
                return summary
            if len(group) > 1:
                for one in group:
                    del summary[one]
                summary[covering(group)] = stamp
    return summary


class History:
    """For each pattern that was ever written to, a random stamp of the last such write.

    Two states of a store can differ only where their stamps do. That holds also if neither descends from the other,
    as with an abandoned draft or a restored backup.
    """

    def __init__(self, stamps: dict[Pattern, str] | None = None, journal: Journal | None = None) -> None:
        self.journal = journal or Journal()
        self._stamps = stamps or {ANYTHING: secrets.token_hex(8)}
        self._unstamped: set[Pattern] = set()

    @classmethod
    def read(cls, generation: Path) -> Self:
        """A generation with no whole file of its own may differ from every other in anything."""
        try:
            name, entries = json.loads((generation / HISTORY_FILE).read_bytes())
            if name == generation.name:
                stamps = {Pattern(*terms): stamp for stamp, *terms in entries}
                return cls(stamps, Journal.read(generation / JOURNAL_FILE))
        except (OSError, ValueError, TypeError):
            pass
        return cls({ANYTHING: generation.name})

    def write(self, generation: Path) -> None:
        entries = [(stamp, *terms) for terms, stamp in self.stamps.items()]
        (generation / HISTORY_FILE).write_text(json.dumps([generation.name, entries]), "utf-8")
        self.journal.write(generation / JOURNAL_FILE)

    def record(self, patterns: Iterable[Pattern]) -> None:
        self._unstamped.update(patterns)
        if len(self._unstamped) > 8 * MAX_PATTERNS:
            self._unstamped = set(summarised(dict.fromkeys(self._unstamped, ""), MAX_PATTERNS // 2))

    @property
    def stamps(self) -> dict[Pattern, str]:
        """A snapshot: it is replaced after a write, and never changed."""
        if self._unstamped:
            stamp = secrets.token_hex(8)
            stamps = self._stamps | dict.fromkeys(self._unstamped, stamp)
            if len(stamps) > MAX_PATTERNS:
                stamps = summarised(stamps, MAX_PATTERNS // 2, stamp)
            self._stamps, self._unstamped = stamps, set()
        return self._stamps

    def changes_since(self, earlier: dict[Pattern, str]) -> set[Pattern]:
        """Patterns that include every quad in which that snapshot's state differs from this one."""
        return {changed for changed, _ in self.stamps.items() ^ earlier.items()}
