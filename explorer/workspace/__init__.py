"""A lesson, and the questions that the window asks of it. Nothing here needs Qt."""
