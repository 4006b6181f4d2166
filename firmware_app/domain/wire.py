"""The messages between a device and its centre, alike over HTTP and on a USB stick."""

import zlib
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from firmware_app.domain.dossier import Id, Kind, Sha256

CONTENT_TYPE = "application/vnd.eyecamp.v1+msgpack"
PIECE_BYTES = 128 * 1024
MOST_FILE_BYTES = 500 * 10**6
MOST_DOSSIER_BYTES = 400_000
MOST_MESSAGE_BYTES = 16 * 2**20
MOST_ITEMS = 500
_Few = Meta(max_length=MOST_ITEMS)
_Message = TypeVar("_Message")


class Parcel(Struct, frozen=True):
    visit: Id
    revision: Annotated[int, Meta(ge=0, le=2**62)]
    """The epoch and sequence of the patient's latest event, as one number."""
    dossier: bytes | None
    """JSON, read on its own so that a bad one spoils no other. None withdraws the visit."""


class FileKey(Struct, frozen=True, array_like=True):
    visit: Id
    original: Sha256
    kind: Kind


class Post(Struct, frozen=True, tag="post"):
    nonce: Id
    store: Id
    marks: Annotated[tuple[str, ...], _Few] = ()
    """Of earlier replies. A centre that does not know one has been restored from a backup."""
    erased: Annotated[tuple[Id, ...], _Few] = ()
    parcels: Annotated[tuple[Parcel, ...], _Few] = ()
    files: Annotated[tuple[FileKey, ...], _Few] = ()
    """How much of each does the centre hold?"""
    lost_files: Annotated[tuple[FileKey, ...], _Few] = ()
    received: Annotated[tuple[Id, ...], _Few] = ()
    """Notices that are safely stored."""
    lineage: Annotated[tuple[int, ...], _Few] = ()
    """From a store that has been restored."""


class Receipt(Struct, frozen=True, array_like=True):
    visit: str
    revision: int
    refusal: str | None = None


class Holding(Struct, frozen=True, array_like=True):
    key: FileKey
    settled: bool = False
    """The centre has it whole, or has noted that it never will."""
    sha256: str = ""
    received: int = 0


class Letter(Struct, frozen=True, array_like=True):
    id: str
    notice: Raw


class Reply(Struct, frozen=True, tag="reply"):
    nonce: str
    name: str
    """The device's, at the centre."""
    mark: str | None = None
    """Stands for all that this reply confirms, and for the `checked` marks."""
    checked: tuple[str, ...] = ()
    surviving: tuple[str, ...] | None = None
    """After a restore, every mark that the centre still has."""
    erased: tuple[str, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    holdings: tuple[Holding, ...] = ()
    acknowledged: tuple[str, ...] = ()
    letters: tuple[Letter, ...] = ()


class Piece(Struct, frozen=True, tag="piece"):
    nonce: Id
    key: FileKey
    sha256: Sha256
    size: Annotated[int, Meta(gt=0, le=MOST_FILE_BYTES)]
    offset: Annotated[int, Meta(ge=0)]
    checksum: Sha256
    data: Annotated[bytes, Meta(min_length=1, max_length=PIECE_BYTES)]


class Progress(Struct, frozen=True, tag="progress"):
    nonce: str
    received: int


class Want(Struct, frozen=True, tag="want"):
    """The model update from this byte on or, with None, only what it is."""

    nonce: Id
    offset: Annotated[int, Meta(ge=0, le=MOST_FILE_BYTES)] | None = None


class Part(Struct, frozen=True, tag="part"):
    nonce: str
    signer: str = ""
    number: int = 0
    size: int = 0
    sha256: Sha256 = "0" * 64
    data: bytes = b""


class Refusal(Struct, frozen=True, tag="refusal"):
    why: str


Request = Post | Piece | Want


def encode(message: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(message), 0 if isinstance(message, Piece) else 6)


def decode(content: bytes, kind: type[_Message]) -> _Message:
    """Raises ValueError for anything else."""
    try:
        unpacker = zlib.decompressobj()
        packed = unpacker.decompress(content, MOST_MESSAGE_BYTES)
        if not unpacker.eof:
            raise ValueError("The message is cut short, or too large.")
        return msgspec.msgpack.decode(packed, type=kind)
    except (zlib.error, msgspec.MsgspecError, RecursionError) as error:
        raise ValueError(f"The message cannot be read: {error}.") from error
