"""The link predictor on a standard split and on planted errors; `relation` on CogALex-V and on look-alike names."""

import gzip
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from common import AGROVOC, argument_parser, timed, trained_agrovoc
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Store
from scoring import table

import foodkg_store
from foodkg_store.core.context import Context, Models
from foodkg_store.core.terms import iri
from foodkg_store.files.starter import STARTER
from foodkg_store.numeric.kge.evaluation import Ranks, evaluate
from foodkg_store.numeric.paths.graph import forwards, numbers
from foodkg_store.numeric.paths.inverses import find_mirrors
from foodkg_store.numeric.paths.minerva import MINERVA, train_agent
from foodkg_store.prediction.explaining import explain
from foodkg_store.prediction.facts import read_facts
from foodkg_store.prediction.labelling import fit_projection
from foodkg_store.prediction.learners.labelled_graph import LabelledGraph
from foodkg_store.prediction.learners.link_training import train_predictor
from foodkg_store.prediction.learners.names import Lexicon, Names
from foodkg_store.prediction.learners.ranker import NO_ANSWER, queries_for
from foodkg_store.prediction.learners.relation_training import (
    class_quality,
    examples_of_facts,
    sides_of,
    train_classifier,
)
from foodkg_store.prediction.model import LINKS
from foodkg_store.prediction.settings import LinkSettings
from foodkg_store.prediction.training import train_links
from foodkg_store.vectors.encoder_files import install_encoder
from foodkg_store.vectors.settings import DEFAULT_ENCODER, VectorSettings
from foodkg_store.vectors.training import train_vectors
from foodkg_store.vocabulary.spelling import stemmed

LEXICAL = ("SYN", "ANT", "HYPER", "PART_OF", "RANDOM")
CHECKS = ["split", "cogalex", "errors", "lookalikes"]
PLANTED = 200
JUDGED = 4000


def numbered(*tables: list[list[str]]) -> tuple[list[str], list[str], list[np.ndarray]]:
    """The things and predicates of tables of (thing, predicate, thing), and the tables in their numbers."""
    things = sorted({row[end] for table in tables for row in table for end in (0, 2)})
    predicates = sorted({row[1] for table in tables for row in table})
    thing, predicate = ({name: at for at, name in enumerate(names)} for names in (things, predicates))
    return things, predicates, [numbers([(thing[s], predicate[p], thing[o]) for s, p, o in rows]) for rows in tables]


def standard_split(folder: Path, settings: LinkSettings, part: str) -> None:
    """Trained on the training triples alone, chosen on the validation ones, and ranked on the test ones both ways."""
    texts = [gzip.decompress((folder / f"{name}.tsv.gz").read_bytes()).decode() for name in ("train", "valid", "test")]
    things, predicates, (train, valid, test) = numbered(*([row.split("\t") for row in t.splitlines()] for t in texts))
    count, started, cpu = len(things), time.perf_counter(), time.process_time()
    mirrors, nothing = find_mirrors(train, len(predicates)), np.zeros((count, 1), np.float32)
    unnamed = Lexicon(Names(nothing, nothing, np.zeros((count, 3), np.int64)), [], numbers([]))
    kg, held_out = LabelledGraph.of(mirrors.merge(train), mirrors.symmetric, unnamed), mirrors.merge(valid)
    if settings.model == MINERVA:
        # Without the ranker, which would answer no question here.
        agent = train_agent(kg.graph, kg.stored, settings.embedding(count, len(train)), None, lambda _: None)
    else:
        predictor, _ = train_predictor(kg, held_out[~kg.holds(forwards(held_out))], settings)
    print(f"{folder.name}: trained in {time.perf_counter() - started:.0f} s, {time.process_time() - cpu:.0f} s of CPU")

    def scores(origins: np.ndarray, relations: np.ndarray) -> np.ndarray:
        found = np.zeros((len(origins), count + 1), np.float32)
        for rows in np.array_split(np.arange(len(origins)), 1 + len(origins) // 128):
            queries = queries_for(kg, np.column_stack([origins[rows], relations[rows], np.full(len(rows), NO_ANSWER)]))
            if settings.model == MINERVA:
                found[rows, :count] = np.exp(agent.log_probabilities(queries.questions))
            else:
                candidates, chances = predictor.answers(queries)
                found[rows[:, None], candidates] = chances
            # What a symmetric or inverse predicate implies is certain. The product leaves it out as already stored.
            starts = queries.questions.starts
            implied = starts.only(starts.relations == relations[rows][starts.rows])
            found[rows[implied.rows], implied.ends] = 2
        return found[:, :count]

    ranks = evaluate(
        lambda heads, kinds: scores(heads, mirrors.relations[kinds]),
        lambda tails, kinds: scores(tails, kg.inverse[mirrors.relations[kinds]]),
        test if part == "test" else valid,
        np.concatenate([train, valid, test]),
        count,
    )
    objects = Ranks(*(np.split(column, 2)[0] for column in (ranks.ranks, ranks.relations)))
    for name, own in {"both ways": ranks, "objects": objects}.items():
        print(f"  {part}, {name}: MRR {own.mrr:.3f}, hits@1 {own.hits(1):.3f}, hits@10 {own.hits(10):.3f}", flush=True)


def cogalex(folder: Path, scratch: Path, threads: int | None) -> None:
    """There is no graph, so both models see the two words alone."""
    files = [(folder / f"cogalex-{name}-en.txt").read_text().splitlines() for name in ("train", "test")]
    tables = [[[a, kind, b] for a, b, kind in map(str.split, lines)] for lines in files]
    words, kinds, (train, test) = numbered(*tables)
    for pairs in (train, test):
        pairs[:, 1] = numbers([2 * LEXICAL.index(kind) for kind in kinds])[pairs[:, 1]]
    encoder = install_encoder(DEFAULT_ENCODER, VectorSettings(threads=threads), scratch / "encoder", None)
    encoded = encoder.encode(words)
    lexicon = Lexicon(fit_projection(encoded, encoder).names(words, encoded), stemmed(words), np.arange(len(words)))
    kg = LabelledGraph.of(train[:0], np.array([True, True, False, False]), lexicon, threads)
    for name in ("stm", "default"):
        classifier = train_classifier(kg, examples_of_facts(train), name == "stm", np.random.default_rng(0), threads)
        named = 2 * classifier.probabilities(*sides_of(kg, examples_of_facts(test)))[:, ::2].argmax(axis=1)
        f1, sizes = class_quality(test[:, 1], named)[2][:-1:2], np.bincount(test[:, 1])[:-1:2]
        each = ", ".join(f"{kind} {value:.2f}" for kind, value in zip(LEXICAL, f1, strict=False))
        print(f"CogALex-V, {name}: weighted F1 without RANDOM {np.average(f1, weights=sizes):.3f} ({each})", flush=True)


def planted_errors(source: Path, scratch: Path, trained: Path | None, threads: int | None) -> None:
    """Give concepts a wrong parent, half in place of the true one; train on that; and look for them."""
    store, random, broader, narrower = Store(), np.random.default_rng(0), iri("skos:broader"), iri("skos:narrower")
    store.load(gzip.decompress(source.read_bytes()), RdfFormat.TURTLE)
    facts = read_facts(store)
    hierarchy = random.permutation(facts.stored[facts.stored[:, 1] == facts.predicates.index(broader.value)])
    pairs = [(NamedNode(facts.iris[child]), NamedNode(facts.iris[parent])) for child, _, parent in hierarchy]
    wrong = [(child, other) for (child, _), (_, other) in zip(pairs[:PLANTED], pairs[::-1], strict=False)]
    wrong = [pair for pair in wrong if pair not in set(pairs)]
    for change, changed in ((store.remove, pairs[: PLANTED // 2]), (store.add, wrong)):
        for child, parent in changed:
            change(Quad(child, broader, parent))
            change(Quad(parent, narrower, child))
    if trained:
        shutil.copytree(trained / "models" / "vectors", scratch / "models" / "vectors")
    else:
        train_vectors(Context(store, Models(scratch)), VectorSettings(threads=threads))
    train_links(Context(store, Models(scratch)), LinkSettings(threads=threads))
    context, judged = Context(store, Models(scratch)), wrong + pairs[PLANTED : PLANTED + JUDGED]
    children, parents = zip(*judged, strict=True)
    cpu = time.process_time()
    chances = np.array(context.model(LINKS).plausibility(context, children, [broader] * len(judged), parents))
    print(f"{source.name}: {len(wrong)} planted among {len(judged):,} facts, {time.process_time() - cpu:.1f} s of CPU")
    found = (np.argsort(chances)[: len(wrong)] < len(wrong)).mean()
    auc = (chances[: len(wrong), None] < chances[len(wrong) :]).mean()
    medians = [f"{np.median(part):.2f}" for part in np.split(chances, [len(wrong)])]
    print(f"  planted among as many lowest: {found:.2f}; AUC {auc:.3f}; medians {' and '.join(medians)}")
    for name, call in {
        "predict": lambda a, b: context.model(LINKS).answers(context, [a], [broader], 10),
        "predict for a text": lambda a, b: context.model(LINKS).answers(
            context, [Literal(f"dried {a.value[-6:]}")], [broader], 10
        ),
        "plausibility": lambda a, b: context.model(LINKS).plausibility(context, [a], [broader], [b]),
        "explain": lambda a, b: explain(context, [a], [b], 3),
    }.items():
        print(f"  {name}: {1000 * np.median([timed(call, *pair)[1] for pair in pairs[-60:]]):.1f} ms a call")


def lookalikes(folder: Path, part: str) -> None:
    """New terms beside concepts of AGROVOC, most of which share a word. The labels are a model's."""
    rows = [row[1:] for row in table(Path(__file__).with_name("lookalikes.tsv")) if row[0] == part]
    terms, concepts, labels = zip(*rows, strict=True)
    with foodkg_store.open(folder) as graph:
        if not (folder / "models" / "relations" / "CURRENT").exists():
            graph.train("relations")
        named = Counter(label for label, found in zip(labels, graph.relation(terms, concepts), strict=True) if found)
    for label, kind in (("yes", "true kinds"), ("no", "look-alikes")):
        print(f"A relation is named for {named[label]} of {labels.count(label)} {kind}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS)
    parser.add_argument("--split", default="WN18RR", help="a folder of linkpred/")
    parser.add_argument(
        "--starter", action="store_true", help="plant the errors in the starter vocabulary, not AGROVOC"
    )
    parser.add_argument("--trained", type=Path, help="a data folder of that vocabulary, to save encoding its labels")
    parser.add_argument("--model", default="default", help="the link model for that split")
    parser.add_argument("--part", choices=["validation", "test"], default="test")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "split" in options.only:
            standard_split(
                options.data / "linkpred" / options.split,
                LinkSettings(options.model, threads=options.threads),
                options.part,
            )
        if "cogalex" in options.only:
            cogalex(options.data / "lexrel", Path(scratch), options.threads)
        if "errors" in options.only:
            source = Path(STARTER) if options.starter else options.data / AGROVOC
            planted_errors(source, Path(scratch), options.trained, options.threads)
    if "lookalikes" in options.only:
        with trained_agrovoc(options) as folder:
            lookalikes(folder, options.part)


if __name__ == "__main__":
    main()
