"""What a derivation is made of: steps, each a caption with blocks. What a step changed is marked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from explorer.teaching.blocks import LABEL, Block, Heading, Illustration, Paragraph, Table
from explorer.teaching.derivations.pictures import Drawn, Mapped, illustration
from explorer.teaching.spans import Inline

BEFORE, AFTER = "Before", "After"

Part = Block | Drawn | Mapped


@dataclass(frozen=True, eq=False)
class Step:
    caption: Inline
    """What just happened."""
    parts: Sequence[Part]
    """Its blocks. Laying a diagram out takes time, so until that is needed a plan of it stands in its place."""

    @property
    def diagrams(self) -> list[Drawn | Mapped]:
        return [part for part in self.parts if isinstance(part, Drawn | Mapped)]

    @property
    def text(self) -> list[Block]:
        """The caption, and all but the diagrams."""
        return [Paragraph(self.caption, leads=True), *(p for p in self.parts if not isinstance(p, Drawn | Mapped))]

    def blocks(self, draw: Callable[[list[Drawn | Mapped]], Illustration] = illustration) -> list[Block]:
        """All of the step, with its diagrams under the caption. The window has a worker `draw` those."""
        caption, *others = self.text
        return [caption, draw(self.diagrams), *others] if self.diagrams else self.text


def titled(title: str, *texts: Inline | Table) -> list[Block]:
    return [Heading(title, LABEL), *(text if isinstance(text, Table) else Paragraph(text) for text in texts)]


def change(before: Inline, after: Inline) -> list[Block]:
    return [*titled(BEFORE, before), *titled(AFTER, after)]


class Derivation(ABC):
    """Steps are made when they are asked for, since a large model has thousands."""

    compiles = False
    """Whether making a step runs a compiler, which the window leaves to a worker."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def step(self, index: int) -> Step:
        """From 0."""

    def __iter__(self) -> Iterator[Step]:
        return map(self.step, range(len(self)))


def step_at(derivation: Derivation, index: int) -> Step:
    return derivation.step(index)


@dataclass(frozen=True, eq=False)
class Listed(Derivation):
    """A derivation whose steps are few enough to make at once."""

    steps: Sequence[Step]

    def __len__(self) -> int:
        return len(self.steps)

    def step(self, index: int) -> Step:
        return self.steps[index]


@dataclass(frozen=True, eq=False)
class Noted(Derivation):
    """With a note below every step, since any one may be shown alone."""

    derivation: Derivation
    note: Block

    def __len__(self) -> int:
        return len(self.derivation)

    def step(self, index: int) -> Step:
        step = self.derivation.step(index)
        return Step(step.caption, (*step.parts, self.note))
