"""Review in real browsers, alone and with a colleague."""

from playwright.sync_api import expect

from tests.support import EX
from tests.web.workbench.browsing import FOODS

STOCK = {"show": "sure", "table": "stock"}
MENU = {"show": "sure", "table": "menu"}
SAVED = "All decisions saved"


def reviewer(kitchen, name, place=STOCK):
    user = kitchen.visit()
    user.open("review", place).get_by_label("Your name").fill(name)
    return user


def decided(kitchen):
    query = (
        "SELECT * { GRAPH foodkg:decisions { ?d foodkg:name ?name ; foodkg:verdict ?v OPTIONAL { ?d rdf:object ?o } } }"
    )
    return sorted(
        f"{row['name']} {row['v'].rpartition(':')[2]} {row.get('o', '').removeprefix(EX)}".strip()
        for row in kitchen.select(query)
    )


def test_a_name_is_asked_once_and_one_row_is_decided_apart(kitchen):
    user = kitchen.visit()
    page = user.open("review", {"show": "sure"})
    user.see("32 in this list")
    page.get_by_label("Table").select_option(label=f"menu ({EX}canteen)")
    user.see("29 in this list")
    page.get_by_label("Search these names").fill("mil")
    user.see("1 in this list")
    assert user.lines()[0][:4] == ["Milk", "milk", "60 rows", "exact"]
    user.choose("Milk")
    page.keyboard.press("a")
    user.press("Broader")
    user.see(SAVED)
    user.see("1 of 1 reviewed were right: a precision of 1.00 (95% interval 0.21 to 1.00)")

    page.get_by_text("60 rows have this name").click()
    user.press("Decide apart", page.locator(".rows li", has_text="day d31"))
    user.see("for this row alone")
    user.find("cheese")
    user.see(SAVED)
    links = user.links("menu")
    assert (links["31"], list(links.values()).count("accepted milk")) == ("accepted cheese", 59)
    assert "skos:broadMatch" in user.download(user.card("Your tables"), "Links, as SSSOM").path().read_text()

    user.open("review", {"step": "duplicates", "show": "sure"})
    expect(page.locator(".cells")).to_have_count(2)
    one, other = page.locator(".cells").all_inner_texts()
    assert one != other and all("in menu" in text and "day" in text for text in (one, other))


def test_undo_takes_back_the_last_action_and_restores_what_it_replaced(kitchen):
    user = kitchen.visit()
    page = user.open("review", MENU)
    first, second, third = (line[0] for line in user.lines()[:3])
    page.keyboard.press("a")
    user.find("honey")
    for key in "kknu":
        page.keyboard.press(key)
    user.see(SAVED)
    expected = sorted([f"{first} Accepted {first.lower()}", f"{second} Accepted honey"])
    assert decided(kitchen) == expected

    user.choose(second)
    page.keyboard.press("r")
    assert user.lines()[1] == [second, "honey", "rejected"]
    user.see(SAVED)
    user.press("Next")
    user.settle().keyboard.press("u")
    user.see("Undone: to reject “honey”")
    user.see(SAVED)
    assert (user.lines()[0][:2], decided(kitchen)) == ([second, "honey"], expected)

    user.open("review", MENU)
    user.choose(third)
    page.get_by_role("button", name="Reject").dblclick()
    user.see(SAVED)
    assert len(decided(kitchen)) == 3

    user.open("review", {"show": "unmatched", "search": "zorb"}).keyboard.press("n")
    user.see(SAVED)
    user.open("review", {"show": "decided", "table": "stock"})
    assert user.lines() == [["Zorblax", "nothing fits", "rejected"]]
    assert user.links("stock")["4"] == "rejected"


def test_a_page_is_accepted_at_once_and_a_colleague_makes_nobody_skip_a_row(kitchen):
    ana, bo = reviewer(kitchen, "Ana", MENU), reviewer(kitchen, "Bo", MENU)
    first_page = [line[0] for line in ana.lines()]
    bo.press("Accept the page")
    dialog = bo.page.get_by_role("dialog")
    for box in dialog.get_by_role("checkbox").all()[10:]:
        box.uncheck()
    bo.press("Accept", dialog)
    bo.see("19 in this list")
    assert len(decided(kitchen)) == 10

    ana.press("Next")
    ana.settle()
    assert len({*first_page, *(line[0] for line in ana.lines())}) == len(FOODS) - 3
    bo.press("Undo")
    bo.see("29 in this list")
    assert decided(kitchen) == []


def test_the_later_of_two_reviewers_is_told_and_chooses(kitchen):
    ana, bo = reviewer(kitchen, "Ana"), reviewer(kitchen, "Bo")
    for name in ("Apples", "Pears"):
        ana.choose(name)
        ana.page.keyboard.press("a")
    ana.see(SAVED)
    bo.choose("Apples")
    bo.find("plum")
    bo.see("'Apples' has another decision: accept 'apple', by Ana")
    bo.see("Not saved", bo.page.locator(".saving"))
    bo.press("Keep theirs")
    assert decided(kitchen) == ["Apples Accepted apple", "Pears Accepted pear"]

    bo.open("review", {"show": "decided"})
    ana.choose("Pears")
    ana.page.keyboard.press("n")
    ana.see(SAVED)
    bo.choose("Pears")
    bo.find("plum")
    bo.press("Use mine")
    bo.see(SAVED)
    ana.press("Undo")
    ana.see("accept 'plum', by Bo")
    assert decided(kitchen) == ["Apples Accepted apple", "Pears Accepted plum"]
    bo.press("Undo")
    bo.see("Undone")
    bo.see(SAVED)
    assert decided(kitchen) == ["Apples Accepted apple", "Pears Rejected"]


def test_unsaved_decisions_survive_and_a_bad_one_blocks_no_other(kitchen):
    user = kitchen.visit()
    user.may_be_offline = True
    page = user.open("review", MENU)
    page.route("**/api/decisions", lambda route: route.abort())
    names = [line[0] for line in user.lines()[:4]]
    for key in "aaaa":
        page.keyboard.press(key)
    user.see("4 decisions are not saved yet")
    user.open("review", MENU)
    assert [line[-1] for line in user.lines()[:4]] == ["accepted"] * 4
    user.open("data")
    user.see("4 decisions are not saved yet")
    user.card("Your tables").locator("summary").first.click()
    user.press("CSV", page.locator("details[open]"))
    user.press("Cancel", page.get_by_role("dialog", name="Download without them?"))

    gone = next(name for name in names if name != "Milk")
    removal = f'DELETE WHERE {{ GRAPH ex:canteen {{ ?row rdfs:label "{gone}" ; ?p ?o }} }}'
    assert kitchen.update(removal).status == 204
    page.unroute("**/api/decisions")
    user.see(f"Not saved for “{gone}”")
    assert decided(kitchen) == sorted(f"{name} Accepted {name.lower()}" for name in names if name != gone)
    user.press("Discard")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_decision_whose_receipt_was_lost_can_still_be_undone(kitchen):
    user = kitchen.visit()
    user.may_be_offline = True
    page = user.open("review", STOCK)
    page.route("**/api/decisions", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("a")
    user.see("1 decision is not saved yet")
    assert len(decided(kitchen)) == 1
    page.keyboard.press("u")
    user.see(SAVED)
    assert decided(kitchen) == []


def test_a_decision_settles_the_like_names_further_down_the_page(kitchen, tmp_path):
    names = ["Spuds boiled", "Spuds fried", "Spuds mashed", "Spuds roasted"]
    (table := tmp_path / "sides.csv").write_text("id,name\n" + "".join(f"{at},{one}\n" for at, one in enumerate(names)))
    user = kitchen.visit()
    user.open("data")
    user.upload(table)
    user.press("Load")
    user.finish("Loaded 4 rows")
    user.press("Enrich again")
    user.finish("Enriched")
    page = user.open("review", {"table": "sides"})
    expect(page.locator(".queue")).to_contain_text("Spuds roasted")
    page.keyboard.press("a")
    expect(page.locator(".queue")).not_to_contain_text("Spuds roasted", timeout=60_000)
    expect(user.open("review", {"show": "sure", "table": "sides"}).locator(".queue")).to_contain_text("Spuds roasted")
