"""A table's second week, in a real browser."""

import csv
from urllib.parse import parse_qs

import openpyxl
from playwright.sync_api import expect

from tests.support import EX, free_port, serving
from tests.web.workbench.browsing import ENDLESS


def written(path, text):
    path.write_text(text)
    return path


def test_a_table_is_replaced_enriched_again_and_removed(kitchen, tmp_path):
    user = kitchen.visit()
    page = user.open("review", {"show": "sure", "table": "stock"})
    page.keyboard.press("p")
    user.press("Accept", page.get_by_role("dialog"))
    user.see("0 in this list")

    user.open("data")
    newer = "id,name,price\n1,Apples,1.75\n2,Plums,2.20\n3,Pears,2.00\n5,Rice,3.00\n"
    preview = user.upload(written(tmp_path / "stock (1).csv", newer))
    user.see("a new version of the table “stock”: 1 row added, 1 changed, 1 removed, 2 only renumbered", preview)
    user.see("Apples · price 1.50 → 1.75", preview)
    user.press("Replace “stock”")
    user.finish("Loaded 4 rows of the table 'stock'")
    user.see("not enriched", user.card("Your tables"))
    assert page.locator(".step").last.locator(".done").count() == 0
    assert user.links("stock")["2"] == "not enriched"

    user.press("Enrich again")
    user.finish("Enriched")
    assert user.links("stock") == {
        "1": "accepted apple",
        "2": "linked plum",
        "3": "accepted pear",
        "5": "accepted rice",
    }
    assert "not enriched" not in page.inner_text("main")
    user.press("Options")
    expect(page.get_by_label("Link threshold")).to_have_value("0.3")
    user.press("Cancel")

    user.upload(written(tmp_path / "stock.csv", newer + "6,Leeks,1.00\n"))
    user.press("Load as a new table")
    user.finish("the table 'stock-2'")
    user.upload(written(tmp_path / "canteen.csv", "id,dish,day\n1,Barley,d1\n2,Bean,monday\n"))
    user.press("Replace “menu”")
    user.finish("Loaded 2 rows of the table 'menu'")

    assert page.locator("[aria-label='Delete Decisions'], [aria-label='Delete Table records']").count() == 0
    user.press(f"Delete {EX}canteen")
    user.see("with the table “menu”")
    user.press("Delete", page.get_by_role("dialog"))
    user.finish("Deleted the graph")
    for table in ("stock-2", "stock"):
        user.press(f"Remove {table}")
        page.get_by_label("Drop its decisions").check()
        user.press("Remove", page.get_by_role("dialog"))
        user.finish(f"Removed the table '{table}'")
    assert kitchen.select("SELECT * { GRAPH ?g { ?s ?p ?o } }") == []


def test_a_corrected_download_is_previewed_and_overwrites_no_colleague(kitchen, tmp_path):
    ana, bo = kitchen.visit(), kitchen.visit()
    ana.open("data")
    download = ana.download(ana.card("Your tables").get_by_role("listitem").filter(has_text="stock"), "CSV")
    apples, pears, rice, _ = rows = list(csv.DictReader(download.path().read_text("utf-8-sig").splitlines()))
    apples["foodkg_concept"], pears["foodkg_concept"], rice["price"] = "cherry", "plum", "3.25"
    with (tmp_path / "stock (2).csv").open("w", newline="") as file:
        csv.writer(file).writerows([apples.keys(), *(row.values() for row in rows)])

    bo.open("review", {"show": "sure", "search": "apples"}).get_by_label("Your name").fill("Bo")
    bo.press("Accept")
    bo.see("0 in this list")

    preview = ana.upload(tmp_path / "stock (2).csv")
    for words in ("1 decision and 1 changed row", "price 3.00 → 3.25", "'Pears': accept 'plum'", "'apple', by Bo"):
        ana.see(words, preview)
    ana.press("Load")
    ana.see("1 decision (1 accept) and 1 changed row", ana.card("Progress"))
    assert "--" not in ana.card("Progress").inner_text()
    assert list(ana.links("stock").values())[:2] == ["accepted apple", "accepted plum"]
    assert kitchen.select("SELECT ?p { <urn:table:stock:3> <urn:foodkg:column:price> ?p }") == [{"p": "3.25"}]


def test_replace_overwrites_no_version_that_its_preview_did_not_show(kitchen, tmp_path):
    ana, bo, rows = kitchen.visit(), kitchen.visit(), "id,name,price\n1,Apples,1.50\n2,Pears,2.00\n3,Rice,3.00\n"
    for user, name, last in ((ana, "anas", "4,Leeks,1\n"), (bo, "bos", "5,Yams,2\n")):
        user.open("data")
        user.upload(written(tmp_path / f"{name}.csv", rows + last))
    bo.press("Replace “stock”")
    bo.finish("Loaded 4 rows")
    ana.press("Replace “stock”")
    ana.finish("has changed since the preview")
    assert "5" in bo.links("stock")
    ana.see("Yams", ana.card("Preview"))
    ana.press("Replace “stock”")
    ana.finish("Loaded 4 rows")
    assert list(bo.links("stock")) == ["1", "2", "3", "4"]


def test_a_graph_is_emptied_for_a_new_table(kitchen, tmp_path):
    user = kitchen.visit()
    page = user.open("data")
    user.upload(written(tmp_path / "wells.csv", "well,site\nW1,North field\nW2,Orchard\n"))
    page.get_by_label("Context graph").fill(f"{EX}canteen")
    page.get_by_label("Delete what that graph holds now").check()
    user.press("Load")
    user.finish("Loaded 2 rows")
    expect(user.card("Your tables")).not_to_contain_text("menu")


def test_sheets_are_listed_and_a_document_is_refused(kitchen, tmp_path):
    book = openpyxl.Workbook()
    for title, food in (("Spring", "Leeks"), ("Autumn", "Walnuts")):
        sheet = book.create_sheet(title)
        sheet.append(["id", "name"])
        sheet.append([1, food])
    book.save(tmp_path / "seasons.xlsx")
    user = kitchen.visit()
    user.expected_statuses = {415}
    page = user.open("data")
    preview = user.upload(tmp_path / "seasons.xlsx")
    page.get_by_role("combobox", name="Sheet").select_option("Autumn")
    user.see("Walnuts", preview)
    user.press("Load")
    user.finish("the table 'seasons-autumn'")

    user.see("is a document", user.upload(written(tmp_path / "report.pdf", "%PDF-1.7\n")))
    expect(page.get_by_role("button", name="Load", exact=True)).to_be_disabled()


def test_work_is_followed_through_a_sign_out_and_a_restart(visit, kitchen_copy):
    port, update = free_port(), f"INSERT {{ <urn:a> <urn:b> ?n }} WHERE {{ {ENDLESS} }}"
    with serving(kitchen_copy, port=port) as server:
        user = visit(f"{server.url}/")
        user.may_be_offline = True
        page = user.open("query")
        user.run(update)
        user.see("so far")
        # It waits for the update's write, and so runs for as long as the test needs.
        user.open("data")
        user.press("Remove stock")
        user.press("Remove", page.get_by_role("dialog"))
        user.see("so far")
        user.press("Sign out")
        user.see("You are signed out. The work goes on")
        user.open("data")
        user.see("so far")
        server.process.kill()
    with serving(kitchen_copy, port=port):
        user.see("The server stopped before this was done")
        assert "NaN" not in page.inner_text("main")
        user.press("Start again")
        user.see("Removed the table 'stock'")
        user.leave()


def test_two_tables_are_matched_reviewed_and_downloaded_joined(visit, tmp_path):
    with serving(tmp_path / "data") as server:
        user = visit(f"{server.url}/")
        page = user.open("data")
        tables = {
            "orders": "id,name\n1,Apples\n2,Brown rice\n3,Zorblax\n4,Item QX\n",
            "values": "code,food,kcal\nA,apple,52\nB,brown rice,111\nC,potato,77\n",
        }
        for name, text in tables.items():
            user.upload(written(tmp_path / f"{name}.csv", text))
            user.press("Load")
            user.finish(f"the table '{name}'")
        user.press("Match…")
        page.get_by_role("dialog").get_by_label("No encoder").check()
        user.press("Match", page.get_by_role("dialog"))
        user.see("2 matched", user.card("Matches"))

        page.get_by_role("link", name="Review the proposals").click()
        page.get_by_role("link", name="In use", exact=True).click()
        user.see("Matches in use")
        user.choose("Apples")
        user.see("52", page.locator(".cells", has_text="in values"))
        target = parse_qs(page.url.partition("?")[2])["target"][0]
        for show in ("unsure", "unmatched"):
            user.open("review", {"target": target, "show": show})
            for name, *_ in user.lines():
                user.choose(name)
                user.find("pota") if name == "Item QX" else page.keyboard.press("n")
            user.see("0 in this list") if user.lines() else user.see("Nothing")

        user.open("data")
        rows = csv.DictReader(user.download(user.card("Matches"), "CSV").path().read_text("utf-8-sig").splitlines())
        joined = [(row["name"], row["foodkg_match"], row["kcal"]) for row in rows]
        assert joined == [
            ("Apples", "apple", "52"),
            ("Brown rice", "brown rice", "111"),
            ("Zorblax", "", ""),
            ("Item QX", "potato", "77"),
        ]
        user.leave()
