"""A device and a real centre: what goes, in what order, and what is left where."""

import errno
import hashlib
import os
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from centre import Centre, Visitor, faulty_line
from conftest import TODAY, check_in, eyecamp, json_lines, synced

from firmware_app.domain import wire
from firmware_app.domain.dossier import Kind
from firmware_app.domain.errors import EyecampError
from firmware_app.domain.person import Person
from firmware_app.domain.visit import Consent, EyeHistory, History, Symptom
from firmware_app.records.store import open_store
from firmware_app.screening import casework, registration
from firmware_app.screening.exports import export_to
from firmware_app.sync import enrolment, network, packing
from firmware_app.sync.line import Line, Refused, Unwanted
from firmware_app.sync.pruning import prune
from firmware_app.sync.stick import sync_by_stick

URGENT = History(symptoms=(Symptom.PAINFUL_RED_EYE,))
REFER = History(right=EyeHistory(pressure_mmhg=24))


def message(body):
    return wire.decode(body, wire.Request)


def through(desk, url):
    home = desk.store.home
    enrolled = enrolment.enrolment_in(home)
    enrolment.save(home, enrolment.Enrolment(url, enrolled.token, enrolled.reply_key))


def change(desk, visit, **changes):
    patient = desk.whose(desk.store.visits.get(visit))
    form = registration.registration_of(desk, patient, visit)
    registration.correct(desk, visit, replace(form, **changes))


def files(centre):
    return sorted(path for path in (centre.home / "photographs").rglob("*") if path.is_file())


def test_a_passing_read_fault_does_not_lose_a_photograph(enrolled, desk, seen, monkeypatch):
    def crowded(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    seen()
    with monkeypatch.context() as patch:
        patch.setattr(packing, "_content", crowded)
        with pytest.raises(OSError, match="Too many"):
            synced(desk)
    assert (synced(desk).waiting, len(files(enrolled))) == (0, 6)


def test_the_commands_from_screening_to_the_centres_list(tmp_path, eyes):
    centre = Centre(tmp_path / "centre")
    token = centre.token("Jeep 1")
    eyecamp("screen", "--patient", "007", "--right", eyes[0], "--left", eyes[1])
    assert "no centre yet" in eyecamp("sync", status=1).stderr
    assert "cannot be reached" in eyecamp("enrol", centre.url, token, status=1).stderr
    try:
        assert "as Jeep 1" in eyecamp("enrol", centre.start().url, token).stdout
        centre.kill()
        assert "Offline" in eyecamp("sync").stdout
        assert not json_lines(eyecamp("records", "--json"))[0]["synced"]
        centre.start()
        assert "next try" in eyecamp("sync", "--timer").stdout
        assert "Visits delivered: 1. Files delivered: 6." in eyecamp("sync").stdout
        assert eyecamp("sync").stdout == "Nothing is waiting.\n"
        assert json_lines(eyecamp("records", "--json"))[0]["synced"]
        assert [(c["patient"], c["state"]) for c in centre.cases()] == [("007", "grading")]
        with open(eyes[1], "rb") as original:
            assert original.read() in [path.read_bytes() for path in files(centre)]
        assert not centre.holds(token)
        assert not any(path.stat().st_mode & 0o077 for path in centre.home.rglob("*"))
        centre.run("revoke-device", "jeep 1")
        assert "revoked" in eyecamp("sync", status=1).stderr
        fresh = centre.run("add-device", "Jeep 1", "--new-token").stdout.splitlines()[-1]
        eyecamp("enrol", centre.url, fresh)
        eyecamp("erase", "007", "--yes")
        eyecamp("sync")
        assert centre.cases() == files(centre) == []
    finally:
        centre.kill()


def test_results_go_first_and_the_most_urgent_first(enrolled, desk, seen):
    visits = [seen("A"), seen("B", history=REFER), seen("C", history=URGENT)][::-1]
    sent = []
    with faulty_line(enrolled, lambda body: sent.append(message(body))) as url:
        through(desk, url)
        assert synced(desk).waiting == 0
    assert [parcel.visit for parcel in sent[0].parcels] == visits
    pieces = [(m.key.kind, m.key.visit) for m in sent if isinstance(m, wire.Piece)]
    assert list(dict.fromkeys(pieces)) == [(kind, visit) for kind in Kind for visit in visits]


def test_a_cut_costs_one_piece_at_most(enrolled, desk, photograph):
    shot = photograph(desk, "left")
    large = desk.store.originals.read(shot.sha256) + os.urandom(10**6)
    casework.attach(desk, check_in(desk), replace(shot, sha256=desk.store.originals.keep(large)))
    offsets = []

    def cut_twice(body):
        if isinstance(m := message(body), wire.Piece) and m.key.kind is Kind.ORIGINAL:
            offsets.append(m.offset)
            return {3: "cut request", 6: "lose answer"}.get(len(offsets))
        return None

    with faulty_line(enrolled, cut_twice) as url:
        through(desk, url)
        runs = [network.sync(desk.store, pause=bool).waiting for _ in range(3)]
    assert runs == [1, 1, 0]
    assert len(offsets) == len(set(offsets)) + 1
    assert large in [path.read_bytes() for path in files(enrolled)]


def test_corrections_follow_and_an_old_message_undoes_none(enrolled, desk, seen):
    visit, other = seen("Lakshmi"), check_in(desk, "Other")
    sent = []
    with faulty_line(enrolled, sent.append) as url:
        through(desk, url)
        synced(desk)
    through(desk, enrolled.url)
    change(desk, visit, person=Person("Lakshmi Devi"), given_id="42")
    shot = desk.store.visits.photographs(visit)[0]
    casework.move(desk, visit, shot, other, shot.eye)
    assert synced(desk).waiting == 0
    Line(enrolment.enrolment_in(desk.store.home)).ask(message(sent[0]), wire.Reply)
    assert enrolled.rows("SELECT label FROM @patient WHERE name = 'Lakshmi Devi'") == [("42",)]
    assert enrolled.rows("SELECT count(*) FROM @photograph GROUP BY case_id") == [(1,), (1,)]
    assert len(files(enrolled)) == 6


def test_bad_records_and_lost_photographs_block_nothing(enrolled, desk, seen):
    damaged, refused, rotten, sound = (seen(name) for name in "ABCD")
    desk.store.db.execute("UPDATE decisions SET reasons = '{' WHERE visit = ?", [damaged])
    desk.store.db.execute("UPDATE decisions SET bundle = ? WHERE visit = ?", ["x" * 500, refused])
    desk.store.originals.path(desk.store.visits.photographs(rotten)[0].sha256).write_bytes(b"rot")
    (
        unreadable := desk.store.originals.path(desk.store.visits.photographs(sound)[0].sha256)
    ).unlink()
    unreadable.mkdir()
    outcome = synced(desk)
    assert (set(outcome.tally.faults), outcome.waiting) == ({damaged, refused}, 2)
    assert {c["visit"]: c["state"] for c in enrolled.cases()} == {
        rotten: "grading",
        sound: "grading",
    }
    grader = Visitor(enrolled, "gita")
    grader.take(next(case["case"] for case in enrolled.cases() if case["visit"] == rotten))
    assert "lost this photograph" in grader.page
    assert len(desk.store.outbox.prunable("2099")) == 2


def test_a_restored_centre_gets_what_it_lost_and_only_that(enrolled, desk, seen, tmp_path):
    kept, erased = seen("Kept"), seen("Erased")
    synced(desk)
    enrolled.back_up(tmp_path / "backup")
    lost = seen("Lost")
    desk.store.erase(desk.store.visits.get(erased).patient_id, "Anita")
    synced(desk)
    enrolled.restore(tmp_path / "backup")
    outcome = synced(desk)
    assert (outcome.tally.counts["Visits delivered"], outcome.waiting) == (1, 0)
    assert [case["visit"] for case in enrolled.cases()] == [kept, lost]
    assert len(files(enrolled)) == 12
    files(enrolled)[0].unlink()
    eyecamp("sync", "--again")
    assert len(files(enrolled)) == 12


def test_a_device_reaches_only_its_own(enrolled, desk, other_desk, seen, tmp_path):
    visit = seen("One", given_id="7")
    seen("Another", other_desk, given_id="7")
    synced(desk), synced(other_desk)
    assert len({case["person"] for case in enrolled.cases()}) == 2
    Visitor(enrolled, "gita").grade()
    assert not synced(other_desk).tally.counts["Verdicts"]
    assert synced(desk).tally.counts["Verdicts"] == 1
    line = Line(enrolment.enrolment_in(other_desk.store.home))
    key = wire.FileKey(visit, desk.store.visits.photographs(visit)[0].sha256, Kind.COPY)
    assert not line.ask(packing.post(other_desk.store, files=[key]), wire.Reply).holdings[0].sha256
    with pytest.raises(Unwanted, match="No visit here"):
        line.ask(packing.Cutter(key, b"forged").piece(0), wire.Progress)
    with open_store(tmp_path / "third") as third, pytest.raises(Refused, match="another device"):
        network.enrol(third, enrolled.url, enrolled.tokens[0])


def test_damaged_and_oversized_uploads_are_not_kept(enrolled, desk, seen):
    visit = seen()
    line = Line(enrolment.enrolment_in(desk.store.home))
    line.ask(packing.post(desk.store, parcels=packing.parcels(desk.store, [visit], {})), wire.Reply)
    key = wire.FileKey(visit, desk.store.visits.photographs(visit)[0].sha256, Kind.COPY)

    def received(**changes):
        piece = packing.Cutter(key, b"sound").piece(0)
        return line.ask(type(piece)(**as_dict(piece) | changes), wire.Progress).received

    def as_dict(piece):
        return {name: getattr(piece, name) for name in piece.__struct_fields__}

    assert received(data=b"wrong") == 0
    assert received(data=b"wrong", checksum=hashlib.sha256(b"wrong").hexdigest()) == 0
    for changes in ({"size": 10**8}, {"data": bytes(2 * 10**7)}):
        with pytest.raises(EyecampError, match="too large"):
            received(**changes)
    assert files(enrolled) == []


def test_a_usb_stick_carries_visits_there_and_verdicts_back(centre, desk, seen, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    eyecamp("enrol", "https://centre.invalid", centre.tokens[0], "--offline")
    visit = seen("Lakshmi Devi")
    assert "Take the stick" in eyecamp("sync", "--usb", stick).stdout
    shutil.copytree(stick, tmp_path / "copy")
    carried = b"".join(path.read_bytes() for path in stick.rglob("*.sealed"))
    assert b"JFIF" not in carried
    assert centre.tokens[0].encode() not in carried
    assert "another centre's" in Centre(tmp_path / "stranger").run("usb", stick, status=1).stderr
    max(stick.rglob("*.sealed")).write_bytes(b"damaged")
    assert "Visits received: 1" in centre.run("usb", stick, status=1).stdout
    assert sync_by_stick(desk.store, stick).waiting == 1
    centre.run("usb", stick)
    centre.run("usb", tmp_path / "copy")
    Visitor(centre, "gita").grade("4")
    centre.run("usb", stick)
    outcome = sync_by_stick(desk.store, stick)
    assert (outcome.waiting, outcome.tally.counts["People to recall"]) == (0, 1)
    assert [case["visit"] for case in centre.cases()] == [visit]
    assert "letters" not in centre.run("usb", stick).stdout


def test_only_confirmed_old_originals_are_pruned(enrolled, desk, photograph, tmp_path):
    def visit(name):
        shot = photograph(desk, "left")
        large = desk.store.originals.keep(desk.store.originals.read(shot.sha256) + bytes(10**5))
        own = check_in(desk, name, consent=Consent(True, True))
        casework.attach(desk, own, replace(shot, sha256=large))
        return desk.store.originals.path(large)

    confirmed = visit("Confirmed")
    synced(desk)
    waiting = visit("Waiting")
    assert "pruned: 0" in prune(desk.store, TODAY + timedelta(89))
    assert "pruned: 1" in prune(desk.store, TODAY + timedelta(90))
    assert (confirmed.exists(), waiting.exists()) == (False, True)
    export_to(desk.store, tmp_path / "research", de_identified=True)
    assert len(list((tmp_path / "research/photographs").iterdir())) == 2
