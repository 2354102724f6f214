"""Long work, one piece at a time. Its state is in files, so a reloaded page and every server process see the same."""

import fcntl
import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from flask import request

from foodkg_store.core.disk import locked, replace_file
from foodkg_store.core.errors import OverLimit, as_product_error
from foodkg_store.core.progress import Progress
from foodkg_store.engine.workers.worker import Watch
from foodkg_store.web.workbench.calls import posted
from foodkg_store.web.workbench.signing_in import own_folder

# Gives the lines that tell what was done.
Work: TypeAlias = Callable[[Watch], list[str]]

SAVE_SECONDS = 0.15
MAX_REMARKS = 50


class _CancelFile(NamedTuple):
    path: Path

    def is_set(self) -> bool:
        return self.path.exists()


class Background:
    """The running process locks the folder `running`, so a crash is told from slow work."""

    def __init__(self, data: Path, queue: str = "job") -> None:
        """Work in one queue does not wait for that in another."""
        self._folder = own_folder(data, queue)
        self._running = own_folder(data, f"{queue}/running")
        self._file = self._folder / "state.json"
        self._cancelled = _CancelFile(self._folder / "cancel")

    def state(self) -> dict[str, Any] | None:
        with locked(self._folder):
            is_running = self._is_running()
            state: dict[str, Any] | None = (
                json.loads(self._file.read_bytes() or "null") if self._file.exists() else None
            )
        if state and state["state"] == "running" and not is_running:
            state |= {"state": "interrupted", "ended": state.get("saved", state["started"])}
        return state and state | {"seconds": state.get("ended", time.time()) - state["started"]}

    def start(self, kind: str, title: str, work: Work, wording: Callable[[str], str] = str) -> dict[str, Any]:
        """For the current request, which is kept so that it can be sent again. `wording` is for the messages."""
        state = {"kind": kind, "title": title, "state": "running", "started": time.time(), "stages": {}, "remarks": []}
        state["request"] = {"path": request.path.partition("/api/")[2], "body": posted()}
        with locked(self._folder), ExitStack() as held:
            if self._is_running():
                raise OverLimit("Other work is still running. Wait for it, or cancel it.")
            held.enter_context(locked(self._running))
            self._cancelled.path.unlink(missing_ok=True)
            self._save(state)
            reply = state | {"stages": {}, "remarks": [], "seconds": 0}
            threading.Thread(target=self._run, args=(work, wording, state, held.pop_all()), daemon=True).start()
        return reply

    def cancel(self) -> None:
        self._cancelled.path.touch()

    def forget_ended(self) -> None:
        with locked(self._folder):
            if not self._is_running():
                self._file.unlink(missing_ok=True)

    def _is_running(self) -> bool:
        try:
            with locked(self._running, fcntl.LOCK_SH | fcntl.LOCK_NB):
                return False
        except BlockingIOError:
            return True

    def _save(self, state: dict[str, Any]) -> None:
        replace_file(self._file, json.dumps(state | {"saved": time.time()}))

    def _run(self, work: Work, wording: Callable[[str], str], state: dict[str, Any], held: ExitStack) -> None:
        saved, saving = 0.0, threading.Lock()

        def listen(event: Progress | str) -> None:
            nonlocal saved
            with saving:
                is_news = isinstance(event, str) or event.finished or event.stage not in state["stages"]
                if isinstance(event, str):
                    state["remarks"] = [*state["remarks"], wording(event)][-MAX_REMARKS:]
                else:
                    order = state["stages"].get(event.stage, {"order": len(state["stages"])})["order"]
                    state["stages"][event.stage] = event._asdict() | {"order": order}
                if is_news or time.monotonic() > saved + SAVE_SECONDS:
                    saved = time.monotonic()
                    self._save(state)

        with held:
            end: dict[str, Any]
            try:
                lines = work(Watch(listener=listen, cancelled=self._cancelled))
                end = {"state": "done", "report": list(map(wording, lines))}
            except Exception as error:
                failure = as_product_error(error)
                end = {"state": "failed", "error": wording(str(failure)), "line": failure.line}
                if isinstance(error, OverLimit) and self._cancelled.is_set():
                    end = {"state": "cancelled"}
            with locked(self._folder):
                self._save(state | end | {"ended": time.time()})
                held.close()
