"""A student's answer file: lines such as `cnf: (x1 | ~x2) & x3`, as a sheet's page saves them or as people type them.

An answer goes on over the following lines, up to an empty one or the next key.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from explorer.errors import InputError
from explorer.runtime import paths
from explorer.tables import encoding

MAX_BYTES = 2**16
_KEYS = {
    "sheet": "sheet|variant",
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
    rf"\s*(?:[-*•]\s+|\d{{1,2}}[.)]\s*)?(?P<key>{'|'.join(_KEYS.values())}|question \d{{1,2}})"
    r"(?:\s*[:=]|\s+(?=[hox][\d._]*\s*[:=]))(?P<value>.*)",
    re.IGNORECASE,
)
_ONE_LINE = ("sheet", "name", "homework")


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
    answers, open_key = AnswerFile(), ""
    for number, line in enumerate(text.splitlines(), start=1):
        is_quoted = open_key.startswith("question") and line[:1] in (" ", "\t")  # free text may hold anything
        match = None if is_quoted else _LINE.fullmatch(unicodedata.normalize("NFKC", line))
        if match:
            word = match["key"].lower()
            key = next((key for key, spellings in _KEYS.items() if re.fullmatch(spellings, word)), word)
            answers.texts.setdefault(key, []).append(match["value"])
            open_key = "" if key in _ONE_LINE else key
        elif not is_quoted and (not line.strip() or line.lstrip().startswith("#")):
            open_key = open_key if line.strip() or not (open_key and answers.texts[open_key][-1].strip()) else ""
        elif open_key:
            answers.texts[open_key][-1] += "\n" + line.strip()
        else:
            answers.unread.append(number)
    return answers


# What an answer says.

_NAMES = {
    r"\bshap\s*\((\w+)\)": r"\1",
    r"\bv\s*\(\s*(\{[^{}]*\}|∅)\s*\)": r"\1",
    "∅": "{}",
    r"\b([xh])_\{?(\d)\}?": r"\1\2",
    r"(?:γ|gamma)\s*[\[(_]?(\d)[\])]?": r"gamma\1",
    r"(?:δ|delta)\s*[\[(_]?(\d)[\])]?": r"delta\1",
    "[−–]": "-",
    "⁄": "/",
}
_OPERATORS = {
    r"/\\|\\land|\\wedge|[·⋅∙*×]": " & ",
    r"\\/|\\lor|\\vee|\+|\bv\b": " | ",
    r"\\lnot|\\neg|-(?!>)|[∼˜]": " ~",
    r"[\[{]": "(",
    r"[\]}]": ")",
    r"\$|\.$": "",
}


def plain(text: str) -> str:
    """In one spelling of the names, such as x1 for X₁ and {x1,x2} for v({x2, x1})."""
    text = unicodedata.normalize("NFKC", text).lower()
    for spelling, usual in _NAMES.items():
        text = re.sub(spelling, usual, text)
    return re.sub(r"\{[x\d, ]*\}(?=\s*[:=])", lambda s: f"{{{','.join(sorted(re.findall('x[0-9]', s[0])))}}}", text)


def formula(text: str) -> str:
    """With the operators of other courses in our own spelling."""
    for spelling, usual in _OPERATORS.items():
        text = re.sub(spelling, usual, text)
    return text


def by_item(text: str, items: Sequence[str], are_numbers: bool) -> list[tuple[str, str]]:
    """Each item's answer, from `h1 = 2; h2 = 3` or from a list of them all in order."""
    text = plain(text)
    before, *named = re.split(rf"(?<![\w.])({'|'.join(map(re.escape, items))})\s*[:=](?!>)", text)
    if named and not before.strip():
        return [(item, answer.strip(" \t\n,;")) for item, answer in zip(named[::2], named[1::2], strict=True)]
    if len(items) == 1:
        return [(items[0], text)]
    if are_numbers:
        text = re.sub(r"\s*/\s*", "/", re.sub(r"([-+])\s+", r"\1", text)).strip("[]() \n")
    for separator in (";", r"\n", r",\s", r"\s", ",") if are_numbers else (";", r"\n"):
        answers = [answer.strip(" \t\n,;") for answer in re.split(f"(?:{separator})+", text.strip(" \t\n,;"))]
        if len(answers) == len(items):
            return list(zip(items, answers, strict=True))
    raise InputError(
        f"expected {len(items)} answers in order, or each by its name, as in {items[0]} = …; {items[1]} = …"
    )
