"""The model bundle: a folder of networks and fitted numbers, checked against its manifest."""

from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from firmware_app.domain.errors import ModelError
from firmware_app.inference.encoding import Network
from firmware_app.inference.fitted import MicroaneurysmModels, Scores
from firmware_app.inference.manifest import SHIPPED, checked, read_manifest
from firmware_app.inference.runtime import OnnxNetwork
from firmware_app.photo.pixels import Array, Rgb

_Fitted = TypeVar("_Fitted")


@dataclass(frozen=True)
class Networks:
    survey: Network
    disc: Network
    glaucoma: Network
    lesions: Network
    grader: Network
    exudate_patches: Network

    def __post_init__(self) -> None:
        for name, network in vars(self).items():
            object.__setattr__(self, name, partial(_finite, network))


def _finite(network: Network, picture: Rgb) -> Array:
    """NaN is above no threshold, so it would pass for an eye without lesions."""
    logits = network(picture)
    if not np.isfinite(logits).all():
        raise ModelError("A network gave no number.")
    return logits


@dataclass(frozen=True)
class Bundle:
    version: str
    networks: Networks
    scores: Scores
    microaneurysms: MicroaneurysmModels


def load_bundle(folder: Path = SHIPPED) -> Bundle:
    return Bundle(
        version=read_manifest(folder).version,
        networks=load_networks(folder),
        scores=_fitted(folder, "scores", Scores),
        microaneurysms=_fitted(folder, "microaneurysms", MicroaneurysmModels),
    )


def load_networks(folder: Path = SHIPPED) -> Networks:
    names = [network.name for network in fields(Networks)]
    return Networks(*(OnnxNetwork(checked(folder, f"{name}.onnx")) for name in names))


def _fitted(folder: Path, name: str, kind: type[_Fitted]) -> _Fitted:
    return msgspec.json.decode(checked(folder, f"{name}.json"), type=kind)
