"""Times `foodkg enrich` on USDA's foods against AGROVOC: from cold, with nothing and with 1% changed, and a review.

With --rows, the table is that many names: USDA's own, then new ones that join the parts of two of them.
"""

import csv
import math
import os
import random
import shutil
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from common import argument_parser, foodkg, megabytes_of, timed, trained_agrovoc
from servers import BIN

import foodkg_store
from foodkg_store.engine.workers.session import Session
from foodkg_store.enrichment.options import ReviewOptions
from foodkg_store.enrichment.review import review_page
from foodkg_store.vocabulary.search import search_labels
from foodkg_store.web.reconciliation.queries import reconcile

RENAME = """DELETE { ?row rdfs:label ?name } INSERT { ?row rdfs:label ?new } WHERE {
    ?row rdfs:label ?name FILTER(STRSTARTS(STR(?row), "urn:table:") && STRENDS(STR(?row), "50"))
    BIND(CONCAT(?name, ",FRESH") AS ?new) }"""


def store_bytes(folder: Path) -> int:
    """Generations share most of their files."""
    return sum({(found := file.stat()).st_ino: found.st_size for file in (folder / "store").rglob("*")}.values())


def write_table(foods: list[dict[str, str]], rows: int, path: Path) -> None:
    names, draw = dict.fromkeys(food["short_name"] for food in foods[:rows]), random.Random(0)
    while len(names) < rows:
        first, second = (food["short_name"].split(",") for food in draw.sample(foods, 2))
        names[",".join(first[: draw.randint(1, 3)] + second[1:])] = None
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "name"), *((f"{at:07}", name) for at, name in enumerate(names))])


def time_enrich(folder: Path, flags: list[str], kill_after: float = math.inf) -> str:
    """Its messages are shown. Several workers run at once, so their memory is added up."""
    started, free = time.perf_counter(), shutil.disk_usage(folder).free
    peak, least_free = 0.0, free
    before = sum(os.times()[2:4])
    process = subprocess.Popen([BIN / "foodkg", "enrich", *flags, "--data", folder], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, megabytes_of(psutil.Process().children(recursive=True)))
        least_free = min(least_free, shutil.disk_usage(folder).free)
        if time.perf_counter() > started + kill_after:
            process.kill()
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
    if process.returncode > 0:
        raise SystemExit(process.returncode)
    seconds, disk = time.perf_counter() - started, (free - least_free) / 2**20
    cpu = sum(os.times()[2:4]) - before
    return f"{seconds:.1f} s ({cpu:.1f} s of CPU), {peak:,.0f} MB in all processes, at most {disk:,.0f} MB of disk"


def time_interaction(folder: Path, names: list[str]) -> None:
    with foodkg_store.open(folder) as graph:
        context = Session(graph.engine.settings).context()
        batch = {str(at): {"query": name} for at, name in enumerate(names[::87][:100])}
        prefixes = [name[:length] for name in names[::200] for length in (1, 3, 6)]
        for turn in ("first", "next"):
            page, seconds = timed(review_page, context, ReviewOptions(show="sure", offset=50 * (turn == "next")))
            print(f"review of {page.total:,} links, {turn} page: {seconds * 1000:.0f} ms")
            print(f"reconcile 100 names, {turn} time: {timed(reconcile, context, batch)[1] * 1000:.0f} ms")
            slowest = max(timed(search_labels, context, prefix)[1] for prefix in prefixes)
            print(f"slowest of {len(prefixes)} label searches, {turn} round: {slowest * 1000:.0f} ms")
        row, concept = page.questions[0].blank.subject.value, graph.link("wheat")
        for turn, decide in (("first", partial(graph.accept, row, concept)), ("next", partial(graph.withdraw, row))):
            print(f"{turn} decision: {timed(decide)[1] * 1000:.0f} ms")


def main() -> None:
    parser = argument_parser(__doc__, takes_trained=True)
    parser.add_argument("--rows", type=int, help="names in the table; by default foods.csv as it is")
    parser.add_argument("--full", action="store_true", help="as for `foodkg enrich`")
    parser.add_argument("--kill-after", type=float, metavar="SECONDS", help="kill the first run, so that one resumes")
    parser.add_argument("--once", action="store_true", help="time only the first run")
    arguments = parser.parse_args()
    table, columns = arguments.data / "usda/foods.csv", ("--id", "ndb_no", "--label", "short_name")
    with table.open(newline="", encoding="utf-8") as file:
        foods = list(csv.DictReader(file))
    with trained_agrovoc(arguments) as folder:
        if arguments.rows:
            table, columns = folder.with_name("names.csv"), ("--id", "id", "--label", "name")
            write_table(foods, arguments.rows, table)
        print(f"load: {foodkg(folder, 'load', table, *columns)}", flush=True)
        flags = ["--full"] if arguments.full else []
        if arguments.kill_after:
            print(f"enrich, until it is killed: {time_enrich(folder, flags, arguments.kill_after)}", flush=True)
        size = store_bytes(folder)
        print(f"enrich: {time_enrich(folder, flags)}", flush=True)
        print(f"disk: {(store_bytes(folder) - size) / (arguments.rows or len(foods)) / 1000:.1f} KB a row")
        if not arguments.once:
            print(f"nothing changed: {time_enrich(folder, flags)}")
            print(f"status: {foodkg(folder, 'status')}")
            print(f"export: {foodkg(folder, 'export', folder.with_name('out.xlsx'))}")
            foodkg(folder, "update", RENAME)
            print(f"1% changed: {time_enrich(folder, flags)}", flush=True)
            time_interaction(folder, [food["short_name"] for food in foods])


if __name__ == "__main__":
    main()
