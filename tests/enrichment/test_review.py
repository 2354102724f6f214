"""Export, correct, and load back, on a vocabulary that is really trained and a table that is really enriched."""

import csv
import io
import shutil
from datetime import datetime

import openpyxl
import pytest

import foodkg_store
from foodkg_store.core.errors import BadInput
from foodkg_store.enrichment.downloads.table import export_table
from foodkg_store.tables.ledger import choose_table
from tests.support import EX, ROOT, foodkg

AWKWARD = [
    ["id", "name", "price", "=note"],
    ["09", "=SUM(A1)", "69.40", "'=quoted"],
    ["01001", "<r>x</r> ", "n/a", "<r>a & b</r>"],
    ["3", "Crème\n\x01_x0041_", "1234567890123456789", "@home"],
]
DECISIONS = "SELECT ?s ?verdict ?o { GRAPH foodkg:decisions { ?d rdf:subject ?s ; foodkg:verdict ?verdict OPTIONAL { ?d rdf:object ?o } } }"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def exported(desk, table_format):
    output = io.BytesIO()
    export_table(desk.context, output, choose_table(desk.store, None), table_format)
    return output.getvalue()


@pytest.mark.parametrize("table_format", ["csv", "tsv", "xlsx"])
def test_text_survives_the_round_trip(new_desk, table_format):
    desk = new_desk().load(as_csv(AWKWARD))
    content, before = exported(desk, table_format), set(desk.store)
    assert new_desk().load(content, f"foods.{table_format}", corrections=False).triples == desk.triples
    assert set(desk.load(content, f"out.{table_format}").store) == before


def test_an_export_has_the_cells_as_they_were_and_no_formula(desk):
    desk.load(as_csv(AWKWARD))
    rows = [row[:4] for row in csv.reader(io.StringIO(exported(desk, "csv").decode("utf-8-sig")))]
    assert rows[1:3] == [["09", "'=SUM(A1)", "69.40", "''=quoted"], AWKWARD[2]]
    sheet = openpyxl.load_workbook(io.BytesIO(exported(desk, "xlsx"))).active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("B2", "C2", "A3", "C4")] == [
        ("=SUM(A1)", "s"),
        (69.4, "n"),
        ("01001", "s"),
        ("1234567890123456789", "s"),
    ]


def test_a_workbook_has_typed_cells_under_frozen_headers(desk):
    desk.load(
        "id,name,made,seen,fresh,kcal\n1,a & b,2024-01-15,2024-01-15T08:30:01,true,1.50\n2,c,1899-01-01,,false,\n"
    )
    content = exported(desk, "xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [row[:6] for row in sheet.values][1:] == [
        ("1", "a & b", datetime(2024, 1, 15), datetime(2024, 1, 15, 8, 30, 1), True, 1.5),
        ("2", "c", "1899-01-01", None, False, None),
    ]
    assert [cell.number_format for cell in sheet[2][1:6]] == [
        "@",
        "yyyy-mm-dd",
        "yyyy-mm-dd hh:mm:ss",
        "General",
        "0.00",
    ]
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")
    assert openpyxl.load_workbook(io.BytesIO(content), read_only=True).active.max_row == 3


@pytest.fixture(scope="module")
def enriched_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "foods.csv").write_text("id,name\n1,Maize\n2,Bread\n3,Apples\n4,Pears\n5,Rain\n6,Wheats\n")
    with foodkg_store.open(folder / "data") as graph:
        graph.load(ROOT / "tests/data/farm.ttl", folder / "foods.csv")
        graph.train()
        graph.enrich(steps=("links", "classes"))
        graph.export(folder / "review.csv")
    return folder


@pytest.fixture
def review(enriched_folder, tmp_path):
    shutil.copytree(enriched_folder / "data", tmp_path / "data")
    with foodkg_store.open(tmp_path / "data") as graph:

        def load(edits):
            rows = list(csv.DictReader(io.StringIO((enriched_folder / "review.csv").read_text("utf-8-sig"))))
            rows = [row | edits.get(row["id"], {}) for row in reversed(rows)]
            (tmp_path / "edited.csv").write_text(as_csv([rows[0], *(row.values() for row in rows)]))
            graph.load(tmp_path / "edited.csv")
            return {
                tuple(str(row.get(name)).replace(EX, "").split(":")[-1].rstrip(">") for name in ("s", "verdict", "o"))
                for row in graph.query(DECISIONS)
            }

        yield load


def test_corrections_become_decisions_and_show_in_sssom(review, tmp_path):
    load = review
    assert load({}) == set()
    edits = {
        "1": {"foodkg_concept": "brown RICE"},
        "2": {"foodkg_concept_iri": f"{EX}wheat"},
        "3": {"foodkg_concept": ""},
        "4": {"foodkg_concept_decision": "Accept", "foodkg_class": "energy"},
        "5": {"foodkg_concept_status": "rejected"},
    }
    decided = {
        ("1", "Accepted", "rice"),
        ("2", "Accepted", "wheat"),
        ("3", "Rejected", "None"),
        ("4", "Accepted", "pear"),
        ("4", "Accepted", "Energy"),
        ("5", "Rejected", "rain"),
    }
    assert load(edits) == decided
    # The store has moved on, and the untouched export still says nothing.
    assert load({}) == decided
    lines = foodkg("export", "--format", "sssom", data=tmp_path / "data").stdout.splitlines()
    assert '#  "foods": "urn:table:foods:"' in lines
    rows = csv.DictReader([line for line in lines if line[0] != "#"], delimiter="\t")
    mappings = {
        (row["subject_id"], row["predicate_modifier"], row["object_label"], row["mapping_justification"])
        for row in rows
    }
    assert mappings >= {
        ("foods:1", "", "Brown rice", "semapv:ManualMappingCuration"),
        ("foods:5", "Not", "Rain", "semapv:ManualMappingCuration"),
        ("foods:6", "", "Wheats", "semapv:CompositeMatching"),
    }


def test_unclear_corrections_are_all_named_and_none_is_loaded(review):
    load = review
    edits = {
        "1": {"foodkg_concept": "Rain", "foodkg_concept_iri": f"{EX}pear"},
        "2": {"foodkg_concept": "Quinoa"},
        "3": {"foodkg_concept_decision": "maybe"},
        "4": {"foodkg_concept": "Maize"},
    }
    with pytest.raises(BadInput, match=r"(?s)3 correction.*'maybe'.*line 6.*'Quinoa'.*different things"):
        load(edits)
    assert load({}) == set()
