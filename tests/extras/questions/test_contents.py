"""What `ask` says of contents and allergens, where a missing fact must not pass for an absence."""

import pytest

from foodkg_store.extras.questions.asking import ask
from tests.extras.questions.conftest import HEAD, answered, context_of


def test_free_of_heeds_kinds_allergens_and_what_was_never_recorded(tmp_path):
    context = context_of(
        HEAD
        + """:walnut skos:broader :nut . :gluten skos:broader :protein . PREFIX c: <urn:foodkg:column:>
        :bread c:ingredients "flour, salt" . :cake c:ingredients "walnuts, milk" . :mystery c:price 2 .
        :shortbread c:ingredients "flour, butter" ; c:allergens "milk" . :flapjack c:ingredients "oats, no nuts" .""",
        tmp_path,
    )
    assert answered(context, "which rows are free of nuts") == ["bread", "flapjack", "shortbread"]
    assert answered(context, "which rows are free of milk") == ["bread", "flapjack"]
    unknown = [
        "which rows are free of gluten",
        "is bread gluten-free",
        "does bread contain gluten",
        "is mystery nut-free",
    ]
    assert [reply.answers for reply in ask(context, unknown)] == [[]] * 4


@pytest.fixture(scope="module")
def recipes(tmp_path_factory):
    facts = (
        "lasagne hasIngredient bechamel, bechamel hasIngredient butter, greenLasagne hasIngredient basil,"
        " butter derivesFrom milk, milk hasAllergen lactose, sorbet hasIngredient apple, sorbet mayContain milk,"
        " salad hasIngredient apple, salad hasIngredient basil, tart hasIngredient egg, flan hasIngredient milk,"
        " sorbet partOf sweets, sweets partOf menu"
    )
    restrictions = "".join(
        ":{} rdfs:subClassOf [ owl:onProperty :{} ; owl:someValuesFrom :{} ] .".format(*fact.split())
        for fact in facts.split(",")
    )
    kinds = {"dish": "lasagne sorbet salad tart flan", "lasagne": "greenLasagne", "dairy": "butter milk"}
    kinds |= {"food": "dish dairy bechamel apple basil egg"}
    hierarchy = "".join(f":{one} rdfs:subClassOf :{top} ." for top, some in kinds.items() for one in some.split())
    return context_of(HEAD + restrictions + hierarchy, tmp_path_factory.mktemp("no-models"))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which dishes contain dairy", "flan, green Lasagne, lasagne"),
        ("which dishes are free of dairy", "salad, tart"),
        ("which dishes are lactose-free", "salad, tart"),
        ("which dishes have no allergens", "salad, tart"),
        ("which dishes are dairy-free and egg-free", "salad"),
        ("got anything without dairy?", "salad, tart"),
        ("is green lasagne free of milk", "false"),
        ("is sorbet dairy free", "false"),
        ("is there butter in lasagne", "true"),
        ("what allergens are in lasagne", "lactose"),
        ("what are the ingredients of lasagne", "bechamel"),
        ("which dishes might contain milk", "sorbet"),
        ("is sorbet part of the menu", "true"),
        ("does sorbet contain milk", ""),
        ("which dishes contain all dairy", ""),
        ("which dishes do not contain both apple and basil", ""),
        ("which dishes should contain egg", ""),
        ("what is egg free from", ""),
    ],
)
def test_contents_count_at_any_depth_and_a_doubt_is_no_absence(recipes, question, expected):
    labels = answered(recipes, question) if expected else ask(recipes, [question])[0].labels
    assert ", ".join(labels) == expected


def test_a_cell_stands_for_the_row_that_it_names_and_a_note_casts_doubt(tmp_path):
    context = context_of(
        HEAD
        + """PREFIX c: <urn:foodkg:column:> :custard c:ingredients "milk, egg" . :trifle c:ingredients "custard, jam" .
        :jelly c:ingredients "syrup" ; c:notes "Has no milk or egg." .
        :sorbet c:ingredients "apple" ; c:notes "Made on a line that handles egg." .""",
        tmp_path,
    )
    assert answered(context, "which rows contain egg") == ["custard", "trifle"]
    assert answered(context, "which rows are free of egg") == ["jelly"]


def test_unknown_contents_are_not_free_of_allergens_and_a_trace_is_not_had(tmp_path):
    facts = """
        :pie a :Product ; :hasIngredient :wheat . :cake a :Product ; :hasIngredient :rice ; :mayContain :soy .
        :box a :Product . :wheat :hasAllergen :gluten .
        :Product rdfs:label "product" . :cake rdfs:label "cake" . :soy rdfs:label "soy" ."""
    context = context_of(HEAD + facts, tmp_path)
    assert answered(context, "which products have no allergens") == ["cake"]
    assert answered(context, "which products may contain soy") == ["cake"]
    assert ask(context, ["products with soy"])[0].answers == []


def test_what_lists_only_the_kind_is_not_free_of_its_members(tmp_path):
    facts = """
        :bar :hasIngredient :hazelnut . :mix :hasIngredient :nuts . :cake :hasIngredient :rice ; :mayContain :nuts .
        :bun :hasIngredient :almond ; rdfs:label "bun" . :almond skos:broader :nuts .
        :hazelnut skos:broader :nuts ; rdfs:label "hazelnut" ."""
    assert answered(context_of(HEAD + facts, tmp_path), "what is free of hazelnut") == ["bun"]


def test_a_thesaurus_does_not_list_all_contents(tmp_path):
    context = context_of(
        HEAD + ":honey skos:broader :food ; :hasComponent :sugar . :milk skos:broader :food ; :hasComponent :vitamins ."
        ":sugar skos:broader :substance . :vitamins skos:broader :substance .",
        tmp_path,
    )
    assert answered(context, "Does honey contain sugar?") == ["true"]
    for reply in ask(context, ["Does honey contain vitamins?", "Is honey free of vitamins?"]):
        assert not reply.answers and "none recorded" in reply.reason
    assert ask(context, ["Is sugar free of vitamins?"])[0].answers == []


def test_one_member_of_a_class_is_enough_to_be_in_a_thing(tmp_path):
    facts = ":walnut a :Nut . :almond a :Nut . :cake :hasIngredient :walnut . :tart :hasIngredient :almond ."
    assert answered(context_of(HEAD + facts, tmp_path), "are nuts in the cake") == ["true"]
