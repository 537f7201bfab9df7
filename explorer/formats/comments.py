"""The comments that describe variables in DIMACS, SDD and NNF files.

c var 3 near the bay
c rule 3 {"column": "ocean_proximity", "equals": "NEAR BAY"}
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain

import msgspec

from explorer.errors import InputError, located
from explorer.model.features import Feature
from explorer.model.model import Model

Comments = list[tuple[int, str]]
"""A file's comments, each with the number of its line."""
_NAME = re.compile(r"c\s+var\s+(\d{1,9})\s+(.+)")
_RULE = re.compile(r'c\s+rule\s+(\d{1,9})\s+(\{\s*".*)')


def name_comments(names: Sequence[str]) -> list[str]:
    return [f"c var {i} {' '.join(name.splitlines())}" for i, name in enumerate(names, start=1)]


def rule_comments(features: Sequence[Feature]) -> list[str]:
    """With these, a file opens with its one-hot groups, and reads raw tables."""
    lines = []
    for i, feature in enumerate(features, start=1):
        rule = {
            f.name: getattr(feature, f.name) for f in fields(feature)[1:] if getattr(feature, f.name) is not f.default
        }
        if rule:
            lines.append(f"c rule {i} {json.dumps(rule)}")
    return lines


@dataclass(frozen=True)
class _Comment:
    line: int
    variable: int
    text: str


def _matching(pattern: re.Pattern[str], comments: Comments) -> list[_Comment]:
    return [_Comment(line, int(match[1]), match[2]) for line, text in comments if (match := pattern.fullmatch(text))]


def names_in(comments: Comments) -> list[_Comment]:
    return _matching(_NAME, comments)


def describe(model: Model, variables: Sequence[int], comments: Comments) -> Model:
    """Feature i of the model is variables[i] of the file."""
    features = {variable: Feature(f"x{variable}") for variable in variables}
    candidates = [comment for comment in names_in(comments) if comment.variable in features]
    names = _listing(candidates, variables) or _single_words(candidates)
    for comment in names:
        if "\ufffd" in comment.text:
            raise InputError(f"line {comment.line}: the name is not UTF-8 text; save the file as UTF-8")
        features[comment.variable] = Feature(comment.text)
    for comment in _matching(_RULE, comments):
        if comment.variable in features:
            with located(f"line {comment.line}"):
                features[comment.variable] = _with_rule(features[comment.variable].name, comment.text)
    named = {comment.variable for comment in names}
    prose = [comment for comment in candidates if comment.variable not in named]
    notes = model.notes
    if prose:
        notes += (
            f"Line {prose[0].line} was read as prose, not as a name. After 'c var 3' a name is one word that no "
            "other variable has, unless every variable is named.",
        )
    return replace(model, features=tuple(features.values()), notes=notes)


def _listing(comments: list[_Comment], variables: Sequence[int]) -> list[_Comment]:
    """Comments that name every variable once, as in our exports. Only then can a name be told from a sentence."""
    n, wanted = len(variables), list(variables)
    runs = (comments[start : start + n] for start, comment in enumerate(comments) if comment.variable == wanted[0])
    for run in chain([sorted(comments, key=lambda comment: comment.variable)], runs):
        if [comment.variable for comment in run] == wanted and len({comment.text for comment in run}) == n:
            return run
    return []


def _single_words(comments: list[_Comment]) -> list[_Comment]:
    """The one-word comments that no other contradicts."""
    words = {(comment.variable, comment.text): comment for comment in comments if len(comment.text.split()) == 1}
    variables, texts = Counter(variable for variable, _ in words), Counter(text for _, text in words)
    return [comment for comment in words.values() if variables[comment.variable] == texts[comment.text] == 1]


def _with_rule(name: str, text: str) -> Feature:
    try:
        return msgspec.convert(json.loads(text) | {"name": name}, Feature)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"the rule can't be read: {error}") from None
