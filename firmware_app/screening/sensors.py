"""What Linux says about the machine. Each reading is None where there is no such sensor."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

SYS = Path("/sys")
SWAPS = Path("/proc/swaps")
LOW_DISK_GB = 2.0
HOT_C = 80.0


def free_gb(home: Path) -> float:
    return shutil.disk_usage(home).free / 10**9


def celsius() -> float | None:
    reading = _text(SYS / "class/thermal/thermal_zone0/temp")
    return int(reading) / 1000 if reading.lstrip("-").isdecimal() else None


def under_voltage() -> bool | None:
    """A Raspberry Pi's alarm."""
    for monitor in SYS.glob("class/hwmon/*"):
        if _text(monitor / "name") == "rpi_volt":
            return _text(monitor / "in0_lcrit_alarm") == "1"
    return None


def is_encrypted(home: Path) -> bool:
    device = home.stat().st_dev
    return _is_luks(SYS / f"dev/block/{os.major(device)}:{os.minor(device)}")


def _is_luks(block: Path) -> bool:
    beneath = list(block.glob("slaves/*"))
    own = _text(block / "dm/uuid").startswith("CRYPT-LUKS")
    return own or (bool(beneath) and all(map(_is_luks, beneath)))


def swaps_to_disk() -> bool:
    """Memory holds patients too."""
    names = (line.split()[0] for line in _text(SWAPS).splitlines()[1:])
    return any(not name.startswith(("/dev/zram", "/dev/dm-")) for name in names)


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""
