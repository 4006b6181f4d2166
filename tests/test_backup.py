"""Backups, and restoring them onto another device or over a damaged store."""

import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest
from centre import Visitor
from conftest import TODAY, check_in, eyecamp, json_lines, synced
from hypothesis import given
from hypothesis import strategies as st
from test_sync import change, files

from firmware_app.cameras import drives
from firmware_app.domain.errors import DamagedStore, InputError
from firmware_app.domain.recovery_key import RecoveryKey
from firmware_app.domain.visit import Consent
from firmware_app.records.store import DATABASE, open_store
from firmware_app.screening import casework
from firmware_app.screening.closing import open_camp
from firmware_app.screening.own_policy import change_policy
from firmware_app.upkeep import archive, backup, restore

KEY = RecoveryKey(bytes(range(18)))


@pytest.fixture
def stick(tmp_path, desk):
    backup.use_key(desk.store.home, KEY)
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def visits_in(home):
    with open_store(home) as store:
        return list(store.visits.all())


def spoil_a_table(store, table="visits"):
    (page,) = store.db.execute(
        "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
    ).fetchone()
    with (store.home / DATABASE).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 100)


@given(st.binary(min_size=18, max_size=18), st.integers(0, 31))
def test_a_recovery_key_survives_handwriting_but_not_a_wrong_letter(secret, place):
    key = RecoveryKey(secret)
    assert RecoveryKey.parse(str(key).lower().replace("-", " ").replace("o", "0") + "\n") == key
    letters = list(str(key).replace("-", ""))
    letters[place] = "A" if letters[place] != "A" else "B"
    with pytest.raises(InputError, match="mistyped"):
        RecoveryKey.parse("".join(letters))


def test_the_commands_carry_everything_to_a_new_device(home, tmp_path, eyes, monkeypatch):
    eyecamp("screen", "--patient", "Lakshmi", "--right", eyes[0], "--left", eyes[1])
    change_policy(home, {"clinics": {"retina": "Aravind"}})
    (stick := tmp_path / "stick").mkdir()
    key = eyecamp("backup", stick).stdout.splitlines()[1]
    assert "key" not in eyecamp("backup", stick, "--verify").stdout
    before = eyecamp("records", "--json").stdout
    everything = b"".join(contents(stick).values()) + str(contents(stick).keys()).encode()
    for plain in (
        b"Lakshmi",
        b"Aravind",
        b"SQLite",
        b"JFIF",
        next(home.glob("ph*/*/*")).name.encode(),
    ):
        assert plain not in everything
    assert key.encode() not in b"".join(contents(home).values())
    assert "records of its own" in eyecamp("restore", stick, input=key, status=1).stderr

    monkeypatch.setenv("EYECAMP_HOME", str(new := tmp_path / "new"))
    assert "opens no backup" in eyecamp("restore", stick, input=str(KEY), status=1).stderr
    assert "no backup in" in eyecamp("restore", tmp_path, input=key, status=1).stderr
    assert "Restored 1 visits" in eyecamp("restore", stick, input=key.lower()).stdout
    assert eyecamp("records", "--json").stdout == before
    for part in ("photographs", "overlays"):
        assert contents(new / part) == contents(home / part)
    assert "Aravind" in (new / "policy.toml").read_text()
    assert not any(path.stat().st_mode & 0o077 for path in [new, *new.rglob("*")])
    assert "key" not in eyecamp("backup", stick).stdout


def test_a_restored_device_syncs_on_without_doubles(enrolled, desk, seen, stick, tmp_path):
    sent, erased = seen("Sent Before"), seen("Erased Later")
    synced(desk)
    unsent = check_in(desk, "Sent After")
    backup.back_up(desk.store, stick)
    check_in(desk, "Not Backed Up")
    desk.store.erase(desk.store.visits.patient_of(erased), "Anita")
    synced(desk)
    Visitor(enrolled, "gita").grade()
    assert synced(desk).tally.counts["Verdicts"] == 1

    for number, urgent in enumerate((False, True)):  # the first replacement dies too
        restore.restore(home := tmp_path / f"new{number}", stick, KEY)
        with open_store(home) as store:
            again = replace(desk, store=store)
            casework.escalate(again, unsent, urgent, "worried")
            outcome = synced(again)
            assert (outcome.waiting, outcome.tally.faults) == (0, {})
            assert store.mail.verdict(sent)
            assert store.visits.find(erased) is None
            check_in(open_camp(store, "Melur", "Ravi", TODAY), "New Person")
            synced(again)
        cases = {case["visit"]: case for case in enrolled.cases()}
        assert len(enrolled.cases()) == len(cases) == 4 + number
        assert cases[unsent]["decision"] == ("urgent" if urgent else "refer")


def test_only_what_is_new_is_written_and_an_erasure_reaches_the_stick(desk, seen, stick, tmp_path):
    first = seen("First")
    backup.back_up(desk.store, stick)
    before = {path: path.stat().st_mtime_ns for path in stick.rglob("??/*")}
    seen("Second")
    backup.back_up(desk.store, stick)
    assert sum(p.exists() and p.stat().st_mtime_ns == at for p, at in before.items()) == 4
    desk.store.erase(desk.store.visits.patient_of(first), "Anita")
    backup.back_up(desk.store, stick)
    assert len(list(stick.rglob("??/*"))) == len(before)
    restore.restore(tmp_path / "new", stick, KEY)
    assert visits_in(tmp_path / "new") == list(desk.store.visits.all())
    assert contents(tmp_path / "new/photographs") == contents(desk.store.originals.folder)


def test_rot_on_either_side_is_made_good_from_the_other(desk, seen, stick, tmp_path):
    seen()
    backup.back_up(desk.store, stick)
    good = contents(desk.store.originals.folder)
    for path in stick.rglob("??/*"):
        path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="database is damaged"):
        restore.restore(tmp_path / "new", stick, KEY)
    backup.back_up(desk.store, stick, verify_all=True)
    lost, rotten = desk.store.originals.folder.glob("*/*")
    lost.unlink(), rotten.write_bytes(b"rot")
    assert "missing or damaged on this device: 1" in backup.back_up(desk.store, stick)
    restore.restore(tmp_path / "new", stick, KEY)
    assert contents(tmp_path / "new/photographs") == good


def test_a_stick_that_lies_is_found_out(desk, stick, monkeypatch):
    monkeypatch.setattr(archive, "write_durably", lambda *_: None)
    with pytest.raises(InputError, match="does not keep"):
        backup.back_up(desk.store, stick)
    assert backup.state_in(desk.store.home).failed


def test_a_damaged_store_never_replaces_a_backup_and_is_kept_aside(desk, seen, stick, home):
    seen()
    backup.back_up(desk.store, stick)
    good, before = contents(stick), visits_in(home)
    change_policy(home, {"clinics": {"retina": "Later"}})
    spoil_a_table(desk.store)
    damaged = (home / DATABASE).read_bytes()
    with pytest.raises(DamagedStore), open_store(home) as store:
        backup.back_up(store, stick)
    assert contents(stick) == good
    assert "damaged-1" in restore.restore(home, stick, KEY)
    assert (home / "damaged-1" / DATABASE).read_bytes() == damaged
    assert visits_in(home) == before
    assert "Later" in (home / "policy.toml").read_text()


def test_an_older_restore_never_overwrites_a_later_backup(desk, seen, stick, tmp_path):
    seen()
    backup.back_up(desk.store, stick)
    older = shutil.copytree(stick, tmp_path / "older")
    seen("Only On The Later Stick")
    backup.back_up(desk.store, stick)
    restore.restore(tmp_path / "new", older, KEY)
    with open_store(tmp_path / "new") as store:
        with pytest.raises(InputError, match="records that this store lacks"):
            backup.back_up(store, stick)
        assert "Visits: 1" in backup.back_up(store, older)
    restore.restore(tmp_path / "newer", older, KEY)
    with open_store(tmp_path / "newer") as store, pytest.raises(InputError, match="store lacks"):
        backup.back_up(store, stick)


def test_starting_afresh_is_asked_for_and_deletes_nothing(desk, seen, stick, home, tmp_path):
    seen()
    backup.back_up(desk.store, stick)
    assert "not damaged" in eyecamp("restore", "--afresh", status=1).stderr
    spoil_a_table(desk.store)
    photographs = contents(home / "photographs")
    assert "eyecamp restore" in eyecamp("records", status=1).stderr
    eyecamp("restore", "--afresh")
    assert json_lines(eyecamp("records", "--json")) == []
    assert contents(home / "damaged-1/photographs") == photographs
    eyecamp("backup", stick)
    with pytest.raises(InputError, match=r"(?s)several backups.*1 visits"):
        restore.restore(tmp_path / "new", stick, KEY)


def test_the_timer_writes_only_to_sticks_that_have_had_a_backup(desk, stick, tmp_path, monkeypatch):
    other, card = tmp_path / "other", tmp_path / "card"
    other.mkdir(), (card / "DCIM").mkdir(parents=True)
    monkeypatch.setattr(drives, "drives", lambda: [other, card, stick])
    assert backup.back_up_to_known_sticks(desk.store) == "No backup stick is in."
    with pytest.raises(InputError, match="camera's card"):
        backup.back_up(desk.store, card)
    backup.back_up(desk.store, stick)
    check_in(desk)
    assert backup.back_up_to_known_sticks(desk.store).endswith("Visits: 1.")
    assert contents(other) == contents(card) == {}


@pytest.mark.parametrize("clock_was_reset", [False, True])
def test_a_restore_undoes_nothing_that_reached_the_centre_after_the_backup(
    clock_was_reset, enrolled, desk, photograph, stick, tmp_path, monkeypatch
):
    worse, withdrawn = check_in(desk, "Worse Later"), check_in(desk, "Withdrew Later")
    synced(desk)
    backup.back_up(desk.store, stick)
    other = shutil.copytree(stick, tmp_path / "other")
    with ExitStack() as stack:
        if clock_was_reset:  # the later changes are then made in a higher epoch than the next
            restore.restore(tmp_path / "first", other, KEY)
            desk = replace(desk, store=stack.enter_context(open_store(tmp_path / "first")))
            monkeypatch.setattr(restore, "_EPOCHS_FROM_S", 2**40)
        casework.attach(desk, worse, photograph(desk, "left"))
        casework.escalate(desk, worse, True, "worried")
        change(desk, withdrawn, consent=Consent(False))
        synced(desk)
    before = files(enrolled)

    restore.restore(tmp_path / "new", stick, KEY)
    with open_store(tmp_path / "new") as store:
        again = open_camp(store, "Tenkasi", "Ravi", TODAY)  # which marks both as having left
        assert synced(again).waiting == 0
        casework.attach(again, worse, photograph(again, "right"))
        assert synced(again).waiting == 0
        assert not store.visits.consent(withdrawn).remote_grading
    assert [(case["visit"], case["decision"]) for case in enrolled.cases()] == [(worse, "urgent")]
    assert {*before} < {*files(enrolled)}
    assert len(files(enrolled)) == 6


@pytest.mark.parametrize("by", [["lost"], ["restored"], ["lost", "restored"]], ids=" and ".join)
def test_a_withdrawn_photograph_clears_nobody_whichever_side_of_a_restore_withdrew_it(
    by, enrolled, desk, seen, photograph, stick, tmp_path
):
    def go_on(at, side, number):
        if side in by:
            wrong = at.store.visits.photographs(visit)[number]
            casework.withdraw(at, visit, wrong, "another person's")
            withdrawn.add(wrong.sha256)
            if len(by) == 2:  # so that each side, alone, is routine again
                casework.attach(at, visit, photograph(at, wrong.eye.value))
        casework.redecide(at, visit)
        synced(at)

    visit, withdrawn = seen(), set()
    synced(desk)
    backup.back_up(desk.store, stick)
    go_on(desk, "lost", 0)
    restore.restore(tmp_path / "new", stick, KEY)
    with open_store(tmp_path / "new") as store:
        go_on(replace(desk, store=store), "restored", 1)
    assert [case["decision"] for case in enrolled.cases()] == ["retake"]
    held = {original for (original,) in enrolled.rows("SELECT original FROM @photograph")}
    assert (len(held), held & withdrawn) == (len(by), set())


def spoil_the_free_pages(store):
    store.db.executescript("CREATE TABLE t AS SELECT zeroblob(50000); DROP TABLE t")
    with (store.home / DATABASE).open("r+b") as file:
        file.seek((int.from_bytes(file.read(36)[32:], "big") - 1) * 4096)
        file.write(b"\xff" * 100)


def spoil_the_schema(store):
    path = store.home / DATABASE
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE camps", b"CREATE \xff\xfeBLE camps"))


@pytest.mark.parametrize("spoil", [spoil_a_table, spoil_the_free_pages, spoil_the_schema])
def test_any_damage_is_found_and_restoring_over_it_keeps_an_erasure(spoil, desk, seen, stick, home):
    erased, kept = seen("Erased"), seen("Kept")
    backup.back_up(desk.store, stick)
    desk.store.erase(desk.store.visits.patient_of(erased), "Anita")
    spoil(desk.store)
    with pytest.raises(DamagedStore), open_store(home) as store:
        store.soundness.check(in_use=True)
    with pytest.raises(DamagedStore), open_store(home) as store:
        backup.back_up(store, stick)
    restore.restore(home, stick, KEY)
    assert [visit.visit for visit in visits_in(home)] == [kept]
    assert len(contents(home / "photographs")) == 2


def test_bad_files_on_the_device_or_a_lost_index_spoil_nothing(desk, seen, stick, home, tmp_path):
    change_policy(home, {"clinics": {"retina": "Aravind"}})
    backup.back_up(desk.store, stick)
    seen()
    (home / "policy.toml").write_text("rot")
    unreadable = next(desk.store.originals.folder.glob("*/*"))
    unreadable.unlink(), unreadable.mkdir()
    assert "missing or damaged on this device: 1" in backup.back_up(desk.store, stick)
    next(stick.rglob("index")).unlink()
    backup.use_key(tmp_path / "new", RecoveryKey.new())
    assert "this device's own key" in restore.restore(tmp_path / "new", stick, KEY)
    assert "Aravind" in (tmp_path / "new/policy.toml").read_text()
    assert len(list((stick / archive.BACKUPS).iterdir())) == 2
