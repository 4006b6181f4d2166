"""Nothing unusable reads as healthy, and each says what to do."""

import struct
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pytest
from conftest import saved
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter
from skimage import data

from firmware_app.domain.errors import PhotoError
from firmware_app.photo.field import find_field, whole_view
from firmware_app.photo.reader import MAX_MEGABYTES, decode, read_photo
from firmware_app.screening.examine import Examiner, Refused


def claiming_size(side):
    content = bytearray(saved(Image.new("RGB", (8, 8))))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def covered(picture, box, colour):
    picture = picture.copy()
    picture.paste(colour, [round(share * picture.width) for share in box])
    return picture


def orange_disc(with_spot):
    picture = Image.new("RGB", (1200, 1000))
    ImageDraw.Draw(picture).ellipse((120, 20, 1080, 980), (210, 95, 35))
    if with_spot:
        ImageDraw.Draw(picture).ellipse((800, 420, 950, 570), (255, 220, 140))
    return picture.filter(ImageFilter.GaussianBlur(3))


REFUSED = {
    "empty": (lambda p: b"", "empty"),
    "text": (lambda p: b"name,age\n", "not a JPEG"),
    "cut jpeg": (lambda p: saved(p, "JPEG")[:-9000], "cut short"),
    "cut, with end marker": (lambda p: saved(p, "JPEG")[:-9000] + b"\xff\xd9", "cut short"),
    "cut progressive": (lambda p: saved(p, "JPEG", progressive=True)[:-9000], "cut short"),
    "cut png": (lambda p: saved(p)[:-90000], "cut short"),
    "cut bmp": (lambda p: saved(p, "BMP")[:-90000], "cut short"),
    "grey": (lambda p: saved(p.convert("L"), "JPEG"), "grey"),
    "grey as colour": (lambda p: saved(p.convert("L").convert("RGB"), "JPEG"), "grey"),
    "16-bit grey": (
        lambda p: saved(Image.fromarray(np.asarray(p)[..., 1] * np.uint16(257))),
        "grey",
    ),
    "red-free": (lambda p: saved(np.asarray(p) * (0, 1, 0.5)), "red-free"),
    "red alone": (lambda p: saved(np.asarray(p) * (1, 0, 0)), "colour mode"),
    "tinted grey": (lambda p: saved(np.asarray(p)[..., 1:2] * (0.7, 1.2, 0.7)), "red-free"),
    "thumbnail": (lambda p: saved(p.resize((96, 96))), "thumbnail"),
    "100 megapixels": (lambda p: claiming_size(10_000), "over 80 megapixels"),
    "3,600 megapixels": (lambda p: claiming_size(60_000), "over 80 megapixels"),
}
RETAKEN = {
    "black": (lambda p: np.zeros((900, 1200, 3)), "too dark"),
    "nearly black": (lambda p: np.asarray(p) * 0.04, "too dark"),
    "white": (lambda p: np.full((900, 1200, 3), 255), "washed out"),
    "veiled": (lambda p: np.asarray(p) * 0.2 + 200, "washed out"),
    "overexposed": (lambda p: np.asarray(p) * 4.5, "washed out"),
    "blurred": (lambda p: p.filter(ImageFilter.GaussianBlur(9)), "blurred"),
    "soft": (lambda p: p.filter(ImageFilter.GaussianBlur(7)), "blurred"),
    "very blurred": (lambda p: p.filter(ImageFilter.GaussianBlur(30)), "blurred"),
    "shaken": (lambda p: cv2.blur(np.asarray(p), (61, 5)), "blurred"),
    "top covered": (lambda p: covered(p, (0, 0, 1, 0.5), (0, 0, 0)), "partly covered"),
    "bottom covered": (lambda p: covered(p, (0, 0.55, 1, 1), (190, 130, 100)), "partly covered"),
    "side covered": (lambda p: covered(p, (0.56, 0, 1, 1), (0, 0, 0)), "partly covered"),
    "top third covered": (lambda p: covered(p, (0, 0, 1, 0.38), (0, 0, 0)), "partly covered"),
    "fovea blacked out": (
        lambda p: covered(p, (0.46, 0.45, 0.54, 0.54), (0, 0, 0)),
        "partly covered",
    ),
    "fovea whited out": (
        lambda p: covered(p, (0.46, 0.45, 0.54, 0.54), (255,) * 3),
        "partly covered",
    ),
    "a slit": (lambda p: p.crop((0, 450, 1411, 950)), "macula out of frame"),
    "temporal side cut off": (lambda p: p.crop((0, 0, 875, 1411)), "macula out of frame"),
    "disc cut off": (lambda p: p.crop((340, 0, 1411, 1411)), "disc out of frame"),
    "disc cut in half": (lambda p: p.crop((225, 0, 1411, 1411)), "disc out of frame"),
    "small": (lambda p: p.resize((200, 200)), "too small"),
    "face": (lambda p: data.astronaut(), "not a retina"),
    "coffee": (lambda p: data.coffee(), "not a retina"),
    "wall": (
        lambda p: np.random.default_rng(0).normal((170, 120, 80), 6, (900, 1200, 3)),
        "not a retina",
    ),
    "orange disc": (lambda p: orange_disc(False), "not a retina"),
    "orange disc with a spot": (lambda p: orange_disc(True), "not a retina"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_is_refused_with_its_cause(form, retina, report_on):
    make, cause = REFUSED[form]
    found = report_on(make(retina))
    assert found["status"] == "refused"
    assert cause in found["error"]


@pytest.mark.parametrize("form", RETAKEN)
def test_asks_for_a_retake_with_advice(form, retina, report_on):
    make, cause = RETAKEN[form]
    found = report_on(make(retina))
    assert found["decision"] == "retake"
    assert any(advice.startswith(f"{cause}:") for advice in found["quality"]["advice"])
    assert found["dr"] is None or found["glaucoma"] is None


def test_a_blurred_crop_of_the_disc_vouches_for_nothing(retina, report_on):
    found = report_on(retina.filter(ImageFilter.GaussianBlur(8)).crop((25, 440, 425, 840)))
    assert (found["quality"]["disc_gradable"], found["glaucoma"]) == (False, None)


def test_a_jpeg_whose_end_was_never_written_is_not_routine(retina, report_on):
    content = saved(retina, "JPEG", quality=92)
    half = len(content) // 2
    for damaged in (content[:half] + b"\xff\xd9", content[:half] + bytes(half)):
        assert report_on(damaged).get("decision") in (None, "retake")


def test_plain_disease_in_a_poor_photograph_still_refers(shared, report_on):
    severe = Image.open(shared / "idrid-lesions/photos/IDRiD_17.jpg").reduce(2)
    severe.paste((0, 0, 0), (0, 0, severe.width, severe.height // 2))
    found = report_on(severe)
    assert not found["quality"]["dr_gradable"]
    assert found["decision"] in ("refer", "urgent")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(PhotoError, match="over 500 MB"):
        read_photo(tmp_path / "huge.tif")


@pytest.mark.parametrize("name", ["survey", "disc", "glaucoma", "lesions", "grader"])
@pytest.mark.parametrize("fault", ["nan", "crash"])
def test_a_failing_network_never_ends_in_routine(name, fault, examiner, eyes):
    sound = getattr(examiner.bundle.networks, name)

    def failing(picture):
        return sound(picture) * np.nan if fault == "nan" else 1 / 0

    networks = replace(examiner.bundle.networks, **{name: failing})
    result = Examiner(replace(examiner.bundle, networks=networks), examiner.policy).examine(eyes[0])
    assert isinstance(result, Refused)
    assert "analysis failed" in result.error


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "WEBP"]), st.data())
def test_damaged_bytes_decode_or_are_refused(retina, format, data):
    content = bytearray(saved(retina.reduce(8), format))
    for _ in range(data.draw(st.integers(1, 4))):
        content[data.draw(st.integers(0, 200))] = data.draw(st.integers(0, 255))
    try:
        rgb = decode(bytes(content)).rgb
    except PhotoError:
        return
    assert (rgb.dtype, rgb.shape[2]) == (np.uint8, 3)


@given(st.integers(128, 900), st.integers(128, 900), st.integers(0, 2**32), st.integers(1, 12))
def test_any_picture_has_a_field(height, width, seed, cells):
    blocks = (
        np.random.default_rng(seed).choice([0, 0, 120, 255], (cells, cells, 3)).astype(np.uint8)
    )
    rgb = cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)
    assert whole_view(rgb, find_field(rgb), 64).mask.any()
