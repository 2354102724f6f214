import os
import re
import shutil
import subprocess

import pyoxigraph as ox
import pytest

import foodkg_store
from foodkg_store.core import manifest
from foodkg_store.core.errors import Damaged
from foodkg_store.core.versions import Versions
from foodkg_store.engine.store import checking
from foodkg_store.engine.store.folder import DataFolder
from tests.support import foodkg, serving

LABELS = 'SELECT ?s { ?s ?p ?o FILTER(CONTAINS(?o, "food")) }'


def current(chain):
    return chain / (chain / "CURRENT").read_text()


def flip(file, keep_time=False):
    before = file.stat()
    with file.open("r+b") as opened:
        opened.seek(before.st_size // 3)
        flipped = bytes(byte ^ 255 for byte in opened.read(8))
        opened.seek(before.st_size // 3)
        opened.write(flipped)
    if keep_time:
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def largest_table(data):
    return max(current(data / "store").glob("*.sst"), key=lambda file: file.stat().st_size)


def lose_pointer(chain, how):
    pointer, other = chain / "CURRENT", chain / ("0" * 16)
    if how == "missing":
        pointer.unlink()
        return
    if how == "partial":
        shutil.copytree(current(chain), other)
        max(other.glob("*.sst") if chain.name == "store" else other.glob("value*")).unlink()
    if how == "hollow":
        other.mkdir()
    pointer.write_bytes(
        {"empty": b"", "garbage": b"\0\xff/..", "slash": pointer.read_bytes() + b"/"}.get(how, other.name.encode())
    )


@pytest.mark.parametrize("how", ["missing", "empty", "garbage", "slash", "absent", "partial", "hollow"])
def test_a_bad_pointer_deletes_nothing_and_the_message_is_the_way_back(filled, data, how):
    chains = [data / "store", data / "models" / "toy"]
    intact = [current(chain) for chain in chains]
    for chain in chains:
        lose_pointer(chain, how)
    for attempt in (lambda: filled.query("ASK {}"), lambda: filled.update("CLEAR ALL"), filled.compact, filled.status):
        with pytest.raises(Damaged, match=f"echo {intact[0].name}"):
            attempt()
    filled.close()
    for chain in chains:
        Versions(chain).collect()
    assert all(map(manifest.is_whole, intact))
    with foodkg_store.open(data) as graph:
        with pytest.raises(Damaged) as raised:
            graph.check()
        for command in re.findall("`(echo .*?)`", str(raised.value)):
            subprocess.run(command, shell=True, check=True)
        assert graph.check() == ["store", "models/toy"]
        assert len(graph.query(LABELS)) == 2000


def test_a_write_by_a_release_that_knows_no_checksums_is_no_damage(filled, data):
    held = filled.engine.folder.lease()
    written = shutil.copytree(held.path, data / "store" / ("1" * 16))
    ox.Store(written).add(ox.Quad(ox.NamedNode("urn:a"), ox.NamedNode("urn:p"), ox.Literal("one more food")))
    (data / "store" / "CURRENT").write_text(written.name)
    assert len(filled.query(LABELS)) == 2001


def test_the_remains_of_a_killed_first_write_are_no_damage(graph, data):
    graph.engine.folder.create()
    with graph.engine.folder.generations.draft() as draft:
        (draft / "000008.sst").write_text("half")
        shutil.copytree(data, data.with_name("as a kill leaves it"))
    with foodkg_store.open(data.with_name("as a kill leaves it")) as after:
        assert after.query("ASK { ?s ?p ?o }") is False
        after.update("INSERT DATA { <urn:a> <urn:p> 1 }")
        assert len(after.engine.folder.generations.folders()) == 1


def test_damage_under_a_running_server_fails_all_but_a_restore(filled, data, tmp_path):
    filled.backup(tmp_path / "before")
    with serving(data) as server:
        assert len(server.select(LABELS)) == 2000
        table = largest_table(data)
        flip(table)
        replies = [server.query(LABELS), server.get("/health"), server.get("/store"), server.update("CLEAR ALL")]
        assert [(reply.status, table.name in reply.text) for reply in replies] == [(500, True)] * 4
        for words in (["check"], ["backup", tmp_path / "after"]):
            done = foodkg(*words, data=data, ok=False)
            assert (done.returncode, table.name in done.stderr) == (1, True)
        assert not (tmp_path / "after").exists()
        filled.restore(tmp_path / "before", replace=True)
        assert len(server.select(LABELS)) == 2000


@pytest.mark.parametrize("is_large", [False, True])
def test_a_failing_disk_is_noticed_although_it_changes_no_time_stamp(filled, data, monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(manifest, "LARGE_BYTES", 0)
        filled.compact()
    folder = filled.engine.folder
    assert folder.lease()
    flip(largest_table(data), keep_time=True)
    later = manifest.time.monotonic() + 2 * manifest.TRUSTED_SECONDS
    monkeypatch.setattr(manifest.time, "monotonic", lambda: later)
    with pytest.raises(Damaged):
        folder.lease()


def test_a_large_store_is_read_where_it_was_modified_and_by_check(filled, data, tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "LARGE_BYTES", 0)
    filled.compact()
    copy = DataFolder(shutil.copytree(data, tmp_path / "copy"))
    monkeypatch.setattr(manifest, "TRUSTED_SECONDS", 1e9)
    table = largest_table(copy.path)
    os.utime(table, (1, 1))
    assert copy.lease()
    flip(table, keep_time=True)
    assert copy.lease()
    with pytest.raises(Damaged):
        checking.check(copy)
    # What one process has found, every other one sees at its next request.
    monkeypatch.setattr(manifest, "_trusted_until", {})
    with pytest.raises(Damaged):
        copy.lease()


def test_check_and_backup_name_a_damaged_model(filled, data, tmp_path):
    assert filled.check() == ["store", "models/toy"]
    flip(current(data / "models" / "toy") / "value.json", keep_time=True)
    for attempt in (filled.check, lambda: filled.backup(tmp_path / "backup")):
        with pytest.raises(Damaged, match=r"models/toy is damaged: value\.json"):
            attempt()


def test_a_store_without_checksums_has_each_of_its_tables_read(filled, data, tmp_path):
    filled.update("COPY DEFAULT TO <urn:g>")
    filled.compact()
    (current(data / "store") / "manifest.json").unlink()
    tables = [table.name for table in current(data / "store").glob("*.sst") if table.stat().st_size > 4000]
    assert len(tables) == 10
    for name in tables:
        copy = shutil.copytree(data, tmp_path / name)
        flip(current(copy / "store") / name)
        with foodkg_store.open(copy) as graph, pytest.raises(Damaged, match="cannot be read"):
            graph.engine.folder.lease()
    assert len(filled.query(LABELS)) == 2000
