import gzip
import socket

import pytest
import rdflib

from tests.support import EX, TOKEN, wait_until

ONE = f"<{EX}s> <{EX}p> 1 ."
TWO = f"<{EX}s> <{EX}p> 2 ."


def put(server, method, path, body=None, media_type="text/turtle", **headers):
    return server.send(method, path, body, TOKEN, Content_Type=media_type, **headers)


def size(server, path):
    reply = server.get(path)
    return len(rdflib.Dataset(default_union=True).parse(data=reply.body, format=reply.media_type))


@pytest.mark.parametrize("path", ["/store?graph=urn:new", "/store/people/1"])
def test_the_life_of_a_graph(server, path):
    assert server.get(path).status == 404
    assert put(server, "PUT", path, ONE).status == 201
    assert put(server, "POST", path, TWO).status == 204
    assert size(server, path) == 2
    assert put(server, "PUT", path, "\ufeff" + TWO).status == 204
    assert size(server, path) == 1
    head = server.send("HEAD", path)
    assert (head.status, head.media_type, head.body) == (200, "text/turtle", b"")
    assert [put(server, "DELETE", path).status for _ in range(2)] == [204, 404]


def test_the_default_graph_and_the_whole_store(server):
    assert put(server, "POST", "/store?default", gzip.compress(ONE.encode()), Content_Encoding="gzip").status == 204
    assert put(server, "POST", "/store", f"<urn:g> {{ {TWO} }}", "application/trig").status == 204
    assert [size(server, path) for path in ("/store?default", "/store?graph=urn:g", "/store")] == [2, 1, 5]
    assert put(server, "DELETE", "/store?default").status == 204
    assert size(server, "/store?default") == 0
    assert [put(server, method, "/store", ONE).status for method in ("PUT", "DELETE")] == [400, 400]


def test_triples_posted_to_the_store_make_a_new_graph(server):
    reply = put(server, "POST", "/store", ONE)
    assert reply.status == 201
    assert size(server, reply.headers["Location"].removeprefix(server.url)) == 1


def test_a_form_with_several_files(server):
    part = '--cut\r\nContent-Disposition: form-data; name="f"; filename="{}"\r\n\r\n{}\r\n'
    body = part.format("a.ttl", ONE) + part.format("b.ttl", TWO) + "--cut--\r\n"
    assert put(server, "POST", "/store?graph=urn:g", body, "multipart/form-data; boundary=cut").status == 201
    assert size(server, "/store?graph=urn:g") == 2


def test_a_broken_upload_names_its_line_and_replaces_nothing(server):
    reply = put(server, "PUT", f"/store?graph={EX}g", f"{ONE}\n<{EX}s> broken .\n{TWO}")
    assert (reply.status, "line 2" in reply.text) == (400, True)
    assert server.select("SELECT ?o { GRAPH ex:g { ?s ?p ?o } }") == [{"o": "B"}]
    assert put(server, "PUT", "/store?default", ONE, "image/png").status == 415
    reply = put(server, "PUT", "/store?default", gzip.compress(ONE.encode())[:-4], Content_Encoding="gzip")
    assert (reply.status, "cut short" in reply.text) == (400, True)


def test_an_upload_may_be_chunked(server):
    assert put(server, "PUT", "/store?default", iter([ONE.encode(), TWO.encode()])).status == 204
    assert len(server.select("SELECT * { ?s ?p ?o }")) == 2


@pytest.mark.parametrize(
    "rest", [f"Content-Length: 500\r\n\r\n{ONE}", f"Transfer-Encoding: chunked\r\n\r\n{len(ONE):x}\r\n{ONE}\r\n"]
)
def test_an_upload_that_is_cut_short_replaces_nothing(server, rest):
    head = f"PUT /store?default HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
    logged = server.log.read_text().count("PUT /store")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}Content-Type: text/turtle\r\n{rest}".encode())
        assert server.get("/health").status == 200
    wait_until(lambda: server.log.read_text().count("PUT /store") > logged)
    assert server.select("SELECT ?o { ?s ?p ?o }") == [{"o": "A"}]
