"""From a text file's bytes to its lines."""

import io
from collections.abc import Iterator
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, located
from explorer.runtime import paths
from explorer.tables.rows import WORKBOOKS

ASSUMED = "cp1252"
"""For a file that is not Unicode. Nothing in such a file says which encoding it has."""
ASSUMED_NOTE = (
    "The file is not UTF-8, so Windows-1252 was assumed. "
    "If its letters look wrong, give its encoding, as in --encoding cp1250 or TableFile(path, encoding='cp1250')."
)
OFFERED = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859_2": "Central European (ISO 8859-2)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "mac_roman": "Macintosh",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
"""What the window lets users choose from."""
_DETECTED = ["utf_8", "utf_16", ASSUMED]
_BLOCK = 2**18


def detected(data: bytes) -> str | None:
    import charset_normalizer

    # A table is no prose, so a sample of one character keeps the library from judging how it reads.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=_DETECTED, steps=1, chunk_size=1, threshold=1e9, preemptive_behaviour=False
    ).best()
    return match.encoding if match else None


def blocks(data: bytes, encoding: str | None) -> Iterator[str]:
    """The text, in blocks of whole lines."""
    if encoding is None:
        raise InputError(
            "this is not text in UTF-8, UTF-16 or Windows-1252; give its --encoding, or save it as 'CSV UTF-8' or .xlsx"
        )
    stream = io.BytesIO(data)
    try:
        file = io.TextIOWrapper(stream, encoding=encoding)
    except (LookupError, ValueError):
        raise InputError(f"no encoding is named {encoding!r}; some are utf-8, cp1250 and shift_jis") from None
    try:
        block = file.readline().removeprefix("\ufeff") + file.read(_BLOCK)
        while block:
            budget.tick("Reading rows", stream.tell() / len(data))
            yield block + file.readline()
            block = file.read(_BLOCK)
    except UnicodeError:
        raise InputError(f"this is not text in {encoding}; give another encoding") from None


def samples(path: Path) -> dict[str, str]:
    """How each offered encoding reads a telling line. There are none if the file is Unicode or a workbook."""
    if path.suffix.lower() in WORKBOOKS:
        return {}
    with located(path):
        paths.check_size(path, budget.MAX_TABLE_BYTES)
        budget.reserve(3 * path.stat().st_size, "the table")
        data = path.read_bytes()
    if data.isascii() or detected(data) not in (ASSUMED, None):
        return {}
    line = next(line for line in io.BytesIO(data) if not line.isascii())
    first = next(i for i, byte in enumerate(line) if byte > 127)
    stretch = line[max(0, first - 12) : first + 36]
    return {encoding: " ".join(stretch.decode(encoding, "replace").split()) for encoding in OFFERED}
