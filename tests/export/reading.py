"""Look inside PDF and LaTeX files with other people's programs."""

import shutil
import subprocess
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image


def pdf_pages(path, in_drawing_order=False):
    """The text of each page, with its white space made single spaces."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is absent; Debian has it in poppler-utils")
    order = "-raw" if in_drawing_order else "-layout"
    text = subprocess.run(["pdftotext", order, path, "-"], check=True, capture_output=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def pdf_text(path, in_drawing_order=False):
    return " ".join(pdf_pages(path, in_drawing_order))


def likeness_by_word(pdf, png):
    """Each word of a PDF, with the correlation between Poppler's picture of it and the same place in a PNG."""
    ours = Image.open(png).convert("L")
    size = ["-scale-to-x", str(ours.width), "-scale-to-y", str(ours.height)]
    theirs = Image.open(BytesIO(subprocess.check_output(["pdftoppm", "-gray", *size, pdf])))
    page = ElementTree.fromstring(subprocess.check_output(["pdftotext", "-bbox", pdf, "-"])).find(".//{*}page")
    scales = (ours.width / float(page.get("width")), ours.height / float(page.get("height"))) * 2
    for word in page:
        box = [
            float(word.get(edge)) * scale for edge, scale in zip(("xMin", "yMin", "xMax", "yMax"), scales, strict=True)
        ]
        # Coarsely, since the two programs round a letter's place in their own ways.
        grey = [np.ravel(image.crop(box).reduce(4)) for image in (ours, theirs)]
        yield word.text, np.corrcoef(*grey)[0, 1] if grey[0].std() else 0.0


def compiled(path):
    """The PDF that pdflatex makes of a file."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent; Debian has it, with TikZ, in texlive-pictures")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    log = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=120).stdout.decode(errors="replace")
    assert "Output written" in log, log[-1500:]
    assert "Missing character" not in path.with_suffix(".log").read_text(encoding="latin-1")
    return path.with_suffix(".pdf")
