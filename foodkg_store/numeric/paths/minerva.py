"""MINERVA (Das et al. 2018): an agent that learns by REINFORCE to walk from a question's origin to its answer.

As in the other path models, the first step is along the question's own starts, and no walk returns to its origin.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from foodkg_store.core.errors import BadInput
from foodkg_store.numeric.autodiff import Value, relu, side_by_side, sigmoid, tanh
from foodkg_store.numeric.exact import Matrix
from foodkg_store.numeric.kge.schedule import Clock
from foodkg_store.numeric.kge.settings import DENSE, KgeSettings
from foodkg_store.numeric.network import Adam, Parameters, Weights, minibatches, parameters_of
from foodkg_store.numeric.paths.graph import Edges, Flags, Numbers, edges_of, numbers
from foodkg_store.numeric.paths.inverses import pair_codes
from foodkg_store.numeric.paths.questions import Questions, hiding
from foodkg_store.numeric.ragged import best_of_groups
from foodkg_store.numeric.softmax import ABSENT

MINERVA = "minerva"
BEAM = 100
DIMENSIONS, BATCH, ROLLOUTS = 32, 48, 12
EPOCHS, FEWEST_STEPS, MOST_STEPS = 6, 200, 1500
RATE, ENTROPY_WEIGHT = 0.01, 0.05
# Of a node's edges with one relation, the agent is offered an even sample.
MOST_WAYS = 50


class Walks(NamedTuple):
    """A row for each walk."""

    questions: Numbers
    # The relation and the node of each step, after a first column for the origin.
    relations: Numbers
    nodes: Numbers
    chances: Matrix

    def take(self, rows: Numbers) -> "Walks":
        return Walks._make(column[rows] for column in self)


class Choice(NamedTuple):
    """The policy for one more step of each walk."""

    # For each walk, a score for every relation.
    table: Value
    # The LSTM's output and cell.
    state: tuple[Value, Value]
    # The edges on offer, with their probabilities as weights.
    moves: Edges


@dataclass(frozen=True)
class Agent:
    # Only the relations below `stay` are followed. That one keeps the agent where it is.
    graph: Edges
    stay: int
    weights: Weights
    model: str = MINERVA

    def arrays(self) -> Weights:
        return self.weights

    def log_probabilities(self, questions: Questions) -> Matrix:
        """For each question and node in its relation's range, that a walk ends there."""
        walks, shape = self._search(questions), (len(questions.origins), self.graph.row_count)
        chances = coo_array((walks.chances, (walks.questions, walks.nodes[:, -1])), shape).toarray()
        has, is_foreign = self._ranges
        is_offered = (chances > 0) & (is_foreign[questions.relations] @ has.T == 0)
        return np.asarray(np.log(chances, out=np.full(shape, ABSENT, np.float32), where=is_offered))

    @cached_property
    def _ranges(self) -> tuple[csr_array, Flags]:
        """The relations of each node; and for each relation, those that none of its ends has.

        A node with one of those is of another kind. Walks end at such nodes too, above all after little training.
        """
        facts = self.graph.only(self.graph.relations < self.stay)
        has, is_end = (
            csr_array((facts.weights, (nodes, facts.relations)), (facts.row_count, self.stay))
            for nodes in (facts.rows, facts.ends)
        )
        return has, (is_end.T @ has).toarray() == 0

    def walks_to(self, questions: Questions, ends: Numbers) -> Walks:
        """The likeliest walk of each question that reaches its end."""
        walks = self._search(questions)
        walks = walks.take(np.flatnonzero(walks.nodes[:, -1] == ends[walks.questions]))
        return walks.take(best_of_groups(walks.questions, walks.chances, 1))

    def _search(self, questions: Questions) -> Walks:
        """A beam search, which keeps every last step."""
        parameters, (walks, state) = parameters_of(self.weights), self._start(questions, 1)
        for hop in range(self.hops if len(walks.questions) else 0):
            _, state, moves = self._choice(parameters, questions, walks, state)
            rows, taken = moves.rows, np.arange(len(moves.ends))
            if hop < self.hops - 1:
                taken = best_of_groups(walks.questions[rows], walks.chances[rows] * moves.weights, BEAM)
                state = Value(state[0].data[rows[taken]]), Value(state[1].data[rows[taken]])
            walks = _extended(walks.take(rows[taken]), moves, taken)
        return walks

    @cached_property
    def hops(self) -> int:
        """In a dense graph, three steps lead anywhere."""
        return 2 if (self.graph.relations < self.stay).sum() >= 2 * DENSE * self.graph.row_count else 3

    @cached_property
    def _moves(self) -> Edges:
        nodes = np.arange(self.graph.row_count)
        return self._followed(self.graph).joined(edges_of(len(nodes), nodes, np.full(len(nodes), self.stay), nodes))

    def _followed(self, edges: Edges) -> Edges:
        """Each weighs its share of its relation, since the agent chooses a relation and then any of its edges."""
        edges = edges.only(edges.relations < self.stay).thinned(MOST_WAYS)
        sizes = edges.run_sizes
        return edges._replace(weights=np.repeat(1 / sizes, sizes).astype(np.float32))

    def _start(self, questions: Questions, copies: int) -> tuple[Walks, tuple[Value, Value]]:
        asking = np.repeat(np.flatnonzero(np.diff(self._followed(questions.starts).offsets)), copies)
        stays, ones = np.full((len(asking), 1), self.stay), np.ones(len(asking), np.float32)
        empty = Value(np.zeros((len(asking), self.weights["vectors"].shape[1]), np.float32))
        return Walks(asking, stays, questions.origins[asking, None], ones), (empty, empty)

    def _choice(self, parameters: Parameters, questions: Questions, walks: Walks, state: tuple[Value, Value]) -> Choice:
        vectors, (output, cell) = parameters["vectors"], state
        gates = side_by_side(vectors[walks.relations[:, -1]], output) @ parameters["gates"]
        forget, let_in, let_out, fresh = (gates + parameters["gate_bias"]).chunks(4)
        cell = sigmoid(forget) * cell + sigmoid(let_in) * tanh(fresh)
        output = sigmoid(let_out) * tanh(cell)
        asked = parameters["questions"][questions.relations[walks.questions]]
        table = relu(output @ parameters["hidden"] + asked) @ parameters["action"] @ vectors.transposed()
        if walks.nodes.shape[1] == 1:
            moves = self._followed(questions.starts).take(walks.questions)
        else:
            moves = self._moves.take(walks.nodes[:, -1])
        rows, firsts = moves.rows, moves.offsets[:-1]
        logits = table.data[rows, moves.relations]
        logits[moves.ends == walks.nodes[rows, 0]] = ABSENT
        odds = moves.weights * np.exp(logits - np.maximum.reduceat(logits, firsts)[rows])
        return Choice(table, (output, cell), moves._replace(weights=odds / np.add.reduceat(odds, firsts)[rows]))

    def reinforce(self, optimiser: Adam, facts: Numbers, random: np.random.Generator) -> int:
        """One step of learning, from rows of (start, relation, end). Gives the number of walks that arrived."""
        questions = hiding(self.graph, facts, self.stay)
        (walks, state), steps = self._start(questions, ROLLOUTS), []
        if not len(walks.questions):
            return 0
        for _ in range(self.hops):
            table, state, moves = self._choice(optimiser.parameters, questions, walks, state)
            draws = np.arange(moves.row_count) + random.random(moves.row_count)
            taken = np.cumsum(moves.weights, dtype=float).searchsorted(draws)
            taken = taken.clip(moves.offsets[:-1], moves.offsets[1:] - 1)
            walks = _extended(walks, moves, taken)
            steps.append((table, moves, taken))
        rewards = walks.nodes[:, -1] == facts[walks.questions, 2]
        # A walk that ends at another true answer is neither right nor wrong.
        known = questions.starts.only(questions.starts.relations == facts[questions.starts.rows, 1])
        counts = ~np.isin(pair_codes(walks.questions, walks.nodes[:, -1]), pair_codes(known.rows, numbers(known.ends)))
        baselines = np.bincount(walks.questions, rewards) / np.maximum(np.bincount(walks.questions, counts), 1)
        # Relative to the baseline, which maximises the log of the chance to arrive. The plain reward would stake all
        # on one answer, and leave the others unranked.
        advantages = (rewards - baselines[walks.questions]) * counts / (baselines[walks.questions] + 1 / ROLLOUTS)
        grads = [self._gradient(table, moves, taken, advantages) for table, moves, taken in steps]
        optimiser.step(side_by_side(*(table for table, _, _ in steps)), np.hstack(grads) / len(rewards))
        return int(rewards.sum())

    def _gradient(self, table: Value, moves: Edges, taken: Numbers, advantages: np.ndarray) -> np.ndarray:
        """Of the loss of one step: less its log probability times the advantage, and less its entropy."""
        rows, chances = moves.rows, moves.weights
        logs = np.log(chances + 1e-20)
        entropies = -np.add.reduceat(chances * logs, moves.offsets[:-1])
        of_moves = chances * (advantages[rows] + ENTROPY_WEIGHT * (logs + entropies[rows]))
        of_moves[taken] -= advantages
        return np.bincount(rows * table.width + moves.relations, of_moves, table.data.size).reshape(table.data.shape)


def _extended(walks: Walks, moves: Edges, taken: Numbers) -> Walks:
    relations, nodes = np.c_[walks.relations, moves.relations[taken]], np.c_[walks.nodes, moves.ends[taken]]
    return Walks(walks.questions, relations, nodes, walks.chances * moves.weights[taken])


def train_agent(
    graph: Edges, stored: int, settings: KgeSettings, seconds: float | None, advance: Callable[[float], None]
) -> Agent:
    """On the edges whose relation is below `stored`, each hidden while it is asked for."""
    random, clock = np.random.default_rng(settings.seed), Clock(seconds, advance)
    width, batch = settings.dimensions or DIMENSIONS, settings.batch_size or BATCH
    shapes = {
        "vectors": (stored + 1, width),
        "gates": (2 * width, 4 * width),
        "gate_bias": (1, 4 * width),
        "questions": (stored, 2 * width),
        "hidden": (width, 2 * width),
        "action": (2 * width, width),
    }
    weights = {name: random.standard_normal(shape, np.float32) * width**-0.5 for name, shape in shapes.items()}
    # Each question copies its origin's edges, and a hub has too many.
    agent = Agent(graph.thinned(), stored, weights)
    facts = np.column_stack([graph.rows, graph.relations, graph.ends])[graph.relations < stored]
    steps = max(FEWEST_STEPS, (settings.epochs or EPOCHS) * len(facts) // batch)
    steps = steps if settings.epochs else min(steps, MOST_STEPS)
    optimiser, arrivals = Adam(weights, settings.learning_rate or RATE, steps, 0), 0
    for step, rows in enumerate(minibatches(len(facts), batch, steps, random), 1):
        arrivals += agent.reinforce(optimiser, facts[rows], random)
        clock.report(step / steps)
        if step == FEWEST_STEPS and not arrivals:
            raise BadInput(
                f"minerva learns from other paths between a fact's ends, and found none within {agent.hops} steps."
                " The graph is too small, or a tree. Use --model default, which also reads labels."
            )
        if clock.is_up():
            break
    return Agent(graph, stored, weights)
