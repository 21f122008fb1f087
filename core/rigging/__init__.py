"""Rigging tools as pure functions: a forest goes in, edits or a new model come out."""
