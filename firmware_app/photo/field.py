"""Find the field of view: the part of the picture that the camera's optics filled."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from firmware_app.photo.pixels import Array, Mask, Rgb
from firmware_app.photo.window import Window, resized

VIEW_PX = 1024
_SKETCH_PX = 400
_ENDS = (slice(0, 6), slice(-6, None))
_RIM_TOLERANCE_PX = 1.5
_EDGE_MARGIN_PX = 2.0  # in the sketch; a field's last pixels are smeared into the surround


@dataclass(frozen=True)
class Field:
    """The field's enclosing square and convex outline, in pixels of the decoded photograph."""

    x: float
    y: float
    diameter_px: float
    outline: Array
    is_round: bool
    unobstructed_px2: float
    """The area that the field would have if nothing covered it: its circle, within the frame."""

    def mask(self, window: Window) -> Mask:
        canvas = np.zeros((window.size, window.size), np.uint8)
        cv2.fillConvexPoly(canvas, window.from_source(self.outline).round().astype(np.int32), 1)
        return canvas.view(bool)


@dataclass(frozen=True)
class View:
    """A window's pixels, black outside the field."""

    rgb: Rgb
    mask: Mask
    window: Window

    def reduced(self, size: int) -> "View":
        mask = cv2.resize(self.mask.view(np.uint8), (size, size), interpolation=cv2.INTER_NEAREST)
        return View(resized(self.rgb, size), mask.view(bool), replace(self.window, size=size))


def view_through(rgb: Rgb, field: Field, window: Window) -> View:
    mask = field.mask(window)
    return View(cv2.copyTo(window.cut(rgb), mask.view(np.uint8)), mask, window)


def whole_view(rgb: Rgb, field: Field, size: int = VIEW_PX) -> View:
    return view_through(rgb, field, Window.around(field.x, field.y, field.diameter_px, size))


def find_field(rgb: Rgb) -> Field:
    """A circle, perhaps cut by the frame; failing that, all that is not border."""
    height, width = rgb.shape[:2]
    stride = max(1, max(height, width) // (2 * _SKETCH_PX))
    step = max(height, width) / _SKETCH_PX
    size = (max(8, round(width / step)), max(8, round(height / step)))
    sketch = cv2.resize(rgb[::stride, ::stride], size, interpolation=cv2.INTER_AREA)
    edge = _edge_of_lit_area(sketch)
    circle = _rim(edge, size)
    hull = cv2.convexHull(edge.astype(np.float32))[:, 0].astype(np.float64)
    if circle is None:
        low, high = edge.min(axis=0), edge.max(axis=0)
        centre, radius = (low + high) / 2, float((high - low).max() + 1) / 2
        area = float(size[0] * size[1])
    else:
        centre, radius = circle
        hull = _within_circle(hull, centre, radius - _EDGE_MARGIN_PX)
        area = cv2.contourArea(_within_circle(_frame(*size), centre, radius).astype(np.float32))
    scale = np.array([width / size[0], height / size[1]])
    x, y = (centre + 0.5) * scale - 0.5
    outline = (hull + 0.5) * scale - 0.5
    return Field(float(x), float(y), 2 * radius * step, outline, circle is not None, area * step**2)


def _edge_of_lit_area(sketch: Rgb) -> Array:
    """Boundary points of the largest area unlike the surround. Captions are too thin to count."""
    height, width = sketch.shape[:2]
    corners = [np.median(sketch[y, x], axis=(0, 1)) for y in _ENDS for x in _ENDS]
    surrounds = {(0.0, 0.0, 0.0)} | {tuple(c) for c in corners if np.ptp(c) < 14}
    unlike = np.full((height, width), 255, np.uint8)
    for colour in surrounds:
        red, green, blue = cv2.split(cv2.absdiff(sketch, np.full_like(sketch, colour)))
        unlike = np.minimum(unlike, np.maximum(np.maximum(red, green), blue))
    lit = unlike > np.clip(0.14 * np.percentile(unlike[::4, ::4], 90), 4, 36)
    solid = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < 0.02 * height * width:
        return _frame(width, height)
    return largest[:, 0].astype(np.float64)


def _frame(width: int, height: int) -> Array:
    return np.array([[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]], float)


def _rim(edge: Array, size: tuple[int, int]) -> tuple[Array, float] | None:
    """The circle that most of the edge lies on, by seeded RANSAC, if it holds the lit area."""
    free = edge[((edge > 0) & (edge < np.array(size) - 1)).all(axis=1)]
    if len(free) < 100:
        return None
    design = np.column_stack([2 * free, np.ones(len(free))])
    squares = (free**2).sum(axis=1)
    triples = np.random.default_rng(0).integers(len(free), size=(96, 3))
    triples = triples[np.abs(np.linalg.det(design[triples])) > 1]
    if not len(triples):
        return None
    fits = np.linalg.solve(design[triples], squares[triples][..., None])[..., 0]
    radii = np.sqrt(fits[:, 2] + (fits[:, :2] ** 2).sum(axis=1))
    beyond = np.hypot(free[:, 0] - fits[:, :1], free[:, 1] - fits[:, 1:2]) - radii[:, None]
    on_rim = np.abs(beyond) < _RIM_TOLERANCE_PX
    plausible = (radii < 0.6 * max(size)) & ((beyond > 0.06 * radii[:, None]).mean(axis=1) < 0.2)
    best = int(np.argmax(on_rim.sum(axis=1) * plausible))
    if not plausible[best] or on_rim[best].sum() < radii[best]:  # under a radian of arc
        return None
    fit = np.linalg.lstsq(design[on_rim[best]], squares[on_rim[best]], rcond=None)[0]
    radius = float(np.sqrt(fit[2] + fit[:2] @ fit[:2]))
    extent = np.ptp(edge, axis=0).max()
    if extent > 0.9 * max(size) and 2 * radius > 1.08 * extent:
        return None  # one side of an oval: a picture stretched to another shape
    if (np.hypot(*(edge - fit[:2]).T) > 1.06 * radius).mean() > 0.2:
        return None  # a shadow's edge inside a picture without a border
    return fit[:2], radius + 0.5


def _within_circle(hull: Array, centre: Array, radius: float) -> Array:
    """The part of a convex outline inside the circle, kept clear of straight cuts too."""
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    ring = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    middle = (hull.min(axis=0) + hull.max(axis=0)) / 2
    drawn_in = middle + (hull - middle) * (1 - 1 / radius)
    area, shared = cv2.intersectConvexConvex(drawn_in.astype(np.float32), ring.astype(np.float32))
    outline: Array = shared.reshape(-1, 2).astype(np.float64) if area > 0 else ring
    return outline
