"""What each command does. The command line, Python and the workbench all call these methods."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from pyoxigraph import Triple

from foodkg_store.api import models
from foodkg_store.api.exports import ExportOptions, export_job, vectors_job
from foodkg_store.api.names import NamesOptions
from foodkg_store.api.rows import rows_of
from foodkg_store.api.status import status
from foodkg_store.api.values import to_term
from foodkg_store.core import progress
from foodkg_store.core.context import Context
from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.disk import replace_file
from foodkg_store.core.errors import BadInput
from foodkg_store.core.options import Options, declared
from foodkg_store.decisions.decision import Decision
from foodkg_store.engine.engine import Engine
from foodkg_store.engine.jobs import job
from foodkg_store.engine.results import Body, format_to_write
from foodkg_store.engine.workers.worker import Job, Watch
from foodkg_store.enrichment.options import DecideOptions, EnrichOptions, MatchOptions
from foodkg_store.extras.communities.options import Community, CommunityOptions
from foodkg_store.extras.elaboration.options import Elaboration, ElaborationOptions
from foodkg_store.extras.subgraphs.options import Subgraph, SubgraphOptions
from foodkg_store.files.credits import file_credit, record_source
from foodkg_store.files.endpoints.options import EndpointOptions
from foodkg_store.files.options import LoadOptions
from foodkg_store.files.tables.options import TableOptions
from foodkg_store.tables.options import RemoveOptions
from foodkg_store.vectors.evaluation.options import EvaluationOptions, RatingColumns
from foodkg_store.vectors.settings import VectorSettings

with deferred_imports():
    from foodkg_store.engine.store.backup import backup, restore
    from foodkg_store.engine.store.checking import check
    from foodkg_store.engine.store.compaction import remove_leftovers
    from foodkg_store.enrichment.deciding import decide
    from foodkg_store.enrichment.matching.match import MatchReport, match, prepare
    from foodkg_store.enrichment.run.coordinator import enrich
    from foodkg_store.enrichment.run.report import Report
    from foodkg_store.extras.communities.finding import communities
    from foodkg_store.extras.diversity.sampling import Pick, panel
    from foodkg_store.extras.elaboration.listing import elaborate
    from foodkg_store.extras.questions.asking import ask
    from foodkg_store.extras.subgraphs.extracting import store_subgraph, subgraph_document
    from foodkg_store.files.endpoints.copying import copy_endpoint
    from foodkg_store.linking.names.lists import describe_names, read_abbreviations, set_names
    from foodkg_store.loading.files import load_files
    from foodkg_store.loading.preview import Preview, preview_table
    from foodkg_store.tables.ledger import Table, loaded_tables
    from foodkg_store.tables.removing import remove_table
    from foodkg_store.vectors.evaluation.report import html_report
    from foodkg_store.vectors.evaluation.run import evaluate

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])
AnyPath: TypeAlias = str | os.PathLike[str]


def command(*options: type[Options]) -> Callable[[Method], Method]:
    """Marks a method whose messages reach the user. `options` declare the keywords that it takes as `**`."""

    def decorate(method: Method) -> Method:
        @wraps(method)
        def run(self: "Commands", /, *args: Any, **kwargs: Any) -> Any:
            with self._running(method, options):
                return method(self, *args, **kwargs)

        return cast(Method, run)

    return decorate


def load(
    context: Context, paths: Sequence[Path], options: LoadOptions, credit: Sequence[Triple], name: str | None = None
) -> list[str]:
    """`credit` is about the files' source. `name` is what messages call a file that only stands in for a table."""
    loaded = load_files(context.store, paths, options, context, name)
    record_source(context.store, credit)
    return [f"Loaded {one.content}." if name else str(one) for one in loaded]


def _tables(context: Context) -> "list[Table]":
    return loaded_tables(context.store)


class Commands:
    def __init__(self, engine: Engine, watch: Watch | None = None) -> None:
        """`watch` follows and cancels the work, in place of the engine's time limits."""
        self.engine = engine
        self._watch = watch

    @contextmanager
    def _running(self, method: Callable[..., Any], options: Sequence[type[Options]]) -> Iterator[None]:
        """Where an interface puts errors and remarks in its own terms."""
        yield

    def _read(self, job: "Job[T]", is_timed: bool = False) -> T:
        self.engine.folder.check()
        return self.engine.read(job, self._watch or (None if is_timed else Watch()))

    def _change(self, job: "Job[T]") -> T:
        """Unlike a load, it creates no data folder."""
        self.engine.folder.check()
        return self.engine.write(job, self._watch)

    @command(LoadOptions)
    def load(self, *files: AnyPath, **options: Any) -> list[str]:
        """As `foodkg load`, with its options as keywords. Gives a line about each file."""
        paths = [Path(file).absolute() for file in files]
        return self._load(paths, LoadOptions.of(**options), ", ".join(path.name for path in paths))

    @command(LoadOptions, EndpointOptions)
    def load_endpoint(self, url: str, **options: Any) -> str:
        """As `foodkg load --endpoint URL`. All is fetched first, so a slow endpoint holds up no other writer."""
        options["endpoint"] = url
        source, chosen = EndpointOptions.taken_from(options), LoadOptions.of(**options)
        for name, option in declared(LoadOptions).items():
            if name not in ("graph", "replace", "license", "credit") and getattr(chosen, name) != option.default:
                raise BadInput(f"{option.flag} is not an option for loading from an endpoint.", option=name)
        with tempfile.TemporaryDirectory(prefix="foodkg-endpoint-") as folder:
            path = Path(folder, "endpoint.nt" if chosen.graph else "endpoint.nq")
            with path.open("wb") as file:
                copied = copy_endpoint(source, file, keeps_graphs=chosen.graph is None)
            self._load([path], chosen, " ".join(copied.name.split("/")[2:]).strip())
        return str(copied)

    def _load(self, paths: list[Path], options: LoadOptions, title: str, name: str | None = None) -> list[str]:
        credit = file_credit(title, options.graph, options.license, options.credit)
        return self.engine.write(job(load, paths, options, credit, name), self._watch)

    @command(LoadOptions)
    def preview(self, file: AnyPath, **options: Any) -> "Preview":
        """What `load` would make of a table, or the option that it still needs."""
        # The preview holds its remarks.
        watch = Watch(listener=progress.report_stages)
        return self.engine.read(job(preview_table, Path(file).absolute(), LoadOptions.of(**options)), watch)

    @command(NamesOptions)
    def names(self, **options: Any) -> str:
        """Set how names are read, if options are given, and describe that."""
        chosen = NamesOptions.of(**options)
        if chosen != NamesOptions():
            pairs = read_abbreviations(chosen.abbreviations) if chosen.abbreviations else None
            self.engine.write(job(set_names, [] if chosen.no_abbreviations else pairs, chosen.parser), self._watch)
        return self.engine.read(job(describe_names))

    @command(RemoveOptions)
    def remove(self, table: str, **options: Any) -> str:
        """As `foodkg remove`. Gives what was done, in words."""
        return self._change(job(remove_table, table, RemoveOptions.of(**options)))

    def tables(self) -> "list[Table]":
        return self.engine.read(job(_tables), Watch())

    @command(*(training.settings for training in models.TRAININGS.values()))
    def train(self, what: str = "vectors", **settings: Any) -> dict[str, Any]:
        """As `foodkg train`. With no settings, it keeps those of the model before. Gives the training's report."""
        return self._read(job(models.train, what, models.checked_settings(what, settings)))

    def import_vectors(self, file: AnyPath, **settings: Any) -> dict[str, Any]:
        """As `foodkg train --vectors FILE`."""
        return self.train(vectors=file, **settings)

    @command(TableOptions, VectorSettings, RatingColumns, EvaluationOptions)
    def evaluate(self, *ratings: AnyPath, html: AnyPath | None = None, **options: Any) -> dict[str, Any]:
        """As `foodkg evaluate`, with `models`, `terms` and its other options as keywords. Gives its JSON."""
        result = self._read(job(evaluate, EvaluationOptions.side_by_side(ratings, **options)))
        if html is not None:
            replace_file(Path(html), html_report(result))
        return result

    @command(EnrichOptions)
    def enrich(self, *, workers: int | None = None, scheduler: str | None = None, **options: Any) -> "Report":
        """As `foodkg enrich`; the keywords are the fields of `EnrichOptions`."""
        # It reports from several threads, and all of that is the caller's.
        watch = self._watch or Watch(listener=partial(progress.report, origin=threading.get_ident()))
        return enrich(self.engine, EnrichOptions.of(**options), watch, workers=workers, scheduler=scheduler)

    @command(MatchOptions)
    def match(self, source: str, target: str, output: AnyPath | None = None, **options: Any) -> "MatchReport":
        """As `foodkg match`. The report has `resources`, `matched`, `unsure`, `unmatched` and `columns`."""
        chosen, download = MatchOptions.of(**options), ExportOptions(table=source, target=target)
        export = export_job(Path(output).name, download) if output else None
        sides = self._read(job(prepare, source, target, chosen))
        report = self.engine.write(job(match, *sides, chosen), self._watch or Watch())
        if output and export:
            self._read(export).save(Path(output))
        return report

    @command(DecideOptions)
    def decide(self, decisions: Iterable[tuple[str, str, str, str | None]], **options: Any) -> int:
        """Many (verdict, resource, property, value) in one write. Gives the number that changed something."""
        chosen = DecideOptions.of(**options)
        details: dict[str, Any] = {"apart": chosen.apart, "by": chosen.by or "", "closeness": chosen.closeness or ""}
        return self._change(job(decide, [Decision.typed(*one, **details) for one in decisions], chosen.target))

    @command()
    def ask(self, question: str | Iterable[str]) -> Any:
        """As `foodkg ask`. Gives a reply with `answers`, `labels`, `reason` and `sparql`; for a list, a list."""
        questions = [question] if isinstance(question, str) else list(question)
        if odd := [one for one in questions if not isinstance(one, str)]:
            raise BadInput(f"A question is a text, and {odd[0]!r} is not.")
        replies = self._read(job(ask, questions), is_timed=True)
        return replies[0] if isinstance(question, str) else replies

    @command(ElaborationOptions)
    def elaborate(self, rows: Any, targets: Iterable[Any] | None = None, **options: Any) -> list[Elaboration]:
        """As `foodkg elaborate`, for a list of texts or rows, or a data frame. Targets learn the weights."""
        wanted = None if targets is None else list(targets)
        return self._read(job(elaborate, rows_of(rows), ElaborationOptions.of(**options), wanted), is_timed=True)

    @command(SubgraphOptions)
    def subgraph(self, seeds: str | Iterable[str], file: AnyPath | None = None, **options: Any) -> Subgraph:
        """As `foodkg subgraph`. Gives the members with their reasons, and writes the file or graph if one is named."""
        return self.write_subgraph(SubgraphOptions.of(seeds=seeds, **options), Path(file) if file else None)[0]

    def write_subgraph(self, options: SubgraphOptions, file: Path | None) -> tuple[Subgraph, Body | None]:
        """With a format and no file, the document is given too."""
        is_document = bool(file or options.format)
        if options.graph:
            if is_document:
                raise BadInput("A sub-graph goes to --graph or to a document, not both.", option="graph")
            return self._change(job(store_subgraph, options)), None
        media_type = format_to_write(file.name if file else "", options.format).media_type if is_document else None
        found, body = self._read(job(subgraph_document, options, media_type))
        if body and file:
            body.save(file)
        return found, None if file else body

    @command(CommunityOptions)
    def communities(self, **options: Any) -> list[Community]:
        """As `foodkg communities`; the keywords are the fields of `CommunityOptions`."""
        return self._read(job(communities, CommunityOptions.of(**options)), is_timed=True)

    @command()
    def panel(self, scope: str, k: int) -> "list[Pick]":
        """The first k answers of `diverse`, each with the pick most like it and the number that it stands for."""
        return self._read(job(panel, to_term(scope), k), is_timed=True)

    @command(ExportOptions)
    def export(self, file: AnyPath, **options: Any) -> None:
        """As `foodkg export`: RDF, a table with its enrichment, or SSSOM."""
        self._read(export_job(Path(file).name, ExportOptions.of(**options))).save(Path(file))

    @command()
    def export_vectors(self, file: AnyPath, *, keys: str = "iri") -> None:
        """As `foodkg export --vectors FILE`."""
        self._read(vectors_job(keys)).save(Path(file))

    def status(self) -> dict[str, Any]:
        return self._read(job(status))

    def check(self) -> list[str]:
        """As `foodkg check`. Gives the parts that it verified, or raises `Damaged`, which names each damaged one."""
        return check(self.engine.folder)

    @command()
    def compact(self) -> None:
        """As `foodkg compact`."""
        self.engine.folder.check()
        self.engine.compact(self._watch)
        self._let_go()
        remove_leftovers(self.engine.folder)

    def _let_go(self) -> None:
        """Where an interface releases the replaced versions that it holds in this process."""

    @command()
    def backup(self, folder: AnyPath) -> None:
        backup(self.engine.folder, Path(folder))

    @command()
    def restore(self, folder: AnyPath, *, replace: bool = False) -> None:
        restore(self.engine.folder, Path(folder), replace)
