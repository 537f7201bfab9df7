"""Exact Shap scores for binary neural networks, by compiling them into Boolean circuits."""
