"""What .vtree, .sdd and .nnf files share: a header with a count, and then a line per node, children first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, counted
from explorer.formats.comments import Comments

_NUMBERS = re.compile(r"(?:\s+[-+]?[0-9]{1,18})*")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    kind: str
    fields: list[int]

    def error(self, cause: str) -> InputError:
        return InputError(f"line {self.number}: {cause}")


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def lines_of(text: str, header: str, comments: Comments) -> Iterator[Line]:
    """The header, which has a form such as 'sdd NODES', and then as many lines as it promises. It fills `comments`."""
    keyword, *counts = header.split()
    promised, found = None, 0
    for number, raw in enumerate(map(str.strip, text.split("\n")), start=1):
        if not raw or raw == "\x1a":
            continue
        if raw[0] in "cC":
            comments.append((number, raw))
            continue
        kind, *words = raw.replace("−", "-").split()
        line = Line(number, kind.upper(), [])
        is_numeric = _NUMBERS.fullmatch(raw.replace("−", "-"), len(kind))
        if promised is None and not (kind.lower() == keyword and is_numeric and len(words) == len(counts)):
            cause = "the file is not UTF-8 text" if "\0" in raw else f"found {raw[:40]!r}"
            raise line.error(f"expected '{header}', but {cause}")
        if not is_numeric:
            raise line.error(f"a node is a letter and whole numbers, not {raw[:40]!r}")
        line.fields.extend(map(int, words))
        if promised is None:
            promised, header_line = line.fields[0], line
        else:
            found += 1
        if found > promised:
            raise line.error(f"the '{keyword}' line promises only {counted(promised, 'node')}")
        if found % 20_000 == 0:
            budget.tick("Reading nodes", found / max(promised, 1))
        yield line
    if promised is None:
        raise InputError(f"the line '{header}' is missing")
    if found < promised:
        raise header_line.error(f"{counted(promised, 'node')} promised and {found:,} found, so the file may be cut off")
    if not found:
        raise header_line.error("there are no nodes")
