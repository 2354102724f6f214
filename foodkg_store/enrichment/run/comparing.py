"""The steps that tie the resources of a run to each other: `similar` and `duplicates`."""

import sqlite3
from collections.abc import Iterator

import numpy as np

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.enrichment.run.batches import result_of
from foodkg_store.enrichment.run.workspace import Worklist, database
from foodkg_store.linking.duplicates import likeness
from foodkg_store.numeric.neighbours import nearest_others
from foodkg_store.numeric.threads import one_blas_thread
from foodkg_store.vectors.similarity import as_cosine

# SQLite takes the other columns of a group from the row with the MIN.
_DUPLICATES = """
    SELECT iri, name_key, original, original_key FROM rows JOIN (
        SELECT duplicate, MIN(iri) AS original, name_key AS original_key FROM rows GROUP BY 1 HAVING COUNT(*) > 1
    ) USING (duplicate) WHERE iri != original"""


def compare(_: Context, work: Worklist) -> None:
    """Fills the worklist's table of ties."""
    with progress.stage("Comparing the resources"), database(work.folder) as rows, one_blas_thread():
        for result in map(result_of, work.batches):
            keys = ((record.checksums.get("duplicate"), record.resource.value) for record in result.records)
            # A result from before an interruption may hold other rows than those that are stale now.
            rows.executemany("UPDATE rows SET duplicate = ?, stale = 'computed' WHERE iri = ?", keys)
            rows.executemany("INSERT INTO vectors VALUES (?, ?)", result.vectors.items())
        pairs = ((iri, original, likeness(name, other)) for iri, name, original, other in rows.execute(_DUPLICATES))
        rows.executemany("INSERT INTO ties VALUES (?, 'duplicates', ?, ?)", pairs)
        rows.executemany("INSERT INTO ties VALUES (?, 'similar', ?, ?)", _similar(work, rows))


def _similar(work: Worklist, rows: sqlite3.Connection) -> Iterator[tuple[str, str, float]]:
    """Each resource's nearest others, with their cosines. Of equals, the earlier IRI is taken."""
    placed = rows.execute("SELECT iri, source FROM vectors JOIN rows USING (iri) ORDER BY iri").fetchall()
    if len(placed) < 2:
        return
    with (path := work.folder / "vectors").open("wb") as file:
        file.writelines(vector for (vector,) in rows.execute("SELECT vector FROM vectors ORDER BY iri"))
    tops = {source.value: plan.top for source, plan in work.plans.items()}
    nearest = nearest_others(np.memmap(path, np.float32).reshape(len(placed), -1), max(tops.values()))
    for (iri, source), others, cosines in zip(placed, *nearest, strict=True):
        for at, cosine in zip(others[: tops[source]].tolist(), cosines.tolist(), strict=False):
            yield iri, placed[at][0], as_cosine(cosine)
