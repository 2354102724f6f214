import json
import shutil

import numpy as np
import pytest

import foodkg_store
from foodkg_store.core.deferred import resolved
from foodkg_store.core.errors import BadInput, NotTrained
from foodkg_store.core.progress import listening
from foodkg_store.core.terms import iri
from foodkg_store.functions import BUILT_IN
from foodkg_store.prediction.facts import read_facts
from foodkg_store.prediction.learners.predictor import EMBEDDING
from foodkg_store.prediction.link_model import asking
from foodkg_store.prediction.model import LINKS, RELATION_THRESHOLD
from foodkg_store.prediction.reasons import list_rules, reasons
from foodkg_store.prediction.settings import LinkSettings, RelationSettings
from foodkg_store.prediction.suggestions import suggestions
from tests.support import foodkg

plausibility, predict, predict_subject, relation = (
    resolved(BUILT_IN[f"urn:foodkg:{name}"]).batch for name in ("plausibility", "predict", "predictSubject", "relation")
)


def test_a_missing_fact_is_predicted_from_either_end_with_its_rule(market):
    # The enrichment graph holds this fact, and does not count.
    (best, score), *others = market.ranked(predict, ":red_apple", ":comesFrom", k=5)
    assert best == ":land0"
    assert 0.5 < score <= 1 - sum(score for _, score in others) + 1e-6
    assert market.names(predict_subject, ":comesFrom", ":land0") == [":red_apple"]
    why = market.call(reasons, ":red_apple", ":comesFrom", ":land0")
    assert why.startswith(
        "red apple is grown at farm redton, and farm redton is located in land0 (a rule that holds in 9"
    )
    (found,) = market.call(suggestions, ":red_apple")
    assert (found.predicate, found.object, found.evidence) == (market.term(":comesFrom"), market.term(":land0"), why)


def test_a_label_alone_is_enough(market):
    assert market.names(predict, ":red_bean", "skos:broader") == [":bean"]
    assert market.names(predict, "Spotted Mangoes", "skos:broader") == [":mango"]
    assert market.names(relation, "spotted mango", ":mango") == ["skos:broader"]
    assert market.names(relation, ":mango", "spotted mango") == ["skos:narrower"]
    right, wrong = (market.call(plausibility, "spotted mango", "skos:broader", end) for end in (":mango", ":onion"))
    assert right > 0.5 > wrong
    assert market.call(plausibility, ":mango", "skos:narrower", "spotted mango") == right


def test_a_resource_added_since_training_counts_with_its_label_and_facts(market):
    market.update('INSERT DATA { :c123 rdfs:label "spotted yam" . :farm4 :grows :c123 }')
    assert market.names(predict, ":c123", "skos:broader") == [":yam"]
    assert market.names(predict, ":c123", ":comesFrom") == [":land1"]


def test_what_is_stored_now_is_left_out(market):
    assert ":mango" not in market.names(predict, ":red_mango", "skos:broader", k=1000)
    assert ":mango" not in market.names(predict, "Red mango", "skos:broader", k=1000)
    market.update("INSERT DATA { GRAPH :more { :bean skos:narrower :red_bean } }")
    assert ":bean" not in market.names(predict, ":red_bean", "skos:broader", k=1000)
    market.update("DELETE DATA { :red_mango skos:broader :mango }")
    assert market.names(predict, ":red_mango", "skos:broader") == [":mango"]
    market.update("INSERT DATA { :mango owl:deprecated true }")
    assert ":mango" not in market.names(predict, ":red_mango", "skos:broader", k=1000)


def test_the_first_answers_depend_on_neither_k_nor_the_batch(market):
    things = [market.term(name) for name in (":red_bean", "spotted yam", ":nothing123", ":red_bean", ":land0")]
    together = predict(market.context, things, [market.term("skos:broader")] * 5, 20)
    for thing, answers in zip(things, together, strict=True):
        alone = market.call(predict, thing, "skos:broader", k=2)
        assert [answer.value for answer in alone] == [answer.value for answer in answers[:2]]
        assert [answer.score for answer in alone] == pytest.approx([answer.score for answer in answers[:2]], abs=1e-4)
    assert predict(market.context, [], [], 1) == relation(market.context, [], [], 1) == []
    assert plausibility(market.context, [], [], []) == suggestions(market.context, []) == []


def test_a_wrong_fact_that_was_trained_on_is_the_least_plausible(market):
    stored = list(market.store.quads_for_pattern(None, market.term("skos:broader"), None))
    chances = plausibility(market.context, *zip(*((q.subject, q.predicate, q.object) for q in stored), strict=True))
    assert stored[chances.index(min(chances))].subject == market.term(":wild_apple")
    assert min(chances) < 0.5 < sorted(chances)[5]


def test_relation_names_real_predicates_and_none_for_strangers(market):
    assert market.names(relation, ":red_apple", ":land0") == [":comesFrom"]
    assert market.ranked(relation, ":farm0", ":red_apple") == [(":grows", 1)]
    named = market.ranked(relation, ":late_yam", ":giant_onion", k=100)
    assert len(named) == 6
    assert named[0][1] < RELATION_THRESHOLD


def test_a_new_term_does_not_belong_under_just_any_class(complete_folder):
    with foodkg_store.open(complete_folder) as kg:
        assert kg.relation(["democracy", "carpet", "pearl", "carpet"], ["milk", "carp", "pear", "hammer"]) == [None] * 4
        assert kg.relation(["cheese grater", "wine"], ["cheese", "wine rack"]) == [None] * 2
        assert set(kg.relation(["smoked cheddar", "pinot gris"], ["cheese", "wine"])) == {iri("skos:broader").value}


def test_unknown_things_and_bad_predicates(market):
    assert market.ranked(predict, ":c_12345", "skos:broader") == market.ranked(predict, ":bean", ":invented") == []
    assert market.ranked(relation, "", ":bean") == market.ranked(relation, "bean", ":bean") == []
    assert market.call(plausibility, "%", "skos:broader", ":bean") is None
    assert market.call(plausibility, ":bean", "skos:broader", ":bean") == 0
    with pytest.raises(BadInput, match="A predicate is an IRI"):
        market.call(predict, ":bean", "broader", k=1)


def test_the_report_and_the_rules(trained_market):
    for report, figure in ((trained_market.links, "mrr"), (trained_market.relations, "f1")):
        assert report["predicates"] == {"distinct": 4, "with_an_inverse": 2, "symmetric": 0}
        assert report["by_predicate"]["comesFrom"]["facts"] == 143
        assert report["by_predicate"]["comesFrom"][figure] > 0.9
    # Nothing but the land tells where a sort grows, so a high figure would mean that its inverse leaked.
    assert trained_market.links["by_predicate"]["grownAt / grows"]["mrr"] < 0.9
    rules = {rule[:3] for rule in list_rules(trained_market.context, least=0.9)}
    assert {("comesFrom", "composed", "grownAt/locatedIn"), ("grows", "inverse", "^grownAt")} <= rules
    with pytest.raises(BadInput, match="no predicate 'x'"):
        list_rules(trained_market.context, "x")


def test_a_named_embedding_answers_alone_but_never_judges_what_it_was_trained_on(graph_of):
    market = graph_of().trained({"model": "ComplEx", "dimensions": 16, "epochs": 60}, {"model": "stm"})
    assert (market.links["embedding"], market.relations["evidence"]) == ("complex", "labels")
    assert ":land0" in market.names(predict, ":red_apple", ":comesFrom", k=3)
    assert market.names(predict, "spotted yam", "skos:broader") == [":yam"]
    assert market.call(plausibility, ":wild_apple", "skos:broader", ":walnut") < 0.5
    right, wrong = (market.call(plausibility, ":red_apple", ":comesFrom", end) for end in (":land0", ":bean"))
    assert right > wrong


def test_minerva_walks_to_the_answer_and_gives_its_walk(graph_of):
    market = graph_of().trained({"model": "minerva", "epochs": 10}, {"model": "stm"})
    assert market.links["embedding"] == "minerva" and market.links["by_predicate"]["comesFrom"]["mrr"] > 0.8
    assert market.names(predict, ":red_apple", ":comesFrom") == [":land0"]
    why = market.call(reasons, ":red_apple", ":comesFrom", ":land0")
    assert why.startswith("red apple is grown at farm redton") and " land0 (a walk that the agent takes" in why
    assert market.names(predict, "spotted yam", "skos:broader") == [":yam"]
    right, wrong = (market.call(plausibility, ":red_apple", ":comesFrom", end) for end in (":land0", ":bean"))
    assert right > wrong


def test_minerva_does_not_scale_up_its_stray_walks_where_the_answer_is_known(graph_of):
    market = graph_of().trained({"model": "minerva", "epochs": 2}, {"model": "stm"})
    model = market.context.model(LINKS)
    bean, _ = model.entities.things(market.context, [market.term(":red_mango")], whole=True)
    scored = model.predictor.scored(asking(bean, model.entities.relations_of([market.term("skos:broader")])))
    assert 0 < np.exp(scored.scores[scored.candidates >= 0, EMBEDDING]).sum() < 0.9


def test_minerva_keeps_to_the_range_of_a_predicate_on_a_tiny_graph(graph_of):
    kitchen = graph_of("""
        :soup a :Dish ; :contains :leek, :salt . :stew a :Dish ; :contains :leek, :beef .
        :pie a :Dish ; :contains :beef . :ann :ordered :soup, :stew . :bo :ordered :stew, :pie .
        :leek :from :farm . :beef :from :farm .
    """).trained({"model": "minerva"}, {"model": "stm"})
    assert {":leek"} <= set(kitchen.names(predict, ":pie", ":contains", k=20)) <= {":leek", ":salt"}
    assert kitchen.names(predict, ":ann", ":ordered", k=20) == [":pie"]


@pytest.mark.parametrize("trig", [":a :p :b .", ":a :p :b . :c :p :b . :b :p :d ."])
def test_minerva_refuses_a_graph_with_no_path_to_learn_from(graph_of, trig):
    with pytest.raises(BadInput, match="too small, or a tree"):
        graph_of(trig).trained({"model": "minerva"})


@pytest.mark.parametrize("trig", [":a :p :b .", ":a :p :b . :c :p :d .", ":c100 :p :c101, :c102 . :c102 :q :c100 ."])
@pytest.mark.parametrize("model", ["default", "distmult"])
def test_a_tiny_graph_trains_and_says_so(graph_of, trig, model):
    remarks = []
    with listening(remarks.append):
        tiny = graph_of(trig).trained({"model": model, "epochs": 2})
    assert any("too small to split" in remark for remark in remarks if isinstance(remark, str))
    assert "too small" in tiny.links["held_out"]
    a, p, b = trig.replace(",", "").split()[:3]
    assert tiny.names(relation, a, b) == [p]
    assert 0 < tiny.call(plausibility, a, p, b) < 1
    assert b not in tiny.names(predict, a, p, k=10)


def test_only_the_users_facts_about_things_are_read(graph_of):
    facts = read_facts(
        graph_of("""
        :a a skos:Concept, :Food ; skos:inScheme :s ; :p :old, :a, "text", [] ; :note :label . :lone a owl:Class .
        :label skosxl:literalForm "a" . :old owl:deprecated true . :p owl:inverseOf :q . GRAPH :g { :b :q :a }
        :b rdfs:subClassOf [ owl:onProperty :r ; owl:someValuesFrom :a ] . GRAPH foodkg:enrichment { :a :r :z }
        """).store
    )
    names = [name.rpartition("/")[2] for name in facts.iris]
    told = {(names[s], facts.predicates[p][-4:].rpartition("/")[2], names[o]) for s, p, o in facts.stored}
    assert told == {("a", "type", "Food"), ("b", "q", "a"), ("b", "r", "a")}
    assert names == ["Food", "a", "b", "lone"]


def test_bad_settings_and_missing_models(graph_of):
    for make, given in (
        (LinkSettings, {"model": "x"}),
        (LinkSettings, {"epochs": 0}),
        (RelationSettings, {"seed": -1}),
    ):
        with pytest.raises(BadInput):
            make(**given)
    with pytest.raises(BadInput, match="no facts"):
        graph_of(':a rdfs:label "a" .').trained()
    with pytest.raises(NotTrained, match="foodkg train links"):
        graph_of().call(predict, ":bean", "skos:broader", k=1)


def test_texts_are_refused_once_the_encoder_is_another(graph_of, farm_folder, farm):
    own = graph_of("")
    shutil.copytree(farm_folder / "models", own.folder / "models")
    own.store.extend(farm.store)
    assert own.trained().names(predict, "oats", "skos:broader") == [":cereal"]
    assert LINKS.fingerprint(own.context, None) == own.context.models.saved(LINKS).fingerprint
    assert own.train(encoder_bits=32).names(predict, "oats", "skos:broader") == [":cereal"]
    with pytest.raises(NotTrained, match="another encoder"):
        own.train(encoder="none").call(predict, "oats", "skos:broader", k=1)
    assert own.trained().names(predict, "wild cereals", "skos:broader")


def test_the_commands(complete_folder):
    listed = json.loads(foodkg("rules", "broader", "--format", "json", data=complete_folder).stdout)
    assert (listed[0]["kind"], listed[0]["path"], listed[0]["confidence"]) == ("inverse", "^skos:narrower", 1)
    assert "skos:broader / skos:narrower: facts 8," in foodkg("status", data=complete_folder).stdout
