"""The ways in which training tools state a window's padding."""

from collections.abc import Sequence
from typing import Literal

from explorer.errors import InputError
from explorer.model.convolution import Window

Padding = Sequence[Sequence[int]] | Literal["valid", "same", "same, odd one first"]
"""Before and after each axis; or none; or as much as lets a window start at every stride."""


def window_over(
    shape: Sequence[int],
    kernel: Sequence[int],
    strides: Sequence[int] | None = None,
    dilations: Sequence[int] | None = None,
    padding: Padding = "valid",
    round_up: bool = False,
) -> Window:
    """`shape` is (batch, channels, …). With `round_up`, a last window may hang over the end."""
    size = tuple(shape[2:])
    if len(size) not in (1, 2):
        raise InputError(f"it works in {len(size)} dimensions, and only 1 and 2 are supported")
    ones = (1,) * len(size)
    strides, dilations = tuple(strides or ones), tuple(dilations or ones)
    pairs = []
    for axis, (length, taps, stride, dilation) in enumerate(zip(size, kernel, strides, dilations, strict=True)):
        span = (taps - 1) * dilation + 1
        if padding == "valid":
            before = after = 0
        elif isinstance(padding, str):
            total = max(0, (length - 1) // stride * stride + span - length)
            before = total // 2 if padding == "same" else total - total // 2
            after = total - before
        else:
            before, after = padding[axis]
        steps, left_over = divmod(before + length + after - span, stride)
        if round_up and left_over and (steps + 1) * stride < before + length:
            after += stride - left_over
        pairs.append((before, after))
    return Window(shape[1], size, tuple(kernel), strides, tuple(pairs), dilations)
