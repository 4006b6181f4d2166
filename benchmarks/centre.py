"""Simulated devices syncing at once, then the pages with 100,000 simulated cases.

EYECAMP_CENTRAL_DATABASE=postgresql://... python -m benchmarks.centre [DEVICES] [CASES]

The database must be empty.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import urllib3

from central_grading.commands.start import start
from firmware_app.bench.simulated_visits import add_visit, small_jpeg
from firmware_app.records.store import open_store
from firmware_app.screening.closing import open_camp
from firmware_app.sync import network

_VISITS_EACH = 3
_ORIGINAL_BYTES = 200_000


def _devices_at_once(folder: Path, url: str, count: int) -> None:
    from central_grading.models import Case, File
    from central_grading.programme.accounts import add_device

    jpeg, together, retries = small_jpeg(), threading.Barrier(count), Counter[bool]()
    for number in range(count):
        with open_store(folder / str(number)) as store:
            network.enrol(store, url, str(add_device(f"Device {number}")), offline=True)
            desk = open_camp(store, f"Village {number}", "Anita", date(2027, 3, 25))
            rng = random.Random(number)
            for _ in range(_VISITS_EACH):
                add_visit(desk, rng, jpeg, _ORIGINAL_BYTES)

    def count_retry(seconds: float) -> bool:
        retries[bool(seconds)] += 1
        return False

    def sync(number: int) -> bool:
        with open_store(folder / str(number)) as store:
            together.wait()
            outcome = network.sync(store, pause=count_retry)
        return not (outcome.waiting or outcome.interrupted or outcome.tally.faults)

    began = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        finished = sum(pool.map(sync, range(count)))
    print(
        f"{finished} of {count} devices finished in {time.perf_counter() - began:.0f} s: "
        f"{retries.total()} requests, {retries[True]} repeated, {Case.objects.count()} cases, "
        f"{File.objects.filter(stored=True).count()} files"
    )


def _fill(cases: int) -> None:
    """Copies of the rows that are there, all waiting for a grader."""
    from django.db import connection

    from central_grading.models import Case

    models, rng = list(Case.objects.all()), random.Random(0)
    fields = [field.attname for field in Case._meta.concrete_fields]

    def copy() -> Case:
        model = rng.choice(models)
        case = Case(**{name: getattr(model, name) for name in fields})
        case.id, case.visit, case.listed, case.state = uuid.uuid4(), uuid.uuid4(), True, "grading"
        case.day -= timedelta(rng.randrange(365))
        case.due_at = case.arrived_at + timedelta(rng.uniform(-10, 10))
        return case

    Case.objects.bulk_create((copy() for _ in range(cases - len(models))), batch_size=2000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _time_pages(url: str) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    (client := Client()).force_login(User.objects.create(username="manager", is_staff=True))
    cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    for page in ("/", "/referrals", "/people?q=person+a", "/rosters", "/dashboard"):
        times = []
        for _ in range(9):
            began = time.perf_counter()
            status = urllib3.request("GET", url + page, headers=cookie, redirect=False).status
            times.append(1000 * (time.perf_counter() - began))
        print(f"{page}: status {status}, median {statistics.median(times):.0f} ms")


def main(devices: int = 200, cases: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EYECAMP_CENTRAL_HOME"] = f"{folder}/centre"
        start()
        serve = [sys.executable, "-m", "central_grading", "serve", "--port", "0", "--workers", "2"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = next(s for s in server.stdout or () if s.startswith("Serving")).split()[-1]
                _devices_at_once(Path(folder), url, devices)
                _fill(cases)
                _time_pages(url)
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
