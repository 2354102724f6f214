"""Tables as their publishers make them. composition.xls and .ods are composition.xlsx, saved by LibreOffice."""

import datetime
import gzip
import io
import json
import re
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from foodkg_store.core.errors import BadInput, NotAcceptable, TooLarge, UnsupportedFormat
from foodkg_store.enrichment.downloads.table import export_table
from foodkg_store.files.tables.native import cell_text
from foodkg_store.files.tables.writers import Typed, write_workbook
from foodkg_store.tables.ledger import loaded_tables
from foodkg_store.tables.reading_back import own_cells
from tests.support import ROOT

FILES = ROOT / "tests" / "data" / "tables"


def load(desk, source, **options):
    """`source` is a file's name, or the text of a CSV or JSON file."""
    if "\n" in source or source[0] in "[{":
        return desk.load(source, "foods.json" if source[0] in "[{" else "foods.csv", **options)
    return desk.load((FILES / source).read_bytes(), source, **options)


def cells(desk):
    [table] = loaded_tables(desk.store)
    return [row for _, row in own_cells(desk.store, table)]


def column(desk, name):
    """In the rows' order, with text in quotes."""
    [table] = loaded_tables(desk.store)
    place = (
        table.label_column
        if name == "LABEL"
        else [one.property.rpartition(":")[2] for one in table.columns].index(name)
    )
    stored = {value.partition("^")[0] for value in desk.column(table.columns[place].property.rpartition(":")[2])}
    found = []
    for cell in (row[place] for row in cells(desk)):
        text = cell.rstrip("ᵃᵇ,¹ ") if isinstance(cell, str) else cell.value
        found.append("" if text not in stored else f"'{text}'" if isinstance(cell, str) and name != "LABEL" else text)
    return "|".join(found)


def values(*texts):
    return "name,v\n" + "".join(f'Food {"abcdefghij"[row]},"{text}"\n' for row, text in enumerate(texts))


TWO = {"LABEL": "Butter|Rye"}
ENERGY = {"energy_kj": "3000|1083|1515", "energy_kcal": "717|259|362", "fat_saturated": "51.4|0.6|0.5"}
COMPOSITION = {
    "code": "'01-001'|'01-002'|'13-145'|'13-146'",
    "LABEL": "Butter|Milk|Rye bread|Rice",
    "energy_kj": "3000|255|1083|1515",
    "energy_kcal": "717|61|259|362",
    "water": "16|88.1|37.3|3.5",
    "minerals_iron": "'<0.1'|0.2|2.83|0.8",
    "minerals_zinc": "'Tr'|0.4|1.1|-2",
    "sampled": "2024-02-06|2024-02-07|2024-02-09|2024-02-10",
    "origin": "'Farm'|'Farm'|'Mill, 20 m²'|'CO2 store'",
}
# A file, some of its columns, and words of a remark.
READ = [
    ("marks-make-column-text.csv", {"iron": "'Tr'|2.8|'N'|11.3"}, "stay text"),
    ("marks-mixed.csv", {"iron": "'Tr'|'N'|'<0.1'|0.1|'[0.2]'|1.9|'0.4*'"}, "stay text"),
    ("marks-decimal-comma.csv", {"fer_mg_100_g": "'traces'|'< 0,5'||0.1|1.9"}, "stay text"),
    (values("spår", "spår", "spår", "0.2", "1"), {"v": "'spår'|'spår'|'spår'|0.2|1"}, "stay text"),
    (values("n.d.", "<LOQ", "1-2", "3 ± 1", "0.4a", "7"), {"v": "'n.d.'|'<LOQ'|'1-2'|'3 ± 1'|'0.4a'|7"}, "5 cell"),
    (values("red", "green", "7"), {"v": "'red'|'green'|'7'"}, ""),
    ("superscript-footnote.xlsx", {"kcal": "717|259|61", "LABEL": "Butter|Rye bread|Milk"}, "Footnote"),
    (values("259¹", "10⁶", "4", "5"), {"v": "259|'10⁶'|4|5"}, "Footnote"),
    ("xlsx-number-formats.xlsx", {"iron": "'<0.1'|'<0.5'", "item": "'13-145'|'01-002'", "moisture": "16|37"}, "'%'"),
    ("dotted-codes.csv", {"group": "'1.1'|'1.2'|'1.10'|'1.20'"}, "codes"),
    (values("1.9", "1.10", "2.1"), {"v": "'1.9'|'1.10'|'2.1'"}, "codes"),
    (values("1.1", "1.1.2", "2"), {"v": "'1.1'|'1.1.2'|'2'"}, ""),
    (values("3.5", "1.10", "1.1"), {"v": "3.5|1.1|1.1"}, "are one number"),
    ("percent-currency.csv", {"moisture": "12|13.5", "price": "3.5|4"}, "'$'"),
    ("units-in-cells.csv", {"fat_g": "81.11|33.3|2.68|3.3"}, "unit 'g'"),
    ("name;v\nRye;1,5 µg\nTea;0\nOat;<1 µg\n", {"v": "1.5|0|'<1 µg'"}, "unit 'µg'"),
    (values("5 g", "300 mg", "2 g"), {"v": "'5 g'|'300 mg'|'2 g'"}, "several units"),
    (values("5", "300 mg", "2"), {"v": "5|'300 mg'|2"}, "stay text"),
    ("json-nan.json", {"fat": "81.1|"}, ""),
    ('[{"name": "NaN \\" NaN", "v": NaN}]', {"LABEL": 'NaN " NaN'}, ""),
    ("two-row-header-csv.csv", ENERGY, "Energy kcal"),
    ("two-row-header-merged.xlsx", ENERGY, "Energy kcal"),
    ("three-row-header.csv", {"protein_g": "2.9|1.3|21.1|0.4"}, "PROT"),
    (",Energy,,Fat\nFood,kJ,kcal,g\nButter,3000,717,81\nRye,1083,259,3\n", TWO | {"fat_g": "81|3"}, "2 lines"),
    (",Macro,,Minerals\nFood,Fat,Water,Iron\nButter,81,16,Tr\nRye,3,37,2\n", TWO | {"fat": "81|3"}, "Macro"),
    ("Food,Energy,Energy\nUnit,kJ,kcal\nButter,3000,717\nRye,1083,259\n", {"energy_kj": "3000|1083"}, "2 lines"),
    ("Food,Price,,Stock,\n,2023,2024,2023,2024\nButter,1,2,3,4\nRye,5,6,7,8\n", TWO | {"stock_2023": "3|7"}, "2 lines"),
    (
        "Food,Fat,,,\n,Saturated,,Other,\n,g,%,g,%\nButter,1,2,3,4\nRye,5,6,7,8\n",
        {"fat_other_percent": "4|8"},
        "3 lines",
    ),
    ("name,fat,iron\nButter,Tr,N\nRye,3,2\n", TWO, "stay text"),
    ("name,fat,iron\nButter,unknown,not given\nRye,3,2\n", TWO, ""),
    ("footnotes-as-foods.csv", {"LABEL": "Butter|Rye bread|Rice"}, "a note"),
    ("name,kcal,fat\nButter,717,81\nRye,,\n* estimated,,\nSource: USDA, 2019\nb,Cooked in water.,\n", TWO, "a note"),
    ("id,name,kcal\n1,Butter,717\n2,Rye,259\nValues per 100 g,,\n", TWO | {"id": "'1'|'2'"}, "a note"),
    ("group-headings-as-foods.csv", {"LABEL": "Butter|Milk|Rye bread|Rice"}, "a heading"),
    (
        "name,kcal\nDAIRY,\nButter,717\nWater,\nCEREALS,\nRye,259\nOat,1\n",
        {"LABEL": "Butter|Water|Rye|Oat"},
        "one cell",
    ),
    ("id,name,kcal\n,Dairy,\n1,Butter,717\n,Cereals,\n2,Rye,259\n", TWO, "a heading"),
    ("name,kcal\nButter,717\nMSG,\nRye,259\n7 Up,\n", {"LABEL": "Butter|MSG|Rye|7 Up"}, "one cell"),
    ("name,kcal\nButter,717\nCEREALS,\nRye,259\nFRUIT,\nFig,74\n", {"LABEL": "Butter|Rye|Fig"}, "a heading"),
    (
        "Name;Energie;\n;kJ;kcal\nFette:;;\nButter;3.090;741,5\nRye;1.243;293\n;;\n1) berechnet;;\n",
        TWO | {"energie_kj": "3090|1243"},
        "a note",
    ),
    (
        "Code,Food,Energy,Fat,Iron\nTag,,ENERC,FAT,FE\nUnit,,kJ,g,mg\n01 Fats,,,,\n01_1,Butter,3000,[81],tr\n02_1,Rye,1083,3,2\n",
        TWO | {"fat": "'[81]'|3"},
        "ENERC",
    ),
    ("Food,Energy,\n,kJ,kcal\nButter,3000,717\nFood,Energy,\n,kJ,kcal\nRye,1083,259\n", TWO, "2 line(s) that repeat"),
    ("name\nMilk, 2%\nRice\nCola, 330\n", {"LABEL": "Milk, 2%|Rice|Cola, 330"}, "one name"),
    ('"name" "kcal"\n"1" "Butter" 717\n"2" "Rye" 259\n', TWO, "as R writes"),
    ('{"Aliment": {"a": "Butter", "b": "Rye"}, "kcal": {"a": 717, "b": 259}}', {"kcal": "717|259"}, "column"),
    (values("1.5", "2.5", "B12"), {"v": "'1.5'|'2.5'|'B12'"}, "holds codes"),
    ("name-list-commas.csv", {"LABEL": "Butter, salted|Bread, rye|Rice"}, "one name"),
    ("Description\nBUTTER,WITH SALT\nRICE,BROWN,RAW\n", {"LABEL": "BUTTER,WITH SALT|RICE,BROWN,RAW"}, "one name"),
    ("name, group\nButter, Dairy\nRye, Cereals\n", TWO, ""),
    ("hash-comment-header.csv", TWO | {"kcal": "717|259"}, "a comment"),
    ("## v2\n#name,group\nButter,Dairy\nRye,Cereals\n", TWO, "a comment"),
    ("markdown-fence.csv", {"kcal": "717|1403|362|259"}, ""),
    ("| name | kcal |\n|---|--:|\n| Butter | 717 |\n| Rye | 259 |\n", TWO | {"kcal": "717|259"}, ""),
    ("r-row-names.csv", TWO | {"kcal": "717|259"}, "as R writes"),
    ("kcal\tfat\nButter\t717\t81\nRye\t259\t3\n", TWO | {"fat": "81|3"}, "as R writes"),
    ('name,steps\nButter,"Churn, wash\nSalt, pack"\nRye,Mill\n', TWO, ""),
    ("pandas-json.json", TWO | {"kcal": "717|259"}, "column"),
    ('{"name": ["Butter", "Rye"], "kcal": [717, 259]}', TWO | {"kcal": "717|259"}, "column"),
    ('{"columns": ["name", "kcal"], "index": [0, 1], "data": [["Butter", 717], ["Rye", 259]]}', TWO, ""),
    ('{"0": {"name": "Butter"}, "1": {"name": "Rye"}}', TWO, "row"),
    ("label-guess-brand.csv", {"LABEL": "Salted butter|Rye bread|Brown rice"}, ""),
    ("Group name,Scientific name,Lebensmittel\nFats,Bos,Butter\nGrain,Secale,Rye\n", TWO, ""),
    (
        values("not detected", "2.6", "trace amounts", "no data"),
        {"v": "'not detected'|2.6|'trace amounts'|'no data'"},
        "",
    ),
    (values("$1,200.50", "($45.00)", "-$12.00"), {"v": "1200.5|'($45.00)'|-12"}, "unit '$'"),
    ("name,flow,salt,haze\nRye,12 m³,450 µS/cm,1.2 NTU\n", {"flow": "12", "salt": "450", "haze": "1.2"}, "'NTU'"),
    (values("R$ 3.50", "R$ 12"), {"v": "3.5|12"}, "unit 'R$'"),
    ("name,fat\nButter,81\nRye,3\nTr,Trace amount\nNote,Per 100 g\n", TWO, "a note"),
    ("id,name\nN,Butter\nTr,Rye\n", TWO, ""),
    (values("15 Jan", "16 Jan"), {"v": "'15 Jan'|'16 Jan'"}, ""),
    (values("2.6a", "3 ± 1"), {"v": "'2.6a'|'3 ± 1'"}, "stay text"),
    ("name,kcal\nButter,717\nSubtotal,717\nRye,259\nTotal,976\nMean,488\n", TWO, "a total"),
    ("name,kcal\nTotal,333\nRye,259\n", {"LABEL": "Total|Rye"}, ""),
    ("name,kcal\nButter,717\n--- Cereals ---,\nRye,259\n\n2 rows selected\n", TWO, "a note"),
    ("name,a,b,c\nButter,trace only,not measured,see note\nRye,1,2,3\n", TWO, ""),
    ("Food,Fat,Fat\n,100 g,1 cup\nButter,81,184\nRye,3,1\n", TWO | {"fat_1_cup": "184|1"}, "2 lines"),
    ("Code,Name,\n,English,French\nA1,Butter,Beurre\nA2,Rye,Seigle\n", TWO | {"name_french": "'Beurre'|'Seigle'"}, ""),
    (",Energy,\n,kJ,kcal\nfood,,\nButter,3000,717\nRye,1083,259\n", TWO | {"energy_kcal": "717|259"}, "3 lines"),
    ("Food,Raw,,Dry,\nFood,kJ,kcal,kJ,kcal\nButter,1,2,3,4\nRye,5,6,7,8\n", TWO | {"dry_kj": "3|7"}, "2 lines"),
    ("code,name,parent\n1,Fats,\n11,Butter,1\n2,Grain,\n21,Rye,2\n", {"LABEL": "Fats|Butter|Grain|Rye"}, ""),
    ('{"columns": ["kcal"], "index": ["Butter", "Rye"], "data": [[717], [259]]}', {"key": "'Butter'|'Rye'"}, ""),
    *((name, TWO, "") for name in ("xls.xls", "ods.ods", "parquet.parquet", "xlsx-empty-fill.xlsx")),
    ("xlsx-strict.xlsx", {"day": "2024-01-15|2024-02-01"}, ""),
    ("utf16-bom.txt", {"kcal": "292|29"}, ""),
    *((f"composition.{kind}", COMPOSITION, "hidden sheet") for kind in ("xlsx", "xls", "ods")),
]


@pytest.mark.parametrize(("source", "columns", "remark"), READ)
def test_a_published_table_is_read_rightly(desk, source, columns, remark):
    load(desk, source)
    assert {name: column(desk, name) for name in columns} == columns
    assert remark in " ".join(desk.remarks)


@pytest.mark.parametrize(
    ("source", "line", "options", "labels"),
    [
        ("stray-quote-tsv.tsv", 2, {"quote": "none"}, '"Gold butter|Rye bread|Pizza 12"|Rice'),
        ('id,name\n1,"Gold\n2,Pizza 12"\n', 2, {"quote": "none"}, '"Gold|Pizza 12"'),
        ('id,name\n1,"Gold\n\n2,Pizza 12"\n', 2, {"quote": "none"}, '"Gold|Pizza 12"'),
        ('name\n"Gold\nPizza 12"\n', 2, {"quote": "none"}, '"Gold|Pizza 12"'),
        ("name,kcal,note\nButter,717,\nFig, dried,249,\nRye,259,x\n", 3, {"skip_bad": True}, "Butter|Rye"),
        ("id,name,kcal\nA,Fats,\nA01,Butter,717\nB,Grain,\nB01,Rye,259\n", 2, {"headings": True}, "Butter|Rye"),
        ("name,kcal\nOat,1\n,\nFats,\nButter,717\n,\nGrain,\nRye,259\n", 4, {"headings": True}, "Oat|Butter|Rye"),
        ("name,kcal\nButter,717\n1 Cooked without salt,\n", 3, {"headings": True}, "Butter"),
        ("name-list-no-header.txt", 1, {"columns": "name"}, "Butter|Rye bread|Brown rice"),
        ("Baby food\nRye\n", 1, {"columns": "name"}, "Baby food|Rye"),
        ("Butter, salted\nBread, rye\n", 1, {"columns": "name"}, "Butter, salted|Bread, rye"),
        ("Butter,Dairy\nMilk,Dairy\n", 1, {"columns": "name,group"}, "Butter|Milk"),
        ("name,kcal\nButter,717\n\nname,price\nRye,3\n", 4, {"last_row": 2}, "Butter"),
        ("name,kcal\nButter,717\nAll values are per 100 g,\n", 3, {"headings": True}, "Butter"),
        ("one-ragged-line.csv", 3, {"skip_bad": True}, "Butter|Rice"),
        ("name,kcal\nButter, salted,717\nBread, rye,259\nOat,1\n", 2, {"skip_bad": True}, "Oat"),
        ("name,kcal\nDairy,\nButter,717\nCereals,\nRye,259\n", 2, {"headings": True}, "Butter|Rye"),
        ("name,kcal\nWater,\nButter,717\nSalt,\nRye,259\n", 2, {"headings": False}, "Water|Butter|Salt|Rye"),
    ],
)
def test_a_doubt_is_a_question_that_an_option_settles(desk, source, line, options, labels):
    with pytest.raises(BadInput, match=f"Line {line}") as asked:
        load(desk, source)
    assert (asked.value.option, asked.value.line, len(desk.store)) == (*options, line, 0)
    assert column(load(desk, source, **options), "LABEL") == labels


@pytest.mark.parametrize(
    ("source", "options", "values"),
    [
        ('[{"name": "Butter", "v": 1.234}, {"name": "Rye", "v": "1,5"}]', {"decimal": ","}, "1.234|1.5"),
        ('{"v": {"Butter": 717, "Rye": 259}, "w": {"Butter": 81, "Rye": 3}}', {"records": "columns"}, "717|259"),
        ('{"Butter": {"v": 717, "w": 81}, "Rye": {"v": 259, "w": 3}}', {"records": "rows"}, "717|259"),
    ],
)
def test_a_doubt_about_json_is_a_question(desk, source, options, values):
    with pytest.raises(BadInput) as asked:
        load(desk, source)
    assert asked.value.option in options
    assert column(load(desk, source, **options), "v") == values


def test_a_superscript_is_seen_behind_a_namespace_prefix(desk):
    with (
        zipfile.ZipFile(FILES / "superscript-footnote.xlsx") as source,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            xml = source.read(name)
            is_rich = b"vertAlign" in xml and "styles" not in name
            copy.writestr(
                name, re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=") if is_rich else xml
            )
    assert column(desk.load(file.getvalue(), "foods.xlsx"), "kcal") == "717|259|61"


def test_skipped_lines_are_listed(desk):
    desk.load('{"name": "Butter"}\n{"name": \n{"name": "Rye"}\n', "foods.jsonl", skip_bad=True)
    assert (column(desk, "LABEL"), [remark.line for remark in desk.remarks if remark.line]) == ("Butter|Rye", [2])


@pytest.mark.parametrize(
    ("name", "syntax"),
    [("obo.obo", "OBO,"), ("obographs-json.json", "OBO Graphs"), ("owl-functional.owl", "functional")],
)
def test_an_ontology_that_is_not_rdf_names_the_release_to_take(desk, name, syntax):
    with pytest.raises(UnsupportedFormat, match=f"{syntax}.*RDF/XML"):
        load(desk, name)


@pytest.mark.parametrize("name", ["composition.xlsx", "composition.xls", "composition.ods", "parquet.parquet"])
@pytest.mark.parametrize("share", [0.02, 0.3, 0.7])
def test_a_file_that_is_cut_short_is_refused(desk, name, share):
    content = (FILES / name).read_bytes()
    with pytest.raises(BadInput, match="no whole"):
        desk.load(content[: int(len(content) * share)], name)


@pytest.mark.parametrize("name", ["foods.csv.gz", "foods.jsonl.gz"])
def test_an_endless_line_is_refused_early(desk, name):
    with pytest.raises(TooLarge, match="Line 1 has over"):
        desk.load(gzip.compress(b"a" * (1 << 20)) * 600, name)


def test_endless_columns_are_refused_early(desk):
    with pytest.raises(TooLarge, match="16,384 columns"):
        desk.load(gzip.compress(b"a," * (1 << 19) + b"\n") * 600, "foods.csv.gz")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_untouched_download_changes_nothing(desk, kind):
    before, file = load(desk, "composition.xlsx").triples, io.BytesIO()
    export_table(desk.context, file, *loaded_tables(desk.store), kind)
    desk.remarks.clear()
    assert desk.load(file.getvalue(), f"review.{kind}").triples == before
    assert "changed" not in f"{desk.remarks} {desk.loaded}"


def test_a_date_that_a_spreadsheet_turned_into_its_number_is_no_change(desk):
    before, file = load(desk, "name,day\nButter,2024-01-15\n").triples, io.BytesIO()
    export_table(desk.context, file, *loaded_tables(desk.store), "csv")
    assert desk.load(file.getvalue().replace(b"2024-01-15", b"45306"), "review.csv").triples == before


def test_a_workbook_keeps_awkward_text(desk):
    texts = ["a_x000D_b", "a_x9_b", "a_x005F_x0041_b", "=1+1", '<&>"]]>', "x" * 32_767]
    write_workbook(file := io.BytesIO(), ["name"], [[text] for text in texts], len(texts))
    # LibreOffice would read a tab.
    assert b"a_x005F_x9_b" in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    assert desk.load(file.getvalue(), "texts.xlsx").column("name") == sorted(texts)
    with pytest.raises(NotAcceptable, match="32,767"):
        write_workbook(io.BytesIO(), ["name"], [["😀" * 20_000]], 1)


def test_a_workbook_alters_no_value():
    row = [Typed("2024-01-15+02:00", "2024-01-15+02:00", "date"), Typed("1.5e0", "1.5", "decimal")]
    write_workbook(file := io.BytesIO(), ["day", "kg"], [row], 1)
    shown = [(cell.value, cell.number_format) for cell in openpyxl.load_workbook(file).active[2]]
    assert shown == [("2024-01-15+02:00", "@"), (1.5, "0.0")]


def test_a_download_shows_what_the_cells_showed(desk):
    rows, file = cells(load(desk, "composition.xlsx")), io.BytesIO()
    write_workbook(file, list(COMPOSITION), rows, len(rows))
    written = list(openpyxl.load_workbook(file).active.values)
    assert written[1][:6] == ("01-001", "Butter", 3000, 717, "16.0%", "<0.1")
    assert (written[2][1], written[3][3], written[4][4]) == ("Milkᵃ,ᵇ", "259¹", "3.5%")


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.03512, "0.0%", "3.512%"),
        (0.07, "0%", "7%"),
        (12, '0"%"', "12%"),
        (0.05, '"<"0.0', "<0.1"),
        (1.1, "0.00", "1.10"),
        (1234.5, '#,##0.0" g"', "1234.5 g"),
        (3.5, "[$€-407] #,##0.00", "€ 3.50"),
        (-5, '_(* #,##0_);[Red]_(* \\(#,##0\\);_(* "-"??_);_(@_)', "-5"),
        (0, '#,##0;-#,##0;"-"', "0"),
        (5000, '0,"k"', "5000"),
        (0.5, "# ?/?", "0.5"),
        (1.5e-7, "0.00E+00", "0.00000015"),
        (7, "@", "7"),
        (7, ";;;", "7"),
    ],
)
def test_a_number_format_adds_its_signs_and_takes_no_digits(value, number_format, text):
    assert cell_text(value, None, number_format) == text


def test_parquet_keeps_its_values(desk):
    columns = {
        "name": ["Butter", "Rye"],
        "fat": pa.array([81.1, float("nan")], pa.float32()),
        "price": [Decimal("3.50"), None],
        "day": [datetime.date(2024, 2, 1)] * 2,
        "per": [{"kcal": 717}, {"kcal": 259}],
        "parts": [[{"g": 1.5}], []],
    }
    write_table(pa.table(columns), desk.folder / "foods.parquet")
    desk.load(name="foods.parquet")
    assert [column(desk, name) for name in ("fat", "price", "per_kcal")] == ["81.1|", "3.5|", "717|259"]
    assert (desk.column("day"), json.loads(*desk.column("parts"))) == (["2024-02-01^date"] * 2, {"g": 1.5})
