"""Files named by the SHA-256 of an original photograph."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from firmware_app.private_files import flush_folder, write_privately


@dataclass(frozen=True)
class Shelf:
    folder: Path

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def names(self) -> Iterator[str]:
        return (path.name for path in self.folder.glob("*/[!.]*"))

    def read(self, sha256: str) -> bytes:
        return self.path(sha256).read_bytes()

    def intact(self, sha256: str) -> bytes | None:
        """An original, unless it is gone or has rotted."""
        content = self.read(sha256) if self.path(sha256).exists() else b""
        return content if hashlib.sha256(content).hexdigest() == sha256 else None

    def remove(self, sha256: str) -> None:
        if self.path(sha256).exists():
            self.path(sha256).unlink()
            flush_folder(self.path(sha256).parent)

    def keep(self, content: bytes, sha256: str | None = None) -> str:
        """Return the name, by default the content's own hash, once it would survive a power cut."""
        sha256 = sha256 or hashlib.sha256(content).hexdigest()
        path = self.path(sha256)
        for folder in (self.folder, path.parent):
            folder.mkdir(0o700, exist_ok=True)
        write_privately(path, content)
        for folder in (path.parent, self.folder, self.folder.parent):
            flush_folder(folder)
        return sha256
