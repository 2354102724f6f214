import shutil

import pytest

import foodkg_store
from foodkg_store.core.model_files import saving
from foodkg_store.core.versions import Versions


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def graph(data):
    with foodkg_store.open(data) as opened:
        yield opened


@pytest.fixture(scope="session")
def labels_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    file = folder / "labels.nt"
    file.write_text("".join(f'<urn:food:{n}> <urn:label> "the long label of food number {n}" .\n' for n in range(2000)))
    with foodkg_store.open(folder / "data") as graph:
        graph.load(file)
    with saving(Versions(folder / "data" / "models" / "toy"), {}, "") as writer:
        writer.json("value", list(range(100)))
    return folder / "data"


@pytest.fixture
def filled(graph, data, labels_folder):
    """A store of 2,000 labels, and a model."""
    shutil.copytree(labels_folder, data)
    return graph
