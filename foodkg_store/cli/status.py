"""`foodkg status` and `foodkg rules`."""

import json
from typing import Any

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import brief, printable, report_lines
from foodkg_store.cli.options import format_option, with_folder
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.engine.jobs import job

with deferred_imports():
    from foodkg_store.prediction.reasons import list_rules

_STATES = {
    "absent": "not there yet. Run `{command}`.",
    "damaged": "damaged. {error}",
    "current": "up to date, from {trained}.",
    "stale": "stale: older than the vocabulary, which changed after {trained}. Run `{command}`.",
}
_PRECISION = (
    "{right:,} of {reviewed:,} reviewed links were right: a precision of {precision:.2f} "
    "(95% interval {low:.2f} to {high:.2f})."
)


@click.command()
@format_option("text", "json")
@with_folder
def status(folder: Commands, format_name: str) -> None:
    """Show the graphs, and the state of the models."""
    found = folder.status()
    if format_name == "json":
        click.echo(json.dumps(found, indent=2, ensure_ascii=False))
        return
    click.echo(f"Data folder {found['data']} (format {found['format']}): {found['triples']:,} triples")
    for graph in found["graphs"]:
        click.echo(f"{graph['triples']:>14,}  {printable(graph['graph'] or 'default graph')}")
    if found["review"]["decisions"]:
        click.echo(f"\nDecisions: {found['review']['decisions']:,}.")
    if precision := found["review"]["precision"]:
        click.echo(_PRECISION.format(**precision))
    for name, model in found["models"].items():
        click.echo(f"\nModel '{name}' is {_STATES[model['state']].format(**model)}")
        settings = _settings(model.get("settings") or {})
        for line in report_lines(({"settings": settings} if settings else {}) | model.get("report", {})):
            click.echo(line)


def _settings(saved: dict[str, Any]) -> dict[str, Any]:
    """Those that have a value. One that the training chose says so."""
    shown = {name: value for name, value in saved.items() if value not in (None, "", [], ())}
    automatic = shown.pop("automatic", ())
    return {name: f"{brief(value)} (automatic)" if name in automatic else value for name, value in shown.items()}


@click.command()
@click.argument("predicate", required=False)
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.2, help="Leave out the less trusted.")
@format_option("text", "json")
@with_folder
def rules(folder: Commands, predicate: str | None, min_confidence: float, format_name: str) -> None:
    """List the rules that `train links` found, for one predicate or all, the most trusted first."""
    found = folder.engine.read(job(list_rules, predicate, min_confidence))
    if format_name == "json":
        click.echo(json.dumps([rule._asdict() for rule in found], indent=2, ensure_ascii=False))
        return
    click.echo("confidence    facts  kind       rule")
    for rule in found:
        click.echo(
            printable(f"{rule.confidence:10.2f} {rule.support:8,}  {rule.kind:10} {rule.predicate} <= {rule.path}")
        )
