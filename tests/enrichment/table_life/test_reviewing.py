"""The review list while people decide."""

import foodkg_store
from foodkg_store.engine.jobs import job
from foodkg_store.enrichment.options import ReviewOptions
from foodkg_store.enrichment.upkeep.relinking import relink_queue
from foodkg_store.web.exploring.reviewing import queue
from tests.enrichment.table_life.steward import ROW, STOCK, asked
from tests.support import EX, foodkg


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
