"""Look inside PDF and LaTeX files with other people's programs."""

import shutil
import subprocess

import pytest


def pdf_pages(path, in_drawing_order=False):
    """The text of each page, with its white space made single spaces."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is absent; Debian has it in poppler-utils")
    order = "-raw" if in_drawing_order else "-layout"
    text = subprocess.run(["pdftotext", order, path, "-"], check=True, capture_output=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def pdf_text(path, in_drawing_order=False):
    return " ".join(pdf_pages(path, in_drawing_order))


def compiled(path):
    """The PDF that pdflatex makes of a file."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent; Debian has it, with TikZ, in texlive-pictures")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    log = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=120).stdout.decode(errors="replace")
    assert "Output written" in log, log[-1500:]
    assert "Missing character" not in path.with_suffix(".log").read_text(encoding="latin-1")
    return path.with_suffix(".pdf")
