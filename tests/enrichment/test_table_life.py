"""A table's second week: new versions, other writes, corrected downloads, removal and two reviewers."""

import csv
import json
import os
import shutil

import openpyxl
import pytest
from pyoxigraph import NamedNode

import foodkg_store
from foodkg_store.core.changes import History, journalled_pattern, pattern, user_pattern
from foodkg_store.core.errors import BadInput
from foodkg_store.core.journal import MAX_ENTRIES
from foodkg_store.core.progress import Progress
from foodkg_store.core.terms import ENRICHMENT
from foodkg_store.decisions.decision import DECISIONS
from foodkg_store.engine.jobs import job
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.enrichment.options import EnrichOptions, ReviewOptions
from foodkg_store.enrichment.run.coordinator import enrich
from foodkg_store.enrichment.upkeep.relinking import relink_queue
from foodkg_store.web.exploring.reviewing import queue, save
from tests.support import EX, ROOT, foodkg

STOCK = "id,name,price,code\n1,Apples,1.50,007\n2,Pears,2.00,4006381333931\n3,Brown rice,3,009\n4,APPLES,4,010\n"
ROW = "urn:table:stock:"


def prepared(data):
    with foodkg_store.open(data) as graph:
        (stock := data.with_name("stock.csv")).write_text(STOCK)
        (menu := data.with_name("menu.csv")).write_text("id,dish\n1,Maize\n2,apples\n3,Zorblax\n")
        graph.load(ROOT / "tests/data/farm.ttl", stock)
        graph.load(menu, graph="urn:x:menu")
        graph.train(encoder="none")
        graph.enrich(workers=1)
    return data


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


@pytest.fixture(scope="module")
def prepared_folder(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("life") / "data")


@pytest.fixture
def steward(prepared_folder, tmp_path):
    with foodkg_store.open(shutil.copytree(prepared_folder, tmp_path / "data", copy_function=os.link)) as graph:
        yield Steward(graph, tmp_path)


def test_a_list_of_ingredients_gives_mentions_and_allergens_until_it_changes(steward):
    graph = steward.graph
    text = 'id,name,Ingredients\n1,Zorblax,"Dough (wheat, water), no apples. May contain maize."\n'
    graph.update(f'INSERT DATA {{ <{EX}wheat> foodkg:allergen "gluten" . <{EX}cereal> foodkg:allergen "grain" }}')
    steward.load(text, "products.csv")
    graph.enrich(tables="products", workers=1)
    assert set(steward.download("products")["1"]["foodkg_mentions"].split(" | ")) == {
        "Wheats",
        "Water",
        "Maize (may contain)",
    }
    steward.load(text.replace("wheat, ", ""), "products.csv")
    assert not steward.download("products")["1"].get("foodkg_mentions")
    graph.enrich(tables="products", workers=1)
    rows = graph.query((ROOT / "examples/queries/allergens.rq").read_text())
    assert [(row["allergen"], row["statement"]) for row in rows if row["product"] == "Zorblax"] == [
        ("grain", "may contain")
    ]


def test_decisions_follow_their_names_through_a_new_version(steward):
    graph = steward.graph
    graph.accept(f"{ROW}2", f"{EX}wheat")
    graph.accept(f"{ROW}1", f"{EX}fruit", closeness="broad")
    assert steward.links("menu")["2"] == "accepted fruit"
    (new := steward.folder / "stock (1).csv").write_text(
        "id,name,price,code\n1,Apples,1.75,007\n2,Plums,2,008\n5,Pears,2,4006\n"
    )
    preview = graph.preview(new)
    assert (preview.resembles, str(preview.changes)) == ("stock", "1 row(s) added, 2 changed, 2 removed")
    assert preview.changes.examples[1].cells == {"price": ("1.50", "1.75")}
    graph.load(new, table="stock")
    assert steward.links() == {"1": "accepted fruit", "2": "not enriched", "5": "accepted wheat"}
    assert f"{ROW}3" not in steward.derived() and "'brown rice'" not in steward.derived()
    graph.enrich()
    rows = steward.download()
    assert (rows["1"]["foodkg_concept_closeness"], rows["1"]["foodkg_mentions"]) == ("broad", "Apples")
    assert steward.links()["5"] == "accepted wheat" and "accepted" not in steward.links()["2"]
    assert graph.enrich().computed == 0


def test_renumbered_rows_are_told_from_changed_ones_and_keep_their_own_decisions(steward):
    graph, header = steward.graph, "id,name,price,code\n"
    graph.accept(f"{ROW}4", f"{EX}wheat", apart=True)
    graph.reject(f"{ROW}4", f"{ROW}1", property="foodkg:duplicateOf")
    text = header + "1,Plums,9,\n2,Pears,2.00,4006381333931\n3,Apples,1.50,007\n4,APPLES,7,011\n5,APPLES,4,010\n"
    (steward.folder / "stock.csv").write_text(text)
    changes = graph.preview(steward.folder / "stock.csv", table="stock").changes
    assert str(changes) == "2 row(s) added, 0 changed, 1 removed, 2 only renumbered"
    assert list(map(str, changes.examples)) == ["added 'Plums'", "added 'APPLES'", "removed 'Brown rice'"]
    steward.load(text, table="stock")
    graph.enrich()
    assert [steward.links()[row] for row in "345"] == ["linked apple", "linked apple", "accepted wheat"]
    rejected = f"rdf:subject <{ROW}5> ; rdf:object <{ROW}3> ; foodkg:verdict foodkg:Rejected"
    assert graph.query(f"ASK {{ GRAPH foodkg:decisions {{ [] {rejected} }} }}")

    steward.load(header + "5,APPLES,7,011\n", table="stock")
    graph.enrich()
    assert steward.links() == {"5": "linked apple"}


def test_an_old_sheets_cells_reach_renumbered_rows_or_are_reported(steward):
    rows = steward.download()
    rows["2"] |= {"price": "8.5", "foodkg_concept": "Maize"}
    rows["3"]["price"] = rows["4"]["price"] = "6"
    steward.load("id,name,price,code\n1,Plums,9,\n2,Apples,1.50,007\n3,Pears,2.00,4006381333931\n", table="stock")
    preview = steward.graph.preview(sheet := steward.save(rows))
    assert list(map(str, preview.changes.examples)) == ["changed 'Pears': price '2.00' -> '8.5'"]
    assert preview.left_out == [
        "line 4: 'Brown rice' was changed or removed in the store since.",
        "line 5: 'APPLES' was changed or removed in the store since.",
    ]
    assert str(preview).count("Brown rice") == 1
    steward.graph.load(sheet, by="Ana")
    assert [row["price"] for row in steward.download().values()] == ["9", "1.50", "8.5"]
    assert steward.review(show="decided")["items"][0]["decisions"][0]["by"] == "Ana"
    assert steward.graph.preview(sheet).left_out == preview.left_out


@pytest.mark.parametrize(
    "update",
    [
        "DROP GRAPH <urn:x:menu>",
        "DELETE WHERE { GRAPH <urn:x:menu> { ?row ?p ?o } }",
        """WITH <urn:x:menu> DELETE { ?row ?p "Zorblax" } INSERT { ?row ?p "Oats" } WHERE { ?row ?p "Zorblax" }""",
    ],
)
def test_no_text_outlives_its_row(steward, update):
    assert "zorblax" in steward.derived()
    before = steward.links()
    steward.graph.update(update)
    assert "zorblax" not in steward.derived()
    assert steward.links() == before
    assert not steward.graph.query("ASK { GRAPH foodkg:enrichment { ?s ?p <urn:table:menu:3> } }")


def test_a_link_to_a_retired_concept_returns_to_review_with_its_replacement(steward):
    graph = steward.graph
    graph.accept(f"{ROW}2", f"{EX}pear")
    graph.update(f"INSERT DATA {{ <{EX}pear> owl:deprecated true ; dcterms:isReplacedBy <{EX}fruit> }}")
    graph.update(f"DELETE WHERE {{ <{EX}rice> ?p ?o }}")
    assert steward.links() == {"1": "linked apple", "2": "unsure", "3": "unsure", "4": "linked apple"}
    assert f"{EX}rice>" not in steward.download()["3"]["foodkg_concept_suggestions"]
    assert steward.review(search="pears")["left"] == steward.review()["left"]
    for _ in range(2):
        (item,) = steward.review(search="pears")["items"]
        assert item["candidates"][0]["term"]["value"] == f"{EX}fruit"
        graph.enrich()
    with pytest.raises(BadInput, match="replaced by"):
        graph.accept(f"{ROW}1", f"{EX}pear")
    assert steward.post(asked(item) | {"verdict": "accept", "object": f"{EX}fruit"})[0]["result"] == "saved"
    assert steward.links()["2"] == "accepted fruit"


def test_namesakes_are_told_apart_by_a_definition_or_an_ancestor(steward):
    def qualifier_after(triples):
        steward.graph.update(f"PREFIX : <{EX}> INSERT DATA {{ {triples} }}")
        steward.graph.accept(f"{ROW}2", f"{EX}a")
        return steward.review(show="decided")["items"][0]["decisions"][0]["term"]["qualifier"]

    twins = (
        f':{key} a skos:Concept ; skos:prefLabel "quince" ; skos:broader :{key}2 . :{key}2 skos:prefLabel "pome" .'
        for key in "ab"
    )
    assert qualifier_after(" ".join(twins) + ' :a skos:definition "The tree"') == "The tree"
    assert qualifier_after(":a2 skos:broader :wheat") == "Wheats"


def test_dropping_the_decisions_undoes_them(steward):
    before = steward.derived()
    steward.graph.accept(f"{ROW}1", f"{EX}wheat")
    steward.graph.update("DROP GRAPH foodkg:decisions")
    assert steward.derived() == before


def test_each_table_keeps_its_results_and_its_options(steward):
    graph, menu = steward.graph, steward.download("menu")
    assert graph.enrich(tables="stock", link_threshold=1, steps="links").resources == 4
    assert steward.download("menu") == menu
    steward.load(STOCK + "5,Maize plants,5,011\n", table="stock")
    report = graph.enrich()
    assert (report.resources, report.computed) == (8, 1)
    assert steward.links()["5"].startswith("un") and steward.links("menu")["1"] == "linked maize"
    graph.enrich(defaults=True)
    assert steward.links()["3"] == "linked rice"


def test_a_corrected_download_loads_decisions_and_cells_and_overwrites_nothing(steward):
    graph, rows = steward.graph, steward.download()
    # As a spreadsheet program saves them.
    rows["1"] |= {"price": "1.5", "code": "7", "foodkg_concept": "Wheats"}
    rows["2"] |= {"price": "2.25", "code": "4.00638E+12", "foodkg_concept_decision": "reject"}
    rows["3"] |= {"name": "Corn", "foodkg_concept_iri": f"{EX}maize"}
    rows["4"] |= {"price": "9"}
    graph.accept(f"{ROW}2", f"{EX}pear", by="Ana")
    steward.load(STOCK.replace("APPLES,4", "APPLES,5"), table="stock")
    preview = graph.preview(sheet := steward.save(rows))
    assert (preview.decisions, preview.changes.changed, len(preview.left_out)) == ({"accept": 2}, 2, 2)
    assert steward.links()["1"] == "linked apple"
    for _ in range(2):
        graph.load(sheet)
        assert any("by Ana" in remark for remark in graph.remarks)
        cells = [",".join(list(row.values())[:4]) for row in steward.download().values()]
        assert cells == ["1,Apples,1.50,007", "2,Pears,2.25,4006381333931", "3,Corn,3,009", "4,APPLES,5,010"]
        assert list(steward.links().values()) == ["accepted wheat", "accepted pear", "accepted maize", "accepted wheat"]
    steward.load(STOCK, table="stock")
    assert not graph.query('ASK { ?row ?p ?o FILTER(?o IN ("Corn", 2.25) && STRSTARTS(STR(?row), "urn:table")) }')


def test_an_old_workbook_decides_on_its_names_wherever_they_are_now(steward):
    steward.graph.export(path := steward.folder / "review.xlsx", table="stock")
    steward.load(
        "id,name,price,code\n1,Apples,1.50,007\n2,Plums,2,008\n3,Pears,2,4006\n4,APPLES,4,010\n", table="stock"
    )
    sheet = (book := openpyxl.load_workbook(path)).active
    column = [cell.value for cell in sheet[1]].index("foodkg_concept") + 1
    for line, label in ((2, "Wheats"), (3, "Maize"), (5, "Rain")):
        sheet.cell(line, column, label)
    book.save(path)
    assert "3 decisions (3 accept) from" in steward.graph.load(path)[0]
    assert list(steward.links().values()) == ["accepted wheat", "not enriched", "accepted maize", "accepted rain"]


def test_removal_leaves_nothing_but_what_is_kept_or_shared(steward):
    graph, data = steward.graph, steward.folder / "data"
    graph.accept(f"{ROW}1", f"{EX}wheat")
    graph.accept(f"{ROW}2", f"{EX}rain")
    graph.update(f'DELETE WHERE {{ <{ROW}3> rdfs:label ?l }} ; INSERT DATA {{ <{ROW}3> rdfs:label "Basmati" }}')
    assert "--decisions" in foodkg("remove", "stock", data=data, ok=False).stderr
    sheet = steward.save(steward.download())
    assert "and 1 decision" in graph.remove("stock", decisions="drop")
    assert "a table that is not loaded" in graph.preview(sheet).problem
    assert not graph.query(f'ASK {{ ?row ?p ?o FILTER(STRSTARTS(STR(?row), "{ROW}")) }}')
    assert steward.links("menu")["2"] == "accepted wheat"
    graph.remove("menu")
    assert not graph.query("ASK { GRAPH ?g { ?s ?p ?o } FILTER(?g != foodkg:decisions) }")
    (kept,) = steward.review(show="decided")["items"]
    assert (kept["subject"]["label"], kept["rowCount"]) == ("Apples", 0)
    steward.post(asked(kept) | {"verdict": "withdraw"})
    assert steward.derived() == "[]"


def test_our_own_mappings_come_back_as_the_same_decisions(steward):
    graph, path = steward.graph, steward.folder / "links.sssom.tsv"
    steward.load(STOCK + '5,"=6"" sub",1,1\n', table="stock")
    graph.accept(f"{ROW}1", f"{EX}fruit", closeness="broad", by="Ana")
    graph.accept(f"{ROW}4", f"{EX}pear", apart=True)
    graph.reject(f"{ROW}3", f"{EX}rice")
    graph.reject(f"{ROW}5")
    graph.export(path)
    written, links = path.read_text(), steward.links()
    assert "skos:broadMatch" in written and '\t"=6"" sub"\t' in written
    graph.update("DROP GRAPH foodkg:decisions")
    assert "4 decisions" in graph.load(path)[0]
    graph.export(path)
    assert (path.read_text(), steward.links()) == (written, links)


def test_a_name_is_one_question_and_paging_skips_none(steward):
    first = steward.review(show="sure", limit=2)
    everything = steward.review(show="sure")["items"]
    assert sorted(item["rowCount"] for item in everything) == [1, 1, 1, 3]
    assert len(steward.review(show="sure", table="menu")["items"]) == 2
    steward.post(*(asked(item) | {"verdict": "reject"} for item in first["items"]))
    second = steward.review(first["items"], show="sure", limit=2)
    assert {item["subject"]["value"] for item in second["items"]} == {
        item["subject"]["value"] for item in everything[2:]
    }
    steward.post(steward.question("zorb", "unmatched") | {"verdict": "reject"})
    assert not steward.review(show="unmatched")["items"] and steward.review(show="decided")["total"] == 3
    assert steward.links("menu")["3"] == "rejected"
    assert steward.graph.engine.write(job(relink_queue)) == 7


def test_a_list_that_is_kept_up_to_date_equals_one_read_anew(steward):
    graph, data = steward.graph, steward.folder / "data"
    lists = [("links", "unsure"), ("links", "sure"), ("links", "unmatched"), ("classes", "sure"), ("classes", "unsure")]

    def pages(reader):
        return [reader.engine.read(job(queue, ReviewOptions(step, show))) for step, show in lists]

    writes = [
        lambda other: other.accept(f"{ROW}4", f"{EX}wheat", apart=True),
        lambda other: other.reject(f"{ROW}2"),
        lambda other: (other.reject("urn:table:menu:3"), other.withdraw(f"{ROW}4", apart=True)),
        lambda other: other.withdraw("urn:table:menu:3"),
        lambda other: other.update("DROP GRAPH foodkg:decisions"),
        lambda other: other.update(f"DELETE WHERE {{ GRAPH foodkg:enrichment {{ ?one rdf:subject <{ROW}2> }} }}"),
        lambda other: other.update(f"DELETE WHERE {{ <{ROW}1> ?p ?o }}"),
        lambda _: steward.load(STOCK + "5,Maize,1,011\n", table="stock"),
        lambda other: other.enrich(workers=1),
    ]
    shown = pages(graph)
    for write in writes:
        with foodkg_store.open(data) as other:
            write(other)
            before, shown = shown, pages(graph)
            assert shown == pages(other)
            assert shown != before or write is writes[-2]


def test_a_reload_writes_only_the_rows_that_differ(steward):
    for text, rows in [(STOCK, set()), (STOCK.replace("2.00", "2.10"), {f"<{ROW}2>"})]:
        stamps = steward.history().stamps
        steward.load(text, table="stock")
        assert {one.subject for one in steward.history().changes_since(stamps) if one.overlaps(user_pattern())} == rows


def test_the_journal_lists_a_decisions_rows_until_it_overflows(steward):
    earlier = steward.history()
    mark = earlier.journal.mark
    steward.graph.accept(f"{ROW}2", f"{EX}pear")
    assert steward.history().changes_since(earlier.stamps) == {journalled_pattern(ENRICHMENT), pattern(graph=DECISIONS)}
    later = steward.history().journal
    assert later.since(mark) == {NamedNode(f"{ROW}2")}
    later.record(NamedNode(f"{ROW}{number}") for number in range(MAX_ENTRIES))
    assert later.since(mark) is None


def test_two_reviewers_lose_nothing(steward):
    apples, pears = steward.question("apples"), steward.question("pears")
    (anas,) = steward.post(apples | {"verdict": "accept", "object": f"{EX}apple"}, by="Ana")
    bos = apples | {"verdict": "accept", "object": f"{EX}wheat"}
    # The row that stood for the pears has gone, and another has their name.
    moved = pears | {"verdict": "reject", "subject": f"{ROW}99"}
    receipts = steward.post(bos, moved | {"nameKey": "quinces"}, {"verdict": 7}, moved, by="Bo")
    assert [one["result"] for one in receipts] == ["conflict", "refused", "refused", "saved"]
    assert receipts[0]["decisions"][0]["by"] == "Ana" and steward.links()["1"] == "accepted apple"
    (overruled,) = steward.post(bos | {"seen": receipts[0]["state"]}, by="Bo")
    assert steward.post(anas["undo"])[0]["result"] == "conflict"
    assert steward.post(overruled["undo"])[0]["decisions"] == anas["decisions"]
    assert "1 of 2 reviewed links were right" in foodkg("status", data=steward.folder / "data").stdout
    row = steward.question("apples", "decided") | {"subject": f"{ROW}4", "apart": True}
    steward.post(row | {"verdict": "accept", "object": f"{EX}fruit"})
    assert sorted(item["rowCount"] for item in steward.review(show="decided", search="apples")["items"]) == [1, 2]
    assert (steward.links()["1"], steward.links()["4"]) == ("accepted apple", "accepted fruit")


def test_a_withdrawal_also_undoes_what_a_run_has_learned_from_its_decision(steward):
    steward.load(STOCK + "5,Brown rice mix,3,011\n", table="stock")
    steward.graph.enrich(workers=1)
    before = steward.download()
    steward.graph.accept(f"{ROW}3", f"{EX}cereal")
    steward.graph.enrich(workers=1)
    assert steward.download()["5"] != before["5"]
    steward.graph.withdraw(f"{ROW}3")
    assert steward.download() == before


def test_a_run_follows_abbreviations_that_are_added_changed_or_deleted(steward):
    def link_after(update):
        steward.graph.update(update)
        steward.graph.enrich(workers=1)
        return steward.links()["5"]

    steward.load(STOCK + "5,QQZ,3,011\n", table="stock")
    before = link_after('INSERT DATA { <urn:x:short> foodkg:abbreviation "QQZ" }')
    assert link_after('INSERT DATA { <urn:x:short> foodkg:standsFor "apples" }') == "linked apple"
    forget = "DELETE WHERE { ?short foodkg:standsFor ?long }"
    assert link_after(forget + '; INSERT DATA { <urn:x:short> foodkg:standsFor "maize" }') == "linked maize"
    assert link_after(forget) == before


def test_a_run_keeps_to_its_model_when_another_is_trained_meanwhile(steward):
    def meddle(event):
        if event == Progress("Enriching", 0, 2):
            steward.graph.train(encoder="none", dimensions=4)

    steward.graph.enrich(steps="related")
    before = steward.derived()
    steward.graph.update("DROP GRAPH foodkg:enrichment")
    enrich(steward.graph.engine, EnrichOptions(steps="related"), Watch(listener=meddle))
    assert steward.derived() == before
    assert steward.graph.enrich().computed == 7
