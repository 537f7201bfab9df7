"""From a table to a network: rules that binarise its columns, and training."""
