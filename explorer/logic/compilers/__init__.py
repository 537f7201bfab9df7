"""The compilers, each from one form of a classifier to another."""
