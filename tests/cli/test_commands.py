import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.request import urlopen

import psutil
import pytest

from foodkg_store.cli.main import COMMANDS
from foodkg_store.core.options import declared
from foodkg_store.engine.settings import Limits
from tests.support import (
    BIN,
    EX,
    PREFIX,
    ROOT,
    RUNAWAY,
    TOY_FUNCTIONS,
    environment,
    foodkg,
    listening,
    serving,
    wait_until,
)

CROPS = PREFIX + 'ex:wheat ex:label "whéat" ; ex:near ex:rye . ex:rice ex:near ex:maize .'
LABEL = PREFIX + "SELECT ?s ?l { ?s ex:label ?l }"
SIMILARITY = PREFIX + "SELECT (foodkg:similarity(ex:wheat, ex:rye) AS ?s) {}"
QUICK = ("--encoder", "none", "--dimensions", 8)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    (folder / "crops.ttl").write_text(CROPS)
    foodkg("load", folder / "crops.ttl", data=folder / "loaded")
    foodkg("train", *QUICK, data=shutil.copytree(folder / "loaded", folder / "trained"))
    return folder


@pytest.fixture
def data(originals, tmp_path):
    return shutil.copytree(originals / "loaded", tmp_path / "data")


@pytest.fixture
def trained(originals, tmp_path):
    return shutil.copytree(originals / "trained", tmp_path / "data")


def test_a_query_comes_as_text_a_file_or_standard_input(data, tmp_path):
    (tmp_path / "q.rq").write_text(LABEL, "utf-8-sig")
    expected = f"s,l\n{EX}wheat,whéat\n"
    assert foodkg("query", LABEL, data=data).stdout == expected
    assert foodkg("query", tmp_path / "q.rq", env={"FOODKG_DATA": str(data)}).stdout == expected
    assert foodkg("query", "-", data=data, stdin=LABEL).stdout == expected
    assert json.loads(foodkg("query", LABEL, "--format", "json", data=data).stdout)["head"]["vars"] == ["s", "l"]
    assert f"<{EX}rice>" in foodkg("query", "CONSTRUCT WHERE { ?s ?p ?o }", data=data).stdout


def in_terminal(*words):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [BIN / "foodkg", *map(str, words)], stdout=theirs, stderr=theirs, env=environment(TERM="xterm")
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    assert process.wait() == 0, shown
    return shown.decode()


def test_a_terminal_gets_a_table_and_progress_bars(data):
    shown = in_terminal("query", r'SELECT (skos:broader AS ?p) ("[red]\u001B]0;x" AS ?text) {}', "--data", data)
    assert all(part in shown for part in ("──", "skos:broader", r"[red]\x1b]0;x", "1 row."))
    assert "━" in in_terminal("train", *QUICK, "--data", data)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["query", "missing.rq"], "no file missing.rq"),
        (["query", "SELECT * {\n?s ?p }"], "line 2"),
        (["query", "SELECT * { ?s rdf:none ?o FILTER(foodkg:cluster(?s)) }"], "`foodkg train`"),
        (["query", LABEL, "--format", "turtle"], "does not fit"),
        (["query", f"SELECT (COUNT(*) AS ?n) {{ {RUNAWAY} }}", "--timeout", 0.5], "time limit"),
        (["export", "out.zip"], "names no format"),
        (["train", "--model", "other"], "not 'other'"),
        (["serve", "--cors", "example.org"], "--cors needs"),
        (["restore", ROOT / "docs"], "not a backup"),
    ],
)
def test_an_error_names_its_cause(data, words, cause):
    done = foodkg(*words, data=data, ok=False)
    assert (cause in done.stderr, done.stdout) == (True, ""), done.stderr


def test_a_folder_that_is_missing_foreign_or_newer_is_refused(data, tmp_path):
    assert "no data folder" in foodkg("status", data=tmp_path / "typo", ok=False).stderr
    (tmp_path / "project" / "models").mkdir(parents=True)
    assert "not a FoodKG data folder" in foodkg("update", "CLEAR ALL", data=tmp_path / "project", ok=False).stderr
    (data / "format.json").write_text('{"format": 99}')
    assert "format 99" in foodkg("query", "ASK {}", data=data, ok=False).stderr


def test_one_broken_file_loads_none_and_an_export_loads_again(data, tmp_path):
    (tmp_path / "good.nt").write_text(f"<{EX}a> <{EX}p> <{EX}b> .\n")
    (tmp_path / "bad.nt").write_text(f"<{EX}c> <{EX}p> <{EX}b> .\n<{EX}d> oops .\n<{EX}e> <{EX}p> <{EX}b> .\n")
    assert re.search(
        r"bad\.nt.*line 2", foodkg("load", tmp_path / "good.nt", tmp_path / "bad.nt", data=data, ok=False).stderr
    )
    foodkg("export", tmp_path / "all.ttl.gz", data=data)
    foodkg("load", tmp_path / "all.ttl.gz", data=tmp_path / "again")
    assert len(foodkg("export", data=tmp_path / "again").stdout.splitlines()) == 3


def test_a_preview_makes_each_remark_once(data, tmp_path):
    (tmp_path / "stock.csv").write_text("Our stock,,\n\nid,name,kg\nP1,Kale,1\nP2,Rice,2\nTotal,,3\n")
    ended = foodkg("load", "--preview", tmp_path / "stock.csv", data=data)
    remarks = [line for line in (ended.stdout + ended.stderr).splitlines() if "Left out" in line]
    assert len(remarks) == len(set(remarks)) > 0


def test_status_follows_the_model_through_staleness_and_damage(data):
    assert "Run `foodkg train`" in foodkg("status", data=data).stdout
    foodkg("train", "vectors", *QUICK, data=data)
    status = foodkg("status", data=data).stdout
    assert "'vectors' is up to date" in status
    assert "encoder none, " in status
    assert not re.search("None|automatic [a-z]", status)
    foodkg("update", PREFIX + 'INSERT DATA { ex:teff rdfs:label "teff" ; ex:near ex:rye }', data=data)
    assert "'vectors' is stale" in foodkg("status", data=data).stdout
    (vectors,) = data.glob("models/vectors/*/vectors.npy")
    vectors.write_bytes(vectors.read_bytes()[:-4])
    assert "checksum" in foodkg("query", SIMILARITY, data=data, ok=False).stderr
    assert "'vectors' is damaged" in foodkg("status", data=data).stdout
    foodkg("train", *QUICK, data=data)
    assert foodkg("query", SIMILARITY, data=data).stdout.split()[1]


def test_a_damaged_backup_restores_nothing(data, tmp_path):
    foodkg("backup", tmp_path / "backup", data=data)
    assert "already exists" in foodkg("backup", tmp_path / "backup", data=data, ok=False).stderr
    next((tmp_path / "backup").glob("store/*/*.sst")).write_bytes(b"rot")
    assert "damaged" in foodkg("restore", tmp_path / "backup", "--replace", data=data, ok=False).stderr
    assert "whéat" in foodkg("query", LABEL, data=data).stdout


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_training_leaves_the_previous_model(trained, how):
    before = foodkg("query", SIMILARITY, data=trained).stdout
    endless = [BIN / "foodkg", "train", "--encoder", "none", "--walks", "100000000", "--data", trained]
    with subprocess.Popen(endless, stderr=subprocess.PIPE) as training:
        wait_until(lambda: sum(sum(child.cpu_times()[:2]) for child in psutil.Process(training.pid).children()) > 2)
        training.send_signal(how)
        assert b"Traceback" not in training.stderr.read()
    assert training.returncode != 0
    assert foodkg("query", SIMILARITY, data=trained).stdout == before


def test_retraining_while_serving_fails_no_request_and_mixes_no_models(trained):
    twice = "SELECT ?a ?b { BIND(foodkg:similarity(ex:wheat, ex:rye) AS ?a) FILTER(toy:pause(0.02)) BIND(foodkg:similarity(ex:rye, ex:wheat) AS ?b) }"
    seen = set()
    with serving(trained, "--functions", TOY_FUNCTIONS) as server, ThreadPoolExecutor(1) as thread:
        trainings = thread.submit(lambda: [foodkg("train", *QUICK, "--seed", seed, data=trained) for seed in (1, 2)])
        while True:
            is_last = trainings.done()
            (row,) = server.select(twice)
            assert row["a"] == row["b"]
            seen.add(row["a"])
            if is_last:
                break
        trainings.result()
        wait_until(lambda: len(list(trained.glob("models/vectors/*/"))) == 1)
    assert len(seen) == 3


def test_a_server_accepts_connections_once_it_has_printed_its_address(data):
    command = [BIN / "foodkg", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment()) as server:
        try:
            address = next(line.split()[1] for line in server.stderr if line.split()[0] == "SPARQL")
            with urlopen(f"{address}?query=ASK%7B%7D") as reply:
                assert reply.status == 200
        finally:
            server.terminate()


def test_the_demo_serves_the_queries_that_it_prints(tmp_path, data):
    assert "your own data" in foodkg("demo", "--port", 0, data=data, ok=False).stderr
    with listening(
        [BIN / "foodkg", "demo", "--port", "{port}", "--data", tmp_path / "demo"], tmp_path / "log"
    ) as server:
        wait_until(lambda: "query=" in server.log.read_text())
        printed = [
            shlex.split(line)[0].removeprefix("query=")
            for line in server.log.read_text().splitlines()
            if "query=" in line
        ]
        assert len(printed) >= 3
        assert all(map(server.select, printed))


def test_help_imports_nothing_heavy():
    code = "import sys; from foodkg_store.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    modules = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "click" in modules
    assert not modules & {"numpy", "flask", "pyoxigraph", "rich"}


def test_every_command_and_limit_is_documented():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in COMMANDS if f"foodkg {name}" not in manual] == []
    assert [limit.name for limit in declared(Limits).values() if f"`{limit.flag}`" not in manual] == []
