"""A picture of what was measured: the field with its lesions, the disc, and its Hb map."""

from dataclasses import replace

import cv2
import numpy as np

from firmware_app.analysis.contrast import brightened
from firmware_app.analysis.haemoglobin import RINGS, WEDGES, Haemoglobin
from firmware_app.analysis.optic_disc import RAYS, OpticDisc, Outline
from firmware_app.analysis.pipeline import Analysis
from firmware_app.domain.findings import Lesion
from firmware_app.photo.field import VIEW_PX
from firmware_app.photo.pixels import Array, Rgb
from firmware_app.photo.window import Window, resized

_Colour = tuple[int, int, int]
_PANEL_PX = 384
_HB_RANGE = (20, 110)
_WHITE, _DISC, _CUP = (255, 255, 255), (0, 255, 0), (60, 140, 255)
_LESIONS = {
    Lesion.MICROANEURYSM: (0, 255, 255),
    Lesion.HAEMORRHAGE: (255, 80, 255),
    Lesion.EXUDATE: (40, 80, 255),
    Lesion.COTTON_WOOL: _WHITE,
}


def overlay_png(analysis: Analysis, headline: str) -> bytes:
    return cv2.imencode(".png", _overlay(analysis, headline)[..., ::-1])[1].tobytes()


def overlay_jpeg(analysis: Analysis, headline: str = "") -> bytes:
    """Smaller, for screens, slips and reports. Its left square is the field."""
    small = cv2.resize(_overlay(analysis, headline), None, None, 0.625, 0.625, cv2.INTER_AREA)
    return cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _overlay(analysis: Analysis, headline: str) -> Rgb:
    measured, findings = analysis.measured, analysis.findings
    disc = measured.disc if findings.disc else None
    side = np.zeros((VIEW_PX, _PANEL_PX, 3), np.uint8)
    if disc:
        side[:_PANEL_PX] = _disc_panel(disc)
    if disc and measured.haemoglobin:
        side[_PANEL_PX : 2 * _PANEL_PX] = _haemoglobin_panel(disc, measured.haemoglobin)
    else:
        _write(side, "Haemoglobin not measured", 12, _PANEL_PX + 30)
    notes = [(headline, _WHITE), ("Disc not found", _WHITE)]
    if disc:
        ratio = f", ratio {findings.glaucoma.vcdr:.2f}" if findings.glaucoma else ""
        notes[1:] = [("Disc", _DISC), (f"Cup{ratio}", _CUP)]
    if findings.lesions and measured.lesions:
        for kind, spots in measured.lesions.spots.items():
            name = kind.value.replace("_", " ").capitalize()
            notes.append((f"{name}: {len(spots.sure_areas)}", _LESIONS[kind]))
    else:
        notes.append(("Lesions not graded", _WHITE))
    for row, (text, colour) in enumerate(notes):
        _write(side, text, 12, 2 * _PANEL_PX + 36 + 32 * row, colour)
    return np.hstack([_field_panel(analysis, disc), side])


def _field_panel(analysis: Analysis, disc: OpticDisc | None) -> Rgb:
    measured = analysis.measured
    view = measured.lesions.view if measured.lesions else measured.view
    panel = brightened(view.rgb, view.mask)
    if analysis.findings.lesions and measured.lesions:
        for kind in Lesion:
            # Drawn a little outside each lesion, to leave it in sight.
            around = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
            grown = cv2.dilate(measured.lesions.sure_mask(kind).view(np.uint8), around)
            contours, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            cv2.drawContours(panel, contours, -1, _LESIONS[kind], 1, cv2.LINE_AA)
    if disc:
        _outlines(panel, disc, view.window)
    if analysis.findings.fovea and measured.seen.fovea is not None:
        x, y = view.window.from_source(measured.seen.fovea).round().astype(int).tolist()
        cv2.drawMarker(panel, (x, y), _WHITE, cv2.MARKER_CROSS, 14)
        cv2.circle(
            panel, (x, y), round(measured.seen.scale_px / view.window.step), _WHITE, 1, cv2.LINE_AA
        )
    return panel


def _disc_panel(disc: OpticDisc) -> Rgb:
    panel = resized(brightened(disc.view.rgb, disc.view.mask), _PANEL_PX)
    _outlines(panel, disc, replace(disc.view.window, size=_PANEL_PX))
    return panel


def _haemoglobin_panel(disc: OpticDisc, haemoglobin: Haemoglobin) -> Rgb:
    low, high = _HB_RANGE
    colours = _coloured((np.nan_to_num(haemoglobin.map) - low) / (high - low))
    colours[~haemoglobin.measured] = (90, 90, 90)
    colours[np.isnan(haemoglobin.map)] = 0
    zoom = 3
    panel: Rgb = cv2.resize(colours, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    outline = Outline((disc.outline.centre + 0.5) * zoom, disc.outline.radii * zoom)
    for ring in range(1, RINGS + 1):
        _curve(panel, Outline(outline.centre, outline.radii * ring / RINGS).points, _WHITE, 1)
    for wedge in range(WEDGES):
        between = (wedge + 0.5) * RAYS / WEDGES
        edge = (outline.points[int(between)] + outline.points[int(between + 0.5)]) / 2
        _curve(panel, np.array([outline.centre, edge]), _WHITE, 1)
    panel = Window.around(outline.centre[0], outline.centre[1], _PANEL_PX, _PANEL_PX).cut(panel)
    panel[-14:-4, 60:-70] = _coloured(np.linspace(0, 1, _PANEL_PX - 130)[None])
    _write(panel, f"Hb {haemoglobin.total:.0f}%", 6, 22)
    _write(panel, f"{low}%", 6, _PANEL_PX - 3)
    _write(panel, f"{high}%", _PANEL_PX - 62, _PANEL_PX - 3)
    return panel


def _coloured(shares: Array) -> Rgb:
    levels = (255 * shares.clip(0, 1)).astype(np.uint8)
    colours: Rgb = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)
    return colours


def _outlines(panel: Rgb, disc: OpticDisc, window: Window) -> None:
    for outline, colour in ((disc.outline, _DISC), (disc.cup, _CUP)):
        if outline:
            _curve(panel, window.from_source(disc.view.window.to_source(outline.points)), colour, 2)


def _curve(panel: Rgb, points: Array, colour: _Colour, width: int) -> None:
    cv2.polylines(panel, [(points * 16).astype(np.int32)], True, colour, width, cv2.LINE_AA, 4)


def _write(panel: Rgb, text: str, x: int, y: int, colour: _Colour = _WHITE) -> None:
    cv2.putText(panel, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.65, colour, 1, cv2.LINE_AA)
