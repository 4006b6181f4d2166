"""Open visits: registering, correcting, telling, and closing the camp."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from conftest import TODAY, check_in
from hypothesis import given
from hypothesis import strategies as st
from sqlite_utils import Database

from firmware_app.domain.births import born
from firmware_app.domain.camp import FollowUp, Language, Stage
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.domain.person import Person
from firmware_app.domain.tokens import is_token, token
from firmware_app.domain.visit import Consent, History, NoPhotograph, Obstacle, Symptom
from firmware_app.records.migrations import STEPS, migrate
from firmware_app.records.store import DATABASE, open_store
from firmware_app.screening import casework, matching, overview, registration, telling
from firmware_app.screening.closing import close_camp, open_camp
from firmware_app.screening.registration import Registration

URGENT = History(symptoms=(Symptom.PAINFUL_RED_EYE,))


def tell(desk, visit):
    slip = telling.slip_for(desk.store, visit, Language.ENGLISH)
    telling.hand_over(desk, slip, printed=True)
    return slip


def standing(desk, visit):
    record = desk.store.visits.get(visit)
    return record.stage.value, record.decision.value


def events(desk, kind):
    rows = desk.store.db.execute("SELECT body FROM events WHERE kind = ?", [kind])
    return [json.loads(body) for (body,) in rows]


def test_a_visit_moves_through_the_queue(desk, photograph):
    visit = check_in(desk)
    assert standing(desk, visit) == ("photographs", "retake")
    casework.attach(desk, visit, photograph(desk, "right"))
    casework.attach(desk, visit, photograph(desk, "left", "blurred"))
    assert standing(desk, visit) == ("retake", "retake")
    with pytest.raises(InputError, match="no result yet"):
        tell(desk, visit)
    casework.attach(desk, visit, photograph(desk, "left"))
    assert standing(desk, visit) == ("slip", "routine")
    tell(desk, visit)
    casework.attach(desk, visit, photograph(desk, "left"))
    assert standing(desk, visit) == ("told", "routine")


def test_the_urgent_head_the_queue(desk, seen):
    waiting, ready, urgent = check_in(desk, "A"), seen("B"), check_in(desk, "C", history=URGENT)
    assert desk.store.board.waiting(desk.camp) == [urgent, ready, waiting]


def rename(desk, visit):
    known = registration.registration_of(desk, desk.whose(desk.store.visits.get(visit)), visit)
    registration.correct(desk, visit, replace(known, person=Person("Lakshmi Rani", "1961")))


@pytest.mark.parametrize(
    ("correct", "then"),
    [
        (rename, ("slip", "routine")),
        (lambda d, v: casework.escalate(d, v, True, "white pupil"), ("slip", "urgent")),
        (
            lambda d, v: casework.withdraw(d, v, d.store.visits.photographs(v)[0], "not hers"),
            ("photographs", "retake"),
        ),
    ],
)
def test_a_correction_voids_the_slip(correct, then, desk, seen):
    visit = seen()
    old = tell(desk, visit)
    correct(desk, visit)
    assert standing(desk, visit) == then
    assert [voided["serial"] for voided in events(desk, "slip_voided")] == [1]
    with pytest.raises(InputError):
        telling.hand_over(desk, old, printed=True)
    if then[0] == "slip":
        assert "replaces" in tell(desk, visit).notices[0]


def test_a_photograph_is_one_persons_until_it_is_moved(desk, seen):
    first, second = seen("A"), check_in(desk, "B")
    right = desk.store.visits.photographs(first)[0]
    with pytest.raises(InputError, match="already given to A, age 66"):
        casework.attach(desk, second, right)
    casework.move(desk, first, right, second, Eye.RIGHT)
    assert [(p.sha256, p.doubt) for p in desk.store.visits.photographs(second)] == [
        (right.sha256, None)
    ]
    assert standing(desk, first) == ("photographs", "retake")
    (recorded,) = events(desk, "photograph_withdrawn")
    assert (recorded["operator"], second in recorded["why"]) == ("Anita", True)


def test_the_other_eye_clears_nothing_until_it_is_moved(desk, photograph):
    visit = check_in(desk)
    casework.attach(desk, visit, photograph(desk, "right", "left"))
    (wrong,) = desk.store.visits.photographs(visit)
    assert wrong.doubt.startswith("wrong eye")
    casework.move(desk, visit, wrong, visit, Eye.LEFT)
    assert [(p.eye, p.doubt) for p in desk.store.visits.photographs(visit)] == [(Eye.LEFT, None)]


def test_an_eye_that_cannot_be_photographed_refers(desk, photograph):
    visit = check_in(desk)
    casework.attach(desk, visit, photograph(desk, "right"))
    casework.excuse(desk, visit, Eye.LEFT, NoPhotograph.IMPOSSIBLE, Obstacle.SMALL_PUPIL)
    assert standing(desk, visit) == ("slip", "refer")
    assert "small pupil" in desk.store.visits.get(visit).reasons[0].text
    with pytest.raises(InputError, match="not absent"):
        casework.excuse(desk, visit, Eye.RIGHT, NoPhotograph.ABSENT)


@pytest.mark.parametrize(
    ("outcome", "then"), [(FollowUp.DECLINED, "urgent"), (FollowUp.TREATED, "retake")]
)
def test_a_referral_stays_open_until_it_is_followed_up(outcome, then, desk):
    visit = check_in(desk, history=URGENT)
    assert desk.store.board.to_follow_up(desk.camp) == [visit]
    telling.follow_up(desk, visit, outcome, "")
    later = open_camp(desk.store, "Tenkasi", "Anita", TODAY + timedelta(365))
    patient = later.store.people.get(desk.store.visits.get(visit).patient_id, later.camp)
    again = registration.check_in(
        later, registration.registration_of(later, patient, None), patient.id
    )
    assert standing(later, again)[1] == then


def test_a_second_registration_erases_nothing(desk):
    visit = check_in(desk, history=URGENT, given_id="007")
    form = Registration(Person("Laxmi Devi", "1963", village="Melur"))
    (twin,) = registration.likely_duplicates(desk, form.person)
    assert registration.check_in_again(desk, form, twin.id) == visit
    assert (standing(desk, visit)[1], desk.store.visits.get(visit).patient) == ("urgent", "007")
    assert registration.likely_duplicates(desk, Person("Lakshmi Devi", "1990")) == []


def test_a_mistyped_id_is_freed_and_a_taken_one_refused(desk):
    visit = check_in(desk, given_id="A17")
    with pytest.raises(InputError, match="belongs to Lakshmi"):
        check_in(desk, "Ravi", given_id="a17")
    fixed = Registration(Person("Lakshmi Devi"), "A71", consent=Consent(remote_grading=False))
    registration.correct(desk, visit, fixed)
    assert not desk.store.visits.consent(visit).remote_grading
    check_in(desk, "Ravi", given_id="a17")
    assert [p.name for p in desk.store.people.search("A17", desk.camp)] == ["Ravi"]
    assert len(list(desk.store.visits.all())) == 2


@pytest.mark.parametrize(
    "typed",
    [
        "jose",
        "NÚÑEZ jo",
        "o'brien",
        "obrien",
        "லட்சு",
        "43210",
        "+91 98765 43210",
        "९८७६५४३२१०",
        "x-7",
    ],
)
def test_finding_a_patient(typed, desk):
    person = Person("José O\u2019Brien-Núñez லட்சுமி", contact="098765-43210 (son)")
    registration.check_in(desk, Registration(person, "X-7"))
    check_in(desk, "Someone Else")
    assert [found.person for found in desk.store.people.search(typed, desk.camp)] == [person]
    assert desk.store.people.search("%", desk.camp) == []


@given(st.integers(10, 999), st.integers(0, 9), st.integers(0, 1))
def test_a_token_with_one_wrong_digit_is_no_token(number, digit, place):
    right = token(number)
    typed = f"{right[:place]}{digit}{right[place + 1 :]}"
    assert is_token(typed) == (typed == right)


@pytest.mark.parametrize(
    "typed",
    [
        "1961-03-14",
        "14/3/1961",
        "03/14/61",
        "14 Mar 1961",
        "March 14th, 1961",
        "14 de marzo de 1961",
        "19610314",
        "1961-03-14 00:00:00",
    ],
)
def test_birth_dates(typed):
    assert born(typed, TODAY) == "1961-03-14"


@pytest.mark.parametrize(
    "typed", ["3/4/1961", "31/2/1961", "2030", "130", "old", "1/1/26", "1/1/961"]
)
def test_a_doubtful_birth_date_is_refused(typed):
    with pytest.raises(InputError):
        born(typed, TODAY)


def test_a_camp_never_closes_silently(desk, seen):
    tell(desk, seen("A"))
    untold = seen("B")
    with pytest.raises(InputError, match="People not told: 1"):
        close_camp(desk, " ")
    close_camp(desk, "the bus came")
    assert desk.store.board.to_follow_up(desk.camp) == [untold]
    assert events(desk, "camp_closed")[0]["closing"] == "People not told: 1. the bus came"
    assert open_camp(desk.store, "melur", "A", TODAY + timedelta(300)).camp != desk.camp


@pytest.mark.parametrize(
    ("place", "days", "same"), [("melur", 1, True), ("Melur", 180, False), ("Melor", 0, False)]
)
def test_a_camp_left_open_is_resumed_or_closed(place, days, same, desk):
    visit = check_in(desk, token=token(17))
    later = open_camp(desk.store, place, "Ravi", TODAY + timedelta(days))
    assert bool(later.store.people.answering_to(token(17), later.camp)) == same
    assert later.store.board.to_follow_up(later.camp) == [visit] * (not same)


def test_a_withdrawn_photograph_can_find_its_owner(desk, seen):
    first, second = seen("A"), check_in(desk, "B")
    casework.withdraw(desk, first, desk.store.visits.photographs(first)[0], "not hers")
    later = open_camp(desk.store, "Tenkasi", "Ravi", TODAY)
    (held,) = later.store.inbox.held()
    matching.assign(later, held, second, Eye.RIGHT)
    assert (len(desk.store.visits.photographs(second)), later.store.inbox.held()) == (1, [])


def test_a_jump_in_the_ungradable_rate_warns(desk, seen):
    for number in range(20):
        seen(f"P{number}")
    for count in range(1, 8):
        visit = check_in(desk, f"Q{count}")
        for eye in Eye:
            casework.excuse(desk, visit, eye, NoPhotograph.IMPOSSIBLE, Obstacle.CATARACT)
        if count == 2:
            assert not [warning for warning in overview.warnings(desk) if "of the last" in warning]
    assert any("7 of the last 20 were ungradable" in each for each in overview.warnings(desk))
    counts = overview.overview(desk).counts
    assert (counts["Screened"], counts["Ungradable"], counts["Referred"]) == (
        (27, 27),
        (7, 7),
        (7, 7),
    )


def test_a_store_of_format_1_opens_whole(home):
    home.mkdir()
    reasons = '[{"code": "ungradable", "outcome": "refer", "text": "t"}]'
    with closing(sqlite3.connect(home / DATABASE, isolation_level=None)) as connection:
        migrate(Database(connection), STEPS[:1])
        connection.executescript(f"""
            INSERT INTO camps VALUES ('c', 'Melur', 'melur');
            INSERT INTO patients VALUES ('p');
            INSERT INTO labels VALUES ('p', NULL, 'A7', 'a7');
            INSERT INTO visits VALUES (1, 'v', 'p', 'c', '2026-06-01T12:00:00+00:00', '{{}}');
            INSERT INTO events VALUES ('e', 'd', 1, 1, '', 'visit_opened', 'p', 'v', '{{}}');
            INSERT INTO outbox VALUES ('e', NULL);
            INSERT INTO photographs VALUES (1, 'v', 'left', NULL, NULL, 'empty', 'b');
            INSERT INTO decisions VALUES (1, 'v', 'refer', '{reasons}', '{{}}', '{{}}', 'p1', 'b');
        """)
    with open_store(home) as store:
        (visit,) = store.visits.all()
        assert (visit.patient, visit.stage, visit.synced) == ("A7", Stage.TOLD, False)
        assert (visit.day.year, store.visits.photographs("v")[0].doubt) == (2026, "empty")
        assert store.board.tallies("c", TODAY)[0].ungradable
        assert [patient.id for patient in store.people.search("a7", "c")] == ["p"]
