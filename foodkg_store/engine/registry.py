"""Finds the functions: the built-in ones, those of installed packages, and those in the user's folders."""

import importlib.util
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import cast

from pyoxigraph import NamedNode

from foodkg_store.core.deferred import Deferred, resolved
from foodkg_store.core.errors import BadInput
from foodkg_store.core.function import Function
from foodkg_store.core.terms import local_name

ENTRY_POINT_GROUP = "foodkg.functions"


class Registry(Mapping[str, Function]):
    """Functions by IRI. A built-in one is imported when it is asked for, so that a plain query loads no NumPy."""

    def __init__(self, functions: Iterable[Function], built_in: Mapping[str, Deferred]) -> None:
        by_iri: dict[str, Function | Deferred] = dict(built_in)
        for function in functions:
            try:
                NamedNode(function.iri)
            except ValueError as error:
                raise BadInput(f"The function {function.iri!r} needs an absolute IRI: {error}") from error
            if by_iri.setdefault(function.iri, function) is not function:
                raise BadInput(f"Two functions are declared as <{function.iri}>. Give yours another IRI.")
        self._by_iri = dict(sorted(by_iri.items()))
        # However an IRI is split into prefix and local name, one of these stays whole, unless it is escaped.
        parts = {part for iri in self for name in [local_name(iri)] for part in (name, iri[: len(iri) - len(name) + 1])}
        self._mention = re.compile("|".join([*map(re.escape, sorted(parts)), r"\\[uU_.-]"]))

    def __getitem__(self, iri: str) -> Function:
        return cast(Function, resolved(self._by_iri[iri]))

    def __contains__(self, iri: object) -> bool:
        return iri in self._by_iri

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_iri)

    def __len__(self) -> int:
        return len(self._by_iri)

    def may_be_in(self, text: str) -> bool:
        """False only where the text names no function, and so needs no rewriting."""
        return self._mention.search(text) is not None


def load_registry(built_in: Mapping[str, Deferred], folders: Iterable[Path] = ()) -> Registry:
    sources: dict[str, Callable[[], object]] = {
        f"the entry point {point.value}": point.load for point in entry_points(group=ENTRY_POINT_GROUP)
    }
    for folder in folders:
        if not folder.is_dir():
            raise BadInput(f"--functions needs a folder of Python files, and {folder} is none.")
        sources |= {str(path): partial(_import_file, path) for path in sorted(folder.glob("[!._]*.py"))}
    return Registry((function for name, load in sources.items() for function in _declared(name, load)), built_in)


def _import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"foodkg_user_functions_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _declared(name: str, load: Callable[[], object]) -> list[Function]:
    try:
        loaded = load()
    except Exception as error:
        raise BadInput(f"The functions of {name} cannot be loaded: {type(error).__name__}: {error}") from error
    candidates = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
    found = [value for value in candidates if isinstance(value, Function)]
    if not found:
        raise BadInput(f"{name} declares no Function. Start a helper file's name with _ to have it passed over.")
    return found
