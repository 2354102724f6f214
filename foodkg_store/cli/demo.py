"""`foodkg demo`."""

import shlex
from pathlib import Path

import click

from foodkg_store.api.commands import Commands
from foodkg_store.cli.display import say
from foodkg_store.cli.options import data_option, flags_of, local_engine
from foodkg_store.cli.serve import run_server, settings_from
from foodkg_store.core.errors import BadInput
from foodkg_store.core.terms import ENRICHMENT
from foodkg_store.files.starter import STARTER
from foodkg_store.vectors.settings import VectorSettings
from foodkg_store.web.serving import claim_port
from foodkg_store.web.settings import DEFAULT_PORT, ServerSettings

# Marks a folder as the demo's own.
DEMO_FILE = "demo"

TABLE, SCHEME = STARTER.with_name("canteen.csv"), STARTER.with_name("aisles.ttl")

QUERIES = (
    "SELECT ?name ?concept ?aisle { ?row rdfs:label ?name . GRAPH foodkg:enrichment "
    "{ ?row skos:closeMatch ?c ; foodkg:inClass ?a } ?c skos:prefLabel ?concept . ?a rdfs:label ?aisle } ORDER BY ?row",
    'SELECT ?name ?score { (?c ?score) foodkg:link ("CHEESE,COTTAGE,CRMD,W/FRUIT" 3) . ?c skos:prefLabel ?name }',
    'SELECT ?s { BIND(foodkg:similarity("Triticum", "wheat") AS ?s) }',
    'SELECT ?name ?score { (?c ?score) foodkg:nearest ("strawberries" 5) . ?c skos:prefLabel ?name }',
    'SELECT * { VALUES ?x { "brown_rice" "radiation" "hail" } BIND(foodkg:classify(?x) AS ?class) }',
)


def _prepare(folder: Commands, encoder: str | None) -> None:
    folder.engine.folder.create()
    marker, found = folder.engine.folder.path / DEMO_FILE, folder.status()
    if found["triples"] and not marker.exists():
        raise BadInput(f"{marker.parent} holds your own data, which the demo leaves alone. Give another --data.")
    marker.touch()
    if not folder.tables():
        say("\n".join(folder.load(STARTER, SCHEME) + folder.load(TABLE, id="item", label="name")))
    if found["models"]["vectors"]["state"] != "current":
        folder.train(encoder=encoder)
    if all(graph["graph"] != ENRICHMENT.value for graph in found["graphs"]):
        say(str(folder.enrich(full=True)))


@click.command()
@flags_of(ServerSettings, ["port"])
@flags_of(VectorSettings, ["encoder"])
@data_option
def demo(port: int | None, encoder: str | None, data: Path) -> None:
    """Load the starter vocabulary and an example table, train, enrich, and serve. A second run starts at once."""
    settings = claim_port(settings_from("--data", str(data), "--port", str(DEFAULT_PORT if port is None else port)))
    with local_engine(data, must_exist=False) as engine:
        _prepare(Commands(engine), encoder)
    curl = f"curl {settings.address}sparql -H 'Accept: text/csv' --data-urlencode"
    examples = "\n\n".join(f"  {curl} \\\n    {shlex.quote(f'query={query}')}" for query in QUERIES)
    run_server(settings, f"\nTry these in another terminal; Ctrl-C stops the server.\n\n{examples}\n")
