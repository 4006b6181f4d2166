"""What is plugged in and mounted."""

import os
from pathlib import Path

MOUNT_POINTS = (Path("/media"), Path("/run/media"), Path("/mnt"))
DCIM = "[Dd][Cc][Ii][Mm]"


def drives() -> list[Path]:
    places = (p for top in MOUNT_POINTS for depth in ("*", "*/*") for p in top.glob(depth))
    return sorted(place for place in places if os.path.ismount(place))


def is_camera_card(drive: Path) -> bool:
    return any(drive.glob(DCIM))


def sticks() -> list[Path]:
    """Those that may be written to, which a camera's card never is."""
    return [drive for drive in drives() if os.access(drive, os.W_OK) and not is_camera_card(drive)]
