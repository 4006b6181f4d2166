"""Erasure, and withdrawing consent, on the device and at the centre."""

from centre import faulty_line
from conftest import check_in, synced
from test_sync import change, files, message, through

from firmware_app.domain import wire
from firmware_app.domain.arrivals import Claim
from firmware_app.domain.visit import Consent
from firmware_app.screening import casework, intake, matching
from firmware_app.screening.day_summary import day_summary
from firmware_app.screening.paperwork import save_summary
from firmware_app.sync import enrolment
from firmware_app.sync.line import Line


def test_an_erasure_takes_the_day_summaries_that_name_the_person(desk):
    check_in(desk, "Stays")
    earlier = save_summary(desk.store.home, day_summary(desk, ""))
    visit = check_in(desk, "Goes")
    later = save_summary(desk.store.home, day_summary(desk, ""))
    desk.store.erase(desk.store.visits.patient_of(visit), "Anita")
    assert (earlier.exists(), later.exists()) == (True, False)


def test_consent_gates_what_is_sent_and_withdrawing_it_follows(enrolled, desk, seen):
    never = seen("Never Agreed", consent=Consent(False))
    later = seen("Thought Again")
    assert synced(desk).waiting == 0
    assert [case["visit"] for case in enrolled.cases()] == [later]
    assert not enrolled.holds("Never Agreed")
    assert not enrolled.holds(never.replace("-", ""))
    change(desk, later, consent=Consent(False))
    assert synced(desk).waiting == 0
    assert enrolled.cases() == files(enrolled) == []
    assert not enrolled.holds("Thought Again")
    assert not any(visit.synced for visit in desk.store.visits.all())
    change(desk, later, consent=Consent(True))
    synced(desk)
    assert desk.store.visits.get(later).synced
    assert len(files(enrolled)) == 6


def test_an_erasure_leaves_nothing_at_either_end(enrolled, desk, seen, examiner):
    gone, stays = seen("Wants Out", contact="9876501234", given_id="ID-GONE"), seen("Stays")
    shot = desk.store.originals.read(desk.store.visits.photographs(gone)[0].sha256)
    studied = intake.study(examiner, "card", "ID-GONE.jpg", shot, Claim(sure=("ID-GONE",)))
    intake.take_in(desk, studied, "print")
    sent = []
    with faulty_line(enrolled, sent.append) as url:
        through(desk, url)
        synced(desk)
    through(desk, enrolled.url)
    desk.store.erase(desk.store.visits.get(gone).patient_id, "Anita")
    intake.take_in(desk, studied, "print")  # the camera's card still has it
    synced(desk)
    Line(enrolment.enrolment_in(desk.store.home)).ask(message(sent[0]), wire.Reply)
    assert [case["visit"] for case in enrolled.cases()] == [stays]
    assert len(files(enrolled)) == 6
    here = b"".join(p.read_bytes() for p in desk.store.home.rglob("*") if p.is_file())
    assert shot not in here
    for text in ("Wants Out", "9876501234", "ID-GONE", "id-gone"):
        assert not enrolled.holds(text)
        assert text.encode() not in here
    assert desk.store.db.execute("SELECT operator FROM erasures").fetchall() == [("Anita",)]


def test_an_erasure_spares_a_withdrawn_photograph_that_may_be_anothers(desk, seen):
    visit = seen()
    blurred, anothers = desk.store.visits.photographs(visit)
    casework.withdraw(desk, visit, blurred, "blurred")
    matching.put_aside(desk, desk.store.inbox.held(), "damaged")
    casework.withdraw(desk, visit, anothers, "the next person's")
    desk.store.erase(desk.store.visits.get(visit).patient_id, "Anita")
    assert [held.sha256 for held in desk.store.inbox.held()] == [anothers.sha256]
    assert [bool(desk.store.originals.intact(p.sha256)) for p in (blurred, anothers)] == [
        False,
        True,
    ]
