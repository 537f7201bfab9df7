"""What a lecturer has typed for a tour's step, as paragraphs."""

import re

from explorer.teaching.blocks import Paragraph, paragraph
from explorer.teaching.spans import NBSP, Inline, bold, line
from explorer.words import subscripted


def text_of(typed: str) -> list[Paragraph]:
    """A caption is plain text, except that **this** is bold, x1 is set as x₁, and an empty line starts a paragraph."""

    def styled(text: str) -> Inline:
        text = re.sub(r"\w+", lambda word: subscripted(word[0]), text)
        text = re.sub(r"\(\S{1,5}( [∧∨] \S{1,5}?){1,3}\)", lambda bracket: bracket[0].replace(" ", NBSP), text)
        parts = re.split(r"\*\*(.+?)\*\*", text)
        return line(*(bold(part) if k % 2 else part for k, part in enumerate(parts)))

    return [paragraph(styled(text)) for text in re.split(r"\n\s*\n", typed.strip()) if text]
