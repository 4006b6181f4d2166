"""A folder whose files survive a power cut once saved."""

from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage

from firmware_app.private_files import flush_folder


class DurableFolder(FileSystemStorage):
    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        name = super().save(name, content, max_length)
        path = Path(self.path(name))
        for each in (path, *path.parents[: name.count("/") + 2]):
            flush_folder(each)
        return name
