"""Users' tables: their files, cells and columns, and the rules that turn rows into entities."""
