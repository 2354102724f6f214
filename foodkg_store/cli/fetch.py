"""`foodkg fetch`."""

from pathlib import Path
from typing import Any

import click

from foodkg_store.api.commands import Commands, load
from foodkg_store.cli.display import say
from foodkg_store.cli.options import data_option, flags_of, local_engine, with_new_folder
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.errors import BadInput
from foodkg_store.engine.jobs import job
from foodkg_store.files import addresses
from foodkg_store.files.downloading import check_zip, download
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.vocabularies import VOCABULARIES, Vocabulary
from foodkg_store.images.options import ImageOptions

with deferred_imports():
    from foodkg_store.classification.conceptnet.installing import install_conceptnet
    from foodkg_store.images.fetching import fetch_images
    from foodkg_store.images.imagenet import install_imagenet
    from foodkg_store.images.wordnet.installing import install_wordnet

LOCAL = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.group()
def fetch() -> None:
    """Get a public resource from its publisher."""


def _add_vocabulary(name: str, vocabulary: Vocabulary) -> None:
    variable = f"FOODKG_{name.upper()}_URL"

    @fetch.command(name, help=f"Download the {vocabulary.title}, and load it.")
    @click.option("--url", default=vocabulary.url, envvar=variable, help="The release, or a mirror of it.")
    @flags_of(LoadOptions, ["graph", "replace"])
    @with_new_folder
    def fetch_vocabulary(folder: Commands, url: str, **chosen: Any) -> None:
        # Nobody can mend a publisher's file, so what is bad in it is listed and left out.
        options = LoadOptions.of(**chosen, skip_bad=True)
        folder.engine.folder.create()
        release = vocabulary.fetch(folder.engine.folder.path, url)
        loaded = folder.engine.write(job(load, [release], options, vocabulary.credit()))
        say("\n".join([*loaded, f"Terms of use: {vocabulary.rights}", "Next, run `foodkg train`."]))


for entry in VOCABULARIES.items():
    _add_vocabulary(*entry)


@fetch.command()
@click.option("--url", default=addresses.WORDNET_URL, envvar="FOODKG_WORDNET_URL", help="NLTK's package, or a mirror.")
@click.option("--file", "--folder", "source", type=LOCAL, help="A local folder or zip, such as /usr/share/wordnet.")
@with_new_folder
def wordnet(folder: Commands, url: str, source: Path | None) -> None:
    """Get WordNet 3.0, for foodkg:synset and foodkg:image."""
    folder.engine.folder.create()
    if source is None:
        source = folder.engine.folder.path / "downloads" / "wordnet.zip"
        download(url, source, check=check_zip)
    found = folder.engine.read(job(install_wordnet, source))
    say(f"Stored {found['synsets']:,} noun synsets of {found['credit']}.")


@fetch.command()
@click.option("--url", default=addresses.CONCEPTNET_URL, envvar="FOODKG_CONCEPTNET_URL", help="The dump, or a mirror.")
@click.option("--file", "path", type=LOCAL, help="A local dump of assertions, plain or compressed.")
@click.option("--language", "languages", multiple=True, default=["en"], metavar="TAG", help="Keep this language.")
@with_new_folder
def conceptnet(folder: Commands, url: str, path: Path | None, languages: tuple[str, ...]) -> None:
    """Get ConceptNet's IsA facts, from which a scheme can draw examples."""
    folder.engine.folder.create()
    if path is None:
        path = folder.engine.folder.path / "downloads" / "conceptnet-assertions.csv.gz"
        download(url, path)
    found = folder.engine.read(job(install_conceptnet, path, languages))
    say(
        f"Stored the kinds of {found['terms']:,} terms, from {found['edges']:,} IsA edges of {found['credit']}.\n"
        "A scheme uses them once it says: ex:groups foodkg:examplesFrom foodkg:ConceptNet"
    )


@fetch.command()
@click.option("--imagenet", "paths", type=LOCAL, multiple=True, help="A local ImageNet folder or URL list, instead.")
@click.option("--licence", "--license", metavar="TEXT|URL", help="The terms of the --imagenet images.")
@flags_of(ImageOptions, variables=["contact", "wikidata_url", "commons_url", "wordnet_31_url"])
@data_option
def images(paths: tuple[Path, ...], licence: str | None, data: Path, **options: Any) -> None:
    """Get the addresses, licences and credits of images, from Wikidata and Commons or a local ImageNet."""
    if licence and not paths:
        raise BadInput("--licence goes with --imagenet. Commons states the licence of each of its images.")
    with local_engine(data, must_exist=not paths) as engine:
        if paths:
            engine.folder.create()
            found = engine.read(job(install_imagenet, paths, licence))
        else:
            found = engine.read(job(fetch_images, ImageOptions.of(**options)))
    counts = ", ".join(f"{count:,} from {source}" for source, count in found["images"].items())
    say(f"{found['pictured']:,} concepts and synsets have images: {counts}." if counts else "No image was found.")
