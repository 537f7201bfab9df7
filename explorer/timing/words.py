"""The timing lab's names and numbers, in plain words."""

import math

TEXTBOOK, TEXTBOOK_ON_CIRCUIT = "textbook-black-box", "textbook-circuit-black-box"
TEXTBOOKS = (TEXTBOOK, TEXTBOOK_ON_CIRCUIT)
"""The paper's two black boxes, which call the model for every coalition."""
NAMES = {
    TEXTBOOK: "black box on the network",
    TEXTBOOK_ON_CIRCUIT: "black box on the circuit",
    "gamma-delta": "open box: γ/δ",
    "network-black-box": "our black box on the network",
    "circuit-black-box": "our black box on the circuit",
    "circuit": "our open box: gradient",
}
"""The paper's three methods, and then this program's own."""
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def amount(number: int) -> str:
    """'8,192', or '1.8 × 10¹⁹'."""
    if number < 10**12:
        return f"{number:,}"
    digits = str(number)
    return f"{digits[0]}.{digits[1]} × {power_of_ten(len(digits) - 1)}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def agreement(difference: float) -> str:
    """'to 14 decimals', or 'only within 0.25'."""
    if difference > 1e-6:
        return f"only within {difference:.2g}"
    return f"to {math.floor(-math.log10(2 * max(difference, 1e-16)))} decimals"
