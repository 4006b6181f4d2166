"""Cameras that are files: a watched folder, and a card or USB drive. Both are only ever read."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firmware_app.cameras.camera import NO_CARD, NO_FOLDER, Camera, CameraFile
from firmware_app.cameras.drives import DCIM, MOUNT_POINTS
from firmware_app.photo.files import is_picture, walk

SETTLE_S = 0.8
PATIENCE_S = 30.0
_UNFINISHED = (".part", ".partial", ".tmp", ".temp", ".crdownload", ".filepart")
_SAMPLE_BYTES = 32768
_RESTS = 400  # times as long as the listing took
_LONGEST_REST_S = 15


@dataclass
class _Seen:
    state: tuple[int, ...]
    since: float
    done: bool = False


class WatchedFolder(Camera):
    source = "folder"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._seen: dict[Path, _Seen] = {}
        self._folders: list[Path] = []
        self._rest: tuple[float, object] = (0, None)

    def _roots(self) -> list[Path]:
        there = os.path.isdir(self.folder)
        self.status = "watching the folder" if there else NO_FOLDER
        return [self.folder] * there

    def _files(self) -> dict[Path, str]:
        return {
            Path(path): os.fsencode(os.path.relpath(path, root)).decode(errors="replace")
            for root in self._roots()
            for path in walk(str(root))
            if not path.lower().endswith(_UNFINISHED)
        }

    def ready(self) -> list[CameraFile]:
        """A full card takes a while to list, so one where nothing stirs is listed seldom."""
        stamps = [_stamp(folder) for folder in (*self._roots(), *self._folders)]
        if time.monotonic() < self._rest[0] and stamps == self._rest[1]:
            return []
        began, ready = time.thread_time(), self._list()
        self._folders = [Path(folder) for root in self._roots() for folder, _, _ in os.walk(root)]
        rest_s = min(_RESTS * (time.thread_time() - began), _LONGEST_REST_S)
        self._rest = (0 if ready or self.settling else time.monotonic() + rest_s, stamps)
        return ready

    def _list(self) -> list[CameraFile]:
        before, self._seen, now = self._seen, {}, time.monotonic()
        ready, self.settling = [], 0
        for path, name in self._files().items():
            if not (state := _stamp(path)):
                continue
            seen = before.get(path)
            self._seen[path] = seen = seen if seen and seen.state == state else _Seen(state, now)
            if seen.done:
                continue
            if now - seen.since < SETTLE_S:
                self.settling += 1
            elif path.is_file() and is_picture(str(path)):
                ready.append(CameraFile(path, name, now - seen.since > PATIENCE_S))
            else:
                seen.done = True
        return sorted(ready, key=lambda file: _in_counting_order(str(file.path)))

    def done(self, file: CameraFile) -> None:
        self._seen[file.path].done = True

    def erasable(self) -> list[Path] | None:
        tops = [root.parent if root.name.upper() == "DCIM" else root for root in self._roots()]
        return [Path(path) for top in tops for path in walk(str(top))] if tops else None


class Card(WatchedFolder):
    """The DCIM folder of whatever is plugged in."""

    source = "card"

    def __init__(self, mount_points: Sequence[Path] = MOUNT_POINTS) -> None:
        super().__init__(mount_points[0])
        self._mount_points = mount_points

    def _roots(self) -> list[Path]:
        patterns = [f"{'*/' * depth}{DCIM}" for depth in range(3)]
        try:
            roots = [p for top in self._mount_points for each in patterns for p in top.glob(each)]
        except OSError:  # unplugged just now
            roots = []
        roots += [top for top in self._mount_points if top.name.upper() == "DCIM" and top.is_dir()]
        self.status = "card is in" if roots else NO_CARD
        return roots


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:  # unplugged just now
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _in_counting_order(path: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)


def fingerprint(path: Path) -> str:
    """Knows a file again without reading all of a full card at each docking.

    Names, sizes and times will not do: counters restart, and clocks reset.
    """
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        samples = hashlib.sha256(str(size).encode())
        for start in (0, size // 3, size // 2, max(0, size - _SAMPLE_BYTES)):
            file.seek(start)
            samples.update(file.read(_SAMPLE_BYTES))
    return samples.hexdigest()
