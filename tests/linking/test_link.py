import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, RdfFormat, Store

from foodkg_store.core.context import Context, Models
from foodkg_store.core.errors import BadInput
from foodkg_store.files.starter import STARTER
from foodkg_store.linking.link import THRESHOLD, link
from foodkg_store.vocabulary.live import best_label

FOODS = {
    "CHEESE,COTTAGE,CRMD,W/FRUIT": "cottage cheese",
    "BUTTER,WITH SALT": "butter",
    "PEAS,BLD,DRND,W/ BUTTER": "pea",
    "Acme tomato ketchup 500 g": "catsup",
    "SOUP,CHICK,CND": "chicken soup",
    "Chocolate chip cookies": "chocolate chip cookie",
    "solar cells": "solar cell",
}


@pytest.fixture(scope="module")
def starter(starter_folder):
    store = Store()
    store.load(gzip.decompress(STARTER.read_bytes()), RdfFormat.TURTLE)
    return Context(store, Models(starter_folder))


def linked(shop, thing, scope=None):
    (links,) = link(shop.context, [shop.term(thing)], shop.term(scope), 1)
    return ":" + links[0].concept.value.rpartition("/")[2] if links and links[0].score >= THRESHOLD else None


def test_a_food_is_linked_to_what_it_is(starter):
    found = [links[0] for links in link(starter, list(map(Literal, FOODS)), None, 1)]
    assert [best_label(starter, one.concept, ["en"]).value for one in found] == list(FOODS.values())
    assert all(one.label in one.evidence for one in found)


@pytest.mark.parametrize("text", ["", "---", "12.5 kg", "See footnote 2", "Xqzvarn Ultra", "2020-01-31"])
def test_what_names_nothing_stays_unlinked(starter, text):
    assert all(one.score < THRESHOLD for one in link(starter, [Literal(text)], None, 3)[0])


def test_answers_depend_neither_on_the_batch_nor_on_k(starter):
    things = list(map(Literal, [*FOODS, "a well", "old solar pumps for wells", "a leaf", "dried mint leaves for tea"]))
    together = link(starter, things, None, 20)
    assert [link(starter, [thing], None, 3)[0] for thing in things] == [links[:3] for links in together]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.text()
    | st.lists(st.sampled_from(["liver", "beef", "W/", ",", "of", "meatless", "(", "raw", "2", "fish"])).map(" ".join)
)
def test_any_text_gives_distinct_ordered_probabilities(starter, text):
    (links,) = link(starter, [Literal(text)], None, 10)
    assert links == sorted(links, key=lambda one: (-one.score, one.concept.value))
    assert len({one.concept for one in links}) == len(links)
    assert all(0 <= one.score <= 1 for one in links)


@pytest.mark.parametrize("model", ["farm", "offline_farm"])
def test_labels_of_any_kind_and_language_count(request, model):
    shop = request.getfixturevalue(model)
    things = ["corn", "RICE,BROWN,CKD", "blé", "CEBADA", "Pain@fr", "Pain@en", "electricty", "Grand total"]
    assert [linked(shop, thing) for thing in things] == [
        ":maize",
        ":rice",
        ":wheat",
        ":c_1234",
        ":bread",
        ":ache",
        ":power",
        None,
    ]
    assert linked(shop, "Apple fruit") != ":pome"


def test_a_resource_is_linked_through_its_label(farm):
    farm.update('INSERT DATA { :row1 rdfs:label "PEARS,CND,W/ SYRUP" }')
    assert [linked(farm, thing) for thing in (":row1", ":brownRice", ":row_2001")] == [":pear", ":rice", None]


@pytest.mark.parametrize("model", ["farm", "offline_farm"])
def test_changes_since_training_count_at_once(request, model):
    shop = request.getfixturevalue(model)
    shop.update("""INSERT DATA { :teff a skos:Concept ; skos:prefLabel "Teff"@en ; skos:altLabel "Zwerghirse"@de .
        :maize skos:altLabel "Mealies" . :pear owl:deprecated true } ; DELETE DATA { :maize skos:altLabel "Corn"@en }""")
    assert [linked(shop, thing) for thing in ("TEFF,CKD", "zwerghirse", "mealies")] == [":teff", ":teff", ":maize"]
    labels = {one.label for links in link(shop.context, [Literal("corn"), Literal("pears")], None, 50) for one in links}
    assert labels.isdisjoint({"Corn", "Pears"})


def test_a_scope_limits_the_candidates(farm):
    assert linked(farm, "pain", ":food") == ":bread"
    assert linked(farm, "rivers", ":cereal") is None
    farm.update('INSERT DATA { GRAPH :mine { :item rdfs:label "Oat milk" } }')
    assert linked(farm, "OAT MILK,1 L", ":mine") == ":item"
    with pytest.raises(BadInput, match="does not exist"):
        link(farm.context, [], farm.term(":nowhere"), 1)
