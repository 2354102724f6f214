"""What a run tells its user."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Report:
    resources: int = 0
    # Those that were new, or whose results were out of date.
    computed: int = 0
    linked: int = 0
    unsure: int = 0
    unmatched: int = 0
    # For each step that ran, the computed statements that hold, or for `triples` that were scored.
    statements: dict[str, int] = field(default_factory=dict)
    # Against the graph as it was: the statements `added`, `removed` and `changed`; the resources that lost or changed
    # their link, as `relinked`; and `triples_added` and `triples_removed`.
    changes: dict[str, int] = field(default_factory=dict)
    # For each step that was skipped, the command that supplies what it lacks.
    skipped: dict[str, str] = field(default_factory=dict)
    query: str = ""

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for command in dict.fromkeys(self.skipped.values()):
            steps = ", ".join(step for step in self.skipped if self.skipped[step] == command)
            yield f"Skipped {steps}: run `{command}`, then enrich again."
        if not self.statements:
            yield "Nothing was enriched, and nothing was changed."
            return
        if self.computed:
            counts = ", ".join(f"{step} {count:,}" for step, count in self.statements.items())
            yield f"Statements for the {self.computed:,} new or outdated resources: {counts}."
        if any(self.changes[name] for name in ("added", "removed", "changed")):
            counts = "{added:,} statements added, {removed:,} removed, {changed:,} changed".format(**self.changes)
            yield f"Changes, proposals included: {counts}; {self.changes['relinked']:,} links replaced or dropped."
        else:
            yield "Nothing changed since the last run."
        outcomes = f": {self.linked:,} linked, {self.unsure:,} unsure, {self.unmatched:,} unmatched"
        yield f"Enriched {self.resources:,} resources{outcomes if 'links' in self.statements else ''}."
