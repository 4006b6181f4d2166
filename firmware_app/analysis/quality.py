"""Judge the macula and the disc apart, and say what would put each right."""

import cv2
import numpy as np

from firmware_app.analysis.optic_disc import OpticDisc
from firmware_app.analysis.survey import Survey
from firmware_app.domain.findings import Quality
from firmware_app.photo.field import Field, View
from firmware_app.photo.pixels import Array

NOT_A_RETINA = "not a retina: check the file, or aim through the pupil and refocus"
TOO_SMALL = "too small: use the camera's full-size file, not a thumbnail"
TOO_DARK = "too dark: raise the flash, and dim the room so that the pupil widens"
WASHED_OUT = "washed out: lower the flash, and keep daylight off the eye"
BLURRED = "blurred: clean the lens, refocus and hold the camera still"
COVERED = "partly covered: lift the eyelid, and centre the camera on the pupil"
SHADOW = "shadow on the macula: let the pupil widen in the dark for two minutes"
NO_MACULA = "macula out of frame: ask the person to look straight at the fixation light"
NO_DISC = "disc out of frame: ask the person to look a little towards their nose"
UNCLEAR_MACULA = "macula unclear: refocus on the macula and take another"
UNCLEAR_DISC = "disc unclear: refocus on the disc and take another"

# Set on training and validation photographs. The survey network's doubt starts long before a
# photograph is useless, so these are low; it judges blur poorly, so sharpness is measured too.
_CLEAR = 0.05
_CLEAR_DISC = 0.35
_SHARP_MACULA = 2.15  # a blur of about 4 px in a 1,024 px field, which erases microaneurysms
_SHARP_DISC = 1.8
_LIT = 35  # the grey level below which a picture's grain passes for lesions
_CLEAR_SHARE_OF_FIELD = 0.62  # a half-covered field must fail
_MACULA_RADIUS_DISCS = 2.0  # out to the vessel arcades
_CLEAR_SHARE_OF_MACULA = 0.82
_SMALLEST_AREA_DISCS = 14.0  # square disc diameters; a 45-degree field has about 30
_SMALLEST_FIELD_PX = 360
_SMALLEST_DISC_PX = 44
_SURE_OF_OUTLINE = 0.88


def is_retina(seen: Survey) -> bool:
    return seen.retina > 0.6


def shows_enough_retina(seen: Survey) -> bool:
    """Whether the field is wide enough to look for lesions in, unlike a crop of the disc."""
    area = seen.in_field.sum() * (seen.cells.step / seen.scale_px) ** 2
    return bool(area >= _SMALLEST_AREA_DISCS)


def is_lit(view: View) -> bool:
    return max(cv2.mean(view.rgb, view.mask.view(np.uint8))) >= _LIT


def judge(
    view: View, field: Field, seen: Survey, disc: OpticDisc | None, sharpness: float
) -> Quality:
    if not is_retina(seen):
        return Quality(False, False, (_exposure(view.rgb[view.mask]) or NOT_A_RETINA,), 0.0)
    clarity = seen.clarity(disc.centre_px, disc.diameter_px / 2) if disc else 0.0
    macula_fault = _macula_fault(view, field, seen)
    disc_fault = _disc_fault(view, seen, disc, clarity)
    if sharpness < _SHARP_MACULA:
        cause = macula_fault if macula_fault in (TOO_SMALL, NOT_A_RETINA) else None
        cause = cause or _exposure(view.rgb[view.mask]) or BLURRED
        macula_fault = cause if shows_enough_retina(seen) else macula_fault
        if sharpness < _SHARP_DISC:
            disc_fault, clarity = cause, 0.0
    return Quality(
        dr_gradable=macula_fault is None,
        disc_gradable=disc_fault is None,
        advice=tuple(dict.fromkeys(fault for fault in (macula_fault, disc_fault) if fault)),
        disc_clarity=round(clarity * disc.confidence, 3) if disc else 0.0,
    )


def is_whole(disc: OpticDisc) -> bool:
    """Whether the disc is all in the picture, large enough, and cleanly outlined."""
    return (
        disc.share_in_field > 0.9
        and disc.confidence > _SURE_OF_OUTLINE
        and disc.diameter_px >= _SMALLEST_DISC_PX
    )


def _macula_fault(view: View, field: Field, seen: Survey) -> str | None:
    narrow = not shows_enough_retina(seen)
    if field.diameter_px < _SMALLEST_FIELD_PX and not narrow:
        return TOO_SMALL
    clear_share = (seen.clear > _CLEAR).sum() * seen.cells.step**2 / field.unobstructed_px2
    if clear_share < _CLEAR_SHARE_OF_FIELD:
        return _field_fault(view, seen)
    fovea = seen.expected_fovea if seen.fovea is None else seen.fovea
    if narrow or fovea is None:
        return NO_MACULA
    around = seen.cells_within(fovea, _MACULA_RADIUS_DISCS * seen.scale_px)
    needed = _CLEAR_SHARE_OF_MACULA * np.pi * (_MACULA_RADIUS_DISCS * seen.scale_px) ** 2
    if (around & seen.in_field).sum() * seen.cells.step**2 < needed:
        obstructed = seen.in_field.sum() * seen.cells.step**2 < 0.85 * field.unobstructed_px2
        return COVERED if obstructed else NO_MACULA
    centre = _pixels(view, fovea, seen.scale_px / 4)
    if not len(centre) or np.mean((centre.max(axis=1) < 6) | (centre.min(axis=1) > 245)) > 0.5:
        return COVERED  # no retina is pure black or white
    if seen.fovea is None or seen.clarity(fovea, seen.scale_px) < _CLEAR:
        macula = _pixels(view, fovea, seen.scale_px)
        shaded = macula[:, 0].mean() < 0.7 * np.percentile(view.rgb[view.mask][:, 0], 75)
        return SHADOW if shaded else _exposure(macula) or UNCLEAR_MACULA
    if (around & (seen.clear > _CLEAR)).sum() * seen.cells.step**2 < needed:
        return COVERED
    return None


def _disc_fault(view: View, seen: Survey, disc: OpticDisc | None, clarity: float) -> str | None:
    if disc and disc.diameter_px < _SMALLEST_DISC_PX:
        return TOO_SMALL
    if disc and clarity >= _CLEAR_DISC and is_whole(disc):
        return None
    if (seen.clear > _CLEAR).sum() < _CLEAR_SHARE_OF_FIELD * seen.in_field.sum():
        return _field_fault(view, seen)
    if disc is None or disc.share_in_field <= 0.9:
        return NO_DISC
    return _exposure(_pixels(view, disc.centre_px, disc.diameter_px / 2)) or UNCLEAR_DISC


def _field_fault(view: View, seen: Survey) -> str:
    if (seen.clear > 0.5).sum() > 0.25 * seen.in_field.sum():
        return COVERED
    featureless = max(seen.confidence) < 0.5
    return _exposure(view.rgb[view.mask]) or (NOT_A_RETINA if featureless else BLURRED)


def _exposure(pixels: Array) -> str | None:
    """Only names the cause of a failure; the survey network decides that there is one."""
    red, green, blue = np.median(pixels, axis=0) if len(pixels) else (0, 0, 0)
    if max(red, green, blue) < 50:
        return TOO_DARK
    if green > 190 or (green > 130 and blue > 0.7 * red):
        return WASHED_OUT
    return None


def _pixels(view: View, centre: Array, radius_px: float) -> Array:
    x, y = view.window.from_source(centre).round().astype(int).tolist()
    circle = np.zeros(view.mask.shape, np.uint8)
    cv2.circle(circle, (x, y), round(radius_px / view.window.step), 1, -1)
    pixels: Array = view.rgb[circle.view(bool) & view.mask]
    return pixels
