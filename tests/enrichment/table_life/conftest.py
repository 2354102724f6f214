import os
import shutil

import pytest

import foodkg_store
from tests.enrichment.table_life.steward import STOCK, Steward
from tests.support import ROOT


def prepared(data):
    with foodkg_store.open(data) as graph:
        (stock := data.with_name("stock.csv")).write_text(STOCK)
        (menu := data.with_name("menu.csv")).write_text("id,dish\n1,Maize\n2,apples\n3,Zorblax\n")
        graph.load(ROOT / "tests/data/farm.ttl", stock)
        graph.load(menu, graph="urn:x:menu")
        graph.train(encoder="none")
        graph.enrich(workers=1)
    return data


@pytest.fixture(scope="module")
def prepared_folder(tmp_path_factory):
    return prepared(tmp_path_factory.mktemp("life") / "data")


@pytest.fixture
def steward(prepared_folder, tmp_path):
    with foodkg_store.open(shutil.copytree(prepared_folder, tmp_path / "data", copy_function=os.link)) as graph:
        yield Steward(graph, tmp_path)
