"""The published vocabularies that `fetch` downloads and loads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from foodkg_store.core.terms import about, iri
from foodkg_store.files import open_food_facts
from foodkg_store.files.downloading import check_zip, download

_CC_BY = "https://creativecommons.org/licenses/by/4.0/"


@dataclass(frozen=True)
class Vocabulary:
    title: str
    iri: str
    url: str
    creator: str
    # None where no one licence covers the whole.
    licence: str | None
    rights: str
    # Raises ValueError for a file that is not the release, such as a proxy's sign-in page.
    check: Callable[[Path], object]
    # Writes a release that is not RDF as RDF.
    convert: Callable[[Path], Path] | None = None

    def fetch(self, folder: Path, url: str) -> Path:
        """The current release as RDF, under the data folder's `downloads/`."""
        target = folder / "downloads" / self.url.rpartition("/")[2]
        download(url, target, check=self.check)
        return self.convert(target) if self.convert else target

    def credit(self) -> list[Triple]:
        """What its terms ask of whoever passes it on."""
        return about(
            NamedNode(self.iri),
            ("rdf:type", iri("void:Dataset")),
            ("dcterms:title", Literal(self.title, language="en")),
            ("dcterms:creator", Literal(self.creator, language="en")),
            ("dcterms:rights", Literal(self.rights, language="en")),
            ("dcterms:source", NamedNode(self.url)),
            ("dcterms:license", NamedNode(self.licence) if self.licence else None),
        )


def _check_rdf_xml(path: Path) -> None:
    with path.open("rb") as file:
        if b"<rdf:RDF" not in file.read(1 << 16):
            raise ValueError("what the server sent is not RDF/XML")


VOCABULARIES = {
    "agrovoc": Vocabulary(
        title="AGROVOC Multilingual Thesaurus",
        iri="http://aims.fao.org/aos/agrovoc",
        url="https://agrovoc.fao.org/latestAgrovoc/agrovoc_core.nt.zip",
        creator="Food and Agriculture Organization of the United Nations (FAO), and the AGROVOC editors",
        licence=None,
        rights=f"Arabic, Chinese, English, French, Russian and Spanish: copyright FAO, under CC BY 4.0 ({_CC_BY}). "
        "Other languages belong to the institutions that wrote them.",
        check=check_zip,
    ),
    "foodon": Vocabulary(
        title="FoodOn food ontology",
        iri="http://purl.obolibrary.org/obo/foodon.owl",
        url="https://purl.obolibrary.org/obo/foodon.owl",
        creator="The FoodOn consortium",
        licence=_CC_BY,
        rights="CC BY 4.0.",
        check=_check_rdf_xml,
    ),
    "off": Vocabulary(
        title="Open Food Facts ingredient taxonomy",
        iri=open_food_facts.SCHEME.value,
        url="https://static.openfoodfacts.org/data/taxonomies/ingredients.full.json",
        creator="Open Food Facts and its contributors",
        licence="https://opendatacommons.org/licenses/odbl/1-0/",
        rights="Open Database License 1.0: a database derived from it is shared on the same terms.",
        check=open_food_facts.read_taxonomy,
        convert=open_food_facts.write_skos,
    ),
}
