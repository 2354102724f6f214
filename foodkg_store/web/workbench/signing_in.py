"""One-time links, by which whoever may write to the data folder gives a browser the token.

The code is in the link's fragment, which a browser sends to no server and no log. The folder keeps only its hash.
"""

import hashlib
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from foodkg_store.core.errors import NotFound, Unauthorized

VALID_SECONDS = 3600


def own_folder(data: Path, name: str = "") -> Path:
    """The workbench's part of a data folder. Nothing in it is worth a backup."""
    (data / "workbench").mkdir(mode=0o700, exist_ok=True)
    (data / "workbench" / name).mkdir(exist_ok=True)
    return data / "workbench" / name


def expiring_folder(data: Path, name: str, seconds: float) -> Path:
    """As `own_folder`, without what has been in it for longer."""
    folder = own_folder(data, name)
    for entry in folder.iterdir():
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - seconds:
                shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
    return folder


def note_address(data: Path, address: str) -> None:
    (own_folder(data) / "address").write_text(address, "utf-8")


def noted_address(data: Path) -> str:
    try:
        return (data / "workbench" / "address").read_text("utf-8")
    except FileNotFoundError as error:
        raise NotFound(f"No server has run on {data}. Start one with `foodkg serve`, or give --url.") from error


def sign_in_link(data: Path, address: str) -> str:
    code = secrets.token_urlsafe(18)
    _mark(data, code).touch()
    return f"{address.rstrip('/')}/#sign-in={code}"


def redeem(data: Path, code: str) -> None:
    try:
        _mark(data, code).unlink()
    except FileNotFoundError as error:
        raise Unauthorized("This sign-in link was used before, or is over an hour old.") from error


def _mark(data: Path, code: str) -> Path:
    name = hashlib.sha256(code.encode(errors="replace")).hexdigest()
    return expiring_folder(data, "sign-in", VALID_SECONDS) / name
