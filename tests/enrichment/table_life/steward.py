"""A steward's table, and what a steward does with it."""

import csv
import json

from foodkg_store.core.changes import History
from foodkg_store.engine.jobs import job
from foodkg_store.enrichment.options import ReviewOptions
from foodkg_store.web.exploring.reviewing import queue, save
from tests.support import EX

STOCK = "id,name,price,code\n1,Apples,1.50,007\n2,Pears,2.00,4006381333931\n3,Brown rice,3,009\n4,APPLES,4,010\n"
ROW = "urn:table:stock:"


def asked(item):
    return item["question"] | {"seen": item["state"]}


class Steward:
    def __init__(self, graph, folder):
        self.graph, self.folder = graph, folder

    def load(self, text, name="stock.csv", **options):
        (self.folder / name).write_text(text, "utf-8")
        return self.graph.load(self.folder / name, **options)

    def download(self, table="stock"):
        self.graph.export(self.folder / "download.csv", table=table)
        with (self.folder / "download.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: row for row in csv.DictReader(file)}

    def save(self, rows):
        with (self.folder / "edited.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, next(iter(rows.values())))
            writer.writeheader()
            writer.writerows(rows.values())
        return self.folder / "edited.csv"

    def links(self, table="stock"):
        rows = self.download(table).items()
        return {
            key: f"{row['foodkg_concept_status']} {row['foodkg_concept_iri']}".replace(EX, "").strip()
            for key, row in rows
        }

    def derived(self):
        """Every text in the product's own graphs."""
        rows = self.graph.query('SELECT * { GRAPH ?g { ?s ?p ?o } FILTER(STRSTARTS(STR(?g), "urn:foodkg:")) }')
        return str(sorted(map(str, rows))).lower()

    def history(self):
        with self.graph.engine.folder.lease() as lease:
            return History.read(lease.path)

    def review(self, passed=(), **options):
        return self.graph.engine.read(job(queue, ReviewOptions(**options), [item["id"] for item in passed]))

    def post(self, *decisions, by=""):
        return self.graph.engine.write(job(save, json.loads(json.dumps([one | {"by": by} for one in decisions]))))[
            "receipts"
        ]

    def question(self, name, show="sure"):
        (item,) = self.review(show=show, search=name)["items"]
        return asked(item)
