"""A network as neurons and edges, as matrices or as feature maps. `figure.py` picks one."""
