"""The terminal UI at 80x24 on the bare console, by key presses."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pytest
from conftest import ROOT, check_in, eyecamp, json_lines, marked, pdf_text
from driver import work

from firmware_app.cameras import folders
from firmware_app.domain.visit import History, Symptom
from firmware_app.screening import station
from firmware_app.screening.settings import CameraKind, Settings, save_settings
from firmware_app.tui import pictures


@pytest.fixture(autouse=True)
def console(monkeypatch):
    monkeypatch.setenv("TERM", "linux")
    monkeypatch.setattr(station, "POLL_S", 0.05)
    monkeypatch.setattr(folders, "SETTLE_S", 0.1)
    pictures.image_widget.cache_clear()


@pytest.fixture
def shoot(tmp_path, shots):
    (tmp_path / "in").mkdir()

    def take(*sides, folder=""):
        for side in sides:
            number = len(list((tmp_path / "in").rglob("*.JPG"))) + 1
            (tmp_path / "in" / folder).mkdir(exist_ok=True)
            (tmp_path / "in" / folder / f"IM{number:04}.JPG").write_bytes(
                marked(shots[side], number)
            )

    return take


@pytest.fixture
def printer(tmp_path, monkeypatch):
    """Stands in for CUPS' commands, and keeps the last job."""
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "lpstat").write_text(f'#!/bin/sh\n[ "$1" = -e ] && echo roll || cat {tools}/state\n')
    (tools / "lp").write_text(f'#!/bin/sh\necho "$@" > {tools}/options; cat > {tools}/job\n')
    (tools / "state").write_text("printer roll is idle.")
    for name in ("lp", "lpstat"):
        (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    return tools


def configure(home, **changes):
    home.mkdir(exist_ok=True)
    save_settings(home, Settings(**changes).with_pin("2468"))


def test_a_whole_day(home, shoot, printer, tmp_path):
    async def morning(t):
        await t.start()
        await t.watch(tmp_path / "in")
        await t.see("Nobody is waiting", "watching the folder")
        await t.press("f9", "down", "enter")
        await t.see("Printer and slips")
        await t.type("r\n8\n\n")

        await t.see("Nobody is waiting")
        await t.type("[bold]Asha")
        t.presses = 0
        await t.press("enter")
        await t.see("New patient", "[bold]Asha")
        await t.snapshot("details")
        await t.details()
        await t.see("RIGHT EYE: needs a photograph")
        shoot("right", "right", "left", "left")
        await t.see("right eye: GOOD", "F2 Accept")
        while t.screen().count("eye: GOOD") < 4:
            await t.pilot.pause(0.05)
        await t.snapshot("offered")
        await t.press("f2")
        await t.see("ROUTINE")
        await t.snapshot("routine")
        await t.press("f4")
        await t.see("Slip sent to the printer: [bold]Asha")
        assert t.presses <= 5
        assert "[bold]Asha" in pdf_text((printer / "job").read_bytes())
        assert "media=Custom.72x" in (printer / "options").read_text()

        await t.type("Ravi\n")
        await t.details(token="EYECAMP:CARD:2C")
        await t.see("Ravi, age 61 (2C)")
        await t.press("escape")
        await t.type("Meena\n")
        await t.details("4 Mar 1950", "nyn")
        await t.see("URGENT: see an eye doctor urgently")
        await t.snapshot("urgent")
        await t.press("escape")
        shoot("right", "blurred", "blurred", folder="2C")
        await t.see("call back: retake")
        shoot("left")
        await t.see("nobody's yet: 1")
        await t.snapshot("queue")

    async def afternoon(t):
        await t.see("locked")
        await t.snapshot("locked")
        await t.resume()
        await t.see("URGENT photographs", "call back: retake", "nobody's yet: 1")
        await t.type("2c\n")
        await t.see("Is this the person?", "Ravi, age 61")
        await t.pilot.pause(0.35)
        await t.press("enter")
        await t.see("RETAKE, because blurred", "sit in the dark")
        await t.snapshot("retake")
        await t.press("f4")
        await t.see("There is no result yet")
        await t.press("escape", "f3")
        await t.see("Held, because: no ID")
        await t.snapshot("held")
        await t.press("enter")
        await t.type("rav\n")
        await t.see("to this person?")
        await t.press("enter")
        await t.see("Every photograph is assigned")
        await t.press("escape", "down", "enter")
        await t.see("Ravi", "ROUTINE")
        await t.press("f7")
        await t.see("RIGHT EYE, photograph 1 of 4")
        await t.snapshot("pictures")
        await t.press("escape", "f4")
        await t.see("Slip sent to the printer: Ravi")

        await t.type("ravi")
        await t.press("down", "enter", "enter", "f6")
        await t.type("r\nWhite pupil\n")
        await t.see("THEIR SLIP IS VOID", "escalated by Anita: White pupil")
        (printer / "state").write_text("printer roll disabled since Monday")
        await t.press("f4")
        await t.see("The printer is stopped", "replaces the earlier one")
        await t.snapshot("by_hand")
        await t.press("f4")  # pressed twice, it must not count as given
        await t.see("Copy this onto paper")
        await t.press("f10")
        await t.see("Slip given: Ravi")

        await t.press("f5", "down", "enter")
        await t.type("w\n\n")
        await t.see("will go", "NOT TOLD")
        await t.snapshot("follow_up")
        await t.press("escape", "f4")
        await t.see("Registered 3 3")
        await t.snapshot("overview")
        await t.press("f8", "enter")
        await t.see("THE CAMP IS NOT FINISHED", "type why you cannot")
        await t.type("Went straight to hospital\n")
        await t.see("The camp is closed", "safe to erase: all 8")
        await t.press("enter")
        await t.see("Start a camp")

    work(home, morning)
    work(home, afternoon)
    assert [v["decision"] for v in json_lines(eyecamp("records", "--json"))] == [
        "routine",
        "refer",
        "urgent",
    ]
    summary = pdf_text((home / "reports/summary-1.pdf").read_bytes())
    assert "Not told URGENT: Meena, age 77" in summary
    assert "Referred today REFER: Ravi" in summary


def test_practice_keeps_to_its_own_store(home):
    async def steps(t):
        await t.see("Start a camp")
        await t.press("f2")
        await t.see("PRACTICE")
        await t.type("Test\n")
        await t.details()
        await t.see("F2 Right eye", "practice camera")
        await t.press("f2")
        await t.see("RIGHT EYE: done")
        await t.press("f3")
        await t.see("ROUTINE")
        await t.press("f4")
        await t.see("PRACTICE. This is not a real result.")
        await t.press("f10", "f9")
        await t.see("Lock now")
        assert "Camera" not in t.screen()
        await t.press("escape", "f4", "f8", "enter")
        await t.see("The camp is closed")
        await t.press("enter")
        await t.see("Start a camp")

    work(home, steps, size=(120, 36))
    assert eyecamp("records", "--json").stdout == ""
    assert not (home / "photographs").exists()


def test_a_returning_patient_and_a_likely_duplicate(home, eyes, shoot, tmp_path):
    eyecamp(
        "screen", "--patient", "007", "--right", eyes[0], "--left", eyes[1], "--left-pressure", "25"
    )
    configure(home, camera=CameraKind.FOLDER, folder=str(tmp_path / "in"))

    async def steps(t):
        await t.type("2468\n")
        await t.start(pin="")
        await t.see("Find or scan")
        await t.type("007\n")
        await t.see("REFER", "left eye: DR none")
        await t.press("enter")
        await t.see("Check in", "Went to the clinic since?")
        await t.type("Lakshmi Devi")
        await t.press("f10")
        await t.see("Please answer: Sex")
        await t.press("up", "up", "end")
        await t.details()
        await t.see("still referred for")
        shoot("right", "left")
        await t.see("right eye: GOOD", "left eye: GOOD")
        await t.press("f2")
        await t.see("REFER; right cup", "->")
        await t.press("f7", "f6")
        await t.type("Someone else sat down\n")
        await t.see("photograph 1 of 1")
        await t.press("escape", "f5", "enter", "enter")
        await t.see("RIGHT EYE: not photographed: small pupil")
        await t.press("escape")
        await t.type("Laxmi Devi\n")
        await t.details("63")
        await t.see("Is it the same person?", "Yes: Lakshmi Devi, age 61 (007)")
        await t.press("down", "enter")
        await t.see("small pupil")

    work(home, steps)
    assert len(json_lines(eyecamp("records", "--json"))) == 2


def test_keys_pressed_while_printing_do_nothing(home, desk, printer):
    (printer / "lp").write_text("#!/bin/sh\nsleep 1\n")
    check_in(desk, history=History(symptoms=(Symptom.PAINFUL_RED_EYE,)))
    configure(home, printer="roll")

    async def steps(t):
        await t.resume()
        await t.press("enter", "f4", "down", "enter")
        await t.see("Printing")
        await t.press("escape", "f7", "escape")
        t.app.lock()
        while desk.store.board.waiting(desk.camp):
            await t.pilot.pause(0.1)
        await t.see("locked")
        assert "Lakshmi" not in t.screen()
        await t.type("2468\n")
        await t.see("They have been told")

    work(home, steps)


def test_it_locks_when_idle(home, desk):
    check_in(desk)
    configure(home, lock_minutes=0.05)

    async def steps(t):
        await t.resume()
        await t.see("Lakshmi")
        await t.see("locked")
        await t.press("escape", "f2")
        await t.type("1111\n")
        await t.see("Wrong PIN")
        assert "Lakshmi" not in t.screen()
        await t.type("2468\n")
        await t.see("Lakshmi")

    work(home, steps)


class Terminal:
    """The real command on a pseudo-terminal that answers like the kind it is told to be."""

    def __init__(self, term, answers=()):
        self.ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 800, 480))
        self.shown, self._answers = b"", dict(answers)
        environment = os.environ | {
            "TERM": term,
            "COLUMNS": "80",
            "LINES": "24",
            "PYTHONPATH": str(ROOT),
        }
        command = [sys.executable, "-m", "firmware_app"]
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)

    def after(self, keys, wanted):
        os.write(self.ours, keys)
        start, deadline = len(self.shown), time.monotonic() + 20
        while wanted not in self.shown[start:]:
            assert time.monotonic() < deadline, self.shown[-3000:]
            if select.select([self.ours], [], [], 0.1)[0]:
                chunk = os.read(self.ours, 65536)
                self.shown += chunk
                for question, answer in self._answers.items():
                    os.write(self.ours, answer * chunk.count(question))

    def cut_the_power(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self.ours)


SIZE = {b"\x1b[16t": b"\x1b[6;20;10t"}
TERMINALS = {
    "linux": ({}, b"\x1b[[B", b"==="),
    "foot": (SIZE | {b"\x1b[c": b"\x1b[?62;4;22c"}, b"\x1bOQ", b"\x1bP0;"),
    "xterm-kitty": (
        SIZE | {b"\x1b[c": b"\x1b[?62;22c", b"a=q": b"\x1b_Gi=31;OK\x1b\\"},
        b"\x1bOQ",
        b"f=100",
    ),
}


@pytest.mark.parametrize("term", TERMINALS)
def test_real_terminals_show_pictures_and_a_kill_loses_nothing(term, home, monkeypatch):
    answers, f2, picture = TERMINALS[term]
    terminal = Terminal(term, answers)
    try:
        terminal.after(b"", b"Start a camp")
        terminal.after(f2, b"practice camera")
        terminal.after(b"Asha\r", b"Age or birth date")
        terminal.after(b"\r61\rfemale\r\r\ry\rn\rn\rn\ry\x1b[21~", b"needs a photograph")
        terminal.after(f2, picture)
    finally:
        terminal.cut_the_power()
    assert terminal.shown.isascii() or term != "linux"
    monkeypatch.setenv("EYECAMP_HOME", str(home / "practice"))
    (visit,) = json_lines(eyecamp("records", "--json"))
    assert [(r["code"], r["eye"]) for r in visit["reasons"]] == [("not_photographed", "left")]


def test_without_a_terminal_it_says_so():
    assert "needs a terminal" in eyecamp(status=1, stdin=subprocess.DEVNULL).stderr
