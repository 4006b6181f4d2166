"""Open the camera that the settings name."""

from pathlib import Path

from firmware_app.cameras.camera import Camera
from firmware_app.cameras.folders import Card, WatchedFolder
from firmware_app.cameras.practice import PracticeCamera
from firmware_app.cameras.video import PiCamera, UsbVideo
from firmware_app.screening.settings import CameraKind, Settings


def open_camera(settings: Settings, home: Path, practice: bool = False) -> Camera:
    """Practice has the pretend camera alone, and real camps never have it."""
    if practice:
        return PracticeCamera()
    match settings.camera:
        case CameraKind.CARD:
            return Card([Path(settings.folder).expanduser()]) if settings.folder else Card()
        case CameraKind.FOLDER:
            return WatchedFolder(Path(settings.folder).expanduser())
        case CameraKind.USB_VIDEO:
            return UsbVideo(settings.video_device)
        case CameraKind.PI:
            return PiCamera(settings.pi_exposure_us, settings.pi_gain, settings.pi_colour_gains)
        case CameraKind.DICOM:
            from firmware_app.cameras.receiver import Receiver  # slow to import

            spool = home / "received"
            return Receiver(spool, settings.dicom_address, settings.dicom_port)
