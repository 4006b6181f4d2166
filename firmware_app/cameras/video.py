"""Live cameras: USB video through OpenCV, and a Raspberry Pi's own camera port."""

import importlib
from typing import Any

import cv2
import numpy as np

from firmware_app.cameras.camera import Camera, CameraError
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Array, Rgb

BURST = 8
_STALE_FRAMES = 5  # what the driver holds from before the key was pressed: perhaps the last person
_LARGEST_PX = 10_000  # a driver takes its nearest size
_JUDGED_PX = 512


def _detail(bgr: Array) -> float:
    """The strongest vessel-sized ridges in the middle. Grain, blinks and glare have none."""
    height, width = bgr.shape[:2]
    middle = bgr[height // 5 : -height // 5, width // 5 : -width // 5, 1]
    scale = _JUDGED_PX / max(middle.shape)
    green = cv2.resize(middle, None, None, scale, scale, cv2.INTER_AREA).astype("float32")
    fine = cv2.GaussianBlur(green, (0, 0), 1.2) - cv2.GaussianBlur(green, (0, 0), 2.5)
    return float(np.percentile(np.abs(fine), 98))


class _Video(Camera):
    def _frame(self) -> Array:
        """The next frame, in BGR order."""
        raise NotImplementedError

    def _flush(self) -> None:
        """Drop frames that were exposed before now."""

    def capture(self, eye: Eye) -> bytes:
        self._flush()
        sharpest = max((self._frame() for _ in range(BURST)), key=_detail)
        return cv2.imencode(".png", sharpest, [cv2.IMWRITE_PNG_COMPRESSION, 1])[1].tobytes()

    def preview(self) -> Rgb | None:
        self._flush()
        return cv2.cvtColor(self._frame(), cv2.COLOR_BGR2RGB)


class UsbVideo(_Video):
    source, status = "usb-video", "USB video"

    def __init__(self, device: str) -> None:
        self._device = int(device) if device.isdecimal() else device
        self._video = cv2.VideoCapture()

    def _flush(self) -> None:
        if not self._video.isOpened() and self._video.open(self._device):
            self._video.set(cv2.CAP_PROP_FRAME_WIDTH, _LARGEST_PX)
            self._video.set(cv2.CAP_PROP_FRAME_HEIGHT, _LARGEST_PX)
        for _ in range(_STALE_FRAMES):
            self._video.grab()

    def _frame(self) -> Array:
        taken, frame = self._video.read()
        if not taken:
            self.close()  # so that plugging it in again is enough
            raise CameraError("The USB camera gives no picture. Check its cable.")
        return frame

    def close(self) -> None:
        self._video.release()


class PiCamera(_Video):
    """Exposure and white balance are locked: haemoglobin is read from the camera's own colours."""

    source, status = "pi-camera", "Pi camera"

    def __init__(self, exposure_us: int, gain: float, colour_gains: tuple[float, float]) -> None:
        self._camera: Any = None
        self._controls = {
            "AeEnable": False,
            "AwbEnable": False,
            "ExposureTime": exposure_us,
            "AnalogueGain": gain,
            "ColourGains": colour_gains,
        }

    def _frame(self) -> Array:
        try:
            if self._camera is None:
                self._camera = importlib.import_module("picamera2").Picamera2()
                # A change of mode resets controls, so they belong to the configuration.
                still = self._camera.create_still_configuration(
                    main={"format": "RGB888"},  # its name for B, G, R
                    controls=self._controls,
                )
                self._camera.configure(still)
                self._camera.start()
            with self._camera.captured_request(flush=True) as request:
                frame: Array = request.make_array("main")
        except ImportError as error:
            raise CameraError("picamera2 is not installed. Choose another camera.") from error
        except (RuntimeError, IndexError, OSError) as error:
            self.close()
            raise CameraError("The Pi camera gives no picture. Check its ribbon.") from error
        return frame

    def close(self) -> None:
        if self._camera is not None:
            self._camera.close()
        self._camera = None
