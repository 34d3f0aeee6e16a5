"""A store that is damaged, full, frozen or will not take what it is given."""

import contextlib
import resource

import pytest
from client import encode, wait_for
from job_client import TINY, await_end, await_running, endless, offer, submit
from postgres import Choke
from test_job_crashes import refusal_to_start
from test_models import run_sql, store

LARGE = encode(TINY).ljust(5 << 20)


def test_only_the_daemons_user_can_read_a_new_store(start, tmp_path):
    (tmp_path / "data").mkdir(0o755)
    daemon = start()
    store(daemon, TINY)
    modes = {file.name: file.stat().st_mode & 0o777 for file in daemon.data_dir.iterdir()}
    assert "convexd.sqlite3-wal" in modes
    assert set(modes.values()) == {0o600}


def test_a_damaged_store_is_reported(start):
    daemon = start()
    model_id = store(daemon, {"q": [0] * 5000})
    daemon.stop()
    file = daemon.data_dir / "convexd.sqlite3"
    whole, page = file.read_bytes(), 4096
    at = whole.index(b"AAAAAAAA" * 100) // page * page  # the page names the model's next one
    file.write_bytes(whole[:at] + b"\xff" * page + whole[at + page :])
    daemon = start()
    assert "damaged" in daemon.refusal("/qp", {"model_id": model_id}, 500)["detail"]
    assert daemon.post("/qp", TINY)["x"] == [2]
    daemon.stop()
    file.write_bytes(b"no database" * page)
    assert "damaged" in refusal_to_start("--data-dir", daemon.data_dir)


def test_deleting_works_once_the_log_has_filled_the_disk(start):
    daemon = start()
    model_id = store(daemon, TINY)
    full = (daemon.data_dir / "convexd.sqlite3-wal").stat().st_size
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (full, full))
    daemon.refusal("/qp", TINY | {"store": True}, 507)
    assert daemon.call("DELETE", "/models/" + model_id).status == 204


@pytest.mark.parametrize(("method", "tail"), [("POST", "/cancel"), ("DELETE", "")])
def test_a_job_runs_on_if_its_withdrawal_is_not_stored(start, method, tail):
    daemon = start("--threads", "1")
    job, behind = submit(daemon, *endless()), submit(daemon, "/qp", TINY)
    await_running(daemon, job)
    run_sql(
        daemon.data_dir,
        "CREATE TRIGGER keep BEFORE DELETE ON job_documents BEGIN SELECT RAISE(ABORT, 'no'); END",
    )
    assert daemon.call(method, job + tail).status == 500
    reached = daemon.get(job)["progress"]["iteration"]
    wait_for(lambda: daemon.get(job)["progress"]["iteration"] > reached)
    assert (daemon.get(job)["attempts"], daemon.get(behind)["state"]) == (1, "queued")


def before_insert(postgres, database, table, statement):
    postgres.sql(
        database,
        f"""CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN {statement}; RETURN NEW; END $$;
        CREATE TRIGGER hook BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION hook()""",
    )


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("error", "at_once", "as_a_job"),
    [
        ("insufficient_privilege", 500, 500),
        ("data_corrupted", 500, 500),
        ("query_canceled", 503, 500),
        ("disk_full", 507, 507),
        ("program_limit_exceeded", 413, 413),
    ],
)
def test_a_lasting_error_ends_the_job(start, postgres, database, error, at_once, as_a_job):
    daemon = start("--database", database)
    before_insert(postgres, database, "models", f"RAISE {error}")
    daemon.refusal("/qp", TINY | {"store": True}, at_once)
    ended = await_end(daemon, submit(daemon, "/qp", TINY | {"store": True}))
    assert (ended["error"]["status"], ended["attempts"]) == (as_a_job, 1)


@pytest.mark.postgres
def test_a_result_outlasts_a_passing_error(start, postgres, database):
    daemon = start("--database", database)
    postgres.sql(database, "CREATE SEQUENCE tries")
    twice = "IF nextval('tries') < 3 THEN RAISE deadlock_detected; END IF"
    before_insert(postgres, database, "models", twice)
    ended = await_end(daemon, submit(daemon, "/qp", TINY | {"store": True}))
    assert (ended["state"], ended["attempts"]) == ("succeeded", 1)


@pytest.mark.postgres
def test_no_connection_keeps_the_buffer_of_a_large_document(start, postgres, database):
    daemon = start("--database", database)
    postgres.sql(database, "CREATE TABLE carriers (pid int)")
    note = "INSERT INTO carriers VALUES (pg_backend_pid())"
    before_insert(postgres, database, "job_documents", note)
    assert await_end(daemon, submit(daemon, "/qp", LARGE))["result"]["x"] == [2]
    alive = "SELECT count(*), count(datname) FROM carriers LEFT JOIN pg_stat_activity USING (pid)"
    wait_for(lambda: postgres.sql(database, alive) == ["1|0"])


@pytest.mark.postgres
def test_a_database_that_freezes_in_a_large_statement_frees_the_worker(start, postgres, database):
    with contextlib.closing(Choke(postgres.folder)) as choke:
        daemon = start("--database", database.replace(str(postgres.folder), choke.folder.name))
        assert offer(daemon, "/qp", LARGE).status == 503
        assert choke.frozen.is_set()
        choke.thaw()
        wait_for(lambda: daemon.call("GET", "/readyz").status == 200)
        assert daemon.get("/jobs")["jobs"] == []
        daemon.stop()


@pytest.mark.postgres
def test_a_new_replica_gives_the_others_one_lease_to_return(start, postgres, database):
    first = start("--database", database, "--threads", "1")
    job = submit(first, *endless())
    await_running(first, job)
    first.kill()
    postgres.sql(database, "UPDATE runners SET lease = 0")  # as after an outage of the database
    patient = start("--database", database, "--job-lease", "600")
    await_end(patient, submit(patient, "/qp", TINY))  # so it has been through its chores
    assert (patient.get(job)["state"], patient.get(job)["attempts"]) == ("running", 1)
    await_running(start("--database", database, "--job-lease", "2"), job, attempts=2)
