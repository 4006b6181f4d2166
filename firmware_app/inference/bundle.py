"""The model bundle: a folder of networks and fitted numbers, checked against its manifest."""

import hashlib
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from firmware_app.domain.errors import ModelError
from firmware_app.inference.encoding import Network
from firmware_app.inference.fitted import MicroaneurysmModels, Scores
from firmware_app.inference.runtime import OnnxNetwork
from firmware_app.photo.pixels import Array, Rgb

SHIPPED = Path(__file__).with_name("shipped")
MANIFEST = "manifest.json"
_Fitted = TypeVar("_Fitted")


@dataclass(frozen=True)
class Networks:
    survey: Network
    disc: Network
    glaucoma: Network
    lesions: Network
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


@dataclass(frozen=True)
class Manifest:
    sha256: dict[str, str]

    @property
    def version(self) -> str:
        """Follows from the content, so no two bundles share one."""
        return hashlib.sha256(msgspec.json.encode(self.sha256, order="sorted")).hexdigest()[:12]


def load_bundle(folder: Path = SHIPPED) -> Bundle:
    return Bundle(
        version=_manifest(folder).version,
        networks=load_networks(folder),
        scores=_fitted(folder, "scores", Scores),
        microaneurysms=_fitted(folder, "microaneurysms", MicroaneurysmModels),
    )


def load_networks(folder: Path = SHIPPED) -> Networks:
    names = [network.name for network in fields(Networks)]
    return Networks(*(OnnxNetwork(_checked(folder, f"{name}.onnx")) for name in names))


def _fitted(folder: Path, name: str, kind: type[_Fitted]) -> _Fitted:
    return msgspec.json.decode(_checked(folder, f"{name}.json"), type=kind)


def _manifest(folder: Path) -> Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise _damaged(MANIFEST) from error


def _checked(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise _damaged(name) from error
    if hashlib.sha256(content).hexdigest() != _manifest(folder).sha256.get(name):
        raise _damaged(name)
    return content


def _damaged(name: str) -> ModelError:
    return ModelError(f"The model bundle is damaged or incomplete ({name}). Reinstall eyecamp.")
