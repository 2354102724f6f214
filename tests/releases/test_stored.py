"""What a release stored opens, whole, in this one."""

import json
import tarfile
from pathlib import Path
from unittest.mock import ANY

import pytest

import foodkg_store
from tests.releases.sample import answers, documents
from tests.support import foodkg


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "sample", json.loads((tmp_path / "expected.json").read_text())


def test_it_gives_the_same_data_and_answers(stored, tmp_path):
    folder, expected = stored
    with foodkg_store.open(folder) as graph:
        for name, found in answers(graph).items():
            ((answer, score),) = expected["answers"][name]
            # The linker's weights belong to the release, and not to the folder.
            assert found == [[answer, ANY if name == "link" else pytest.approx(score, abs=1e-3)]], name
    assert documents(folder, tmp_path) | {"answers": expected["answers"]} == expected


def test_its_backup_is_restored_and_work_goes_on(stored, tmp_path):
    foodkg("restore", stored[0], data=tmp_path / "data")
    with foodkg_store.open(tmp_path / "data") as graph:
        graph.train(encoder="none")
        graph.enrich(steps="links")
        assert graph.query("ASK { GRAPH foodkg:enrichment { <urn:table:canteen:001> skos:closeMatch ?decided } }")
