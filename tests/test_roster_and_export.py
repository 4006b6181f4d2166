"""Lists of patients in, and results out."""

import csv
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from conftest import TODAY, check_in, eyecamp, saved
from PIL import Image, ImageDraw, ImageFont

from firmware_app.domain.errors import InputError
from firmware_app.domain.person import Person, Sex
from firmware_app.domain.visit import Consent
from firmware_app.photo.reader import decode
from firmware_app.reports.anonymous import anonymous_jpeg
from firmware_app.screening import casework
from firmware_app.screening.roster import import_roster

CLEAN = """id,name,dob,sex,village,phone,diabetes
007,José Núñez,1961-03-04,M,Melur,098765 43210,yes
,Asha Rao,1975-12-25,F,,,
"""
PEOPLE = [
    ("007", Person("José Núñez", "1961-03-04", Sex.MALE, "Melur", "098765 43210", True)),
    (None, Person("Asha Rao", "1975-12-25", Sex.FEMALE)),
]


def stored(desk):
    patients = desk.store.db.execute("SELECT id FROM patients ORDER BY rowid").fetchall()
    return [(p.given_id, p.person) for p in (desk.store.people.get(id, None) for (id,) in patients)]


def bring(desk, text, **more):
    path = desk.store.home.parent / "roster.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return import_roster(desk.store, path, TODAY, **more)


def dated(first, second):
    return CLEAN.replace("1961-03-04", first).replace("1975-12-25", second)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Melur camp\nName\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "Patient ID,NAME,Date of Birth,Gender,Village,Mobile No.,Diabetic?"
        + CLEAN[CLEAN.index("\n") :],
        dated("04/03/1961", "25/12/1975"),
        dated("3/4/61", "12/25/75"),
        dated("4-Mar-1961", '"December 25, 1975"'),
        CLEAN.replace(",M,", ",H,").replace(",F,", ",M,"),
        CLEAN + CLEAN,
    ],
)
def test_a_roster_as_people_save_it(text, desk):
    bring(desk, text)
    assert stored(desk) == PEOPLE
    assert bring(desk, text).new == 0


def test_a_workbook_through_the_command(desk, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Camp list"], ["First name", "Surname", "Born", "Sex", "Ward"]]:
        book.active.append(row)
    book.active.append(["Asha", "Rao", datetime(1975, 12, 25), "female", 3])  # noqa: DTZ001
    book.save(tmp_path / "list.xlsx")
    assert (
        "added: 1. Known already: 0. Columns not used: Ward"
        in eyecamp("import", tmp_path / "list.xlsx").stdout
    )
    assert stored(desk) == PEOPLE[1:]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dated("04/03/1961", "05/12/1975"), "Line 2: .*which is the month.*\nLine 3"),
        (CLEAN + "007,Ravi,,,,,", "Line 4: The ID 007 belongs to José"),
        (CLEAN + "8,,1960,,,,", "Line 4: A name"),
        (CLEAN + "8,Ravi,1960,both,,,", "Line 4: 'both'"),
        (CLEAN + "8,Ravi,1960,,,9.88E+11,", "Line 4: .*as text"),
        (CLEAN + "8,Kumar, Ravi,1960,M,Melur,1,no", "Line 4: .*more cells"),
        ("id,phone\n1,2", "'name' column"),
    ],
)
def test_bad_rows_are_named_and_nothing_is_imported(text, cause, desk):
    with pytest.raises(InputError, match=cause):
        bring(desk, text)
    assert stored(desk) == []


def test_the_date_order_can_be_given(desk):
    bring(desk, dated("04/03/1961", "05/12/1975"), day_first=True)
    assert stored(desk)[0] == PEOPLE[0]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_exported_text_stays_text(desk, tmp_path):
    for name in ("=1+1", "@SUM(A1)", "a;=1+1", "லட்சுமி"):
        check_in(desk, name, given_id="007" * (name == "=1+1"))
    eyecamp("export", tmp_path / "out.csv")
    found = rows(tmp_path / "out.csv")
    assert [row["name"] for row in found] == ["'=1+1", "'@SUM(A1)", "a;'=1+1", "லட்சுமி"]
    assert (found[0]["id"], found[0]["age"], found[0]["decision"]) == ("'007", "66", "retake")
    assert not (tmp_path / "out.csv").stat().st_mode & 0o077
    assert "there already" in eyecamp("export", tmp_path / "out.csv", status=1).stderr


def test_the_de_identified_export_names_nobody(desk, photograph, retina, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "Lakshmi"
    tagged = desk.store.originals.keep(saved(retina, "JPEG", exif=exif, comment="Lakshmi"))
    visit = check_in(desk, born="1930", given_id="MEL17", consent=Consent(research=True))
    casework.attach(desk, visit, replace(photograph(desk, "left"), sha256=tagged))
    casework.attach(desk, check_in(desk, "Unwilling"), photograph(desk, "left"))
    casework.escalate(desk, visit, False, "Lakshmi's eye is white")
    assert "consent to research: 1" in eyecamp("export", tmp_path / "out", "--de-identified").stdout
    (row,) = rows(tmp_path / "out/results.csv")
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert (row["age"], row["left_dr_grade"], len(files)) == ("90", "0", 2)
    assert (tmp_path / "out" / row["left_photographs"]) in files
    for secret in ("Lakshmi", "MEL17", "Melur", "Anita", "2027-03", visit, tagged[:16], "Exif"):
        assert not any(secret.encode() in path.read_bytes() + bytes(path)[-40:] for path in files)


@pytest.mark.parametrize("colour", ["white", "yellow", "lime", "black"])
@pytest.mark.parametrize("place", [(10, 10), (40, 260), (520, 1000)])
def test_burnt_in_captions_are_blanked(colour, place, retina):
    def cleaned(name):
        picture = retina.copy()
        ImageDraw.Draw(picture).text(place, name, colour, ImageFont.load_default(34))
        return decode(anonymous_jpeg(saved(picture, "JPEG", quality=90))).rgb.astype(int)

    plain, named = cleaned(""), cleaned("LAKSHMI DEVI 04-03-1961")
    side = min(len(plain), len(named))
    plain, named = plain[:side, :side], named[:side, :side]
    left_over = (np.abs(named - plain).max(axis=2) > 60) & (
        np.minimum(named.max(axis=2), plain.max(axis=2)) > 60
    )
    assert left_over.sum() < 40
    blanked = (named.max(axis=2) < 20) & (plain.max(axis=2) > 60)
    assert blanked.mean() < 0.03
    if place == (520, 1000):
        assert blanked[1005:1030, 520:900].mean() > 0.95


def test_whole_numbers_saved_as_floats_lose_their_point(desk, tmp_path):
    (tmp_path / "r.csv").write_text("id,name,age,phone,diabetes\n8.0,Ravi,61.0,9876501234.0,1.0")
    import_roster(desk.store, tmp_path / "r.csv", TODAY)
    (ravi,) = desk.store.people.search("8", desk.camp)
    assert (ravi.person.contact, ravi.person.age(TODAY)) == ("9876501234", 61)
