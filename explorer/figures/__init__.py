"""Every picture, drawn once as a scene of marks, and the writers of its SVG and TikZ. Nothing here needs Qt."""
