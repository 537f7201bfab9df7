"""What users bring: a classifier, its features, entities and distributions."""
