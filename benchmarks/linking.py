"""Times `link` over the USDA foods, as one Python call and as one SPARQL query, each in a fresh process."""

import csv
import json

from common import argument_parser, timed, trained_agrovoc
from servers import message, serving

import foodkg_store


def main() -> None:
    parser = argument_parser(__doc__, takes_trained=True)
    options = parser.parse_args()
    with (options.data / "usda/foods.csv").open(encoding="utf-8", newline="") as file:
        names = [food["short_name"] for food in csv.DictReader(file)]
    query = f"SELECT ?name (foodkg:link(?name) AS ?concept) {{ VALUES ?name {{ {' '.join(map(json.dumps, names))} }} }}"
    with trained_agrovoc(options) as folder:
        with foodkg_store.open(folder) as graph:
            _, first = timed(graph.link, "bread")
            concepts, batched = timed(graph.link, names)
        print(f"First call: {first:.1f} s. {sum(map(bool, concepts)):,} of {len(names):,} names linked.")
        print(f"Python: {batched:.1f} s")
        with serving(folder) as server:
            _, seconds = timed(server.send, message(query))
        print(f"SPARQL, first call included: {seconds:.1f} s, {seconds / (first + batched):.2f} times Python's")


if __name__ == "__main__":
    main()
