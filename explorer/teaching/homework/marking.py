"""Marks answer files against a folder of homework. Nothing in a file is run, and no file can stop another's marking."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, LimitError, counted, located
from explorer.formats import formula_text
from explorer.model.entities import all_entities
from explorer.teaching.homework import answer_file, folder, parts, spelling
from explorer.teaching.homework.answer_file import AnswerFile
from explorer.teaching.homework.variants import Variant
from explorer.teaching.neuron import Neuron
from explorer.teaching.quiz import FormulaKey, NumberKey, Verdict, compared

DRAWN = ("sdd", "circuit")
FOR_THE_LECTURER, NOT_ANSWERED, RIGHT = "The lecturer marks this.", "Not answered.", "Right."


@dataclass(frozen=True)
class NeuronKey:
    """Any formula of the features and the earlier layers' neurons is right, if it gives the neuron's outputs."""

    variant: Variant
    neuron: Neuron

    @cached_property
    def names(self) -> list[str]:
        """Of the first columns of the variant's truth table."""
        earlier = (each.name for each in parts.neurons(self.variant) if each.layer < self.neuron.layer)
        return [*self.variant.names, *earlier]

    def check(self, typed: str) -> Verdict:
        names, table = self.names, self.variant.truth_table
        found = formula_text.parse(typed, names).predict(table[:, : len(names)])
        return compared(found, table[:, len(names) + self.neuron.unit], table, self.variant.names)


Keys = dict[str, NumberKey | FormulaKey | NeuronKey]


def keys_of(variant: Variant, part: str) -> Keys:
    """For each item of a part that is not drawn, by the name that an answer file has for it."""
    match part:
        case "label":
            return {"label": NumberKey(variant.label)}
        case "d":
            return {neuron.name: NumberKey(neuron.d) for neuron in parts.neurons(variant)}
        case "formula":
            return {neuron.name: NeuronKey(variant, neuron) for neuron in parts.neurons(variant)}
        case "cnf":
            return {"cnf": FormulaKey.of(variant.pipeline.network, variant.names, as_cnf=True)}
        case "coalitions":
            return {parts.coalition_name(s, variant): NumberKey(v) for s, v in variant.values.items()}
        case "gamma-delta":
            lists = zip(("gamma", "delta"), parts.top_lists(variant, variant.subject), strict=True)
            return {f"{name}{k}": NumberKey(value) for name, values in lists for k, value in enumerate(values)}
    return {name: NumberKey(score) for name, score in zip(variant.names, variant.scores, strict=True)}


@dataclass
class Mark:
    file: str
    sheet: int | None = None
    name: str = ""
    parts: dict[str, bool | None] = field(default_factory=dict)
    """None if a part was not answered, or can't be marked."""
    feedback: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    """By part, as they were typed."""
    notes: list[str] = field(default_factory=list)
    """For the lecturer, about the file as a whole."""


class Homework:
    """A folder that `exercises` wrote."""

    def __init__(self, path: Path) -> None:
        self.path, (self.plan, self._numbers) = path, folder.recorded_plan(path)
        self.questions = {f"question {k}": text for k, text in enumerate(self.plan.questions, start=1)}
        self.parts = [*(part for part in parts.ASKABLE if part in self.plan.asked), *self.questions]
        self.marked = [part for part in self.parts if part not in (*DRAWN, *self.questions)]
        self._variants: dict[int, Variant] = {}
        self._keys: dict[tuple[int, str], Keys] = {}

    def keys(self, sheet: int, part: str) -> Keys:
        if sheet not in self._variants:
            self._variants[sheet] = folder.read_variant(self.path, sheet)
        if (sheet, part) not in self._keys:
            self._keys[sheet, part] = keys_of(self._variants[sheet], part)
        return self._keys[sheet, part]

    def mark_all(self, files: Sequence[Path]) -> list[Mark]:
        """Each file on its own, in their order."""
        marks = []
        for done, file in enumerate(files):
            budget.tick("Marking", done / len(files))
            marks.append(self._mark_file(file))
        sheets = Counter(mark.sheet for mark in marks)
        for mark in marks:
            if mark.sheet is not None and sheets[mark.sheet] > 1:
                mark.notes.append(f"{sheets[mark.sheet]} files name sheet {mark.sheet}.")
        return marks

    def _mark_file(self, file: Path) -> Mark:
        mark = Mark(os.fsencode(file).decode(errors="replace"))  # a name from an archive may be in any encoding
        try:
            answers = answer_file.read(file)
            mark.name = " ".join(" / ".join(answers.said("name")).split())
            if answers.sheet not in self._numbers:
                raise InputError(f"it names sheet {answers.sheet}, which this homework doesn't have")
            self._mark_answers(answers, mark)
        except (OSError, InputError, LimitError) as error:
            mark.sheet = None
            mark.notes = [f"The file was not marked: {getattr(error, 'strerror', None) or error}."]
            mark.parts, mark.feedback = dict.fromkeys(self.parts), dict.fromkeys(self.parts, mark.notes[0])
        return mark

    def _mark_answers(self, answers: AnswerFile, mark: Mark) -> None:
        sheet = mark.sheet = answers.sheet
        for part in self.parts:
            mark.answers[part] = "\n".join(answers.said(part))
            if part in self.marked:
                mark.parts[part], mark.feedback[part] = _marked(part, answers.said(part), self.keys(sheet, part))
            else:
                mark.parts[part], mark.feedback[part] = None, FOR_THE_LECTURER

        if unclear := [
            part for part in self.marked if mark.parts[part] is None and mark.feedback[part] != NOT_ANSWERED
        ]:
            mark.notes.append(f"Could not be read: {', '.join(unclear)}.")
        if answers.unread:
            lines = ", ".join(map(str, answers.unread[:10])) + "…" * (len(answers.unread) > 10)
            mark.notes.append(f"{counted(len(answers.unread), 'line')} with no key: {lines}.")
        if extra := [key for key in answers.texts if key not in (*self.parts, "sheet", "name", "homework")]:
            mark.notes.append(f"Not asked: {', '.join(extra)}.")
        titles = answers.said("homework")
        if titles and _words(titles[0]) != _words(self.plan.title):
            mark.notes.append(f"It is for “{titles[0][:80]}”, and this is “{self.plan.title[:80]}”.")
        if mark.parts.get("cnf") is False and (other := self._sheet_with(mark.answers["cnf"], sheet)):
            mark.notes.append(f"Its CNF is that of sheet {other}.")

    def _sheet_with(self, cnf: str, own: int) -> int | None:
        """Another sheet, if this is its function: the student may have taken the wrong one."""
        names = self._variants[own].names
        with suppress(InputError, LimitError):
            formula = formula_text.parse(spelling.formula(spelling.plain(cnf)), names)
            sheet = self._sheets_by_function.get(formula.predict(all_entities(len(names))).astype(bool).tobytes())
            return None if sheet == own else sheet
        return None

    @cached_property
    def _sheets_by_function(self) -> dict[bytes, int]:
        networks = {sheet: folder.read_variant(self.path, sheet).pipeline.network for sheet in self._numbers}
        return {n.predict(all_entities(n.n_features)).astype(bool).tobytes(): sheet for sheet, n in networks.items()}


def _words(text: str) -> list[str]:
    return spelling.plain(text).split()


def _marked(part: str, texts: Sequence[str], keys: Keys) -> tuple[bool | None, str]:
    """A table whose two halves stand side by side may be listed down its columns, or along its rows."""
    down = _marked_in_order(part, texts, keys)
    if down[0] is not False or part not in ("coalitions", "gamma-delta"):
        return down
    items, half = list(keys), len(keys) // 2
    by_rows = {item: keys[item] for row in zip(items[:half], items[half:], strict=True) for item in row}
    along = _marked_in_order(part, texts, by_rows)
    return along if along[0] else down


def _marked_in_order(part: str, texts: Sequence[str], keys: Keys) -> tuple[bool | None, str]:
    """A part is right if all its items are. One formula of the features alone is the whole classifier's."""
    if part == "formula" and len(texts) == 1 and not re.search(r"h_?\d|[:;]|=(?!>)", spelling.plain(texts[0])):
        keys = {"o": keys["o"]}
    try:
        typed = _typed_items(texts, keys)
        if not typed:
            return None, NOT_ANSWERED
        verdicts = {}
        for item, text in typed.items():
            with located(item) if len(keys) > 1 else nullcontext():
                verdicts[item] = _verdict(keys[item], text)
    except (InputError, LimitError) as error:
        return None, f"This can't be read: {error}{'' if str(error).endswith('?') else '.'}"
    wrong = {item: verdict.reason for item, verdict in verdicts.items() if not verdict.right}
    if len(keys) == 1:
        flaws = [reason or "This is wrong." for reason in wrong.values()]
    elif all(wrong.values()):
        flaws = [f"{item} is wrong. {reason}" for item, reason in wrong.items()]
    else:
        flaws = [f"{', '.join(wrong)} {'is' if len(wrong) == 1 else 'are'} wrong."]
    if missing := [item for item in keys if item not in typed]:
        flaws.append(f"Not answered: {', '.join(missing)}.")
    return not flaws, "\n".join(flaws) or RIGHT


def _typed_items(texts: Sequence[str], keys: Keys) -> dict[str, str]:
    are_numbers = all(isinstance(key, NumberKey) for key in keys.values())
    typed: dict[str, str] = {}
    for text in texts:
        for item, answer in spelling.by_item(text, list(keys), are_numbers):
            if answer and typed.setdefault(item, answer) != answer:
                raise InputError(f"{item} has two different answers")
    return typed


def _verdict(key: NumberKey | FormulaKey | NeuronKey, text: str) -> Verdict:
    if isinstance(key, NumberKey):
        return key.check(spelling.number(text))
    text = spelling.formula(text)
    try:
        formula_text.parse(text, key.names)
    except formula_text.FormulaError as error:
        raise InputError(error.cause) from None  # without its place, which is not that in what was typed
    as_written = key.check(text)
    return key.check(text.replace("^", "&")) if "^" in text and not as_written.right else as_written  # ^ may be ∧
