"""Photographs to time, at any size."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from firmware_app import sample
from firmware_app.analysis.known_answers import with_lesions
from firmware_app.photo.reader import read_bytes, read_photo

_GRAIN = 4


def sources(own: list[Path]) -> dict[str, Image.Image]:
    """Without photographs of one's own: the sample, and the sample with simulated lesions."""
    for path in own:
        read_photo(path)
    if own:
        return {path.name: Image.open(io.BytesIO(read_bytes(path))).convert("RGB") for path in own}
    healthy = read_photo(sample.PHOTOGRAPH)
    return {
        "sparse": Image.fromarray(healthy.rgb),
        "lesions": Image.fromarray(with_lesions(healthy).rgb),
    }


def jpeg(source: Image.Image, megapixels: float) -> bytes:
    """Enlarging leaves no grain, and a camera's file is mostly that, so it is put back."""
    zoom = (megapixels * 10**6 / (source.width * source.height)) ** 0.5
    picture = source.resize((round(source.width * zoom), round(source.height * zoom)))
    if zoom > 1:
        grain = np.random.default_rng(0).integers(
            2 * _GRAIN, size=picture.size[::-1], dtype=np.uint8
        )
        picture = ImageChops.add(picture, Image.fromarray(grain).convert("RGB"), offset=-_GRAIN)
    picture.save(content := io.BytesIO(), "JPEG", quality=92)
    return content.getvalue()


def fill(folder: Path, content: bytes, names: list[str]) -> None:
    """Each file differs after its end, so that none is taken for another."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content + name.encode())
