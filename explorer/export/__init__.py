"""Results as files for other programs and for people. Nothing here needs Qt."""
