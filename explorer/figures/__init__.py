"""Diagrams as DOT source, and Graphviz's layout of them as plain geometry."""
