"""Receive photographs by DICOM C-STORE. It listens only while it is the chosen camera."""

import time
from pathlib import Path

from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, evt, sop_class
from pynetdicom.events import Event

from firmware_app.cameras.camera import CameraError, CameraFile
from firmware_app.cameras.folders import WatchedFolder
from firmware_app.photo.reader import MAX_MEGABYTES
from firmware_app.private_files import flush_folder, write_privately

TITLE = "EYECAMP"
_STORED, _OUT_OF_ROOM = 0x0000, 0xA700
_CLASSES = (
    "Verification",
    "OphthalmicPhotography8BitImageStorage",
    "OphthalmicPhotography16BitImageStorage",
    "VLPhotographicImageStorage",
    "SecondaryCaptureImageStorage",
)


class Receiver(WatchedFolder):
    """A file is on disk before the camera hears of success, and stays until it is stored."""

    source = "dicom"

    def __init__(self, spool: Path, address: str, port: int) -> None:
        super().__init__(spool)
        spool.mkdir(0o700, exist_ok=True)
        self._entity = AE(TITLE)
        self._entity.require_called_aet = True
        self._entity.maximum_associations = 2
        for name in _CLASSES:
            self._entity.add_supported_context(getattr(sop_class, name), ALL_TRANSFER_SYNTAXES)
        try:
            handlers = [(evt.EVT_C_STORE, self._keep)]
            self._entity.start_server((address, port), block=False, evt_handlers=handlers)  # type: ignore[arg-type]
        except OSError as error:
            raise CameraError(f"DICOM cannot listen on {address}:{port}: {error}.") from error
        self._listening = f"DICOM {TITLE} on {address}:{port}"

    def _keep(self, event: Event) -> int:
        content = event.encoded_dataset()
        if len(content) > MAX_MEGABYTES * 10**6:
            return _OUT_OF_ROOM
        try:
            write_privately(self.folder / f"{time.time_ns()}.dcm", content)
            flush_folder(self.folder)
        except OSError:
            return _OUT_OF_ROOM
        return _STORED

    def _roots(self) -> list[Path]:
        self.status = self._listening
        return [self.folder]

    def done(self, file: CameraFile) -> None:
        file.path.unlink()

    def erasable(self) -> None:
        return None

    def close(self) -> None:
        self._entity.shutdown()
