"""How the UI speaks to the appliance's units: by files, so that it needs no privilege."""

import os
from pathlib import Path


def is_appliance() -> bool:
    return bool(os.environ.get("EYECAMP_APPLIANCE"))


def announce_ready() -> None:
    _signal("ready")


def power_off() -> None:
    _signal("power-off")


def _signal(name: str) -> None:
    if is_appliance():
        Path(os.environ["EYECAMP_APPLIANCE"], name).touch()
