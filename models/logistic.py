"""Logistic regression, optionally with no weight below zero."""

import numpy as np
from scipy.optimize import minimize

from firmware_app.inference.encoding import sigmoid
from firmware_app.inference.fitted import Linear
from firmware_app.photo.pixels import Array


def fit_logistic(
    features: Array, truth: Array, weights: Array, penalty: float, rising: bool = True
) -> Linear:
    """With `rising`, more of any sign can never lower the score, on whatever camera."""
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-9
    design = np.column_stack([(features - centre) / spread, np.ones(len(features))])
    ridge = np.append(np.full(len(centre), penalty), 0)

    def cost(beta: Array) -> tuple[float, Array]:
        logits = design @ beta
        value = weights @ (np.logaddexp(0, logits) - truth * logits) + ridge @ beta**2 / 2
        return value, design.T @ (weights * (sigmoid(logits) - truth)) + ridge * beta

    bounds = [(0 if rising else None, None)] * len(centre) + [(None, None)]
    beta = minimize(cost, np.zeros(len(ridge)), jac=True, bounds=bounds, method="L-BFGS-B").x
    slopes = beta[:-1] / spread
    return Linear(tuple(slopes.round(5).tolist()), round(float(beta[-1] - slopes @ centre), 5))
