"""The commands, run as a user runs them."""

import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import typer
from conftest import ROOT, eyecamp, json_lines
from PIL import Image

from firmware_app.cli.main import app


def test_demo_screens_the_sample_and_keeps_nothing(home):
    shown = eyecamp("demo").stdout
    assert "ROUTINE" in shown
    assert "Häggström" in shown
    assert "without regulatory approval" in shown
    assert not home.exists()


def test_analyse_gives_a_line_a_file_in_order_and_stores_nothing(eyes, tmp_path, home):
    (tmp_path / "empty.jpg").touch()
    files = [eyes[1], tmp_path / "empty.jpg", tmp_path / "missing.jpg", eyes[0]]
    lines = json_lines(eyecamp("analyse", "--json", "--runtime", "onnx", *files, status=1))
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [line["status"] for line in lines] == ["ok", "refused", "refused", "ok"]
    assert not home.exists()
    promised = {
        "quality": {"dr_gradable", "disc_gradable", "advice"},
        "disc": {"x", "y", "outline"},
        "fovea": {"x", "y"},
        "glaucoma": {"score", "vcdr", "refer"},
        "lesions": {"microaneurysms", "haemorrhages", "exudate_fraction"},
        "dr": {"score", "grade", "maculopathy", "refer"},
    }
    assert all(keys <= lines[0][block].keys() for block, keys in promised.items())


def test_folders_and_overlays(eyes, tmp_path):
    card = tmp_path / "DCIM"
    for name, eye in [("P1/IM1.JPG", 0), ("P2/im1.jpeg", 1), ("P2/நோயாளி 1.v2", 1)]:
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(eyes[eye], card / name)
    (card / "notes.txt").write_text("lunch at one")
    (card / "._IM1.JPG").write_text("left by a Mac")
    for _ in range(2):  # the second run must not analyse the first one's overlays
        done = eyecamp("analyse", card, "--json", "--overlays", card / "seen")
        assert [line["eye"] for line in json_lines(done)] == ["right", "left", "left"]
        assert "not pictures: 1" in done.stderr
    overlays = sorted((card / "seen").iterdir())
    assert len(overlays) == 3
    disc_green = (np.asarray(Image.open(overlays[0])) == (0, 255, 0)).all(axis=2)
    assert disc_green[:, :1024].sum() > 300


def test_an_overlay_that_cannot_be_saved_costs_no_result(eyes, tmp_path):
    (tmp_path / "right.overlay.png").mkdir()
    done = eyecamp("analyse", *eyes, "--json", "--overlays", tmp_path, status=1)
    assert ["overlay" in line for line in json_lines(done)] == [False, True]
    assert "cannot be written" in done.stderr
    assert len(list(tmp_path.iterdir())) == 2


def test_an_empty_folder_is_no_success(tmp_path):
    assert "REFUSED" in eyecamp("analyse", tmp_path, status=1).stdout


def test_names_stay_text(eyes, tmp_path):
    odd = os.fsdecode(b"[bold]\x1b[2J\xff.jpg")
    shutil.copy(eyes[0], tmp_path / odd)
    assert "[bold]?[2J?.jpg" in eyecamp("analyse", tmp_path, "--overlays", tmp_path / "o").stdout
    assert json_lines(eyecamp("analyse", tmp_path, "--json"))[0]["file"].endswith(odd)
    eyecamp("screen", "--patient", "[red]'; DROP TABLE visits", "--right", tmp_path / odd)
    assert "[red]'; DROP TABLE visits" in eyecamp("records").stdout


def test_progress_shows_on_a_terminal_and_stays_out_of_the_json(eyes):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "firmware_app", "analyse", "--json", *eyes]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=environment, cwd=ROOT
    ) as run:
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
        assert [line[:1] for line in run.stdout] == [b"{", b"{"]
    assert b"Analysing" in screen


def test_screen_then_records(eyes):
    assert "No visits yet" in eyecamp("records").stdout
    both = ["--right", eyes[0], "--left", eyes[1]]
    (first,) = json_lines(eyecamp("screen", "--patient", "007", *both, "--json"))
    assert first["decision"] == "routine"
    shown = eyecamp("screen", "--patient", "007", *both, "--left-pressure", "34").stdout
    assert "left eye: eye pressure 34 mmHg. Glaucoma clinic, within 3 days." in shown
    visits = json_lines(eyecamp("records", "--json"))
    assert [(v["patient"], v["decision"], v["synced"]) for v in visits] == [
        ("007", "routine", False),
        ("007", "urgent", False),
    ]


def test_a_damaged_file_leaves_the_visit_at_retake(eyes, tmp_path):
    (tmp_path / "empty.jpg").touch()
    both = ["--right", eyes[0], "--left", tmp_path / "empty.jpg"]
    (visit,) = json_lines(eyecamp("screen", "--patient", "1", *both, "--json", status=1))
    assert visit["decision"] == "retake"
    assert "empty" in visit["reasons"][0]["text"]


def test_the_programmes_policy_decides(eyes, home):
    home.mkdir()
    (home / "policy.toml").write_text("[thresholds]\ncup_ratio = 0.01")
    (line,) = json_lines(eyecamp("analyse", eyes[0], "--json"))
    assert (line["decision"], line["glaucoma"]["refer"]) == ("refer", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["screen", "--patient", "1"], "nothing to screen"),
        (["screen", "--laser"], "--patient or --token"),
        (["screen", "--patient", "1", "--left-pressure", "nan"], "eye pressure"),
        (["screen", "--patient", "1", "--left-acuity", "good"], "6/18"),
        (["screen", "--patient", "1", *["--left-pressure", "35"] * 2], "given twice"),
        (["evaluate", "missing.csv"], "cannot be read"),
        (["analyse", "a.jpg", "--overlays", __file__], "Overlays cannot be written"),
    ],
)
def test_mistakes_get_a_plain_message(arguments, message):
    assert message in eyecamp(*arguments, status=1).stderr


def test_nothing_is_written_outside_the_home(eyes, tmp_path, monkeypatch):
    elsewhere = tmp_path / "user"
    elsewhere.mkdir()
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(elsewhere))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    eyecamp("screen", "--patient", "1", "--right", eyes[0], cwd=elsewhere)
    assert list(elsewhere.iterdir()) == []


def test_records_loads_no_model(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = eyecamp("records").stderr
    assert "sqlite_utils" in imported
    assert not re.search("onnxruntime|cv2", imported)


def commands_of(group, words):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{words} {name}")
        else:
            yield f"{words} {name}", command


def test_every_command_and_option_is_documented():
    pages = [page.read_text() for page in (ROOT / "docs").glob("*.md")]
    for words, command in commands_of(typer.main.get_command(app), "eyecamp"):
        manual = "".join(page for page in pages if words in page)
        options = [option for p in command.params for option in p.opts if option.startswith("--")]
        assert manual, words
        assert [option for option in options if option not in manual] == [], words
