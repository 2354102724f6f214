"""A chain of immutable folders with a pointer to the current one. It holds the store, and each model."""

import fcntl
import os
import re
import secrets
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from foodkg_store.core.disk import DRAFT_PREFIX, locked, replace_file, sync
from foodkg_store.core.errors import Damaged
from foodkg_store.core.manifest import MANIFEST, is_whole

POINTER = "CURRENT"
# The pointer of a chain whose folders are all unwanted, such as a first draft. Folders without a pointer are damage.
NO_VERSION = "none"
RESTORE = "Restore a backup with `foodkg restore BACKUP --replace`."
RETRAIN = "Make the model again, by the command that `foodkg status` gives, or restore a backup."
_VERSION_NAME = re.compile("[0-9a-f]{16}")


class Lease:
    """Keeps one version from being deleted until it is released, or its process ends in any way."""

    _descriptor: int | None = None

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        self._descriptor = os.open(path, os.O_RDONLY)
        fcntl.flock(self._descriptor, fcntl.LOCK_SH)

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    __del__ = release

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Versions:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._pointer = root / POINTER

    def _pointed_at(self) -> str | None:
        # Every request reads the pointer, and `open` costs four times as much as these calls.
        try:
            descriptor = os.open(self._pointer, os.O_RDONLY)
        except FileNotFoundError:
            return None
        try:
            words = os.read(descriptor, 256).decode(errors="replace").split()
        finally:
            os.close(descriptor)
        # Three words are a switch that is under way, or was interrupted: see `publish_together`.
        if len(words) == 3 and (self.root / words[2]).exists():
            return words[1]
        return words[0] if words else ""

    def current(self) -> str | None:
        name = self._pointed_at()
        return None if name == NO_VERSION else name

    def folders(self) -> list[Path]:
        """The versions and drafts on disk."""
        return [path for path in self.root.glob("*") if _VERSION_NAME.fullmatch(path.name)]

    def lease(self) -> Lease | None:
        """Hold the current version; None while there is none."""
        while (name := self.current()) is not None:
            lease = None
            if _VERSION_NAME.fullmatch(name):
                with suppress(FileNotFoundError, NotADirectoryError):
                    lease = Lease(self.root / name)
            # It may have been replaced and deleted in the meantime.
            if self.current() == name:
                if lease is None:
                    raise self.damaged(f"{POINTER} " + (f"names {name!r}, which is not there" if name else "is empty"))
                return lease
        if self.folders():
            with locked(self.root, fcntl.LOCK_SH):
                if self._pointed_at() is None and self.folders():
                    raise self.damaged(f"{POINTER} is missing")
        return None

    def damaged(self, fault: str) -> Damaged:
        """The error for a fault of the current version or the pointer, with the way back."""
        others = [path for path in self.folders() if path.name != self.current()]
        whole = [path for path in others if is_whole(path)]
        # Release 0.2.0 gave the store no manifest. Such a generation is verified when it is opened.
        if len(others) == 1 and not (others[0] / MANIFEST).exists() and any(others[0].iterdir()):
            whole = others
        remedy = RESTORE if self.root.name == "store" else RETRAIN
        if whole:
            newest = max(whole, key=lambda path: path.stat().st_mtime).name
            command = f"echo {newest} > {shlex.quote(str(self._pointer))}"
            remedy = f"To go on from the version that is there, run `{command}`. Or restore a backup."
        return Damaged(f"{self.root} is damaged: {fault}. Nothing was deleted.", remedy=remedy)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder for the next version. It is deleted at the end unless it was published."""
        if not self.root.exists():
            self.root.mkdir(parents=True, exist_ok=True)
            sync(self.root.parent)
            sync(self.root.parent.parent)
        path = self.root / secrets.token_hex(8)
        with locked(self.root):
            if self._pointed_at() is None and not self.folders():
                replace_file(self._pointer, NO_VERSION)
            path.mkdir()
            lease = Lease(path)
        try:
            with lease:
                yield path
        except BaseException:
            # `collect` leaves a damaged chain alone, but this folder is known to be of no use.
            if self.current() != path.name:
                _delete_unless_held(path)
            raise
        finally:
            self.collect()

    def publish(self, draft: Path) -> None:
        """Make a draft, whose manifest is written, the current version."""
        with locked(self.root):
            replace_file(self._pointer, draft.name)

    def collect(self) -> None:
        """Delete the versions and abandoned drafts that nothing holds, but only if the current version is whole."""
        with locked(self.root):
            name = self._pointed_at()
            others = {path.name: path for path in self.folders()}
            current = others.pop(name or "", None)
            if name != NO_VERSION and not (current and others and is_whole(current)):
                return
            for path in others.values():
                _delete_unless_held(path)
            for abandoned in self.root.glob(f"{DRAFT_PREFIX}*"):
                abandoned.unlink()
            if name == NO_VERSION and not self.folders():
                sync(self.root)
                self._pointer.unlink()


def _delete_unless_held(version: Path) -> None:
    with suppress(BlockingIOError, FileNotFoundError), locked(version, fcntl.LOCK_EX | fcntl.LOCK_NB):
        shutil.rmtree(version, ignore_errors=True)


def publish_together(drafts: Mapping[Versions, Path | None], flag: Path) -> None:
    """Give several chains a new version, or none, in one step.

    Each pointer first says "new old flag", which means the old version while the file `flag` exists. Deleting that
    file is the step. So wherever a crash comes, all chains are old or all are new, and nothing needs repair.
    """
    with ExitStack() as locks:
        for versions in sorted(drafts, key=lambda versions: versions.root):
            locks.enter_context(locked(versions.root))
        old = {
            versions: versions._pointed_at() or ("lost" if versions.folders() else NO_VERSION) for versions in drafts
        }
        new = {versions: draft.name if draft else NO_VERSION for versions, draft in drafts.items()}
        # A pointer that an interrupted switch left must not follow the flag of this one.
        for versions in drafts:
            replace_file(versions._pointer, old[versions])
        replace_file(flag, "")
        for versions in drafts:
            replace_file(versions._pointer, f"{new[versions]} {old[versions]} {os.path.relpath(flag, versions.root)}")
        flag.unlink()
        sync(flag.parent)
        for versions in drafts:
            replace_file(versions._pointer, new[versions])
