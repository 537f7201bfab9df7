"""The scoring methods, and the other questions that a compiled classifier answers."""
