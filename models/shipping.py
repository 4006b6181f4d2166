"""Put files into a bundle, and keep its manifest true."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from firmware_app.domain.errors import ModelError
from firmware_app.domain.runtimes import Runtime
from firmware_app.inference.manifest import MANIFEST, SHIPPED, Manifest
from firmware_app.inference.onnx_network import OnnxNetwork

MAX_MEGABYTES = 20
"""For either runtime."""


def shipped_network(name: str) -> OnnxNetwork:
    """Several times faster than PyTorch, for labelling and mining."""
    return OnnxNetwork((SHIPPED / f"{name}.onnx").read_bytes())


def megabytes(files: Mapping[str, bytes], runtime: Runtime) -> float:
    return sum(len(files[name]) for name in files if name.endswith((runtime.ending, ".json"))) / 1e6


def ship(files: Mapping[str, bytes], folder: Path = SHIPPED) -> None:
    """A changed network takes the fitted numbers out with it, since they describe the old one."""
    folder.mkdir(parents=True, exist_ok=True)
    before = {path.name: path.read_bytes() for path in folder.iterdir() if path.name != MANIFEST}
    changed = any(name.endswith(".onnx") and before.get(name) != new for name, new in files.items())
    after = {name: old for name, old in before.items() if not (changed and name.endswith(".json"))}
    after |= files
    if max(megabytes(after, runtime) for runtime in Runtime) > MAX_MEGABYTES:
        raise ModelError(f"The bundle would be over {MAX_MEGABYTES} MB. It has not been changed.")
    for name in before.keys() - after.keys():
        (folder / name).unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = Manifest({name: hashlib.sha256(after[name]).hexdigest() for name in sorted(after)})
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
