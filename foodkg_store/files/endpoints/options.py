"""What a user can say about another store's endpoint. Importing this costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from foodkg_store.core.options import Options, option
from foodkg_store.core.terms import DEFAULT_GRAPH, parse_iri

# Where credentials come from, unless the address holds them.
USER, PASSWORD, TOKEN = (f"FOODKG_ENDPOINT_{name}" for name in ("USER", "PASSWORD", "TOKEN"))


def _graph(name: str, flag: str) -> str:
    return name if name == DEFAULT_GRAPH else parse_iri(name, flag).value


@dataclass(frozen=True)
class EndpointOptions(Options):
    # It may hold a password or a key.
    endpoint: str = option(
        "", "Instead of files: copy from another store's SPARQL endpoint.", metavar="URL", secret=True
    )
    from_graph: Sequence[str] = option((), "Only this graph of the endpoint.", metavar="IRI|default", read=_graph)
    page_size: int = option(50_000, "Triples in one request.", least=1)
    timeout: float = option(120.0, "Seconds of silence to bear.", above=0)
    retries: int = option(4, "Of each request that fails.", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("from_graph", tuple(dict.fromkeys(self.from_graph)))
