"""Slips on paper."""

import re
from dataclasses import replace

import cv2
import pytest
from conftest import ROOT, check_in, eyecamp, pdf_pages, pdf_text

from firmware_app.domain.camp import Language
from firmware_app.domain.decisions import Outcome, Reason
from firmware_app.domain.findings import Eye
from firmware_app.domain.visit import EyeHistory, History
from firmware_app.reports.pdf import Pdf
from firmware_app.reports.printing import Paper
from firmware_app.reports.slip import WORD_FOR_CODE, words_in
from firmware_app.reports.slip_pdf import slip_pdf
from firmware_app.screening import casework
from firmware_app.screening.own_policy import change_policy
from firmware_app.screening.telling import slip_for


@pytest.fixture
def slip(desk, photograph):
    change_policy(desk.store.home, {"phones": {"glaucoma": "0452 435 6100"}})
    history = History(left=EyeHistory(pressure_mmhg=34), right=EyeHistory(pressure_mmhg=24))
    visit = check_in(desk, "**Ana** {nb} (Núñez)", given_id="007", history=history)
    for eye in ("right", "left"):
        casework.attach(desk, visit, photograph(desk, eye))
    return slip_for(desk.store, visit, Language.ENGLISH)


@pytest.mark.parametrize("paper", Paper)
def test_a_slip_says_who_where_and_when(paper, slip):
    content = slip_pdf(slip, paper)
    (page,) = pdf_pages(content)
    for words in (
        "**Ana** {nb} (Núñez) Age: 66 ID: 007",
        "URGENT",
        "High pressure in the eye (Right eye, Left eye)",
        "Glaucoma clinic Go by 28 March 2027 Phone: 0452 435 6100",
        "provisional",
        "curtain",
        "without regulatory approval",
    ):
        assert words in pdf_text(content)
    assert sum(1 for each in page.get_objects() if each.type == 3) == 3  # both eyes, and the code
    printed = page.render(scale=203 / 72).to_numpy()  # a thermal head's dots
    assert cv2.QRCodeDetectorAruco().detectAndDecode(printed)[0] == slip.visit.visit


@pytest.mark.parametrize("language", Language)
def test_the_longest_slip_is_one_page_without_a_missing_letter(language, slip):
    reasons = [
        Reason(code, Outcome.REFER, "", Eye.LEFT, f"{number % 5} " + "Hospital " * 20, 3)
        for number, code in enumerate(WORD_FOR_CODE)
    ]
    longest = replace(slip, language=language, serial=2, visit=replace(slip.visit, reasons=reasons))
    assert len(pdf_pages(slip_pdf(longest, Paper.A4))) == 1
    assert words_in(language).keys() == words_in(Language.ENGLISH).keys()
    assert Pdf(100, 100, 1).can_show("".join(words_in(language).values()))


@pytest.mark.parametrize(("joined", "apart"), [("क्षि", "कषि"), ("ஸ்ரீ", "ஸரீ")])
def test_indic_letters_are_shaped(joined, apart):
    def width(text):
        pdf = Pdf(60, 30, 2)
        pdf.paragraph(text, 30)
        ink = pdf_pages(pdf.content())[0].render(scale=3).to_numpy().min(axis=(0, 2)) < 128
        return ink.nonzero()[0].max()

    assert width(joined) < 0.9 * width(apart)


def test_every_documented_reason_has_words():
    table = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/referral.md").read_text(), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(table))) == {*WORD_FOR_CODE, "nothing_seen"}


def test_the_report_command(slip, tmp_path):
    eyecamp("report", "007", tmp_path / "s.pdf", "--language", "Spanish", "--paper", "80mm")
    assert "el 28 de marzo de 2027" in pdf_text((tmp_path / "s.pdf").read_bytes())
    assert "no visit" in eyecamp("report", "8", tmp_path / "s.pdf", status=1).stderr
    eyecamp("cards", tmp_path / "c.pdf", "--first", "5", "--last", "20")
    assert len(pdf_pages((tmp_path / "c.pdf").read_bytes())) == 2
