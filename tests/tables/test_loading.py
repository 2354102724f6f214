import datetime
import gzip
import io

import openpyxl
import pytest

from foodkg_store.core.errors import BadInput
from foodkg_store.enrichment.downloads.table import export_table
from foodkg_store.files.options import LoadOptions
from foodkg_store.loading.preview import preview_table
from foodkg_store.tables.ledger import choose_table, loaded_tables
from tests.support import SHARED_DATA, needs_shared_data

CLEAN = "id,Food Name,price,sold\n01,Crème,1234.5,2024-01-15\n02,Kale,0.25,2024-02-03\n"
RECORDS = [
    '{"id": "01", "foodName": "Crème", "price": 1234.50, "sold": "2024-01-15"}',
    '{"ID": "02", "food_name": "Kale", "price": 2.5e-1, "sold": "2024-02-03"}',
]
SAVED = {
    "a.csv": "\ufeffPrice list;;;\r\n\r\n_ID;FOOD_NAME;Price;Sold\r\n01;Cre\u0300me;1.234,50;15.01.2024\r\n;;;\r\n02; Kale ;0,25;03.02.2024\r\n\r\nSource: our own till\r\n",
    "b.tsv": "id\tfood name\tprice\tsold\n\t\tEUR\t\n01\tCrème\t1,234.5\t1/15/2024\n02\tKale\t.25\t2/3/2024\nTotal\t\t1234.75\t\n",
    "c.txt": "sep=|\nid|Food Name|price|sold\n01|Crème|1234.5|15 Jan 2024\nid|Food Name|price|sold\n02|Kale|0.25|Feb 3, 2024\n",
    "d.csv.gz": gzip.compress(CLEAN.encode()),
    "e.json": f"[{','.join(RECORDS)}]",
    "f.json": f'{{"count": 2, "data": {{"foods": [{",".join(RECORDS)}]}}}}',
    "g.jsonl": "\n\n".join(RECORDS),
    "h.xml": '<l xmlns="urn:l"><f id="01"><FoodName>Crème</FoodName><price>1234.5</price><sold>2024-01-15</sold></f><f id="02" foodName="Kale" price="0.25" sold="2024-02-03"/></l>',
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_graph(new_desk, name):
    clean = new_desk().load(CLEAN, base="urn:x:")
    assert '<urn:x:01> <http://www.w3.org/2000/01/rdf-schema#label> "Crème"' in clean.triples
    assert new_desk().load(SAVED[name], name, base="urn:x:").triples == clean.triples


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("01001|1002", "01001|1002"),
        ("5.0|N/A|7", "5^integer|7^integer"),
        ("1.5|2|trace", "1.5^decimal|2^decimal|trace"),
        ("123456789012345678901234567890", "123456789012345678901234567890^integer"),
        ("0.12345678901234567890123", "0.12345678901234567890123^decimal"),
        ("12E4|13", "12E4|13"),
        ("TRUE|false", "false^boolean|true^boolean"),
        ("2024-01-15 08:30|2024-01-16", "2024-01-15T08:30:00^dateTime|2024-01-16T00:00:00^dateTime"),
        ("NA|Peru", "NA|Peru"),
    ],
)
def test_values_get_their_types_and_nothing_is_altered(desk, cells, values):
    text = "name,v\n" + "".join(f"food {row},{cell}\n" for row, cell in enumerate(cells.split("|")))
    assert desk.load(text).column("v") == values.split("|")
    assert {triple for triple in desk.load("name,w\nother,1\n").triples if ":column:v>" in triple} == set()


@pytest.mark.parametrize(
    ("content", "message", "options", "values"),
    [
        ("name;v\nKale;1.234\n", "'1.234' .line 2.*--decimal", {"decimal": ","}, ["1234^integer"]),
        ("name,v\nKale,01/02/2024\n", "--date-order", {"date_order": "dmy"}, ["2024-02-01^date"]),
        ("name,v\nKale,ok\nCrème,é\n".encode("cp1252"), "Line 3.*--encoding", {"encoding": "cp1252"}, ["ok", "é"]),
        ("Kale,5\nRice,6\n", "--columns", {"columns": "name,v"}, ["5^integer", "6^integer"]),
        ('name,v\nKale,"big\nRice,x\n', "Line 2.*--quote", {"quote": "none"}, ['"big', "x"]),
        ("name;v,w\na;b,c\n", "--separator", {"separator": ";", "rename": "v,w=v"}, ["b,c"]),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(desk, content, message, options, values):
    with pytest.raises(BadInput, match=message):
        desk.load(content)
    assert preview_table(desk.context, desk.folder / "foods.csv", LoadOptions()).option in options
    assert desk.load(content, **options).column("v") == values


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,name\n1,a\n2,b\n1,c\n", "Lines 2 and 4 have the same 'id'"),
        ("a.csv", "id,name\n1,a\n,b\n", "Line 3 has no 'id'"),
        ("a.csv", "id,name\n1,a\n2,b,c\n3,d\n", "Line 3 has 3 cells"),
        ("a.csv", "key,name\n1,a\n", "the columns are 'key', 'name'"),
        ("a.json", '[{"id": 1},\n{"id": }]', "Line 2"),
        ("a.json", '{"a": [{"id": 1}], "b": [{"id": 2}]}', "--records"),
        ("a.xml", "<l><f id='1'/><f id='2'>", "not well-formed"),
        ("a.xlsx", "id,name\n", "no whole xlsx"),
    ],
)
def test_a_fault_is_named(desk, name, content, message):
    with pytest.raises(BadInput, match=message):
        desk.load(content, name, id="id")


@pytest.mark.parametrize(
    "content", [gzip.compress(CLEAN.encode() * 9000)[:-20], gzip.compress(b"a,b\n")], ids=["cut", "empty"]
)
def test_a_fault_names_its_file_once(desk, content):
    with pytest.raises(BadInput) as raised:
        desk.load(content, "cut.csv.gz")
    assert str(raised.value).count("cut.csv") == 1


def test_rows_without_an_id_keep_their_iris_when_moved(new_desk):
    first = new_desk().load("name,kcal\nKale,49\nRice,130\nRice,130\n")
    assert len(first.column("name")) == 3
    assert new_desk().load("name,kcal\nRice,130\nKale,49\nRice,130\n").triples == first.triples


def test_nested_and_repeated_fields_are_kept(desk):
    desk.load('[{"id": 1, "tags": ["a", "b"], "tags": "c", "per": {"kcal": 5}, "parts": [{"g": 1.50}]}]', "a.json")
    assert [desk.column(name) for name in ("tags", "per_kcal", "parts")] == [
        ["a", "b", "c"],
        ["5^integer"],
        ['{"g": 1.50}'],
    ]


def test_a_workbook_is_read_as_it_shows(desk):
    book = openpyxl.Workbook()
    for row in (
        ["id", "name", "group", "v", "day"],
        [1001, "Kale", "Greens", 0.1 + 0.2, datetime.date(2024, 2, 1)],
        [1002, "Chard", None, 1.234],
    ):
        book.active.append(row)
    book.active["A2"].number_format = "00000"
    book.active.merge_cells("C2:C3")
    book.create_sheet("Sums").append(["name", "=1+1"])
    book.save(desk.folder / "a.xlsx")
    with pytest.raises(BadInput, match="--sheet"):
        desk.load(name="a.xlsx")
    with pytest.raises(BadInput, match="B1 has a formula"):
        desk.load(name="a.xlsx", sheet="sums")
    desk.load(name="a.xlsx", sheet="1")
    assert [desk.column(name) for name in ("id", "group", "v", "day")] == [
        ["01001", "1002"],
        ["Greens"] * 2,
        ["0.3^decimal", "1.234^decimal"],
        ["2024-02-01^date"],
    ]


def test_spellings_merge_and_likenesses_are_proposed(desk):
    desk.load(CLEAN).load("id_num,FOODNAME,Price %\n7,Rice,3\n", "more.csv")
    assert (desk.column("food_name"), desk.column("id_num")) == (["Crème", "Kale", "Rice"], ["7"])
    assert any("--rename id_num=id" in remark for remark in desk.remarks)
    desk.load(name="more.csv", rename=["id_num=id"])
    assert (desk.column("id"), desk.column("id_num"), desk.column("price_percent")) == (
        ["01", "02", "7"],
        [],
        ["3^integer"],
    )


def test_a_reload_replaces_only_what_the_table_gave(new_desk):
    own = 'INSERT DATA { <urn:x:02> <urn:foodkg:column:food_name> "Borecole" ; <urn:note> 1 }'
    edited, other = "id,Food Name,price,sold\n01,Cream,1234.5,\n03,Rice,1.5,\n", "id,kcal\n02,49\n"
    desks = [new_desk().load(text, base="urn:x:").load(other, "kcal.csv", base="urn:x:") for text in (CLEAN, edited)]
    for desk in desks:
        desk.store.update(own)
    assert desks[0].load(edited).triples == desks[1].triples


LABEL, PRICE = "<http://www.w3.org/2000/01/rdf-schema#label>", "<urn:foodkg:column:price>"


def replaced(predicate, value):
    return f"DELETE WHERE {{ <urn:x:02> {predicate} ?o }}; INSERT DATA {{ <urn:x:02> {predicate} {value} }}"


def previewed(desk, tmp_path, text):
    (path := tmp_path / "next.csv").write_text(text)
    return preview_table(desk.context, path, LoadOptions(table=loaded_tables(desk.store)[0].name)).changes


@pytest.mark.parametrize(
    ("update", "told"),
    [
        ("DELETE WHERE { <urn:x:02> ?p ?o }", "added 'Kale'"),
        (replaced(LABEL, "'Quince'"), "changed 'Kale': rdfs:label 'Quince' -> 'Kale'"),
        (replaced(PRICE, 7), "changed 'Kale': price '7' -> '0.25'"),
        (replaced("<urn:foodkg:column:id>", "'9'"), "changed 'Kale': id '9' -> '02'"),
        (f"DELETE WHERE {{ <urn:x:02> {PRICE} ?o }}", "changed 'Kale': price '' -> '0.25'"),
        ("DELETE WHERE { <urn:x:02> a ?o }", "changed 'Kale': rdf:type '' -> 'urn:x:Row'"),
    ],
)
def test_a_reload_tells_and_undoes_what_was_changed_in_the_store(desk, tmp_path, update, told):
    own = f"INSERT DATA {{ <urn:x:01> {LABEL} 'Cream' . <urn:x:02> {LABEL} 'Kohl'@de ; <urn:note> 1 }}"
    desk.load(CLEAN, base="urn:x:").store.update(own)
    before = desk.triples
    desk.store.update(f"{update}; {own}")
    changes = previewed(desk, tmp_path, CLEAN)
    assert (list(map(str, changes.examples)), changes.added + changes.changed, changes.removed) == ([told], 1, 0)
    assert desk.load(CLEAN).triples == before


def test_a_row_that_was_written_anew_ends_with_one_name(desk):
    before = desk.load(CLEAN, base="urn:x:").triples
    desk.store.update(f"DELETE WHERE {{ <urn:x:02> ?p ?o }}; INSERT DATA {{ <urn:x:02> {LABEL} 'Quince' }}")
    assert desk.load(CLEAN).triples == before
    assert "Against the loaded version: 0 row(s) added, 1 changed, 0 removed." in desk.remarks


def labels(desk):
    query = f"SELECT ?name {{ <urn:x:02> {LABEL} ?name }} ORDER BY STR(?name)"
    return [str(name) for (name,) in desk.store.query(query)]


@pytest.mark.parametrize(
    ("own", "newer", "names"),
    [
        ("'Borecole'@en", CLEAN, ['"Kale"']),
        ("'Kale'@en", CLEAN, ['"Kale"@en']),
        ("'Kale'@en", CLEAN.replace("0.25", "0.5"), ['"Kale"@en']),
        ("'Kale'@en", CLEAN.replace("Kale", "Chard"), ['"Chard"']),
        ("'Chard'@en", CLEAN.replace("Kale", "Chard"), ['"Chard"@en']),
        ("'Kale'@en, 'Kohl'@de", CLEAN, ['"Kale"@en', '"Kohl"@de']),
        ("'Kale'@en, 'Kohl'@de", CLEAN.replace("Kale", "Chard"), ['"Chard"', '"Kohl"@de']),
    ],
)
def test_a_label_that_was_replaced_by_one_with_a_language_leaves_one_name(desk, own, newer, names):
    desk.load(CLEAN, base="urn:x:").store.update(replaced(LABEL, own))
    assert labels(desk.load(newer)) == labels(desk.load(newer)) == names


@pytest.mark.parametrize(
    ("own", "name"), [("'Borecole'@en", '"Chard"'), ("'Borecole'", '"Chard"'), ("'Kale'@en", '"Chard"@en')]
)
def test_a_corrected_name_takes_the_place_of_a_replaced_label(desk, own, name):
    desk.load(CLEAN, base="urn:x:").store.update(replaced(LABEL, own))
    export_table(desk.context, file := io.BytesIO(), choose_table(desk.store, None), "csv")
    assert labels(desk.load(file.getvalue().replace(b"Kale", b"Chard", 1), "corrected.csv")) == [name]


@pytest.mark.parametrize(
    "update", [replaced(PRICE, 8), replaced(LABEL, "'Kohl'@de"), "DELETE WHERE { <urn:x:01> ?p ?o }"]
)
def test_an_edit_after_the_preview_is_not_overwritten(desk, update):
    def version():
        return preview_table(desk.context, desk.folder / "foods.csv", LoadOptions()).version

    before = desk.load(CLEAN, base="urn:x:").triples
    desk.store.update(replaced(PRICE, 7))
    seen = version()
    desk.store.update(update)
    with pytest.raises(BadInput, match="has changed since the preview"):
        desk.load(if_version=seen)
    assert desk.load(if_version=version()).triples == before


def test_emptying_the_graph_minds_the_version_too(desk):
    def version():
        return preview_table(desk.context, desk.folder / "foods.csv", LoadOptions(graph="urn:x:g")).version

    desk.load(CLEAN, graph="urn:x:g")
    seen = version()
    desk.load(CLEAN.replace("0.25", "9"), graph="urn:x:g")
    with pytest.raises(BadInput, match="has changed since the preview"):
        desk.load(CLEAN, graph="urn:x:g", replace=True, if_version=seen)
    assert "0.25^decimal" in desk.load(graph="urn:x:g", replace=True, if_version=version()).column("price")


def test_a_change_made_in_both_the_store_and_the_file_is_none(desk, tmp_path):
    desk.load(CLEAN, base="urn:x:").store.update(f"{replaced(PRICE, 7)}; DELETE WHERE {{ <urn:x:01> ?p ?o }}")
    newer = "id,Food Name,price,sold\n02,Kale,7,2024-02-03\n"
    assert str(previewed(desk, tmp_path, newer)) == "0 row(s) added, 0 changed, 0 removed"
    assert desk.load(newer).column("price") == ["7^integer"]


def test_no_value_passes_for_an_edit_because_the_store_respells_it(desk, tmp_path):
    text = (
        "id,name,a,b,c,d\nP1,Kale,-0.0,2024-01-15T08:30:00+00:00,+5,TRUE\n"
        "P2,,1.50e-30,2024-01-15T08:30:00.500-00:00,-0,false\nP3,Rice,.10,2024-01-15T08:30:00.000+01:00,1e25,true\n"
    )
    assert previewed(desk.load(text), tmp_path, text).examples == []


def test_two_tables_with_one_file_name_are_both_kept(desk):
    desk.load(CLEAN, "a/foods.csv").load("id,Food Name\n01,Rice\n", "b/foods.csv").load(CLEAN, "moved/foods.csv")
    assert [table.name for table in loaded_tables(desk.store)] == ["foods", "foods-2"]
    with pytest.raises(BadInput, match="--table foods to replace"):
        desk.load(CLEAN.replace("0.25", "9"), "c/foods.csv")
    assert desk.load(name="c/foods.csv", table="foods").column("price") == ["1234.5^decimal", "9^decimal"]
    assert desk.column("food_name") == ["Crème", "Kale", "Rice"]


def test_dropping_a_graph_leaves_no_copy_of_its_cells(desk):
    desk.load(CLEAN, graph="urn:g").store.update("DROP GRAPH <urn:g>")
    assert loaded_tables(desk.store) == []
    assert not any(cell in str(quad) for quad in desk.store for cell in ("Kale", "1234.5"))


@needs_shared_data
def test_usda_files_load_with_flags(desk):
    content = (SHARED_DATA / "usda/FOOD_DES.txt.gz").read_bytes()
    desk.load(content, "FOOD_DES.txt.gz", separator="^", quote="~", encoding="cp1252", columns="ndb_no,group,name")
    assert len(desk.column("name")) == 8789
    assert (desk.column("ndb_no")[0], desk.column("group")[0]) == ("01001", "0100")


def test_a_sparse_last_row_is_no_note(desk):
    assert desk.load("name,kcal\nKale,49\nRye,338\n\nBrown rice,\n").column("name") == ["Brown rice", "Kale", "Rye"]
