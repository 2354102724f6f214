import os

import pytest

from foodkg_store.engine.engine import Engine
from foodkg_store.engine.request import Request
from foodkg_store.engine.results import Formats
from foodkg_store.engine.settings import MEGABYTE, Limits, Settings
from tests.support import TOY_FUNCTIONS


@pytest.mark.parametrize(("model_megabytes", "workers"), [(1, 2), (1000, 1)])
def test_a_worker_that_has_grown_is_replaced_unless_large_models_account_for_it(tmp_path, model_megabytes, workers):
    limits = Limits(memory_megabytes=600)
    with Engine(Settings(tmp_path, limits=limits, function_folders=(TOY_FUNCTIONS,))) as engine:
        engine.folder.create()
        file = tmp_path / "models" / "some" / "version" / "array"
        file.parent.mkdir(parents=True)
        file.touch()
        os.truncate(file, model_megabytes * MEGABYTE)
        request = Request("SELECT (<urn:toy:hoard>(160) AS ?process) {}")
        assert len({engine.query(request, Formats()).data for _ in range(2)}) == workers
