"""The referral policy: the defaults, overlaid with a programme's own TOML file."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from firmware_app.domain.errors import InputError

_DEFAULTS = Path(__file__).with_name("default_policy.toml")

_Share = Annotated[float, msgspec.Meta(gt=0, lt=1)]
_Pressure = Annotated[float, msgspec.Meta(ge=10, le=60)]
_Days = Annotated[int, msgspec.Meta(ge=0, le=3650)]
_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_Phone = Annotated[str, msgspec.Meta(max_length=100)]


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, lest a programme think that it had set a threshold."""


class Thresholds(_Section, frozen=True):
    dr_score: _Share
    severe_dr_score: _Share
    other_finding_score: _Share
    glaucoma_score: _Share
    cup_ratio: _Share
    cup_ratio_difference: _Share
    pressure_mmhg: _Pressure
    urgent_pressure_mmhg: _Pressure
    acuity: Annotated[float, msgspec.Meta(gt=0, le=1)]
    tries: Annotated[int, msgspec.Meta(ge=1, le=10)]


class Clinics(_Section, frozen=True):
    retina: _Name
    glaucoma: _Name
    cataract: _Name
    emergency: _Name
    general: _Name


class Phones(_Section, frozen=True):
    retina: _Phone
    glaucoma: _Phone
    cataract: _Phone
    emergency: _Phone
    general: _Phone


class Deadlines(_Section, frozen=True):
    routine: _Days
    refer: _Days
    severe_dr: _Days
    high_pressure: _Days
    symptoms: _Days
    escalated: _Days


class Companions(_Section, frozen=True):
    diagnosis: bool
    tears: bool
    oct: bool
    perimetry: bool


class Policy(_Section, frozen=True):
    name: _Name
    thresholds: Thresholds
    clinics: Clinics
    phones: Phones
    within_days: Deadlines
    companions: Companions

    def phone_of(self, clinic: str) -> str:
        named = (
            key for key, name in msgspec.structs.asdict(self.clinics).items() if name == clinic
        )
        return next(filter(None, (getattr(self.phones, key) for key in named)), "")

    @property
    def version(self) -> str:
        return f"{self.name}-{hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:8]}"


def load_policy(own: Path | None = None, bundle: str = "") -> Policy:
    """A threshold that was calibrated for another `bundle` goes back to its default."""
    settings: dict[str, Any] = msgspec.toml.decode(_DEFAULTS.read_bytes())
    try:
        changes = msgspec.toml.decode(own.read_text(encoding="utf-8-sig")) if own else {}
        calibrations = msgspec.convert(changes.pop("calibration", {}), dict[str, dict[str, float]])
        current = calibrations.pop(bundle, {})
        if isinstance(limits := changes.get("thresholds"), dict):
            stale = {
                pair for old in calibrations.values() for pair in old.items()
            } - current.items()
            changes["thresholds"] = {k: v for k, v in limits.items() if (k, v) not in list(stale)}
        for key, value in changes.items():
            both_tables = isinstance(value, dict) and isinstance(settings.get(key), dict)
            settings[key] = settings[key] | value if both_tables else value
        return msgspec.convert(settings, Policy)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(f"The policy {own} cannot be used: {error}") from error
