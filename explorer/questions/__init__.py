"""What a compiled classifier answers besides scores: reasons, influence, robustness, counts and comparisons."""
