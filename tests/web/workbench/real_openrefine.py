"""A steward's journey through the real OpenRefine, on its default port. Run by `make test-openrefine`."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest
import urllib3

from tests.support import foodkg, serving, wait_until
from tests.web.workbench.browsing import Visitor

REFINE = "http://127.0.0.1:3333/"
ONTOLOGY = "http://example.org/onto#"
VOCABULARY = f"""PREFIX : <{ONTOLOGY}> PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
:fruit a skos:Concept ; skos:prefLabel "fruit"@en .
:apple a skos:Concept ; skos:prefLabel "apple"@en ; skos:broader :fruit ; skos:notation "007" ; skos:definition :def_46a7 .
:def_46a7 rdf:value "The pome of Malus."@en .
:pear a skos:Concept ; skos:prefLabel "pear"@en ; skos:broader :fruit ; skos:notation "008" .
"""


@pytest.fixture(scope="module")
def refine(tmp_path_factory):
    def is_ready():
        assert process.poll() is None
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", REFINE, retries=False).status == 200

    command = ["openrefine", "-d", tmp_path_factory.mktemp("refine"), "-x", "refine.headless=true"]
    process = subprocess.Popen(command, start_new_session=True)
    try:
        wait_until(is_ready, 300)
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)


def new_project(table):
    token = urllib3.request("GET", REFINE + "command/core/get-csrf-token").json()["token"]
    fields = {"project-file": ("foods.csv", table), "project-name": "foods", "format": "text/line-based/*sv"}
    address = f"{REFINE}command/core/create-project-from-upload?csrf_token={token}"
    return urllib3.request("POST", address, fields=fields, redirect=False).headers["Location"]


def choose(page, *items):
    page.locator("th", has_text="name").locator(".column-header-menu").click()
    for item in items:
        page.locator(".menu-container a", has_text=item).last.click()


@pytest.mark.parametrize("is_trained", [True, False])
def test_add_the_service_reconcile_preview_and_add_a_column(refine, chromium, tmp_path, is_trained):
    (tmp_path / "fruit.ttl").write_text(VOCABULARY)
    foodkg("load", tmp_path / "fruit.ttl", data=tmp_path / "data")
    if is_trained:
        foodkg("train", data=tmp_path / "data")
    with serving(tmp_path / "data") as server:
        page = Visitor(chromium, REFINE, signed_in=False).page
        page.goto(new_project("id,name\n1,Apples\n2,pear\n3,Invoice 12\n"))
        choose(page, "Reconcile", "Start reconciling")
        page.locator("[bind=addStandardServiceButton]").click()
        page.locator(".dialog-frame input[bind=input]").fill(server.url + "/reconcile")
        page.get_by_role("button", name="Add service").click()
        page.get_by_text("Any concept").wait_for()
        assert ("foodkg train" in page.locator("[bind=serviceList]").text_content()) != is_trained
        page.locator("[bind=reconcileButton]").click()

        apple = page.locator(".data-table").get_by_role("link", name="apple", exact=True).first
        assert apple.get_attribute("href") == ONTOLOGY + "apple"

        def is_previewed():
            # OpenRefine redraws the table after reconciling, and a link that leaves the pointer loses its preview.
            apple.hover()
            return page.frame_locator("iframe").get_by_text("The pome of Malus.").is_visible()

        wait_until(is_previewed, 60)

        choose(page, "Edit column", "Add columns from reconciled values")
        page.locator("[bind=suggestedPropertyContainer]").get_by_text("notation").click()
        page.locator("[bind=previewContainer]").get_by_text("008").wait_for()
        page.locator("[bind=suggestedPropertyContainer]").get_by_text("definition").click()
        page.locator("[bind=previewContainer]").get_by_text("The pome of Malus.").wait_for()
        page.locator("[bind=okButton]").click()
        page.locator(".data-table").get_by_text("007").first.wait_for()
        page.context.close()
