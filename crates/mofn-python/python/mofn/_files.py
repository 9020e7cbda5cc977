"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile

Path = str | os.PathLike[str]


def write(path: Path, text: str) -> None:
    """Writes a file whole or not at all. Through a link, the file linked to is replaced."""
    real = os.path.realpath(path)
    is_open = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    is_replaceable = os.path.isfile(real) and os.access(real, os.W_OK)
    if is_open or (os.path.exists(real) and not is_replaceable):
        # A device or a redirected stream is added to; a folder or a read-only file gets its error.
        with open(path, "ab") as file:
            file.write(text.encode())
        return
    try:
        folder = tempfile.TemporaryDirectory(prefix=".mofn-", dir=os.path.dirname(real))
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    with folder:
        draft = os.path.join(folder.name, "draft")
        with open(draft, "wb") as file:
            file.write(text.encode())
        if os.path.exists(real):
            shutil.copymode(real, draft)
        os.replace(draft, real)
