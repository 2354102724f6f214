"""One step of training: negatives, the softmax loss and Adagrad, the same for every model."""

import numpy as np

from foodkg_store.numeric.autodiff import Array, Value, dropout_mask, gradients
from foodkg_store.numeric.exact import Matrix, Rows
from foodkg_store.numeric.kge.embedding import Embedding
from foodkg_store.numeric.kge.kernels import adagrad_step
from foodkg_store.numeric.kge.plan import Plan
from foodkg_store.numeric.kge.registry import model_named
from foodkg_store.numeric.kge.tails import Tails

# Lower logits would give subnormal numbers, which many processors multiply very slowly.
LOWEST_LOGIT = -30
# Without it, an entity first met as a far-off negative would take a full step.
FIRST_HISTORY = 0.1


class Negatives:
    """Half are uniform. Half are drawn from `answers`, since frequent answers are the likely rivals."""

    def __init__(self, answers: Array, entity_count: int, count: int) -> None:
        self._answers, self._likely, self._uniform = answers, count // 2, count - count // 2
        self._takes_all = count >= entity_count
        shares = np.bincount(answers, minlength=entity_count) / len(answers)
        chances = 1 - (1 - shares) ** self._likely * (1 - 1 / entity_count) ** self._uniform
        self._weights = (np.ones(entity_count) if self._takes_all else 1 / chances).astype(np.float32)

    def draw(self, random: np.random.Generator) -> tuple[Rows, Matrix]:
        """Different entities in order, with weights that make a sum over them an unbiased estimate of one over all."""
        if self._takes_all:
            return np.arange(len(self._weights)), self._weights
        likely = self._answers[random.integers(len(self._answers), size=self._likely)]
        drawn = np.sort(np.concatenate([likely, random.integers(len(self._weights), size=self._uniform)]))
        drawn = drawn[np.append(True, drawn[1:] != drawn[:-1])]
        return drawn, self._weights[drawn]


class AdagradTable:
    """Vectors under row-wise Adagrad, which touches only the rows of a batch. Threads share it without locks."""

    def __init__(self, vectors: Matrix, is_complex: bool) -> None:
        self.vectors, self._is_complex = vectors, is_complex
        self._history = np.full(len(vectors), FIRST_HISTORY, np.float32)

    def step(self, rows: Rows, grads: Matrix, penalties: Matrix, rate: float) -> None:
        order, scratch = np.argsort(rows), np.zeros(grads.shape[1], np.float32)
        rows, grads = np.ascontiguousarray(rows), np.ascontiguousarray(grads)
        adagrad_step(self.vectors, self._history, rows, order, grads, penalties, self._is_complex, rate, scratch)


class Learner:
    """Changes the arrays of `embedding` in place."""

    def __init__(self, embedding: Embedding, plan: Plan, answers: Array) -> None:
        self._model, self._plan = model_named(plan.model), plan
        self._negatives = Negatives(answers, len(embedding.entities), plan.negatives)
        self._entities = AdagradTable(embedding.entities, self._model.is_complex)
        self._relations = AdagradTable(embedding.relations, self._model.is_complex)
        # glibc hands freed memory back to the system until it has seen a block this large freed, and faulting each
        # step's arrays in again would take longer than the step.
        np.empty(30 * 2**20, np.uint8)

    def learn(self, triples: Array, rate: float, random: np.random.Generator) -> None:
        plan = self._plan
        heads, relations, answers = triples.T
        if self._model.has_matrices:
            relations = relations[:1]
        negatives, weights = self._negatives.draw(random)
        head, own, shared = (Value(self._entities.vectors[rows]) for rows in (heads, answers, negatives))
        relation = Value(self._relations.vectors[relations])
        query = head * dropout_mask(head.data.shape, plan.dropout, random) if plan.dropout else head
        scores = self._model.score(query, relation, Tails(shared, own, compiled=True))
        grad = sampled_softmax_gradient(scores.data, answers, negatives, weights)
        *to_entities, to_relations = gradients(scores, grad, (head, own, shared, relation))
        penalties = np.repeat(np.array([plan.regularisation, 0], np.float32), [2 * len(triples), len(negatives)])
        self._entities.step(np.concatenate([heads, answers, negatives]), np.concatenate(to_entities), penalties, rate)
        self._relations.step(relations, to_relations, penalties[: len(relations)], rate)


def sampled_softmax_gradient(scores: Matrix, answers: Rows, negatives: Rows, weights: Matrix) -> Matrix:
    """The gradient of the cross-entropy of the last column, the answer's. The others are the sorted `negatives`."""
    grad: Matrix = scores - scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(grad, LOWEST_LOGIT, out=grad), out=grad)
    grad *= np.append(weights, np.float32(1))
    columns = np.minimum(np.searchsorted(negatives, answers), len(negatives) - 1)
    is_drawn = negatives[columns] == answers
    grad[is_drawn, columns[is_drawn]] = 0
    grad *= 1 / np.einsum("ij->i", grad)[:, None]
    grad[:, -1] -= 1
    return grad
