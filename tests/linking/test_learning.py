"""Decisions teach the linker at once, through the Python interface and a real data folder."""

import pytest

import foodkg_store
from tests.workshop import EXAMPLE, HEADER

GROUPS = {"cured": "Cured meat products", "fresh": "Fresh meat", "cheese": "Cheese", "bread": "Bread", "ham": "Ham"}
KINDS = ["smoked", "boiled", "honey", "country", "roast", "glazed"]
DELI, UNDECIDED = [f"deli counter, {kind} ham" for kind in KINDS], "deli counter, peppered ham"
# Little or no evidence speaks for these.
CORRECTIONS = {"Scones": "bread", "Veal chop": "fresh", "Brawn": "cured", "Quark": "cheese", "Gammon": "cured"}
NAMES = [*DELI, UNDECIDED, *CORRECTIONS, "Goat cheese", "Rye bread", "Wensleydale"]
SCORES = "SELECT ?n ?c ?s {{ VALUES ?n {{ {} }} (?c ?s) foodkg:link (?n 5) }} ORDER BY ?n ?c"


@pytest.fixture(scope="module")
def kg(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    concepts = "".join(f':{key} a skos:Concept ; skos:prefLabel "{label}"@en .' for key, label in GROUPS.items())
    (folder / "groups.ttl").write_text(HEADER + concepts)
    (folder / "shop.csv").write_text("id,name\n" + "".join(f'{at},"{name}"\n' for at, name in enumerate(NAMES)))
    with foodkg_store.open(folder / "data") as graph:
        graph.load(folder / "groups.ttl")
        graph.train(threads=1)
        graph.load(folder / "shop.csv", id="id", label="name")
        yield graph


def row(kg, name):
    (found,) = kg.query(
        f'SELECT ?row {{ {{ ?row ?p ?name }} UNION {{ GRAPH ?g {{ ?row rdfs:label ?name }} }} FILTER(STR(?name) = "{name}") }} LIMIT 1'
    )
    return found["row"]


def scores(kg):
    return kg.query(SCORES.format(" ".join(f'"{name}"' for name in NAMES)))


def test_one_rejection_leaves_unlike_names_as_they_were(kg):
    def best():
        return [kg.link(name, k=1)[0][1] for name in ("Goat cheese", *DELI)]

    before = best()
    kg.reject(row(kg, "Rye bread"), EXAMPLE + "bread")
    after = best()
    kg.withdraw(row(kg, "Rye bread"))
    assert after == pytest.approx(before, abs=0.05)


def test_corrections_leave_other_links_no_less_sure(kg):
    def best():
        return dict(kg.link(name, k=1)[0] for name in ("Ham, sliced", "White bread, sliced", "Cheese, grated"))

    before = best()
    for name, concept in CORRECTIONS.items():
        kg.accept(row(kg, name), EXAMPLE + concept)
    after = best()
    for name in CORRECTIONS:
        kg.withdraw(row(kg, name))
    assert [concept for concept, score in before.items() if after[concept] < score - 0.05] == []


def test_a_convention_grows_with_each_decision_and_one_is_not_enough(kg):
    found = []
    for name in DELI:
        kg.accept(row(kg, name), EXAMPLE + "cured")
        found.append(dict(kg.link(UNDECIDED, k=5)))
    for name in DELI:
        kg.withdraw(row(kg, name))
    assert [max(one, key=one.get) for one in (found[0], found[-1])] == [EXAMPLE + "ham", EXAMPLE + "cured"]
    growing = [one[EXAMPLE + "cured"] for one in found]
    assert growing == sorted(growing)


def test_decisions_teach_at_once_and_leave_no_trace_when_withdrawn(kg):
    before = scores(kg)
    assert (kg.link(UNDECIDED), kg.link("Wensleydale")) != (EXAMPLE + "cured", EXAMPLE + "cheese")
    kg.accept(row(kg, "Wensleydale"), EXAMPLE + "cheese")
    assert kg.link("WENSLEYDALE") == EXAMPLE + "cheese"
    kg.reject(row(kg, "Rye bread"), EXAMPLE + "bread")
    assert ("Rye bread", EXAMPLE + "bread") not in [(one["n"], one["c"]) for one in scores(kg)]
    for name in DELI:
        kg.accept(row(kg, name), EXAMPLE + "cured")
    assert kg.link(UNDECIDED) == EXAMPLE + "cured"

    kg.enrich(steps="links", workers=1)
    assert kg.query(f"ASK {{ GRAPH foodkg:enrichment {{ <{row(kg, UNDECIDED)}> skos:closeMatch <{EXAMPLE}cured> }} }}")
    alone = [one for name in sorted(NAMES) for one in kg.query(SCORES.format(f'"{name}"').replace("n 5", "n 6"))]
    assert alone == scores(kg)

    for name in [*DELI, "Wensleydale", "Rye bread"]:
        kg.withdraw(row(kg, name))
    assert scores(kg) == before
