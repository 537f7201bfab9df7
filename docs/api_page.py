"""The API reference, from the docstrings and signatures. `make_pages.py` writes it."""

import ast
import dataclasses
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import explorer
from explorer import budget
from explorer.export.inline import NotebookFigure
from explorer.questions.comparison import Comparison
from explorer.questions.counterfactual import Counterfactual
from explorer.questions.counts import Count
from explorer.questions.every_reason import EveryReason
from explorer.questions.inspection import Inspection, Protected


def _exported(names: str) -> list[Any]:
    return [getattr(explorer, name) for name in names.split()]


SECTIONS = {
    "Models": _exported("load from_torch from_arrays from_formula train as_network save Model TableFile"),
    "Scores": _exported("Explainer Explanation explain_classes ClassExplanations"),
    "Other answers": [
        *_exported("compare Reason"),
        *(EveryReason, Counterfactual, Inspection, Protected, Count, Comparison, NotebookFigure),
    ],
    "Budgets": [budget.Budget, budget.within],
    "Errors and warnings": _exported("ExplorerError InputError LimitError ModelNote TableNote"),
}
MEMBERS = {
    "Model": "name description feature_names n_features classes n_classes grid entities notes network predict",
    "Explainer": (
        "__call__ shap_values expected_value explain_classes interactions predict reasons every_reason "
        "counterfactuals probability ignored_features inspect count between diagram"
    ),
    "Explanation": (
        "values base_values outputs labels classes data categories feature_names shape standard_errors samples "
        "estimated title index model_output distribution class_name focused why_zero to_frame to_shap"
    ),
    "NotebookFigure": "svg save",
    "Budget": "memory seconds total_seconds listener",
    "ExplorerError": "",
    "InputError": "",
    "LimitError": "",
}
"""What is for users, where a class also has members that only the program needs. Other classes are listed whole."""
_WIDTH = 110


def _field_docstrings(cls: type) -> dict[str, str]:
    """The string under each field, which Python itself doesn't keep."""
    found = {}
    for base in filter(dataclasses.is_dataclass, reversed(cls.__mro__)):
        body = ast.parse(inspect.getsource(base)).body[0].body
        for field, below in pairwise([*body, None]):
            if isinstance(field, ast.AnnAssign):
                found[field.target.id] = inspect.cleandoc(below.value.value) if isinstance(below, ast.Expr) else ""
    return found


def _docstring(thing: Any) -> str:
    """Its own: not a base class's, nor the signature that a dataclass gets for one."""
    text = inspect.cleandoc(thing.__doc__ or "")
    return "" if inspect.isclass(thing) and text.startswith(f"{thing.__name__}(") else text


def members(cls: type) -> Iterator[tuple[str, str, Any]]:
    """Each one's name, its docstring, and its function if it is a method."""
    fields = _field_docstrings(cls)
    listed = MEMBERS.get(cls.__name__, " ".join(name for name in {**fields, **vars(cls)} if name[0] != "_"))
    for name in listed.split():
        if name in fields:
            yield name, fields[name], None
        else:
            member = inspect.getattr_static(cls, name)
            yield name, _docstring(member), None if isinstance(member, property | cached_property) else member


def undocumented() -> list[str]:
    things = [thing for section in SECTIONS.values() for thing in section]
    missing = [name for name in explorer.__all__ if getattr(explorer, name) not in things]
    missing += [thing.__name__ for thing in things if not _docstring(thing)]
    for cls in filter(inspect.isclass, things):
        missing += [f"{cls.__name__}.{name}" for name, text, _ in members(cls) if not text]
    return missing


def _signature(name: str, function: Any) -> str:
    """With the defaults and the type of the result. The docstrings say what the arguments may be."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"]
    call = name + str(inspect.Signature(bare)).replace("'", '"')
    result = signature.return_annotation
    if not inspect.isclass(function) and result not in (signature.empty, None, Any) and function is not budget.within:
        call += " -> " + re.sub(r"\w+\.|'", "", inspect.formatannotation(result))
    lines = [""]
    for part in re.split(r"(?<=,) ", call):
        if lines[-1] and len(lines[-1]) + len(part) > _WIDTH:
            lines.append(" " * len(name))
        lines[-1] += f" {part}" if lines[-1] else part
    return "```text\n" + "\n".join(lines) + "\n```"


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    cells = [f"| `{name}` | {' '.join(text.split()).replace('|', '&#124;')} |" for name, text in rows]
    return "\n".join([f"| {heading} | meaning |", "|---|---|", *cells])


def _prose(docstring: str) -> list[str]:
    text, _, arguments = docstring.partition("\n\nArgs:\n")
    rows = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", arguments, re.MULTILINE)
    return [text, _table("argument", rows)] if rows else [text]


def _name(thing: Any) -> str:
    return f"budget.{thing.__name__}" if thing.__module__ == budget.__name__ else thing.__name__


def _entry(thing: Any) -> list[str]:
    name = _name(thing)
    parts = [f"### {name}"]
    if not inspect.isclass(thing) or thing in (explorer.Explainer, explorer.TableFile):
        parts.append(_signature(name, thing))
    parts += _prose(_docstring(thing))
    if inspect.isclass(thing):
        listed = list(members(thing))
        if attributes := [(member, text) for member, text, method in listed if not method]:
            parts.append(_table("attribute", attributes))
        for member, text, method in listed:
            if method:
                call = "explainer" if member == "__call__" else member
                heading = "Calling an explainer" if member == "__call__" else f"{name}.{member}"
                parts += [f"#### {heading}", _signature(call, method), *_prose(text)]
    return parts


def api() -> str:
    parts = [
        "# API reference",
        "<!-- Made by make_pages.py. Edit the docstrings instead. -->",
        "These are the names of the package `explorer`, and the types of their results.\n"
        "[Python](python.md) shows them in use.",
        "\n".join(f"- **{section}:** " + ", ".join(map(_link, things)) for section, things in SECTIONS.items()),
    ]
    for section, things in SECTIONS.items():
        parts += [f"## {section}", *(part for thing in things for part in _entry(thing))]
    return "\n\n".join(parts) + "\n"


def _link(thing: Any) -> str:
    return f"[`{_name(thing)}`](#{_name(thing).replace('.', '').lower()})"
