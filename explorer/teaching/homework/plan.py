"""What the lecturer chooses. This file is light, since the command line reads it for its help."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer.errors import InputError, LimitError, check_choice

PARTS = {
    "network": "The network",
    "label": "The entity's label",
    "d": "Each neuron's d",
    "formula": "Each neuron's formula",
    "cnf": "The CNF",
    "sdd": "The SDD",
    "circuit": "The circuit",
    "coalitions": "The coalition table",
    "gamma-delta": "γ and δ",
    "scores": "The Shap scores",
}
"""In the order in which a sheet has them. Each is given, asked or left out."""
USUALLY_GIVEN = ("network",)
USUALLY_ASKED = ("label", "d", "formula", "cnf", "sdd", "coalitions", "scores")

_THE_FUNCTION = ("network", "formula", "cnf", "sdd", "circuit")
_FOLLOWS_FROM = {
    "network": (),
    "d": ("network",),
    "formula": ("network",),
    "gamma-delta": (*_THE_FUNCTION, "coalitions"),
    "scores": (*_THE_FUNCTION, "coalitions", "gamma-delta"),
}
"""Any other part follows from any form of the function."""
_CAN_BE_READ_OFF = {
    "label": ("coalitions", "gamma-delta"),
    "sdd": ("circuit",),
    "coalitions": ("gamma-delta",),
}

PAPERS = ("a4", "letter")
MAX_COUNT = 500
FEATURES = range(3, 7)
MAX_WIDTH, MAX_HIDDEN_LAYERS = 5, 2
MAX_QUESTIONS, MAX_CHARACTERS = 20, 2000


@dataclass(frozen=True)
class Plan:
    count: int
    shape: tuple[int, ...] = (4, 3, 1)
    seed: int | None = None
    """None for the folder's own, or a random one in a new folder. Whoever knows it can print the keys."""
    given: tuple[str, ...] = USUALLY_GIVEN
    asked: tuple[str, ...] = USUALLY_ASKED
    questions: tuple[str, ...] = ()
    """The lecturer's own, as plain text."""
    title: str = "Homework"
    paper: str = "a4"

    def __post_init__(self) -> None:
        if self.count < 1 or (self.seed or 0) < 0:
            raise InputError("the count must be at least 1, and the seed at least 0")
        if self.count > MAX_COUNT:
            raise LimitError(f"{self.count:,} variants are past the limit of {MAX_COUNT}")
        if len(self.questions) > MAX_QUESTIONS or max(map(len, (self.title, *self.questions))) > MAX_CHARACTERS:
            raise LimitError(f"the limit is {MAX_QUESTIONS} questions of {MAX_CHARACTERS:,} characters each")
        check_choice("paper", self.paper, PAPERS)
        _check_shape(self.shape)
        for part in (*self.given, *self.asked):
            if part not in PARTS:
                raise InputError(f"a sheet has no part {part!r}; choose from {', '.join(PARTS)}")
        for part in self.asked:
            if reason := why_not_asked(part, self.given):
                raise InputError(reason)
        if not self.asked and not self.questions:
            raise InputError("the sheet asks nothing")


def _check_shape(shape: Sequence[int]) -> None:
    if len(shape) < 2 or shape[-1] != 1:
        raise InputError("the shape must have the features first and one output last, such as 4-3-1")
    features, *hidden, _ = shape
    if features not in FEATURES or len(hidden) > MAX_HIDDEN_LAYERS or not all(2 <= w <= MAX_WIDTH for w in hidden):
        raise InputError(
            f"a network for paper has {FEATURES[0]} to {FEATURES[-1]} features, and up to {MAX_HIDDEN_LAYERS} "
            f"hidden layers of 2 to {MAX_WIDTH} neurons"
        )


def why_not_asked(part: str, given: Sequence[str]) -> str:
    """Empty if a student can work the part out from what is given, and can't just copy it."""
    if part in given:
        return f"{part} can't be both given and asked"
    sources = _FOLLOWS_FROM.get(part, _THE_FUNCTION)
    if not sources:
        return f"{part} can't be asked, since many networks compute the same function"
    if not set(sources) & set(given):
        return f"to ask for {part}, give {' or '.join(sources)}"
    for source in _CAN_BE_READ_OFF.get(part, ()):
        if source in given:
            return f"{part} can't be asked, since it can be read off {source}, which is given"
    return ""


def usually_asked(given: Sequence[str]) -> tuple[str, ...]:
    return tuple(part for part in USUALLY_ASKED if not why_not_asked(part, given))
