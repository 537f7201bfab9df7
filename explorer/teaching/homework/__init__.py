"""Homework: a plan, a different small network for each student, and a sheet and a key for each."""
