"""One class's bands, of how well a layer's other features predict its fractal dimension."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firmware_app.companions.oct.features import Measured
from firmware_app.companions.oct.layers import LAYERS
from firmware_app.companions.oct.network import Network, fit_network
from firmware_app.domain.companions import Companion, Inputs, Method
from firmware_app.domain.decisions import Outcome
from firmware_app.domain.errors import InputError
from firmware_app.domain.findings import Eye
from firmware_app.photo.pixels import Array

BAND_DEVIATIONS = 1.65
FEWEST_EYES = 20
DECIDING = ("GCL+IPL", "OPL")


def summary_of(scans: Sequence[Measured]) -> Array:
    """One eye's whole macula, averaged over its scans: layers x the three features."""
    rows = [[list(vars(scan[layer]["macula"]).values()) for layer in LAYERS] for scan in scans]
    return np.array(rows, float).mean(axis=0)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Band:
    network: Network
    mean: float
    deviation: float
    """Of the relative errors in training."""

    def deviations(self, inputs: Array, measured: Array) -> Array:
        errors = (self.network(inputs) - measured) / measured
        away: Array = (errors - self.mean) / self.deviation
        return away


@dataclass(frozen=True)
class Reference:
    inputs: Inputs
    bands: dict[str, Band]
    microns: float
    """A fractal dimension depends on the pixel size, so a reference serves one scanner."""
    eyes: int

    def deviations(self, eyes: Array) -> Array:
        """Eyes x layers. NaN where a layer could not be measured."""
        away = np.full(eyes.shape[:2], np.nan)
        for layer, band in self.bands.items():
            own = eyes[:, LAYERS.index(layer)]
            away[:, LAYERS.index(layer)] = band.deviations(own[:, self.inputs.columns], own[:, 2])
        return away


def fit_reference(eyes: Array, microns: float, inputs: Inputs, seed: int = 0) -> Reference:
    """`eyes` are eyes x layers x features."""
    rng, bands = np.random.default_rng(seed), {}
    for layer, rows in zip(LAYERS, eyes.swapaxes(0, 1), strict=True):
        known = rows[np.isfinite(rows).all(axis=1)]
        if len(known) >= FEWEST_EYES:
            given, measured = known[:, inputs.columns], known[:, 2]
            network = fit_network(given, measured, rng)
            errors = (network(given) - measured) / measured
            bands[layer] = Band(network, float(errors.mean()), float(errors.std(ddof=1)) + 1e-9)
        elif layer in DECIDING:
            raise InputError(f"A reference needs {FEWEST_EYES} measurable eyes, not {len(known)}.")
    return Reference(inputs, bands, microns, len(eyes))


def judge(
    measured: Measured, microns: float, reference: Reference | None, eye: Eye | None
) -> Companion:
    own = summary_of([measured])
    values: dict[str, float | str] = {
        f"{layer} {name}": value
        for layer in LAYERS
        for name, value in vars(measured[layer]["macula"]).items()
        if value is not None
    }
    summary = f"retina {np.nansum(own[:, 0]):.0f} um thick"
    if reference is None or abs(microns / reference.microns - 1) > 0.05:
        why = "the reference is of another scale" if reference else "no reference to judge by"
        return Companion(Method.OCT, eye, f"{summary}; {why}", None, values)
    away = dict(zip(LAYERS, reference.deviations(own[None])[0].round(2).tolist(), strict=True))
    values |= {f"{layer} deviations": z for layer, z in away.items() if np.isfinite(z)}
    outside = [layer for layer in reference.bands if not abs(away[layer]) <= BAND_DEVIATIONS]
    summary += f"; outside the healthy band: {', '.join(outside) or 'no layer'}"
    refers = set(DECIDING) <= set(outside)
    return Companion(Method.OCT, eye, summary, Outcome.REFER if refers else None, values)
