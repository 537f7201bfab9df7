"""The panes. Each reads the Document, and never another view."""
