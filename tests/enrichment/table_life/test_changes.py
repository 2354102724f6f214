"""What becomes of links and decisions when a table or its vocabulary is changed or removed."""

import pytest
from pyoxigraph import NamedNode

from foodkg_store.core.changes import journalled_pattern, pattern, user_pattern
from foodkg_store.core.errors import BadInput
from foodkg_store.core.journal import MAX_ENTRIES
from foodkg_store.core.terms import ENRICHMENT
from foodkg_store.decisions.decision import DECISIONS
from tests.enrichment.table_life.steward import ROW, STOCK, asked
from tests.support import EX, ROOT, foodkg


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


def test_dropping_the_decisions_undoes_them(steward):
    before = steward.derived()
    steward.graph.accept(f"{ROW}1", f"{EX}wheat")
    steward.graph.update("DROP GRAPH foodkg:decisions")
    assert steward.derived() == before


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
