"""Visits in a real SQLite store."""

import hashlib
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_app.domain.errors import InputError, StoreError
from firmware_app.domain.findings import Eye
from firmware_app.domain.labels import Label
from firmware_app.domain.visit import History, Symptom
from firmware_app.records.migrations import STEPS, migrate
from firmware_app.records.store import DATABASE, open_store
from firmware_app.records.visits import Visits
from firmware_app.screening.home import stored_visits
from firmware_app.screening.visits import Arrival, screen

URGENT = History(symptoms=(Symptom.SUDDEN_VISION_LOSS,))


@pytest.fixture
def visit(home, examiner):
    def run(label, right=(), left=(), **more):
        label = Label(label) if isinstance(label, str) else label
        files = {Eye.RIGHT: list(map(str, right)), Eye.LEFT: list(map(str, left))}
        return screen(home, examiner, Arrival(label, files, **more)).record

    return run


def rows(home, sql):
    with closing(sqlite3.connect(home / DATABASE)) as connection, connection:
        return connection.execute(sql).fetchall()


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_a_visit_is_stored_whole_and_private(visit, eyes, home, examiner):
    record = visit("007", eyes[:1], eyes[1:])
    assert list(stored_visits(home)) == [record]
    assert (record.patient, record.decision.value, record.synced) == ("007", "routine", False)
    assert (record.bundle, record.policy) == (examiner.bundle.version, examiner.policy.version)
    stored = rows(home, "SELECT eye, sha256, findings FROM photographs")
    for (eye, sha256, findings), file in zip(stored, eyes, strict=True):
        content = Path(file).read_bytes()
        assert sha256 == hashlib.sha256(content).hexdigest()
        assert (home / "photographs" / sha256[:2] / sha256).read_bytes() == content
        assert json.loads(findings)["eye"] == eye
    assert not any(path.stat().st_mode & 0o077 for path in [home, *home.rglob("*")])


def test_every_change_is_an_event_in_order_with_an_outbox_row(visit, eyes, home):
    visit("007", eyes[:1], eyes[1:])
    events = rows(home, "SELECT sequence, kind FROM events JOIN outbox ON event = id ORDER BY 1")
    kinds = "camp_started patient_registered patient_labelled visit_opened"
    kinds += " photograph_added photograph_added visit_decided"
    assert events == list(enumerate(kinds.split(), 1))
    with pytest.raises(sqlite3.IntegrityError):
        rows(home, "UPDATE events SET body = '{}'")
    rows(home, "UPDATE outbox SET delivered_at = 'now'")
    assert next(stored_visits(home)).synced


def test_a_failure_half_way_stores_no_visit(visit, eyes, home, monkeypatch):
    def full(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Visits, "decide", full)
        with pytest.raises(StoreError, match="disk is full"):
            visit("007", eyes[:1], eyes[1:])
    for table in ("events", "outbox", "patients", "visits", "photographs"):
        assert rows(home, f"SELECT * FROM {table}") == []
    assert visit("007", eyes[:1], eyes[1:]).decision.value == "routine"


def test_ids_hold_everywhere_and_tokens_at_one_camp(visit):
    def person(text, camp, is_token=False):
        return visit(Label(text, is_token), camp=camp, history=URGENT).patient_id

    assert person("ab7", "Melur") == person(" AB7 ", "Tenkasi")
    assert person("\u200e007", "Melur") == person("007", "Melur")
    assert person("12", "École", True) == person("12", "école", True)
    assert person("007", "Melur") != person("7", "Melur")
    assert person("12", "Melur", True) == person("12", "melur", True) != person("12", "Melur")
    assert person("12", "Melur", True) != person("12", "Tenkasi", True)
    assert visit("9", history=URGENT).camp == "Tenkasi"
    with pytest.raises(InputError, match="Name the camp"):
        person("12", None, True)


@given(st.text(st.characters(exclude_categories=["Cc", "Cf", "Cs", "Z"]), min_size=1, max_size=30))
def test_any_typed_id_comes_back_as_typed(tmp_path_factory, examiner, text):
    home = tmp_path_factory.mktemp("home")
    screen(home, examiner, Arrival(Label(text), {}, camp=text, history=URGENT))
    assert [(visit.patient, visit.camp) for visit in stored_visits(home)] == [(text, text)]


@pytest.mark.parametrize("text", ["", "  ", "\u200b", "a\x1b[2J", "x" * 101])
def test_an_impossible_id_is_refused(text):
    with pytest.raises(InputError, match="patient ID"):
        Label(text)


def test_swapped_eyes_are_caught(visit, eyes):
    record = visit("1", eyes[1:], eyes[:1])
    assert record.decision.value == "retake"
    assert [reason.text.partition(":")[0] for reason in record.reasons] == ["wrong eye"] * 2


def test_one_photograph_cannot_clear_both_eyes(visit, eyes):
    assert visit("1", eyes[1:], eyes[1:]).decision.value == "retake"


def test_another_patients_photograph_clears_nobody(visit, eyes):
    visit("1", eyes[:1], eyes[1:])
    assert "another patient" in visit("2", eyes[:1], eyes[1:]).reasons[0].text
    assert visit("1", eyes[:1], eyes[1:]).decision.value == "routine"


def test_last_years_photographs_clear_nobody(visit, eyes, home):
    visit("1", eyes[:1], eyes[1:])
    rows(home, "UPDATE visits SET at = '2025-03-01T09:00:00+00:00', day = '2025-03-01'")
    record = visit("1", eyes[:1], eyes[1:])
    assert record.decision.value == "retake"
    assert record.reasons[0].text == "old photograph: it was already used on 2025-03-01"


def test_three_tries_must_be_three_photographs(visit, eyes, retina, tmp_path):
    dark = [tmp_path / f"{level}.png" for level in (6, 7, 8)]
    for path in dark:
        retina.point(lambda value, path=path: value * int(path.stem) // 255).save(path)
    assert visit("1", eyes[:1], dark[:1] * 3).decision.value == "retake"
    assert visit("1", eyes[:1], dark).reasons[0].code == "ungradable"


def test_a_mistyped_path_stores_nothing(visit, eyes, home):
    with pytest.raises(InputError, match="no file"):
        visit("1", eyes[:1], ["missing.jpg"])
    assert not home.exists()


def test_visits_at_once_neither_lock_nor_double(visit, home):
    with ThreadPoolExecutor(6) as pool:
        records = list(pool.map(lambda _: visit("007", history=URGENT), range(12)))
    assert len({record.patient_id for record in records}) == 1
    assert len(list(stored_visits(home))) == 12


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda home: rows(home, f"PRAGMA user_version = {len(STEPS) + 1}"), "newer eyecamp"),
        (lambda home: rows(home, "PRAGMA application_id = 5"), "not eyecamp's"),
        (lambda home: (home / DATABASE).write_bytes(b"not a database" * 99), "not a database"),
        (lambda home: (home / DATABASE).unlink(), "has had one"),
        (lambda home: (home / DATABASE).write_bytes(b""), "has had one"),
        (lambda home: (home / DATABASE).write_bytes(b"S"), "has had one"),
    ],
)
def test_a_store_that_is_not_ours_to_change_is_left_untouched(spoil, message, visit, eyes, home):
    visit("1", eyes[:1])
    spoil(home)
    before = snapshot(home)
    with pytest.raises(StoreError, match=message):
        visit("2", left=eyes[1:])
    assert snapshot(home) == before


def test_migrations_keep_the_data_and_are_all_or_nothing(visit, home):
    record = visit("007", history=URGENT)

    def add_column(db):
        db.table("patients").add_column("village", str)

    with open_store(home) as store:
        with pytest.raises(ZeroDivisionError):
            migrate(store.db, [*STEPS, add_column, lambda db: 1 / 0])
        assert "village" not in store.db.table("patients").columns_dict
        assert rows(home, "PRAGMA user_version") == [(len(STEPS),)]
        migrate(store.db, [*STEPS, add_column])
        assert "village" in store.db.table("patients").columns_dict
        assert list(store.visits.all()) == [record]
