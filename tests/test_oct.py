"""B-scans with known layers, profiles of known roughness, and the sampler."""

import numpy as np
import pytest
from conftest import eyecamp, json_lines, saved, simulated_scan

from firmware_app.companions.oct.features import fractal_dimension, measure
from firmware_app.companions.oct.layers import BOUNDARIES, read_boundaries, segment
from firmware_app.companions.oct.network import fit_network, r_hat
from firmware_app.companions.oct.reference import Band, Reference, judge
from firmware_app.companions.oct.scans import Scale, Scan, read_scan
from firmware_app.domain.companions import Inputs

SCALE = ("--width-mm", 6, "--microns", 4)


def test_known_layers_are_found():
    pixels, truth = simulated_scan(0)
    assert np.median(np.abs(segment(Scan(pixels, Scale(6, 4))) - truth), axis=1).max() < 1.5


def test_thickness_and_reflectance_by_hand():
    boundaries = np.repeat(np.arange(9.5, 80, 10)[:, None], 300, axis=1)
    boundaries[0, 140:161] += 5  # a pit
    regions = measure(Scan(np.full((100, 300), 0.5), Scale(6, 4)), boundaries)["RNFL"]
    assert (regions["foveola"].thickness, regions["foveola"].reflectance) == (20, 10)
    assert (regions["parafovea"].thickness, regions["parafovea"].reflectance) == (40, 20)


@pytest.mark.parametrize("length", [8, 64])
@pytest.mark.parametrize("dimension", [1.2, 1.5, 1.8, 2.5])
def test_profiles_of_known_roughness(dimension, length):
    noise = np.fft.rfft(np.random.default_rng(0).standard_normal((400, length)))
    shaped = np.fft.irfft(noise * np.arange(length // 2 + 1).clip(1) ** (dimension - 2.5))
    assert fractal_dimension(list(shaped)) == pytest.approx(dimension, abs=0.05)


def test_a_random_walk_has_the_dimension_that_theory_gives():
    walks = np.random.default_rng(0).standard_normal((200, 256)).cumsum(axis=1)
    assert fractal_dimension(list(walks)) == pytest.approx(1.5, abs=0.15)


def test_the_network_learns_a_curve_and_is_seeded():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (40, 1))
    y = np.sin(2 * x[:, 0]) + rng.normal(0, 0.15, 40)
    curved, again = (fit_network(x, y, np.random.default_rng(1)) for _ in range(2))
    straight = fit_network(x, x[:, 0] + rng.normal(0, 0.15, 40), np.random.default_rng(1))
    assert curved == again
    assert np.abs(curved(x) - np.sin(2 * x[:, 0])).mean() < 0.12
    assert curved.mean_bases > straight.mean_bases + 1
    assert r_hat(rng.standard_normal((4, 500)) + np.arange(4)[:, None]) > 1.3


@pytest.mark.parametrize(
    ("gcl", "opl", "refers"), [(1.6, 9, False), (9, -1.6, False), (1.7, -1.7, True)]
)
def test_only_both_deciding_layers_together_refer(gcl, opl, refers):
    pixels, truth = simulated_scan(0)
    measured = measure(Scan(pixels, Scale(6, 4)), truth)

    def band(layer, deviations):
        predicted = measured[layer]["macula"].fractal_dimension * (1.01 + 0.02 * deviations)
        return Band(lambda inputs: np.full(len(inputs), predicted), 0.01, 0.02)

    bands = {"GCL+IPL": band("GCL+IPL", gcl), "OPL": band("OPL", opl), "INL": band("INL", 9)}
    reference = Reference(Inputs.THICKNESS, bands, 4, 20)
    assert bool(judge(measured, 4, reference, None).suggests) is refers
    assert "another scale" in judge(measured, 3, reference, None).summary


def test_from_a_table_of_scans_to_a_referral(tmp_path, desk, seen):
    rows = ["File;Patient;Group"]
    for number in range(40):
        group = "healthy" if number < 30 else "DR"
        (tmp_path / f"{number}.png").write_bytes(
            saved(255 * simulated_scan(number, group == "DR")[0])
        )
        rows.append(f"{number}.png;{number};{group}")
    (table := tmp_path / "scans.csv").write_text("\n".join(rows))
    first, second, *_ = json_lines(eyecamp("oct", "experiments", table, *SCALE, "--json"))
    assert [figure["value"] > 0.85 for figure in first["rows"]["GCL+IPL and OPL"]] == [True] * 4
    assert second["rows"] == {}
    (unlabelled := tmp_path / "status.csv").write_text("file,status\n39.png,DR")
    assert "needs a 'group'" in eyecamp("oct", "fit", unlabelled, *SCALE, status=1).stderr
    visit = seen(given_id="7")
    onto = ("--visit", "7", "--eye", "OD")
    assert "no reference" in eyecamp("oct", "measure", tmp_path / "39.png", *SCALE, *onto).stdout
    eyecamp("oct", "fit", table, *SCALE, "--activate")
    for scan, decision in ((38, "refer"), (0, "refer")):
        eyecamp("oct", "measure", tmp_path / f"{scan}.png", *SCALE, *onto)
        assert desk.store.visits.get(visit).decision.value == decision


def test_what_is_no_b_scan_is_refused(tmp_path, eyes):
    (noise := tmp_path / "noise.png").write_bytes(
        saved(np.random.default_rng(0).random((300, 400)) * 90)
    )
    (cut := tmp_path / "cut.vol").write_bytes(b"HSF-OCT-103" + bytes(500))
    assert "No retina" in eyecamp("oct", "measure", noise, *SCALE, status=1).stderr
    assert "no scale" in eyecamp("oct", "measure", noise, status=1).stderr
    assert "no B-scan" in eyecamp("oct", "measure", eyes[0], *SCALE, status=1).stderr
    assert "Export it again" in eyecamp("oct", "measure", cut, status=1).stderr


def test_real_scans(shared, tmp_path):
    folder = shared / "oct-traced"
    scan = read_scan(folder / "scans/06_OS.jpg", Scale(6, 4))
    errors = np.abs(segment(scan) - read_boundaries(folder / "boundaries/06_OS.csv", scan))
    assert max(np.nanmedian(errors[BOUNDARIES.index(name)]) for name in ("ilm", "rpe")) < 2
    arguments = (folder / "spectralis_line.vol", "--json", "--picture", tmp_path / "a.png")
    (line,) = json_lines(eyecamp("oct", "measure", *arguments))
    assert 250 < sum(layer["macula"]["thickness"] for layer in line["layers"].values()) < 350
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
