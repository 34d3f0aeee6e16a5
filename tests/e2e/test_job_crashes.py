"""Jobs outlive daemons that are killed or frozen, and a database that goes away."""

import http.client
import os
import random
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from client import BINARY, PATIENCE, environment, wait_for
from job_client import (
    TINY,
    await_end,
    await_running,
    endless,
    events,
    in_state,
    next_named,
    offer,
    short,
    submit,
)
from postgres import PASSWORD
from test_models import run_sql

JOBS, KILLS, VARIANTS = 200, 20, 20


def submit_short(daemon, number):
    return submit(daemon, "/svm/train", short(number % VARIANTS), f"job {number}")


def assert_one_right_result_each(daemon, jobs):
    """A result that was committed twice would leave a second model."""
    answers = [daemon.post("/svm/train", short(k) | {"store": False}) for k in range(VARIANTS)]
    ended = [await_end(daemon, job) for job in jobs]
    assert [job["state"] for job in ended] == ["succeeded"] * JOBS
    for number, job in enumerate(ended):
        assert job["result"]["status"] == "optimal"
        assert job["result"]["objective"] == pytest.approx(answers[number % VARIANTS]["objective"])
    models = [model["id"] for model in daemon.get("/models?limit=1000")["models"]]
    assert sorted(models) == sorted(job["result"]["model_id"] for job in ended)
    assert len(daemon.get("/jobs?limit=1000")["jobs"]) == JOBS
    assert any(job["attempts"] > 1 for job in ended), "no job was interrupted"


def submit_until_killed(daemon, jobs, count):
    """A submission that is cut off is repeated under its key, by the next call."""
    try:
        while len(jobs) < count:
            jobs.append(submit_short(daemon, len(jobs)))
    except (OSError, http.client.HTTPException):
        assert daemon.process.wait(PATIENCE) == -signal.SIGKILL


def test_random_kills_lose_and_repeat_nothing(start):
    chance, jobs = random.Random(0), []
    for kill in range(1, KILLS + 1):
        daemon = start("--threads", "2")
        # However slow the machine, no job is to meet five kills in a row.
        for job in daemon.get("/jobs?limit=1000")["jobs"]:
            if job["attempts"] > 2:
                await_end(daemon, "/jobs/" + job["id"])
        with ThreadPoolExecutor(1) as pool:
            submitting = pool.submit(submit_until_killed, daemon, jobs, kill * JOBS // KILLS)
            time.sleep(chance.uniform(0.01, 0.2))
            daemon.kill()
            submitting.result()
    daemon = start("--threads", "2")
    submit_until_killed(daemon, jobs, JOBS)
    assert_one_right_result_each(daemon, jobs)


def test_a_job_alone_at_five_crashes_fails_and_its_neighbour_does_not(start):
    daemon = start("--threads", "2")
    poisonous, neighbour = submit(daemon, *endless()), submit(daemon, *endless())
    await_running(daemon, neighbour)
    for attempt in range(2, 7):
        daemon.kill()
        daemon = start("--threads", "2")
        await_running(daemon, poisonous, attempt)
        assert daemon.get(neighbour)["state"] == "queued"
    daemon.kill()
    daemon = start("--threads", "2")
    assert "5 times" in await_end(daemon, poisonous)["error"]["detail"]
    await_running(daemon, neighbour, 2)


def test_a_full_disk_refuses_the_job_and_spoils_nothing(start):
    daemon = start()
    kept = await_end(daemon, submit(daemon, "/qp", TINY | {"store": True}))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    assert offer(daemon, *endless()).status == 507
    assert [job["id"] for job in daemon.get("/jobs")["jobs"]] == [kept["id"]]
    assert daemon.post("/qp", {"model_id": kept["result"]["model_id"]})["x"] == [2]
    assert await_end(daemon, submit(daemon, "/qp", TINY))["state"] == "succeeded"


def test_the_first_store_with_jobs_still_opens(start, tmp_path):
    run_sql(tmp_path / "data", Path(__file__).with_name("store_version_8.sql").read_text())
    daemon = start()
    ended = [await_end(daemon, "/jobs/" + job["id"]) for job in daemon.get("/jobs")["jobs"]]
    assert [(job["result"]["x"], job["attempts"]) for job in ended] == [
        ([4], 1),
        ([3], 2),
        ([2], 1),
    ]
    assert submit(daemon, "/qp", '{"P":1,"q":-2,"store":true}', "first").endswith(ended[2]["id"])


def refusal_to_start(*flags):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE, "env": environment()}
    done = subprocess.run([BINARY, "--port", "0", *flags], **options)
    assert done.returncode in (1, 2)
    return done.stderr


def test_one_daemon_to_a_directory(start):
    assert "Another convexd" in refusal_to_start("--data-dir", start().data_dir)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:sesame@/name?host={folder}",
        "postgresql://me:sesame%zz@/name?host={folder}",
        "postgresql://me:open@sesame@/name?host={folder}",
        "postgresql://me:sesame/open@/name?host={folder}",
        "mysql://me:sesame@/name?host={folder}",
    ],
)
def test_no_password_is_logged(tmp_path, url):
    url = url.format(folder=tmp_path)
    complaint = refusal_to_start("--database", url)
    assert "Cannot use --database" in complaint
    assert "sesame" not in complaint + refusal_to_start(url)


def is_ready(daemon):
    return daemon.call("GET", "/readyz").status == 200


@pytest.fixture
def replica(start, postgres, database):
    """Starts a daemon on the test's database, and finds out the id under which it claims."""
    known = set()

    def start_replica():
        daemon = start("--threads", "1", "--job-lease", "2", CONVEXD_DATABASE=database)
        [daemon.runner] = wait_for(
            lambda: set(postgres.sql(database, "SELECT id FROM runners")) - known
        )
        known.add(daemon.runner)
        return daemon

    return start_replica


@pytest.mark.postgres
def test_replicas_survive_a_kill_a_pause_and_a_database_crash(replica, postgres, database):
    killed, paused, steady = replicas = [replica() for _ in range(3)]
    jobs = []

    def submit_more(count, *through):
        for _ in range(min(count, JOBS - len(jobs))):
            jobs.append(submit_short(through[len(jobs) % len(through)], len(jobs)))

    def claims_of(daemon):
        claims = f"SELECT id FROM jobs WHERE state = 'running' AND runner = '{daemon.runner}'"
        return postgres.sql(database, claims)

    def freeze_in_a_job(daemon):
        daemon.process.send_signal(signal.SIGCONT)
        submit_more(6, steady)
        daemon.process.send_signal(signal.SIGSTOP)
        return claims_of(daemon) and claims_of(daemon)  # twice, as a commit may have been under way

    submit_more(30, *replicas)
    try:
        [orphan] = wait_for(lambda: freeze_in_a_job(killed))
        killed.kill()
        [overtaken] = wait_for(lambda: freeze_in_a_job(paused))
        taken_over = [await_end(steady, "/jobs/" + job) for job in (orphan, overtaken)]
    finally:
        for daemon in replicas:
            daemon.process.send_signal(signal.SIGCONT)
    assert all(job["attempts"] > 1 for job in taken_over)
    submit_more(40, paused, steady)
    postgres.crash()
    postgres.start()
    wait_for(lambda: is_ready(paused) and is_ready(steady))
    submit_more(JOBS, paused, steady)
    assert_one_right_result_each(paused, jobs)
    assert [steady.get("/jobs/" + job["id"]) for job in taken_over] == taken_over


@pytest.mark.postgres
def test_events_and_cancellation_through_another_replica(replica):
    runner = replica()
    job = submit(runner, *endless())
    await_running(runner, job)
    other = replica()
    await_running(other, submit(other, *endless()))
    waiting = submit(other, "/qp", TINY)  # only the first replica can come free for it
    stream = events(other, job)
    assert next_named(stream, "progress")["iteration"] < next_named(stream, "progress")["iteration"]
    other.post(job + "/cancel", None)
    assert list(stream)[-1][1]["state"] == "cancelled"
    assert await_end(other, waiting)["result"]["x"] == [2]


@pytest.mark.postgres
def test_models_are_shared_and_deleted_everywhere(replica):
    trainer, other = replica(), replica()
    request = {"model_id": trainer.post("/svm/train", short(0))["model_id"], "X": [[1, 1], [1, -1]]}
    assert other.post("/svm/predict", request)["predictions"] == [True, False]
    assert trainer.call("DELETE", "/models/" + request["model_id"]).status == 204
    wait_for(lambda: other.call("POST", "/svm/predict", request).status == 404)


@pytest.mark.postgres
def test_solving_goes_on_without_the_database(replica, postgres, database):
    daemon = replica()
    stored = {"model_id": daemon.post("/qp", TINY | {"store": True})["model_id"]}
    daemon.post("/qp", stored)
    job = submit(daemon, *endless())
    await_running(daemon, job)
    postgres.sql(database, "DELETE FROM models")  # as if its notice were lost in the outage
    postgres.crash()
    try:
        assert not is_ready(daemon)
        assert offer(daemon, "/qp", TINY).status == 503
        assert daemon.post("/qp", TINY)["x"] == daemon.post("/qp", stored)["x"] == [2]
    finally:
        postgres.start()
    wait_for(lambda: is_ready(daemon) and "is back" in daemon.log.read_text())
    daemon.refusal("/qp", stored, 404)
    await_running(daemon, job, attempts=1)
    assert PASSWORD not in daemon.log.read_text()


@pytest.mark.postgres
def test_a_silent_database_is_noticed(replica, postgres, database):
    daemon = replica()
    sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'convexd'"
    sessions += " AND datname = current_database()"
    postmaster = (postgres.folder / "data/postmaster.pid").read_text().split()[0]
    frozen = [int(pid) for pid in (postmaster, *postgres.sql(database, sessions))]
    try:
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
        assert daemon.post("/qp", TINY)["x"] == [2]
        assert not is_ready(daemon)
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    wait_for(lambda: is_ready(daemon))
    assert await_end(daemon, submit(daemon, "/qp", TINY))["state"] == "succeeded"


@pytest.mark.postgres
def test_replicas_migrate_together_and_refuse_a_newer_schema(start, postgres, database):
    with ThreadPoolExecutor(4) as pool:
        daemons = list(pool.map(lambda _: start("--database", database), range(4)))
    assert all(is_ready(daemon) and not in_state(daemon, "queued") for daemon in daemons)
    postgres.sql(database, "INSERT INTO migrations VALUES (9999)")
    assert "version 9999" in refusal_to_start("--database", database)


@pytest.mark.postgres
def test_a_dump_restores(start, postgres, database):
    daemon = start("--database", database)
    job = await_end(daemon, submit(daemon, "/qp", TINY | {"store": True}))
    copy = postgres.create_database()
    postgres.run("pg_dump", "--format=custom", "--file=backup", database)
    postgres.run("pg_restore", "--dbname", copy, "backup")
    restored = start("--database", copy)
    assert restored.get("/jobs/" + job["id"]) == job
    assert restored.post("/qp", {"model_id": job["result"]["model_id"]})["x"] == [2]


@pytest.mark.postgres
def test_the_store_contract_holds_on_postgres(database, tmp_path):
    program = BINARY.parent / "tests/server/server_test_contract"
    variables = environment(CONVEXD_TEST_DATABASE=database)
    subprocess.run([program], cwd=tmp_path, env=variables, timeout=PATIENCE, check=True)
