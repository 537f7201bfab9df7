"""The game whose Shap scores are wanted: which class is explained, who plays, and against what."""

from dataclasses import dataclass, field

from explorer.model.distribution import Distribution


@dataclass(frozen=True)
class Game:
    class_index: int = 1
    """The class that has label 1."""
    groups: bool = True
    """Whether each one-hot group is one player. Without that, the game is the paper's."""
    focus: tuple[int, ...] = ()
    """If there are any, just these features play, and the others are held at the entity's values."""
    distribution: Distribution = field(default_factory=Distribution)
    """Over all the model's features, whatever the focus."""
