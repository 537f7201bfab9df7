"""The pipeline put to use: evaluated for one classifier, timed, and checked."""
