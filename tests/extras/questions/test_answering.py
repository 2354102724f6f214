"""`ask`, on the kitchen example and on graphs of other shapes."""

import random

import pytest

import foodkg_store
from foodkg_store.extras.questions.asking import ask
from tests.enrichment.conftest import canteen, canteen_folder  # noqa: F401
from tests.extras.questions.conftest import HEAD, answered, context_of

NO_BUTTER = "biryani, carbonara, dal tadka, khichdi, minestrone, tiramisu"
WITHOUT_BUTTER = (
    *("are free of butter", "are free from butter", "are butter-free", "have no butter", "lack butter"),
    *("don't contain butter", "do not have any butter", "are made without butter", "contain no butter"),
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which dishes contain eggs?", "carbonara, omelette, tiramisu"),
        ("WHAT DOES DAL TADKA CONTAIN", "cumin, lentil, onion"),
        ("what does Hill Farm supply", "egg, onion, tomato"),
        ("what are the ingredients of French onion soup", "butter, onion"),
        ("which desserts contain eggs", "tiramisu"),
        ("which Italian dishes contain butter", "risotto"),
        ("which dishes contain rice and cumin", "biryani, khichdi"),
        ("who supplies the ingredients of risotto", "Valley Dairy, Old Mill"),
        ("which regions do the suppliers of the ingredients of risotto come from", "Somerset, Norfolk"),
        ("which dishes are Indian", "biryani, dal tadka, khichdi"),
        ("which dishes share an ingredient with khichdi", "biryani, dal tadka, risotto"),
        ("how many calories does biryani have", "590"),
        ("how many dishes contain onion", "4"),
        ("list all soups", "minestrone, French onion soup"),
        *((f"Which dishes {words}?", NO_BUTTER) for words in WITHOUT_BUTTER),
        ("which dishes contain neither onion nor rice", "carbonara, omelette, tiramisu"),
        ("which dishes have no onion or rice", "carbonara, omelette, tiramisu"),
        ("which dishes contain egg but not butter", "carbonara, tiramisu"),
        ("which dishes contain tomato, coffee or lentils", "dal tadka, khichdi, minestrone, tiramisu"),
        ("which French dishes are not soups", "omelette"),
        ("which Italian dishes are gluten-free", "risotto, tiramisu"),
        ("which ingredients have no supplier", "coffee, cumin"),
        ("which dishes has nobody ordered", "khichdi"),
        ("what allergens are in carbonara", "egg protein, gluten, lactose"),
        ("which suppliers are based in Kent", "Hill Farm"),
        ("does risotto contain butter?", "true"),
        ("is risotto free of butter?", "false"),
        ("is risotto free of egg?", "true"),
        ("is minestrone a dish?", "true"),
        ("are all soups Italian?", "false"),
        ("which dish has the most calories", "carbonara"),
        ("which dishes contain fewer than 3 ingredients", "omelette, French onion soup"),
        ("which dishes have more ingredients than the omelette", NO_BUTTER.replace("tiramisu", "risotto, tiramisu")),
        ("which soup has the fewest calories", "minestrone"),
        ("what is the highest calories of the soups", "290"),
        ("which dishes have more calories than risotto", "biryani, carbonara"),
        ("which dishes have between 290 and 310 calories", "omelette, French onion soup"),
        ("what is the average calories of the soups", "250"),
        ("rice's supplier", "Old Mill"),
        ("Hill Farm's ingredients", "egg, onion, tomato"),
        ("dishes whose cuisine is French", "omelette, French onion soup"),
        ("which French and Indian dishes contain onion", "biryani, dal tadka, French onion soup"),
        ("which dishes are not Italian and not Indian", "omelette, French onion soup"),
        ("who ordered dishes together with guest1", "guest2, guest3, guest7"),
        ("the 2 highest calorie dishes", "biryani, carbonara"),
        ("which is higher in calories, risotto or biryani", "biryani"),
        ("which dishes have more calories than risotto and biryani", "carbonara"),
        ("which soups are Italian or have more calories than risotto", "minestrone"),
        ("which soups have more calories than the lowest-calorie dish", "French onion soup"),
        ("what are the allergens of risotto and carbonara", "egg protein, gluten, lactose"),
        ("which allergens do risotto and carbonara contain", "egg protein, gluten, lactose"),
        ("what do the omelette and carbonara both contain", "egg"),
        ("are there any dishes without onion", "true"),
        ("is risotto or omelette free of egg", "true"),
        ("are any soups French", "true"),
        ("are soups French", "false"),
        ("is risotto French or Italian", "true"),
        ("is risotto Italian and French", "false"),
        ("do all dishes have a cuisine", "true"),
        ("do all dishes have calories", "false"),
    ],
)
def test_answers_without_examples(kitchen, question, expected):
    assert ", ".join(answered(kitchen, question)) == expected


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("what is the capital of Peru", "“capital” or “peru”"),
        ("", "names nothing"),
        ('" } DROP ALL #', "“drop”"),
        ("what is the price of risotto", "“price”"),
        ("who invented tiramisu", "“invented”"),
        ("which dishes contain tofu", "“tofu”"),
        ("which dishes are free of tofu", "“tofu”"),
        ("which dishes rarely contain butter", "“rarely”"),
        ("which dishes contain only rice", "“only”"),
        ("why does risotto contain butter", "“why”"),
        ("what does butter contain", "ties"),
        ("got anything without dairy?", "ties"),
        ("which dishes are not supplied by Hill Farm", "ties"),
        ("how many calories does khichdi have", "none recorded"),
        ("which soups contain eggs", "none recorded"),
        ("which dishes contain rice and coffee", "none recorded"),
        ("what does Chicken biryani contain", "“chicken”"),
        ("who supplies the ingredients of Pad Thai", "“pad thai”"),
        ("which dishes contain at least one allergen", "ties"),
        ("does risotto have more calories than khichdi", "ties"),
        ("egg " * 300, "1,000 characters"),
    ],
)
def test_says_when_it_cannot_answer(kitchen, question, reason):
    (reply,) = ask(kitchen, [question])
    assert (reply.answers, reply.sparql) == ([], None)
    assert str(reply).startswith("Cannot answer.") and reason in reply.reason


def test_the_wording_tells_the_direction_in_a_hierarchy(tmp_path):
    context = context_of(
        HEAD + ":cheddar skos:broader :cheese . :cheese skos:broader :dairy . :dairy skos:broader :food ."
        ":rice :hasPest :weevil . :weevil :hasPest :mite .",
        tmp_path,
    )
    for question, expected in {
        "what kinds of cheese are there": "cheddar",
        "what is cheese a kind of": "dairy",
        "what is broader than cheese": "dairy",
        "what is narrower than cheese": "cheddar",
        "what are the children of cheese": "cheddar",
        "what are the parents of cheese": "dairy",
        "is cheddar a kind of food": "true",
        "is food a kind of cheddar": "false",
        "what are the pests of weevils": "mite",
        "what is the weevil a pest of": "rice",
    }.items():
        assert answered(context, question) == [expected], question
    assert ask(context, ["what is narrower than cheddar"])[0].answers == []


def test_steps_cross_graphs_literals_and_restrictions(tmp_path):
    context = context_of(
        HEAD
        + r"""
        :g1 { :tea :origin "Sri \"Lanka\""@en . :cake :flavour :tea . }
        :g2 { :cinnamon :origin "Sri \"Lanka\""@en . }
        :pizza rdfs:subClassOf [ owl:onProperty :topping ; owl:someValuesFrom :olive ] .
        foodkg:enrichment { :cake :flavour :guess }""",
        tmp_path,
    )
    assert answered(context, "what has origin Sri Lanka") == ["cinnamon", "tea"]
    assert answered(context, "what is the origin of the flavour of cake") == ['Sri "Lanka"']
    assert answered(context, "what shares an origin with tea") == ["cinnamon"]
    assert answered(context, "what flavour is cake") == ["tea"]
    assert answered(context, "what toppings does pizza have") == ["olive"]


def test_the_reading_is_a_sentence_that_owns_up_to_missing_facts(kitchen):
    for question, reading in {
        "Which soups contain butter?": "Find every Soup that contains butter.",
        "Which dishes are free of butter?": "Find every Dish that does not contain butter (“not” means none recorded).",
        "Do all French dishes contain egg?": "Check whether every Dish that has the cuisine French contains egg.",
        "Does risotto contain egg?": "Check whether risotto contains egg: none recorded.",
    }.items():
        assert ask(kitchen, [question])[0].reason == reading


def test_a_relation_is_not_turned_round_to_find_an_answer(tmp_path):
    context = context_of(
        HEAD + ":butter skos:broader :fat ; :isUsedToMake :butterOil . :butterOil :isMadeFrom :butter ."
        ":kenya skos:broader :africa ; :spatiallyIncludes :lakeTurkana . :lakeTurkana :isSpatiallyIncludedIn :kenya ."
        ":lakeTurkana skos:broader :lake .",
        tmp_path,
    )
    assert [one.answers for one in ask(context, ["What is butter made from?", "What is Kenya in?"])] == [[], []]
    assert answered(context, "What is made from butter?") == ["butter Oil"]
    assert answered(context, "What is butter used to make?") == ["butter Oil"]
    assert answered(context, "Is Kenya in Lake Turkana?") == ["false"]
    assert answered(context, "Is Lake Turkana in Kenya?") == ["true"]


def test_close_readings_with_other_answers_are_declined(tmp_path):
    context = context_of(HEAD + ":a a :Box ; :price 3 ; :stock 9 . :b a :Box ; :price 9 ; :stock 3 .", tmp_path)
    (reply,) = ask(context, ["which boxes are under 5"])
    assert not reply.answers and "price" in reply.reason and "stock" in reply.reason
    assert answered(context, "which boxes are under $5") == answered(context, "which box is cheapest")


def test_rows_are_reached_through_links_classes_and_mentions_and_follow_writes(canteen):  # noqa: F811
    for question, expected in {
        "Who supplies salmon?": ["Quay Fish"],
        "What is the price of butter?": ["2.75"],
        "How much does the butter cost?": ["2.75"],
        "Which rows mention milk?": ["Yogurt, plain, whole milk"],
        "Which cheeses does Hill Dairy sell?": ["CHEESE,COTTAGE,LOWFAT", "CHEDDAR CHS,SLICED"],
        "Which fish does Hill Dairy supply?": [],
        "Who supplies Hill Dairy?": [],
        "Is salmon a kind of cheese?": ["false"],
        "What is the cheapest item from Mill Lane?": ["SPAGHETTI,DRY,500G"],
        "Is all salmon from Quay Fish?": ["true"],
        "Who supplies spagetti?": ["Mill Lane"],
    }.items():
        assert canteen.ask(question).labels == expected, question
    assert "cheese" in canteen.query("SELECT (foodkg:describe('cheddar') AS ?text) {}")[0]["text"]
    canteen.update("INSERT DATA { <urn:x:new> rdfs:label 'Salmon steak' ; foodkg:column:supplier 'Loch Ltd' }")
    assert canteen.ask("Who supplies salmon?").labels == ["Loch Ltd", "Quay Fish"]


@pytest.fixture(scope="module")
def wells(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wells")
    (folder / "wells.csv").write_text(
        "Well,County,Status,Depth,Drilled,Inspected,Faults,Notes\n"
        "Ashford,Kent,active,120,2005-04-12,2024-03-01,0,Pump replaced\n"
        "Dunmow,Essex,abandoned,30,1962-11-02,,2,Not safe\n"
        "Elm Farm,Essex,active,,,2023-10-10,,\n"
    )
    with foodkg_store.open(folder / "data") as graph:
        graph.load(folder / "wells.csv")
        yield graph


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which wells are no deeper than 80", ["Dunmow"]),
        ("which wells were not drilled before 2000", ["Ashford"]),
        ("which counties have no abandoned wells", ["Kent"]),
        ("which counties do not have abandoned wells", ["Kent"]),
        ("is Dunmow not active", ["true"]),
        ("which wells were drilled in 2005", ["Ashford"]),
        ("which wells were active in 2005", []),
        ("which wells were inspected", ["Ashford", "Elm Farm"]),
        ("who drilled Ashford", []),
        ("which wells have no faults", ["Ashford"]),
        ("which wells are safe", []),
        ("how many wells have no depth", []),
    ],
)
def test_an_empty_cell_is_no_value_and_no_column_is_guessed(wells, question, expected):
    assert sorted(wells.ask(question).labels) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which pumps feed more than one field", ["east"]),
        ("which pumps feed exactly one field", ["west"]),
        ("which pumps are electric", ["east"]),
        ("which pumps are electric and Danish", []),
        ("what is the total power of the pumps", ["29.5"]),
        ("which permits have expired", []),
        ("whose permit expires first", []),
    ],
)
def test_counts_flags_and_dates_are_not_stretched(tmp_path, question, expected):
    facts = """
        :east a :Pump ; :feeds :top, :low ; :power "7.5" ; :electric "yes" ; :make "German" .
        :west a :Pump ; :feeds :low ; :power "22" ; :electric "tbc" ; :make "Danish" .
        :north :electric "no" . :south :electric "N" . :top a :Field . :low a :Field .
        :w1 a :Permit ; :heldBy :ines ; :expires "2031-01-01" ."""
    assert ask(context_of(HEAD + facts, tmp_path), [question])[0].labels == expected


def test_what_is_filed_under_a_place_is_not_said_to_be_outside_it(tmp_path):
    facts = """:kenya skos:broader :africa ; :spatiallyIncludes :turkana . :turkana :isSpatiallyIncludedIn :kenya .
        :sahel :isSpatiallyIncludedIn :africa ; skos:broader :region . :turkana skos:broader :lake ."""
    assert ask(context_of(HEAD + facts, tmp_path), ["Is Kenya in Africa?"])[0].answers == []


def test_any_jumble_of_words_is_answered_by_its_query_or_declined(kitchen):
    words = (
        "which what is are does how many dishes soups risotto butter Italian lactose calories supplier contain have"
        " supplied by of in with without not no or and but most cheapest more than 300 between same as anything kind"
        " total there we ordered"
    )
    generator = random.Random(0)
    questions = [" ".join(generator.choices(words.split(), k=generator.randint(1, 7))) for _ in range(1500)]
    replies = [reply for reply in ask(kitchen, questions) if reply.answers]
    assert len(replies) > 30
    for reply in replies:
        assert [row[0].value for row in kitchen.store.query(reply.sparql)] == reply.answers


def test_an_empty_store_answers_nothing(tmp_path):
    assert ask(context_of("", tmp_path), ["what is rice"])[0].answers == []
