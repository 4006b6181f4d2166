"""Kill a writer at seeded moments, and check what is left: `kills.py WORK COUNT FOLDER`.

A program of its own, so that it can fork with no threads about.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

from sqlite_utils import Database

from firmware_app.bench.simulated_visits import add_visit
from firmware_app.domain.arrivals import Arrived, Claim
from firmware_app.domain.errors import DamagedStore
from firmware_app.domain.findings import Eye
from firmware_app.domain.person import Person
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.records.migrations import STEPS, migrate
from firmware_app.records.store import DATABASE, open_store
from firmware_app.records.visits import Photograph
from firmware_app.screening import casework, intake
from firmware_app.screening.closing import open_camp
from firmware_app.screening.registration import Registration, check_in
from firmware_app.screening.roster import import_roster
from firmware_app.upkeep.backup import back_up, use_key
from firmware_app.upkeep.restore import restore

TODAY, KEY = date(2027, 3, 25), RecoveryKey(bytes(18))


def count(store, source):
    return store.db.execute(f"SELECT count(*) FROM {source}").fetchone()[0]


def require_whole(store):
    assert store.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert not store.db.execute("PRAGMA foreign_key_check").fetchall()
    assert count(store, "events") == count(store, "outbox")
    assert count(store, "visits") == count(store, "standings") == len(list(store.visits.all()))
    assert all(store.originals.intact(name) for name in store.soundness.photographs())
    assert all(store.originals.intact(name) for name in store.originals.names())


def studied(number):
    content = random.Random(number).randbytes(200_000)
    return intake.Studied(
        content, Arrived("card", f"{number}", "", Claim(), None, "?", "b"), b"p", None
    )


class Saving:
    """From the very first, when there is no store yet."""

    def prepare(self, at):
        pass

    def work(self, at, confirm):
        with open_store(at / "home") as store:
            desk = open_camp(store, "Melur", "Anita", TODAY)
            for number in range(4):
                confirm(visit := check_in(desk, Registration(Person(f"P {number}"))))
                sha256 = intake.keep(store, studied(number)).sha256
                casework.attach(desk, visit, Photograph(Eye.LEFT, sha256, None, "?", "b"))
                confirm(sha256)

    def check(self, at, confirmed):
        with open_store(at / "home") as store:
            require_whole(store)
            visits, photographs = count(store, "visits"), count(store, "photographs")
            assert count(store, "persons") == visits == count(store, "decisions") - photographs
            assert {*confirmed} <= {
                *store.soundness.photographs(),
                *(v.visit for v in store.visits.all()),
            }
            return visits + photographs


class Importing:
    """A list of patients, and then a camera's card."""

    def prepare(self, at):
        (at / "list.csv").write_text("Name,ID\n" + "".join(f"P {n},M{n}\n" for n in range(30)))
        with open_store(at / "home"):
            pass

    def work(self, at, confirm):
        with open_store(at / "home") as store:
            import_roster(store, at / "list.csv", TODAY)
            confirm("list")
            desk = open_camp(store, "Melur", "Anita", TODAY)
            for number in range(5):
                intake.take_in(desk, studied(number), f"{number}")
                confirm("photograph")

    def check(self, at, confirmed):
        with open_store(at / "home") as store:
            require_whole(store)
            people = {count(store, table) for table in ("patients", "persons", "labels")}
            assert people == {30} or (people == {0} and not confirmed)
            assert count(store, "arrivals") >= confirmed.count("photograph")
            return count(store, "arrivals") + people.pop()


class Migrating:
    def prepare(self, at):
        (at / "home").mkdir()
        with closing(sqlite3.connect(at / "home" / DATABASE, isolation_level=None)) as connection:
            migrate(Database(connection), STEPS[:1])
            rows = (
                f"""INSERT INTO patients VALUES ('p{n}');
                INSERT INTO labels VALUES ('p{n}', NULL, 'A{n}', 'a{n}');
                INSERT INTO visits
                VALUES ({n}, 'v{n}', 'p{n}', 'c', '2026-06-01T12:00:00Z', '{{}}');
                INSERT INTO events
                VALUES ('e{n}', 'd', 1, {n}, '', 'visit_opened', 'p{n}', 'v{n}', '{{}}');
                INSERT INTO outbox VALUES ('e{n}', NULL);
                INSERT INTO decisions
                VALUES ({n}, 'v{n}', 'refer', '[]', '{{}}', '{{}}', 'p', 'b');"""
                for n in range(1, 101)
            )
            camp = "INSERT INTO camps VALUES ('c', 'Melur', 'melur');"
            connection.executescript(f"BEGIN; {camp} {''.join(rows)} COMMIT")

    def work(self, at, confirm):
        with open_store(at / "home"):
            confirm("migrated")

    def check(self, at, confirmed):
        with closing(sqlite3.connect(at / "home" / DATABASE)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
        assert version == len(STEPS) or (version == 1 and not confirmed)
        with open_store(at / "home") as store:
            require_whole(store)
            assert [visit.patient for visit in store.visits.all()] == [
                f"A{n}" for n in range(1, 101)
            ]
        return version


class BackingUp:
    """A second backup over a first, and then a restore from it."""

    def prepare(self, at):
        (at / "stick").mkdir()
        with open_store(at / "home") as store:
            desk, rng = open_camp(store, "Melur", "Anita", TODAY), random.Random(0)
            use_key(store.home, KEY)
            add_visit(desk, rng, b"jpeg")
            back_up(store, at / "stick")
            add_visit(desk, rng, b"jpeg")

    def work(self, at, confirm):
        with open_store(at / "home") as store:
            confirm(back_up(store, at / "stick"))
        confirm(restore(at / "new", at / "stick", KEY))

    def check(self, at, confirmed):
        try:
            with open_store(at / "new") as store:
                done = count(store, "visits")
        except DamagedStore:
            done = 0
        if not done:
            assert len(confirmed) < 2
            restore(at / "new", at / "stick", KEY)
        with open_store(at / "new") as store:
            require_whole(store)
            assert count(store, "visits") >= 1 + bool(confirmed)
            return count(store, "visits")


def run(job, at, seconds):
    """Returns whether it was killed, what it had confirmed, and how long it ran."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, b"\n")
            job.work(at, lambda what: os.write(writing, f"{what}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with open(reading) as said:
        said.readline()
        began = time.perf_counter()
        if seconds is not None:
            time.sleep(seconds)
            os.kill(child, signal.SIGKILL)
        confirmed = said.read().splitlines()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status), confirmed, time.perf_counter() - began


def main(name, kills, folder):
    job = {each.__name__: each for each in (Saving, Importing, Migrating, BackingUp)}[name]()
    (start := folder / "start").mkdir()
    job.prepare(start)
    rng, seen, longest_s, at = random.Random(name), Counter(), None, folder / "work"
    while seen["kills"] < kills:
        shutil.rmtree(at, ignore_errors=True)
        shutil.copytree(start, at)
        killed, confirmed, took_s = run(job, at, longest_s and rng.uniform(0, longest_s))
        longest_s = took_s if longest_s is None else longest_s * (1.02 if killed else 0.9)
        seen["kills"] += killed
        seen["inside a transaction"] += any(at.rglob("*-journal"))
        seen[f"left {job.check(at, confirmed)}"] += 1
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
