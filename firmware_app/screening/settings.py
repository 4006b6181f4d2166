"""This device's camera, printer and lock, kept in `device.toml`."""

import hashlib
import hmac
import secrets
from enum import Enum
from pathlib import Path
from typing import Annotated

import msgspec

from firmware_app.domain.camp import Language
from firmware_app.domain.errors import InputError
from firmware_app.private_files import write_durably
from firmware_app.reports.printing import Paper

FILE = "device.toml"
SHORTEST_PIN = 4


class CameraKind(str, Enum):
    CARD = "card"
    FOLDER = "folder"
    USB_VIDEO = "usb-video"
    PI = "pi"
    DICOM = "dicom"

    @property
    def is_live(self) -> bool:
        return self in (CameraKind.USB_VIDEO, CameraKind.PI)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    camera: CameraKind = CameraKind.CARD
    folder: str = ""
    """The watched folder, or where cards are mounted if not in the usual places."""
    numbers_are_ids: bool = False
    video_device: str = "0"
    pi_exposure_us: Annotated[int, msgspec.Meta(ge=100, le=1_000_000)] = 20_000
    pi_gain: Annotated[float, msgspec.Meta(ge=1, le=16)] = 2.0
    pi_colour_gains: tuple[float, float] = (1.6, 1.6)
    dicom_address: Annotated[str, msgspec.Meta(min_length=1)] = "127.0.0.1"
    dicom_port: Annotated[int, msgspec.Meta(ge=1024, le=65535)] = 11112
    printer: str = ""
    paper: Paper = Paper.A4
    language: Language = Language.ENGLISH
    lock_minutes: Annotated[float, msgspec.Meta(gt=0, le=60)] = 5.0
    pin_hash: str = ""

    def __post_init__(self) -> None:
        if self.camera is CameraKind.FOLDER and not self.folder:
            raise ValueError("A watched folder needs its path")

    def changed(self, **changes: object) -> "Settings":
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | changes, Settings, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"That setting cannot be used: {error}.") from error

    def same_camera_as(self, other: "Settings") -> bool:
        rest = ("printer", "paper", "language", "lock_minutes", "pin_hash")
        return self.changed(**{name: getattr(other, name) for name in rest}) == other

    def with_pin(self, pin: str) -> "Settings":
        if len(pin) < SHORTEST_PIN:
            raise InputError(f"A PIN needs {SHORTEST_PIN} digits or more.")
        return self.changed(pin_hash=_hashed(pin, secrets.token_hex(8)))

    def opens_with(self, pin: str) -> bool:
        return hmac.compare_digest(_hashed(pin, self.pin_hash.partition(":")[0]), self.pin_hash)


def _hashed(pin: str, salt: str) -> str:
    return f"{salt}:{hashlib.scrypt(pin.encode(), salt=salt.encode(), n=2**13, r=8, p=1).hex()}"


def settings_in(home: Path) -> Settings:
    path = home / FILE
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        return msgspec.toml.decode(text, type=Settings)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise InputError(f"The settings {path} cannot be used: {error}") from error


def save_settings(home: Path, settings: Settings) -> None:
    write_durably(home / FILE, msgspec.toml.encode(settings))
