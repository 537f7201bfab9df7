"""One file per model, table or circuit format."""
