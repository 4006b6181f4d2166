"""However a photograph was saved or framed, it gives the clean file's result."""

import math

import cv2
import numpy as np
import pytest
from conftest import saved
from PIL import Image, ImageDraw, ImageOps

from firmware_app.evaluation.labels import read_labels
from firmware_app.photo.field import find_field
from firmware_app.photo.reader import decode
from firmware_app.referral.policy import load_policy


def with_exif(picture, orientation, turn, format="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(
        picture.transpose(turn), format, exif=exif, **{"quality": 95} if format == "JPEG" else {}
    )


def sixteen_bit(picture):
    return cv2.imencode(".tif", np.asarray(picture)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


def with_surround(picture, colour):
    rgb = np.array(picture.convert("RGBA"))
    field = find_field(np.asarray(picture))
    rows, columns = np.indices(rgb.shape[:2])
    rgb[np.hypot(columns - field.x, rows - field.y) > field.diameter_px / 2 - 3] = colour
    return Image.fromarray(rgb)


def captioned(picture):
    picture = picture.copy()
    size = picture.height // 36
    ImageDraw.Draw(picture).text((8, 8), "ID 004512  OS\n2026-06-02", "white", font_size=size)
    return picture


def cut_top_and_bottom(picture):
    field = find_field(np.asarray(picture))
    top, bottom = (round(field.y + side * 0.37 * field.diameter_px) for side in (-1, 1))
    return picture.crop((0, top, picture.width, bottom))


def widened(picture, width):
    return picture.resize(
        (width, width * picture.height // picture.width), Image.Resampling.LANCZOS
    )


TURN = Image.Transpose
SAME_PIXELS = {
    "progressive": lambda p: saved(p, "JPEG", quality=95, progressive=True),
    "exif 3": lambda p: with_exif(p, 3, TURN.ROTATE_180),
    "exif 6": lambda p: with_exif(p, 6, TURN.ROTATE_90),
    "exif 8": lambda p: with_exif(p, 8, TURN.ROTATE_270),
    "exif mirrored": lambda p: with_exif(p, 2, TURN.FLIP_LEFT_RIGHT),
    "exif in tiff": lambda p: with_exif(p, 6, TURN.ROTATE_90, "TIFF"),
    "multi-picture": lambda p: saved(
        p, "MPO", save_all=True, append_images=[p.reduce(8)], quality=95
    ),
    "cmyk": lambda p: saved(p.convert("CMYK"), "JPEG", quality=95),
    "alpha": lambda p: saved(p.convert("RGBA")),
    "transparent surround": lambda p: saved(with_surround(p, (0, 200, 90, 0))),
    "16-bit tiff": sixteen_bit,
    "bmp": lambda p: saved(p, "BMP"),
    "webp": lambda p: saved(p, "WEBP", quality=95),
    "white border": lambda p: saved(with_surround(p, (255, 255, 255, 255))),
    "caption": lambda p: saved(captioned(p)),
    "dim": lambda p: saved(np.asarray(p) * 0.4),
    "very red": lambda p: saved(np.asarray(p) * (1.05, 0.6, 0.4)),
}
REFRAMED = {
    "500 px": lambda p: saved(widened(p, 500), "JPEG", quality=92),
    "5000 px": lambda p: saved(widened(p, 5000), "JPEG", quality=92),
    "wide black border": lambda p: saved(ImageOps.expand(p, (500, 120))),
    "white margin": lambda p: saved(ImageOps.expand(p, 90, "white")),
    "cut at top and bottom": lambda p: saved(cut_top_and_bottom(p)),
}


@pytest.fixture(params=["healthy", "diseased"])
def photograph(request, retina):
    if request.param == "healthy":
        return retina
    labels = read_labels(request.getfixturevalue("shared") / "idrid-grades/labels.csv", "val")
    return Image.open(next(case.photo for case in labels.cases if case.values["dr_grade"] == 3))


@pytest.mark.parametrize("form", [*SAME_PIXELS, *REFRAMED])
def test_gives_the_clean_files_result(form, photograph, report_on):
    clean = report_on(photograph)
    found = report_on((SAME_PIXELS | REFRAMED)[form](photograph), "Ojo 眼.v2.JPG")
    assert found["quality"]["advice"] == ()
    assert (found["eye"], found["dr"]["refer"]) == (clean["eye"], clean["dr"]["refer"])
    assert found["glaucoma"]["refer"] == clean["glaucoma"]["refer"]
    assert found["glaucoma"]["vcdr"] == pytest.approx(clean["glaucoma"]["vcdr"], abs=0.08)
    if form in SAME_PIXELS:
        severe = clean["dr"]["severe_score"]
        assert found["dr"]["severe_score"] == pytest.approx(severe, abs=0.15)
        on_the_line = abs(severe - load_policy().thresholds.severe_dr_score) < 0.05
        assert found["decision"] == clean["decision"] or on_the_line
        for part, within_px in (("disc", 6), ("fovea", 20)):
            here, there = ([report[part][axis] for axis in "xy"] for report in (found, clean))
            assert math.dist(here, there) < within_px


def test_the_sample_is_a_healthy_left_eye(retina, report_on):
    found = report_on(retina)
    assert (found["decision"], found["eye"], found["dr"]["grade"]) == ("routine", "left", 0)
    assert math.dist((found["disc"]["x"], found["disc"]["y"]), (225, 640)) < 25
    assert math.dist((found["fovea"]["x"], found["fovea"]["y"]), (705, 700)) < 40


def test_a_mistyped_exif_tag_does_not_stop_the_rotation(retina, report_on):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "Optomed"})
    text_as_resolution = exif.tobytes().replace(b"\x01\x0f\x00\x02", b"\x01\x1a\x00\x02")
    assert text_as_resolution != exif.tobytes()
    found = report_on(retina.transpose(TURN.ROTATE_90), format="JPEG", exif=text_as_resolution)
    assert (found["decision"], found["eye"]) == ("routine", "left")


def test_a_mirrored_left_eye_is_a_right_eye(retina, report_on):
    assert report_on(ImageOps.mirror(retina))["eye"] == "right"


def test_coordinates_are_the_files_own_at_50_megapixels(retina, report_on):
    small, large = report_on(retina), report_on(retina.resize((7055, 7055)), format="JPEG")
    assert large["decision"] == "routine"
    assert large["disc"]["x"] == pytest.approx(5 * small["disc"]["x"], abs=25)
    assert large["disc"]["y"] == pytest.approx(5 * small["disc"]["y"], abs=25)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_a_large_turned_picture_is_upright_at_reduced_size(format):
    picture = Image.new("RGB", (3600, 2500), (200, 90, 40))
    picture.paste((0, 0, 255), (0, 0, 400, 400))
    photo = decode(with_exif(picture, 6, TURN.ROTATE_90, format))
    assert (photo.file_shape, photo.reduction, photo.rgb.shape) == (
        (2500, 3600),
        2,
        (1250, 1800, 3),
    )
    assert photo.rgb[50, 50, 2] > 240


def test_a_photograph_without_any_border_is_graded(retina, report_on):
    found = report_on(retina.crop((95, 370, 1315, 1030)))
    assert (found["decision"], found["eye"]) == ("routine", "left")


@pytest.mark.parametrize("half_side", [140, 200, 300])
def test_a_crop_of_the_disc_gets_glaucoma_but_no_dr(half_side, retina, report_on):
    whole = report_on(retina)
    x, y = (round(whole["disc"][axis]) for axis in "xy")
    found = report_on(
        retina.crop((max(0, x - half_side), y - half_side, x + half_side, y + half_side))
    )
    assert found["glaucoma"]["vcdr"] == pytest.approx(whole["glaucoma"]["vcdr"], abs=0.1)
    assert (found["dr"], found["lesions"], found["decision"]) == (None, None, "retake")
    assert [advice.partition(":")[0] for advice in found["quality"]["advice"]] == [
        "macula out of frame"
    ]


def test_clipped_red_costs_the_haemoglobin_but_not_the_grading(retina, report_on):
    found = report_on(np.asarray(retina) * (1.4, 1, 1))
    assert (found["laguna"], found["decision"]) == (None, "routine")
    assert found["glaucoma"]["vcdr"] > 0
