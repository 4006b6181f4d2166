"""Each check can fail, and says what to do. The sensors are simulated."""

import os
import time
from datetime import date

import pytest
from conftest import eyecamp, json_lines
from test_backup import KEY, spoil_a_table

from firmware_app.domain.runtimes import Runtime
from firmware_app.inference import installed
from firmware_app.screening import sensors
from firmware_app.screening.overview import warnings
from firmware_app.screening.settings import CameraKind, Settings, save_settings
from firmware_app.sync import enrolment
from firmware_app.upkeep import backup, doctor


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def block(desk, home, tmp_path):
    device = home.stat().st_dev
    return tmp_path / f"sys/dev/block/{os.major(device)}:{os.minor(device)}"


@pytest.fixture
def faults(desk, seen, home, tmp_path, block, monkeypatch):
    """Makes the device healthy, and returns a way to list what is not."""
    seen()
    monkeypatch.setattr(sensors, "SYS", tmp_path / "sys")
    monkeypatch.setattr(sensors, "SWAPS", tmp_path / "swaps")
    monkeypatch.setattr(doctor, "clock_date", lambda: desk.sitting.today)
    put(block / "slaves/dm-0/dm/uuid", "CRYPT-LUKS2-1")
    put(tmp_path / "swaps", "Filename Type\n/dev/zram0 partition\n")
    put(tmp_path / "sys/class/thermal/thermal_zone0/temp", "55000\n")
    put(tmp_path / "sys/class/hwmon/hwmon1/name", "rpi_volt\n")
    put(tmp_path / "sys/class/hwmon/hwmon1/in0_lcrit_alarm", "0\n")
    save_settings(home, Settings(CameraKind.FOLDER, str(tmp_path)))
    enrolment.save(home, enrolment.Enrolment("", "", b""))
    enrolment.save(home, enrolment.State(succeeded_at=time.time()))
    backup.save_state(home, backup.State(KEY.for_backups, time.time()))

    def listed(**options):
        found = [f for f in doctor.examine_device(home, **options) if f.health != "ok"]
        assert all(finding.remedy for finding in found)
        return {finding.check: finding.health.value for finding in found}

    return listed


def test_the_machines_faults(faults, desk, tmp_path, block, monkeypatch):
    assert (faults(), warnings(desk)) == ({}, [])
    put(tmp_path / "sys/class/thermal/thermal_zone0/temp", "85000\n")
    put(tmp_path / "sys/class/hwmon/hwmon1/in0_lcrit_alarm", "1\n")
    put(tmp_path / "swaps", "Filename Type\n/var/swap file\n")
    monkeypatch.setattr(sensors, "free_gb", lambda _: 1.0)
    monkeypatch.setattr(doctor, "clock_date", lambda: date(1970, 1, 1))
    warned = dict.fromkeys(("encryption", "space", "clock"), "warning")
    assert faults() == warned | {"temperature": "failed", "power": "failed"}
    assert len(warnings(desk)) == 3
    put(block / "slaves/sda/size", "1")
    assert not sensors.is_encrypted(desk.store.home)


def test_the_records_faults(faults, desk, home):
    desk.store.originals.keep(b"nobody's")
    enrolment.save(home, enrolment.State())
    backup.use_key(home, KEY)
    save_settings(home, Settings(CameraKind.USB_VIDEO, video_device=str(home / "none")))
    warned = {"sync": "warning", "backup": "warning", "camera": "failed"}
    assert faults() == warned | {"photographs": "warning"}
    desk.store.originals.path(next(desk.store.soundness.photographs())).write_bytes(b"rot")
    assert faults(every_byte=True) == warned | {"photographs": "failed"}
    spoil_a_table(desk.store)
    put(home / "policy.toml", "nonsense")
    assert {"database": "failed", "settings": "failed"}.items() <= faults().items()


def test_the_command_names_the_runtime_and_fails_with_the_models(home):
    installed.save_runtime(home, Runtime.LITERT)
    lines = json_lines(done := eyecamp("doctor", "--json"))
    assert "known answers under litert" in next(n["text"] for n in lines if n["check"] == "models")
    assert done.stderr == ""
    installed.save_installed(home, installed.Installed(("gone",)))
    assert "FAILED  models" in eyecamp("doctor", status=1).stdout
