"""The inner loops of the scoring methods. They load numba, so each method imports its own on first use."""
