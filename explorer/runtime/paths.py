"""Where the program's own files are, and how users' files are read and written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from explorer.errors import InputError, LimitError, located

RESOURCES = Path(__file__).resolve().parents[2] / "resources" / "bnn_explorer"
EXAMPLES = RESOURCES / "examples"
Stamp = tuple[int, int]


def stamp(path: Path) -> Stamp | None:
    """A file's time and size, which change when it is written. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def check_size(path: Path, limit: int) -> None:
    """Refuse a file that is missing, empty or past `limit` bytes, before any of it is read."""
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("this is not a file")
    if size == 0:
        raise InputError("the file is empty")
    if size > limit:
        unit, name = (2**20, "MB") if limit >= 2**20 else (2**10, "KB")
        raise LimitError(f"the file has {-(-size // unit):,} {name}, and the limit is {limit // unit:,} {name}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which then replaces `path` at once. A failure leaves the old file whole."""
    with located(path):
        target = path.resolve()
        draft = target.with_name(f".{os.urandom(6).hex()}.tmp{path.suffix}")
        try:
            draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
