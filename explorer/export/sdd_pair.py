"""An SDD is written as two files, of which the user names one."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from explorer.errors import InputError, located
from explorer.formats import circuit_files
from explorer.logic.sdd import Sdd
from explorer.runtime import paths


def write_sdd(path: Path, sdd: Sdd, names: Sequence[str], comments: Sequence[str] = ()) -> None:
    vtree_path, vtree = path.with_suffix(".vtree"), circuit_files.vtree_text(sdd.vtree, names)
    with located(vtree_path):
        if vtree_path.exists() and not _holds(vtree_path, vtree) and not _written_together(path, vtree_path):
            raise InputError(f"the vtree of {path.name} would replace this file; move it, or choose another name")
    with paths.replacing(path) as draft:
        draft.write_text(circuit_files.sdd_text(sdd, names, comments), encoding="utf-8", newline="\n")
        paths.write_text(vtree_path, vtree)


def _holds(path: Path, text: str) -> bool:
    return path.stat().st_size == len(text.encode()) and path.read_bytes() == text.encode()


def _written_together(sdd_path: Path, vtree_path: Path) -> bool:
    """Both files of an earlier export begin with the same comments, which name the features."""
    return sdd_path.is_file() and _comments(sdd_path) == _comments(vtree_path) != []


def _comments(path: Path) -> list[bytes]:
    with path.open("rb") as file:
        return list(takewhile(lambda line: line.startswith(b"c var "), file))
