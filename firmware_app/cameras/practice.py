"""A pretend camera that shows the sample photograph."""

import io
import uuid

from PIL import Image, ImageFilter

from firmware_app import sample
from firmware_app.cameras.camera import Camera
from firmware_app.domain.findings import Eye

_BLURRED_EVERY = 5


class PracticeCamera(Camera):
    """Every fifth photograph is blurred, to practise retakes."""

    source, status = "practice", "practice camera"

    def __init__(self) -> None:
        self._taken = 0

    def capture(self, eye: Eye) -> bytes:
        self._taken += 1
        picture: Image.Image = Image.open(sample.PHOTOGRAPH)
        if eye is Eye.RIGHT:
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        if self._taken % _BLURRED_EVERY == 0:
            picture = picture.filter(ImageFilter.GaussianBlur(12))
        content = io.BytesIO()
        picture.save(content, "JPEG", quality=95, comment=f"practice {uuid.uuid4()}")
        return content.getvalue()
