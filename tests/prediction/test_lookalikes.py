"""On a small graph, every label that holds another is a kind of it, so the classifier alone trusts any spelling."""

import pytest

from foodkg_store.functions import relation
from foodkg_store.prediction.model import RELATION_THRESHOLD
from foodkg_store.prediction.settings import RelationSettings
from foodkg_store.prediction.training import train_relations
from tests.prediction.conftest import Market

KINDS = {
    "food": "milk, cheese, fruit, cereal, egg, honey, nut, bread",
    "milk": "cow milk, goat milk, sheep milk, skim milk, buffalo milk, raw milk",
    "cheese": "cheddar, brie, goat cheese, blue cheese, feta",
    "fruit": "apple, pear, plum, cherry, grape, orange",
    "cereal": "wheat, oat, barley, rye, rice",
    "egg": "hen egg, duck egg, goose egg",
    "nut": "walnut, hazelnut, almond",
    "bread": "rye bread, white bread, flat bread",
    "animal": "cow, goat, sheep, hen, duck, goose, bee, buffalo",
    "tree": "apple tree, pear tree, plum tree, cherry tree, walnut tree",
    "lake": "salt lake, crater lake, glacial lake",
}
PRODUCTS = {"cow": "cow milk", "goat": "goat milk", "hen": "hen egg", "duck": "duck egg", "bee": "honey"}


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    facts = [(kind, "skos:broader", parent) for parent, kinds in KINDS.items() for kind in kinds.split(", ")]
    facts += [(animal, ":produces", product) for animal, product in PRODUCTS.items()]
    nodes = {label: ":" + label.replace(" ", "_") for fact in facts for label in fact[::2]}
    lines = [f'{node} a skos:Concept ; skos:prefLabel "{label}"@en .' for label, node in nodes.items()]
    lines += [f"{nodes[subject]} {predicate} {nodes[value]} ." for subject, predicate, value in facts]
    farm = Market(tmp_path_factory.mktemp("farm"), "\n".join(lines))
    farm.train()
    train_relations(farm.context, RelationSettings(threads=1))
    farm.update("")
    return farm


def named(farm, first, second):
    answers = farm.call(relation.FUNCTION.batch, first, second, k=1)
    return [answer.value.value.rpartition("#")[2] for answer in answers if answer.score >= RELATION_THRESHOLD]


@pytest.mark.parametrize(
    ("term", "concept"),
    [
        ("oat milk", ":milk"),
        ("family tree", ":tree"),
        ("easter egg", ":egg"),
        ("cheese grater", ":cheese"),
        ("eggplants", ":egg"),
        ("grapefruit", ":grape"),
        ("snowflake", ":lake"),
        ("doughnut", ":nut"),
    ],
)
def test_spelling_alone_names_no_relation(farm, term, concept):
    assert named(farm, term, concept) == named(farm, concept, term) == []


@pytest.mark.parametrize(
    ("term", "concept"), [("donkey milk", ":milk"), ("sheep cheese", ":cheese"), ("peach tree", ":tree")]
)
def test_a_precedent_with_a_like_modifier_bears_the_spelling_out(farm, term, concept):
    assert named(farm, term, concept) == ["broader"]
