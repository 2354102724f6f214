"""What a later run of `enrich` keeps, and what it computes anew."""

from foodkg_store.core.progress import Progress
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.enrichment.options import EnrichOptions
from foodkg_store.enrichment.run.coordinator import enrich
from tests.enrichment.table_life.steward import ROW, STOCK
from tests.support import EX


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
