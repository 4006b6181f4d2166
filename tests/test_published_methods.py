"""The published microaneurysm detector and exudate CNN, on lesions painted into a real retina."""

import cv2
import numpy as np
import pytest
from conftest import eyecamp, json_lines, saved

from firmware_app.analysis.exudates import EXUDATE_ABOVE, patch_logits, refined_by_hue
from firmware_app.analysis.microaneurysms import find_candidates
from firmware_app.analysis.pipeline import measure
from firmware_app.evaluation.labels import read_labels
from firmware_app.photo.reader import decode

SPOTS = np.array([(820, 640), (860, 790), (760, 860)])


def with_spots(examiner, retina, radius, tint):
    rgb = np.asarray(retina).astype(float)
    share = np.zeros(rgb.shape[:2])
    for x, y in SPOTS.tolist():
        cv2.circle(share, (x, y), radius, 1, -1)
    rgb *= 1 + cv2.GaussianBlur(share, (0, 0), 1.2)[..., None] * (np.array(tint) - 1)
    lesions = measure(decode(saved(rgb)), examiner.bundle.networks).lesions
    columns, rows = lesions.view.window.from_source(SPOTS).round().astype(int).T
    return lesions, (rows, columns)


def test_the_opening_isolates_small_dark_spots_and_not_large_ones(examiner, retina):
    for radius, are_candidates in ((4, True), (14, False)):
        lesions, places = with_spots(examiner, retina, radius, (0.92, 0.7, 0.8))
        candidates = find_candidates(lesions.view, lesions.searched)
        assert (candidates.regions[places] > 0).tolist() == [are_candidates] * 3
        if are_candidates:
            model = examiner.bundle.microaneurysms
            features = candidates.features[candidates.regions[places] - 1]
            others = np.median(model.candidates.probability(candidates.features))
            assert (model.candidates.probability(features) > 5 * others).all()


def test_more_microaneurysms_never_lower_the_chance_of_dr(examiner):
    chances = [examiner.bundle.microaneurysms.any_dr.probability(np.log1p(n)) for n in range(200)]
    assert chances == sorted(chances)
    assert chances[0] < 0.5 < chances[-1]


@pytest.mark.parametrize(("tint", "kept"), [((1.15, 1.55, 1.1), True), ((1.0, 2.6, 4.0), False)])
def test_hue_keeps_yellow_spots_and_drops_bluish_reflections(tint, kept, examiner, retina):
    lesions, places = with_spots(examiner, retina, 5, tint)
    logits = patch_logits(lesions, examiner.bundle.networks.exudate_patches)
    refined = refined_by_hue(logits, lesions.view, examiner.bundle.scores.exudate_hue_degrees)
    assert (refined[places] > EXUDATE_ABOVE).tolist() == [kept] * 3
    assert (refined > EXUDATE_ABOVE).mean() < 0.005


def test_one_option_reports_them_without_changing_the_decision(shared, eyes):
    diseased = read_labels(shared / "idrid-lesions/labels.csv", "val").cases[0].photo
    plain = json_lines(eyecamp("analyse", "--json", eyes[1], diseased))
    both = json_lines(eyecamp("analyse", "--json", "--published", eyes[1], diseased))
    assert [line | {"published": None} for line in both] == plain
    for key in ("microaneurysms", "any_dr_score", "exudate_fraction"):
        assert both[0]["published"][key] < both[1]["published"][key]
