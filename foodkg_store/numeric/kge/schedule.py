"""The falling learning rate and the time budget."""

import math
import time
from collections.abc import Callable

from foodkg_store.core.errors import BadInput


class Clock:
    def __init__(self, seconds: float | None, advance: Callable[[float], None]) -> None:
        if seconds is not None and not seconds > 0:
            raise BadInput(f"The time budget must be above 0 seconds, not {seconds}.")
        self._started, self._seconds = time.monotonic(), seconds or math.inf
        self._advance, self._reported = advance, 0.0

    def is_up(self) -> bool:
        return self._spent() >= 1

    def pace(self, progress: float) -> float:
        """The share of the learning rate. It falls to 0 at the end of the plan or of the budget, whichever is first.

        The budget counts only in its second half, so that an ample one leaves the result the same from run to run.
        """
        return max(0.0, min(1 - progress, 2 * (1 - self._spent())))

    def report(self, share: float) -> None:
        share = min(1, max(share, self._spent(), self._reported))
        self._advance(share - self._reported)
        self._reported = share

    def _spent(self) -> float:
        return (time.monotonic() - self._started) / self._seconds
