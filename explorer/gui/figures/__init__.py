"""Diagrams and charts. They draw what they are given, on the screen or into a picture."""
