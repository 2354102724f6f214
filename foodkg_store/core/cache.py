"""The one bounded cache, for what `functools.lru_cache` cannot do."""

import threading
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar, cast

from cachetools import LRUCache, cached

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """Drops the least recently used values. Threads may share it."""

    def __init__(self, maxsize: int) -> None:
        self._values: LRUCache[K, V] = LRUCache(maxsize)
        self._changed = threading.Condition()
        self._built = cached(self._values, lambda key, _: key, condition=self._changed)(lambda _, build: build())

    def get(self, key: K) -> V | None:
        with self._changed:
            return self._values.get(key)

    def get_or_build(self, key: K, build: Callable[[], V]) -> V:
        """A thread that asks for a key which another is building waits for that value."""
        return cast(V, self._built(key, build))

    def get_many(self, keys: Iterable[K], build: Callable[[list[K]], Iterable[V]]) -> list[V]:
        """A value for each key, however many they are. `build` gets the distinct missing keys in one batch."""
        keys = list(keys)
        with self._changed:
            found = {key: self._values[key] for key in keys if key in self._values}
        if missing := [key for key in dict.fromkeys(keys) if key not in found]:
            built = dict(zip(missing, build(missing), strict=True))
            self.update(built)
            found |= built
        return [found[key] for key in keys]

    def update(self, values: dict[K, V]) -> None:
        with self._changed:
            self._values.update(values)
