"""`recommend` and `whyRecommended`, on the kitchen example and on made-up tastes."""

import re

import numpy as np
import pytest
from scipy.sparse import csr_array

import foodkg_store
from foodkg_store.core.errors import BadInput, NotTrained
from foodkg_store.extras.recommendations.blending import train
from foodkg_store.extras.recommendations.catalogue import Catalogue
from foodkg_store.extras.recommendations.factorising import factorise
from foodkg_store.extras.recommendations.settings import Plan
from foodkg_store.extras.recommendations.signals import solved
from tests.support import ROOT

K = "https://example.org/kitchen/"


def k(name):
    return foodkg_store.IRI(K + name)


def names(answers):
    return [item.removeprefix(K) for item, _ in answers]


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    with foodkg_store.open(tmp_path_factory.mktemp("kitchen") / "data") as graph:
        graph.load(ROOT / "examples" / "kitchen.ttl")
        with pytest.raises(NotTrained, match="train recommendations"):
            graph.recommend(k("guest1"))
        graph.report = graph.train("recommendations", predicate=K + "ordered")
        yield graph


def test_the_query_of_the_docs(kitchen):
    page = (ROOT / "docs" / "recommendations.md").read_text()
    rows = kitchen.query(re.search(r"```sparql\n(.*?)```", page, re.DOTALL)[1])
    assert len(rows) == 2 and all(f"| `:{row['dish'].removeprefix(K)}` | {row['reason']} |" in page for row in rows)


def test_the_update_of_the_docs_turns_a_table_into_interactions(tmp_path):
    update = re.findall(r"```sparql\n(.*?)```", (ROOT / "docs" / "recommendations.md").read_text(), re.DOTALL)[1]
    (tmp_path / "orders.csv").write_text(
        "id,guest,dish\n1,Ana B,dal tadka\n2,Ana B,French onion soup\n3,Bo,dal tadka\n"
    )
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.load(ROOT / "examples" / "kitchen.ttl", tmp_path / "orders.csv")
        graph.update(update)
        assert graph.train("recommendations", predicate="urn:shop:ordered")["interactions"] == 3
        assert K + "onionSoup" in dict(graph.recommend(foodkg_store.IRI("urn:shop:guest:Bo"), k=3))


def test_a_user_gets_what_like_users_have_and_not_their_own(kitchen):
    found = kitchen.recommend(k("guest3"), k=20)
    assert names(found)[0] == "tiramisu"
    assert not {"carbonara", "risotto", "egg", "guest1", "hillFarm"} & set(names(found))
    assert sum(score for _, score in found) == pytest.approx(1)
    assert kitchen.recommend([k("guest1"), k("guest3")], k=3)[1] == found[:3]


def test_an_item_without_interactions_is_served_from_the_graph(kitchen):
    assert kitchen.report["items_without_interactions"] == 1
    assert "khichdi" in names(kitchen.recommend(k("guest4"), k=2))
    assert set(names(kitchen.recommend(k("khichdi"), k=2))) == {"dal", "biryani"}
    assert "contains" in kitchen.whyRecommended(k("guest4"), k("khichdi"))


def test_texts_linked_resources_and_strangers(kitchen):
    assert kitchen.recommend("dal tadka") == kitchen.recommend(k("dal")) == K + "biryani"
    assert kitchen.recommend(k("coffee")) == K + "tiramisu"
    assert kitchen.recommend("a soup for tonight") in (K + "onionSoup", K + "minestrone")
    assert kitchen.recommend(["zzz", k("x123")]) == [None, None]
    assert kitchen.whyRecommended("zzz", k("dal")) is None


@pytest.mark.parametrize("scope", ["", ":Ingredient"])
def test_all_that_is_recommended_has_a_reason(kitchen, scope):
    rows = kitchen.query(f"""PREFIX : <{K}> SELECT ?score ?reason {{
        VALUES ?x {{ :guest1 :guest2 :guest3 :guest4 :khichdi :tiramisu :coffee :hillFarm "a soup for tonight" }}
        (?item ?score) foodkg:recommend (?x {scope} 50) BIND(foodkg:whyRecommended(?x, ?item) AS ?reason) }}""")
    assert all(row["reason"] for row in rows)
    told = [(found[1], row["score"]) for row in rows if (found := re.search("probability of (.*?),", row["reason"]))]
    assert told and all(float(text) == pytest.approx(score, rel=0.06) for text, score in told)


def test_a_scope_limits_the_answers_and_keeps_the_scores(kitchen):
    soups, everything = kitchen.recommend(k("guest3"), scope=k("Soup"), k=5), kitchen.recommend(k("guest3"), k=20)
    assert soups == [one for one in everything if one[0] in (K + "minestrone", K + "onionSoup")]
    assert names(kitchen.recommend(k("dal"), scope=k("Ingredient"), k=1))[0] in ("lentil", "cumin", "onion")
    with pytest.raises(BadInput, match="does not exist"):
        kitchen.recommend(k("guest3"), scope=k("Nothing"))


def test_bad_settings_are_refused(kitchen):
    for settings, message in [
        ({"predicate": ()}, "Give `predicate`"),
        ({"predicate": K + "orderd"}, "No fact has"),
        ({"predicate": K + "cuisine"}, "must be IRIs"),
        ({"predicate": K + "ordered", "dimensions": 0}, "from 1"),
    ]:
        with pytest.raises(BadInput, match=message):
            kitchen.train("recommendations", **settings)


def test_training_again_keeps_the_predicate(kitchen):
    assert kitchen.train("recommendations")["interactions"] == kitchen.report["interactions"]


def test_changes_count_without_training(tmp_path):
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.load(ROOT / "examples" / "kitchen.ttl")
        graph.train("recommendations", predicate=K + "ordered", graph=False)
        graph.update(f"INSERT DATA {{ <{K}new> <{K}ordered> <{K}omelette> }}")
        assert graph.recommend(k("new")) == K + "onionSoup"
        assert "khichdi" not in names(graph.recommend(k("guest4"), k=20))
        graph.update(f"DELETE WHERE {{ <{K}onionSoup> ?p ?o }} ; DELETE WHERE {{ ?s ?p <{K}onionSoup> }}")
        assert graph.recommend(k("new")) == K + "tiramisu"
        assert graph.whyRecommended(k("new"), k("onionSoup")) is None
        assert graph.status()["models"]["recommendations"]["state"] == "stale"


def test_a_deleted_attribute_is_no_reason(tmp_path):
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.load(ROOT / "examples" / "kitchen.ttl")
        graph.train("recommendations", predicate=K + "ordered")
        graph.update(f"DELETE WHERE {{ <{K}cumin> ?p ?o }} ; DELETE WHERE {{ ?s ?p <{K}cumin> }}")
        reason = graph.whyRecommended(k("guest4"), k("khichdi"))
        assert "contains rice" in reason and "cumin" not in reason


def test_a_shortlist_gives_what_scoring_anew_gives(kitchen):
    guests = [k(f"guest{number}") for number in range(1, 5)]
    # No shortlist is this long.
    assert kitchen.recommend(guests, k=3) == [found[:3] for found in kitchen.recommend(guests, k=30)]


def test_the_named_models_answer_for_users_items_and_texts(tmp_path):
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.load(ROOT / "examples" / "kitchen.ttl")
        for model in ("mkr", "cke", "dkn", "metapaths"):
            report = graph.train("recommendations", predicate=K + "ordered", model=model)
            found = graph.recommend(k("guest3"), k=20)
            assert "tiramisu" in names(found[:3]) and "risotto" not in names(found), model
            assert sum(score for _, score in found) == pytest.approx(1)
            assert graph.recommend([k("dal"), "zzz", k("guest3")], k=3)[1:] == [[], found[:3]]
            assert graph.recommend("a soup for tonight") in (K + "onionSoup", K + "minestrone")
            assert graph.recommend([k("mascarpone"), "something with coffee"]) == [K + "tiramisu"] * 2, model
            assert graph.recommend(k("tomato")) == K + "minestrone", model
        assert "contains/^contains" in report["weights"]


def test_a_graph_that_is_unfit_for_a_model_is_refused(tmp_path):
    (tmp_path / "few.nt").write_text("<urn:a> <urn:has> <urn:x> .\n<urn:b> <urn:has> <urn:y> .\n")
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.load(tmp_path / "few.nt")
        for model, message in {"cke": "several items", "dkn": "several items", "metapaths": "share a fact"}.items():
            with pytest.raises(BadInput, match=message):
                graph.train("recommendations", predicate="urn:has", model=model)


def test_a_tiny_graph_is_not_measured_and_what_all_items_share_is_no_reason(tmp_path):
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.update(f"PREFIX : <{K}> INSERT DATA {{ :a :has :x . :b :has :y . :x a :Dish . :y a :Dish }}")
        assert "recall_at_10" not in graph.train("recommendations", predicate=K + "has")
        assert "Too few users" in graph.remarks[0]
        assert graph.whyRecommended(k("a"), k("y")) == "because 1 of 2 users have it"


def tastes():
    """Each of 300 users takes six items of one of ten groups. The last item of each group is never taken."""
    generator = np.random.default_rng(0)
    items = np.concatenate([user % 10 + 10 * generator.permutation(9)[:6] for user in range(300)])
    interactions = csr_array((np.ones(len(items)), (np.repeat(np.arange(300), 6), items)), (300, 100))
    return interactions, csr_array((np.ones(100), (np.arange(100), np.arange(100) % 10)))


def test_the_factorisation_solves_its_least_squares():
    interactions, _ = tastes()
    plan = Plan(dimensions=10, epochs=30, decay=30)
    items = factorise(interactions, csr_array((0, 100)), plan, lambda _: None)[0].astype(float)
    users = solved(interactions, items, items.T @ items, plan)
    again = solved(csr_array(interactions.T), users, users.T @ users, plan)
    assert np.abs(again - items).max() < 0.05 * np.abs(items).max()


@pytest.mark.parametrize("model", ["mkr", "cke", "dkn", "metapaths"])
def test_each_model_finds_held_out_items(model):
    interactions, groups = tastes()
    links = np.column_stack([np.arange(10, 100), np.zeros(90, int), np.arange(10, 100) % 10])
    catalogue = Catalogue([], 100, [], interactions, [(">urn:in", str(at)) for at in range(10)], groups, links)
    assert train(model, catalogue, np.zeros((100, 0), np.float32), Plan(16), lambda _: None).recall > 0.9


def test_facts_place_a_cold_item_among_its_like():
    interactions, groups = tastes()
    catalogue = Catalogue([], 100, [], interactions, [], groups, np.zeros((0, 3), int))
    trained = train("default", catalogue, np.zeros((100, 0), np.float32), Plan(), lambda _: None)
    factors = trained.signals.factors
    assert ((factors[90:] @ factors[:90].T).argmax(axis=1) % 10).tolist() == list(range(10))
    assert trained.recall > 0.95
