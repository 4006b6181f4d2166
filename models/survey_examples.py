"""What is known of each photograph for the survey network, and examples drawn from it."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from firmware_app.analysis.contrast import vivid
from firmware_app.analysis.survey import (
    CELLS,
    FOVEA_DISTANCE_DISCS,
    SIZE_GAIN,
    SIZE_UNIT_CELLS,
    SURVEY_PX,
    USUAL_DISC_SHARE,
    Map,
)
from firmware_app.domain.findings import Eye
from firmware_app.evaluation.labels import Case
from firmware_app.photo.field import View
from firmware_app.photo.pixels import Array, Mask, Rgb
from firmware_app.photo.window import Window, resized
from models import simulate, spoil
from models.data import view_with_masks

STORED_PX = 448
_CELL = Window(0, 0, SURVEY_PX, CELLS)
_ROWS, _COLUMNS = np.indices((CELLS, CELLS))


@cache
def gradability() -> dict[str, str]:
    """Model-labelled from contact sheets of `hard-captures`; doubtful ones have no row."""
    with Path(__file__).with_name("gradability.csv").open(newline="") as table:
        return {Path(row["file"]).name: row["visible"] for row in csv.DictReader(table)}


@dataclass
class Known:
    """Positions are in the stored view; None is unknown."""

    view: View
    gradable: str | None
    """'all', 'disc', 'no macula' or 'nothing'."""
    eye: Eye | None
    disc: Array | None = None
    fovea: Array | None = None
    diameter: float = USUAL_DISC_SHARE * STORED_PX
    given: bool = False
    """Whether the positions came with the set, rather than from the network itself."""
    is_crop: bool = False
    cataract: bool = False


def known(case: Case, name: str) -> Known:
    view, masks = view_with_masks(case, ["disc"] * ("disc" in case.masks), STORED_PX)
    facts = Known(view, _gradable(case, name), case.eye, is_crop=name == "acrima")
    facts.cataract = bool(case.values.get("cataract"))
    if masks:
        area = cv2.moments(masks[0] / 255)
        facts.disc = np.array([area["m10"], area["m01"]]) / area["m00"]
        facts.diameter, facts.given = 2 * np.sqrt(area["m00"] / np.pi), True
    elif "disc_x" in case.values:
        facts.disc, facts.fovea = (
            view.window.from_source(np.array([case.values[f"{part}_x"], case.values[f"{part}_y"]]))
            for part in ("disc", "fovea")
        )
        facts.eye, facts.given = Eye.RIGHT if facts.disc[0] > facts.fovea[0] else Eye.LEFT, True
    elif facts.is_crop:
        facts.diameter = 0.6 * STORED_PX
    return facts


def _gradable(case: Case, name: str) -> str | None:
    if name == "hard-captures":
        return gradability().get(case.photo.name)
    if name == "hygd":
        quality = case.values["quality"]
        return "all" if quality >= 5.5 else "disc" if quality >= 3.5 else None
    if name == "odir":  # a reader who called it normal, or graded DR, could see the retina
        read = case.values["normal"] or case.values.get("dr_grade")
        return "all" if read and not case.values["cataract"] else None
    if name == "deepdrid":
        return {1: "all", 0: "no macula"}.get(int(case.values.get("gradable", -1)))
    return None if name == "vessels" else "all"


def _frame(facts: Known, rng: Generator) -> tuple[Array, float, bool]:
    """Centre, side and roundness of a frame: the field, a narrower one, or the disc alone."""
    middle = np.full(2, (STORED_PX - 1) / 2)
    kind = rng.random()
    if facts.is_crop:
        return middle + rng.normal(0, 8, 2), STORED_PX * rng.uniform(0.85, 1.05), False
    if kind < 0.58 or facts.gradable != "all":
        return middle + rng.normal(0, 5, 2), STORED_PX * rng.uniform(0.93, 1.1), True
    if kind < 0.76 and facts.disc is not None:
        side = min(facts.diameter * np.exp(rng.uniform(np.log(1.15), np.log(5))), STORED_PX)
        return facts.disc + rng.normal(0, 0.05 * side, 2), side, rng.random() < 0.3
    side = STORED_PX * rng.uniform(0.5, 0.9)
    return middle + rng.uniform(-0.6, 0.6, 2) * (STORED_PX - side), side, rng.random() < 0.5


def _aperture(is_round: bool, rng: Generator) -> Mask:
    mask = np.full((SURVEY_PX, SURVEY_PX), not is_round, np.uint8)
    cv2.circle(mask, (SURVEY_PX // 2,) * 2, round(SURVEY_PX * rng.uniform(0.49, 0.52)), 1, -1)
    if rng.random() < 0.3:
        cut = int(rng.integers(4, SURVEY_PX // 6))
        mask[:cut] = mask[-cut:] = 0
    return mask.view(bool)


def _distance(point: Array) -> Array:
    distance: Array = np.hypot(_COLUMNS - point[0], _ROWS - point[1])
    return distance


def not_a_retina(rng: Generator) -> tuple[Rgb, Array, Array]:
    mask = _aperture(rng.random() < 0.6, rng)
    rgb = simulate.other_camera(spoil.no_retina(SURVEY_PX, rng), rng, 0.5)
    target, weight = np.zeros((2, CELLS, CELLS, len(Map)), np.float32)
    weight[..., [Map.DISC, Map.FOVEA]] = 0.3
    weight[..., [Map.CLEAR, Map.RETINA]] = resized(mask.astype(np.float32), CELLS)[..., None]
    return vivid(rgb * mask[..., None], mask), target, weight


def example(facts: Known, rng: Generator) -> tuple[Rgb, Array, Array]:
    """A picture, the maps wanted for it, and how much each cell of each map counts."""
    centre, side, is_round = _frame(facts, rng)
    mirror = rng.random() < 0.5
    matrix = simulate.pose(
        centre, SURVEY_PX, SURVEY_PX / side, rng.normal(0, 9), mirror, np.exp(rng.normal(0, 0.04))
    )
    diameter_px = facts.diameter * SURVEY_PX / side
    mask = simulate.warped(facts.view.mask.view(np.uint8), matrix, SURVEY_PX).view(bool)
    mask &= _aperture(is_round, rng)
    rgb = cv2.copyTo(simulate.warped(facts.view.rgb, matrix, SURVEY_PX), mask.view(np.uint8))
    shade = resized(rgb[..., 0], CELLS)
    if rng.random() < 0.72:
        rgb = simulate.other_camera(rgb, rng, 0.011 * diameter_px)
    ruin = np.zeros((CELLS, CELLS), np.float32)
    if rng.random() < 0.36 and facts.gradable != "nothing":
        rgb, share = spoil.spoilt(rgb, diameter_px, rng)
        ruin = resized(share, CELLS)
    if rng.random() < 0.08:
        rgb = simulate.captioned(rgb, rng)

    inside = resized(mask.astype(np.float32), CELLS) > 0.5
    if rng.random() < 0.08:  # a field that was not found, so that its surround shows
        mask = np.ones_like(mask)
    intact = inside & (ruin < 0.15)
    diameter = diameter_px / _CELL.step
    target, weight = np.zeros((2, CELLS, CELLS, len(Map)), np.float32)
    distances = {}
    for channel, point in ((Map.DISC, facts.disc), (Map.FOVEA, facts.fovea)):
        if point is not None:
            distances[channel] = _distance(_CELL.from_source(matrix @ [*point, 1]))
            heat = np.exp(-0.5 * (distances[channel] / max(1.1, 0.2 * diameter)) ** 2)
            target[..., channel] = heat * inside
            weight[..., channel] = (
                np.where(ruin < 0.6, 1, 0.1) * (1 + 3 * heat) * min(1, 10 / diameter)
            )
    if Map.FOVEA not in distances and (facts.is_crop or facts.disc is not None):
        from_disc = distances.get(Map.DISC, np.zeros((CELLS, CELLS))) / diameter
        weight[..., Map.FOVEA] = 0.5 * (from_disc < 0.6 * FOVEA_DISTANCE_DISCS)
    on_disc = target[..., Map.DISC] / (target[..., Map.DISC].sum() + 1) * CELLS**2
    target[..., Map.DISC_SIZE] = SIZE_GAIN * np.log(diameter / SIZE_UNIT_CELLS)
    weight[..., Map.DISC_SIZE] = on_disc * (1 if facts.given else 0.3)
    if facts.eye is not None and facts.gradable != "nothing":
        target[..., Map.RIGHT_EYE] = (facts.eye is Eye.RIGHT) != mirror
        weight[..., Map.RIGHT_EYE] = (on_disc + 1.0) * intact

    if facts.gradable == "all" and inside.any():
        unshaded = shade > 0.45 * np.percentile(shade[inside], 75)
        target[..., Map.CLEAR] = weight[..., Map.CLEAR] = intact & unshaded
    elif facts.gradable == "disc" and Map.DISC in distances:
        target[..., Map.CLEAR] = intact & (distances[Map.DISC] < 0.7 * diameter)
        weight[..., Map.CLEAR] = 5 * target[..., Map.CLEAR]
    elif facts.gradable == "no macula":
        macula = _distance(_CELL.from_source(matrix @ [STORED_PX / 2, STORED_PX / 2, 1]))
        weight[..., Map.CLEAR] = 5 * (macula < diameter)
    weight[..., Map.CLEAR] += 1.5 * inside * ((ruin > 0.85) | (facts.gradable == "nothing"))
    target[..., Map.RETINA] = 1
    weight[..., Map.RETINA] = inside * np.where(intact, 1, 0.04)
    return vivid(cv2.copyTo(rgb, mask.view(np.uint8)), mask), target, weight
