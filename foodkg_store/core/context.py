"""What a function or a training sees: one state of the store, one version of each model, and what follows from them."""

import copy
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Protocol, TypeVar

from pyoxigraph import NamedNode, Quad, Store

from foodkg_store.core.cache import Cache
from foodkg_store.core.changes import ANYTHING, History, Pattern, overlap, pattern, summarised, user_pattern
from foodkg_store.core.errors import NotTrained
from foodkg_store.core.model_files import SavedModel
from foodkg_store.core.terms import GraphName, Resource, Term, is_own_graph, user_graphs
from foodkg_store.core.versions import Versions

T = TypeVar("T")
P = ParamSpec("P")

MAX_CACHED = 64
MAX_DERIVED = 128
MAX_READ_PATTERNS = 128
# Each costs a look-up of its own.
MAX_GRAPHS_IN_TURN = 6


class QuadSource(Protocol):
    def quads_for_pattern(
        self, subject: Any, predicate: NamedNode | None, object: Term | None, graph_name: GraphName | None = None
    ) -> Iterator[Quad]: ...


@dataclass(frozen=True, eq=False)
class ModelKind(Generic[T]):
    """A sort of model or fetched resource: its folder under `models/`, the command that makes it, and its reader."""

    name: str
    command: str
    open: Callable[[SavedModel], T]
    # Gives the fingerprint that a training would store now, so that `status` can tell a stale model.
    fingerprint: "Callable[[Context, SavedModel], str] | None" = None
    # A first use, which a server's worker makes before any request, where that is much slower than the later ones.
    warm_up: "Callable[[Context], object] | None" = None


class Models:
    """The models of one data folder, kept open from one request to the next."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._versions: dict[str, Versions] = {}
        self._saved: dict[str, SavedModel | None] = {}
        # One model may have several readers, which all see the same version.
        self._open: dict[ModelKind[Any], Any] = {}
        # The values of `derived` functions. Any of them may depend on a model, so they go when one is replaced.
        self.derived: Cache[Hashable, _Derived] = Cache(MAX_DERIVED)

    def versions(self, kind: ModelKind[Any]) -> Versions:
        if kind.name not in self._versions:
            self._versions[kind.name] = Versions(self.folder / "models" / kind.name)
        return self._versions[kind.name]

    def in_use(self) -> list[Versions]:
        return list(self._versions.values())

    def saved(self, kind: ModelKind[Any]) -> SavedModel | None:
        lease = self.versions(kind).lease()
        return SavedModel(lease, kind.command) if lease else None

    def get(self, kind: ModelKind[T]) -> T | None:
        """The version that was current when it was first asked for since the last `refresh`."""
        if kind not in self._open:
            if kind.name not in self._saved:
                self._saved[kind.name] = self.saved(kind)
            saved = self._saved[kind.name]
            self._open[kind] = kind.open(saved) if saved else None
        model: T | None = self._open[kind]
        return model

    def refresh(self) -> bool:
        """Let go of the models that were replaced, and tell whether any was."""
        replaced = {
            name for name, saved in self._saved.items() if self._versions[name].current() != (saved and saved.version)
        }
        if replaced:
            self._saved = {name: saved for name, saved in self._saved.items() if name not in replaced}
            self._open = {kind: model for kind, model in self._open.items() if kind.name not in replaced}
            self.derived = Cache(MAX_DERIVED)
        return bool(replaced)


class Previous(NamedTuple):
    """What a `derived` function gave last time, and what has been written since."""

    value: Any
    changes: set[Pattern]


@dataclass
class _Reads:
    """What a `derived` function has read."""

    patterns: set[Pattern] = field(default_factory=set)
    # The calls of other such functions, as (function, *arguments), with their values.
    calls: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    includes_callers_data: bool = False


class _Derived:
    """The last value of one call, and the state for which it is known to be right."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.value: Any = None
        self.reads: _Reads | None = None
        self.stamps: dict[Pattern, str] = {}
        self.callers_data: Sequence[QuadSource] = ()


class Context:
    """One state of the data and the models. `cached` keeps a value for this state, and `derived` across writes."""

    def __init__(
        self, store: Store, models: Models, callers_data: Iterable[QuadSource] = (), history: History | None = None
    ) -> None:
        self.models = models
        self.history = history or History()
        # The store's folder, unless the store is a draft or in memory.
        self.generation: Path | None = None
        self._store = store
        self._callers_data = tuple(callers_data)
        self._cache: Cache[Hashable, Any] = Cache(MAX_CACHED)
        self._graphs: tuple[dict[Pattern, str], Sequence[GraphName | None]] = ({}, [])
        # Both are set only in the copy that a `derived` function is given.
        self._reads: _Reads | None = None
        self.previous: Previous | None = None

    @property
    def store(self) -> Store:
        return self.reading(ANYTHING)

    def reading(self, *patterns: Pattern) -> Store:
        """The store, for a caller who reads no quads but these."""
        if self._reads:
            self._reads.patterns.update(patterns)
        return self._store

    def quads(
        self, subject: Resource | None, predicate: NamedNode | None, value: Term | None, graph: GraphName | None = None
    ) -> Iterator[Quad]:
        """Matching quads of any graph, also those in a Python caller's own store."""
        if self._reads:
            self._note_read(pattern(subject, predicate, value, graph))
        sources: list[QuadSource] = [self._store, *self._callers_data]
        return chain.from_iterable(source.quads_for_pattern(subject, predicate, value, graph) for source in sources)

    def user_quads(self, subject: Resource | None, predicate: NamedNode | None, value: Term | None) -> Iterator[Quad]:
        """As `quads`, without the product's own graphs: their guesses are not facts."""
        if self._reads:
            self._note_read(user_pattern(subject, predicate, value))
        # A million enriched rows may refer to one concept, so such look-ups go graph by graph.
        graphs = self._user_graphs() if subject is None else [None]
        found = [self._store.quads_for_pattern(subject, predicate, value, graph) for graph in graphs]
        found += [source.quads_for_pattern(subject, predicate, value) for source in self._callers_data]
        return (quad for quad in chain.from_iterable(found) if not is_own_graph(quad.graph_name))

    def _user_graphs(self) -> Sequence[GraphName | None]:
        """None stands for all graphs at once, where they are many or none of them is the product's."""
        if self._graphs[0] is not self.history.stamps:
            graphs = list(islice(user_graphs(self._store), MAX_GRAPHS_IN_TURN + 1))
            is_worth_it = len(graphs) <= MAX_GRAPHS_IN_TURN and any(map(is_own_graph, self._store.named_graphs()))
            self._graphs = (self.history.stamps, graphs if is_worth_it else [None])
        return self._graphs[1]

    def _note_read(self, read: Pattern) -> None:
        if self._reads:
            self._reads.patterns.add(read)
            self._reads.includes_callers_data = True

    def model(self, kind: ModelKind[T]) -> T:
        model = self.models.get(kind)
        if model is None:
            raise NotTrained(f"This needs the '{kind.name}' model, which the data folder lacks. Run `{kind.command}`.")
        return model

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Build once what many calls share in this state. The least recently used are dropped."""
        self._note_read(ANYTHING)
        value: T = self._cache.get_or_build(key, build)
        return value

    def derive(self, call: tuple[Any, ...]) -> Any:
        """The value of (function, *arguments), for `derived`."""
        kept = self.models.derived.get_or_build(call, _Derived)
        with kept.lock:
            if kept.stamps is not self.history.stamps or kept.callers_data is not self._callers_data:
                self._bring_up_to_date(kept, call)
            if self._reads:
                self._reads.calls[call] = kept.value
            return kept.value

    def _bring_up_to_date(self, kept: _Derived, call: tuple[Any, ...]) -> None:
        stamps, changes = self.history.stamps, self.history.changes_since(kept.stamps)
        inner = copy.copy(self)
        inner._reads = None
        if not inner._is_unchanged(kept, changes):
            inner._reads = reads = _Reads()
            inner.previous = Previous(kept.value, changes) if kept.reads else None
            build, *arguments = call
            value = build(inner, *arguments)
            inner._reads = inner.previous = None
            reads.patterns = set(summarised(dict.fromkeys(reads.patterns, ""), MAX_READ_PATTERNS))
            # Keeping the old one of two equal values spares whatever was derived from it.
            if not (isinstance(value, set | str) and value == kept.value):
                kept.value = value
            kept.reads = reads
        kept.stamps, kept.callers_data = stamps, self._callers_data

    def _is_unchanged(self, kept: _Derived, changes: set[Pattern]) -> bool:
        reads = kept.reads
        if reads is None or overlap(reads.patterns, changes):
            return False
        if reads.includes_callers_data and kept.callers_data is not self._callers_data:
            return False
        return all(self.derive(call) is value for call, value in reads.calls.items())


def derived(build: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Keep a function's value until a write touches what it read through its context, or a model is replaced.

    Its other arguments are positional and hashable. The value is shared, so nobody changes it, and it must not refer to
    the context or the store. The function may update `context.previous` in place of starting anew.
    """

    @wraps(build)
    def call(context: Context, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        assert not keywords, "the arguments of a derived function are positional"
        value: T = context.derive((build, *arguments))
        return value

    return call
