import csv
import io
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import foodkg_store
from foodkg_store import Elaborator
from foodkg_store.core.errors import BadInput
from foodkg_store.extras.elaboration.files import read_file
from foodkg_store.files.tables.options import TableOptions
from tests.support import ROOT, foodkg

NAMES = ["cheddar", "Brie", "Gouda", "ricotta", "lemons", "grapefruit", "kumquats", "tangerines"]
AISLES = ["dairy"] * 4 + ["fruit"] * 4


@pytest.fixture(scope="module")
def starter(starter_folder):
    with foodkg_store.open(starter_folder) as graph:
        yield graph


def test_features_are_named_weighted_and_explained(starter):
    cheddar, bread, nothing = starter.elaborate(["CHEESE,CHEDDAR,LOWFAT", "bread", "qqq"], k=50, vectors=True)
    assert [(one.label, one.via) for one in cheddar.features[:2]] == [("cheddar", "linked"), ("cheese", "ancestor")]
    assert cheddar.features[1].reason == "above cheddar"
    assert "bread -[substanceHolonymOf]-> flour" in [one.reason for one in bread.features]
    assert [one.weight for one in bread.features] == sorted((one.weight for one in bread.features), reverse=True)
    assert (np.linalg.norm(cheddar.vector), nothing.features, nothing.vector.any()) == (pytest.approx(1), [], False)


def test_a_deleted_concept_is_no_feature(starter_copy):
    with foodkg_store.open(starter_copy) as graph:
        cheese = graph.link("cheese")
        graph.update(f"DELETE WHERE {{ <{cheese}> ?p ?o }} ; DELETE WHERE {{ ?s ?p <{cheese}> }}")
        (cheddar,) = graph.elaborate(["cheddar"])
        assert cheddar.features and cheese not in [one.concept for one in cheddar.features]


def test_rows_iris_and_empty_input(starter):
    cheddar = starter.link("cheddar")
    row, given, blank = starter.elaborate([{"name": "Brie", "with": "grapes", "grams": 30}, cheddar, [None, np.nan]])
    assert {"Brie", "grape"} <= {one.label for one in row.features}
    assert (given.features[0].concept, given.features[0].reason) == (cheddar, "given by its IRI")
    assert (blank.features, starter.elaborate([])) == ([], [])
    with pytest.raises(BadInput, match="list of texts"):
        starter.elaborate("Brie")
    with pytest.raises(BadInput, match="does not exist"):
        starter.elaborate(["Brie"], scope="urn:nothing")


def test_the_graph_carries_a_class_to_words_that_were_never_seen(starter_folder):
    pipeline = make_pipeline(Elaborator(starter_folder, blocks=["words", "concepts"]), LinearSVC())
    assert cross_val_score(pipeline, NAMES, AISLES, cv=2).mean() == 1
    assert cross_val_score(make_pipeline(TfidfVectorizer(), LinearSVC()), NAMES, AISLES, cv=2).mean() == 0.5


def test_the_transformer_clones_pickles_and_names_its_columns(starter_folder):
    pipeline = clone(make_pipeline(Elaborator(starter_folder), LinearSVC()))
    with pytest.raises(NotFittedError):
        pipeline[0].transform(NAMES)
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(NAMES, AISLES)))
    assert pipeline.predict(["CAMEMBERT,RIPE", "clementines"]).tolist() == ["dairy", "fruit"]
    names = pipeline[0].get_feature_names_out()
    assert len(set(names)) == pipeline[0].transform(["", "qqq"]).shape[1]
    assert any(name.startswith("concepts: citrus <") for name in names)
    # No two names share a word or a concept, so only their ancestors can tell the class.
    learned, defaults = pipeline[0].weights_, Elaborator(starter_folder).fit(NAMES).weights_
    assert learned["ancestor"] / learned["linked"] > defaults["ancestor"] / defaults["linked"]
    assert learned["words"] < defaults["words"]


def test_quantities_can_be_targets_and_texts_need_not_match(starter_folder):
    fat = [33.1, 27.7, 27.4, 13.0, 0.3, 0.1, 0.9, 0.3]
    assert Elaborator(starter_folder).fit(NAMES, fat).weights_ != Elaborator(starter_folder).fit(NAMES).weights_
    assert Elaborator(starter_folder).fit_transform(["qqq", "", "zzz"], [0, 1, 0]).shape[0] == 3


def test_without_scikit_learn_the_error_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; from foodkg_store import Elaborator"
    assert '".[learn]"' in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_the_command_reads_a_table_and_keeps_text_as_text(starter_folder, tmp_path):
    rows = [*(f"0{at};{name};{aisle}" for at, (name, aisle) in enumerate(zip(NAMES, AISLES, strict=True))), "09;=1+1;"]
    (tmp_path / "foods.csv").write_text("\r\n".join(["code;name;aisle", *rows]), "utf-8-sig")
    words = [tmp_path / "foods.csv", "--id", "code", "--target", "aisle", "-k", 1, "--format", "csv"]
    done = foodkg("elaborate", *words, data=starter_folder)
    found = list(csv.DictReader(io.StringIO(done.stdout.removeprefix("\ufeff"))))
    assert [(row["id"], row["text"]) for row in found[::8]] == [("00", "cheddar"), ("09", "'=1+1")]
    assert "Learned weights: " in done.stderr


def test_the_command_reads_lines(starter_folder):
    words = ["-", "--format", "json", "--vectors", "--match", "mentions"]
    done = foodkg("elaborate", *words, stdin="We had Brie, and grapes.\n\nrice\n", data=starter_folder)
    first, second = map(json.loads, done.stdout.splitlines())
    assert (second["id"], len(first["vector"])) == ("3", len(second["vector"]))
    assert 'mentioned as "Brie"' in [one["reason"] for one in first["features"]]


def test_a_missing_column_is_named(tmp_path):
    (tmp_path / "foods.csv").write_text("code,name\n1,Brie\n")
    with pytest.raises(BadInput, match="--column names the column 'title'"):
        read_file(tmp_path / "foods.csv", ["title"], None, TableOptions())


def test_the_example_in_the_manual(starter_folder):
    code, names = (ROOT / "docs" / "features.md").read_text("utf-8").split("```python")[1].split("```")[0], {}
    exec(code.replace('"foodkg-data"', repr(str(starter_folder))), names)
    assert names["model"].predict(["CAMEMBERT,RIPE", "clementines"]).tolist() == ["dairy", "fruit"]
