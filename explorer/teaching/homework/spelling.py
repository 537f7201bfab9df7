"""What a typed answer says, in the many ways in which students write names, numbers, lists and operators."""

import re
import unicodedata
from collections.abc import Sequence

from explorer.errors import InputError

_NEURON = r"(?:h[\d.]*\d|o)"
_NAMES = {
    '[\u200b-\u200d\u2060`"“”]': "",
    "[−–—‐]": "-",
    "⁄": "/",
    r"[^\S\n]+": " ",
    r"(?<=\S) # .*": "",  # a comment
    r"\b([xh])_\{?(\d)\}?": r"\1\2",
    r"\\d?frac\{(\d+)\}\{(\d+)\}": r"\1/\2",
    r"\b(?:shap|d)\s*\(([\w.]+)\)": r"\1",
    "∅": "{}",
    r"\bv\s*\(?\s*\{?([x\d, ]*)\}?\s*\)?(?=\s*[:=](?!>))": r"{\1}",
    r"(?:γ|gamma)\s*[\[(_]?(\d)[\])]?": r"gamma\1",
    r"(?:δ|delta)\s*[\[(_]?(\d)[\])]?": r"delta\1",
    r"(?m)^\s*[-*•]\s+(?=[^\s:=]+\s*[:=](?!>))": "",  # a bullet before a name
    rf"(?m)(^|;)\s*({_NEURON})\s*(?:<[-=]>|[↔⇔≡]|:=)": r"\1\2 =",
}
_OWN_NAME = re.compile(r"^(?:[dfloyφ]|label)(?:\([^()]*\))?\s*=(?!>)")
"""What an answer may call itself, as in `f(x) = x1 | x2`."""
_OPERATORS = {
    r"(?<=[\d'’′])(?=[xh]\d)": " & ",
    r"\\(?:overline|bar)\s*": " ~",
    r"([xh])[\u0304\u0305]": r" ~\1",
    r"([xh][\d.]*\d)['’′\u0304\u0305]": r" ~\1",
    r"/\\|\\land|\\wedge|[·⋅∙•*×⋀∩λ]|\.(?=\s*[~¬(xh])": " & ",
    r"\\/|\\lor|\\vee|[+⋁∪]|(?<![a-z])v(?![a-gi-wyz])": " | ",
    r"\\lnot|\\neg|\bnot(?=[xh]\d)|-(?!>)|[∼˜¬]": " ~",
    r"[\[{]": "(",
    r"[\]}]": ")",
    # Two factors side by side. Names with a space between them could as well be a clause, so they stay an error.
    r"(?<=\)) *(?=[~(]|[xh]\d)|(?<=\d) *(?=\()": " & ",
    r"\$": "",
}
_WORDS = {"and", "or", "not", "xor", "true", "false", "land", "lor", "lnot", "neg", "wedge", "vee", "frac", "dfrac"}


def plain(text: str) -> str:
    """In one spelling of the names, such as x1 for X₁ and {x1,x2} for v({x2, x1})."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞¹²³⁰⁴-⁹])", " ", text)  # or 1½ would turn into 11/2
    text = unicodedata.normalize("NFKC", text).lower()
    for spelling, usual in _NAMES.items():
        text = re.sub(spelling, usual, text)
    return re.sub(r"\{[x\d, ]*\}(?=\s*[:=])", _coalition, text)


def _coalition(members: re.Match[str]) -> str:
    return "{" + ",".join(f"x{digit}" for digit in sorted(re.findall(r"\d", members[0]))) + "}"


def is_prose(line: str) -> bool:
    """Whether it is a remark such as "Thanks!", which no number or formula could go on with."""
    line = plain(line)
    return not re.search(r"[xh]\d|[=&|]|(gamma|delta)\d", line) and bool(set(re.findall("[a-z]{2,}", line)) - _WORDS)


def formula(text: str) -> str:
    """With the operators of other courses in our own spelling."""
    text = _OWN_NAME.sub("", text.strip(" .;"))
    for spelling, usual in _OPERATORS.items():
        text = re.sub(spelling, usual, text)
    return text


def number(text: str) -> str:
    """Of a chain such as `7/96 ≈ 0.07`, the first counts."""
    text = _OWN_NAME.sub("", text.removesuffix(".")).replace("true", "1").replace("false", "0").strip("$ ")
    first, *others = re.split("[=≈]", text)
    if re.search(r"\d\s+\d", text) or not all(re.fullmatch(r"[-+\d.,/% ]+", other) for other in others):
        raise InputError("it must be one number")
    return first


def by_item(text: str, items: Sequence[str], are_numbers: bool) -> list[tuple[str, str]]:
    """Each item's answer, from `h1 = 2; h2 = 3` or from a list of them all in order."""
    text = plain(text)
    before, *named = re.split(rf"(?<![\w.])({'|'.join(map(re.escape, items))})\s*[:=](?!>)", text)
    if named and not before.strip():
        return [(item, answer.strip(" \t\n,;")) for item, answer in zip(named[::2], named[1::2], strict=True)]
    if len(items) == 1:
        return [(items[0], text)]
    if len(re.findall(r"(?m)^\s*- ", text)) == len(items):
        raise InputError("the dashes could be bullets or minus signs")
    if are_numbers:
        text = re.sub(r"\s*([/=≈])\s*", r"\1", re.sub(r"([-+])\s+", r"\1", text)).strip("[]() \n")
        text = re.sub(r",? and ", ", ", text)
    for separator in (";", r"\n", r",\s", r"\s", ",") if are_numbers else (";", r"\n"):
        answers = [answer.strip(" \t\n,;") for answer in re.split(f"(?:{separator})+", text.strip(" \t\n,;"))]
        if len(answers) == len(items):
            return list(zip(items, answers, strict=True))
    raise InputError(f"it needs {len(items)} answers in order, or each after its name, as in '{items[0]} = …'")
