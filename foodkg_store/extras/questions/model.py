"""What example questions taught. It holds wordings and predicates only, so it outlives changes to the data."""

from foodkg_store.core.context import ModelKind
from foodkg_store.core.model_files import SavedModel


class PathWeights:
    def __init__(self, saved: SavedModel) -> None:
        self.features: dict[str, int] = {name: row for row, name in enumerate(saved.json("features"))}
        # Pairs of a role in a path and a step, which is a predicate's IRI after ">" or "<".
        self.traits = {(role, step): column for column, (role, step) in enumerate(saved.json("traits"))}
        self.weights = saved.array("weights")


QUESTIONS = ModelKind("questions", "foodkg train questions --examples FILE", PathWeights)
