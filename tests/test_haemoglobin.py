"""The Laguna indices, on painted discs whose answers are known."""

import numpy as np
import pytest

from firmware_app.analysis.haemoglobin import INFERIOR, SUPERIOR, TEMPORAL, measure_haemoglobin
from firmware_app.analysis.optic_disc import DISC_PX, RAYS, OpticDisc, Outline, filled
from firmware_app.domain.findings import Eye
from firmware_app.photo.field import View
from firmware_app.photo.window import Window

DOWN, ACROSS = np.indices((DISC_PX, DISC_PX)) - 96
RADIUS = np.hypot(ACROSS, DOWN) / 50
VESSELS = np.abs(ACROSS - DOWN) < 4


def painted(hb, red=200):
    """A disc whose tissue has this Hb%, crossed by a vessel with f = 0.6."""
    f = 0.6 * np.where(VESSELS, 1, hb / 100)
    rgb = (np.dstack([np.ones_like(f), 1 - f, 0 * f]) * np.atleast_3d(red)).round().astype(np.uint8)
    view = View(rgb, np.ones(f.shape, bool), Window(0, 0, DISC_PX, DISC_PX))
    return OpticDisc(view, Outline(np.array([96, 96]), np.full(RAYS, 50)), None, VESSELS, 1)


@pytest.mark.parametrize("red", [100, 200])
def test_an_even_disc_at_any_exposure(red):
    hb = measure_haemoglobin(painted(70, red), Eye.RIGHT)
    assert hb.total == pytest.approx(70, abs=0.5)
    assert hb.sectors == pytest.approx(np.full((3, 8), 70), abs=0.5)
    assert (hb.slope, hb.vcdr, hb.rim_ratio(SUPERIOR)) == pytest.approx((0, 0, 1), abs=0.01)


def test_slope_is_the_gain_from_centre_to_edge():
    assert measure_haemoglobin(painted(40 + 35 * RADIUS), Eye.LEFT).slope == pytest.approx(
        35, abs=1
    )


@pytest.mark.parametrize("ratio", [0.4, 0.6])
def test_a_pale_centre_is_the_cup(ratio):
    hb = measure_haemoglobin(painted(np.where(ratio > RADIUS, 50, 80)), Eye.RIGHT)
    assert hb.vcdr == pytest.approx(ratio, abs=0.06)
    assert hb.cup_fraction == pytest.approx(ratio**2, abs=0.06)


def test_a_pale_lower_rim_lowers_its_ratio_alone():
    hb = measure_haemoglobin(painted(np.where(np.abs(ACROSS) < DOWN, 35, 70)), Eye.RIGHT)
    assert (hb.rim_ratio(INFERIOR), hb.rim_ratio(SUPERIOR)) == pytest.approx((0.5, 1), abs=0.02)


@pytest.mark.parametrize(("eye", "towards_fovea"), [(Eye.RIGHT, -1), (Eye.LEFT, 1)])
def test_sectors_are_mirrored_for_left_eyes(eye, towards_fovea):
    hb = measure_haemoglobin(painted(70 - 0.5 * towards_fovea * ACROSS), eye)
    assert hb.sectors[-1].argmin() == TEMPORAL


def test_clipped_red_is_left_out_until_half_is_gone():
    some = measure_haemoglobin(
        painted(np.where(ACROSS > 15, 10, 70), np.where(ACROSS > 15, 255, 200)), Eye.LEFT
    )
    assert some.total == pytest.approx(70, abs=0.5)
    assert np.isfinite(some.sectors).all()
    assert measure_haemoglobin(painted(70, np.where(ACROSS > -8, 255, 200)), Eye.LEFT) is None


def test_a_camera_whose_white_is_below_255_still_clips():
    clipped = ACROSS > -8
    disc = painted(np.where(clipped, 2, 70), np.where(clipped, 248, 200))
    assert measure_haemoglobin(disc, Eye.LEFT) is None


def test_a_filled_outline_has_its_true_area():
    points = Outline(np.array([96.3, 95.8]), np.full(RAYS, 30.0)).points
    assert filled(points, (DISC_PX, DISC_PX)).sum() == pytest.approx(np.pi * 30**2, rel=0.012)
