"""The map: a whole SDD in one picture, with each node at its probability of label 1."""
