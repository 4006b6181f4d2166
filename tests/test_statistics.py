"""The measures, against worked examples and their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_app import statistics
from firmware_app.evaluation import curves


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_auc_is_the_share_of_pairs_in_order(positives, negatives):
    truth = np.array([1] * len(positives) + [0] * len(negatives))
    pairs = [(p > n) + (p == n) / 2 for p in positives for n in negatives]
    assert statistics.auc(truth, np.array(positives + negatives)) == pytest.approx(np.mean(pairs))


def test_measures_on_worked_examples():
    # Best first: hit, miss, hit.
    assert statistics.average_precision(np.array([[0, 1, 0], [1, 0, 1]])) == pytest.approx(5 / 6)
    assert statistics.quadratic_kappa(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])) == 0.5
    assert statistics.dice(np.array([1, 1, 0], bool), np.array([0, 1, 0], bool)) == 2 / 3
    certain = statistics.proportion("", [True] * 10)
    assert (certain.low, certain.high) == pytest.approx((0.722, 1), abs=0.001)


def test_one_patients_photographs_do_not_narrow_an_interval():
    values = np.repeat(np.arange(10.0), 20)

    def width(patients):
        figure = statistics.bootstrap("", lambda rows: values[rows].mean(), patients, "")
        return figure.high - figure.low

    assert width(list(map(str, values))) > 3 * width(list(map(str, range(200))))


def test_agreement_on_worked_examples():
    # Between rows the mean square is 18, and within them 2.
    assert statistics.icc(np.array([[0.0, 2], [5, 3], [6, 8]])) == pytest.approx(0.8)
    table = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [20, 5, 10, 15], axis=0)
    assert statistics.kappa(table) == pytest.approx(0.4)


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_the_curves_agree_with_the_figures(positives, negatives):
    truth = np.array([True] * len(positives) + [False] * len(negatives))
    scores = np.array(positives + negatives) / 5
    alarms, hits = curves.roc(truth, scores).T
    assert np.trapezoid(hits, alarms) == pytest.approx(statistics.auc(truth, scores))
    assert curves.precision_recall(truth, scores)[-1] == pytest.approx((1, truth.mean()))
    means, shares, sizes = curves.calibration(truth, scores).T
    assert (means @ sizes, shares @ sizes) == pytest.approx((scores.sum(), truth.sum()))
