"""Scenes, blocks and charts, painted with Qt: on the screen, and for PNG and PDF."""
