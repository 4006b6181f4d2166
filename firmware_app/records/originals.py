"""Original photographs, byte for byte, named by their SHA-256."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from firmware_app.records.private_files import flush_folder, write_privately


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
        write_privately(path, content)
        for folder in (path.parent, self.folder, self.folder.parent):
            flush_folder(folder)
        return sha256
