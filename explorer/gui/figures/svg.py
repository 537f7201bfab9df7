"""Make Qt's SVG look the same in browsers, editors and slide programs."""

import re
from xml.etree import ElementTree

from PySide6.QtGui import QFontInfo

from explorer.gui import theme

_PAIR = re.compile(r"([-+.\de]+),([-+.\de]+)")
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_XLINK = "http://www.w3.org/1999/xlink"
ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
ElementTree.register_namespace("xlink", _XLINK)


def portable(svg: bytes) -> bytes:
    root = ElementTree.fromstring(_NOT_XML.sub(b" ", svg))
    for unwanted in root.findall("{*}title") + root.findall("{*}desc"):
        root.remove(unwanted)
    # Qt names its default font "Sans Serif", which others don't know.
    family = f"'{QFontInfo(theme.font()).family()}', Verdana, sans-serif"
    for element in root.iter():
        if "font-family" in element.attrib:
            element.set("font-family", family)
        if any(child.get("vector-effect") == "non-scaling-stroke" for child in element):
            _apply_transform(element)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def for_qt(svg: bytes) -> bytes:
    """Qt's own renderer skips an inner <svg>, with which the map clips, and takes just one name for a font."""
    root = ElementTree.fromstring(svg)
    for inner in root.findall(".//{*}svg"):
        inner.tag, inner.attrib = "g", {}
    for image in root.findall(".//{*}image[@href]"):
        image.set(f"{{{_XLINK}}}href", image.attrib.pop("href"))
    for element in root.iter():
        if "font-family" in element.attrib:
            element.set("font-family", QFontInfo(theme.font()).family())
    return ElementTree.tostring(root)


def _apply_transform(group: ElementTree.Element) -> None:
    """Move the points themselves. Many programs ignore non-scaling-stroke, and would scale a chart's lines."""
    matrix = group.attrib.pop("transform", "matrix(1,0,0,1,0,0)")
    a, b, c, d, e, f = map(float, matrix.removeprefix("matrix(").removesuffix(")").split(","))

    def moved(pair: re.Match[str]) -> str:
        x, y = float(pair[1]), float(pair[2])
        return f"{a * x + c * y + e:.2f},{b * x + d * y + f:.2f}"

    for shape in group:
        key = next((key for key in ("d", "points") if key in shape.attrib), None)
        shape.attrib.pop("vector-effect", None)
        if key:
            shape.set(key, _PAIR.sub(moved, shape.attrib[key]))
        else:
            shape.set("transform", matrix)
