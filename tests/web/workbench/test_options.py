"""The controls that come from the declared options, in a real browser."""

import json

from tests.support import EX, foodkg, serving
from tests.web.workbench.browsing import call

VOCABULARY = f"@prefix : <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n" + "".join(
    f':{name} a skos:Concept ; skos:prefLabel "{name}" ; skos:broader :food .\n' for name in ("milk", "bread", "food")
)


def test_options_are_controls_and_messages_name_them(visit, tmp_path):
    data = tmp_path / "data"
    (vocabulary := tmp_path / "foods.ttl").write_text(VOCABULARY)
    (table := tmp_path / "bare.csv").write_text("1,milk,2.5\n2,bread,3.5\n3,milk,4.5\n")
    foodkg("load", vocabulary, data=data)
    with serving(data) as server:
        user = visit(f"{server.url}/")
        page = user.open("data")
        page.locator("input[type=file]").set_input_files(table)
        user.see("Name the columns with “Column names”")
        assert page.get_by_label("Column names").get_attribute("aria-invalid") == "true"
        page.get_by_label("Column names").fill("code,name,grams")
        page.get_by_label("Credit").fill("The kitchen")
        user.see("3 rows and 3 columns")
        assert "--" not in user.card("Preview").inner_text()
        user.press("Load")
        user.see("Loaded 3 rows", user.card("Progress"))
        assert "The kitchen" in server.get("/.well-known/void").text

        page.get_by_label("No encoder").check()
        user.press("Settings")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Model").select_option("deepwalk")
        dialog.get_by_text("More options").click()
        dialog.get_by_label("Dimensions").fill("8")
        user.press("Train", dialog)
        user.see("Trained the vectors model")
        user.press("Dismiss")
        user.press("Train again")
        user.see("Kept from the model before: “Model” deepwalk; “Dimensions” 8.")
        user.see("Trained the vectors model")
        user.leave()

        refused = call(server, "enrich", {"top": 0})
        assert (refused.status, refused.text) == (400, "“Top” must be from 1 to 100, not 0.\n")
        assert call(server, "train", {"name": "vectors", "vectors": str(table)}).status == 400
    settings = json.loads(foodkg("status", "--format", "json", data=data).stdout)["models"]["vectors"]["settings"]
    assert (settings["model"], settings["dimensions"], settings["encoder"]) == ("deepwalk", 8, "none")


def test_what_was_chosen_or_refused_outlasts_the_late_state_of_the_models(kitchen):
    user, held = kitchen.visit(), []
    user.expected_statuses.add(400)
    user.page.route("**/api/models", lambda route: held.append(route))
    page = user.open("data")
    user.press("Options")
    dialog = page.get_by_role("dialog")
    dialog.get_by_text("More options").click()
    dialog.get_by_label("Top").fill("0")
    held.pop().continue_()
    user.see("Vector space")
    user.press("Enrich", dialog)
    user.see("“Top” must be from 1 to 100")


def test_escape_closes_the_suggestions_and_not_their_dialog(kitchen):
    user = kitchen.visit()
    page = user.open("data")
    user.press("Options")
    page.get_by_role("combobox", name="Link only within a branch").fill("bird")
    (suggestion := page.get_by_role("dialog").get_by_role("listbox")).wait_for()
    page.keyboard.press("Escape")
    suggestion.wait_for(state="hidden")
    page.keyboard.press("Enter")
    assert page.get_by_role("dialog").get_by_text("Any concept may be a link.").is_visible()
