"""The model bundle: a folder of networks and fitted numbers, checked against its manifest."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.encoding import Network
from firmware_app.inference.fitted import MicroaneurysmModels, Scores
from firmware_app.inference.manifest import SHIPPED, checked, read_manifest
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
            object.__setattr__(self, name, partial(_guarded, network, threading.Lock()))


def _guarded(network: Network, turn: threading.Lock, picture: Rgb) -> Array:
    """Threads take turns, so a network needs its working memory only once."""
    with turn:
        logits = network(picture)
    if not np.isfinite(logits).all():  # NaN is above no threshold, and would pass for health
        raise ModelError("A network gave no number.")
    return logits


@dataclass(frozen=True)
class Bundle:
    version: str
    networks: Networks
    scores: Scores
    microaneurysms: MicroaneurysmModels


def load_bundle(folder: Path = SHIPPED, runtime: Runtime = Runtime.ONNX) -> Bundle:
    return Bundle(
        version=read_manifest(folder).version,
        networks=load_networks(folder, runtime),
        scores=_fitted(folder, "scores", Scores),
        microaneurysms=_fitted(folder, "microaneurysms", MicroaneurysmModels),
    )


def load_networks(folder: Path = SHIPPED, runtime: Runtime = Runtime.ONNX) -> Networks:
    load = _loader(runtime)
    threads = 2 if (os.cpu_count() or 1) >= 4 else 1  # two photographs run side by side
    files = {each.name: checked(folder, each.name + runtime.ending) for each in fields(Networks)}
    # No decision needs this one, and it takes more memory than all the rest.
    patches = cache(partial(load, files.pop("exudate_patches"), threads))
    loaded = {name: load(content, threads) for name, content in files.items()}
    return Networks(**loaded, exudate_patches=lambda picture: patches()(picture))


def _loader(runtime: Runtime) -> Callable[[bytes, int], Network]:
    """Only the runtime in use is imported."""
    if runtime is Runtime.LITERT:
        from firmware_app.inference.litert_network import LiteRtNetwork

        return LiteRtNetwork
    from firmware_app.inference.onnx_network import OnnxNetwork

    return OnnxNetwork


def _fitted(folder: Path, name: str, kind: type[_Fitted]) -> _Fitted:
    return msgspec.json.decode(checked(folder, f"{name}.json"), type=kind)
