"""A result as tables of text, for the terminal and for the report."""

from typing import Any, NamedTuple

SAMPLES = {"concepts": "pairs of two concepts", "all": "pairs in all"}
MARK = "*"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def method(result: dict[str, Any]) -> list[str]:
    """What a reader must know of the correlations."""
    lines = [
        f"Spearman's rho of cosines against ratings, with its 95% interval from {result['resamples']:,} resamples of "
        "the pairs. Every model gets the same pairs.",
        "A pair that a model cannot place gets the median of that model's other cosines. Only a model that is made "
        "with the text encoder gets its help.",
    ]
    if len(result["models"]) > 1:
        lines.append(
            f"{MARK} differs from {result['models'][0]['name']}: the 95% interval of the difference leaves out 0."
        )
    return lines


def about(ratings: dict[str, Any]) -> str:
    return (
        f"{ratings['file']}: {ratings['rows']:,} rows give {ratings['pairs']:,} different pairs, of which "
        f"{ratings['pairs_of_one_thing']:,} name one thing twice and are left out."
    )


def measure_name(measure: dict[str, Any]) -> str:
    if measure["min_pairs"] is None:
        return f"All {measure['pairs']:,} pairs"
    relations = "1 relation" if measure["relations"] == 1 else f"{measure['relations']} relations"
    return f"Mean of {relations} with {measure['min_pairs']}+ ({measure['pairs']:,} pairs)"


def _cell(score: dict[str, Any]) -> str:
    (low, high), (least, most) = score["interval"], score["difference_interval"]
    mark = f" {MARK}" if least > 0 or most < 0 else ""
    return f"{score['rho']:z.3f} ({low:z.2f} to {high:z.2f}){mark}"


def correlations(ratings: dict[str, Any], kind: str) -> Table:
    sample = ratings["samples"][kind]
    title = f"{ratings['file']}: {sample['pairs']:,} {SAMPLES[kind]}"
    if not sample["measures"]:
        return Table(f"{title}. A correlation needs three or more, with different ratings.", [], [])
    header, rows = ["Model", *map(measure_name, sample["measures"])], []
    for name, unplaced in sample["unplaced"].items():
        cells = [name, *(_cell(measure["models"][name]) for measure in sample["measures"])]
        rows.append([*cells, f"{unplaced:,}"] if kind == "all" else cells)
    return Table(title, [*header, "Pairs not placed"] if kind == "all" else header, rows)


def by_relation(sample: dict[str, Any]) -> Table:
    rows = [[one["relation"], f"{one['pairs']:,}", *map(_cell, one["models"].values())] for one in sample["relations"]]
    return Table("Each relation", ["Relation", "Pairs", *sample["unplaced"]], rows)


def nearest(term: dict[str, Any]) -> Table:
    rows = [
        [name, "; ".join(one["label"] for one in found) or "(cannot place it)"]
        for name, found in term["models"].items()
    ]
    return Table(f"Nearest to {term['term']}", ["Model", "Concepts"], rows)


def models(result: dict[str, Any]) -> Table:
    mapped = result["map"]["models"] if result["map"] else {}
    shares = {name: f"{one['cohesion']:.2f}" for name, one in mapped.items() if one["cohesion"] is not None}
    rows = []
    for one in result["models"]:
        name, encoder = one["name"], "yes" if one["uses_encoder"] else "no"
        rows.append([name, one["settings"]["model"], str(one["dimensions"]), encoder, shares.get(name, "")])
    header = ["Model", "Kind", "Dimensions", "Text encoder", "Cohesion of the terms' groups"]
    return Table(f"Models of {result['concepts']:,} concepts", header, rows)
