"""One store's backup on a stick: encrypted chunks named by their content, and an index."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from firmware_app.domain.errors import InputError
from firmware_app.private_files import flush_folder, write_durably

BACKUPS = Path("eyecamp", "backups")
FORMAT = 1
_INDEXES = ("index", "index-spare")  # FAT can lose a file that is being replaced
_CHUNK_BYTES = 4 * 2**20
_Inside = Annotated[str, msgspec.Meta(pattern=r"\A[^./][^/]*(/[^./][^/]*)*\Z")]
_Chunk = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]


class Unreadable(InputError):
    """The fault is the device's, not the stick's."""


class Index(msgspec.Struct, frozen=True):
    format: int
    store: str
    position: int
    day: str
    visits: int
    files: dict[_Inside, tuple[_Chunk, ...]]
    restored_as: int = 0
    """The epoch that its last restore began."""


@dataclass(frozen=True)
class Archive:
    folder: Path
    key: bytes

    @classmethod
    def of(cls, stick: Path, key: bytes, store: str) -> "Archive":
        return cls(stick / BACKUPS / _name(key, store.encode())[:16], key)

    def index(self) -> Index | None:
        """None if it is missing, damaged or another key's."""
        content = next(filter(None, (self._read(self.folder / name) for name in _INDEXES)), None)
        if content and msgspec.msgpack.decode(content)["format"] > FORMAT:
            raise InputError("A newer eyecamp wrote this backup. Upgrade eyecamp.")
        return msgspec.msgpack.decode(content, type=Index) if content else None

    def save_index(self, index: Index) -> None:
        content = msgspec.msgpack.encode(index)
        for name in reversed(_INDEXES):
            if self._read(self.folder / name) != content:
                self._write(self.folder / name, content)

    def chunk(self, name: str) -> bytes | None:
        content = self._read(self._path(name))
        return content if content is not None and _name(self.key, content) == name else None

    def has(self, chunks: Iterable[str]) -> bool:
        return all(self._path(name).exists() for name in chunks)

    def put(self, file: Path) -> tuple[tuple[str, ...], str]:
        """Its chunks, each of which has been read back, and its SHA-256."""
        names, whole = [], hashlib.sha256()
        for content in _chunks_of(file):
            whole.update(content)
            names.append(name := _name(self.key, content))
            if self.chunk(name) is None:
                self._write(self._path(name), content)
        return tuple(names), whole.hexdigest()

    def tidy(self) -> None:
        """Delete what the index does not name, so that an erasure reaches the backup."""
        if (index := self.index()) is None:
            return
        wanted = {name for chunks in index.files.values() for name in chunks}
        for path in self._chunk_files():
            if path.name not in wanted:
                path.unlink()
                flush_folder(path.parent)

    def _chunk_files(self) -> Iterator[Path]:
        yield from self.folder.glob(".*.partial")
        yield from self.folder.glob("??/*")

    def _path(self, name: str) -> Path:
        return self.folder / name[:2] / name

    def _write(self, path: Path, content: bytes) -> None:
        write_durably(path, SecretBox(self.key).encrypt(content))
        if self._read(path) != content:
            raise InputError("The stick does not keep what is written to it. Use another.")

    def _read(self, path: Path) -> bytes | None:
        with suppress(CryptoError, OSError), path.open("rb") as file:
            if hasattr(os, "posix_fadvise"):  # from the stick itself, not the system's memory
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return SecretBox(self.key).decrypt(file.read())
        return None


def _chunks_of(file: Path) -> Iterator[bytes]:
    try:
        with file.open("rb") as opened:
            while content := opened.read(_CHUNK_BYTES):
                yield content
    except OSError as error:
        raise Unreadable(f"{file.name} cannot be read: {error.strerror}.") from error


def _name(key: bytes, content: bytes) -> str:
    return hashlib.blake2b(content, key=key, person=b"names", digest_size=16).hexdigest()
