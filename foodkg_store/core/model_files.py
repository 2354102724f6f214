"""A trained model on disk: arrays and other files, with a JSON manifest that lists their checksums."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from foodkg_store.core.deferred import deferred_imports
from foodkg_store.core.disk import sync
from foodkg_store.core.errors import Damaged
from foodkg_store.core.manifest import MANIFEST, Manifest, write_manifest
from foodkg_store.core.versions import Lease, Versions

# Most commands start without NumPy.
with deferred_imports():
    from numpy import asarray, load, save
    from numpy.typing import NDArray

MODEL_FORMAT = 1


class ModelWriter:
    """Every file written under `path` becomes part of the model."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # What training wants users to know, such as sizes and held-out quality; `status` prints it.
        self.report: dict[str, Any] = {}

    def array(self, name: str, values: "NDArray[Any]") -> None:
        save(self.path / f"{name}.npy", values, allow_pickle=False)

    def arrays(self, group: str, arrays: "Mapping[str, NDArray[Any]]") -> None:
        for name, values in arrays.items():
            self.array(f"{group}.{name}", values)

    def json(self, name: str, value: Any) -> None:
        (self.path / f"{name}.json").write_text(json.dumps(value, ensure_ascii=False), "utf-8")


@contextmanager
def saving(versions: Versions, settings: dict[str, Any], fingerprint: str) -> Iterator[ModelWriter]:
    """Write a model. It replaces the previous one only if the block ends without an error."""
    with versions.draft() as path:
        writer = ModelWriter(path)
        yield writer
        fields = {
            "format": MODEL_FORMAT,
            "kind": versions.root.name,
            "trained": datetime.now(UTC).isoformat(timespec="seconds"),
            "settings": settings,
            "fingerprint": fingerprint,
            "report": writer.report,
        }
        for subfolder in path.rglob("*/"):
            sync(subfolder)
        write_manifest(path, fields, filter(Path.is_file, path.rglob("*")))
        versions.publish(path)


class ModelFiles:
    """Reads a model's files. Training reads back with this what it has written so far."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self.path = path
        self.version = path.name
        self.settings = settings

    def array(self, name: str) -> "NDArray[Any]":
        """Memory-mapped and read-only, so that workers share one copy."""
        # A plain view, because indexing `np.memmap` is several times slower.
        return asarray(load(self.path / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def arrays(self, group: str, copy: bool = False) -> dict[str, Any]:
        """Copy those that go to a Numba kernel, which would be compiled again for read-only arrays."""
        found = {path.stem.partition(".")[2]: self.array(path.stem) for path in self.path.glob(f"{group}.*.npy")}
        return {name: values.copy() if copy else values for name, values in found.items()}

    def json(self, name: str) -> Any:
        return json.loads((self.path / f"{name}.json").read_bytes())


class SavedModel(ModelFiles):
    """One version of a model, checked against its manifest and kept on disk while this object lives."""

    def __init__(self, lease: Lease, command: str) -> None:
        self._lease = lease
        try:
            manifest = Manifest(lease.path)
            if manifest.fields["format"] > MODEL_FORMAT:
                raise Damaged(
                    f"{MANIFEST} has format {manifest.fields['format']}, and this release reads {MODEL_FORMAT}"
                )
            manifest.verify()
        except Damaged as error:
            fault = f"The '{lease.path.parent.name}' model is damaged: {error}."
            raise Damaged(fault, remedy=f"Run `{command}` again.") from error
        super().__init__(lease.path, manifest.fields["settings"])
        self.fingerprint: str = manifest.fields["fingerprint"]
        self.trained: str = manifest.fields["trained"]
        self.report: dict[str, Any] = manifest.fields["report"]
