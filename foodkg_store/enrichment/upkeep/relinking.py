"""Brings the results in line with the standing decisions, as a run would."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import nlargest
from itertools import islice

from pyoxigraph import NamedNode

from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import FoodKGError
from foodkg_store.decisions.decision import LINK, Decision
from foodkg_store.decisions.stored import standing_decisions
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.settling import is_undecided, settle
from foodkg_store.enrichment.sources import content_checksum, current_name_key, kept_options
from foodkg_store.enrichment.statements import Record, Target
from foodkg_store.enrichment.stored import json_object, read_records, rounds, rows_named, select
from foodkg_store.enrichment.writing import write_records
from foodkg_store.vocabulary.spelling import stemmed

# Most writes change no decision, and need no linker.
with deferred_imports():
    from foodkg_store.enrichment.matching.match import rematch
    from foodkg_store.enrichment.planning import make_plan, with_column
    from foodkg_store.enrichment.steps import recompute

# After a decision this many like names are linked anew. The next run does the rest.
LIKE_NAMES = 100
# They are sought among this many rows, so that a decision stays quick on a huge table.
MAX_SEARCHED_ROWS = 20_000
MAX_RELINKED = 2000


def follow_changes(context: Context, before: Iterable[Decision], target: Target) -> None:
    standing = set(standing_decisions(context, target))
    changed = set(before) ^ standing
    shared = [one for one in changed if not one.apart]
    taught = {one.owner[0] for one in shared if one.predicate == LINK}
    names = {one.owner[0] for one in shared}.union(_like_names(context, taught, target))
    rows = {row for key in names for row in rows_named(context.store, key, target)}
    # A decision also shows on a resource that was never enriched.
    rows.update(one.subject for one in changed if current_name_key(context, one.subject) == one.owner[0])
    if withdrawn := [one.time for one in changed - standing if one.teaches_linker]:
        rows.update(islice(_linked_since(context, min(withdrawn), target), MAX_RELINKED))
    follow_decisions(context, rows, any(one.predicate == LINK for one in changed), target)


def relink_queue(context: Context, target: Target = None) -> int:
    """Lets what the linker has learned by now reorder and settle the queue. Gives the number of resources."""
    lists = (f"SELECT ?row {{ ?row foodkg:outcome foodkg:{one} }}" for one in ("Unsure", "Unmatched", "Linked"))
    rows = list(islice((row for query in lists for (row,) in select(context.store, query, target)), MAX_RELINKED))
    follow_decisions(context, rows, target=target)
    return len(rows)


def follow_decisions(context: Context, rows: Iterable[NamedNode], relinks: bool = True, target: Target = None) -> None:
    """Those without a decision on their link are linked anew, since the linker learns from the others."""
    for some in rounds(row for row in rows if content_checksum(context, row)):
        records = read_records(context.store, some, target=target)
        by_source = defaultdict(list)
        for record in records:
            record.name_key = current_name_key(context, record.resource)
            by_source[record.source].append(record)
        settle(context, by_source.pop(None, ()))
        for own in by_source.values():
            try:
                _relink(context, own, [one for one in own if relinks and is_undecided(context, one)])
            except FoodKGError as error:
                # A damaged model or a deleted scope must not cost a decision.
                progress.report(f"What follows from a link is left to the next run. {error}")
                settle(context, own)
                for record in own:
                    record.checksums.pop("plan", None)
        kept = [one if one.source or one.statements else Record(one.resource) for one in records]
        write_records(context.store, kept, target)


def _relink(context: Context, records: list[Record], undecided: list[Record]) -> None:
    """All are of one source."""
    source, target = records[0].source, records[0].target
    assert source is not None
    if target:
        if whole_names := [record for record in undecided if not record.is_apart]:
            rematch(context, source, target, whole_names)
        settle(context, records)
        return
    plan = make_plan(context, EnrichOptions.of(**kept_options(context.store, source)))
    # One without this checksum waits for a run, or for its reviewer since its concept was retired.
    relinked = [record for record in undecided if "plan" in record.checksums]
    if relinked and "links" in plan.steps:
        plan = with_column(context, plan, _names(context, f"?row foodkg:source {source} LATERAL").items())
    for record in relinked:
        record.checksums |= plan.checksums
    recompute(context, plan, records, {one.resource: ["links"] for one in relinked})


def _names(context: Context, within: str = "", target: Target = None) -> dict[str, NamedNode]:
    """The keys of the enriched names, each with its first resource."""
    query = f"SELECT ?key ?row {{ {within} {{ ?row foodkg:nameKey ?key }} }} LIMIT {MAX_SEARCHED_ROWS}"
    pairs = sorted(((key.value, row.value) for key, row in select(context.store, query, target)), reverse=True)
    return {key: NamedNode(row) for key, row in dict(pairs).items()}


def _linked_since(context: Context, time: str, target: Target) -> Iterator[NamedNode]:
    """The resources that were linked under a decision of this time or later."""
    query = f"SELECT ?row ?sums {{ ?row foodkg:outcome [] ; foodkg:checksums ?sums }} LIMIT {MAX_SEARCHED_ROWS}"
    for row, checksums in select(context.store, query, target):
        newest = json_object(checksums.value).get("links", "").partition(" ")[2]
        if newest and newest >= time:
            yield row


def _like_names(context: Context, keys: Collection[str], target: Target) -> list[str]:
    """By the share of their words in common. For a withdrawal they are the same as for its decision."""
    names = list(_names(context, target=target)) if keys else []
    sizes, holders = [], defaultdict(list)
    for position, stems in enumerate(stemmed(list(keys))):
        sizes.append(len(words := set(stems.split())))
        for word in words:
            holders[word].append(position)
    scored = []
    for name, stems in zip(names, stemmed(names), strict=True):
        if name not in keys and (common := (words := set(stems.split())) & holders.keys()):
            shared = Counter(at for word in common for at in holders[word][:LIKE_NAMES])
            scored.append((max(count / (len(words) + sizes[at] - count) for at, count in shared.items()), name))
    return [name for _, name in nlargest(LIKE_NAMES, scored)]
