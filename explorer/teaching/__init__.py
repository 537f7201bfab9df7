"""Worked derivations for the open model, as HTML that the window and the report both show.

Classes in the HTML: `yes` and `no` for true and false, `mark` for the selection, `dim` for asides.
"""
