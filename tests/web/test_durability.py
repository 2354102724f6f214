import http.client
import itertools
import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import foodkg_store
from tests.support import BIN, PREFIX, RUNAWAY, foodkg, listening, serving, wait_until

INCREMENT = "DELETE { ex:c ex:n ?n } INSERT { ex:c ex:n ?next } WHERE { ex:c ex:n ?n BIND(?n + 1 AS ?next) }"
COUNTER = "SELECT ?n { ex:c ex:n ?n }"


def descendants(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def workers(server):
    found = []
    for process in descendants(server):
        with suppress(psutil.Error):
            found += [process] * ("foodkg_store.engine.workers.main" in process.cmdline())
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def increment_from_clients(server, clients, times):
    assert server.update("INSERT DATA { ex:c ex:n 0 }").status == 204
    with ThreadPoolExecutor(clients) as threads:
        assert {reply.status for reply in threads.map(server.update, [INCREMENT] * clients * times)} == {204}


def test_concurrent_increments_all_count_and_old_generations_go(tmp_path):
    with serving(tmp_path / "data") as server:
        increment_from_clients(server, 8, 25)
        assert server.select(COUNTER) == [{"n": "200"}]
        wait_until(lambda: len(list((tmp_path / "data" / "store").glob("*/"))) == 1)


def test_server_py_under_another_wsgi_server_with_several_processes(tmp_path):
    command = [
        BIN / "gunicorn",
        "--preload",
        "--workers",
        2,
        "--threads",
        4,
        "--bind",
        "127.0.0.1:{port}",
        "server:app",
    ]
    settings = {"FOODKG_DATA": str(tmp_path / "data"), "FOODKG_MAX_K": "3", "HOME": str(tmp_path)}
    with listening(command, tmp_path / "log", env=settings) as server:
        increment_from_clients(server, 6, 10)
        assert all(server.select(COUNTER) == [{"n": "60"}] for _ in range(10))
        assert "from 1 to 3" in server.query('ASK { (?x) foodkg:nearest ("a" 4) }').text
        family = descendants(server)
    wait_until(lambda: all(map(is_gone, family)))


class Writers:
    """Clients that keep writing pairs of triples, each in two operations, and note what they were told."""

    def __init__(self):
        self.numbers, self.acknowledged, self.refused = itertools.count(), set(), set()

    def write_until(self, server, stop):
        while not stop.is_set():
            number = next(self.numbers)
            update = (
                f"INSERT DATA {{ ex:left ex:n {number} }} ; INSERT DATA {{ GRAPH ex:g {{ ex:right ex:n {number} }} }}"
            )
            with suppress(OSError, http.client.HTTPException):
                (self.acknowledged if server.update(update).status == 204 else self.refused).add(number)

    def amid_writes(self, server, chance, fault):
        stop, before = threading.Event(), len(self.acknowledged)
        with ThreadPoolExecutor() as threads:
            try:
                clients = [threads.submit(self.write_until, server, stop) for _ in range(3)]
                wait_until(lambda: len(self.acknowledged) > before)
                stop.wait(chance.uniform(0, 0.06))
                fault()
            finally:
                stop.set()
        assert [client.result() for client in clients] == [None] * 3

    def check(self, select):
        left = {int(row["n"]) for row in select("SELECT ?n { ex:left ex:n ?n }")}
        assert left == {int(row["n"]) for row in select("SELECT ?n { GRAPH ex:g { ex:right ex:n ?n } }")}
        assert left >= self.acknowledged
        assert not left & self.refused


def test_killing_the_server_amid_writes_loses_nothing(tmp_path):
    writers, chance = Writers(), random.Random(0)
    for round_number in range(10):
        with serving(tmp_path / "data") as server:
            writers.check(server.select)
            family = descendants(server)
            everyone = [server.process, *family] if round_number % 2 else [server.process]
            writers.amid_writes(server, chance, lambda everyone=everyone: kill(everyone))
        wait_until(lambda family=family: all(map(is_gone, family)))
    with foodkg_store.open(tmp_path / "data") as graph:
        writers.check(lambda text: graph.query(PREFIX + text))


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_killing_workers_amid_writes_loses_nothing(tmp_path):
    writers, chance = Writers(), random.Random(0)
    with serving(tmp_path / "data") as server:

        def kill_the_writer():
            def has_store_open(process):
                with suppress(psutil.Error):
                    return any(file.path.endswith("/LOCK") for file in process.open_files())

            kill(wait_until(lambda: list(filter(has_store_open, workers(server))))[:1])

        for _ in range(10):
            writers.amid_writes(server, chance, kill_the_writer)
            writers.check(server.select)
    assert writers.refused


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_no_worker_outlives_the_server_even_a_busy_one(tmp_path, ending):
    with ThreadPoolExecutor() as threads, serving(tmp_path / "data") as server:
        threads.submit(server.query, f"SELECT (COUNT(*) AS ?n) {{ {RUNAWAY} }}")
        wait_until(lambda: any(worker.cpu_times().user > 0.8 for worker in workers(server)))
        family = descendants(server)
        getattr(server.process, ending)()
        assert server.process.wait(60) == (0 if ending == "terminate" else -9)
        wait_until(lambda: all(map(is_gone, family)))


def test_commands_backup_and_restore_work_beside_a_server(tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup"
    with serving(data) as server:
        foodkg("update", PREFIX + "INSERT DATA { ex:c ex:n 1 }", data=data)
        assert server.select(COUNTER) == [{"n": "1"}]
        writers = Writers()
        writers.amid_writes(server, random.Random(0), lambda: foodkg("backup", backup, data=data))
        server.update(INCREMENT)
        assert foodkg("query", PREFIX + COUNTER, data=data).stdout.split() == ["n", "2"]
        assert "--replace" in foodkg("restore", backup, data=data, ok=False).stderr
        foodkg("restore", backup, "--replace", data=data)
        assert server.select(COUNTER) == [{"n": "1"}]
        Writers().check(server.select)
    with serving(backup, "--read-only") as replica:
        assert replica.select(COUNTER) == [{"n": "1"}]
        assert replica.update(INCREMENT).status == 403
    foodkg("restore", backup, data=tmp_path / "after the replica ran")


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if os.geteuid() or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a small file system needs root on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_gives_an_error_and_a_store_that_still_opens(small_disk, tmp_path):
    command = [BIN / "foodkg", "serve", "--data", small_disk / "data", "--port", "{port}"]
    with listening(command, tmp_path / "log") as server:
        assert server.update("INSERT DATA { ex:c ex:n 0 }").status == 204
        numbers = " ".join(map(str, range(300)))
        too_much = f"INSERT {{ ?s ex:p ?o }} WHERE {{ VALUES ?a {{ {numbers} }} VALUES ?b {{ {numbers} }} BIND(UUID() AS ?s) BIND(STRUUID() AS ?o) }}"
        replies = [server.update(too_much)]
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass
        replies.append(server.update(INCREMENT))
        assert [(reply.status, "disk is full" in reply.text) for reply in replies] == [(507, True)] * 2
        assert server.select(COUNTER) == [{"n": "0"}]
        (small_disk / "filler").unlink()
        assert server.update(INCREMENT).status == 204
        assert server.select("SELECT ?o { ?s ?p ?o }") == [{"o": "1"}]
