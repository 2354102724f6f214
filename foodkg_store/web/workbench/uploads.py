"""Files that wait between their upload and their load, each under its own name in a folder of its own."""

import re
import secrets
import shutil
from pathlib import Path

from foodkg_store.core.errors import BadInput, NotFound
from foodkg_store.web.messages import check_unpacked_size, save_upload
from foodkg_store.web.workbench.signing_in import expiring_folder, own_folder

KEPT_SECONDS = 24 * 3600
MAX_NAME_BYTES = 255


def receive(data: Path, name: str) -> str:
    """Saves the body of the current request."""
    if name in ("", ".", "..") or re.search(r"[/\0]", name) or len(name.encode()) > MAX_NAME_BYTES:
        raise BadInput(f"{name[:80]!r} is not the name of a file.")
    folder = expiring_folder(data, "uploads", KEPT_SECONDS) / secrets.token_hex(12)
    folder.mkdir()
    try:
        save_upload(folder / name)
        check_unpacked_size({folder / name: name})
    except BaseException:
        shutil.rmtree(folder)
        raise
    return folder.name


def find(data: Path, upload: str) -> Path:
    folder = own_folder(data, "uploads").absolute() / upload
    if re.fullmatch("[0-9a-f]+", upload) and folder.is_dir():
        for file in folder.iterdir():
            return file
    raise NotFound("That upload is no longer here. Add the file again.")


def discard(file: Path) -> None:
    shutil.rmtree(file.parent, ignore_errors=True)


def without_folder(text: str, file: Path) -> str:
    return text.replace(f"{file.parent}/", "")
