"""A figure under its answer, and figures side by side under their titles."""

from collections.abc import Sequence

from explorer.figures.compose import MARGIN, Swatch, captioned, overlaid, paragraph, shifted, stacked
from explorer.figures.parts import enlarged
from explorer.figures.scene import Figure, Scene, Size
from explorer.figures.style import Style


def body_style(style: Style, size: Size | None, width: float, height: float) -> Style:
    """Larger type where a figure has room, but smaller than that of the headline above it."""
    return enlarged(style, size and Size(min(size.width, 1.6 * width), size.height), width, height)


def headed(figure: Figure, headline: str, gloss: str = "", swatches: Sequence[Swatch] = (), note: str = "") -> Figure:
    """Under its answer in large type, which the gloss continues."""
    return Figure(_headed, captioned(figure, "", swatches, note), headline, gloss)


def _headed(figure: Figure, headline: str, gloss: str, size: Size | None, style: Style) -> Scene:
    style = enlarged(style, size, 92 * style.size, 36 * style.size)
    body = None if size else figure(None, style)
    width = size.width if size else max(body.width if body else 0, 36 * style.size)
    large = paragraph(headline, width, style, style.colours.text, style.headline, bold=True)
    small = paragraph(gloss, width, style, style.colours.dim, style.large)
    if large.width + small.width - MARGIN <= width:
        level = (large.height - small.height) / 2 + 0.36 * (style.headline - style.large)
        above = overlaid([large, shifted(small, large.width - MARGIN, level)])
    else:
        above = stacked([large, small])
    return stacked([above, body or figure(size and size.less(height=above.height), style)])


def panels(parts: Sequence[tuple[str, Figure]]) -> Figure:
    """Side by side in equal widths, each under its title. The later lines of a title are small."""
    return Figure(_panels, tuple(parts))


def _panels(parts: Sequence[tuple[str, Figure]], size: Size | None, style: Style) -> Scene:
    c, width = style.colours, size.width / len(parts) if size else 26 * style.size
    titles = []
    for title, _ in parts:
        first, _, rest = title.partition("\n")
        lines = [
            paragraph(first, width, style, c.text, style.size, True),
            paragraph(rest, width, style, c.dim, style.small),
        ]
        titles.append(stacked(lines, gap=-4, centred=True))
    heading = max(title.height for title in titles) + style.line / 2
    height = min(size.height - heading if size else width + 3 * style.line, width + 3 * style.line)
    top = max((size.height - heading - height) / 2, 0) if size else 0
    placed = [Scene(width * len(parts), size.height if size else heading + height)]
    for k, (words, (_, figure)) in enumerate(zip(titles, parts, strict=True)):
        placed.append(shifted(words, (k + 0.5) * width - words.width / 2, top + style.line / 2))
        placed.append(shifted(figure(Size(width, max(height, 1)), style), k * width, top + heading))
    return overlaid(placed)
