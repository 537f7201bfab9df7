"""Element-wise arithmetic that Keras layers and ONNX operators share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Function = Callable[..., np.ndarray]


@dataclass(frozen=True, eq=False)
class Operation:
    """Its function must be monotone in each operand to either side of 0, or be np.equal: `bounds` relies on that."""

    name: str
    function: Function
    operands: tuple["Operation | np.ndarray | None", ...]
    """None stands for the stage's own value, and an array holds a constant per unit."""


def sign(x: np.ndarray) -> np.ndarray:
    """As in Larq and Brevitas, 0 gives +1."""
    return np.where(x >= 0, 1, -1).astype(x.dtype)


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)


def leaky_relu(x: np.ndarray, slope: np.ndarray | float) -> np.ndarray:
    return np.where(x >= 0, x, slope * x)


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def hard_sigmoid(x: np.ndarray, slope: float, offset: float = 0.5) -> np.ndarray:
    return np.clip(slope * x + offset, 0, 1)


def softsign(x: np.ndarray) -> np.ndarray:
    return x / (1 + np.abs(x))


def batch_norm(
    x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, mean: np.ndarray, variance: np.ndarray, epsilon: float
) -> np.ndarray:
    """In the order in which TensorFlow and PyTorch compute it, so that float32 rounds as it does there."""
    slope = gamma / np.sqrt(variance + epsilon)
    return x * slope + (beta - mean * slope)


_BY_ARITY: dict[int, dict[str, Function]] = {
    1: {
        **dict.fromkeys(["Abs", "Absolute"], np.abs),
        **dict.fromkeys(["Neg", "Negative"], np.negative),
        "Ceil": np.ceil,
        "Floor": np.floor,
        "Not": np.logical_not,
        "Reciprocal": np.reciprocal,
        "Relu": relu,
        "Round": np.rint,
        "Sigmoid": sigmoid,
        "Sign": np.sign,
        "Softsign": softsign,
        "Sqrt": np.sqrt,
        "Tanh": np.tanh,
    },
    2: {
        **dict.fromkeys(["Divide", "TrueDivide"], np.divide),
        **dict.fromkeys(["GreaterEqual", "GreaterOrEqual"], np.greater_equal),
        **dict.fromkeys(["LessEqual", "LessOrEqual"], np.less_equal),
        "And": np.logical_and,
        "Equal": np.equal,
        "Greater": np.greater,
        "Less": np.less,
        "Mul": np.multiply,
        "Or": np.logical_or,
        "Pow": lambda x, power: np.power(x, power).astype(x.dtype),
        "PRelu": leaky_relu,
    },
    3: {"Where": np.where},
}
"""Functions without settings, by their number of operands and their names in ONNX and in keras.ops."""
ELEMENTWISE = [(name, function, arity) for arity, named in _BY_ARITY.items() for name, function in named.items()]
