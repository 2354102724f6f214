import bz2
import gzip
import io
import lzma
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow
import pytest
from pyarrow.parquet import write_table

from tests.support import RUNAWAY, TOKEN, TOY_FUNCTIONS, serving

COUNT_FOREVER = f"SELECT (COUNT(*) AS ?n) {{ {RUNAWAY} }}"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Little room, and plenty of time."""
    flags = ("--max-memory", 300, "--max-request", 1, "--max-upload", 1, "--max-result", 1, "--max-k", 5)
    with serving(tmp_path_factory.mktemp("small") / "data", *flags, "--functions", TOY_FUNCTIONS) as server:
        yield server


def assert_refused(reply, status, cause):
    assert (reply.status, cause in reply.text) == (status, True), reply.text[:300]


def test_runaway_requests_end_at_the_limit_while_others_are_served(tmp_path):
    with serving(tmp_path / "data", "--timeout", 5, "--update-timeout", 4) as server, ThreadPoolExecutor() as threads:
        runaways = [threads.submit(server.query, COUNT_FOREVER) for _ in range(2)]
        update = threads.submit(
            server.update, f"INSERT DATA {{ ex:a ex:p 1 }} ; INSERT {{ ex:a ex:p ?n }} WHERE {{ {COUNT_FOREVER} }}"
        )
        answered_meanwhile = 0
        while not any(runaway.done() for runaway in runaways):
            assert server.select("SELECT * { ?s ?p ?o }") == []
            answered_meanwhile += 1
        assert answered_meanwhile > 20
        for runaway in runaways:
            assert_refused(runaway.result(), 503, "5 seconds (--timeout)")
        assert_refused(update.result(), 503, "4 seconds (--update-timeout)")
        assert server.select("SELECT * { ?s ?p ?o }") == []
        assert server.update("INSERT DATA { ex:a ex:p 1 }").status == 204


def test_memory(small):
    assert_refused(small.query(f"SELECT * {{ {RUNAWAY} }} ORDER BY ?a"), 503, "--max-memory")
    assert small.query("ASK {}").status == 200


def test_entities_that_expand_without_end_load_nothing(small):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    document = (
        f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "grain">{entities}]><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="urn:a"><rdf:value>&e10;</rdf:value></rdf:Description></rdf:RDF>'
    )
    reply = small.send("POST", "/store?default", document, TOKEN, Content_Type="application/rdf+xml")
    assert reply.status in (400, 503), reply.text
    assert small.select("SELECT * { ?s ?p ?o }") == []


def test_a_result_past_the_limit_is_an_error_not_a_part(small):
    assert_refused(small.query(f"SELECT * {{ {RUNAWAY} }}"), 503, "--max-result")


def test_request_size(small):
    body = b"#" * 1_100_000
    for sent in (body, iter([body])):
        assert_refused(
            small.send("POST", "/sparql", sent, Content_Type="application/sparql-query"), 413, "--max-request"
        )
    # Only announced, so the answer cannot have waited for the body.
    reply = small.send("POST", "/store", None, TOKEN, Content_Type="text/turtle", Content_Length="9999999999")
    assert_refused(reply, 413, "--max-upload")


def test_k(small):
    assert_refused(small.query('SELECT * { (?x) toy:letters ("a" 6) }'), 400, "from 1 to 5 (--max-k)")


@pytest.mark.parametrize(
    ("opening", "closing"), [("{", "}"), ("FILTER(STR(", "))"), ("?s ?p [", "]"), ("?s ?p <<", ">>")]
)
def test_deep_nesting_is_a_bad_request(small, opening, closing):
    assert_refused(small.query(f"ASK {{ {opening * 5000} {closing * 5000} }}"), 400, "nesting is too deep")


def test_a_long_flat_query_is_no_deep_one(small):
    alternatives = " || ".join(f"?n = {number}" for number in range(1000))
    assert small.select(f"SELECT ?n {{ VALUES ?n {{ 999 1000 }} FILTER({alternatives}) }}") == [{"n": "999"}]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("toy:crash(1)", "exited with status 3"),
        (f"toy:signal({signal.SIGSEGV})", "of toy.py"),
        (f"toy:signal({signal.SIGBUS})", "foodkg check"),
        (f"toy:signal({signal.SIGKILL})", "out of memory"),
    ],
)
def test_a_crash_names_its_cause_and_fails_one_request_only(small, call, cause):
    assert_refused(small.query(f"ASK {{ FILTER({call}) }}"), 500, cause)
    assert small.get("/health").status == 200


def test_a_chain_that_overflows_the_stack_is_a_bad_request(server):
    assert_refused(server.query(f"ASK {{ FILTER(?n{'+1' * 2_000_000}) }}"), 400, "too many operators")


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def parquet(content):
    file = io.BytesIO()
    write_table(pyarrow.table({"text": [content]}), file, compression="gzip")
    return file.getvalue()


PACKINGS = {
    "a.ttl.gz": gzip.compress,
    "a.csv.bz2": bz2.compress,
    "a.csv.xz": lzma.compress,
    "a.zip": partial(zipped, "a.csv"),
    "a.xlsx": partial(zipped, "xl/worksheets/sheet1.xml"),
    "nested.zip": lambda content: zipped("a.csv.gz", gzip.compress(content)),
    "a.xlsx.gz": lambda content: gzip.compress(zipped("xl/sharedStrings.xml", content)),
    "a.parquet": parquet,
}


@pytest.mark.parametrize("name", PACKINGS)
def test_an_upload_to_the_workbench_counts_as_it_unpacks(small, name):
    def upload(size):
        return small.send("POST", f"/workbench/api/uploads?name={name}", PACKINGS[name](b"#" * size), TOKEN)

    assert_refused(upload(1_100_000), 413, f"{name} is larger than 1 MB once it is unpacked (--max-upload)")
    assert upload(1_000_000).status == 200


def test_an_upload_to_the_graph_store_counts_as_it_unpacks(small):
    def post(body, **headers):
        return small.send("POST", "/store?default", body, TOKEN, **headers)

    half, headers = gzip.compress(b"#" * 600_000), {"Content_Type": "text/turtle", "Content_Encoding": "gzip"}
    assert post(half, **headers).status == 204
    assert_refused(post(half + half, **headers), 413, "--max-upload")
    part = b'--b\r\nContent-Disposition: form-data; name="f"; filename="a.ttl.gz"\r\n\r\n' + half + b"\r\n"
    assert_refused(post(2 * part + b"--b--\r\n", Content_Type="multipart/form-data; boundary=b"), 413, "--max-upload")
