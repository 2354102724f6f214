"""One run, from the options to the report. It holds the write lock only to put the result in place."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

import psutil

from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.disk import replace_file
from foodkg_store.core.errors import BadInput
from foodkg_store.core.machine import CORES
from foodkg_store.core.progress import Listener, Progress
from foodkg_store.engine.engine import Engine
from foodkg_store.engine.jobs import job
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.run.cluster import Task, dask_cluster
from foodkg_store.enrichment.run.report import Report
from foodkg_store.enrichment.run.workspace import Batch, Worklist, Workspace

with deferred_imports():
    from foodkg_store.enrichment.run.batches import compute_batch
    from foodkg_store.enrichment.run.comparing import compare
    from foodkg_store.enrichment.run.publishing import publish
    from foodkg_store.enrichment.run.worklist import list_work

T = TypeVar("T")

POLL_SECONDS = 0.05
# What a worker may come to need on a vocabulary of AGROVOC's size.
WORKER_BYTES = 1 << 30

NO_RESOURCES = (
    "The store holds no resources of your own: all are concepts, or describe a vocabulary. Load a table, "
    "or choose resources with --graph or --type."
)


def enrich(
    engine: Engine, options: EnrichOptions, watch: Watch, workers: int | None = None, scheduler: str | None = None
) -> Report:
    """`watch` follows the progress, and can cancel the run; the same call then goes on where it stopped."""
    if workers is not None and workers < 1:
        raise BadInput(f"--workers must be 1 or more, and is {workers}.")
    engine.folder.check()
    workers = workers or max(1, min(CORES, psutil.virtual_memory().available // WORKER_BYTES))
    watch, stopped = replace(watch, listener=_remarks_once(watch.listener)), threading.Event()
    limits = replace(engine.settings.limits, workers=workers)
    with (
        Workspace.entered(engine.folder, options) as workspace,
        Engine(replace(engine.settings, data=workspace.snapshot, limits=limits)) as frozen,
    ):
        if not scheduler and (report := workspace.earlier_report()):
            return report

        def run(task: Callable[[Context], T], watch: Watch) -> T:
            fits = workers <= engine.settings.limits.workers
            result = engine.read(partial(workspace.run_if_unchanged, task), watch) if fits else None
            return frozen.read(job(task), watch) if result is None else result

        work = run(partial(list_work, options=options, folder=workspace.work), watch)
        if not work.steps:
            return Report(skipped=work.skipped)
        if not work.plans:
            watch.listener(NO_RESOURCES)
        if not work.is_current:
            # Each further worker opens the models anew, which a single batch does not repay.
            quietly = Watch(listener=lambda _: None, cancelled=stopped)
            local = partial(run, watch=quietly), max(1, min(workers, len(work.batches) // 2))
            with dask_cluster(scheduler, workspace.snapshot, watch.listener) if scheduler else nullcontext(local) as on:
                run_batch, at_once = on
                _compute(work, run_batch, at_once, 1 if scheduler else max(1, CORES // at_once), watch, stopped)
            engine.read(job(compare, work), watch)
        report, stamps = engine.write(job(publish, work, workspace.stamps), watch)
        if stamps and work.plans:
            workspace.remember(report, stamps)
        return report


def _compute(
    work: Worklist, run: Callable[[Task], bytes], at_once: int, threads: int, watch: Watch, stopped: threading.Event
) -> None:
    """Writes the result of each batch that has none yet."""
    waiting = [batch for batch in work.batches if not batch.result.exists()]
    state = Progress("Enriching", len(work.batches) - len(waiting), len(work.batches))
    if state.done:
        watch.listener(f"Enriching: going on after {state.done:,} of {state.total:,} batches that were done before.")
    elif any(work.folder.glob("*.part")):
        watch.listener("The data, a model or an option has changed since the interrupted run, so it starts over.")
    watch.listener(state)

    def finish(batch: Batch) -> None:
        plan, data = work.plans[batch.source], batch.path.read_bytes()
        result = run(partial(compute_batch, plan=plan, source=batch.source, data=data, threads=threads))
        if not stopped.is_set():
            replace_file(batch.result, result)

    pool = ThreadPoolExecutor(at_once)
    try:
        pending = {pool.submit(finish, batch) for batch in waiting}
        while pending:
            watch.check()
            done, pending = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                future.result()
                watch.listener(state := state._replace(done=state.done + 1))
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
    watch.listener(state._replace(finished=True))


def _remarks_once(listener: Listener) -> Listener:
    """Each table and each batch may make the same remarks."""
    heard: set[str] = set()

    def remark(event: Progress | str) -> None:
        if event not in heard:
            listener(event)
        if isinstance(event, str):
            heard.add(event)

    return remark
