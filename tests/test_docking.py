"""Files from cards and folders, through the camera's thread, to the right people."""

import io
import os
import random
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import check_in, marked, pdf_pages, saved
from PIL import Image

from firmware_app.cameras import folders
from firmware_app.cameras.claims import claim_of
from firmware_app.cameras.token_cards import card_in
from firmware_app.domain.arrivals import Claim
from firmware_app.domain.findings import Eye
from firmware_app.domain.tokens import CARD_PREFIX, token
from firmware_app.reports.cards_pdf import cards_pdf
from firmware_app.screening import intake, matching, station
from firmware_app.screening.settings import CameraKind, Settings


@pytest.fixture(autouse=True)
def quick(monkeypatch, shots, examiner):
    """Each of the three pictures is analysed once, and so is one card. All else is real."""
    done = {}

    def study(_, source, name, content, claim):
        key = "card" if content.startswith(b"\x89PNG") else (content[-4000:], len(content) // 999)
        if key not in done:
            done[key] = intake.study(examiner, source, name, content, claim)
        arrived = replace(done[key].arrived, name=name, claim=claim)
        card = card_in(content) if key == "card" else None
        return intake.Studied(content, arrived, None, card)

    monkeypatch.setattr(station, "study", study)
    monkeypatch.setattr(station, "POLL_S", 0.02)
    monkeypatch.setattr(folders, "SETTLE_S", 0.05)


@contextmanager
def running(desk, folder, kind=CameraKind.CARD, **more):
    """Yields a function that waits until the camera has nothing more to give."""
    news, heard = [], threading.Condition()

    def tell(item):
        with heard:
            news.append(item)
            heard.notify()

    def settle(status=None):
        def is_quiet():
            return len(news) > 8 and all(
                item.status == status
                if status
                else not item.stored and "ing " not in item.status[:8]
                for item in news[-8:]
            )

        with heard:
            news.clear()
            assert heard.wait_for(is_quiet, 60), news[-1:]
        assert not [item.problem for item in news if item.problem]
        return thread

    thread = station.Station(desk, Settings(kind, str(folder), **more), tell)
    thread.start()
    try:
        yield settle
    finally:
        thread.stop()


def put(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)


def card(number, serial=0):
    cells = np.pad(
        cv2.QRCodeEncoder.create().encode(CARD_PREFIX + token(number)), 4, constant_values=255
    )
    return saved(cells.repeat(6, 0).repeat(6, 1)) + f"{serial}".encode()


def held(desk):
    return {arrived.name: arrived.note for arrived in desk.store.inbox.held()}


def owners(desk, visits):
    """For each visit, the marks in its photographs' files."""
    return {
        key: [
            desk.store.originals.read(p.sha256)[11:40].split(b"\xff")[0].decode()
            for p in desk.store.visits.photographs(visit)
        ]
        for key, visit in visits.items()
    }


@pytest.mark.parametrize("by", ["card", "typed"])
def test_200_people_docked_in_tens(by, desk, shots, tmp_path):
    """People are skipped or out of turn, shots are extra, IDs are forgotten, and the clock lies."""
    rng, visits, troubled, taken = random.Random(4), {}, set(), 0
    small = {
        name: saved(Image.open(io.BytesIO(jpeg)).reduce(2), "JPEG", quality=90)
        for name, jpeg in shots.items()
    }
    media = tmp_path / "media"
    with running(desk, media) as settle:
        for batch in range(20):
            people = list(range(10 * batch + 1, 10 * batch + 11))
            visits |= {n: check_in(desk, f"Person {n}", token=token(n)) for n in people}
            rng.shuffle(people)
            dock, counter, shown = tmp_path / "camera", 0, None  # erased, so the counter restarts
            for number in people:
                mishap = rng.choice([None] * 16 + ["skipped", "extra", "forgot", "blurred"])
                troubled |= {number} if mishap else set()
                if mishap == "skipped":
                    continue
                if mishap == "forgot":
                    troubled.add(shown)
                else:
                    shown = number
                    if by == "card":
                        counter += 1
                        put(dock, f"DCIM/100/IM{counter:04}EY.JPG", card(number, batch))
                sides = ["right"] * (2 + (mishap == "extra")) + ["left"] * 2
                for side in sides:
                    counter, taken = counter + 1, taken + 1
                    picture = small["blurred" if mishap == "blurred" and side == "left" else side]
                    folder = token(shown) if by == "typed" and shown else "100"
                    name = f"DCIM/{folder}/IM{counter:04}EY.JPG"
                    put(dock, name, marked(picture, f"{number}-{counter}"))
                    os.utime(dock / name, (rng.randrange(10**9),) * 2)
            media.mkdir(exist_ok=True)
            dock.rename(media / "CARD")
            settle()
            shutil.rmtree(media / "CARD")
    given = owners(desk, visits)
    assert all(mark.split("-")[0] == str(n) for n, marks in given.items() for mark in marks)
    assert all(len(marks) == 4 for n, marks in given.items() if n not in troubled)
    assert sum(map(len, given.values())) + desk.store.inbox.count_held() == taken
    assert 20 < len(troubled) < 70


@pytest.mark.parametrize(
    ("name", "typed_id", "numbers", "given"),
    [
        ("007_Retina_OD_20260602_121802.jpg", "007", False, True),
        ("ab-12-R.JPG", "AB-12", False, True),
        ("MEL0042/IMG_0001.JPG", "mel0042", False, True),
        ("IMG_0012.JPG", "0012", False, False),
        ("IMG_0012.JPG", "0012", True, False),
        ("100MEDIA/0012_R.jpg", "0012", False, False),
        ("100MEDIA/0012_R.jpg", "0012", True, True),
        ("24R.jpg", "24R", False, False),
        ("0012.JPG", "0012", False, False),
        ("P0001/IM0001EY.JPG", "P0001", False, False),
        ("P0001/IM0001EY.JPG", "P0001", True, True),
        ("AB-12-3_OD.jpg", "AB-12", False, False),
        ("A7_OS.jpg", "A7", False, False),
        ("A17/B18_OD.jpg", "A17", False, False),
        ("IMG_1.jpg", "A17", False, False),
    ],
)
def test_a_name_matches_only_when_it_is_surely_an_id(
    name, typed_id, numbers, given, desk, shots, tmp_path
):
    visit = check_in(desk, given_id=typed_id)
    check_in(desk, "Another", given_id="B18")
    put(tmp_path / "in", name, shots["right"])
    with running(desk, tmp_path / "in", CameraKind.FOLDER, numbers_are_ids=numbers) as settle:
        settle()
    assert len(desk.store.visits.photographs(visit)) == given
    assert list(held(desk)) == [name] * (not given)


def test_an_id_in_the_tags(retina):
    exif = Image.Exif()
    exif[0x010E] = "Patient ID: 12; OD"
    claim = claim_of("IM0001EY.JPG", saved(retina.reduce(8), "JPEG", exif=exif), False)
    assert ("12" in claim.sure, claim.eye) == (True, "right")
    assert claim_of("IM0001EY.JPG", b"rubbish", False) == Claim(possible=("IM0001EY",))


@pytest.mark.parametrize(
    ("files", "given", "why"),
    [
        ({1: 1, 2: "right", 3: "left", 4: "right", 5: "left"}, 0, "more photographs"),
        ({1: 1, 2: "right", 4: "left"}, 1, "no ID"),
        ({1: 1, 2: "right", 3: "smudge", 4: "left"}, 0, "next person's card"),
        ({1: 7, 2: "left", 3: 8, 4: "left", 5: 9, 6: "left", 7: 1, 8: "left"}, 0, "another camp"),
    ],
)
def test_a_card_speaks_only_for_an_unbroken_run(files, given, why, desk, shots, tmp_path):
    visit = check_in(desk, token=token(1))
    smudge = saved(np.random.default_rng(0).normal((200, 180, 150), 9, (400, 400, 3)), "JPEG")
    for n, what in files.items():
        content = card(what) if isinstance(what, int) else marked(shots.get(what, smudge), n)
        put(tmp_path, f"DCIM/IM{n}.JPG", content)
    with running(desk, tmp_path) as settle:
        settle()
    assert len(desk.store.visits.photographs(visit)) == given
    assert why in list(held(desk).values())[-1]


def test_another_patients_photograph_is_caught(desk, shots, tmp_path):
    visits = {name: check_in(desk, name, given_id=f"{name}17") for name in "AB"}
    with running(desk, tmp_path / "in", CameraKind.FOLDER) as settle:
        for name in ("A17_OD.jpg", "A17_OD_again.jpg", "B17_OD.jpg"):
            put(tmp_path / "in", name, marked(shots["right"], "a"))
            settle("watching the folder")
    assert owners(desk, visits) == {"A": ["a"], "B": []}
    assert held(desk) == {"B17_OD.jpg": "already given to A, age 66 (A17)"}


def test_half_written_files_unplugging_and_erasing(desk, shots, tmp_path, monkeypatch):
    visit, media = check_in(desk, given_id="A17"), tmp_path / "media"
    whole = marked(shots["right"], "r")
    put(media, "DCIM/A17_OD.jpg", whole[:9000])
    with running(desk, media) as settle:
        assert "DO NOT ERASE" in settle("waiting for a file").check_card().result()
        assert held(desk) == {}
        monkeypatch.setattr(folders, "PATIENCE_S", 0.1)
        settle("card is in")
        assert "cut short" in held(desk)["A17_OD.jpg"]
        media.rename(tmp_path / "away")
        assert "No card" in settle("no card").check_card().result()
        put(tmp_path / "away", "DCIM/A17_OD.jpg", whole)
        put(tmp_path / "away", "DCIM/IM1.jpg", marked(shots["left"], "l"))
        before = {path: path.stat().st_mtime_ns for path in (tmp_path / "away").rglob("*")}
        (tmp_path / "away").rename(media)
        assert "0 not stored, 1 not assigned" in settle("card is in").check_card().result()
        matching.assign(desk, desk.store.inbox.held()[0], visit, Eye.LEFT)
    with running(desk, media) as settle:  # after a restart, nothing comes twice
        assert "safe to erase: all 2" in settle("card is in").check_card().result()
        put(media, "MOVIES/1.avi", b"film")
        assert "loses 1 other" in settle("card is in").check_card().result()
        shutil.rmtree(media / "MOVIES")
    assert owners(desk, {"A": visit}) == {"A": ["r", "l"]}
    assert sorted(before.values()) == sorted(path.stat().st_mtime_ns for path in media.rglob("*"))


def test_an_unreadable_file_stops_no_other(desk, shots, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "PATIENCE_S", 0.1)
    visit, real = check_in(desk, given_id="A17"), Path.open

    def failing(path, *more, **named):
        if path.name == "0.jpg":
            raise OSError(5, "Input/output error")
        return real(path, *more, **named)

    for name in ("DCIM/0.jpg", "DCIM/A17_OD.jpg"):
        put(tmp_path / "card", name, shots["right"])
    monkeypatch.setattr(Path, "open", failing)
    with running(desk, tmp_path / "card") as settle:
        assert "1 not stored" in settle("card is in").check_card().result()
    assert (list(held(desk)), len(desk.store.visits.photographs(visit))) == (["0.jpg"], 1)


def test_a_printed_card_is_read_through_a_fundus_camera():
    sheet = pdf_pages(cards_pdf(16, 40))[0].render(scale=3).to_numpy()
    one = cv2.resize(sheet[85:555, 630:1160, :3], (700, 620))
    turn = cv2.getRotationMatrix2D((300, 260), 17, 0.85)
    seen = cv2.GaussianBlur(cv2.warpAffine(one, turn, (900, 800)), (0, 0), 2) * (0.9, 0.6, 0.4)
    assert card_in(saved(seen, "JPEG")) == token(17)
    assert card_in(saved(sheet[..., :3], "JPEG")) is None  # many cards name nobody
