"""Measures `link` beside text2term.

quality: cross-validated, and with each vocabulary left out of the fit; also after each set's first 200 cases were
decided, on the others. states: names made from FoodOn's labels with the opposite state. speed: USDA's names over HTTP.
"""

import argparse
import csv
import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import argument_parser, clocked, header, models_of, show, trained_agrovoc
from pyoxigraph import Literal
from servers import message, serving
from text2term.term import OntologyTerm
from text2term.tfidf_mapper import TFIDFMapper

from foodkg_store.decisions.learning import LinkDecision
from foodkg_store.linking.index import TargetIndex
from foodkg_store.linking.learning import Case, calibrated, taught, vocabulary_bias
from foodkg_store.linking.linker import THRESHOLD, Linker
from foodkg_store.linking.ranker import Ranker
from foodkg_store.vectors.model import VECTORS, Space

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from fit_linker import fit, gather
from linking_cases import FOLDS, MAPPINGS, CaseSet, case_sets, linker_of

DECISIONS = 200
IN_MEAN = [name for name in MAPPINGS if name != "fuels"]
SCORED = [*MAPPINGS, "USDA names", "FAO names", "products", "no concept, agrovoc"]
# Written apart from the linker's own list of states.
OPPOSITES = {"raw": "cooked", "cooked": "raw", "dried": "fresh", "fresh": "dried", "frozen": "canned", "fried": "raw"}
OPPOSITES |= {"sweetened": "unsweetened", "unsweetened": "sweetened", "salted": "unsalted", "boiled": "roasted"}
# For each case: whether it has an answer, the first is right, a link is asserted, and that is right or a parent.
Outcomes = list[tuple[bool, bool, bool, bool]]


def text2term(targets: TargetIndex | Space, names: list[str]) -> dict[int, str]:
    """For the position of each name, its best concept."""
    texts = defaultdict(set)
    for row, text in zip(targets.labels.rows.tolist(), targets.labels.texts, strict=True):
        texts[targets.iris[row]].add(text)
    mapper = TFIDFMapper({iri: OntologyTerm(iri, own) for iri, own in texts.items()})
    # It complains of each IRI that has no known prefix.
    with redirect_stderr(io.StringIO()):
        found = mapper.map(names, list(range(len(names))), max_mappings=1, min_score=0)
    found = found.sort_values("Mapping Score", kind="stable")
    return dict(zip(found["Source Term ID"], found["Mapped Term IRI"], strict=True))


def outcomes(linker: Linker, cases: list[Case]) -> Outcomes:
    found, index = [], linker.index
    for case, links in zip(cases, linker.link([case.text for case in cases], 1), strict=True):
        row = index.rows[links[0].concept.value] if links else None
        parents = index.parents.find(np.array(list(case.right), np.int64), len(index.iris))[1].tolist()
        is_asserted = bool(links) and links[0].score >= THRESHOLD
        found.append((bool(case.right), row in case.right, is_asserted, row in case.right or row in parents))
    return found


def figures(found: Outcomes) -> np.ndarray:
    """Top 1, the precision of links, and the share of names that need no person."""
    answerable, first, asserted, fair = np.array(found, bool).reshape(-1, 4).T
    with np.errstate(invalid="ignore"):
        settled = np.where(asserted, fair, ~answerable).sum() / np.float64(len(found))
        return np.array([first.sum() / answerable.sum(), (fair & asserted).sum() / asserted.sum(), settled])


def score(source: CaseSet, ranker: Ranker, is_scored: np.ndarray) -> tuple[Outcomes, Outcomes]:
    linker, iris = replace(source.linker, ranker=ranker), source.linker.index.iris
    linker = calibrated(linker, vocabulary_bias(linker))
    chosen = np.flatnonzero(is_scored)
    before = outcomes(linker, [source.cases[at] for at in chosen])
    if source.name not in IN_MEAN:
        return before, []
    decisions = [
        LinkDecision(text.value, text.language, min((iris[row] for row in right), default=None), bool(right))
        for text, right, _ in source.cases[:DECISIONS]
    ]
    return before, outcomes(taught(linker, decisions), [source.cases[at] for at in chosen if at >= DECISIONS])


def quality(options: argparse.Namespace) -> None:
    evidence = gather(case_sets(options.data, options.work))
    scored = [one.source for one in evidence[0] if one.source.name in SCORED]

    def report(title: str, splits: list[Callable[[CaseSet], np.ndarray]]) -> None:
        """Each split says which of a set's cases are held out."""
        found = defaultdict(list)
        for held_out in splits:
            kept = (
                [one.of(~held_out(one.source)) for one in group if not held_out(one.source).all()] for group in evidence
            )
            ranker = fit(*kept)
            for source in scored:
                if held_out(source).any():
                    found[source.name].append(score(source, ranker, held_out(source)))
        rows = {
            name: np.concatenate([figures([one for part in parts for one in part[when]]) for when in (0, 1)])
            for name, parts in found.items()
        }
        header(title, "Top 1", "Precision", "Settled", f"After {DECISIONS} decisions: top 1", "Precision", "Settled")
        for name, row in (rows | {"Mean of five": np.mean([rows[name] for name in IN_MEAN], axis=0)}).items():
            show(name, *(f"{value:.3f}".replace("nan", "") for value in row))

    header("text2term", "Top 1")
    for source in scored:
        index = source.linker.index
        answers = text2term(index, [case.text.value for case in source.cases])
        if hits := [
            index.rows.get(answers.get(at)) in case.right for at, case in enumerate(source.cases) if case.right
        ]:
            show(source.name, f"{np.mean(hits):.3f}")
    report("Cross-validated", [lambda source, fold=fold: source.folds == fold for fold in range(FOLDS)])
    vocabularies = dict.fromkeys(source.vocabulary for source in scored)
    report(
        "Vocabulary left out",
        [lambda source, name=name: np.full(len(source.cases), source.vocabulary == name) for name in vocabularies],
    )


def states(options: argparse.Namespace) -> None:
    linker, cases = linker_of(options.data, options.work, "foodon"), []
    index = linker.index
    for text in index.labels.texts:
        for state in set(re.findall(r"\w+", text.partition("(")[2])) & OPPOSITES.keys():
            name = re.sub(rf"\b{state}\b", OPPOSITES[state], text).replace(" (", ", ").replace(")", "")
            if OPPOSITES[state] not in text.replace(state, ""):
                cases.append((name, state))
    found = linker.link([Literal(name) for name, _ in cases], 1)
    sure = [(links[0], state) for links, (_, state) in zip(found, cases, strict=True) if links[0].score >= THRESHOLD]
    own = index.labels_in(["en"])[1]
    names = [index.labels.texts[own.first(np.array([index.rows[link.concept.value]]), 0)[0]] for link, _ in sure]
    wrong = sum(state in re.findall(r"\w+", name) for name, (_, state) in zip(names, sure, strict=True))
    print(f"\nOpposite states: {len(cases)} names, {len(sure)} linked, {wrong} to a class that has the first state")


def speed(options: argparse.Namespace) -> None:
    with (options.data / "usda/foods.csv").open(encoding="utf-8", newline="") as file:
        names = [food["short_name"] for food in csv.DictReader(file)]
    with trained_agrovoc(options) as folder, serving(folder) as server:

        def link(texts: list[str]) -> str:
            values = " ".join(map(json.dumps, texts))
            return clocked(server.send, message(f"SELECT ?x (foodkg:link(?x) AS ?y) {{ VALUES ?x {{ {values} }} }}"))[1]

        header("Call", "Time")
        show("A worker's first", link(["rye bread, sliced"]))
        show(f"{len(names):,} new names", link(names))
        show("The same again", link(names))
        show("One new name", link(["pear juice, fresh"]))
        server.send(message("INSERT DATA { GRAPH <urn:other> { <urn:a> <urn:b> 1 } }", "update"))
        show("One new name, after a write to another graph", link(["plum juice, fresh"]))
        space = models_of(folder).model(VECTORS)
        # Its first call loads a registry of prefixes.
        text2term(space, names[:1])
        show(f"text2term, {len(names):,} names and its index", clocked(text2term, space, names)[1])


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (quality, states, speed)}
    parser = argument_parser(__doc__, takes_trained=True)
    parser.add_argument("work", type=Path, help="a folder that keeps the trained vocabularies between runs")
    parser.add_argument("tasks", nargs="+", choices=tasks)
    chosen = parser.parse_args()
    for name in chosen.tasks:
        tasks[name](chosen)
