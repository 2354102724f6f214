"""Loads, trains and serves generated vocabularies: one shaped like today's AGROVOC, and two a factor of ten apart."""

import csv
import json
import random
import statistics
import tempfile
from pathlib import Path

from common import AGROVOC, argument_parser, foodkg, run, timed
from generated import Template
from servers import BIN, message, serving

# name: (concepts, whether they have labels in 29 languages)
SHAPES = {"today": (41_000, True), "64k": (64_000, False), "640k": (640_000, False)}
EDIT = 'INSERT DATA { <urn:teff> a skos:Concept ; skos:prefLabel "teff"@en ; skos:broader <https://example.org/c_1> }'
ROW = "INSERT DATA { <urn:row> <urn:price> 3 }"
CALLS = 30


def measure(template: Template, name: str, scratch: Path, names: list[str], more: list[str]) -> None:
    concepts, is_multilingual = SHAPES[name]
    source, folder = scratch / f"{name}.nt", scratch / name
    print(f"{name}: {concepts:,} concepts, {template.write(source, concepts, is_multilingual):,} triples")
    with tempfile.TemporaryDirectory(dir=scratch) as location:
        peer = run(BIN / "oxigraph", "load", "--location", location, "--file", source)
    load = foodkg(folder, "load", source)
    print(f"  load: {load}; oxigraph load: {peer}; ratio {load.seconds / peer.seconds:.2f}")
    source.unlink()
    print(f"  train: {foodkg(folder, 'train')}")
    foodkg(folder, "update", EDIT)
    print(f"  train after one new concept: {foodkg(folder, 'train')}")
    for training in more:
        print(f"  train {training}: {foodkg(folder, 'train', training)}")
    serve(folder, concepts, names)


def serve(folder: Path, concepts: int, names: list[str]) -> None:
    chance = random.Random(0)
    query = "SELECT * {{ (?n ?s) foodkg:nearest (<https://example.org/c_{}> 10) }}"
    requests = [message(query.format(chance.randrange(concepts))) for _ in range(10_000)]
    with serving(folder, first=requests[0]) as server:
        print(f"  serve: first neighbours after {server.seconds_to_start:.1f} s,", end=" ")
        print(f"{server.per_second(requests):.0f} a second")
        for function in ("link", "classify", "nearest"):
            calls = [message(f"SELECT (foodkg:{function}({json.dumps(names.pop())}) AS ?y) {{}}") for _ in range(CALLS)]
            first, *rest = (timed(server.send, call)[1] for call in calls)
            print(f"  {function} of a new name: first {first:.1f} s, then {statistics.median(rest) * 1000:.0f} ms")
        server.send(message(ROW, "update"))
        print(f"  first neighbours after a write: {timed(server.send, requests[0])[1]:.1f} s")
        print(f"  server: {server.megabytes():,.0f} MB, and {server.megabytes_in_all():,.0f} MB with the mapped files")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("shapes", nargs="*", help=f"of {', '.join(SHAPES)}; all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the trained data folders")
    parser.add_argument("--train", action="append", default=[], choices=["relations", "links"], help="these too")
    arguments = parser.parse_args()
    template = Template(arguments.data / AGROVOC)
    with (arguments.data / "usda/foods.csv").open(newline="", encoding="utf-8") as file:
        names = [food["long_name"] for food in csv.DictReader(file)]
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.shapes or SHAPES:
            measure(template, name, arguments.keep or Path(scratch), names[::-7], arguments.train)


if __name__ == "__main__":
    main()
