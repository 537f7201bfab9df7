"""What a network was fed. A file records that only if its first act is a step."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer.errors import InputError, counted
from explorer.formats.trained.bounds import UnitFunction
from explorer.formats.trained.linear import NONE, Levels
from explorer.formats.trained.real_steps import SPAN, RealSteps, find_real_steps, first_float
from explorer.formats.trained.refusals import InputsNeeded
from explorer.model.features import Feature, unnamed
from explorer.model.quantiser import MAX_LEVELS, Quantiser

Inputs = tuple[float, float] | Literal["real"] | None
"""The numbers that stood for off and on; or that the network takes raw numbers; or that the user hasn't said."""

SIGNS = (-1.0, 1.0)


def parse_inputs(given: Any) -> Inputs:
    """From a pair of numbers, from text such as '0,1', or from 'real'."""
    if given is None:
        return None
    if isinstance(given, str) and given.strip().lower() == "real":
        return "real"
    try:
        low, high = map(float, given.replace("−", "-").split(",") if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not (abs(low) < SPAN and abs(high) < SPAN and low != high):
        raise InputError(
            f"the inputs are two different numbers for off and on, such as 0,1 or -1,1, or else 'real'; not {given!r}"
        )
    return low, high


@dataclass(frozen=True, eq=False)
class Entrance:
    """The features, and what the input's units are worth to the first layer."""

    features: tuple[Feature, ...]
    levels: Levels
    notes: tuple[str, ...] = ()


def fed(function: UnitFunction, width: int, low: float, high: float) -> Entrance:
    """Bits that stand for these two numbers."""
    values = function(np.repeat([[low], [high]], width, axis=1)).T
    alike = np.flatnonzero(values[:, 0] == values[:, 1])
    if len(alike) == width:
        raise InputError(f"the network treats {low:g} and {high:g} alike, so they can't be its off and on")
    notes: tuple[str, ...] = ()
    if len(alike):
        features = f"{counted(len(alike), 'feature')}, the first of which is x{alike[0] + 1}"
        notes = (f"The network treats {low:g} and {high:g} alike in {features}. Those change no label.",)
    return Entrance(unnamed(width), Levels(np.arange(width)[:, None], values, np.zeros(width)), notes)


def own_steps(function: UnitFunction, width: int, dtype: np.dtype, raw: bool) -> Entrance | None:
    """The features of a network that starts by thresholding each input, or None if it doesn't.

    A plain sign takes bits, unless the numbers are known to be `raw`. Other thresholds become the features' rules.
    """
    steps = _steps(function, width, dtype, most_levels=3)
    if steps is None or not ((steps.counts == 1) | ((steps.counts == 2) & steps.ties[:, :1].all(axis=1))).all():
        return None
    cuts = steps.cuts[:, 0]
    # torch.sign(2x - 1) is a sign of bits too. Its 0 at ½ would double the features for nothing.
    between_bits = (steps.counts == 2) & (cuts > 0) & (cuts < 1)
    if not raw and ((np.abs(cuts) <= 1e-6) | between_bits).all():
        levels = Levels(np.arange(width)[:, None], steps.values[:, [0, -1]], np.zeros(width))
        return Entrance(unnamed(width), levels)
    return _rules(function, steps, _precision(dtype))


def quantiser(function: UnitFunction, kinds: np.ndarray, dtype: np.dtype) -> Quantiser:
    """The staircases on real inputs. The function has a unit for each kind of input."""
    steps = _steps(function, int(kinds.max()) + 1, dtype, MAX_LEVELS)
    if steps is None:
        raise InputError(
            f"real inputs may be scaled and shifted, thresholded, or quantised to up to {MAX_LEVELS} levels, "
            "but nothing else"
        )
    least = np.array([_in_precision(function, steps, k, _precision(dtype)) for k in range(steps.cuts.shape[1])]).T
    # The tool rounds a number to its own precision first. All those that round to a step's least must go with it.
    before = np.nextafter(least, -np.inf, dtype=least.dtype).astype(np.float64)
    middles = (before + least) / 2
    cuts = np.where(middles.astype(least.dtype) > before, middles, np.nextafter(middles, np.inf))
    counts = steps.counts.tolist()
    return Quantiser(
        tuple(row[:count] for row, count in zip(cuts, counts, strict=True)),
        tuple(row[: count + 1] for row, count in zip(steps.values, counts, strict=True)),
        kinds,
    )


def _steps(function: UnitFunction, width: int, dtype: np.dtype, most_levels: int) -> RealSteps | None:
    span = SPAN if dtype.kind == "f" else min(SPAN, np.iinfo(np.int32).max / 4)
    try:
        return find_real_steps(function, width, span, most_levels)
    except InputError:  # NaN somewhere on the real line, which the true inputs may never meet
        return None


def _precision(dtype: np.dtype) -> type:
    return np.float64 if dtype.itemsize == 8 or dtype.kind != "f" else np.float32


def inputs_needed() -> InputsNeeded:
    return InputsNeeded(
        "the network has no step on its input, so the file doesn't say what it was fed. Give the numbers for off "
        "and on with --inputs=0,1 or --inputs=-1,1, or --inputs=real if it takes a table's numbers as they are. "
        'In Python that is inputs=(0, 1) or inputs="real"'
    )


def _rules(function: UnitFunction, steps: RealSteps, precision: type) -> Entrance:
    """A feature for each step. Where a tie has a value of its own, a column has one for ≥ and one for >."""
    width, most = steps.cuts.shape
    exact = np.where(np.isfinite(steps.cuts), steps.cuts, 0).T
    cuts = [_in_precision(function, steps, k, precision) for k in range(most)]
    features: list[Feature] = []
    bits = np.full((width, most), NONE)
    for i in range(width):
        for k in range(steps.counts[i]):
            feature = _rule(f"x{i + 1}", cuts[k][i], exact[k, i])
            if k and cuts[k][i] == cuts[k - 1][i]:
                bits[i, k] = bits[i, k - 1]  # no number of this precision meets the tie
                continue
            bits[i, k] = len(features)
            features.append(feature)
    return Entrance(tuple(features), Levels(bits, steps.values, np.zeros(width)))


def _in_precision(function: UnitFunction, steps: RealSteps, k: int, precision: type) -> np.ndarray:
    """The least number of the tool's own precision that has passed step k."""
    cuts = np.where(k < steps.counts, steps.cuts[:, k], 0)
    before, after = steps.values[:, k], steps.values[:, k + 1]
    margin = 1e-3 * (np.abs(cuts) + 1)

    def passed(x: np.ndarray) -> np.ndarray:
        return (function(x) - (before + after) / 2) * (after - before) > 0

    found = first_float(passed, (cuts - margin).astype(precision), (cuts + margin).astype(precision))
    # Around 0, underflow moves the step by a number too small to matter.
    zero = np.zeros_like(found)
    return np.where(np.abs(found) < 1e-30, np.where(passed(zero), zero, np.nextafter(zero, zero + 1)), found)


def _rule(column: str, least: np.floating, exact: float) -> Feature:
    """x ≥ least is also x > the float before it. The spelling with the rounder number is the network's own."""
    before = np.nextafter(least, -np.inf, dtype=least.dtype)
    digits = [len(np.format_float_scientific(x).partition("e")[0].strip("-.")) for x in (before, least)]
    middle = (float(before) + float(least)) / 2
    if least == 0 or before == 0:
        strict = bool(before == 0)
    elif min(digits) <= 7 and digits[0] != digits[1]:
        strict = digits[0] < digits[1]
    else:
        strict = exact < middle
    bound = before if strict else least
    shown = np.format_float_positional(bound + 0, trim="-")
    # The tool rounds a table's numbers to float32 first. All those that round to the bound must go with it.
    value = float(bound) + 0 if float(shown) == float(bound) else middle
    if strict:
        return Feature(f"{column} > {shown}", column, above=value)
    return Feature(f"{column} ≥ {shown}", column, at_least=value)
