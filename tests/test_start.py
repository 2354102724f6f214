import subprocess
import sys

import pytest

HEAVY = ("numpy", "scipy", "numba", "rdflib")


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("web.app", (*HEAVY, "foodkg_store.api.commands", "foodkg_store.engine.sparql.scanner")),
        ("api.graph", HEAVY),
        ("cli.sparql", (*HEAVY, "flask")),
        ("cli.train", HEAVY),
        ("engine.sparql.evaluation", (*HEAVY, "urllib3")),
        ("vectors.training", ("onnx", "huggingface_hub")),
    ],
)
def test_an_interface_starts_without_the_code_of_its_jobs(module, unwanted):
    code = f"import sys, foodkg_store.{module}; print(*sys.modules)"
    assert set(subprocess.check_output([sys.executable, "-c", code], text=True).split()).isdisjoint(unwanted)
