"""Routing, framing, and who may call."""

import http.client

import pytest
from client import Reply, encode

TINY = encode({"P": 1, "q": -2})


def send_raw(daemon, head, body=b""):
    with daemon.open_socket() as connection:
        connection.sendall(head.replace("\n", "\r\n").encode() + body)
        response = http.client.HTTPResponse(connection)
        response.begin()
        return Reply.read(response)


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes(daemon, path):
    assert daemon.get(path) == {"status": "ok"}
    assert daemon.call("HEAD", path).status == 200


@pytest.mark.parametrize("path", ["/nothing", "/healthz%00x", "/models/", "/models/a/b", "/%ff"])
def test_unknown_route(daemon, path):
    reply = daemon.call("GET", path)
    assert reply.status == 404
    assert "no route" in reply.json["detail"]


@pytest.mark.parametrize(("path", "allow"), [("/qp", "POST"), ("/models/x", "GET, DELETE")])
def test_wrong_method(daemon, path, allow):
    reply = daemon.call("PUT", path, TINY)
    assert (reply.status, reply.headers["Allow"]) == (405, allow)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content-Type": "application/x-www-form-urlencoded"}, 200),
        ({"Content-Type": "text/csv"}, 415),
        ({"Content-Encoding": "br"}, 415),
        ({"Content-Encoding": "gzip"}, 400),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "localhost ", "Content-Encoding": "identity\t"}, 200),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "https://app.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Origin": "https://app.example", "X-Forwarded-Host": "app.example"}, 403),
    ],
)
def test_headers(daemon, headers, status):
    assert daemon.call("POST", "/qp", TINY, headers).status == status


def test_chunked_upload_and_byte_order_mark(daemon):
    reply = daemon.post("/qp", iter([b"\xef\xbb\xbf", TINY[:5], TINY[5:]]))
    assert reply["x"] == pytest.approx([2])


def test_connection_outlives_refusals(daemon):
    connection = daemon.connect()
    connection.connect()
    first_socket = connection.sock
    for path, body, status in [("/qp", b"{", 400), ("/none", TINY, 404), ("/qp", TINY, 200)]:
        connection.request("POST", path, body)
        assert Reply.read(connection.getresponse()).status == status
    assert connection.sock is first_socket
    connection.close()


@pytest.mark.parametrize("second", ["Content-Length: 3", "Transfer-Encoding: chunked"])
def test_ambiguous_length(daemon, second):
    reply = send_raw(daemon, f"POST /qp HTTP/1.1\nHost: localhost\nContent-Length: 2\n{second}\n\n")
    assert reply.status == 400
    assert "ambiguous" in reply.json["detail"]


@pytest.mark.parametrize("ending", ["600000000\nExpect: 100-continue", "9000000000"])
def test_oversized_body_is_refused_before_it_is_sent(daemon, ending):
    head = f"POST /qp HTTP/1.1\nHost: localhost\nContent-Length: {ending}\n\n"
    assert send_raw(daemon, head).status == 413


@pytest.mark.parametrize("header", ["Content-Length : 2", "Transfer-Encoding\t: chunked"])
def test_a_length_that_only_a_gateway_might_see(daemon, header):
    reply = send_raw(daemon, f"GET /healthz HTTP/1.1\nHost: localhost\n{header}\n\n")
    assert (reply.status, reply.headers["Connection"]) == (400, "close")


def test_a_header_that_a_gateway_might_read_otherwise_comes_once(daemon):
    reply = send_raw(daemon, "GET /healthz HTTP/1.1\nHost: localhost\nHost: localhost\n\n")
    assert (reply.status, "Host came more than once" in reply.json["detail"]) == (400, True)


@pytest.mark.parametrize(
    ("path", "body", "pointer"),
    [
        ("/qp", '{"q": 1, "options": {"tolerance": NaN}}', "/options/tolerance"),
        ("/qp", '{"model_id": 7}', "/model_id"),
        ("/qp", '{"q": {"dtype": "int32", "base64": 7}}', "/q/base64"),
        ("/svm/train?target=y&tune.C=1,x", "n,y\n1,a\n2,b\n", "/tune/C"),
        ("/svm/train?target=y", "n,y\n1,a\n2,a\n", "/target"),
        ("/svm/train?target=y", "n,y\n,a\n,b\n", "/X"),
    ],
)
def test_a_refusal_points_into_the_body_or_the_query(daemon, path, body, pointer):
    headers = {"Content-Type": "application/vnd.ms-excel"} if "?" in path else {}
    reply = daemon.call("POST", path, body, headers)
    assert (reply.status, reply.json["pointer"]) == (422, pointer)
