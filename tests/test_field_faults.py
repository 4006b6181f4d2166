"""Kills, full disks, damage and crowding; and what screening asks of the system."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT, check_in, eyecamp, json_lines

from firmware_app.bench import camp_day, console
from firmware_app.bench.simulated_visits import add_visit, small_jpeg
from firmware_app.domain.errors import DamagedStore
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.installed import save_runtime
from firmware_app.records.store import DATABASE, open_store
from firmware_app.sync import network
from firmware_app.upkeep.backup import back_up, use_key

ENVIRONMENT = {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
CALLS = "%network,%file,write,pwrite64,fsync,fdatasync"


@pytest.mark.parametrize(
    ("work", "kills"), [("Saving", 200), ("Importing", 150), ("Migrating", 150), ("BackingUp", 40)]
)
def test_a_kill_loses_nothing_confirmed_and_leaves_nothing_half_done(work, kills, tmp_path):
    command = [sys.executable, Path(__file__).with_name("kills.py"), work, str(kills), tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | ENVIRONMENT)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert sum(key.startswith("left") for key in seen) >= 2
    assert seen["inside a transaction"] >= kills // 20 or work == "BackingUp"


@pytest.fixture
def traced(tmp_path, monkeypatch):
    """A command that is eyecamp under strace, and a way to read the calls that succeeded."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    log = tmp_path / "calls"
    strace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-y",
        "-e",
        f"trace={CALLS}",
        "-e",
        "status=!detached",
    ]

    def calls():
        return re.findall(r"^\d+ +(\w+)\((.*)\) += (\S+)", log.read_text(), re.MULTILINE)

    return [*strace, "-o", str(log), sys.executable, "-m", "firmware_app"], calls


def names_changed(call, arguments):
    making = call.startswith(("mkdir", "rename", "unlink", "link", "symlink", "creat", "truncate"))
    writing = call.startswith("open") and re.search("O_WRONLY|O_RDWR|O_CREAT", arguments)
    return [Path(name) for name in re.findall(r'"([^"]+)"', arguments)] * bool(making or writing)


def require_confined(calls, home):
    assert not [c for c in calls if c[0] in ("connect", "bind", "sendto") and "AF_INET" in c[1]]
    changed = {path for call, given, _ in calls for path in names_changed(call, given)}
    assert home / DATABASE in changed
    assert {p for p in changed if not p.is_relative_to(home)} <= {Path("/dev/null")}


@pytest.mark.parametrize("runtime", Runtime)
def test_screening_is_flushed_before_it_is_shown_and_stays_at_home(runtime, traced, home, eyes):
    command, calls = traced
    save_runtime(home, runtime)
    screen = ["screen", "--patient", "007", "--right", eyes[0], "--left", eyes[1]]
    subprocess.run([*command, *screen], check=True, capture_output=True)
    require_confined(calls(), home)
    unflushed, flushes = set(), 0
    for call, given, result in calls():
        file = Path(*re.findall(r"^\d+<([^>]+)>", given))
        if call == "write" and given.startswith("1<"):
            break
        if call in ("write", "pwrite64") and file.is_relative_to(home):
            unflushed.add(file)
        elif call in ("fsync", "fdatasync"):
            unflushed.discard(file)
            flushes += 1
        elif result != "-1" and (names := names_changed(call, given)):
            assert not (call.startswith("rename") and names[0] in unflushed)
            is_new_name = not call.startswith("open") or "O_EXCL" in given
            unflushed |= {name.parent for name in names if is_new_name}
    else:
        pytest.fail("it never showed a result")
    assert (unflushed, flushes > 10) == (set(), True)


@pytest.mark.parametrize("command", [["backup", "."], ["export", "all.csv"]], ids=" ".join)
def test_a_file_is_flushed_under_its_last_name_as_fat_needs(command, traced, desk, seen, tmp_path):
    seen()
    (stick := tmp_path / "stick").mkdir()
    subprocess.run([*traced[0], command[0], stick / command[1]], check=True, capture_output=True)
    renamed, flushed = set(), set()
    for call, given, _ in traced[1]():
        if call.startswith("rename"):
            renamed.add(names_changed(call, given)[1])
        elif call == "fsync":
            flushed |= renamed & {Path(*re.findall(r"<([^>]+)>", given))}
    assert flushed == renamed != set()


def test_the_ui_opens_no_connection_and_stays_at_home(traced, home, tmp_path, shots, monkeypatch):
    monkeypatch.setattr(console, "EYECAMP", traced[0])
    monkeypatch.setattr(camp_day, "IDLE_S", 0.1)
    rows = list(camp_day.ui_rows(home, tmp_path, [shots["right"], shots["left"]], people=2))
    assert rows[-2].name == "8 photographs to 2 slips"
    require_confined(traced[1](), home)


FULL_DISK = """
set -e; mount -t tmpfs -o size=120m tmpfs "$DISK"; eyecamp() { "$PYTHON" -m firmware_app "$@"; }
eyecamp screen --patient early --left "$PHOTO" >/dev/null
head -c 30m /dev/zero >"$DISK/filler"
! eyecamp screen --patient refused --left "$PHOTO" || exit 1
eyecamp screen --patient urgent --symptom painful-red-eye >/dev/null
eyecamp backup "$STICK" >/dev/null
! cat /dev/zero >>"$DISK/filler" 2>/dev/null || exit 1
! eyecamp screen --patient unsaved --symptom painful-red-eye || exit 1
eyecamp records --json
! eyecamp doctor --json || exit 1
"""


def test_a_full_disk_is_announced_early_and_fails_cleanly(tmp_path, eyes):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    given = {"DISK": tmp_path / "disk", "STICK": tmp_path / "stick"}
    for folder in given.values():
        folder.mkdir()
    given |= {"EYECAMP_HOME": tmp_path / "disk/home", "PHOTO": eyes[1], "PYTHON": sys.executable}
    environment = os.environ | ENVIRONMENT | {name: str(value) for name, value in given.items()}
    done = subprocess.run(
        [*own_mounts, "bash", "-c", FULL_DISK], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    early, late = done.stderr.splitlines()
    assert "THE DISK IS FULL" in early
    assert "not saved: database or disk is full" in late
    lines = json_lines(done)
    assert [line["patient"] for line in lines if "patient" in line] == ["early", "urgent"]
    assert [line["check"] for line in lines if line.get("health") == "failed"] == ["space"]


def test_a_lost_database_is_noticed_even_without_photographs(home):
    eyecamp("screen", "--patient", "007", "--symptom", "painful-red-eye")
    (home / DATABASE).unlink()
    with pytest.raises(DamagedStore), open_store(home):
        pass
    assert "eyecamp restore" in eyecamp("records", status=1).stderr
    assert not (home / DATABASE).exists()


def test_the_desk_a_sync_and_a_backup_work_together(enrolled, desk, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    use_key(desk.store.home, RecoveryKey.new())
    finished, rounds = threading.Event(), {"sync": 0, "backup": 0}

    def again_and_again(name, work):
        with open_store(desk.store.home) as store:
            while not finished.is_set():
                work(store)
                rounds[name] += 1
            return str(work(store))

    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(again_and_again, "sync", network.sync),
            pool.submit(again_and_again, "backup", lambda store: back_up(store, stick)),
        ]
        rng, visits = random.Random(0), 0
        try:
            while (visits < 60 or min(rounds.values()) < 2) and not any(j.done() for j in jobs):
                add_visit(desk, rng, small_jpeg() if visits == 5 else None)
                check_in(desk, f"Person {visits}")
                visits += 2
                finished.wait(0.02 * (1 + visits // 60 * 20))
        finally:
            finished.set()
        synced, backed_up = (job.result() for job in jobs)
    assert "Nothing is waiting" in synced
    assert backed_up.endswith(f"Visits: {visits}.")
    assert len(enrolled.cases()) == visits
