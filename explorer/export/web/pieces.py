"""The page's HTML, with each distinct piece stored once. A piece is some text, or a list of other pieces' numbers."""

import base64
import gzip
import json
from collections.abc import Iterable
from html import escape
from typing import Any

from explorer.figures.scene import Box, Group, Layer, Mark, Scene
from explorer.figures.svg import element, tags_of


class Pieces:
    def __init__(self) -> None:
        self._numbers: dict[str | tuple[int, ...], int] = {}
        self._layers: dict[Layer, int] = {}

    def add(self, *parts: str | int) -> int:
        """The number of the piece that is made of this HTML and these pieces."""
        numbers = tuple([part if isinstance(part, int) else self._number(part) for part in parts])
        return numbers[0] if len(numbers) == 1 else self._number(numbers)

    def _number(self, piece: str | tuple[int, ...]) -> int:
        return self._numbers.setdefault(piece, len(self._numbers))

    def _marks(self, marks: Iterable[Mark]) -> int:
        return self._number(tuple([self._mark(mark) for mark in marks]))

    def _mark(self, mark: Mark) -> int:
        if isinstance(mark, Group):
            opening, closing = tags_of(mark)
            return self.add(opening, self._marks(mark.marks), closing)
        if isinstance(mark, Layer):
            if mark not in self._layers:
                self._layers[mark] = self._marks(mark.marks)
            return self._layers[mark]
        return self._number(element(mark))

    def picture(self, scene: Scene, controls: str = "", part: Box | None = None) -> int:
        """It grows and shrinks a little with the screen, and past that it scrolls. The controls lie over it."""
        box = part or scene.box
        least = 0 if part else 0.75 * box.width
        opening = (
            f'<div class="scrolls"><div class="picture" style="min-width:{least:.0f}px;'
            f'max-width:{1.3 * box.width:.0f}px"><svg viewBox="{box.left:.0f} {box.top:.0f} {box.width:.0f} '
            f'{box.height:.0f}" role="group" aria-label="{escape(scene.description)}">'
        )
        return self.add(opening, self._marks(scene.marks), f"</svg>{controls}</div></div>")

    def packed(self, contents: dict[str, Any]) -> str:
        """With the contents that refer to them, in letters that are safe anywhere in a page."""
        text = json.dumps(contents | {"pieces": list(self._numbers)}, separators=(",", ":"))
        return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()


def placed_over(box: Box, scene: Scene) -> str:
    """The attributes of a control that covers this part of a picture."""
    left, width = (100 * x / scene.width for x in (box.left, box.width))
    top, height = (100 * y / scene.height for y in (box.top, box.height))
    return f'class="over" style="left:{left:.2f}%;top:{top:.2f}%;width:{width:.2f}%;height:{height:.2f}%"'
