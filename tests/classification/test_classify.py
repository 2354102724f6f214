import pytest

import foodkg_store
from foodkg_store.classification import learned, schemes
from foodkg_store.classification.classify import evidence
from foodkg_store.core.errors import BadInput
from foodkg_store.decisions.decision import CLASS, Action, Decision, Verdict
from foodkg_store.decisions.taking import take
from foodkg_store.functions.classify import FUNCTION
from foodkg_store.numeric import ridge

GROUPS = """INSERT DATA { GRAPH :mine {
    :dairy foodkg:classIn :groups ; rdfs:label "Dairy and eggs" ; foodkg:example "cheddar", "EGG,WHL,RAW", :food42 .
    :food42 rdfs:label "yoghurt" .
    :g2 foodkg:classIn :groups ; foodkg:example "salmon", "cod" .
    :g3 foodkg:classIn :groups ; rdfs:label "Cereal" .
} }"""


@pytest.mark.parametrize(("thing", "class_"), [("lasagne", "Food"), ("radiation", "Energy"), ("hail", "Water")])
@pytest.mark.parametrize("method", ["Learned", "MeanSimilarity"])
def test_the_built_in_scheme(farm, thing, class_, method):
    farm.update(f"INSERT DATA {{ foodkg:FoodEnergyWater foodkg:classifyBy foodkg:{method} }}")
    assert farm.classify(thing) == [class_]


def test_the_built_in_scheme_is_unbound_where_nothing_fits(farm):
    assert [farm.classify(thing, k=3) for thing in ("dish soap", "desk lamp", "pension fund")] == [[], [], []]
    assert [farm.classify(thing) for thing in ("Nitrite (mg/L)", "dissolved oxygen", "coliform count")] == [
        ["Water"]
    ] * 3
    farm.update('INSERT DATA { foodkg:Water foodkg:example "dish soap" }')
    assert farm.classify("dish soap") == ["Water"]
    farm.update('INSERT DATA { :goods foodkg:classIn foodkg:FoodEnergyWater ; rdfs:label "Furniture" }')
    assert farm.classify("armchair") == [":goods"]


def test_the_built_in_scheme_knows_plain_foods_and_gives_nonsense_no_class(farm):
    assert [farm.classify(thing) for thing in ("raspberry", "plums", "tofu", "lime")] == [["Food"]] * 4
    assert [farm.classify(thing) for thing in ("water", "drinking water", "turbidity")] == [["Water"]] * 3
    assert [farm.classify(thing) for thing in ("xqzt", "lorem ipsum")] == [[], []]


def test_long_names_get_their_sector_whatever_their_batch_and_examples_still_count(farm):
    things = [
        "BEEF,CHUCK,ARM POT RST,LN,CKD,BRSD",
        "Nitrate, water, filtered, as nitrogen",
        "cod",
        "red oak office desk",
    ]
    assert [farm.classify(thing) for thing in things] == [["Food"], ["Water"], ["Food"], []]
    together = scores(farm, things, schemes.BUILT_IN)
    assert together == [scores(farm, [thing], schemes.BUILT_IN)[0] for thing in things]
    farm.update(f'INSERT DATA {{ foodkg:Energy foodkg:example "{things[0]}" }}')
    assert farm.classify(things[0]) == ["Energy"]


def test_several_words_for_foods_do_not_outvote_one_for_a_fuel(farm):
    (found,) = scores(farm, ["Rapeseed oil methyl ester fuel"], schemes.BUILT_IN)
    assert found[0].value.value.endswith("Energy")


def test_users_classes_need_a_label_examples_or_both(farm):
    farm.update(GROUPS)
    assert [farm.classify(thing, ":groups") for thing in ("milk", "trout", ":maize")] == [[":dairy"], [":g2"], [":g3"]]


def test_the_papers_score_is_the_mean_similarity_to_the_examples(farm):
    farm.update(GROUPS + "; INSERT DATA { :groups foodkg:classifyBy foodkg:MeanSimilarity }")
    ((answer,),) = FUNCTION.batch(farm.context, [farm.term("trout")], scheme=farm.term(":groups"), k=1)
    assert answer.score == pytest.approx((farm.similarity("trout", "salmon") + farm.similarity("trout", "cod")) / 2)


def test_a_concept_or_a_concept_scheme_serves_as_a_scheme(farm):
    assert farm.classify("drizzle", ":farm") == [":water"]
    assert farm.classify("plums", ":food") == [":fruit"]
    assert set(farm.classify("plums", ":fruit", k=9)) == {":apple", ":pear"}
    farm.update("INSERT DATA { :fruit skos:inScheme :s . :pear skos:inScheme :s . :fuel skos:inScheme :s }")
    assert farm.classify("petrol", ":s", k=9) == [":fuel", ":fruit"]


def test_users_can_add_to_the_built_in_scheme(farm):
    farm.update('INSERT DATA { :land foodkg:classIn foodkg:FoodEnergyWater ; rdfs:label "Soil and land" }')
    assert farm.classify("topsoil") == [":land"]


def test_ties_go_by_iri(farm):
    farm.update('INSERT DATA { :b foodkg:classIn :s ; rdfs:label "nuts" . :a foodkg:classIn :s ; rdfs:label "nuts" }')
    assert farm.classify("almond", ":s", k=2) == [":a", ":b"]


@pytest.mark.parametrize(("scheme", "cause"), [(":nowhere", "does not exist"), (":apple", "has no classes")])
def test_a_bad_scheme_fails_even_with_no_calls(farm, scheme, cause):
    with pytest.raises(BadInput, match=cause):
        FUNCTION.batch(farm.context, [], scheme=farm.term(scheme), k=1)


def test_without_an_encoder_examples_come_from_the_vocabulary(offline_farm):
    assert [offline_farm.classify(thing) for thing in ("brown_rice", "fuel", "river")] == [
        ["Food"],
        ["Energy"],
        ["Water"],
    ]


def scores(farm, things, scheme=":groups"):
    return FUNCTION.batch(farm.context, list(map(farm.term, things)), scheme=farm.term(scheme), k=9)


def test_scores_are_probabilities_that_do_not_depend_on_the_batch(farm):
    farm.update(GROUPS)
    things = ["CHEESE,COTTAGE,CRMD", "trout", ":maize", "EGG,WHL,RAW", "?!"]
    together = scores(farm, things)
    assert together == [scores(farm, [thing])[0] for thing in things]
    assert [round(sum(answer.score for answer in own), 4) for own in together] == [1, 1, 1, 1, 0]


ATTENDING = """INSERT DATA { :s foodkg:classifyBy foodkg:Attention . :a foodkg:classIn :s . :b foodkg:classIn :s .
    :a foodkg:example "a bag of apples", "the apples were ripe", "some fresh fruit" .
    :b foodkg:example "a bag of wheat", "the rice was ripe", "some fresh cereal" }"""


@pytest.mark.parametrize("trained", ["farm", "offline_farm"])
def test_attention_finds_the_telling_word_and_gives_its_weights(trained, request):
    farm = request.getfixturevalue(trained)
    farm.update(ATTENDING)
    things = ["a bag of pears", "some ripe maize", "?!"]
    assert [farm.classify(thing, ":s") for thing in things] == [[":a"], [":b"], []]
    assert scores(farm, things, ":s") == [scores(farm, [thing], ":s")[0] for thing in things]
    told = evidence(farm.context, list(map(farm.term, things)), farm.term(":s"))
    assert told[0].startswith("attends to “pears” ") and "% (as " in told[0] and not told[2]


def test_attention_names_no_deprecated_concept(farm):
    farm.update(ATTENDING)
    things, scheme = [farm.term("fruits")], farm.term(":s")
    assert "(as Apples" in evidence(farm.context, things, scheme)[0]
    farm.update("INSERT DATA { :apple owl:deprecated true }")
    assert "(as Apples" not in evidence(farm.context, things, scheme)[0]


def test_enrichment_stores_the_attention_as_evidence(starter_copy):
    with foodkg_store.open(starter_copy) as graph:
        graph.update(f'PREFIX : <urn:x:> {ATTENDING} ; INSERT DATA {{ :row a :Row ; rdfs:label "a bag of pears" }}')
        graph.enrich(steps="classes", types="urn:x:Row", schemes="urn:x:s")
        assert graph.query('ASK { GRAPH foodkg:enrichment { ?s ?p ?why FILTER STRSTARTS(?why, "attends to") } }')


def test_enrichment_leaves_out_a_scheme_that_does_not_suit_its_method(starter_copy):
    with foodkg_store.open(starter_copy) as graph:
        unfit = """:t foodkg:classifyBy foodkg:Attention . :c foodkg:classIn :t .
            :u foodkg:classifyBy :magic . :d foodkg:classIn :u . :e foodkg:classIn :v ; rdfs:label "fruit" ."""
        graph.update(f'PREFIX : <urn:x:> INSERT DATA {{ {unfit} :row a :Row ; rdfs:label "pears" }}')
        assert graph.enrich(steps="classes", types="urn:x:Row").statements == {"classes": 1}
        left_out = [remark.split(". ")[0] for remark in graph.remarks if "scheme" in remark]
        assert left_out == ["Left out the scheme <urn:x:t>", "Left out the scheme <urn:x:u>"]


def test_attention_refuses_a_class_with_too_few_examples(farm):
    farm.update(GROUPS + "; INSERT DATA { :groups foodkg:classifyBy foodkg:Attention }")
    with pytest.raises(BadInput, match=r"3 examples or more of each class, and <[^>]*g2> has 2"):
        scores(farm, [])


def test_examples_overrule_names_and_the_vocabulary(farm):
    farm.update("""INSERT DATA { :a foodkg:classIn :s ; rdfs:label "Fruits" ; foodkg:example "plums" .
                                 :b foodkg:classIn :s ; rdfs:label "Cereals" ; foodkg:example "oats" }""")
    assert farm.classify(":apple", ":s") == [":a"]
    farm.update("INSERT DATA { :b foodkg:example :apple }")
    assert farm.classify(":apple", ":s") == [":b"]


def test_a_concept_is_in_the_nearest_class_above_it(farm):
    farm.update("INSERT DATA { :food foodkg:classIn :s . :cereal foodkg:classIn :s }")
    assert [farm.classify(thing, ":s") for thing in (":bread", ":maize", ":c_1234")] == [
        [":food"],
        [":cereal"],
        [":cereal"],
    ]


def test_a_correction_teaches_the_scheme(farm):
    farm.update(GROUPS + '; INSERT DATA { :r1 rdfs:label "TOFU,FIRM" . :r2 rdfs:label "TOFU,SOFT" }')
    other = next(name for name in (":g2", ":g3") if [name] != farm.classify(":r2", ":groups"))
    row = farm.term(":r1")
    decision = Decision(Verdict.ACCEPT, row, CLASS, farm.term(other), farm.term(":groups"))
    take(farm.context, [Action(decision)], lambda one: one)
    farm.update("")
    assert farm.classify(":r2", ":groups") == [other]


def test_a_scheme_is_fitted_again_only_when_its_content_changes(farm, monkeypatch):
    fits, fit = [], ridge.fit
    monkeypatch.setattr(ridge, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    counts = []
    for update in (GROUPS, "INSERT DATA { :x :y :z }", 'INSERT DATA { :food42 skos:prefLabel "kefir" }'):
        farm.update(update)
        farm.classify("milk", ":groups")
        counts.append(len(fits))
    assert counts == [1, 1, 2]


def test_limits_thin_only_the_large_classes_and_refuse_too_many(farm, monkeypatch):
    monkeypatch.setattr(schemes, "MAX_EXAMPLES", 8)
    farm.update(GROUPS + "; INSERT DATA { :g3 foodkg:example " + ", ".join(f'"oats {c}"' for c in "abcdefghij") + " }")
    assert [farm.classify(thing, ":groups") for thing in ("cod", "cheddar", "oats")] == [[":g2"], [":dairy"], [":g3"]]
    monkeypatch.setattr(learned, "MAX_CLASSES", 2)
    with pytest.raises(BadInput, match="classes is too large"):
        farm.classify("cod")


@pytest.mark.parametrize(
    "setting", ["classifyBy :magic", "classifyBy foodkg:Learned, foodkg:MeanSimilarity", 'examplesFrom "ConceptNet"']
)
def test_a_wrong_setting_names_the_choices(farm, setting):
    farm.update(f"{GROUPS}; INSERT DATA {{ :groups foodkg:{setting} }}")
    with pytest.raises(BadInput, match="It must be foodkg:"):
        scores(farm, [])
