"""The timing lab's methods, in plain words."""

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
