"""Joins the ranker with an embedding, and turns their scores into probabilities."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from foodkg_store.numeric.exact import SCORES_PER_BLOCK
from foodkg_store.numeric.kge.embedding import Embedding
from foodkg_store.numeric.paths.graph import Flags, Numbers, numbers
from foodkg_store.numeric.paths.minerva import Agent
from foodkg_store.numeric.softmax import ABSENT, Floats, log_softmax, softmax, with_none
from foodkg_store.prediction.learners.ranker import QUESTIONS_AT_ONCE, Queries, Ranker

# The candidates that the ranker gathers, and those that an embedding adds or, on its own, offers.
GATHERED, ADDED, OFFERED = 200, 32, 1000
# The columns of `Scored.scores`. The last two are 0 unless the question runs backwards, since "which child?" is far
# less certain than "which parent?".
RANKER, EMBEDDING, BIAS, BACKWARD_RANKER, BACKWARD_BIAS = range(5)
# The rivals that a fact is judged against.
COMPARED = 24
# The ways of judging a fact.
FROM_BOTH, NEW_SUBJECT, NEW_OBJECT, BY_EMBEDDING = range(4)


@dataclass(frozen=True)
class Calibration:
    """Weights fitted on held-out facts."""

    # For the columns of `Scored.scores`: where the embedding is used, and where it is not.
    joined: list[float] = field(default_factory=lambda: [1, 0, 0, 0, 0])
    plain: list[float] = field(default_factory=lambda: [1, 0, 0, 0, 0])
    # For the columns of `Predictor.support`: a row for each way of judging a fact.
    judged: list[list[float]] = field(
        default_factory=lambda: [[0.2, 0.3, 0.1, 0.1, 3], [0.3, 0.4, 0, 0, 3], [0, 0, 0.3, 0.4, 3], [0, 0.4, 0, 0.4, 3]]
    )


class Scored(NamedTuple):
    # Filled up with -1.
    candidates: Numbers
    # For each candidate, the ranker's logit, the embedding's log probability, and so on.
    scores: Floats
    # The questions whose origin the embedding has seen.
    is_embedded: Flags

    def logits(self, calibration: Calibration) -> Floats:
        weights = np.where(self.is_embedded[:, None], calibration.joined, calibration.plain)
        return np.where(self.candidates < 0, ABSENT, np.vecdot(self.scores, weights[:, None]))


@dataclass(frozen=True)
class Predictor:
    ranker: Ranker
    # MINERVA's agent serves as an embedding does.
    embedding: Embedding | Agent | None = None
    # Whether the embedding answers on its own. The ranker then serves only where an embedding cannot.
    is_alone: bool = False
    calibration: Calibration = field(default_factory=Calibration)

    def answers(self, queries: Queries) -> tuple[Numbers, Floats]:
        """Each question's candidates, best first and filled up with -1, and the chance that each is the missing one."""
        scored = self.scored(queries)
        chances = softmax(with_none(scored.logits(self.calibration)))[:, :-1]
        order = np.lexsort((scored.candidates, -chances, scored.candidates < 0))
        return np.take_along_axis(scored.candidates, order, 1), np.take_along_axis(chances, order, 1)

    def scored(self, queries: Queries) -> Scored:
        """For one of the `chunks` at a time."""
        is_embedded = self._is_embedded(queries.questions.origins)
        from_embedding = OFFERED if self.is_alone else ADDED
        width = GATHERED if self.embedding is None else max(from_embedding, GATHERED + ADDED)
        candidates, scores = np.full((len(is_embedded), width), -1), np.zeros((len(is_embedded), width, 5), np.float32)
        scores[..., BIAS] = 1
        if len(rows := np.flatnonzero(~is_embedded)):
            found = self.ranker.scores(queries.take(rows), np.empty((len(rows), 0), np.int64), GATHERED)
            candidates[rows, :GATHERED], scores[rows, :GATHERED, RANKER] = found
        if len(rows := np.flatnonzero(is_embedded)):
            log_probabilities = self._log_probabilities(queries.take(rows))
            count = min(from_embedding, log_probabilities.shape[1])
            best = np.argpartition(log_probabilities, -count)[:, -count:]
            best[np.take_along_axis(log_probabilities, best, 1) <= ABSENT / 2] = -1
            if not self.is_alone:
                best, logits = self.ranker.scores(queries.take(rows), numbers(best), GATHERED)
                scores[rows, : best.shape[1], RANKER] = logits
            candidates[rows, : best.shape[1]] = best
            scores[rows, : best.shape[1], EMBEDDING] = np.take_along_axis(log_probabilities, best, 1)
        scores[candidates < 0] = 0
        backward = queries.questions.relations % 2 == 1
        scores[backward, :, BACKWARD_RANKER:] = scores[backward][..., [RANKER, BIAS]]
        return Scored(candidates, scores, is_embedded)

    def plausibility(self, sides: tuple[Queries, Queries]) -> Floats:
        """Of facts with an end in the graph, asked forwards from the subject and backwards from the object.

        An embedding rates what it was trained on highly, right or wrong. So it never judges a stored fact.
        """
        subjects, objects = (side.questions.origins for side in sides)
        is_new = ~self.ranker.kg.holds(np.column_stack([subjects, sides[0].questions.relations, objects]))
        by_embedding = self.is_alone & self._is_embedded(subjects) & self._is_embedded(objects) & is_new
        ways = np.select([subjects < 0, objects < 0, by_embedding], [NEW_SUBJECT, NEW_OBJECT, BY_EMBEDDING], FROM_BOTH)
        logits = np.vecdot(self.support(sides, ways), np.array(self.calibration.judged)[ways])
        chances: Floats = np.where(subjects == objects, 0, 1 / (1 + np.exp(-logits)))
        return chances

    def support(self, sides: tuple[Queries, Queries], ways: Numbers) -> Floats:
        """For each fact: its logit and log probability from its subject, those from its object, and 1.

        What its way does not use is 0.
        """
        scores = np.tile([0.0, 0, 0, 0, 1], (len(ways), 1))
        for side, unused in enumerate((NEW_OBJECT, NEW_SUBJECT)):
            queries, ends = sides[side], sides[1 - side].questions.origins
            for rows in self.chunks(np.flatnonzero((ways != unused) & (ways != BY_EMBEDDING))):
                logits = self.ranker.scores(queries.take(rows), ends[rows, None], COMPARED)[1]
                scores[rows, 2 * side], scores[rows, 2 * side + 1] = logits[:, 0], log_softmax(with_none(logits))[:, 0]
            for rows in self.chunks(np.flatnonzero(ways == BY_EMBEDDING)):
                of_all = self._log_probabilities(queries.take(rows))
                scores[rows, 2 * side + 1] = of_all[np.arange(len(rows)), ends[rows]]
        return scores.clip(-30)

    def chunks(self, rows: Numbers) -> list[Numbers]:
        """As many questions as can be answered at once. An embedding scores every node for each."""
        nodes = 1 if self.embedding is None else self.ranker.kg.graph.row_count
        size = min(QUESTIONS_AT_ONCE, 1 + SCORES_PER_BLOCK // nodes)
        return [rows[first : first + size] for first in range(0, len(rows), size)]

    def calibrated(self, **weights: Any) -> "Predictor":
        return replace(self, calibration=replace(self.calibration, **weights))

    def _is_embedded(self, nodes: Numbers) -> Flags:
        return (nodes >= 0) & (self.ranker.kg.statistics.degrees[nodes] > 0) & (self.embedding is not None)

    def _log_probabilities(self, queries: Queries) -> Floats:
        """The embedding's log probability of every node that is not an answer already."""
        assert self.embedding is not None
        origins, relations, starts = queries.questions
        if isinstance(self.embedding, Agent):
            logits = self.embedding.log_probabilities(queries.questions)
        else:
            # The embedding numbers the reciprocal relations after all the forward ones.
            reciprocal = np.where(relations % 2 == 1, self.embedding.relation_count, 0)
            logits = self.embedding.tails(origins, relations // 2 + reciprocal)
        known = starts.only(starts.relations == relations[starts.rows])
        logits[np.r_[known.rows, np.arange(len(origins))], np.r_[known.ends, origins]] = ABSENT
        if isinstance(self.embedding, Agent):
            # Where most walks end at known answers, the few stray ones must not be scaled up to certainty.
            return logits
        # A question may have every node barred.
        return np.where(logits > ABSENT, log_softmax(logits), ABSENT)
