"""Data frames, through their own methods, so that nothing here imports pandas."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from foodkg_store.core.errors import BadInput
from foodkg_store.files.tables.native import cell_text

_NARROW = ("float16", "float32", "float[pyarrow]")


def is_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _values(column: Any) -> list[Any]:
    # Widened, the single-precision 81.1 would be 81.0999984741211.
    exact = column.astype("string").astype("Float64") if str(column.dtype).lower() in _NARROW else column
    return [None if is_missing else value for value, is_missing in zip(exact.tolist(), column.isna(), strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(member) for key, member in value.items()}
    if value is sys.modules["pandas"].NA:
        return ""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(map(_plain, value)) if isinstance(value, list | tuple | set) else cell_text(value, None)


def json_lines(frame: Any) -> Iterator[str]:
    """An index that says more than a row's position becomes the first columns."""
    if frame.index.dtype.kind != "i" or frame.index.name is not None:
        frame = frame.reset_index(allow_duplicates=True)
    levels = (name if isinstance(name, tuple) else [name] for name in frame.columns)
    headers = [json.dumps(" ".join(map(str, parts)).strip()) for parts in levels]
    for row in zip(*(_values(column) for _, column in frame.items()), strict=True):
        # A dictionary would drop a repeated header.
        members = (f"{header}: {json.dumps(_plain(value))}" for header, value in zip(headers, row, strict=True))
        yield f"{{{', '.join(members)}}}\n"


def names_in(frame: Any, column: Any) -> list[str]:
    if not is_frame(frame):
        raise BadInput(f"link_frame takes a pandas DataFrame, not a {type(frame).__name__}. For a list, use link.")
    if (headers := list(frame.columns)).count(column) != 1:
        fault = f"{column!r} does not name one column of the frame, which has {', '.join(map(repr, headers[:60]))}."
        raise BadInput(fault, option="column", choices=map(str, headers))
    return [cell_text(value, None).strip() for value in _values(frame[column])]
