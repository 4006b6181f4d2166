"""Whether a camera's card is safe to erase."""

import hashlib
from collections.abc import Callable

from firmware_app.cameras.camera import Camera
from firmware_app.domain.errors import PhotoError
from firmware_app.photo.files import is_picture
from firmware_app.photo.reader import read_bytes
from firmware_app.records.inbox import Fate
from firmware_app.records.store import Store

UNCHECKED = "DO NOT ERASE the card: it could not be checked."


def check_card(store: Store, camera: Camera, stopped: Callable[[], bool]) -> str:
    """Every picture is read in full, and compared with the stored copy."""
    files = camera.erasable()
    if files is None:
        return "No card is in, so none was checked."
    pictures = [file for file in files if is_picture(str(file))]
    missing = held = 0
    for picture in pictures:
        if stopped():
            return UNCHECKED
        try:
            content = read_bytes(picture)
            sha256 = hashlib.sha256(content).hexdigest()
            fates = store.inbox.fates(sha256)
            let_go = Fate.ERASED in fates or store.copies.path(sha256).exists()
            missing += not (let_go or (fates and store.originals.intact(sha256)))
            held += Fate.HELD in fates
        except (PhotoError, OSError):
            missing += 1
    if missing or held:
        return f"DO NOT ERASE the card: {missing} not stored, {held} not assigned."
    if others := len(files) - len(pictures):
        return f"All {len(pictures)} pictures are stored. Erasing loses {others} other files."
    return f"The card is safe to erase: all {len(pictures)} pictures on it are stored."
