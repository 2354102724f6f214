"""The names of relations, for people."""

from collections.abc import Sequence

from foodkg_store.core.terms import local_name
from foodkg_store.numeric.paths.inverses import Mirrors


def relation_names(predicates: Sequence[str], mirrors: Mirrors) -> dict[int, str]:
    """Each merged relation by the end of its predicate's IRI, or the whole where ends clash; `^` for backwards."""
    ends = list(map(local_name, predicates))
    names = [end if end and ends.count(end) == 1 else whole for end, whole in zip(ends, predicates, strict=True)]
    stored = dict(zip(mirrors.relations.tolist(), names, strict=True))
    # A relation and its reverse differ in the last bit.
    return {relation ^ 1: f"^{name}" for relation, name in stored.items()} | stored
