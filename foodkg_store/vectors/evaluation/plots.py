"""The geometry of the report's plots. The template draws and escapes them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

SIZE, MARGIN = 300, 14
# Of a plot of intervals: the room for the models' names, the axis, and one row.
NAMES_WIDTH, AXIS_WIDTH, ROW_HEIGHT = 84, 200, 20
# Okabe and Ito's, which colour-blind readers tell apart.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#b8b8b8"


class Dot(NamedTuple):
    x: float
    y: float
    colour: str
    title: str
    caption: str = ""


def _scale(values: Sequence[float], start: float, end: float) -> Callable[[float], float]:
    low, high = min(values), max(values)
    return lambda value: round(start + (end - start) * ((value - low) / (high - low) if high > low else 0.5), 1)


def intervals(measure: dict[str, Any], beside: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """On the axis that it shares with the measures beside it, which always holds 0."""
    scores = [score for one in beside for score in one["models"].values()]
    bounds = [0, 0.1, *(value for score in scores for value in (*score["interval"], score["rho"]))]
    at = _scale(bounds, NAMES_WIDTH + 8, NAMES_WIDTH + AXIS_WIDTH)
    step = 1 if max(bounds) - min(bounds) < 0.6 else 2
    ticks = [tenth / 10 for tenth in range(-10, 11, step) if min(bounds) <= tenth / 10 <= max(bounds)]
    rows = [
        {"name": name, "y": ROW_HEIGHT * (row + 0.7), "rho": score["rho"], "x": at(score["rho"])}
        | {"span": list(map(at, score["interval"]))}
        for row, (name, score) in enumerate(measure["models"].items())
    ]
    return {"rows": rows, "ticks": {tick: at(tick) for tick in ticks}, "bottom": ROW_HEIGHT * (len(rows) + 0.3)}


def scatter(plot: dict[str, Any], model: str) -> dict[str, Any]:
    pairs = zip(plot["pairs"], plot["cosines"][model], strict=True)
    placed = [(*pair, cosine) for pair, cosine in pairs if cosine is not None]
    if not placed:
        return {"dots": []}
    _, _, ratings, cosines = zip(*placed, strict=True)
    across, up = _scale(ratings, 42, SIZE - MARGIN), _scale(cosines, SIZE - 36, MARGIN)
    dots = [
        Dot(across(rating), up(cosine), COLOURS[1], f"{first}, {second}: rated {rating:g}, cosine {cosine:.2f}")
        for first, second, rating, cosine in placed
    ]
    return {"dots": dots, "ratings": (min(ratings), max(ratings)), "cosines": (min(cosines), max(cosines))}


def mapped(chart: dict[str, Any], model: str) -> list[Dot]:
    """The grey dots first and the terms last, which is the order of drawing."""
    points = chart["models"][model]["points"]
    across, up = (_scale(axis, MARGIN, SIZE - MARGIN) for axis in zip(*points, strict=True))
    dots = []
    for concept, (x, y) in zip(chart["concepts"], points, strict=True):
        colour = GREY if concept["group"] is None else COLOURS[concept["group"]]
        caption = chart["groups"][concept["group"]] if concept["is_term"] else ""
        dots.append(Dot(across(x), up(y), colour, concept["label"], caption))
    return sorted(dots, key=lambda dot: (dot.colour != GREY, bool(dot.caption)))
