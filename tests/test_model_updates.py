"""Signed updates: by file and by sync, tested before use, and rolled back."""

import shutil

import msgspec
import pytest
from centre import faulty_line
from conftest import eyecamp, json_lines, synced
from nacl.signing import SigningKey
from test_sync import through

from firmware_app.domain import updates as wire_form
from firmware_app.domain import wire
from firmware_app.domain.errors import InputError, ModelError
from firmware_app.inference import installed
from firmware_app.inference.manifest import SHIPPED, read_manifest
from firmware_app.screening.home import policy_in
from firmware_app.screening.own_policy import change_policy
from firmware_app.upkeep import updates
from models.shipping import ship
from quantize.sign import sign

PUBLISHER = SigningKey(bytes(32))
KEY = wire_form.key_text(bytes(PUBLISHER.verify_key))
BUILT_IN = read_manifest().version
SCORES = (SHIPPED / "scores.json").read_bytes()


def make_update(folder, number=5, key=PUBLISHER, changes=None):
    """Its file, and its bundle's version."""
    bundle = shutil.copytree(SHIPPED, folder / f"bundle{number}")
    ship(changes or {"scores.json": SCORES + b" " * number}, bundle)
    (file := folder / f"{number}{wire_form.ENDING}").write_bytes(sign(bundle, key, number))
    return file, read_manifest(bundle).version


def test_old_results_keep_their_bundle(home, tmp_path, eyes):
    def screen():
        eyecamp("screen", "--patient", "007", "--left", eyes[1])

    file, version = make_update(tmp_path)
    screen()
    assert "does not trust" in eyecamp("models", "install", file, status=1).stderr
    eyecamp("models", "trust", KEY.upper())
    assert "passed their self-test" in eyecamp("models", "install", file).stdout
    assert f"In use: {version}" in eyecamp("models").stdout
    screen()
    assert BUILT_IN in eyecamp("models", "rollback").stdout
    screen()
    bundles = [visit["bundle"] for visit in json_lines(eyecamp("records", "--json"))]
    assert bundles == [BUILT_IN, version, BUILT_IN]
    assert "none before" in eyecamp("models", "rollback", status=1).stderr


def test_forged_damaged_and_older_updates_are_refused(home, tmp_path):
    updates.trust(home, KEY)
    change_policy(
        home, {"thresholds": {"dr_score": 0.11}, "calibration": {BUILT_IN: {"dr_score": 0.11}}}
    )
    file, version = make_update(tmp_path)
    updates.install(home, file)
    assert policy_in(home).thresholds.dr_score != 0.11
    content = file.read_bytes()
    outside = wire_form.signed(wire_form.Update(9, {"../policy.toml": b""}), PUBLISHER)
    for bad in (b"", content[:-1], content[:9999] + b"?" + content[10000:], outside):
        (tmp_path / "bad").write_bytes(bad)
        with pytest.raises(InputError, match="not a model update"):
            updates.install(home, tmp_path / "bad")
    with pytest.raises(InputError, match="does not trust"):
        updates.install(home, make_update(tmp_path, 6, SigningKey.generate())[0])
    with pytest.raises(InputError, match="later update"):
        updates.install(home, make_update(tmp_path, 4)[0])
    assert installed.bundle_folder(home).name == version
    updates.roll_back(home)
    assert policy_in(home).thresholds.dr_score == 0.11
    updates.trust(home, KEY, trusted=False)
    with pytest.raises(InputError, match="does not trust"):
        updates.install(home, file)


def _blind_scores():
    scores = msgspec.json.decode(SCORES)
    scores["at_least_grade"][1]["bias"] -= 3
    return msgspec.json.encode(scores)


@pytest.mark.parametrize(
    "changes",
    [
        {"scores.json": _blind_scores()},
        {"answers.json": b"{}"},
        {"lesions.tflite": (SHIPPED / "disc.tflite").read_bytes()},
    ],
    ids=["wrong scores", "no answers", "wrong network"],
)
def test_a_signed_update_that_fails_its_self_test_is_not_used(changes, home, tmp_path):
    updates.trust(home, KEY)
    with pytest.raises(ModelError, match="failed its self-test"):
        updates.install(home, make_update(tmp_path, changes=changes)[0])
    assert installed.bundle_folder(home) == SHIPPED
    assert [path.name for path in (home / "models").iterdir()] == ["installed.json"]


def test_a_sync_fetches_an_update_once_resuming_where_it_was_cut(enrolled, desk, home, tmp_path):
    file, version = make_update(tmp_path)
    assert "not a model update" in enrolled.run("offer-models", __file__, status=1).stderr
    enrolled.run("offer-models", file)
    offsets = []

    def cut_once(body):
        message = wire.decode(body, wire.Request)
        if isinstance(message, wire.Want) and message.offset is not None:
            offsets.append(message.offset)
            return "cut request" if 20 <= len(offsets) < 24 else None
        return None

    with faulty_line(enrolled, cut_once) as url:
        through(desk, url)
        synced(desk)
        assert not offsets
        updates.trust(home, KEY)
        assert "Offline" in str(synced(desk))
        assert "Model updates" in str(synced(desk))
        assert len(offsets) == len(set(offsets)) + 4
        assert installed.bundle_folder(home) == SHIPPED
        assert version in updates.install_waiting(home)
        updates.roll_back(home)
        asked = len(offsets)
        synced(desk)
        assert (len(offsets), updates.install_waiting(home)) == (asked, "")
    enrolled.run("offer-models", "--withdraw")
    assert enrolled.rows("SELECT count(*) FROM @updatepiece") == [(0,)]
