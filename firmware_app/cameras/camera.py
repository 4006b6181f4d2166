"""The one interface to every camera."""

from dataclasses import dataclass
from pathlib import Path

from firmware_app.domain.errors import EyecampError
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Rgb

NO_CARD, NO_FOLDER, STOPPED = NO_CAMERA = "no card", "the folder is not there", "CAMERA STOPPED"


class CameraError(EyecampError):
    """The camera cannot be used just now."""


@dataclass(frozen=True)
class CameraFile:
    path: Path
    name: str
    """Its path on the camera."""
    overdue: bool = False
    """It has lain unchanged for so long that, if it is cut short, it will stay so."""


class Camera:
    """It hands over files that it took by itself, or else takes photographs on demand."""

    source = ""
    """Names the kind of camera in the records."""
    status = ""
    settling = 0
    """Files that are still being written."""

    def ready(self) -> list[CameraFile]:
        """Files that are not `done` and have stopped growing, in the order of their names."""
        return []

    def done(self, file: CameraFile) -> None:
        """The file is safely stored."""

    def erasable(self) -> list[Path] | None:
        """Every file on a card that someone may want to erase, or None without a card."""
        return None

    def capture(self, eye: Eye) -> bytes:
        raise CameraError("This camera has its own shutter button. Use that.")

    def preview(self) -> Rgb | None:
        return None

    def close(self) -> None:
        """Let go of the device."""
