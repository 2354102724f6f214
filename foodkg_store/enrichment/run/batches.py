"""Computes a batch. That is a pure function from bytes to bytes, so it can run on any machine."""

import io
import json
import pickle
import zlib
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.enrichment.plan import Plan
from foodkg_store.enrichment.run.workspace import ALL, Batch, Row
from foodkg_store.enrichment.settling import decisions_state, is_undecided
from foodkg_store.enrichment.statements import Method, Record, Statement, Status
from foodkg_store.enrichment.stored import read_records
from foodkg_store.numeric.threads import limited, one_blas_thread

with deferred_imports():
    from foodkg_store.enrichment.steps import recompute
    from foodkg_store.vectors.things import vectors_of


class Result(NamedTuple):
    # Of the stale rows, each with the state of the decisions that it was computed under.
    records: list[Record]
    states: list[str]
    # For `similar`: each row that has a vector, with its bytes.
    vectors: dict[str, bytes]
    remarks: list[str]


def compute_batch(context: Context, plan: Plan, source: NamedNode, data: bytes, threads: int) -> bytes:
    rows = {NamedNode(row.iri): row for row in map(Row._make, json.loads(data))}
    due = {resource: plan.steps if row.stale == ALL else row.stale.split() for resource, row in rows.items()}
    records = read_records(context.store, [resource for resource, row in rows.items() if row.stale not in ("", ALL)])
    for record in (record for record in records if not is_undecided(context, record)):
        due[record.resource] = [step for step in due[record.resource] if step != "links"]
    for resource, row in rows.items():
        if row.stale == ALL:
            records.append(Record(resource, name_key=row.name_key, source=source, checksums={"content": row.content}))
    for record in records:
        record.checksums |= plan.checksums
    events: list[progress.Progress | str] = []
    # Matrix products round differently on more threads, and the graph must not depend on who computed it.
    with limited(threads), one_blas_thread(), progress.listening(events.append, this_thread=True):
        recompute(context, plan, records, due)
        vectors, placed = vectors_of(context, list(rows) if "similar" in plan.steps else [])
    iris = [row.iri for row in rows.values()]
    result = Result(
        records,
        [decisions_state(context, record) for record in records],
        {iris[at]: vector.tobytes() for at, vector in zip(placed, vectors, strict=True)},
        [str(event) for event in events if isinstance(event, str)],
    )
    return zlib.compress(pickle.dumps(result), 1)


class _Unpickler(pickle.Unpickler):
    """It builds these classes and calls nothing else, so a file in the data folder cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        return {one.__name__: one for one in (Result, Record, Statement, Method, Status, NamedNode, Literal)}[name]


def result_of(batch: Batch) -> Result:
    return Result(*_Unpickler(io.BytesIO(zlib.decompress(batch.result.read_bytes()))).load())
