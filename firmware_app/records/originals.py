"""Original photographs, byte for byte, named by their SHA-256."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Originals:
    folder: Path

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def keep(self, content: bytes) -> str:
        """Return the hash once the content would survive a power cut."""
        sha256 = hashlib.sha256(content).hexdigest()
        path = self.path(sha256)
        for folder in (self.folder, path.parent):
            folder.mkdir(0o700, exist_ok=True)
        handle, partial = tempfile.mkstemp(dir=path.parent, suffix=".partial")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        for folder in (path.parent, self.folder, self.folder.parent):
            flush_folder(folder)
        return sha256


def flush_folder(folder: Path) -> None:
    """A new name is only safe from a power cut once its folder is flushed too."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
