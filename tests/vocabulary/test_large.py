"""Changes count on the paths that only a large vocabulary takes: approximate indexes, and reading in bulk."""

import pytest

from foodkg_store.functions import link
from foodkg_store.numeric import neighbours
from foodkg_store.vectors import candidates
from foodkg_store.vocabulary import reading
from foodkg_store.vocabulary.search import search_labels
from tests.workshop import EXAMPLE, FARM, Workshop


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "MIN_ROWS", 0)
        patch.setattr(neighbours, "MIN_ROWS_FOR_BATCHES", 0)
        patch.setattr(neighbours, "MAX_SCANNED_ROWS", 0)
        # An index is kept only where it is quicker than a scan.
        patch.setattr(neighbours, "ROWS_PER_CANDIDATE", 0.001)
        return Workshop(tmp_path_factory.mktemp("large"), FARM).train().folder


@pytest.fixture
def large(indexed, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FEW_CONCEPTS", 0)
    monkeypatch.setattr(candidates, "MAX_NEW_CONCEPTS", 1)
    farm = Workshop(indexed, FARM)
    assert len(list(indexed.rglob("trees.annoy"))) == 2
    return farm


def linked(farm, text):
    answers = link.FUNCTION.batch(farm.context, [farm.term(text)], scope=None, k=30)[0]
    return {answer.value.value.replace(EXAMPLE, ":"): answer.score for answer in answers}


def test_a_moved_label_links_to_its_new_concept(large):
    assert next(iter(linked(large, "corn"))) == ":maize"
    large.update('DELETE DATA { :maize skos:altLabel "Corn"@en } ; INSERT DATA { :wheat skos:altLabel "Corn"@en }')
    for text in ("corn", "Corn, raw"):
        scores = linked(large, text)
        assert scores.get(":maize", 0) < link.FUNCTION.threshold < scores[":wheat"]
    assert large.similarity("corn", ":wheat") == 1
    assert large.nearest("corn") == large.nearest(":wheat")


def test_new_labels_are_found_and_a_deleted_concept_is_not(large):
    assert ":triticum" in large.nearest(":wheat", 5)
    large.update(
        "DELETE WHERE { :triticum ?p ?o } ; DELETE WHERE { ?s ?p :triticum } ;"
        'INSERT DATA { :kale a skos:Concept ; skos:prefLabel "Borecole"@en . :river skos:altLabel "Brook"@en }'
    )
    assert [next(iter(linked(large, text))) for text in ("borecole", "brook")] == [":kale", ":river"]
    assert ":triticum" not in {*linked(large, "Triticum"), *large.nearest(":wheat", 30)}
    found = {prefix: [hit.label for hit in search_labels(large.context, prefix)] for prefix in ("tritic", "borec")}
    assert found == {"tritic": [], "borec": ["Borecole"]}
