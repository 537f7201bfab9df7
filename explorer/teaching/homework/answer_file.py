"""A student's answer file: lines such as `cnf: (x1 | ~x2) & x3`, as a sheet's page saves them or as people type them.

An answer goes on up to the next key. A remark among the lines of a number or a formula is left out, and reported.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from explorer.errors import InputError
from explorer.runtime import paths
from explorer.tables import encoding
from explorer.teaching.homework.spelling import is_prose, plain

MAX_BYTES = 2**16
_KEYS = {
    "sheet": r"(?:sheet|variant)(?: no\.?| number)?",
    "name": "name|student",
    "homework": "homework",
    "label": "label",
    "d": "d",
    "formula": "formula[se]?",
    "cnf": "cnf",
    "sdd": "sdd",
    "circuit": "circuit",
    "coalitions": "coalitions?",
    "gamma-delta": "gamma[-_ /]?delta|γ[-/ ]?δ",
    "scores": "shap[ -]scores?|scores?|shap",
}
_LINE = re.compile(
    rf"[\s>*•-]*(?:q?\d{{1,2}}[.)]?[\s*]*)?(?P<key>{'|'.join(_KEYS.values())}|question\s?\d{{1,2}})"
    r"(?:\**\s*(?P<colon>[:=：])\**|\s+(?![-–\s]))(?P<value>.*)",
    re.IGNORECASE,
)
_ONE_LINE = ("sheet", "name", "homework")
_FREE_TEXT = ("question", "sdd", "circuit")


@dataclass
class AnswerFile:
    texts: dict[str, list[str]] = field(default_factory=dict)
    """By key, what follows it each time that it stands."""
    unread: list[int] = field(default_factory=list)
    """The numbers of the lines that belong to no key."""

    def said(self, key: str) -> list[str]:
        """The different texts that are not empty."""
        return list(dict.fromkeys(filter(None, map(str.strip, self.texts.get(key, ())))))

    @property
    def sheet(self) -> int:
        said = [re.fullmatch(r"(?:sheet|variant|no\.?)?[-# ]*([0-9]{1,9})\.?", plain(t)) for t in self.said("sheet")]
        numbers = {int(number[1]) for number in said if number}
        if not said:
            raise InputError("it has no line such as 'sheet: 2'")
        if not all(said) or len(numbers) > 1:
            raise InputError(f"it doesn't name one sheet, but {' and '.join(self.said('sheet'))[:80]!r}")
        return numbers.pop()


def read(path: Path) -> AnswerFile:
    paths.check_size(path, MAX_BYTES)
    data = path.read_bytes()
    if not (found := encoding.detected(data)):
        raise InputError("it is not plain text")
    return from_text(data.decode(found).removeprefix("\ufeff"))


def from_text(text: str) -> AnswerFile:
    answers, open_key, open_indent = AnswerFile(), "", 0
    for number, line in enumerate(text.splitlines(), start=1):
        is_free, indent = open_key.startswith(_FREE_TEXT), len(line) - len(line.lstrip())
        is_quoted = open_key.startswith("question") and indent > open_indent  # it may hold anything, also a key
        if not is_quoted and (start := _key_and_value(line)):
            open_key, open_indent = start[0], indent
            answers.texts.setdefault(open_key, []).append(start[1])
        elif not is_free and re.fullmatch(r"[-=_\s]*|\s*#.*", line):
            continue
        elif is_free or (open_key and _goes_on(open_key, answers.texts[open_key][-1], line)):
            answers.texts[open_key][-1] += "\n" + line.strip()
        else:
            answers.unread.append(number)
    return answers


def _key_and_value(line: str) -> tuple[str, str] | None:
    """The colon may be missing, unless the line then reads as a sentence or a title."""
    match = _LINE.fullmatch(line)
    if not match:
        return None
    word = re.sub(r"question\s?0?", "question ", match["key"].lower())
    key = next((key for key, spellings in _KEYS.items() if re.fullmatch(spellings, word)), word)
    if not match["colon"] and (key in ("name", "homework") or key.startswith("question") or is_prose(match["value"])):
        return None
    return key, match["value"]


def _goes_on(key: str, so_far: str, line: str) -> bool:
    return not so_far.strip() if key in _ONE_LINE else not is_prose(line)
