"""The one error family. The command line prints its message; the server sends it with its status."""

import copy
import errno
import traceback
from collections.abc import Iterable
from typing import Self


class FoodKGError(Exception):
    """Code reads the fields, never the wording. The text refers to an option by its flag; see `options.respell`."""

    status = 500

    def __init__(
        self,
        fault: str,
        *,
        remedy: str = "",
        option: str | None = None,
        choices: Iterable[str] = (),
        line: int | None = None,
        file: str | None = None,
    ) -> None:
        super().__init__(fault)
        # What to do about it. It stands apart, so that a caller with other options can leave it out.
        self.remedy = remedy
        # The keyword of the option that is wrong or would settle it, and the values that it could take.
        self.option, self.choices = option, tuple(choices)
        self.line = line
        # The file that the fault already names.
        self.file = file

    @property
    def fault(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.fault} {self.remedy}" if self.remedy else self.fault

    def reworded(self, fault: str, remedy: str | None = None) -> Self:
        """The same kind of error with the same fields, and no traceback."""
        other = copy.copy(self)
        other.args, other.remedy = (fault,), self.remedy if remedy is None else remedy
        return other


class BadInput(FoodKGError):
    status = 400


class Unauthorized(FoodKGError):
    status = 401


class Forbidden(FoodKGError):
    status = 403


class NotFound(FoodKGError):
    status = 404


class NotAcceptable(FoodKGError):
    status = 406


class NotTrained(FoodKGError):
    """A model or resource is absent. The message names the command that supplies it."""

    status = 409


class TooLarge(FoodKGError):
    status = 413


class UnsupportedFormat(FoodKGError):
    status = 415


class FunctionFailed(FoodKGError):
    pass


class Damaged(FoodKGError):
    """Stored files are not what was written."""


class RemoteFailed(FoodKGError):
    """Another host did not give what was asked of it."""

    status = 502


class OverLimit(FoodKGError):
    status = 503


class StorageFailed(FoodKGError):
    status = 507


def as_product_error(error: BaseException) -> FoodKGError:
    if isinstance(error, FoodKGError):
        return error
    if isinstance(error, MemoryError):
        return OverLimit("The machine's memory is used up.")
    if isinstance(error, OSError):
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error)
        return StorageFailed(f"The disk is full; nothing was changed. {error}") if is_full else FoodKGError(str(error))
    traceback.print_exception(error)
    return FoodKGError(f"Internal error: {type(error).__name__}: {error}")
