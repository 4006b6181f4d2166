"""A thousand visits over a line, a device and a centre that all keep failing."""

import hashlib
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from centre import ROOT, SET_UP, Centre, Visitor, faulty_line, free_port
from conftest import synced

from firmware_app.bench.simulated_visits import add_visit, small_jpeg
from firmware_app.domain import wire
from firmware_app.sync import network

CLIENT = """
from firmware_app.records.store import open_store
from firmware_app.screening.home import home_folder
from firmware_app.sync import enrolment, network
with open_store(home_folder()) as store:
    enrolment.save(store.home, enrolment.State())
    network.sync(store, pause=lambda _: False)
"""
FAULTS = {
    "cut request": 3,
    "lose answer": 3,
    "replay": 3,
    "500": 2,
    "portal": 1,
    "kill client": 0.6,
    "kill server": 0.3,
    "full centre": 0.3,
    "full device": 0.3,
}


def fill_disk(pid):
    """No file may grow, which is how a full disk looks to a writer."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))


def test_nothing_is_lost_or_doubled(centre, desk):
    rng, jpeg = random.Random(5), small_jpeg()
    with desk.store.transaction():
        visits = [
            add_visit(desk, rng, jpeg, 3 * wire.PIECE_BYTES if number % 100 == 0 else 8)
            if number % 10 == 0
            else add_visit(desk, rng, None)
            for number in range(1000)
        ]
    befell, client, overdue = Counter(), None, list(FAULTS)
    ill = threading.Event()

    def fault(body):
        chosen = rng.choices([None, *FAULTS], [85, *FAULTS.values()])[0]
        if overdue and sum(befell.values()) % 5 == 4:  # each strikes early too, among the results
            chosen = overdue.pop()
        befell[chosen] += 1
        workers = Path(f"/proc/{centre.process.pid}/task/{centre.process.pid}/children")
        if chosen == "kill client":
            threading.Timer(rng.uniform(0, 0.05), client.kill).start()
        elif chosen == "kill server":
            victim = (centre.process.pid, signal.SIGKILL)
            (timer := threading.Timer(rng.uniform(0, 0.05), os.killpg, victim)).start()
            timers.append(timer)
            ill.set()
        elif chosen == "full centre":
            for worker in workers.read_text().split():
                fill_disk(int(worker))
            ill.set()
        elif chosen == "full device":
            fill_disk(client.pid)
        elif chosen in ("500", "portal"):
            return (500, b"", {}) if chosen == "500" else (200, b"<html>Sign in</html>", {})
        else:
            return chosen
        return None

    timers = []
    with faulty_line(centre, fault) as url:
        network.enrol(desk.store, url, centre.tokens[0], offline=True)
        for _ in range(100):
            environment = os.environ | {"PYTHONPATH": str(ROOT)}
            client = subprocess.Popen(
                [sys.executable, "-c", CLIENT], env=environment, stderr=subprocess.PIPE, text=True
            )
            said = client.communicate()[1]
            assert not said or "StoreError" in said.splitlines()[-1], said
            if ill.is_set():
                for timer in timers:
                    timer.join()
                centre.kill()
                centre.start(stderr=subprocess.DEVNULL)
                ill.clear()
            held = {visit for (visit,) in centre.rows("SELECT visit FROM @case")}
            assert {v.visit.replace("-", "") for v in desk.store.visits.all() if v.synced} <= held
            if not desk.store.outbox.count_visits():
                break
    assert befell.keys() >= FAULTS.keys()
    assert sorted(case["visit"] for case in centre.cases()) == sorted(visits)
    assert centre.rows("SELECT count(*) FROM @revision") == [(1000,)]
    assert centre.rows("SELECT count(*), sum(stored) FROM @file") == [(600, 600)]
    there = (centre.home / "photographs").rglob("*.original")
    here = (desk.store.home / "photographs").glob("*/*")
    assert sorted(hashlib.sha256(p.read_bytes()).hexdigest() for p in there) == sorted(
        p.name for p in here
    )


def test_sampling_and_the_weighted_dashboard(centre, desk):
    rng, jpeg = random.Random(1), small_jpeg()
    with desk.store.transaction():
        for _ in range(400):
            add_visit(desk, rng, jpeg)
    desk.store.db.execute("UPDATE standings SET outcome = 'routine'")  # sent as they came
    network.enrol(desk.store, centre.url, centre.tokens[0])
    desk.store.outbox.files = list
    synced(desk)
    cases = centre.cases()
    chosen = [case["state"] == "awaiting photographs" for case in cases]
    routine = [
        on for on, c in zip(chosen[100:], cases[100:], strict=True) if c["decision"] == "routine"
    ]
    assert all(chosen[:100])
    assert all(on for on, c in zip(chosen, cases, strict=True) if c["decision"] == "refer")
    assert 4 < sum(routine) < 50
    assert Visitor(centre, "gita").take() is None

    # Of 80 referrals, 40 are graded and 30 of those are ill. Of 320 routine, 32 and 2.
    numbered = "(SELECT id, row_number() OVER (ORDER BY id) n FROM @case) r WHERE r.id = @case.id"
    centre.rows(
        "UPDATE @case SET opinion = iif(n <= 80, 'refer', 'routine'), "
        "chance = iif(n <= 80, 1, .1), "
        "last_grade = iif(n <= 30 OR n > 398, 'refer', iif(n <= 40 OR n > 368, 'routine', '')) "
        f"FROM {numbered}"
    )
    (meena := Visitor(centre, "meena")).get("/dashboard?by=operator")
    assert "Anita" in meena.page
    assert meena.find(r"(\d+)%<svg")[2:4] == [f"{100 * 60 / 80:.0f}", f"{100 * 300 / 320:.0f}"]


@contextmanager
def postgresql():
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if not programs:
        pytest.skip("needs a PostgreSQL server's programs")
    port, user = free_port(), "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs[-1] / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "centre", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "-l", f"{folder}/log", "start")
        try:
            yield f"postgresql://centre@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def test_two_workers_on_postgresql_and_s3(tmp_path, desk):
    import boto3
    from moto.server import ThreadedMotoServer

    (s3 := ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)).start()
    keys = {"aws_access_key_id": "key", "aws_secret_access_key": "secret"}
    bucket = boto3.resource("s3", endpoint_url=f"http://127.0.0.1:{port}", **keys).Bucket("eyes")
    bucket.create()
    rng, jpeg = random.Random(2), small_jpeg()
    visits = [add_visit(desk, rng, jpeg, 2 * wire.PIECE_BYTES) for _ in range(9)]
    with postgresql() as database:
        storage = f"http://key:secret@127.0.0.1:{port}/eyes"
        centre = Centre(tmp_path / "centre", database=database, storage=storage)
        try:
            network.enrol(desk.store, centre.start("--workers", 2).url, centre.python(SET_UP)[0])
            assert synced(desk).waiting == 0
            graders = [Visitor(centre, name) for name in ("gita", "hari", "meena")]
            with ThreadPoolExecutor(3) as pool:
                for _ in range(2):
                    assert len(set(pool.map(Visitor.take, graders)) - {None}) == 3
                    graders[0].get(graders[0].find(r'src="(/cases/[^"]+)"')[0])
                    assert "JFIF" in graders[0].page
                    graders[0].take()
                    list(pool.map(lambda grader: grader.commit("4"), graders))
            assert synced(desk).tally.counts["Verdicts"] >= 3
            meena = graders[2]
            assert "roster: 9" in meena.post("/rosters", village="melur", device=2)
            for path in ("/referrals?q=person", "/people?q=person", "/dashboard", "/audit"):
                assert meena.get(path)
                assert meena.status == 200
            desk.store.erase(desk.store.visits.get(visits[0]).patient_id, "Anita")
            synced(desk)
            assert sorted(case["visit"] for case in centre.cases()) == sorted(visits[1:])
            assert len(list(bucket.objects.all())) == 8 * 6
            assert not (centre.home / "centre.db").exists()
        finally:
            centre.kill()
            s3.stop()
