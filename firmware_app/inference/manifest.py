"""A bundle's list of files and their hashes. Reading it loads no runtime."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from firmware_app.domain.errors import ModelError

SHIPPED = Path(__file__).with_name("shipped")
MANIFEST = "manifest.json"
ANSWERS = "answers.json"


@dataclass(frozen=True)
class Manifest:
    sha256: dict[str, str]

    @property
    def version(self) -> str:
        """Follows from the content, so no two bundles share one."""
        return hashlib.sha256(msgspec.json.encode(self.sha256, order="sorted")).hexdigest()[:12]


def read_manifest(folder: Path = SHIPPED) -> Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise _damaged(MANIFEST) from error


def checked(folder: Path, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise _damaged(name) from error
    if hashlib.sha256(content).hexdigest() != read_manifest(folder).sha256.get(name):
        raise _damaged(name)
    return content


def _damaged(name: str) -> ModelError:
    return ModelError(
        f"The model bundle is damaged or incomplete ({name}). Roll the models back if they were "
        "updated, or else reinstall eyecamp."
    )
