"""Downloads that come back, corrected or out of date."""

import openpyxl

from tests.enrichment.table_life.steward import ROW, STOCK
from tests.support import EX


def test_an_old_sheets_cells_reach_renumbered_rows_or_are_reported(steward):
    rows = steward.download()
    rows["2"] |= {"price": "8.5", "foodkg_concept": "Maize"}
    rows["3"]["price"] = rows["4"]["price"] = "6"
    steward.load("id,name,price,code\n1,Plums,9,\n2,Apples,1.50,007\n3,Pears,2.00,4006381333931\n", table="stock")
    preview = steward.graph.preview(sheet := steward.save(rows))
    assert list(map(str, preview.changes.examples)) == ["changed 'Pears': price '2.00' -> '8.5'"]
    assert preview.left_out == [
        "line 4: 'Brown rice' was changed or removed in the store since.",
        "line 5: 'APPLES' was changed or removed in the store since.",
    ]
    assert str(preview).count("Brown rice") == 1
    steward.graph.load(sheet, by="Ana")
    assert [row["price"] for row in steward.download().values()] == ["9", "1.50", "8.5"]
    assert steward.review(show="decided")["items"][0]["decisions"][0]["by"] == "Ana"
    assert steward.graph.preview(sheet).left_out == preview.left_out


def test_a_corrected_download_loads_decisions_and_cells_and_overwrites_nothing(steward):
    graph, rows = steward.graph, steward.download()
    # As a spreadsheet program saves them.
    rows["1"] |= {"price": "1.5", "code": "7", "foodkg_concept": "Wheats"}
    rows["2"] |= {"price": "2.25", "code": "4.00638E+12", "foodkg_concept_decision": "reject"}
    rows["3"] |= {"name": "Corn", "foodkg_concept_iri": f"{EX}maize"}
    rows["4"] |= {"price": "9"}
    graph.accept(f"{ROW}2", f"{EX}pear", by="Ana")
    steward.load(STOCK.replace("APPLES,4", "APPLES,5"), table="stock")
    preview = graph.preview(sheet := steward.save(rows))
    assert (preview.decisions, preview.changes.changed, len(preview.left_out)) == ({"accept": 2}, 2, 2)
    assert steward.links()["1"] == "linked apple"
    for _ in range(2):
        graph.load(sheet)
        assert any("by Ana" in remark for remark in graph.remarks)
        cells = [",".join(list(row.values())[:4]) for row in steward.download().values()]
        assert cells == ["1,Apples,1.50,007", "2,Pears,2.25,4006381333931", "3,Corn,3,009", "4,APPLES,5,010"]
        assert list(steward.links().values()) == ["accepted wheat", "accepted pear", "accepted maize", "accepted wheat"]
    steward.load(STOCK, table="stock")
    assert not graph.query('ASK { ?row ?p ?o FILTER(?o IN ("Corn", 2.25) && STRSTARTS(STR(?row), "urn:table")) }')


def test_an_old_workbook_decides_on_its_names_wherever_they_are_now(steward):
    steward.graph.export(path := steward.folder / "review.xlsx", table="stock")
    steward.load(
        "id,name,price,code\n1,Apples,1.50,007\n2,Plums,2,008\n3,Pears,2,4006\n4,APPLES,4,010\n", table="stock"
    )
    sheet = (book := openpyxl.load_workbook(path)).active
    column = [cell.value for cell in sheet[1]].index("foodkg_concept") + 1
    for line, label in ((2, "Wheats"), (3, "Maize"), (5, "Rain")):
        sheet.cell(line, column, label)
    book.save(path)
    assert "3 decisions (3 accept) from" in steward.graph.load(path)[0]
    assert list(steward.links().values()) == ["accepted wheat", "not enriched", "accepted maize", "accepted rain"]


def test_our_own_mappings_come_back_as_the_same_decisions(steward):
    graph, path = steward.graph, steward.folder / "links.sssom.tsv"
    steward.load(STOCK + '5,"=6"" sub",1,1\n', table="stock")
    graph.accept(f"{ROW}1", f"{EX}fruit", closeness="broad", by="Ana")
    graph.accept(f"{ROW}4", f"{EX}pear", apart=True)
    graph.reject(f"{ROW}3", f"{EX}rice")
    graph.reject(f"{ROW}5")
    graph.export(path)
    written, links = path.read_text(), steward.links()
    assert "skos:broadMatch" in written and '\t"=6"" sub"\t' in written
    graph.update("DROP GRAPH foodkg:decisions")
    assert "4 decisions" in graph.load(path)[0]
    graph.export(path)
    assert (path.read_text(), steward.links()) == (written, links)
