"""The small files without which screening cannot start."""

from collections.abc import Callable
from pathlib import Path

from firmware_app.domain.errors import EyecampError, InputError
from firmware_app.inference.installed import installed_in
from firmware_app.records.aside import set_aside
from firmware_app.referral.policy import load_policy
from firmware_app.screening import settings
from firmware_app.screening.home import POLICY
from firmware_app.sync import enrolment

_READERS: dict[str, Callable[[Path], object]] = {
    settings.FILE: settings.settings_in,
    POLICY: lambda home: load_policy(home / POLICY),
    enrolment.FILE: enrolment.enrolment_in,
    "models/installed.json": installed_in,
}


def unusable(home: Path) -> list[str]:
    names = []
    for name, read in _READERS.items():
        try:
            if (home / name).exists():
                read(home)
        except (EyecampError, OSError):
            names.append(name)
    return names


def reset_unusable(home: Path) -> str:
    if not (kept := set_aside(home, names := unusable(home))):
        raise InputError("The settings are not damaged, so they stay.")
    return f"The defaults now stand in for {', '.join(names)}, kept in {kept}. Tell your manager."
