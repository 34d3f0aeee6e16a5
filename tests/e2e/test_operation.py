"""The log, the metrics, and leaving."""

import contextlib
import http.client
import re
import subprocess

import pytest
from client import BINARY, PATIENCE, ROOT, Reply, encode, environment, wait_for
from job_client import TINY, await_end, await_running, endless, submit
from test_access import called_by, write_keys
from test_http import send_raw


def test_each_request_has_one_line_without_its_data(start, tmp_path):
    daemon = called_by("ann", start("--api-keys-file", write_keys(tmp_path / "keys", "ann")))
    solved = daemon.call("POST", "/qp", {"P": 1, "q": -271828182845})
    refused = daemon.call("POST", "/qp?private=1", {"private": 1}, {"X-Request-Id": "from-nginx"})
    job = await_end(daemon, submit(daemon, "/qp", TINY))["id"]
    daemon.stop()
    [line] = daemon.records(request_id=solved.headers["X-Request-Id"])
    expected = {"method": "POST", "path": "/qp", "status": 200, "caller": "ann"}
    expected |= {"solver_status": "optimal", "bytes_in": 28, "bytes_out": len(solved.text)}
    assert expected.items() <= line.items()
    [line] = daemon.records(request_id="from-nginx")
    assert (refused.headers["X-Request-Id"], line["status"]) == ("from-nginx", 422)
    assert [record["event"] for record in daemon.records(job=job, status=202)] == ["request"]
    assert daemon.records(event="job", job=job, state="succeeded", caller="ann")
    assert not re.search("private|271828182845", daemon.log.read_text())


def test_the_log_and_the_metrics_have_what_was_sent(start):
    daemon = start()
    job = "/jobs/" + await_end(daemon, submit(daemon, "/qp", TINY))["id"]
    for method, path, headers, status in [
        ("GET", "/console/main.js", {}, 200),
        ("GET", "/console/main.js", {"If-None-Match": "*"}, 304),
        ("HEAD", "/openapi.json", {}, 200),
        ("GET", job + "/events", {}, 200),
    ]:
        with contextlib.closing(daemon.connect()) as connection:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            size = len(reply.read())
        [line] = daemon.records(request_id=reply.headers["X-Request-Id"])
        assert (line["status"], line["bytes_out"]) == (status, size)
    assert daemon.metrics()['convexd_requests_total{method="other",route="other",code="304"}'] == 1


def test_a_callers_text_stays_text(daemon):
    path = "/%22%0a%5c%1b%ff%c3%a9" + "%22" * 300
    reply = send_raw(daemon, f'G"T {path} HTTP/1.1\nHost: localhost\nX-Request-Id: "a b\n\n')
    [line] = daemon.records(request_id=reply.headers["X-Request-Id"])
    assert re.fullmatch("[0-9a-f]{32}", line["request_id"])
    assert (line["method"], line["path"][:8]) == ('G"T', '/"?\\?\ufffd\xe9"')
    assert daemon.metrics()['convexd_requests_total{method="other",route="other",code="404"}']


def test_the_request_log_can_be_left_out(start):
    daemon = start("--no-request-log")
    daemon.get("/healthz")
    daemon.stop()
    assert {record["event"] for record in daemon.records()} == {"message"}


def test_a_log_that_nobody_reads_holds_up_nothing(tmp_path):
    command = [BINARY, "--port", "0", "--data-dir", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment(), text=True) as process:
        try:
            port = re.search(r"listening on \S+:(\d+) ", process.stderr.readline())[1]
            connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
            for path in ["/" + "%ff" * 127] * 4000 + ["/metrics"]:
                connection.request("GET", path)
                text = connection.getresponse().read()
            connection.close()
            assert re.search(rb"^convexd_log_dropped_lines_total [1-9]", text, re.MULTILINE)
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()


def test_metrics(start):
    daemon = start("--memory-limit", "64M")
    daemon.post("/qp/batch", TINY | {"ub": 1, "cases": [{}, {}, {"lb": 2}]})
    await_end(daemon, submit(daemon, "/qp", TINY))
    daemon.refusal("/qp", "{", 400)
    daemon.await_metric('jobs_finished_total{state="succeeded"}', 1)
    daemon.await_metric('request_duration_seconds_count{method="POST",route="/qp"}', 2)
    expected = {
        'requests_total{method="POST",route="/qp",code="400"}': 1,
        'requests_total{method="POST",route="/qp",code="202"}': 1,
        'request_duration_seconds_bucket{method="POST",route="/qp",le="+Inf"}': 2,
        'solves_total{route="/qp",status="optimal"}': 1,
        'solves_total{route="/qp/batch",status="optimal"}': 2,
        'solves_total{route="/qp/batch",status="infeasible"}': 1,
        "memory_limit_bytes": 64 << 20,
    }
    metrics = daemon.metrics()
    assert {name: metrics["convexd_" + name] for name in expected} == expected
    assert metrics["process_resident_memory_bytes"] > 1 << 20


def test_every_metric_is_in_the_manual(daemon):
    reply = daemon.call("GET", "/metrics")
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    manual = (ROOT / "docs/operations.md").read_text()
    documented = re.findall(r"`((?:convexd|process)_[a-z_]+)`", manual)
    assert set(re.findall(r"# TYPE (\S+)", reply.text)) == set(documented)


def begin_stopping(daemon):
    daemon.process.terminate()
    wait_for(lambda: daemon.call("GET", "/readyz").status == 503)
    assert daemon.get("/healthz") == {"status": "ok"}


def test_sigterm_finishes_what_has_begun_and_refuses_the_rest(start):
    daemon, body = start("--drain-timeout", "600"), encode(TINY)
    begun = daemon.connect()
    begun.request("POST", "/qp", body[:5], {"Content-Length": len(body)})
    daemon.get("/healthz")
    begin_stopping(daemon)
    wait_for(lambda: daemon.call("POST", "/qp", TINY).status == 503)
    begun.send(body[5:])
    reply = Reply.read(begun.getresponse())
    assert (reply.json["x"], reply.headers["Connection"]) == ([2], "close")
    assert daemon.process.wait(PATIENCE) == 0


def test_a_drain_delay_serves_on_with_jobs_handed_back_until_a_second_signal(start):
    daemon = start("--drain-delay", "600")
    job = submit(daemon, *endless())
    await_running(daemon, job)
    begin_stopping(daemon)
    wait_for(lambda: daemon.get(job)["state"] == "queued")
    assert daemon.post("/qp", TINY)["x"] == [2]
    accepted = submit(daemon, "/qp", TINY)
    daemon.stop()
    assert await_end(start("--threads", "2"), accepted)["state"] == "succeeded"


@pytest.mark.parametrize("seconds", ["0", "1"])
def test_sigterm_answers_the_requests_that_it_interrupts(start, seconds):
    daemon = start("--threads", "1", "--drain-timeout", seconds)
    connections = [daemon.send(*endless()) for _ in range(2)]
    daemon.await_metric('queue_waiting{lane="solve"}', 1)
    daemon.stop()
    for connection in connections:
        reply = Reply.read(connection.getresponse())
        assert reply.status == 503
        assert "shutting down" in reply.json["detail"]
        connection.close()
