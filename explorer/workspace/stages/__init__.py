"""The stages that the window asks for, by page."""
